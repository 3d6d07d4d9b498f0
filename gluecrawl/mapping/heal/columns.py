"""Finds each column again among changed records: by the values that it had, or else by its look and its name."""

import html
import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from msgspec import structs

from gluecrawl.columns import Row
from gluecrawl.errors import MappingError
from gluecrawl.extraction.config import Column
from gluecrawl.extraction.health import shapes
from gluecrawl.extraction.health.columns import names_old_value
from gluecrawl.extraction.health.markup import goes_by_place
from gluecrawl.extraction.values import converter
from gluecrawl.mapping.candidates import Context, RecordSet
from gluecrawl.mapping.evidence import ACCEPTED, SURE, score
from gluecrawl.mapping.goals import make_ask
from gluecrawl.mapping.heal.known import Known, comparable
from gluecrawl.mapping.heal.prices import is_amount, precedes_lower_price
from gluecrawl.mapping.heal.readings import Reading, locator_of, read, readings

AGREES = 0.7  # the share of known rows in which a field must give the known value to prove itself
NAMES_AGREE = 0.9  # prices and counts change overnight, and names do not
ALIKE = 0.55
CLEAR_LEAD = 0.15
USUALLY_FILLED = 0.75
_WORD = re.compile(r"[^\W\d]{4}")  # longer than a currency's code
WEIGHTS = {
    "agreement": 4.0,
    "likeness": 1.0,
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


class Matcher:
    def __init__(self, records: RecordSet, context: Context, known: Known, rows: Sequence[Row | None]) -> None:
        """`rows` holds, for each sample record, the known row that it is."""
        self.records, self.context, self.known, self.rows = records, context, known, rows

    def match(
        self, columns: Sequence[Column], trusted: Collection[str], suspects: Collection[str]
    ) -> dict[str, Column]:
        """`trusted` columns gave no sign of change, and stay unless known values speak against them."""
        ranked = {
            c.name: sorted(self._matches(c, c.name in trusted, c.name not in suspects), key=lambda m: -m.score)
            for c in columns
        }
        chosen: dict[str, Match] = {}
        # The surest first: what they take is no rival to the others.
        for column in sorted(columns, key=lambda c: -max((m.score for m in ranked[c.name]), default=0)):
            free = [m for m in ranked[column.name] if m.proven or not any(_same(m, c) for c in chosen.values())]
            if match := self._decide(column, free):
                chosen[column.name] = self._with_gaps_filled(match, free)
                self._refuse_losses(column, chosen[column.name])
                self._refuse_rewording(column, chosen[column.name])
        return {c.name: chosen[c.name].reading.column if c.name in chosen else c for c in columns}

    def _matches(self, column: Column, trusted: bool, unsuspected: bool) -> list[Match]:
        before = self.known.values(column)
        ask = make_ask(column.name, type=column.type)
        is_current_amount = is_amount(column, before) and not self._is_old_price(column)
        matches = []
        for reading in readings(column, self.records, is_current_amount, trusted):
            filled = [cell for cell in reading.cells if cell is not None]
            if not filled and not (trusted and reading.field is None):
                continue
            field = reading.field or next((f for f in self.records.fields if f.values == reading.texts), None)
            agreement = self._agreement(column, reading.cells)
            written_alike = shapes.likeness([t for t in reading.texts if isinstance(t, str)], column.samples)
            signs = {
                "agreement": agreement,
                "likeness": fmean(
                    [shapes.likeness(filled, before), *[written_alike] * (column.type in ("number", "date"))]
                ),
                "name": max(-1.0, min(1.0, score(ask, field, self.context))) if field else 0.0,
                "fill": -abs(len(filled) / len(reading.cells) - column.fill),
                "unchanged": reading.field is None,
                # Yesterday's values can turn up in another field, such as "previous close". A name outweighs them.
                "trusted": reading.column == column
                and (trusted or bool(column.header and unsuspected and filled))
                and (1 if goes_by_place(column) else 3),
                "ambiguous": field.trait("several") if field and column.type != "array" and not column.join else 0.0,
                "same tag": field is None
                or any(e is not None and e.tag == last_tag(column.selector) for e in field.elements[:3]),
                "same ending": _ending(reading.column) == _ending(column),
            }
            outbid = is_current_amount and precedes_lower_price(reading.column, self.records, reading.texts)
            matches.append(Match(reading, signs, agreement >= (NAMES_AGREE if _are_names(before) else AGREES), outbid))
        # The first of two prices stays in the running only if it is the known one, and the second is not.
        surest = max((match.signs["agreement"] for match in matches if not match.outbid), default=0.0)
        return [
            m for m in matches if not m.outbid or m.signs["trusted"] or (m.proven and m.signs["agreement"] > surest)
        ]

    def _is_old_price(self, column: Column) -> bool:
        others = (row for row in self.known.rows if row.get(column.name) is not None)
        return names_old_value(column) or (column.fill < USUALLY_FILLED and any(others))

    def _agreement(self, column: Column, cells: list[Any]) -> float:
        pairs = [(row.get(column.name), cell) for row, cell in zip(self.rows, cells, strict=True) if row]
        same = [comparable(old) == comparable(new) for old, new in pairs if old is not None or new is not None]
        if not self.known.rows and len(samples := self.known.values(column)) > 1:
            return shapes.overlap(samples, cells)
        before = self.known.values(column)
        if not pairs and column.type == "text" and column.join is None and _are_categories(before):
            # New rows still take a few-valued column's values from the same few.
            filled = [cell for cell in cells if cell is not None]
            return shapes.overlap(filled, before) if len(set(filled)) > 2 else 0.0
        return fmean(same) if same else 0.0

    def _decide(self, column: Column, matches: list[Match]) -> Match | None:
        """None leaves a column as it is: one that is optional, and has no value here to be found by."""
        best = matches[0] if matches else None
        if not self.known.values(column):
            return None
        if best and best.signs["trusted"]:
            return best
        if best and best.outbid:
            # Yesterday's price may be today's old one, or the lower price after it may be for members only.
            raise MappingError(f"Two prices stand where column '{column.name}' was. Pick one with --example.")
        if best and (best.proven or self._convinces(column, best, matches[1:])):
            return best
        expected = any(row and row.get(column.name) is not None for row in self.rows)
        if (
            column.fill < USUALLY_FILLED
            and not expected
            and (any(self.rows) or not best or best.signs["name"] < ACCEPTED)
        ):
            return None
        raise MappingError(f"Nothing on the page is clearly what column '{column.name}' held. Use --example or remap.")

    def _convinces(self, column: Column, best: Match, others: list[Match]) -> bool:
        before = self.known.values(column)
        if sum(map(bool, self.rows)) > 2 and _are_names(before):
            return False
        named = best.signs["name"] >= ACCEPTED or best.reading.field is None
        if any(self.rows) and best.reading.field and not self._moved_on(column, best):
            return False  # the rows are known and the values are not: more likely the value is gone
        alike = best.signs["likeness"] >= (ALIKE if named else 0.75) and best.signs["fill"] > -0.5
        needed = CLEAR_LEAD * (1 if named or best.signs["likeness"] > 0.9 else 2)
        if all(shapes.kind(str(text)) == "numbers" for text in best.reading.texts if text) and not any(self.rows):
            needed *= 2  # one bare count looks much like another
        # A piece of the value, or the block around it, is a lesser rival than another value.
        leads = all(best.score - o.score >= needed / (1 + _nested(best, o)) for o in others if not _same(o, best))
        return alike and leads and (named or best.signs["name"] >= 0)

    def _moved_on(self, column: Column, match: Match) -> bool:
        """Whether these can be the known rows' new values: a count grows by steps, while a price may be anything."""
        texts = [text for text in match.reading.texts if text]
        if any(shapes.kind(text) != "numbers" for text in texts if isinstance(text, str)):
            return match.signs["name"] >= (SURE if match.signs["agreement"] < 0.3 else ACCEPTED)
        number, near = converter("number"), []
        for row, cell in zip(self.rows, match.reading.cells, strict=True):
            with suppress(ValueError):
                old, new = number(str(row and row.get(column.name))), number(str(cell))
                near.append(abs(new - old) <= 0.2 * abs(old) + 3)
        return bool(near) and fmean(near) >= AGREES

    def _refuse_losses(self, column: Column, match: Match) -> None:
        """A selector that misses known values reads something else, such as a picture's caption for a name."""
        cells = match.reading.cells
        had = [cell for row, cell in zip(self.rows, cells, strict=True) if row and row.get(column.name) is not None]
        if had:
            lossy = match.reading.column.selector != column.selector and had.count(None) > 0.3 * len(had) * (
                column.fill < 1
            )
        else:
            lossy = column.fill == 1 and not match.signs["trusted"] and cells.count(None) > 0.2 * len(cells)
        if lossy or (column.fill == 1 and match.reading.field and self._overlooks(column, cells)):
            raise MappingError(f"Column '{column.name}' was found again in only some rows. Use --example or remap.")

    def _overlooks(self, column: Column, cells: list[Any]) -> bool:
        """Whether a record gives nothing though it shows a known value. Without that value it may be unrecognised."""
        if self.records.data is not None:
            return False
        before = {old for row in self.known.rows if isinstance(old := row.get(column.name), str) and len(old) > 3}
        records = (record for sample in self.records.samples for record in sample.records)
        unread = (record for record, cell in zip(records, cells, strict=True) if cell is None)
        return any(not before.isdisjoint(record.stripped_strings) for record in unread)

    def _refuse_rewording(self, column: Column, match: Match) -> None:
        """A near copy of the value, such as a tooltip or a price with its label, is right in most rows only."""
        if column.type != "text" or match.reading.column.selector == column.selector:
            return
        bare_prices = all(shapes.kind(old) == "prices" and not _WORD.search(old) for old in self.known.values(column))
        before = {str(old) for row in self.known.rows if (old := row.get(column.name))}
        for cell in (cell for cell in match.reading.cells if cell and cell not in before):
            labelled = bare_prices and shapes.kind(cell) == "prices" and _WORD.search(cell)
            if labelled or _is_spoilt_copy(cell, before):
                raise MappingError(
                    f"Column '{column.name}' would now hold {cell[:60]!r}, which is not how it was written. "
                    "Use --example or remap."
                )

    def _with_gaps_filled(self, match: Match, others: list[Match]) -> Match:
        """Where only some records changed, each kind keeps its own selector."""
        column, cells = match.reading.column, match.reading.cells
        for other in others if None in cells and column.fallback is None else ():
            both = zip(cells, other.reading.cells, strict=True)
            merged = [theirs if own is None else own for own, theirs in both]
            apart = all(own is None or theirs is None for own, theirs in zip(cells, other.reading.cells, strict=True))
            gain = self._agreement(column, merged) - match.signs["agreement"]
            fits = not any(self.rows) and apart and column.fill > 0.95 and other.signs["likeness"] >= 0.8
            if (gain > 0 or fits) and (
                both_ways := read(structs.replace(column, fallback=locator_of(other.reading.column)), self.records)
            ):
                return Match(both_ways, match.signs, match.proven)
        return match


def _is_spoilt_copy(text: str, originals: Collection[str]) -> bool:
    """Escaped once too often, or cut short."""
    stem = text.removesuffix("...").removesuffix("…").rstrip()
    is_cut = stem not in ("", text) and any(original.startswith(stem) for original in originals)
    return is_cut or html.unescape(text) in originals


def _are_names(values: list[Any]) -> bool:
    wordy = sum(
        shapes.kind(value) == "words" and (len(value) > 40 or not any(map(str.isdigit, value))) for value in values
    )
    return 2 * wordy > len(values) and shapes.variety(values) > 0.3


def _are_categories(values: list[Any]) -> bool:
    return set(map(shapes.kind, values)) == {"words"} and shapes.variety(values) <= 0.5


def last_tag(selector: str | None) -> str | None:
    match = re.search(r"(?:^|[ >/:])([a-z][a-z1-6]*)(?:[.#\[][^ >]*)?$", (selector or "").partition("::")[0])
    return match[1] if match else None


def _ending(column: Column) -> tuple[str | None, ...]:
    selector = column.selector or ""
    return selector.partition("::")[2] or selector.partition("/@")[2], column.pattern, column.header


def _same(match: Match, other: Match) -> bool:
    pairs = [(a, b) for a, b in zip(match.reading.cells, other.reading.cells, strict=True) if None not in (a, b)]
    return bool(pairs) and fmean(a == b for a, b in pairs) > 0.8


def _nested(match: Match, other: Match) -> bool:
    pairs = [(str(a), str(b)) for a, b in zip(match.reading.texts, other.reading.texts, strict=True) if a and b]
    return bool(pairs) and fmean(a in b or b in a for a, b in pairs) > 0.8
