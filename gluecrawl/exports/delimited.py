"""CSV and TSV in which no text can run as a spreadsheet formula."""

import csv
import io
import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from typing import Any

from gluecrawl.exports.data import Table, decoded_batches, json_text

_SIGNS = "=+-@＝＋－＠"
_FIRST_CHARACTERS = frozenset(_SIGNS + " \t\r\n")
_FORMULA = re.compile(rf"[\t\r]|\s*[{re.escape(_SIGNS)}]")
_HARMLESS = re.compile(r"-|-[0-9]+(?:[.,][0-9]+)*%?")  # a dash or a negative number


def csv_chunks(table: Table, separator: str, excel: bool) -> Iterator[bytes]:
    """The first chunk is the header alone."""
    header = _lines([[as_text(name) for name, _ in table.columns]], separator)
    yield BOM_UTF8 + header if excel else header
    for batch in decoded_batches(table.rows):
        columns = zip(*map(dict.values, batch), strict=True)
        yield _lines(zip(*map(_safe_column, columns), strict=True), separator)


def _safe_column(cells: Iterable[Any]) -> list[Any]:
    return [
        (as_text(cell) if cell[:1] in _FIRST_CHARACTERS else cell)
        if type(cell) is str
        else (json_text(cell) if type(cell) in (list, dict) else cell)
        for cell in cells
    ]


def as_text(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) and not _HARMLESS.fullmatch(text) else text


def _lines(rows: Iterable[Iterable[Any]], separator: str) -> bytes:
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=separator).writerows(rows)
    return buffer.getvalue().encode()
