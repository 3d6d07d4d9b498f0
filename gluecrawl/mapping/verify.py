"""Step three of mapping: turns a choice into a config, and tries that on the sample pages."""

import re
from collections.abc import Sequence
from statistics import fmean

from msgspec import structs
from turbohtml import Element

from gluecrawl.columns import ColumnType, Wanted
from gluecrawl.errors import MappingError
from gluecrawl.extraction.cells import Reader
from gluecrawl.extraction.config import Column, Config, Source, column_texts, page_record
from gluecrawl.extraction.values import ValueFormat, converter
from gluecrawl.mapping.candidates import Ask, Choice, Field, Pick, RecordSet
from gluecrawl.mapping.formats import infer_type, learn_format
from gluecrawl.mapping.records import excluding
from gluecrawl.mapping.traits import STRUCK
from gluecrawl.pages.page import Page

SHOWN_SAMPLES = 3
LIST_SEPARATORS = (";", "|", "·", "•", ",", " / ")
LISTS_OF_NAMES = frozenset(
    {"author", "director", "cast", "genre", "cuisine", "tags", "category", "artist", "ingredients", "features"}
)


def draft_config(choice: Choice) -> Config:
    columns = [draft_column(ask, choice.picks.get(ask.name), choice.records, "listing") for ask in choice.asks]
    return Config(row_selector=_row_selector(choice), data=choice.records.data, columns=columns)


def draft_column(ask: Ask, pick: Pick | None, records: RecordSet, source: Source) -> Column:
    if pick is None:
        return Column(ask.name, ask.type or "text")
    field = pick.field
    column = Column(
        ask.name,
        ask.type or _inferred_type(ask, field, records),
        source,
        doubt=pick.doubt,
        **structs.asdict(field.locator),
    )
    key = ask.concept.key if ask.concept else None
    if column.type == "array" and not field.trait("several"):
        column.split = next((mark for mark in LIST_SEPARATORS if any(mark in value for value in field.filled)), None)
    elif column.type == "text" and key in LISTS_OF_NAMES and _lists_values(field, records):
        column.join = ", "
    if key == "price" and field.elements and not field.trait("struck"):
        column.without = STRUCK  # the samples may have had no sale on
    return column


def _lists_values(field: Field, records: RecordSet) -> bool:
    """Whether a record's several matches stand side by side, as the items of a list do."""
    if not field.trait("several"):
        return False
    found = [
        row
        for sample in records.samples
        for row in sample.reader.matches(field.locator, sample.records)
        if len(row) > 1
    ]
    if not field.elements:
        return True
    return (
        bool(found)
        and all(
            isinstance(match, Element)
            and match.closest("ul, ol") is row[0].closest("ul, ol")
            and (match.parent is row[0].parent or match.parent.matches("li"))
            for row in found
            for match in row
        )
        and field.trait("linked") > 0
    )


def _inferred_type(ask: Ask, field: Field, records: RecordSet) -> ColumnType:
    if field.kind != "text":
        return "url"
    plural = ask.name.endswith("s") and ask.concept is not None and ask.concept.key in LISTS_OF_NAMES
    if ask.wants_several or (plural and _lists_values(field, records)):
        return "array"
    if ask.concept and (
        ask.concept.role == "title"
        or ask.concept.key in ("id", "sku", "isbn", "barcode", "postcode", "phone", "version", "docket")
    ):
        return "text"
    if ask.concept and ask.concept.key == "rating" and all(_parses("number", None, value) for value in field.filled):
        return "number"
    return infer_type(field.filled, records.samples[0].reader.page.language)


def _row_selector(choice: Choice) -> str:
    """Leaves out what stands among the records but lacks their title and most else, such as a heading or a pager."""
    records = choice.records
    fields = [pick.field for pick in choice.picks.values() if pick.field.fill > 0.5 and not pick.field.trait("shared")]
    if records.data is not None or records.single or not fields:
        return records.selector
    rows = [row for sample in records.samples for row in sample.records]
    keys = [
        choice.picks[a.name].field
        for a in choice.asks
        if a.name in choice.picks and a.concept and a.concept.role in ("title", "link")
    ]
    strays = [
        row
        for number, row in enumerate(rows)
        if (share := fmean(bool(field.values[number]) for field in fields)) <= 0.5
        and (share == 0 or (len(fields) > 2 and not all(key.values[number] for key in keys or fields[:1])))
    ]
    test = excluding([row for row in rows if row not in strays], strays) if strays else None
    return records.selector + (test or "")


def measure(config: Config, listings: Sequence[Page], details: Sequence[Page], wanted: Wanted) -> None:
    """Gives each column its format, fill rate and samples, from replaying the config on these pages."""
    samples = {
        "listing": [(Reader(page), config.row_records(page)) for page in listings],
        "detail": [(Reader(page), [page_record(page)]) for page in details],
    }
    for column in config.columns:
        if column.selector is None or not samples[column.source]:
            continue
        cells = [cell for reader, records in samples[column.source] for cell in column_texts(column, reader, records)]
        texts = [", ".join(cell) if isinstance(cell, list) else cell for cell in cells if cell]
        column.fill = round(len(texts) / len(cells), 3) if cells else 0.0
        column.samples = [text[:200] for text in list(dict.fromkeys(texts))[:SHOWN_SAMPLES]]
        if column.type in ("number", "date") and texts:
            for_machines = (
                config.data or column.data or re.search(r"(?:content|datetime|data-[\w-]+)\)?$", column.selector)
            )
            numeric = all(re.fullmatch(r"-?\d+(?:\.\d+)?", text) for text in texts)
            language = "en" if for_machines and numeric else samples[column.source][0][0].page.language
            column.format = column.format or learn_format(column.name, column.type, texts, language, wanted.date_order)
            if not any(_parses(column.type, column.format, text) for text in texts):
                raise MappingError(
                    f"Column '{column.name}' is typed {column.type}, but its values, such as {texts[0][:60]!r}, cannot be read as that. "
                    f"Make it text, or point to the right value with --example {column.name}=VALUE."
                )


def _parses(type: ColumnType, format: ValueFormat | None, text: str) -> bool:
    try:
        converter(type, format)(text)
    except ValueError:
        return False
    return True
