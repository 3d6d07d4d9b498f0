"""What a run would read from the saved pages, if a change were saved."""

from typing import Any, NamedTuple

from turbohtml import Element

from gluecrawl.extract.config import Column, Config
from gluecrawl.mapper.clicks.samples import SamplePages
from gluecrawl.mapper.clicks.values import MOST_RECORDS, ValueChoice
from gluecrawl.pages.page import Page
from gluecrawl.wording import counted

ROWS_SHOWN = 60  # of each page


class PreviewRow(NamedTuple):
    cells: dict[str, Any]
    mark: str = ""  # what the form sends to say that this value is wrong


Preview = list[tuple[str, list[PreviewRow]]]  # each page's title and rows


def mark_of(number: int, text: str | None) -> str:
    return f"{number}:{text}"


def preview_of(config: Config, samples: SamplePages, choice: ValueChoice | None) -> Preview:
    marks = [mark_of(number, text) for number, text in enumerate(choice.texts)] if choice else []
    if choice and choice.column.source == "detail":
        pairs = zip(samples.details, marks, strict=False)
        rows = [PreviewRow(config.read_detail(page).cells, mark) for page, mark in pairs]
        return [(counted(len(rows), "detail page"), rows)]
    return _of_listings(config, samples.listings(config), marks, choice.column.name if choice else None)


def elements_read(config: Config, samples: SamplePages, column: Column) -> list[Element]:
    """Those that the column takes its values from. Rows in JSON have none."""
    if column.source == "listing" and config.data is not None:
        return []
    pages = samples.details if column.source == "detail" else samples.listings(config)
    return [each for page in pages for row in config.elements(page, column.source) for each in row[column.name]]


def _of_listings(config: Config, listings: list[Page], marks: list[str], name: str | None) -> Preview:
    previews, left = [], iter(marks)
    for number, page in enumerate(listings, 1):
        # A choice has a text for every record, also for one with no cell, which is no row.
        by_record = {_key(record): next(left, "") for record in config.records(page)[:MOST_RECORDS]}
        pairs = zip(config.rows(page), config.row_records(page), strict=True)
        rows = [PreviewRow(cells, by_record.get(_key(record), "")) for cells, record in pairs]
        empty = sum(row.cells[name] is None for row in rows) if name else 0
        title = f"Page {number}: {counted(len(rows), 'row')}" + f", {empty} with no value" * bool(empty)
        previews.append((title, rows[:ROWS_SHOWN]))
    return previews


def _key(record: Any) -> Any:
    return record if isinstance(record, Element) else repr(record)
