"""XLSX with typed cells. Text is always written as text, so it cannot be a formula."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import chain, count, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from gluecrawl.errors import GluecrawlError
from gluecrawl.exports.data import Table, decoded_batches, json_text
from gluecrawl.exports.files import file_chunks

SHEET_ROWS = 1_048_575  # under the header
_CELL_CHARACTERS = 32_767
_EXACT_BELOW = 10**15  # Excel keeps 15 digits
_FIRST_DAY = datetime(1900, 3, 1)  # Excel's calendar is wrong before this


def xlsx_chunks(tables: Iterable[Table]) -> Iterator[bytes]:
    with TemporaryDirectory() as folder:
        path = Path(folder, "book.xlsx")
        try:
            with Workbook(path, {"constant_memory": True, "tmpdir": folder, "use_zip64": True}) as book:
                writer = _Writer(book)
                for table in tables:
                    writer.add(table)
        except FileCreateError as error:
            raise error.args[0] from None  # the OSError that it wraps
        yield from file_chunks(path)


class _Writer:
    def __init__(self, book: Workbook) -> None:
        self._book = book
        self._bold = book.add_format({"bold": True})
        self._day = book.add_format({"num_format": "yyyy-mm-dd"})
        self._time = book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})

    def add(self, table: Table) -> None:
        """Rows that one sheet cannot hold go on to another."""
        rows = chain.from_iterable(decoded_batches(table.rows))
        self._add_sheet(table, islice(rows, SHEET_ROWS))
        for first in rows:
            self._add_sheet(table, chain([first], islice(rows, SHEET_ROWS - 1)))

    def _add_sheet(self, table: Table, rows: Iterable[dict[str, Any]]) -> None:
        sheet = self._book.add_worksheet(self._sheet_name(table.name))
        sheet.freeze_panes(1, 0)
        for column, (name, kind) in enumerate(table.columns):
            sheet.set_column(column, column, 12 if kind == "number" else 24)
            _write_text(sheet, 0, column, name, self._bold)
        for line, row in enumerate(rows, 1):
            for column, ((name, kind), cell) in enumerate(zip(table.columns, row.values(), strict=True)):
                if cell is None:
                    continue
                if isinstance(cell, int | float) and abs(cell) < _EXACT_BELOW:
                    sheet.write_number(line, column, cell)
                elif kind == "date" and (moment := _excel_date(cell)):
                    sheet.write_datetime(line, column, moment, self._day if len(cell) == 10 else self._time)
                elif _fits(text := cell if isinstance(cell, str) else json_text(cell)):
                    _write_text(sheet, line, column, text)
                else:
                    raise GluecrawlError(
                        f"Row {line} of {table.name!r} has more text in {name!r} than the {_CELL_CHARACTERS:,} "
                        "characters that an Excel cell holds. Export to .csv, .json or .parquet instead."
                    )

    def _sheet_name(self, wanted: str) -> str:
        stem = re.sub(r"[][:*?/\\'\x00-\x1f]", "_", wanted) or "rows"
        taken = {"history", *(sheet.name.lower() for sheet in self._book.worksheets())}  # Excel reserves History
        names = chain([stem[:31]], (f"{stem[:25]} ({number})" for number in count(2)))
        return next(name for name in names if name.lower() not in taken)


def _write_text(sheet: Any, line: int, column: int, text: str, style: object = None) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):  # xlsxwriter would take it for its own markup
        sheet.write_rich_string(line, column, text[0], text[1], text[2:])
    else:
        sheet.write_string(line, column, text, style)


def _fits(text: str) -> bool:
    return len(text.encode("utf-16-le")) <= 2 * _CELL_CHARACTERS


def _excel_date(cell: Any) -> datetime | None:
    """None for what Excel cannot hold exactly: a time zone, an early date or a bare month."""
    try:
        moment = datetime.fromisoformat(cell)
    except (ValueError, TypeError):
        return None
    return moment if moment.tzinfo is None and moment >= _FIRST_DAY else None
