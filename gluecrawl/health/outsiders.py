"""Items that the row selector finds though they are not the listing's: a side box's, second copies, and adverts."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import islice, takewhile

from turbohtml import Element

from gluecrawl.health.markup import mark
from gluecrawl.health.strays import advert_words, first_link, link_shape, unit_of

SIDE_BOXES = ("aside", "nav", "header", "footer", "dialog", "[role=complementary]", "[role=dialog]")
HIDDEN = ("[hidden]", "[aria-hidden=true]", "[style*='display:none']", "[style*='display: none']")
_SIDE, _HIDDEN = ", ".join(SIDE_BOXES), ", ".join(HIDDEN)
_ON_THE_SIDE = re.compile(
    r"related|recommend|recently.?viewed|(?:may|might|also).(?:also.)?(?:like|bought|viewed)|(?:cross|up).?sell"
    r"|sidebar|mini.?(?:cart|basket)|zuletzt angesehen|empfehlung",
    re.I,
)
_HEADINGS = ("h2", "h3", "h4")
_MOST_BOXES = 12
_ENOUGH_ROWS = 5


def outsiders(rows: list[Element], gaps: Sequence[Collection[int]]) -> list[Element]:
    """`gaps` has, for each column that rows always fill, the places of the rows that lack it."""
    return _in_other_boxes(rows) or _adverts(rows, gaps)


def boxes_of(rows: list[Element]) -> dict[Element, list[Element]]:
    boxes: dict[Element, list[Element]] = {}
    for row in rows:
        unit = unit_of(row)
        boxes.setdefault(unit.parent if isinstance(unit.parent, Element) else unit, []).append(row)
    return boxes


def _in_other_boxes(rows: list[Element]) -> list[Element]:
    if unit_of(rows[0]).parent == unit_of(rows[-1]).parent or len(boxes := boxes_of(rows)) > _MOST_BOXES:
        return []
    found = []
    for own in boxes.values():
        others = [row for row in rows if row not in own] if len(own) < 200 else []
        if others and _is_on_the_side(own[0], others):
            found += own
    if found and len(found) < len(rows):
        return found
    main = max(boxes.values(), key=lambda own: (len(own), own[0].closest(_HIDDEN) is None))
    shown = set(map(_identity, main))
    if len(shown) < len(main):  # rows that are alike as a rule
        return []
    lists = (own for own in boxes.values() if own is not main and len(own) > 1)
    return [row for own in lists if shown.issuperset(map(_identity, own)) for row in own]


def _identity(row: Element) -> tuple[str, str]:
    return first_link(row), "".join(row.text.split())


def _is_on_the_side(row: Element, others: list[Element]) -> bool:
    """By what holds this row and none of the others, and the heading above that."""
    shared = {node for other in (others[0], others[len(others) // 2], others[-1]) for node in other.ancestors}
    for holder in takewhile(lambda node: node not in shared, row.ancestors):
        if isinstance(holder, Element):
            before = islice((node for node in holder.previous_siblings if isinstance(node, Element)), 1)
            heading = "".join(node.text[:60] for node in before if node.tag in _HEADINGS)
            if holder.matches(_SIDE) or _ON_THE_SIDE.search(f"{holder.attr('class')} {holder.attr('id')} {heading}"):
                return True
    return False


def _adverts(rows: list[Element], gaps: Sequence[Collection[int]]) -> list[Element]:
    """A record without a price still leads where the others do, and a withdrawn one still has their look."""
    gappy = Counter(at for places in gaps for at in places)
    if not gappy or len(rows) - len(gappy) < min(_ENOUGH_ROWS, len(gappy) + 1):
        return []
    links = list(map(first_link, rows))
    usual = {link_shape(link) if link else None for at, link in enumerate(links) if at not in gappy}
    if len(usual) > 1 or None in usual:
        return []
    looks = {mark(row) for at, row in enumerate(rows) if at not in gappy}
    elsewhere = (at for at in sorted(gappy) if links[at].strip("#") and link_shape(links[at]) not in usual)
    hollow = (rows[at] for at in elsewhere if 2 * gappy[at] >= len(gaps) or advert_words(rows[at]))
    return [row for row in hollow if mark(row) not in looks]
