"""Repairs to the few kinds of element that turbohtml would write wrongly, by tag."""

from collections.abc import Callable, Iterator, Mapping
from itertools import islice

from turbohtml import Element, Node, Text

from gluecrawl.pages.code import tidy_code_block, tidy_math
from gluecrawl.pages.tables import reshape_table
from gluecrawl.pages.text import BLOCK_TAGS, CENTS_TAGS, cents_mark, script_marks

_Steps = Mapping[str, Callable[[Element], None]]
_BREAKS = BLOCK_TAGS | {"br"}


def repair(steps: _Steps, root: Element) -> None:
    for element in list(root.iter_elements(steps)):
        if element.parent and (step := steps.get(element.tag)):  # an earlier step may have removed or renamed it
            step(element)


def join_cents(digits: Text) -> None:
    """Cents in an element of their own get their decimal mark, lest $10.01 be written as $1001."""
    element = digits.parent
    if type(element) is Element and element.tag in CENTS_TAGS and (mark := cents_mark(element)):
        if type(gap := element.previous_sibling) is Text:
            gap.data = gap.data.rstrip()
        element.replace_with(Text(mark + element.text.strip()))


def _mark_script(element: Element) -> None:
    before, after = script_marks(element)
    if before:
        element.insert_before(Text(before))
        element.insert_after(Text(after))


def _space_out(element: Element) -> None:
    element.insert_before(Text(" "))
    element.insert_after(Text(" "))


def _tidy_break(line_break: Element) -> None:
    """Two breaks in a row are a new paragraph, and one at the edge of a block is nothing. Markdown would show a \\."""
    if line_break.closest("pre, code, td, th, a, h1, h2, h3, h4, h5, h6"):
        return
    while type(parent := line_break.parent) is Element:
        before, after = _shown(line_break.previous_siblings), _shown(line_break.next_siblings)
        if before and after:
            if any(type(node) is Element and node.tag in _BREAKS for node in (before, after)):
                line_break.tag = "p"
            return
        if parent.tag in BLOCK_TAGS or not parent.parent:
            line_break.extract()
        elif before:
            parent.insert_after(line_break)
        else:
            parent.insert_before(line_break)


def _shown(nodes: Iterator[Node]) -> Node | None:
    near = islice(nodes, 50)  # a long run of breaks must not take quadratic time
    return next((node for node in near if type(node) is Element or (type(node) is Text and node.data.strip())), None)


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


def start_on_bullet_line(item: Element) -> None:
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


SHARED_REPAIRS: _Steps = {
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
MARKDOWN_REPAIRS: _Steps = {"br": _tidy_break, "dl": _definitions_as_list, "tt": _as("code")}
