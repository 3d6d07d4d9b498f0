"""The ways in which a column could be read from changed records, each with the cells that it gives."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

from msgspec import structs

from gluecrawl.errors import MappingError
from gluecrawl.extract.cells import Locator, locator_of
from gluecrawl.extract.config import Column, Config, column_texts
from gluecrawl.extract.selectors import is_xpath
from gluecrawl.extract.values import converter, split_items
from gluecrawl.health import shapes
from gluecrawl.health.markup import BADGE_NAME, badges, sources
from gluecrawl.mapper.candidates import Field, RecordSet
from gluecrawl.mapper.heal import prices
from gluecrawl.mapper.markup import named_steps
from gluecrawl.mapper.tallies import mean
from gluecrawl.mapper.verifying.formats import learn_format
from gluecrawl.mapper.verifying.verify import LIST_SEPARATORS

_MOST_UNPARSED = 0.3
_TELLING_TAG = re.compile(r"(?:^| )(?:h[1-6]|time|address|cite|figcaption|blockquote)(?![\w-])")


@dataclass(eq=False)
class ColumnReading:
    column: Column
    texts: list[Any]
    cells: list[Any]
    field: Field  # what the mapper knows it by
    agreement: float | None = None  # with the known rows, once that is worked out

    @cached_property
    def filled(self) -> list[Any]:
        return [cell for cell in self.cells if cell is not None]

    @property
    def is_bare_count(self) -> bool:
        """One such looks much like another."""
        return all(shapes.kind(str(text)) == "numbers" for text in self.texts if text)

    def is_same(self, other: "ColumnReading") -> bool:
        return mean(a == b for a, b in zip(self.cells, other.cells, strict=True) if None not in (a, b)) > 0.8


def attribute_of(column: Column) -> str:
    """The attribute that a text is read from, if any. An address stands in one of many."""
    found = re.search(r"(?:::attr\(|/@)([\w-]+)\)?$", column.selector or "")
    return found[1] if found and not column.link else ""


def label_of(column: Column) -> str | None:
    """The words on the page that a column's value is found by, if any."""
    found = re.search(r'normalize-space\(\) = "([^"]+)"', column.selector or "")
    return column.header or (found[1] if found else None)


def relocated(column: Column, locator: Locator, **changes: Any) -> Column:
    return structs.replace(column, **(structs.asdict(locator_of(locator)) | changes))


def with_columns(config: Config, columns: Mapping[str, Column]) -> Config:
    """A copy that can be changed without changing the original."""
    return structs.replace(config, columns=[structs.replace(columns.get(c.name, c)) for c in config.columns])


def old_readings(column: Column, records: RecordSet, is_price: bool) -> Iterator[ColumnReading]:
    """By the selector that the column has. `is_price` adds ways that leave out a struck-out value."""
    without = prices.struck_css(records) if is_price and records.data is None else None
    variants = [*_variants(column, None, without), *_without_badges(column, records)]
    return filter(None, (read(variant, records) for variant in variants))


def _without_badges(column: Column, records: RecordSet) -> Iterator[Column]:
    if records.data is not None or column.type != "text" or column.data:
        return
    with suppress(ValueError):  # its selector is for JSON
        found = (row[0] for one in records.samples for row in sources(column, one.reader, one.records) if row)
        steps = (step.css for source in found for badge in badges(source) for step in named_steps(badge))
        if names := [css for css in dict.fromkeys(steps) if BADGE_NAME.search(css.partition(".")[2])]:
            yield structs.replace(column, without=", ".join(filter(None, [column.without, *names])))


def unnamed_reading(column: Column, records: RecordSet) -> ColumnReading | None:
    """By the column's selector less its classes, if the tags alone say much and lead to one element in a record."""
    selector = column.selector or ""
    if records.data is not None or column.data or is_xpath(selector) or re.search(r"[\[,#]|:(?:not|has)", selector):
        return None
    bare = structs.replace(column, selector=re.sub(r"(?<=\w)(?:\.[\w-]+)+", "", selector))
    if bare == column or not _TELLING_TAG.search(bare.selector or "") or not (reading := read(bare, records)):
        return None
    found = (row for sample in records.samples for row in sample.reader.matches(bare, sample.records))
    return reading if all(len(row) <= 1 for row in found) else None


def past_labels(column: Column, records: RecordSet) -> Iterator[ColumnReading]:
    """By the selector that the column has, leaving out one kind of element that it finds before another."""
    if records.data is not None or column.without:
        return
    found = (row for sample in records.samples for row in sources(column, sample.reader, sample.records))
    names = {step.css: None for row in found if len(row) > 1 for step in named_steps(row[0].element)[:1]}
    yield from filter(None, (read(structs.replace(column, without=css), records) for css in islice(names, 3)))


def new_readings(column: Column, records: RecordSet, is_price: bool) -> Iterator[ColumnReading]:
    """By the fields that the mapper proposes."""
    without = prices.struck_css(records) if is_price and records.data is None else None
    for field in records.fields:
        if _may_be(column, field):
            yield from filter(None, (read(variant, records, field) for variant in _variants(column, field, without)))


def with_fallback(first: ColumnReading, second: ColumnReading, records: RecordSet) -> ColumnReading | None:
    """None if the second fills no gap of the first."""
    fills = any(own is None and other is not None for own, other in zip(first.cells, second.cells, strict=True))
    if first.column.fallback or not fills:
        return None
    return read(structs.replace(first.column, fallback=locator_of(second.column)), records, first.field)


def read(column: Column, records: RecordSet, field: Field | None = None) -> ColumnReading | None:
    """None if the column's selector does not suit these records, or its texts are not of its type."""
    if field and field.locator == locator_of(column) and column.type != "array" and not column.exact:
        texts: list[Any] = field.values
    else:
        try:
            texts = [text for s in records.samples for text in column_texts(column, s.reader, s.records)]
        except ValueError:  # CSS where the records are now JSON, or the other way round
            return None
    cells = _cells(column, texts)
    if column.type in ("number", "date") and cells.count(None) > texts.count(None):
        language = records.samples[0].reader.page.language
        with suppress(MappingError):
            format = learn_format(column.name, column.type, list(filter(None, texts)), language)
            relearnt = structs.replace(column, format=format)
            if (again := _cells(relearnt, texts)).count(None) < cells.count(None):
                column, cells = relearnt, again
    unparsed = cells.count(None) - texts.count(None)
    if unparsed > _MOST_UNPARSED * len(texts):
        return None
    values = cells if column.type == "array" else texts
    return ColumnReading(
        column, texts, cells, field or Field(locator_of(column), values, "link" if column.link else "text")
    )


def _cells(column: Column, texts: list[Any]) -> list[Any]:
    if column.type == "array":
        items = (split_items(cell, column.split) if cell and column.split else cell for cell in texts)
        return [", ".join(cell) if cell else None for cell in items]
    convert, cells = converter(column.type, column.format), []
    for text in texts:
        try:
            cells.append(None if text is None else convert(text))
        except ValueError:
            cells.append(None)
    return cells


def _may_be(column: Column, field: Field) -> bool:
    if column.type in ("number", "date"):
        return field.kind == "text" and field.length < 100
    return field.kind != "text" or column.type != "url"


def _variants(column: Column, field: Field | None, without: str | None) -> Iterator[Column]:
    several = column.type == "array" or column.join is not None
    if field is None:
        base = column
    else:
        base = relocated(column, field.locator, doubt=None)
        if several:
            every = relocated(column, field.plural or field.locator, doubt=None, join=column.join)
            marks = [mark for mark in LIST_SEPARATORS if any(mark in value for value in field.filled)]
            yield from (structs.replace(every, split=mark) for mark in (*marks[:1], None) if column.type == "array")
            yield from (every, base) if column.type != "array" else ()
            return
    if column.format and column.format.date_order in ("dmy", "mdy"):
        turned = structs.replace(column.format, date_order="mdy" if column.format.date_order == "dmy" else "dmy")
        yield from (base, structs.replace(base, format=turned))
        return
    if field is None or not without:
        yield base
    if without and base.data is None and (field is None or field.share({"digits"}) > 0.5):
        yield from prices.current_variants(base, without)
