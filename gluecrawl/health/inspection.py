"""Looks at the elements behind the rows and cells, for changes that leave plausible but wrong values."""

import re
from collections.abc import Sequence
from itertools import filterfalse, islice
from typing import TYPE_CHECKING

from turbohtml import Element

from gluecrawl.health import shapes
from gluecrawl.health.builds import Builds
from gluecrawl.health.markup import Source, badges, goes_by_place, is_struck, mark, sources, struck_parts
from gluecrawl.health.outsiders import boxes_of, outsiders
from gluecrawl.health.profile import ALWAYS, FIRST_ROWS, LONGEST_VALUE, ColumnProfile, Profile
from gluecrawl.health.strays import build_of, outer_links, record_links, spare_items, strays, unit_of
from gluecrawl.pages.money import SYMBOL, currency_of

if TYPE_CHECKING:
    from gluecrawl.extract.cells import Locator, Reader
    from gluecrawl.extract.config import Column, Config, Listing

_FIRST_TAGS = 4
_MOST_ROWS = 100
_MOST_PEERS = 8
_EXCLUSION = re.compile(r"(?::not\((?:[^()]|\([^()]*\))*\))+$")
_AMOUNT = re.compile(SYMBOL + r"|\d[.,]\d|^\W*\w{0,3}\W*\d+\W*\w{0,3}\W*$")


def inspect_rows(
    config: "Config", listing: "Listing", profile: Profile, lacking: dict[str, list[int]], first: bool
) -> None:
    """`lacking` has, for each column with gaps, the places of the rows that lack it."""
    records, page = listing.found, listing.reader.page
    rows = records if len(records) == profile.rows else listing.records  # a record with no cell is no row
    builds = Builds(config, records)
    columns = [column for column in config.columns if column.name in profile.columns]
    inspect_cells(columns, listing.reader, rows, builds.examples(rows), profile)
    blanks = _blanks(records, rows) if rows is not records else []
    profile.blanks, profile.parts = len(blanks), builds.parts(records)
    mostly_filled = {column.name for column in columns if column.fill > 0.5}
    for name in profile.columns if blanks else lacking:
        gappy = [*(rows[at] for at in lacking.get(name, ())), *blanks]
        elsewhere = builds.parts(filterfalse(set(gappy).__contains__, rows))
        own = builds.parts(gappy, each=len(gappy) <= FIRST_ROWS and name in mostly_filled)
        profile.columns[name].stand_ins = {part: text for part, text in own.items() if part not in elsewhere}
        profile.parts |= own
    if first:
        profile.texts = list(map(builds.text, rows[:FIRST_ROWS]))
        boxes = boxes_of(rows[:_MOST_ROWS])
        profile.boxes, profile.fullest_box = len(boxes), max(map(len, boxes.values()))
        profile.row_links, profile.other_links = record_links(records)
        profile.outer_links = outer_links(records)
    gaps = [lacking.get(column.name, ()) for column in columns if column.fill >= ALWAYS]
    profile.outsiders = len(outsiders(rows, gaps))
    holders = [node for node in islice(unit_of(records[0]).ancestors, 2) if isinstance(node, Element)]
    profile.places = [" ".join(f"{mark(holder)}#{holder.attr('id') or ''}" for holder in holders)]
    profile.scattered = rows[0].parent != rows[-1].parent and _chain(rows[0]) != _chain(rows[-1])
    box = rows[0].parent
    if not (isinstance(box, Element) and box.select(":scope > *") == rows):  # else the rows have it to themselves
        profile.strays, profile.spare = len(strays(config, rows)), len(spare_items(rows))
    if rows[0].tag == "tr" and _EXCLUSION.search(config.row_selector):
        profile.has_headers = any(row.select_one("td:not([colspan]:only-child)") is None for row in rows)
    if lacking and (wider := _EXCLUSION.sub("", config.row_selector)) != config.row_selector:
        profile.excludes_nothing = len(page.document.select(wider)) == len(records)


def _blanks(records: list[Element], rows: list[Element]) -> list[Element]:
    """The records that gave no cell, though they begin with the same tags as a row."""
    usual = {build_of(row)[:_FIRST_TAGS] for row in rows}
    return [
        record for record in filterfalse(set(rows).__contains__, records) if build_of(record)[:_FIRST_TAGS] in usual
    ]


def _chain(record: Element) -> list[str]:
    return [node.tag for node in record.ancestors if isinstance(node, Element)]


def inspect_cells(
    columns: Sequence["Column"], reader: "Reader", records: list[Element], typical: list[Element], profile: Profile
) -> None:
    for column in columns:
        if column.data or column.counted or column.type == "array" or column.join is not None:
            continue
        counts, rows = profile.columns[column.name], typical
        if len(records) > len(typical) and counts.values and _is_amount(column, counts.values[0]):
            # One row's second price matters, whatever the row's size.
            rows = list(dict.fromkeys([*typical, *_crowded(column, reader, records)]))
        for found in filter(None, sources(column, reader, rows)):
            _inspect_cell(column, found, counts)


def _is_amount(column: "Column", text: str) -> bool:
    return column.type == "number" or (column.type == "text" and len(text) <= 60 and bool(_AMOUNT.search(text)))


def _crowded(locator: "Locator", reader: "Reader", records: list[Element]) -> list[Element]:
    """The records in which a locator has several matches."""
    matches = reader.matches(locator, records)
    found = (
        [] if max(map(len, matches)) < 2 else [each for each, row in zip(records, matches, strict=True) if len(row) > 1]
    )
    return found + (_crowded(locator.fallback, reader, records) if locator.fallback else [])


def _inspect_cell(column: "Column", found: list[Source], profile: ColumnProfile) -> None:
    read, *others = found
    profile.selector, profile.matches = column.selector, max(profile.matches, len(found))
    if (name := mark(read.element)) not in profile.marks:
        profile.marks.append(name)
        if (follower := next((n for n in read.element.next_siblings if isinstance(n, Element)), None)) is not None:
            profile.followers[name] = mark(follower)
    profile.fewest = min(profile.fewest or len(found), len(found))
    if column.type == "text" and column.source == "listing" and goes_by_place(column):
        _note_peers(read, profile)
    rivals = [other.element for other in others if other.text != read.text]
    if not _is_amount(column, read.text):
        profile.badges += set(map(mark, badges(read))).difference(profile.badges)
        nested = {read.element, *read.element.ancestors} if rivals else ()
        profile.rivalled += any(rival not in nested and read.element not in rival.ancestors for rival in rivals)
        return
    profile.rivalled += not all(map(is_struck, rivals))
    # The cell's own text lacks the currency where a pattern or an attribute gives the number.
    if column.type == "number" and not profile.units and (currency := currency_of(read.element.text)):
        profile.units.append(currency)
    profile.struck += set(map(mark, struck_parts(read))).difference(profile.struck)


def _note_peers(read: Source, profile: ColumnProfile) -> None:
    own, parent = read.element, read.element.parent
    peers = parent.select(f":scope > {own.tag}") if isinstance(parent, Element) and own.tag.isalnum() else []
    if len(peers) <= _MOST_PEERS and len(peers) not in profile.peers:
        others = (" ".join(peer.text[:LONGEST_VALUE].split()) for peer in peers if peer != own)
        profile.peers[len(peers)] = [[read.text[:LONGEST_VALUE], *others]]


def value_elsewhere(column: "Column", root: Element) -> dict[str, str]:
    """On a detail page that gave no cell: a value that stands under the column's name, or is unmistakably one."""
    label, outlines = column.name.lower().replace("_", " "), set(map(shapes.outline, column.samples))
    is_figure = bool(outlines) and all("9" in outline for outline in outlines)
    is_unmistakable = len(outlines) == 1 and is_figure and re.search(rf"^[A-Z]+\W?9|{SYMBOL}", min(outlines))
    alike = []
    for element in root.select("body :not(:has(*), script, style, option, nav *, aside *, footer *, header *)"):
        text = " ".join(element.text[:LONGEST_VALUE].split())
        if text.lower().rstrip(": ") == label and (value := value_after(element)):
            if shapes.outline(value) in outlines if is_figure else shapes.likeness([value], column.samples) > 0.8:
                return {mark(element): value}
        elif is_unmistakable and shapes.outline(text) in outlines and not is_struck(element):
            alike.append((mark(element), text))
    return dict(alike) if len(alike) == 1 else {}


def value_after(label: Element) -> str:
    texts = (node.text if isinstance(node, Element) else getattr(node, "data", "") for node in label.next_siblings)
    value = next(filter(None, (" ".join(text.split()).lstrip(": ") for text in texts)), "")
    return "" if re.fullmatch(r"n/?a|none|unknown|.*:", value, re.I) else value[:LONGEST_VALUE]
