"""Markdown and plain text. The tree is first put into the shapes that turbohtml's C renderers get right.

Both functions change the tree that they are given. Python touches only the few elements that need it.
"""

from collections.abc import Callable, Mapping
from typing import cast

from turbohtml import Element, Markdown, PlainText, Text, XPath

from gluecrawl.pages.code import tidy_code_block, tidy_math
from gluecrawl.pages.images import image_address
from gluecrawl.pages.tables import reshape_table
from gluecrawl.pages.text import script_marks
from gluecrawl.pages.urls import absolute_url

_CELL_END = "\x1f"
_MARKDOWN = Markdown(tables=Markdown.Tables(header="detect", cell_blocks="text"))
_TEXT = PlainText(table_cell_separator=_CELL_END, bullet="- ")
_OTHER_LINKS = ("mailto:", "tel:", "ftp:")
_PERMALINK_MARKS = frozenset({"", "¶", "#", "§", "🔗", "\u200b", "\uf0c1"})
_ODD_SPACES = "\xa0\u2028\u3000"
_HOLDERS_OF = XPath(".//text()[contains(., $space)]/..")
_Steps = Mapping[str, Callable[[Element], None]]


def to_markdown(root: Element, base_url: str) -> str:
    _apply(_SHARED_STEPS, root)
    _apply(_MARKDOWN_STEPS, root)
    _plain_spaces(root)
    for image in root.select("img"):
        _place_image(image, base_url)
    for link in root.select("a[href]"):
        href = link.attr("href") or ""
        if _says_nothing(link, href):
            link.extract()
        elif url := absolute_url(href, base_url):
            link.attrs["href"] = url
            _one_line(link, "title")
        elif not href.lower().startswith(_OTHER_LINKS):
            link.unwrap()
    for link in root.select("code > a[href]:only-child"):
        _lift_out_of_code(link)
    return root.to_markdown(_MARKDOWN)


def to_text(root: Element) -> str:
    _apply(_SHARED_STEPS, root)
    for link in root.select("a[href]"):
        if _says_nothing(link, link.attr("href") or ""):
            link.extract()
        elif type(before := link.previous_sibling) is Element and before.tag == "a" and not link.closest("pre"):
            link.insert_before(Text(" "))  # a menu that only its style sheet spaces out
    for item in root.select("li"):
        _start_on_bullet_line(item)
    # turbohtml pads cells to line up, which buries a table that has one long cell in spaces.
    return "\t".join(cell.rstrip(" ") for cell in root.to_text(_TEXT).split(_CELL_END)).strip("\n")


def _apply(steps: _Steps, root: Element) -> None:
    for element in list(root.iter_elements(steps)):
        if element.parent and (step := steps.get(element.tag)):  # an earlier step may have removed or renamed it
            step(element)


def _says_nothing(link: Element, href: str) -> bool:
    """The ¶ beside a heading, or an icon with no text."""
    text = link.text.strip()
    if text not in _PERMALINK_MARKS or (text and "#" not in href) or link.select_one("img"):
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


def _place_image(image: Element, base_url: str) -> None:
    address = image_address(image)
    url = absolute_url(address, base_url) if address else None
    if image.attr("width") in ("0", "1") and image.attr("height") in ("0", "1"):  # a tracker or a spacer
        url = url if image.attr("alt") else None
    if url:
        image.attrs["src"] = url
        _one_line(image, "alt")
        _one_line(image, "title")
    else:
        image.replace_with(Text(image.attr("alt") or ""))


def _mark_script(element: Element) -> None:
    before, after = script_marks(element)
    if before:
        element.insert_before(Text(before))
        element.insert_after(Text(after))


def _space_out(element: Element) -> None:
    element.insert_before(Text(" "))
    element.insert_after(Text(" "))


def _plain_spaces(root: Element) -> None:
    """turbohtml writes odd spaces as &#160; and the like, and one beside bold text turns all bold into HTML."""
    text = root.text
    for space in filter(text.__contains__, _ODD_SPACES):
        for holder in cast("list[Element]", _HOLDERS_OF(root, space=space)):
            for node in holder:
                if type(node) is Text:
                    node.data = node.data.replace(space, " ")


def _one_line(element: Element, attribute: str) -> None:
    if (value := element.attr(attribute)) and "\n" in value:
        element.attrs[attribute] = " ".join(value.split())


def _as(tag: str) -> Callable[[Element], None]:
    def rename(element: Element) -> None:
        element.tag = tag

    return rename


def _definitions_as_list(definitions: Element) -> None:
    """Markdown has no definition list. A list item for each term keeps what belongs to it, and the nesting."""
    for group in [child for child in definitions if type(child) is Element and child.tag == "div"]:
        group.unwrap()
    definitions.tag = "ul"
    item = None
    for child in [child for child in definitions if type(child) is Element]:
        if child.tag == "dt" or item is None:
            if child.has_class("sig"):  # a function's signature, as Sphinx marks it
                child.remove("a.headerlink")
                child.text = " ".join(child.text.split())
                child.wrap_children(Element("code"))
            child.tag = "li"
            item = child
        else:
            child.tag = "div" if child.tag == "dd" else child.tag
            item.append(child)


def _start_on_bullet_line(item: Element) -> None:
    """turbohtml leaves the bullet on a line of its own if the item starts with a block."""
    if not item.text.strip():
        item.extract()
    while True:
        first = next((child for child in item if child.text.strip()), None)
        if type(first) is not Element or first.tag not in ("p", "div", "h2", "h3", "h4", "h5"):
            return
        if any(sibling.text.strip() for sibling in first.next_siblings):
            first.insert_after(Element("p"))
        first.unwrap()


_SHARED_STEPS: _Steps = {
    "table": reshape_table,
    "pre": tidy_code_block,
    "math": tidy_math,
    "sup": _mark_script,
    "sub": _mark_script,
    "button": _space_out,
    "label": _space_out,
    "center": _as("div"),
    "legend": _as("div"),
}
_MARKDOWN_STEPS: _Steps = {"dl": _definitions_as_list, "tt": _as("code")}
