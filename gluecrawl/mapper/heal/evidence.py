"""What the known rows say of each way to read a column: they prove it, allow it, or rule it out."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from operator import eq
from typing import Any

from gluecrawl.columns import Row
from gluecrawl.extract.config import Column
from gluecrawl.extract.values import converter
from gluecrawl.health import shapes
from gluecrawl.health.markup import goes_by_place
from gluecrawl.mapper.candidates import RecordSet
from gluecrawl.mapper.heal.known import Known, comparable
from gluecrawl.mapper.heal.prices import is_current_amount, precedes_lower_price, reads_struck
from gluecrawl.mapper.heal.readings import (
    ColumnReading,
    attribute_of,
    label_of,
    new_readings,
    old_readings,
    past_labels,
    read,
    unnamed_reading,
    with_fallback,
)
from gluecrawl.mapper.tallies import mean

AGREES = 0.7  # the share of known rows in which a reading must give the known value to prove itself
NAMES_AGREE = 0.9  # prices and counts change overnight, and names do not
ALIKE, MUCH_ALIKE = 0.55, 0.75
_NEARLY_AS_ALIKE = 0.15


@dataclass
class Fitting:
    """The readings that are left for a column."""

    readings: list[ColumnReading] = field(default_factory=list)
    is_settled: bool = False  # any of them will do
    is_outbid: bool = False  # none is left, since a lower price follows the known one


class Evidence:
    def __init__(
        self,
        records: RecordSet,
        known: Known,
        rows: Sequence[Row | None],
        sound: Collection[str] = (),
        suspects: Collection[str] = (),
    ) -> None:
        """`rows` has the known row that each sample record is. The judge found no fault in the `sound` columns."""
        self.records, self.known, self.rows, self.sound, self.suspects = records, known, rows, sound, suspects
        self.recognised = sum(map(bool, rows))
        self._fitting: dict[str, Fitting] = {}

    def fitting(self, column: Column) -> Fitting:
        if column.name not in self._fitting:
            self._fitting[column.name] = self._narrowed(column)
        return self._fitting[column.name]

    def allows(self, column: Column, new: Column) -> bool:
        """For a reading that someone else has chosen."""
        given = list(filter(None, [read(new, self.records)]))
        return bool((self._proven(column, given) or Fitting(self._alike(column, given))).readings)

    def _narrowed(self, column: Column) -> Fitting:
        """Fields are slow to find, and a person may have written the old selector, so that is tried first."""
        is_price, is_suspect = is_current_amount(column, self.known), column.name in self.suspects
        old = read(column, self.records)
        is_sound = column.name in self.sound or bool(label_of(column) and old and old.filled and not is_suspect)
        kept = Fitting([old], is_settled=True) if old and (is_sound or not self.known.values(column)) else None
        # Yesterday's values can turn up in another field, such as "previous close". A named selector outweighs them.
        is_weak = old and self.recognised and (goes_by_place(column) or not old.filled)
        if old and kept and not (is_weak and self._agreement(column, old) < AGREES):
            return kept
        own = list(old_readings(column, self.records, is_price))
        tried = [*own, *(past_labels(column, self.records) if self.recognised else ())]
        if is_suspect and self.known.fill(column) == 1:  # the gaps may be in rows that are not known
            tried = [reading for reading in tried if len(reading.filled) == len(reading.cells)]
        if whole := self._proven(column, [reading for reading in tried if self._agreement(column, reading) == 1]):
            return Fitting(whole.readings[:1], whole.is_settled, whole.is_outbid)
        new = list(new_readings(column, self.records, is_price))
        if proven := self._proven(column, [*own, *new]) or kept:
            return proven
        least = MUCH_ALIKE if goes_by_place(column) else ALIKE
        unsuspected = [reading for reading in own if not (is_suspect and reading.column == column)]
        if not (old and old.filled):
            unsuspected += filter(None, [unnamed_reading(column, self.records)])
        for reading in self._alike(column, unsuspected, least):
            if len(reading.filled) >= (column.fill - 0.1) * len(reading.cells):
                # Of two prices that new rows show, nothing says that the other one is now the column's.
                is_other = is_price and old and old.filled and not is_suspect and reading.cells != old.cells
                if is_other and not reads_struck(column, self.records):
                    return Fitting(is_outbid=True)
                return Fitting([reading], is_settled=True)
        # While the column's label is there, a value under another one is not the column's, however alike.
        new = [reading for reading in new if label_of(column) and label_of(reading.column) == label_of(column)] or new
        possible = [r for r in new if self._could_follow(column, r) and not _trims_a_few(column, r, new)]
        return Fitting(self._alike(column, possible))

    def _proven(self, column: Column, readings: Iterable[ColumnReading]) -> Fitting | None:
        """Those that give the most known values. Where only some records changed, that may take two selectors."""
        agreeing = self._current(column, [r for r in readings if r.filled and self._agreement(column, r)])
        agreeing.sort(key=lambda reading: -self._agreement(column, reading))
        if self.recognised and agreeing and self._agreement(column, agreeing[0]) < 1:
            firsts = [*(reading for reading in agreeing if reading.column == column), agreeing[0]]
            pairs = (with_fallback(first, second, self.records) for first in firsts for second in agreeing[:20])
            agreeing += filter(None, pairs)
        most = max((self._agreement(column, reading) for reading in agreeing), default=0.0)
        if most < (NAMES_AGREE if are_names(self.known.values(column)) else AGREES):
            return None
        best = [reading for reading in agreeing if self._agreement(column, reading) == most]
        # A tooltip or a caption that gives most of the values is a near copy, and no sign that the others changed.
        is_exact = (most == 1 and self.recognised) or not self.known.rows
        best = [reading for reading in best if is_exact or _is_from_same_place(column, reading.column)]
        if not best:
            return Fitting() if self.recognised else None
        best = [reading for reading in best if not self._is_outbid(column, reading)]
        if self.known.fill(column) == 1:  # then the rows that are not known must have it too
            best = [reading for reading in best if len(reading.filled) == max(len(other.filled) for other in best)]
        return Fitting(best, is_settled=bool(best), is_outbid=not best)

    def _alike(self, column: Column, readings: Iterable[ColumnReading], least: float = ALIKE) -> list[ColumnReading]:
        """Those whose values are written most like the known ones."""
        before = self.known.values(column)
        if self.recognised > 2 and are_names(before):  # the rows are known and their names are not: they are gone
            return []
        shared, distances = shapes.shared_words(before), {}
        for reading in (reading for reading in readings if not _is_one_text(reading.filled, before)):
            gap = abs(len(reading.filled) / len(reading.cells) - column.fill)
            size = min(len(before), len(reading.filled))
            repeats = abs(shapes.variety(before[:size]) - shapes.variety(reading.filled[:size]))
            if reading.filled and max(gap, repeats) < 0.5 and (likeness := self.likeness(column, reading)) >= least:
                unworded = mean(not shared <= shapes.words(cell) for cell in reading.filled)
                familiar = 0.0 if shapes.are_figures(before) else shapes.overlap(reading.filled, before)
                distances[reading] = gap + (unworded + repeats) / 2 - likeness - familiar
        alike = [reading for reading in self._current(column, distances) if not self._is_outbid(column, reading)]
        alike.sort(key=distances.__getitem__)
        return [reading for reading in alike if distances[reading] <= distances[alike[0]] + _NEARLY_AS_ALIKE]

    def likeness(self, column: Column, reading: ColumnReading) -> float:
        alike = [shapes.likeness(reading.filled, self.known.values(column))]
        if column.type in ("number", "date"):
            alike.append(shapes.likeness(list(filter(None, reading.texts)), column.samples))
        return mean(alike)

    def _current(self, column: Column, readings: Iterable[ColumnReading]) -> list[ColumnReading]:
        is_price = is_current_amount(column, self.known)
        return [reading for reading in readings if not (is_price and reads_struck(reading.column, self.records))]

    def _is_outbid(self, column: Column, reading: ColumnReading) -> bool:
        return is_current_amount(column, self.known) and precedes_lower_price(reading.column, self.records, self.rows)

    def _could_follow(self, column: Column, reading: ColumnReading) -> bool:
        """Whether these can be the known rows' new values: a count grows by steps, while a price may be anything."""
        if not self.recognised:
            label = label_of(column)
            if label and label_of(reading.column) not in (None, label) and label in self.records.pages[0].text:
                return False
            return not attribute_of(reading.column) or attribute_of(reading.column) == attribute_of(column)
        if not _is_from_same_place(column, reading.column):
            return False
        if reading.field.trait("several") > 0.5 and column.type != "array" and not column.join:
            return False
        return not reading.is_bare_count or self.stays_near(column, reading)

    def stays_near(self, column: Column, reading: ColumnReading) -> bool:
        """Whether the known rows' figures have each moved only a little."""
        number, near = converter("number"), []
        for row, cell in zip(self.rows, reading.cells, strict=True):
            with suppress(ValueError):
                old, new = number(str(row and row.get(column.name))), number(str(cell))
                near.append(abs(new - old) <= 0.2 * abs(old) + 3)
        return mean(near) >= AGREES

    def _agreement(self, column: Column, reading: ColumnReading) -> float:
        if reading.agreement is None:
            reading.agreement = self._share_known(column, reading)
        return reading.agreement

    def _share_known(self, column: Column, reading: ColumnReading) -> float:
        before = self.known.values(column)
        if not self.known.rows and len(before) > 1:
            return shapes.overlap(before, reading.cells)
        pairs = [(row.get(column.name), cell) for row, cell in zip(self.rows, reading.cells, strict=True) if row]
        if not pairs and column.type == "text" and column.join is None and _are_categories(before):
            # New rows still take a few-valued column's values from the same few.
            fullness = min(1.0, 1 + len(reading.filled) / len(reading.cells) - column.fill)
            return fullness * shapes.overlap(reading.filled, before) if len(set(reading.filled)) > 2 else 0.0
        return mean(comparable(old) == comparable(new) for old, new in pairs if old is not None or new is not None)


def are_names(values: list[Any]) -> bool:
    """Whether these are names or prose, and not figures with a unit such as "3 days ago"."""
    wordy = [value for value in values if shapes.kind(value) == "words"]
    plain = sum(len(value) > 40 or not any(map(str.isdigit, value)) for value in wordy)
    wordings = {frozenset(shapes.words(value)) for value in wordy}
    return (2 * plain > len(values) and shapes.variety(values) > 0.3) or len(wordings) > max(8, len(values) / 2)


def _is_from_same_place(old: Column, new: Column) -> bool:
    return attribute_of(new) == attribute_of(old) and (not label_of(old) or label_of(new) in (None, label_of(old)))


def _trims_a_few(column: Column, reading: ColumnReading, others: list[ColumnReading]) -> bool:
    """A pattern that leaves most texts whole makes the rest look more usual, by cutting them."""
    if column.pattern or not reading.column.pattern or column.type != "text" or shapes.are_figures(reading.filled):
        return False
    wholes = (
        other for other in others if other.column.selector == reading.column.selector and not other.column.pattern
    )
    return any(mean(map(eq, whole.cells, reading.cells)) >= 0.5 for whole in wholes)


def _is_one_text(values: list[Any], before: list[Any]) -> bool:
    """Such as a menu or a button, where the rows had differed."""
    return len(values) > 3 and len(set(values)) == 1 < len(set(before)) and values[0] not in before


def _are_categories(values: list[Any]) -> bool:
    return shapes.variety(values) <= 0.5 and set(map(shapes.kind, values)) == {"words"}
