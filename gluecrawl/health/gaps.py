"""Cells that are empty or unread where they used not to be."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from gluecrawl.extract.patterns import compile_pattern
from gluecrawl.health import shapes
from gluecrawl.health.markup import STRUCK_NAME, names_old_value, reads_own_text
from gluecrawl.health.profile import ALWAYS, ColumnProfile, Profile
from gluecrawl.health.units import has_money, units_in
from gluecrawl.health.usual import Usual, typed_values

if TYPE_CHECKING:
    from gluecrawl.extract.config import Column

UNLIKELY = 0.001


def emptied(column: "Column", now: ColumnProfile, usual: Usual) -> Iterator[str]:
    # Far down a listing, rows may rightly differ from any seen so far. Only like is compared with like.
    comparable = now.cells <= 2 * usual.cells
    cells, filled, unparsed = (now.cells, now.filled, now.unparsed)
    # And where only later pages have gaps, the config still fits: those pages are compared with their siblings.
    if column.source == "listing" and (not comparable or now.first[1] - now.first[2] >= ALWAYS * now.first[0]):
        cells, filled, unparsed = now.first
    if not filled:
        beyond_chance = (1 - usual.fill) ** cells < UNLIKELY
        if usual.fill >= 0.75 and beyond_chance:
            yield f"is empty in all {cells} rows; it was filled in {usual.fill:.0%}"
    elif column.source == "listing" and _is_thinned(cells, filled, usual, 0.6):  # `renamed` sees a change to a few rows
        yield _thinned(cells, filled, usual)
    # "Sold out" in place of a price is ordinary. Digits that cannot be read are a new way to write the value.
    garbled = any(re.search(r"\d", sample) for sample in now.unparsed_samples)
    allowed = usual.unparsed + (0.15 if garbled and usual.runs else 0.6)
    if unparsed > allowed * filled and (unparsed > 1 or (filled == 1 and garbled)):
        yield f"has {unparsed} of {filled} cells that are no {column.type}, such as {now.unparsed_samples[0]!r}"


def thinned_details(column: "Column", now: ColumnProfile, usual: Usual) -> str | None:
    """Some detail pages may have a new template, or their records may have closed."""
    is_comparable = column.source == "detail" and now.filled and now.cells <= 2 * usual.cells
    is_thinned = is_comparable and _is_thinned(now.cells, now.filled, usual, 0.8 if usual.fill == 1 else 0.6)
    return _thinned(now.cells, now.filled, usual) if is_thinned else None


def _is_thinned(cells: int, filled: int, usual: Usual, least: float) -> bool:
    fewest = 3 if usual.fill == 1 else 6  # a column that has had gaps may have a few more by chance
    return usual.fill >= ALWAYS and filled <= least * usual.fill * cells and cells - filled >= fewest


def _thinned(cells: int, filled: int, usual: Usual) -> str:
    return f"is filled in only {filled} of {cells} rows; it was filled in {usual.fill:.0%}"


def renamed(column: "Column", now: ColumnProfile, usual: Usual, profile: Profile, same_rows: bool) -> Iterator[str]:
    """Empty cells alone may be an optional field's. Not so if a new kind of element holds just such a value."""
    if not usual.runs or column.source != "listing":
        return
    last = usual.runs[0]
    thinned = now.first[1] < last.first[1] and now.first[0] == last.first[0]
    lost = now.filled < now.cells and (usual.fill == 1 or not now.filled or (thinned and same_rows))
    # A row that loses its every cell is no row. A new row selector may find such blanks on top of all the rows.
    if profile.selector == usual.row_selector or now.first[0] != last.first[0]:
        lost |= profile.blanks > usual.blanks * profile.pages
    # Where the selector found several in every row, it reads the next one in place of one that is renamed.
    fewer = now.selector == last.selector and now.fewest < min(run.fewest for run in usual.runs)
    slipped = fewer and same_rows and usual.kept(now) < 1
    parts = profile.parts if slipped or not now.filled else now.stand_ins
    is_emptier = now.filled * last.cells < last.filled * now.cells  # on any page
    for part, text in parts.items() if lost or thinned or slipped or is_emptier else ():
        if part in now.marks or usual.knows(part) or not (value := _value_in(column, text)):
            continue
        # An optional column may be restyled in some rows only: its very values are then elsewhere.
        is_known = len(value) > 2 and any(typed in usual.values for typed in typed_values(column, [value]))
        if (
            is_known
            or (is_emptier and _is_its_price(column, part, value))
            or ((lost or slipped) and _could_be(column, part, value, usual))
        ):
            yield f"finds less than it did, while the new {part!r} holds {text!r}"


def stand_in(column: "Column", now: ColumnProfile) -> str | None:
    """Where the first page has no gaps: such a value, in a kind of element that only rows with a gap have."""
    if now.stand_ins and now.first[1] == now.first[0] and "misplaced" not in next(iter(now.looks), ""):
        usual = Usual(column, (), now)
        for part, text in now.stand_ins.items():
            value = _value_in(column, text)
            if value and part not in now.marks and _could_be(column, part, value, usual):
                return text
    return None


def _value_in(column: "Column", text: str) -> str | None:
    return compile_pattern(column.pattern)(text) if column.pattern else text


def _is_its_price(column: "Column", part: str, value: str) -> bool:
    """A row that shows a price, written as the column's are, is not one of those that have none."""
    is_alike = shapes.kind(value) == "prices" and shapes.outline(value) in map(shapes.outline, column.samples)
    return is_alike and not (names_old_value(column) or STRUCK_NAME.search(part)) and column.fill > 0.5


def _could_be(column: "Column", part: str, value: str, usual: Usual) -> bool:
    if column.type == "number" and has_money(usual.units) and has_money(units_in([value])):
        return not STRUCK_NAME.search(part) and part.partition(".")[0] not in ("s", "del") and len(value) < 16
    before = [*usual.values[:30], *column.samples]
    likeness = max((shapes.likeness([value], [old]) for old in before), default=0.0)
    if part.partition(".")[0] not in {mark.partition(".")[0] for mark in usual.marks}:
        return likeness > 0.99 and len(value) > 2
    # An attribute or a bare text node is not the element's text, so that says nothing against it.
    return reads_own_text(column) or (likeness > 0.6 and shapes.kind(value) in map(shapes.kind, before))
