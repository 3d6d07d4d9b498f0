"""A page as a tree of boxes (its block elements). A box with text of its own is a block, which is kept or dropped."""

from typing import cast

from msgspec import Struct
from turbohtml import Element, Text

from gluecrawl.pages.text import BLOCK_TAGS

_LONGEST_INLINE_CELL = 150  # short cells belong to their row, so that a row is kept whole
_CELLS = ("td", "th")


class Box(Struct, eq=False):
    element: Element
    tag: str
    parent: "Box"  # the body is its own parent
    text: str = ""  # outside the boxes within it
    own_linked: int = 0  # how many characters of `text` are in links
    name: str = ""  # its tag, class, id and role
    # Totals that include the boxes within it:
    size: int = 0
    linked: int = 0
    block_count: int = 0
    good: float = 0.0  # characters, each weighted by how surely it is content
    # What its own name and its ancestors' names say:
    mood: float = 0.0  # above zero for content
    families: int = 0


def read_boxes(body: Element) -> list[Box]:
    """The boxes that hold any text, in document order. The first is the body."""
    root = Box(body, "body", cast("Box", None))
    root.parent = root
    boxes = [root]
    parts: list[str] = []
    _read(body, root, parts, False, boxes)
    return boxes if _close(root, parts) else []


def _read(element: Element, box: Box, parts: list[str], in_link: bool, boxes: list[Box]) -> None:
    """One function for boxes and inline elements alike keeps the deepest page within Python's stack."""
    for child in element:
        if type(child) is Text:
            parts.append(data := child.data)
            if in_link:
                box.own_linked += len(data.strip())
        elif type(child) is not Element or not len(child):
            parts.append(" ")
        elif (tag := child.tag) in BLOCK_TAGS and (tag not in _CELLS or len(child.text) > _LONGEST_INLINE_CELL):
            boxes.append(inner := Box(child, tag, box))
            inner_parts: list[str] = []
            _read(child, inner, inner_parts, in_link, boxes)
            if _close(inner, inner_parts):
                box.size += inner.size
                box.linked += inner.linked
                box.block_count += inner.block_count
            else:
                boxes.pop()
        elif tag == "code" and not in_link:  # highlighters fill it with spans that say nothing
            parts.append(child.text)
        else:
            _read(child, box, parts, in_link or tag == "a", boxes)
            if tag != "span":
                parts.append(" ")


def _close(box: Box, parts: list[str]) -> bool:
    if parts and (text := "".join(parts).strip()):
        box.text = text = " ".join(text.split()) if "\n" in text or "  " in text else text
        box.size += len(text)
        box.linked += box.own_linked
        box.block_count += 1
    elif not box.size:
        return False
    attr = box.element.attr
    box.name = f"{box.tag} {attr('class', '')} {attr('id', '')} {attr('role', '')} {attr('itemprop', '')}"
    return True
