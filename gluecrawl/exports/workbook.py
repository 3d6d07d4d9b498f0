"""XLSX with typed cells. Text is always written as text, so it cannot be a formula.

The sheets' XML is written here, a column of a batch at a time: libraries that go cell by cell take five times as long.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from html import escape
from itertools import chain, count, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from gluecrawl.errors import GluecrawlError
from gluecrawl.exports.data import Table, decoded_batches, json_text
from gluecrawl.exports.files import file_chunks
from gluecrawl.exports.workbook_parts import BOLD, DAY, SHEET_END, TIME, other_parts, sheet_start

SHEET_ROWS = 1_048_575  # under the header
_CELL_CHARACTERS = 32_767
_EXACT_BELOW = 10**15  # Excel keeps 15 digits
_DAY_ZERO, _FIRST_DAY = datetime(1899, 12, 30), datetime(1900, 3, 1)  # Excel's calendar is wrong before the second
_TEXT, _TEXT_END = ' t="inlineStr"><is><t xml:space="preserve">', "</t></is></c>"
# Excel spells what XML cannot hold as _x0007_, so text that looks like that has its first character spelt out too.
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|_(?=x[\dA-Fa-f]{4})")
_NOT_PLAIN = re.compile(r"[\x00-\x1f&<>_\ufffe\uffff]")


def xlsx_chunks(tables: Iterable[Table]) -> Iterator[bytes]:
    with TemporaryDirectory() as folder:
        path, names = Path(folder, "book.xlsx"), list[str]()
        with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as book:
            for table in _within_limit(tables):
                names.append(_sheet_name(table.name, names))
                # Through a file, as its size says whether it needs ZIP64, which some spreadsheets cannot open.
                with (sheet := Path(folder, "sheet.xml")).open("wb") as file:
                    file.writelines(map(str.encode, _sheet(table)))
                book.write(sheet, f"xl/worksheets/sheet{len(names)}.xml")
            for name, text in other_parts(names).items():
                book.writestr(name, text)
        yield from file_chunks(path)


def _within_limit(tables: Iterable[Table]) -> Iterator[Table]:
    """Rows that one sheet cannot hold go on to another. A workbook has at least one."""
    table = None
    for table in tables:
        rows = iter(table.rows)
        yield Table(table.name, table.columns, islice(rows, SHEET_ROWS))
        for first in rows:
            yield Table(table.name, table.columns, chain([first], islice(rows, SHEET_ROWS - 1)))
    if table is None:
        yield Table("", [], [])


def _sheet_name(wanted: str, taken: list[str]) -> str:
    stem = re.sub(r"[][:*?/\\'\x00-\x1f\ufffe\uffff]", "_", wanted) or "rows"
    lowered = {"history", *map(str.lower, taken)}  # Excel reserves History
    names = chain([stem[:31]], (f"{stem[:25]} ({number})" for number in count(2)))
    return next(name for name in names if name.lower() not in lowered)


def _sheet(table: Table) -> Iterator[str]:
    cells = "".join(f'<c r="{_letters(place)}{{0}}"{{{place + 1}}}' for place in range(len(table.columns)))
    row, line = f'<row r="{{0}}">{cells}</row>'.format, 1
    yield sheet_start([12 if kind == "number" else 24 for _, kind in table.columns])
    yield row(1, *(f' s="{BOLD}"{_text(name)}' for name, _ in table.columns))
    for batch in decoded_batches(table.rows):
        columns = []
        for (name, kind), values in zip(table.columns, zip(*map(dict.values, batch), strict=True), strict=True):
            columns.append(written := _column(values, kind == "date"))
            if None in written:
                raise GluecrawlError(
                    f"Row {line + written.index(None)} of {table.name!r} has more text in {name!r} than the "
                    f"{_CELL_CHARACTERS:,} characters that an Excel cell holds. Export to .csv, .json or .parquet "
                    "instead."
                )
        yield "".join(map(row, range(line + 1, line + 1 + len(batch)), *columns))
        line += len(batch)
    yield SHEET_END


def _letters(column: int) -> str:
    return (_letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def _column(values: Sequence[Any], is_date: bool) -> list[str | None]:
    is_text = not is_date and set(map(type, values)) == {str}
    if is_text and 2 * max(map(len, values)) < _CELL_CHARACTERS and not _NOT_PLAIN.search("".join(values)):
        return [f"{_TEXT}{value}{_TEXT_END}" for value in values]
    return [_cell(value, is_date) for value in values]


def _cell(value: Any, is_date: bool) -> str | None:
    """What follows the cell's address in its tag, or None if it is too long."""
    if value is None:
        return "/>"
    if type(value) in (int, float) and abs(value) < _EXACT_BELOW:
        return f"><v>{value}</v></c>"
    if type(value) is bool:
        return f' t="b"><v>{value:d}</v></c>'
    if is_date and (moment := _excel_date(value)):
        return f' s="{DAY if len(value) == 10 else TIME}"><v>{(moment - _DAY_ZERO) / timedelta(days=1)}</v></c>'
    text = value if isinstance(value, str) else json_text(value)
    return _text(text) if _fits(text) else None


def _text(text: str) -> str:
    if _NOT_PLAIN.search(text):
        text = _UNWRITABLE.sub(lambda found: f"_x{ord(found[0]):04X}_", escape(text, quote=False))
    return _TEXT + text.replace("\r", "&#13;") + _TEXT_END


def _fits(text: str) -> bool:
    return len(text.encode("utf-16-le")) <= 2 * _CELL_CHARACTERS


def _excel_date(cell: Any) -> datetime | None:
    """None for what Excel cannot hold exactly: a time zone, an early date or a bare month."""
    try:
        moment = datetime.fromisoformat(cell)
    except (ValueError, TypeError):
        return None
    return moment if moment.tzinfo is None and moment >= _FIRST_DAY else None
