"""Tells the table rows in which each caption stands above its value, and not before it."""

from itertools import pairwise

from turbohtml import Element, Node

from gluecrawl.mapper.language.meanings import is_term, meanings_of
from gluecrawl.mapper.markup import children, look
from gluecrawl.mapper.outline import Outline

LONGEST_CAPTION = 40
NEXT_TWO_ROWS = "following-sibling::tr[1] | following-sibling::tr[2] | parent::thead/../tbody/tr[position() < 3]"


def is_bold(outline: Outline, node: Node) -> bool:
    if not isinstance(node, Element):
        return False
    inner = node if node.tag in ("b", "strong", "th") else node.select_one("b, strong")
    return inner is not None and outline.mass.get(inner) == outline.mass.get(node)


def heads_one_row(outline: Outline, row: Node | None) -> bool:
    """Whether this is a row of captions over one row of values. Over several, it is the header of a list."""
    if not isinstance(row, Element) or not (texts := _texts(outline, row)):
        return False
    found = row.xpath(NEXT_TWO_ROWS)
    below = [other for other in found if isinstance(other, Element)] if isinstance(found, list) else []
    alike = [other for other in below if len(children(other)) == len(children(row))]
    if not alike or alike[0] is not below[0] or _names_things(_texts(outline, alike[0])):
        return False
    style = _style(outline, row)
    stands_out = len(style) == 1 and style != _style(outline, alike[0])
    # Two cells in a style of their own may be a caption and its value in a striped table.
    is_marked = stands_out and (len(texts) > 2 or all(bold for _, bold in style)) and any(map(is_term, texts))
    return (is_marked or _names_things(texts)) and all(
        (stands_out and _style(outline, third) == style) or _names_things(_texts(outline, third)) for third in alike[1:]
    )


def _texts(outline: Outline, row: Element) -> list[str]:
    """Empty unless the row has several texts, and each could be a caption."""
    cells = [cell for cell in children(row) if outline.mass.get(cell)]
    if len(cells) < 2 or any(outline.mass[cell] > LONGEST_CAPTION for cell in cells):
        return []
    texts = [outline.text(cell) for cell in cells]
    return texts if all(text[:1].isalpha() for text in texts) else []


def _style(outline: Outline, row: Element) -> set[tuple[str, bool]]:
    return {(look(cell), is_bold(outline, cell)) for cell in children(row) if outline.mass.get(cell)}


def _names_things(texts: list[str]) -> bool:
    """Whether the texts cannot be captions and values by turns."""
    terms = [is_term(text) or text.endswith(":") for text in texts]
    return any(map(all, pairwise(terms))) or (len(texts) % 2 == 1 and any(terms) and all(map(meanings_of, texts)))
