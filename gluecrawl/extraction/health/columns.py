"""Compares each column with what it held before."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from gluecrawl.extraction.health import shapes
from gluecrawl.extraction.health.markup import FIRST_ROWS, goes_by_place
from gluecrawl.extraction.health.tally import ALWAYS, FIRST_VALUES, ColumnTally, Tally

if TYPE_CHECKING:
    from gluecrawl.extraction.config import Column, Config

Values = Sequence[Any]

_UNLIKELY = 0.001
_OLD_PRICE_COLUMN = re.compile(
    r"old|was|orig|list|regular|before|previous|rrp|msrp|mrp|strike|compare|\bdel\b|\bs\b", re.I
)


class Usual:
    """What is usual for a column: by earlier good runs or, before the first, by the config's samples."""

    def __init__(self, column: "Column", history: Sequence[Tally]) -> None:
        self.runs = [run.columns[column.name] for run in history if column.name in run.columns]
        self.values = [value for run in self.runs[:3] for value in run.values] or typed_values(column, column.samples)
        self.marks = {mark for run in self.runs for mark in run.marks}
        figures = [(run.cells, run.filled, run.unparsed) for run in self.runs]
        figures += [run.first for run in self.runs if column.source == "listing"]
        self.fill = min((filled / cells for cells, filled, _ in figures if cells), default=column.fill)
        self.unparsed = max((unparsed / filled for _, filled, unparsed in figures if filled), default=0.0)
        self.parts = {part for run in history for part in run.parts}
        self.cells = max((run.cells for run in self.runs), default=0)


def typed_values(column: "Column", texts: Sequence[str]) -> list[Any]:
    from gluecrawl.extraction.values import converter

    convert, values = converter(column.type, column.format), []
    for text in texts:
        with suppress(ValueError):
            values.append(convert(text))
    return values


def column_drift(config: "Config", tally: Tally, history: Sequence[Tally]) -> dict[str, str]:
    """For each column that cannot be trusted, the reason."""
    columns = [column for column in config.columns if column.name in tally.columns]
    usual = {column.name: Usual(column, history) for column in columns}
    telling = [name for name in usual if shapes.variety(tally.columns[name].values) > 0.8]
    same_rows = any(_kept(tally.columns[name], usual[name]) > 0.9 for name in telling)
    found = {}
    for column in columns:
        now, before = tally.columns[column.name], usual[column.name]
        reasons = (
            *_emptied(column, now, before),
            *_renamed(column, now, before, tally.parts),
            *_misread(column, now, before),
            *_displaced(column, now, before, tally, same_rows),
            *_changed_values(column, now, before),
            *_swapped(column.name, tally, usual),
        )
        if reasons:
            found[column.name] = f"Column '{column.name}' (selector {column.selector!r}) {reasons[0]}."
    return found


def _emptied(column: "Column", now: ColumnTally, usual: Usual) -> Iterator[str]:
    # Far down a listing, rows may rightly differ from any seen so far. Only like is compared with like.
    comparable = now.cells <= 2 * usual.cells
    cells, filled, unparsed = (now.cells, now.filled, now.unparsed)
    if not comparable and column.source == "listing":
        cells, filled, unparsed = now.first
    if not filled:
        beyond_chance = (1 - usual.fill) ** cells < _UNLIKELY
        if usual.fill >= 0.75 and beyond_chance:
            yield f"is empty in all {cells} rows; it was filled in {usual.fill:.0%}"
    elif usual.fill >= ALWAYS and (comparable or column.source == "listing"):
        # In a listing, `_renamed` sees a change to a few rows. For detail pages, the gaps are the only sign.
        least = 0.8 if column.source == "detail" and usual.fill == 1 else 0.6
        if filled <= least * usual.fill * cells and cells - filled >= 3:
            yield f"is filled in only {filled} of {cells} rows; it was filled in {usual.fill:.0%}"
        elif comparable and now.blank_pages and usual.fill > 0.99:
            yield f"is empty on {now.blank_pages} of the pages; it was always filled"
    # "Sold out" in place of a price is ordinary. Digits that cannot be read are a new way to write the value.
    garbled = any(re.search(r"\d", sample) for sample in now.unparsed_samples)
    allowed = usual.unparsed + (0.15 if garbled and usual.runs else 0.6)
    if unparsed > allowed * filled and (unparsed > 1 or (filled == 1 and garbled)):
        yield f"has {unparsed} of {filled} cells that are no {column.type}, such as {now.unparsed_samples[0]!r}"


def _renamed(column: "Column", now: ColumnTally, usual: Usual, parts: dict[str, str]) -> Iterator[str]:
    """Empty cells alone may be an optional field's. Not so if a new kind of element holds just such a value."""
    lost = now.filled < now.cells and (usual.fill == 1 or (not now.filled and usual.values))
    if not usual.runs or column.source != "listing":
        return
    if not lost:  # an optional column may be restyled in some rows only: its very values are then elsewhere
        thinned = now.first[1] < usual.runs[0].first[1] and now.first[0] == usual.runs[0].first[0]
        if not thinned:
            return
        parts = {part: text for part, text in parts.items() if set(typed_values(column, [text])) & set(usual.values)}
    tags = {mark.partition(".")[0] for mark in usual.marks}
    for part, text in parts.items():
        if part in usual.parts or part in now.marks:
            continue
        like = (shapes.likeness([text], [value]) for value in (*usual.values[:30], *column.samples, ""))
        if part.partition(".")[0] in tags if column.type == "url" else max(like) > 0.99:
            yield f"is empty in {now.cells - now.filled} of {now.cells} rows, while the new {part!r} holds {text!r}"


def _misread(column: "Column", now: ColumnTally, usual: Usual) -> Iterator[str]:
    # Before the first good run, only the config's samples show whether a struck value is the one that was meant.
    same_values = shapes.overlap(now.values, usual.values) >= 0.5 or shapes.overlap(usual.values, now.values) >= 0.5
    before = {mark for run in usual.runs for mark in run.struck}
    if usual.runs:
        meant = before.issuperset(now.struck) or bool(before and (same_values or names_old_value(column)))
    else:
        meant = same_values or names_old_value(column)
    if now.struck and not meant:
        yield "now reads a struck-out value"
    if not usual.runs:
        return
    amounts = column.type == "number" or any(shapes.kind(value) == "prices" for value in usual.values[:5])
    alike = [run for run in usual.runs if run.selector == now.selector]
    newly_rivalled = now.rivalled and alike and not any(run.rivalled for run in alike)
    if newly_rivalled and (amounts or not usual.marks.issuperset(now.marks)):
        yield "now finds several values in a row, where there was one"
    signs = {sign for run in usual.runs for sign in run.currencies}
    if len(signs) == 1 and now.currencies and signs.isdisjoint(now.currencies) and not same_values:
        yield f"is now in {now.currencies[0]}, where it was in {min(signs)}"
    if (
        signs
        and all(run.currencies for run in alike)
        and alike
        and now.marks
        and not now.currencies
        and not same_values
    ):
        yield f"now holds plain numbers, where it held amounts in {min(signs)}"


def _displaced(column: "Column", now: ColumnTally, usual: Usual, tally: Tally, same_rows: bool) -> Iterator[str]:
    """The selector still finds something, but the value that it stood for is elsewhere in the row, or gone."""
    if not usual.runs or not now.values or _kept(now, usual) >= 0.7:
        return
    counts = {run.matches for run in usual.runs if run.selector == now.selector}
    recounted = counts and now.matches not in counts and max(now.matches, *counts) > 1
    if recounted and (same_rows or shapes.differ(now.values, usual.values)):
        yield f"now finds {now.matches} values in a row, not {max(counts)}, and the first is like {now.values[0]!r}"
    if shapes.overlap(now.values, usual.values) >= 0.5:
        return
    if now.marks and usual.marks and usual.marks.isdisjoint(now.marks):
        if usual.parts.issuperset(now.marks):
            yield f"now reads {now.marks[0]!r}, which held something else"
        elif counts and not usual.marks.isdisjoint(tally.parts):
            yield f"now reads {now.marks[0]!r}, though {min(usual.marks & tally.parts.keys())!r} is still there"
    before = set(usual.runs[0].values[:FIRST_ROWS])
    # Under a header, only words count: yesterday's number may rightly stand in a column such as "previous".
    by_place = goes_by_place(column) or (column.header and set(map(shapes.kind, before)) == {"words"})
    if by_place and len(before) > 2 and before.isdisjoint(now.values[:FIRST_ROWS]):
        still_shown = before.intersection(typed_values(column, tally.pieces))
        if len(still_shown) > 2:
            yield f"no longer reads values such as {min(still_shown)!r}, which are still in the rows"


def _kept(now: ColumnTally, usual: Usual) -> float:
    """The share of the first rows whose value is what it was in the last run."""
    pairs = list(zip(now.values[:FIRST_VALUES], usual.runs[0].values, strict=False)) if usual.runs else []
    return sum(new == old for new, old in pairs) / len(pairs) if pairs else 0.0


def names_old_value(column: "Column") -> bool:
    return bool(_OLD_PRICE_COLUMN.search(f"{column.name} {column.selector}"))


def _changed_values(column: "Column", now: ColumnTally, usual: Usual) -> Iterator[str]:
    values, before = now.values, usual.values
    if not values or not before or (not usual.runs and shapes.overlap(before, values) >= 0.5):
        return
    kinds, known = Counter(map(shapes.kind, values)), Counter(map(shapes.kind, before))
    # "3 days ago" and "2024-03-05" are two ways to say when.
    times = "dates" in {*kinds, *known} and all(re.search(r"\d|day|now|ago", str(v), re.I) for v in (*values, *before))
    allowed = {*known, *(("dates", "words") if times and known.keys() <= {"dates", "words"} else ())}
    strange = [value for value in values if shapes.kind(value) not in allowed]
    if len(strange) >= max(0.6 * len(values), min(2, len(before))) and (len(known) == 1 or len(before) >= 10):
        yield f"now holds {shapes.kind(strange[0])}, such as {strange[0]!r}, where it held {known.most_common(1)[0][0]}"
    elif set(known) == {"prices"} and kinds["several prices"] > 0.15 * len(values) and usual.runs:
        yield "now holds several prices in a cell, where there was one"
    if column.type == "date" and len(set(values)) > 2:
        turned = [f"{day[:5]}{day[8:10]}-{day[5:7]}{day[10:]}" for day in values]
        if shapes.overlap(turned, before) >= shapes.overlap(values, before) + 0.5:
            yield "now has day and month the other way round"
    enough = 3 if set(known) == {"words"} and shapes.variety(before[:FIRST_VALUES]) == 1 else 5
    if min(len(values), len(set(before))) >= enough and len(set(values)) == 1 and shapes.variety(before[:30]) > 0.7:
        yield f"now holds {values[0]!r} in every row"
    if (factor := shapes.scale_change(values, before)) >= 50 and usual.runs:
        yield f"now holds numbers of another size, by a factor of {factor:.0f}"


def _swapped(name: str, tally: Tally, usual: dict[str, Usual]) -> Iterator[str]:
    now, before = tally.columns[name].values, usual[name].values
    for other_name, other in usual.items():
        theirs = tally.columns[other_name].values
        if other_name == name or min(len(now), len(before), len(other.values)) < 3:
            continue
        taken, given = (
            _gain(shapes.overlap, now, before, other.values),
            _gain(shapes.overlap, theirs, other.values, before),
        )
        left = len(set(now)) > 2 and shapes.overlap(theirs, other.values) < 0.5
        # With new rows, all that shows is that each of the two columns now looks like the other did.
        crossed = min(
            _gain(shapes.likeness, now, before, other.values), _gain(shapes.likeness, theirs, other.values, before)
        )
        if (taken >= 0.5 and (left or given >= 0.5)) or crossed > 0.25:
            yield f"now holds what column '{other_name}' held"


def _gain(measure: Callable[[Values, Values], float], values: Values, own: Values, other: Values) -> float:
    return measure(values, other) - measure(values, own)
