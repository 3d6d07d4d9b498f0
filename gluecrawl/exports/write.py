"""The way in to the exports: a file, a folder, a workbook or a stream of bytes."""

import csv
import io
import os
import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

from gluecrawl.errors import GluecrawlError
from gluecrawl.exports import documents
from gluecrawl.exports.data import ExportOptions, Pages, Table, as_table, decoded_batches, json_text
from gluecrawl.exports.files import file_chunks, is_stream, locked, replace_file, write_stream
from gluecrawl.exports.targets import (
    MEDIA_TYPES,
    Target,
    check_target,
    known_format,
    path_beside,
    separator,
    usual_format,
)

__all__ = [
    "MEDIA_TYPES",
    "ExportOptions",
    "Pages",
    "Table",
    "as_text",
    "check_target",
    "known_format",
    "path_beside",
    "stream",
    "usual_format",
    "write_chunks",
    "write_file",
    "write_workbook",
]
_DEFAULTS = ExportOptions()
_SIGNS = "=+-@＝＋－＠"
_FIRST_CHARACTERS = frozenset(_SIGNS + " \t\r\n")
_FORMULA = re.compile(rf"[\t\r]|\s*[{re.escape(_SIGNS)}]")
_HARMLESS = re.compile(r"-|-[0-9]+(?:[.,][0-9]+)*%?")  # a dash or a negative number


def stream(data: Table | Pages, format: str, options: ExportOptions = _DEFAULTS) -> Iterator[bytes]:
    """A format that cannot be written is refused here, before the first chunk is asked for."""
    match known_format(format, "scrape" if isinstance(data, Table) else "crawl"), data:
        case "csv", _:
            return _csv_chunks(as_table(data), separator(options), options.excel)
        case "tsv", _:
            return _csv_chunks(as_table(data), "\t", options.excel)
        case "json", _:
            return documents.json_chunks(data)
        case "jsonl", _:
            return documents.jsonl_chunks(data)
        case "xml", _:
            return documents.xml_chunks(data)
        case "txt", Pages() as pages:
            return documents.txt_chunks(pages)
        case "md", Pages() as pages:
            return documents.md_chunks(pages)
        case "xlsx", _:
            from gluecrawl.exports.workbook import xlsx_chunks

            return xlsx_chunks([as_table(data)])
        case _:
            from gluecrawl.exports.parquet import parquet_chunks

            return parquet_chunks(as_table(data))


def write_file(data: Table | Pages, path: Target, options: ExportOptions = _DEFAULTS) -> None:
    if isinstance(data, Table):
        format_ = check_target(path, "scrape", options)
    else:
        format_ = check_target(path, "crawl", options, data.content)
    with _reporting(path):
        if isinstance(data, Pages) and format_ == "folder":
            from gluecrawl.exports.folder import write_folder

            write_folder(data, Path(path))
        elif options.append and not is_stream(Path(path)):
            place = Path(path).resolve()
            with locked(place.parent):
                _publish(place, _after_existing(place, stream(data, format_, options), format_))
        else:
            _publish(Path(path), stream(data, format_, options))


def write_chunks(chunks: Iterable[bytes], path: Target, append: bool) -> None:
    """For bytes of a form that we do not know, such as compressed ones."""
    place = Path(path)
    with _reporting(path):
        if append and place.is_file():
            with locked(place.resolve().parent):
                _publish(place, chain(file_chunks(place), chunks))
        else:
            _publish(place, chunks)


def write_workbook(tables: Iterable[Table | Pages], path: Target) -> None:
    """One XLSX file with a sheet for each table."""
    from gluecrawl.exports.workbook import xlsx_chunks

    check_target(path, "scrape", ExportOptions(format="xlsx"))
    with _reporting(path):
        _publish(Path(path), xlsx_chunks(map(as_table, tables)))


def _csv_chunks(table: Table, separator: str, excel: bool) -> Iterator[bytes]:
    """No text in it can run as a spreadsheet formula. The first chunk is the header alone."""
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


def _publish(path: Path, chunks: Iterable[bytes]) -> None:
    if is_stream(path):
        with path.open("ab") as file:  # "wb" would empty a log that stdout is appended to
            write_stream(file, chunks)
    else:
        replace_file(path.resolve(), chunks)


def _after_existing(path: Path, chunks: Iterator[bytes], format_: str) -> Iterator[bytes]:
    if path.exists() and path.stat().st_size:
        if format_ != "jsonl":
            _check_same_header(path, next(chunks))
        last = b""
        for last in file_chunks(path):
            yield last
        if not last.endswith(b"\n"):
            yield b"\n"
    yield from chunks


def _check_same_header(path: Path, header: bytes) -> None:
    wanted = header.removeprefix(BOM_UTF8).splitlines()
    if next(file_chunks(path)).removeprefix(BOM_UTF8).splitlines()[: len(wanted)] != wanted:
        raise GluecrawlError(f"Cannot add rows to {path}: it has other columns. Overwrite it or choose another file.")


@contextmanager
def _reporting(path: Target) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise  # the reader has seen enough, as `head` does; the front door ends quietly
    except OSError as error:
        raise GluecrawlError(
            f"Cannot write {os.fspath(path)}: {error.strerror or error}. "
            "Fix that or choose another path, then run `gluecrawl export`."
        ) from error
