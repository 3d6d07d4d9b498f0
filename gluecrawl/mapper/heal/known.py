"""The last good rows, and which of a page's records they are."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean, median
from typing import Any

from gluecrawl.columns import Row, Wanted, WantedColumn
from gluecrawl.extract.config import Column, Config
from gluecrawl.health.usual import typed_values
from gluecrawl.mapper.candidates import RecordSet

Places = list[int | None]  # for each sample record, its place among the known rows

ADVICE = "Use --example or remap."
USUALLY_FILLED = 0.75
_MOST_VALUES = 60


def comparable(cell: Any) -> Any:
    """A cell less what changes from one visit to the next: the case of a text, the tracking part of an address."""
    if isinstance(cell, list):
        return ", ".join(cell).casefold()
    if isinstance(cell, str) and cell.startswith("http") and cell.count("&") > 3:
        return cell.partition("?")[0]
    return cell.casefold() if isinstance(cell, str) else cell


class Known:
    def __init__(self, columns: Sequence[Column], rows: Sequence[Row]) -> None:
        self.rows = rows
        # A short text such as an author or an age recurs in other rows, so only the longest of each type is a key.
        telling = [(c, keys) for c in columns if c.type in ("text", "url") and (keys := self._unique(c.name))]
        telling.sort(key=lambda pair: -len(pair[1]) * min(median(map(len, pair[1])), 30))
        addresses = [pair for pair in telling if next(iter(pair[1])).startswith("http")]
        texts = [pair for pair in telling if pair not in addresses]
        self.keys = {column.name: keys for column, keys in addresses[:1] + texts[:1]}
        self._long_keys = {c.name: {key: at for key, at in keys.items() if len(key) > 11} for c, keys in telling}

    def _unique(self, name: str) -> dict[str, int]:
        """The values that can tell a row: long enough, and in no row that differs from it."""
        cells = [comparable(row.get(name)) for row in self.rows]
        counts = Counter(dict(zip(map(repr, self.rows), cells, strict=True)).values())
        telling = (isinstance(c, str) and counts[c] == 1 and len(c) > 2 and any(map(str.isalpha, c)) for c in cells)
        found = {cell: at for at, (cell, tells) in enumerate(zip(cells, telling, strict=True)) if tells}
        return found if 2 * len(found) >= counts.total() else {}

    def values(self, column: Column) -> list[Any]:
        cells = [cell for row in self.rows if (cell := row.get(column.name)) is not None][:_MOST_VALUES]
        return [", ".join(cell) if isinstance(cell, list) else cell for cell in cells] or typed_values(
            column, column.samples
        )

    def wanted(self, columns: Sequence[Column], goal: str | None = None) -> Wanted:
        asked = (WantedColumn(c.name, c.type, optional=self.fill(c) < USUALLY_FILLED) for c in columns)
        return Wanted(goal=goal, columns=tuple(asked))

    def fill(self, column: Column) -> float:
        return fmean(row.get(column.name) is not None for row in self.rows) if self.rows else column.fill

    def recognise(self, records: RecordSet) -> tuple[Places, int]:
        """The places of the sample records, and how many known rows all the first page's records hold.

        They go by the field and column that find the most known rows again.
        """
        best: Places = [None] * sum(len(sample.records) for sample in records.samples)
        way = None
        for field in records.fields:
            cells = list(map(comparable, field.values))
            for keys in self.keys.values():
                places = [keys.get(cell) for cell in cells]
                if _count(places) > _count(best):
                    best, way = places, (field.locator, keys)
        if way is None or _count(best) < min(2, len(best), len(self.rows)):  # one match among many is chance
            return [None] * len(best), 0
        reader = records.samples[0].reader
        every = Config(row_selector=records.selector, section=records.section, data=records.data, columns=[]).records(
            reader.page
        )
        return best, _count([way[1].get(comparable(text)) for text in reader.texts(way[0], every)])

    def find(self, row: Row) -> Row | None:
        """The known row that this one is. Any long value will tell, as the key may be the very cell that is misread."""
        ways = (*self.keys.items(), *self._long_keys.items())
        places = (keys.get(comparable(row.get(name))) for name, keys in ways)
        return next((self.rows[place] for place in places if place is not None), None)

    def at(self, places: Places) -> list[Row | None]:
        return [None if place is None else self.rows[place] for place in places]


def _count(places: Places) -> int:
    return len(set(places) - {None})
