"""The last good rows, and which of a page's records they are."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice, takewhile
from statistics import fmean, median
from typing import Any

from turbohtml import Element

from gluecrawl.columns import Row, Wanted, WantedColumn
from gluecrawl.extract.config import Column
from gluecrawl.health import shapes
from gluecrawl.health.usual import typed_values
from gluecrawl.mapper.candidates import RecordSet
from gluecrawl.mapper.tallies import spread
from gluecrawl.pages.page import Page

Places = list[int | None]  # for each sample record, its place among the known rows

ADVICE = "Use --example or remap."
USUALLY_FILLED = 0.75
_MOST_VALUES = 60
_SHORT = 16  # characters


def comparable(cell: Any) -> Any:
    """A cell less what changes from one visit to the next: the case of a text, the tracking part of an address."""
    if isinstance(cell, list):
        return ", ".join(cell).casefold()
    if isinstance(cell, str) and cell.startswith("http") and cell.count("&") > 3:
        return cell.partition("?")[0]
    return cell.casefold() if isinstance(cell, str) else cell


class Known:
    def __init__(self, columns: Sequence[Column], rows: Sequence[Row]) -> None:
        self.rows, self._columns = rows, [column for column in columns if column.source == "listing"]
        # A short text such as an author or an age recurs in other rows, so only the longest of each type is a key.
        telling = [(c, keys) for c in columns if c.type in ("text", "url") and (keys := self._unique(c.name))]
        telling.sort(key=lambda pair: -len(pair[1]) * min(median(map(len, pair[1])), 30))
        addresses = [pair for pair in telling if next(iter(pair[1])).startswith("http")]
        texts = [pair for pair in telling if pair not in addresses]
        self.keys = {column.name: keys for column, keys in addresses[:1] + texts[:1]}
        self._values = {column.name: self._first_values(column) for column in columns}
        # Figures, such as ranks, are in the same order whatever the rows are.
        self._varied = [c for c in columns if c.type in ("text", "url") and not shapes.are_figures(self.values(c))]
        if self.keys:  # where these find no row again, a few brands that come in the same turn prove nothing
            self._varied = [c for c in self._varied if shapes.variety(self.values(c)) > 0.5]
        self._long_keys = {c.name: {key: at for key, at in keys.items() if len(key) > 11} for c, keys in telling}

    def _unique(self, name: str) -> dict[str, int]:
        """The values that can tell a row: long enough, and in no row that differs from it."""
        cells = [comparable(row.get(name)) for row in self.rows]
        counts = Counter(dict(zip(map(repr, self.rows), cells, strict=True)).values())
        telling = (isinstance(c, str) and counts[c] == 1 and len(c) > 2 and any(map(str.isalpha, c)) for c in cells)
        found = {cell: at for at, (cell, tells) in enumerate(zip(cells, telling, strict=True)) if tells}
        return found if 2 * len(found) >= counts.total() else {}

    def values(self, column: Column) -> list[Any]:
        return self._values[column.name]

    def _first_values(self, column: Column) -> list[Any]:
        cells = [cell for row in self.rows if (cell := row.get(column.name)) is not None][:_MOST_VALUES]
        return [", ".join(cell) if isinstance(cell, list) else cell for cell in cells] or typed_values(
            column, column.samples
        )

    def wanted(self, columns: Sequence[Column], goal: str | None = None) -> Wanted:
        asked = (WantedColumn(c.name, c.type, optional=self.fill(c) < USUALLY_FILLED) for c in columns)
        return Wanted(goal=goal, columns=tuple(asked))

    def fill(self, column: Column) -> float:
        return fmean(row.get(column.name) is not None for row in self.rows) if self.rows else column.fill

    def shown_on(self, page: Page, column: Column) -> tuple[str, ...]:
        """Known values that tell a row, as far as the page has them."""
        keys = self.keys.get(column.name, {})
        if not keys or column.type == "url" or column.link:
            return ()
        text = " ".join((page.html if page.json is not None else page.document.text).casefold().split())
        return tuple(islice((key for key in keys if key in text), _MOST_VALUES))

    def is_in(self, text: str) -> bool:
        """Whether the text shows a value that tells a known row."""
        plain = " ".join(text.casefold().split())
        return any(key in plain for keys in self._long_keys.values() for key in keys)

    def first_keys(self) -> list[list[str]]:
        """For each column that tells a row, the values that a first page is likeliest to have."""
        return [[*islice(keys, _MOST_VALUES), *spread(list(keys), _MOST_VALUES)] for keys in self.keys.values()]

    def recognise(self, records: RecordSet) -> list[Row | None]:
        """The known row that each sample record is, by the selector and column that find the most of them again."""
        size = sum(len(sample.records) for sample in records.samples)
        best: Places = [None] * size
        order = {id(record): at for at, record in enumerate(records.rows[: len(self.rows)])}
        in_order = [order.get(id(record)) for sample in records.samples for record in sample.records]
        finding = set()

        def is_enough() -> bool:
            return _count(best) >= 0.9 * min(size, len(self.rows))

        for values in self._readings(records, is_enough):
            cells = list(map(comparable, values))
            by_key = {name: [keys.get(cell) for cell in cells] for name, keys in self.keys.items()}
            finding |= {name for name, places in by_key.items() if _count(places)}
            best = max(
                [best, *by_key.values(), *([in_order] if self._are_in_order(cells, in_order) else ())], key=_count
            )
        is_chance = _count(best) < min(2, size, len(self.rows))  # one match among many
        # Short names recur, as authors do in new posts. If the records were the same, their links would be too.
        is_short = all(median(map(len, self.keys[name])) < _SHORT for name in finding)
        is_chance |= 0 < len(finding) < len(self.keys) and is_short and not is_enough()
        if is_chance:
            return [None] * size
        return [None if place is None else self.rows[place] for place in self._with_misread(records, best)]

    def _with_misread(self, records: RecordSet, places: Places) -> Iterator[int | None]:
        """A record whose key is now in another element, or shares its element with a label, still shows it."""
        taken, nodes = set(places), (record for sample in records.samples for record in sample.records)
        keys = {key: at for own in self.keys.values() for key, at in own.items() if at not in taken and len(key) > 11}
        for place, node in zip(places, nodes, strict=True):
            is_open = place is None and isinstance(node, Element) and 2 * _count(places) > len(places)
            shown = {keys.get(comparable(text)) for text in node.stripped_strings} - {None} if is_open else set()
            yield shown.pop() if len(shown) == 1 else place

    def _are_in_order(self, cells: list[Any], places: Places) -> bool:
        """Rows that no value tells apart, such as a thread's posts, are known by a whole column being as it was."""
        pairs = [(cell, self.rows[place]) for cell, place in zip(cells, places, strict=True) if place is not None]
        return len({cell for cell, _ in pairs}) > 3 and any(
            all(cell == comparable(row.get(column.name)) for cell, row in pairs) for column in self._varied
        )

    def _readings(self, records: RecordSet, is_enough: Callable[[], bool]) -> Iterator[list[Any]]:
        """Every old selector, as one may misread a few rows. Fields are slow to find, so only as many as are needed."""
        for column in (c for c in self._columns if c.selector and (c.name in self.keys or c in self._varied)):
            with suppress(ValueError):  # CSS where the records are now JSON, or the other way round
                yield records.read(column)
        fields = records.fields if self.rows and not is_enough() else ()
        yield from (field.values for field in takewhile(lambda _: not is_enough(), fields))

    def find(self, row: Row) -> Row | None:
        """The known row that this one is. Any long value will tell, as the key may be the very cell that is misread."""
        ways = (*self.keys.items(), *self._long_keys.items())
        places = (keys.get(comparable(row.get(name))) for name, keys in ways)
        found = next((self.rows[place] for place in places if place is not None), None)
        return found or (self._by_cells.get(self._cells(row)) if len(self._columns) > 1 else None)

    @cached_property
    def _by_cells(self) -> dict[str, Row]:
        """For rows that no one value tells apart."""
        return {self._cells(row): row for row in self.rows}

    def _cells(self, row: Row) -> str:
        return repr([row.get(column.name) for column in self._columns])


def _count(places: Places) -> int:
    return len(set(places) - {None})
