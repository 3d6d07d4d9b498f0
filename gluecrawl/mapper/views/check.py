"""The check: what a config reads on the sample pages, and what it leaves out."""

from collections.abc import Iterator, Sequence
from typing import Any

from turbohtml import Element

from gluecrawl.extract.cells import Reader
from gluecrawl.extract.config import WHOLE_PAGE, Config, Source, column_texts, page_record
from gluecrawl.mapper.views.quoting import line, quoted, quoted_value, unlike
from gluecrawl.pages.page import Page
from gluecrawl.pages.text import inline_text

MOST_ROWS = 300  # of each page
MOST_LEFT_OUT = 3
Cells = dict[str, list[str | None]]


def read_cells(config: Config, source: Source, pages: Sequence[Page]) -> Cells:
    """Each column's texts, as the pages show them."""
    records = [config.row_records(p)[:MOST_ROWS] if source == "listing" else [page_record(p)] for p in pages]
    readers = [Reader(page) for page in pages]
    return {
        column.name: [
            ", ".join(cell) if isinstance(cell, list) else cell
            for reader, own in zip(readers, records, strict=True)
            for cell in column_texts(column, reader, own, raw=True)
        ]
        for column in config.columns
        if column.source == source and column.selector
    }


def check(config: Config, listings: Sequence[Page], details: Sequence[Page] = ()) -> str:
    records = [config.row_records(page) for page in listings]
    cells, on_details = read_cells(config, "listing", listings), read_cells(config, "detail", details)
    counts = ", ".join(f"{len(own)} on page {number}" for number, own in enumerate(records, 1))
    limit = f" in a page's first {MOST_ROWS}" * any(len(own) > MOST_ROWS for own in records)
    lines = [f"Rows: {counts}. Each column's fill{limit}, its first and last value, and any of another shape:"]
    for column in config.columns:
        values = (cells | on_details).get(column.name)
        where = "(detail pages)" * (column.source == "detail")
        lines.append(line(f"{column.name}:", where, *_summary(values)) if values else f"{column.name}: not found")
    if config.data is None and config.row_selector != WHOLE_PAGE:
        lines += _emptiest(cells, [record for own in records for record in own[:MOST_ROWS]])
        lines += _left_out(records[0])
    if config.row_selector != WHOLE_PAGE and (following := config.read_listing(listings[0]).next):
        lines.append(line("Next page:", quoted_value(following.url, 70), "(a form)" * (following.method != "GET")))
    return "\n".join(lines)


def _summary(values: list[str | None]) -> list[str]:
    filled = [value for value in values if value]
    distinct = list(dict.fromkeys(filled))
    longest = max(map(len, filled), default=0)
    shown = dict.fromkeys([*filled[:1], *filled[-1:], *unlike(distinct, 4 if longest < 30 else 2)])
    repeats = f"({len(distinct)} distinct)" * (len(distinct) < len(filled))
    return [f"{len(filled)}/{len(values)}", repeats, *map(quoted_value, shown), f"({longest} chars)" * (longest > 250)]


def _emptiest(cells: Cells, records: list[Any]) -> Iterator[str]:
    """Its whole text shows whether the values are absent, or missed, or whether this is no record at all."""
    lacks = [[name for name, values in cells.items() if not values[number]] for number in range(len(records))]
    ways = {tuple(names): record for names, record in zip(lacks, records, strict=True) if names}
    for names in sorted(ways, key=lambda names: -len(names))[:2]:
        yield f"A row without {', '.join(names)} reads {quoted(inline_text(ways[names]), 160)}"


def _left_out(records: list[Any]) -> Iterator[str]:
    rows = set(records)
    tags = {row.tag for row in records}
    parents = dict.fromkeys(row.parent for row in records if row.parent is not None)
    siblings = (kid for parent in parents for kid in parent.children if isinstance(kid, Element) and kid not in rows)
    texts = [text for kid in siblings if kid.tag in tags and (text := inline_text(kid))]
    if texts:
        shown = (quoted(text, 70) for text in unlike(texts, MOST_LEFT_OUT))
        yield line(f"{len(texts)} siblings are not rows:", *shown)
