"""Weighs the signs that a reading is what a column held: known values first, then its look and its name."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from gluecrawl.columns import Row
from gluecrawl.extract.config import Column
from gluecrawl.health import shapes
from gluecrawl.health.markup import goes_by_place
from gluecrawl.mapper.candidates import RecordSet
from gluecrawl.mapper.choosing.choice import Context
from gluecrawl.mapper.choosing.evidence import score
from gluecrawl.mapper.goal.names import make_ask
from gluecrawl.mapper.heal.known import Known, comparable
from gluecrawl.mapper.heal.prices import is_current_amount, precedes_lower_price
from gluecrawl.mapper.heal.readings import Reading, readings

AGREES = 0.7  # the share of known rows in which a field must give the known value to prove itself
NAMES_AGREE = 0.9  # prices and counts change overnight, and names do not
WEIGHTS = {
    "agreement": 4.0,
    "likeness": 1.0,
    "same words": 0.5,
    "name": 0.6,
    "fill": 0.8,
    "unchanged": 0.5,
    "same ending": 0.2,
    "same tag": 0.2,
    "trusted": 1.5,
    "ambiguous": -0.1,
}


@dataclass
class Match:
    reading: Reading
    signs: dict[str, float]
    proven: bool
    outbid: bool = False  # a lower price follows it

    @property
    def score(self) -> float:
        return sum(WEIGHTS[sign] * value for sign, value in self.signs.items())

    def is_same(self, other: "Match") -> bool:
        pairs = [(a, b) for a, b in zip(self.reading.cells, other.reading.cells, strict=True) if None not in (a, b)]
        return bool(pairs) and fmean(a == b for a, b in pairs) > 0.8

    def is_nested(self, other: "Match") -> bool:
        """Whether one is a piece of the other."""
        pairs = [(str(a), str(b)) for a, b in zip(self.reading.texts, other.reading.texts, strict=True) if a and b]
        return bool(pairs) and all(a in b or b in a for a, b in pairs)


@dataclass
class Evidence:
    records: RecordSet
    context: Context
    known: Known
    rows: Sequence[Row | None]  # for each sample record, the known row that it is

    def matches(self, column: Column, trusted: bool, suspected: bool) -> list[Match]:
        """The best first. A `trusted` column gave no sign of change, and stays unless known values speak against it."""
        before = self.known.values(column)
        is_price = is_current_amount(column, self.known)
        matches = []
        for reading in readings(column, self.records, is_price, trusted):
            if not reading.filled and not (trusted and reading.field is None):
                continue
            signs = self._signs(column, reading, before)
            stays = reading.column == column and (trusted or bool(column.header and not suspected and reading.filled))
            # Yesterday's values can turn up in another field, such as "previous close". A name outweighs them.
            signs["trusted"] = stays * (1 if goes_by_place(column) else 3)
            proven = signs["agreement"] >= (NAMES_AGREE if are_names(before) else AGREES)
            matches.append(
                Match(reading, signs, proven, is_price and precedes_lower_price(reading.column, self.records))
            )
        # The first of two prices stays in the running only if it is the known one, and the second is not.
        surest = max((match.signs["agreement"] for match in matches if not match.outbid), default=0.0)
        kept = (
            m for m in matches if not m.outbid or m.signs["trusted"] or (m.proven and m.signs["agreement"] > surest)
        )
        return sorted(kept, key=lambda match: -match.score)

    def _signs(self, column: Column, reading: Reading, before: list[Any]) -> dict[str, float]:
        field = reading.field or next((f for f in self.records.fields if f.values == reading.texts), None)
        likeness = [shapes.likeness(reading.filled, before)]
        if column.type in ("number", "date"):
            likeness.append(shapes.likeness([text for text in reading.texts if text], column.samples))
        shared = shapes.shared_words(before)
        name = score(make_ask(column.name, type=column.type), field, self.context) if field else 0.0
        return {
            "agreement": self.agreement(column, reading.cells),
            "likeness": fmean(likeness),
            "same words": fmean([shared <= shapes.words(cell) for cell in reading.filled] or [1]),
            "name": max(-1.0, min(1.0, name)),
            "fill": -abs(len(reading.filled) / len(reading.cells) - column.fill),
            "unchanged": reading.field is None,
            "ambiguous": field.trait("several") if field and column.type != "array" and not column.join else 0.0,
            "same tag": field is None
            or any(e is not None and e.tag == last_tag(column.selector) for e in field.elements[:3]),
            "same ending": _ending(reading.column) == _ending(column),
        }

    def agreement(self, column: Column, cells: list[Any]) -> float:
        before = self.known.values(column)
        if not self.known.rows and len(before) > 1:
            return shapes.overlap(before, cells)
        pairs = [(row.get(column.name), cell) for row, cell in zip(self.rows, cells, strict=True) if row]
        if not pairs and column.type == "text" and column.join is None and _are_categories(before):
            # New rows still take a few-valued column's values from the same few.
            filled = [cell for cell in cells if cell is not None]
            return shapes.overlap(filled, before) if len(set(filled)) > 2 else 0.0
        same = [comparable(old) == comparable(new) for old, new in pairs if old is not None or new is not None]
        return fmean(same) if same else 0.0


def are_names(values: list[Any]) -> bool:
    """Whether these are names or prose, and not figures with a unit such as "3 days ago"."""
    wordy = [value for value in values if shapes.kind(value) == "words"]
    plain = sum(len(value) > 40 or not any(map(str.isdigit, value)) for value in wordy)
    wordings = {frozenset(shapes.words(value)) for value in wordy}
    return (2 * plain > len(values) and shapes.variety(values) > 0.3) or len(wordings) > max(8, len(values) / 2)


def _are_categories(values: list[Any]) -> bool:
    return set(map(shapes.kind, values)) == {"words"} and shapes.variety(values) <= 0.5


def last_tag(selector: str | None) -> str | None:
    match = re.search(r"(?:^|[ >/:])([a-z][a-z1-6]*)(?:[.#\[][^ >]*)?$", (selector or "").partition("::")[0])
    return match[1] if match else None


def _ending(column: Column) -> tuple[str | None, ...]:
    selector = column.selector or ""
    return selector.partition("::")[2] or selector.partition("/@")[2], column.pattern, column.header
