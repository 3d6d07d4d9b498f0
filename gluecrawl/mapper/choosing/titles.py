"""Finds the record's title, and marks the other fields by how they stand to it."""

from weakref import WeakSet

from gluecrawl.mapper.candidates import Field, RecordSet
from gluecrawl.mapper.choosing.choice import Context
from gluecrawl.mapper.choosing.evidence import ACCEPTED, score
from gluecrawl.mapper.choosing.overlap import overlap
from gluecrawl.mapper.goal.names import make_ask
from gluecrawl.mapper.tallies import mean

FAR = 300  # elements from the title
JUST_UNDER = 5
_marked: WeakSet[RecordSet] = WeakSet()


def mark_title(records: RecordSet) -> None:
    """The record's title anchors other evidence: its link is the record's, and a name beside it is its maker's."""
    if records in _marked:
        return
    _marked.add(records)
    ask, context = make_ask("title"), Context(frozenset(), frozenset(), records.single, True)
    title = max(records.fields, key=lambda field: score(ask, field, context), default=None)
    if title is None or score(ask, title, context) < ACCEPTED:
        return
    if records.single:
        _mark_distances(records.fields, title)
        under = [field for field in records.fields if 0 < field.trait("place") - title.trait("place") <= JUST_UNDER]
        _mark_beside(under if title.trait("place") else [], title)
    else:
        _mark_beside(records.fields, title)
        _mark_title_links(records, title)


def _mark_distances(fields: list[Field], title: Field) -> None:
    for field in fields if title.elements and title.trait("place") else ():
        if field.elements and field.trait("place"):
            field.traits["far"] = min(1.0, abs(field.trait("place") - title.trait("place")) / FAR)


def _mark_beside(fields: list[Field], title: Field) -> None:
    def distance(field: Field) -> float:
        return abs(field.trait("place") - title.trait("place") - 0.5) + 20 * field.trait("restyled")

    plain = [field for field in fields if "longest" in field.traits and not overlap(field, title)]
    names = [field for field in plain if field.share({"short"}) > 0.7 and field.share({"place", "places"}) < 0.5]
    if not names:
        return
    nearest = min(names, key=distance)
    for field in names:  # other selectors may find the same value more surely
        if mean(a == b for a, b in zip(field.values, nearest.values, strict=True)) > 0.5:
            field.traits["beside"] = 1.0


def _mark_title_links(records: RecordSet, title: Field) -> None:
    anchors = [e and (e.closest("a[href]") or e.select_one("a[href]")) for e in title.elements]
    addresses = [records.pages[0].resolve(anchor.attr("href") or "") if anchor else None for anchor in anchors]
    for link in records.fields:
        if link.kind == "link" and addresses:
            pairs = zip(link.values, addresses, strict=True)
            link.traits["titled"] = mean(value == address for value, address in pairs if value)
