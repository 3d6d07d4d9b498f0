"""Tells what stands beside a node or above a cell, and whether a caption there is about it."""

import re
from collections.abc import Callable, Iterable
from itertools import islice, pairwise
from operator import attrgetter

from turbohtml import Element, Node, Text

from gluecrawl.mapper.language.meanings import is_term, meanings_of
from gluecrawl.mapper.markup import children, look
from gluecrawl.mapper.outline import HEADINGS, Outline
from gluecrawl.pages.text import BLOCK_TAGS

COLONS = (":", "：")
STYLED = frozenset({"label", "b", "strong", "dfn"}) | HEADINGS - {"h1"}
ICON_TAGS = frozenset({"i", "svg", "img", "span", "em"})
HAS_WORD = re.compile(r"\w")
LONGEST_CAPTION = 40
NEXT_TWO_ROWS = "following-sibling::tr[1] | following-sibling::tr[2] | parent::thead/../tbody/tr[position() < 3]"
Side = Callable[[Node], Iterable[Node]]
BEFORE: Side = attrgetter("previous_siblings")
AFTER: Side = attrgetter("next_siblings")


def short_text(outline: Outline, node: Node) -> str:
    """Empty if the text is too long for a caption."""
    if isinstance(node, Element):
        return outline.text(node) if 0 < outline.mass[node] <= LONGEST_CAPTION else ""
    text = " ".join(node.text.split())
    return text if len(text) <= LONGEST_CAPTION else ""


def neighbour(outline: Outline, node: Node, record: Node, side: Side, climbs: int = 3) -> Node | None:
    """The nearest sibling on one side that shows something, or else that of a wrapper within the record."""
    for sibling in islice(side(node), 8):
        if isinstance(sibling, Text) and HAS_WORD.search(sibling.data):
            return sibling
        if isinstance(sibling, Element):
            mass = outline.mass[sibling]
            is_icon_before = not mass and side is BEFORE and sibling.tag in ICON_TAGS
            if mass > 1 or (mass and HAS_WORD.search(sibling.text)) or (is_icon_before and not _after_caption(sibling)):
                return sibling
    parent = node.parent
    if climbs and parent is not None and parent is not record and node is not record:
        return neighbour(outline, parent, record, side, climbs - 1)
    return None


def is_next_fact(outline: Outline, caption: Node, following: Node) -> bool:
    """Whether the caption's value is empty, so that what follows it is another caption, with or without its value."""
    opening = next(following.stripped_strings, "") if isinstance(following, Element) else following.text.strip()
    if (opening.endswith(COLONS) and len(opening) <= LONGEST_CAPTION) or following.matches("th, dt"):
        return True
    if not (isinstance(caption, Element) and isinstance(following, Element)):
        return False
    own, other = ([look(kid) for kid in outline.kids[each]] for each in (caption, following))
    is_fuller_twin = own == other and len(own) > 1 and outline.pieces[following] > outline.pieces[caption]
    is_labelled_line = look(caption) == look(following) and bool(re.match(r"[^\W\d][^\d:：]{1,30}[:：]\s", opening))
    return is_fuller_twin or is_labelled_line or (has_colon_after(caption) and has_colon_after(following))


def _after_caption(icon: Element) -> bool:
    return any(node.text.strip().endswith(COLONS) for node in islice(icon.previous_siblings, 2))


def introduces(outline: Outline, caption: Node) -> bool:
    """Whether a caption is about what follows it, rather than a unit of what came before, or a button."""
    text = short_text(outline, caption)
    if isinstance(caption, Element) and caption.tag == "td" and heads_one_row(outline, caption.parent):
        return False
    if text.endswith(COLONS) or has_colon_after(caption) or caption.matches("th, dt"):
        return True
    if isinstance(caption, Element) and caption.matches("a, button, :has(a, button, input)"):
        return False
    before = neighbour(outline, caption, caption, BEFORE)
    if before is None or not before.text.strip():
        return True
    if isinstance(caption, Element):
        return (
            (caption.tag in STYLED and not isinstance(before, Text))
            or is_bold_line(outline, caption)
            or _starts_pair(outline, caption)
        )
    return not re.search(r"\d\W*$", before.text)


def has_colon_after(node: Node) -> bool:
    """As in <b>Engine</b>: V6."""
    texts = (text for sibling in islice(node.next_siblings, 2) if (text := sibling.text.strip()))
    return next(texts, "").startswith(COLONS)


def is_bold_line(outline: Outline, node: Node) -> bool:
    return is_bold(outline, node) and ends_line(node, BEFORE)


def ends_line(node: Node, side: Side) -> bool:
    shown = (other for other in side(node) if isinstance(other, Element) or other.text.strip())
    other = next(shown, None)
    return other is None or (isinstance(other, Element) and other.tag in BLOCK_TAGS | {"br"})


def _starts_pair(outline: Outline, cell: Element) -> bool:
    """In a row of caption, value, caption, value."""
    if not cell.matches("td:nth-child(odd):nth-last-child(even)") or not isinstance(cell.parent, Element):
        return False
    texts = [short_text(outline, other) for other in cell.parent.select(":scope > :nth-child(odd)")]
    return all(text and not text[0].isdigit() for text in texts) and len(texts) < 4


def is_bold(outline: Outline, node: Node) -> bool:
    if not isinstance(node, Element):
        return False
    inner = node if node.tag in ("b", "strong", "th") else node.select_one("b, strong")
    return inner is not None and outline.mass[inner] == outline.mass[node]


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
    cells = [cell for cell in children(row) if outline.mass[cell]]
    if len(cells) < 2 or any(outline.mass[cell] > LONGEST_CAPTION for cell in cells):
        return []
    texts = [outline.text(cell) for cell in cells]
    return texts if all(text[:1].isalpha() for text in texts) else []


def _style(outline: Outline, row: Element) -> set[tuple[str, bool]]:
    return {(look(cell), is_bold(outline, cell)) for cell in children(row) if outline.mass[cell]}


def _names_things(texts: list[str]) -> bool:
    """Whether the texts cannot be captions and values by turns."""
    terms = [is_term(text) or text.endswith(":") for text in texts]
    return any(map(all, pairwise(terms))) or (len(texts) % 2 == 1 and any(terms) and all(map(meanings_of, texts)))
