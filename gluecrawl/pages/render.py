"""Markdown and plain text. The tree is first put into the shapes that turbohtml's C renderers get right.

Both functions change the tree that they are given. Python touches only the few elements that need it.
"""

import re
from collections.abc import Callable

from turbohtml import Element, Markdown, PlainText, Text

from gluecrawl.pages import emphasis
from gluecrawl.pages.images import image_address
from gluecrawl.pages.repairs import MARKDOWN_REPAIRS, SHARED_REPAIRS, join_cents, repair, start_on_bullet_line
from gluecrawl.pages.text import PERMALINK_MARKS

_Resolve = Callable[[str], str | None]  # from a link as it is written to its absolute address
_CELL_END = "\x1f"
_MARKDOWN = Markdown(tables=Markdown.Tables(header="detect", cell_blocks="text"))
_MARKDOWN_WITH_OWN_EMPHASIS = Markdown(tables=_MARKDOWN.tables, converters=emphasis.CONVERTERS)
_TEXT = PlainText(table_cell_separator=_CELL_END, bullet="- ")
_BROKEN_LABELS = r'a[title*="\a"], img[title*="\a"], img[alt*="\a"]'  # a line break would be written as &#10;
_OTHER_LINKS = ("mailto:", "tel:", "ftp:")
_ODD_SPACES = "\xa0\u2028\u202f\u3000"
_ODD_SPACE, _UNTIDY = re.compile(f"[{_ODD_SPACES}]"), re.compile(f"[{_ODD_SPACES}\xad]")


def to_markdown(root: Element, resolve: _Resolve) -> str:
    _tidy_texts(root, plain_spaces=True)
    repair(SHARED_REPAIRS, root)
    repair(MARKDOWN_REPAIRS, root)
    for image in root.select("img"):
        _place_image(image, resolve)
    for link, href in _tidy_links(root):
        if url := resolve(href):
            link.attrs["href"] = url
        elif not href.lower().startswith(_OTHER_LINKS):
            link.unwrap()
    for element in root.select(_BROKEN_LABELS):
        for name in filter(element.attr, ("alt", "title")):
            element.attrs[name] = " ".join((element.attr(name) or "").split())
    for link in root.select("code > a[href]:only-child"):
        _lift_out_of_code(link)
    markdown = root.to_markdown(_MARKDOWN)
    return root.to_markdown(_MARKDOWN_WITH_OWN_EMPHASIS) if emphasis.gave_up(markdown) else markdown


def to_text(root: Element) -> str:
    _tidy_texts(root, plain_spaces=False)
    repair(SHARED_REPAIRS, root)
    _tidy_links(root)
    for item in root.select("li"):
        start_on_bullet_line(item)
    # turbohtml pads cells to line up, which buries a table that has one long cell in spaces.
    return "\t".join(cell.rstrip(" ") for cell in root.to_text(_TEXT).split(_CELL_END)).strip("\n")


def _tidy_links(root: Element) -> list[tuple[Element, str]]:
    """Returns the links that stay, each with its address."""
    links = []
    for link in root.select("a[href]"):
        href = link.attr("href") or ""
        if _says_nothing(link, href):
            link.extract()
            continue
        if type(before := link.previous_sibling) is Element and before.tag == "a" and not link.closest("pre"):
            link.insert_before(Text(" "))  # a menu that only its style sheet spaces out
        links.append((link, href))
    return links


def _says_nothing(link: Element, href: str) -> bool:
    """The ¶ beside a heading, or an icon with no text."""
    text = link.text.strip()
    if (text and not (text in PERMALINK_MARKS and "#" in href)) or link.select_one("img"):
        return False
    if not text and link.text:
        link.insert_before(Text(" "))
    return True


def _lift_out_of_code(link: Element) -> None:
    """Markdown has no link inside code, but it has code inside a link."""
    code = link.parent
    if type(code) is Element and len(code) == 1 and not code.closest("pre"):
        code.tag, link.tag = "a", "code"
        code.attrs["href"] = link.attr("href")


def _place_image(image: Element, resolve: _Resolve) -> None:
    address = image_address(image)
    url = resolve(address) if address else None
    if image.attr("width") in ("0", "1") and image.attr("height") in ("0", "1"):  # a tracker or a spacer
        url = url if image.attr("alt") else None
    if url:
        image.attrs["src"] = url
    else:
        image.replace_with(Text(image.attr("alt") or ""))


def _tidy_texts(root: Element, plain_spaces: bool) -> None:
    """In markdown, turbohtml writes odd spaces as &#160; and the like."""
    figures = []
    for node in root.descendants:
        if type(node) is Text:
            if not (text := node.data).isascii() and _UNTIDY.search(text):
                node.data = (_ODD_SPACE.sub(" ", text) if plain_spaces else text).replace("\xad", "")
            if "00" <= text < ":":  # it starts with a digit
                figures.append(node)
    for node in figures:
        join_cents(node)
