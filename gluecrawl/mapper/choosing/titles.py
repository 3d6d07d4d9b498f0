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
        if not records.single and len(links := _own_links(records)) == 1:
            links[0].traits["titled"] = 1.0
    elif records.single:
        _mark_distances(records.fields, title)
        under = [field for field in records.fields if 0 < field.trait("place") - title.trait("place") <= JUST_UNDER]
        _mark_beside(under if title.trait("place") else [], title)
    else:
        _mark_beside(records.fields, title)
        if not _is_a_poster(records, title):
            _mark_title_links(records, title)


def _own_links(records: RecordSet) -> list[Field]:
    """Those that lead to another page of the site from each record."""
    links = (field for field in records.fields if field.kind == "link" and not field.trait("external"))
    return [link for link in links if link.fill > 0.9 and link.variety > 0.9]


def _is_a_poster(records: RecordSet, title: Field) -> bool:
    """A post in a thread is headed by who wrote it, whose link is not the post's."""
    has_text = any(field.share({"prose"}) > 0.6 and field.trait("composite") < 0.5 for field in records.fields)
    is_anchored = any(link.trait("anchor") > 0.7 for link in _own_links(records))
    return title.firm_meanings.get("author", 0.0) > 0.7 and has_text and is_anchored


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
