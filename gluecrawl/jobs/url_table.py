"""Finding the URLs in a list or table. URLs may hold commas and semicolons, so a separator has to prove itself."""

import csv
import re
from collections.abc import Iterator
from itertools import takewhile, zip_longest
from typing import Any

from gluecrawl.errors import UsageError
from gluecrawl.pages.urls import PADDING

_Row = tuple[int, list[str]]  # line number, cells
_SEPARATORS = "\t;,|"
_MOST_ABOVE = 50  # lines of titles and notes above a header
_END = "\uffff"  # a last line, which a cell swallows if its quotation is never closed
_BARE_ADDRESS = r"(?://)?(?:(?:[\w-]+\.)+[^\W\d_][\w-]+|localhost|\d+(?:\.\d+){3}|\[[\d:a-f]+\]|[\w-]+(?=:\d+/))"
_URL = re.compile(rf"[<'“]?(?:https?://\S(?!.*\shttps?://).*|{_BARE_ADDRESS}(?::\d+)?(?:[/?#]\S*)?)", re.I)
_MISTYPED = re.compile(r"\S*(?:[:/]/|www\.)\S*|https?:.*", re.I)
_NOT_DATA = re.compile(r'\s*(?:#(?!\d+[,;|\t])|"?sep=."?$)')
_END_COMMENT = re.compile(r"\s#\s.*")
_URL_HEADERS = [
    re.compile(pattern, re.I)
    for pattern in (r"^(?:start.?)?urls?$", r"url|link|href|site|domain|address|page")  # the surer one first
]


def url_cells(text: str) -> Iterator[tuple[int, str]]:
    """Each URL as written, with its line number. Errors start with "line N"."""
    lines = ["" if _NOT_DATA.match(line) else line for line in re.split(r"\r\n|\r|\n", text.rstrip("\x1a"))]
    whole = [(number, [cell]) for number, line in enumerate(lines, 1) if (cell := _whole_line(line))]
    splits = {separator: _split(lines, separator) for separator in _SEPARATORS if separator in text}
    tables = [rows for rows in splits.values() if _is_table(rows, lines)]
    if tables:
        return _column(max(tables, key=lambda rows: sum(len(cells) > 1 and _has_url(cells) for _, cells in rows)))
    if not _URL_HEADERS[1].search("".join(_parts(whole)[0])):
        for separator, rows in splits.items():
            _refuse_if_split_alike(_parts(rows)[1], separator)
    for number, (cell,) in _parts(whole)[1]:
        if " " in cell and _URL.fullmatch(cell):
            raise UsageError(f"line {number}: {cell!r} holds a space. Put one URL on a line, with spaces as %20.")
    return _column(whole)


def _whole_line(line: str) -> str:
    cell = _END_COMMENT.sub("", line).strip(PADDING)
    return cell[1:-1].strip(PADDING) if cell[:1] == cell[-1:] == '"' and cell.count('"') == 2 else cell


def _split(lines: list[str], separator: str) -> list[_Row]:
    reader = csv.reader((f"{line}\n" for line in lines), delimiter=separator, skipinitialspace=True)
    rows = []
    try:
        for cells in reader:
            if any(cells := [cell.strip(PADDING) for cell in cells]):
                rows.append((reader.line_num, cells))
    except csv.Error as error:
        raise UsageError(f"line {reader.line_num}: {error}. Check the quotation marks.") from error
    for number, cells in rows:
        if any("\n" in cell and f"{separator}http" in cell.partition("\n")[2] for cell in cells) or (
            "\nhttp" in cells[-1] and number == len(lines)
        ):
            raise UsageError(f"line {number}: a quotation mark above is never closed. Close or remove it.")
    return rows


def _has_url(cells: list[str]) -> bool:
    return any(map(_URL.fullmatch, cells))


def _parts(rows: list[_Row]) -> tuple[list[str], list[_Row]]:
    """The header (the last row before any URL, so titles above it are passed over) and the rows under it."""
    above = list(takewhile(lambda row: not _has_url(row[1]) and not any(map(_MISTYPED.fullmatch, row[1])), rows))
    return (above[-1][1] if above else []), rows[len(above) :]


def _is_table(rows: list[_Row], lines: list[str]) -> bool:
    """True if the header is split too, or some line that is split could not be one URL."""
    header, body = _parts(rows)
    split = [(_whole_line(lines[number - 1]), cells) for number, cells in body if len(cells) > 1 and _has_url(cells)]
    if split and len(header) > 1:
        return True
    if split and len(split) == len(body) and not any(cells[-1] for _, cells in split):
        return True
    return any(not _URL.fullmatch(line) or re.search(r'[\s"]|^[^/]*//[^/]*[,;|]', line) for line, _ in split)


def _refuse_if_split_alike(body: list[_Row], separator: str) -> None:
    if body and all(len(cells) > 1 for _, cells in body):
        raise UsageError(
            f"line {body[0][0]}: {separator!r} could be part of the URL or could separate columns. "
            f"Add a header line: url for a plain list, or url{separator}name for columns."
        )


def _column(rows: list[_Row]) -> Iterator[tuple[int, str]]:
    header, body = _parts(rows)
    if not body:
        return
    index = _url_column(header, body)
    width = len(header) if len(header) > 1 else min(len(cells) for _, cells in body)
    for number, cells in body:
        cell = cells[index] if index < len(cells) else ""
        if cells == header or not (cell or _has_url(cells)):
            continue
        if any(cells[width:]):
            raise UsageError(f"line {number}: it has more columns than the rest. Quote cells that hold the separator.")
        if not _URL.fullmatch(cell) and (" " in cell or not _MISTYPED.fullmatch(cell)):
            raise UsageError(f"line {number}: {cell!r} is not a URL. Correct the line, or start it with # to skip it.")
        yield number, cell


def _url_column(header: list[str], body: list[_Row]) -> int:
    found = [(index, cell) for _, cells in body for index, cell in enumerate(cells) if _URL.fullmatch(cell)]
    columns = {index for index, _ in found} or {0}
    named = [{index for index, name in enumerate(header) if pattern.search(name)} for pattern in _URL_HEADERS]
    for likelier in (*named, {index for index, cell in found if "://" in cell}):
        columns = columns & likelier or columns
    if len(columns) > 1:
        raise UsageError(f"line {body[0][0]}: several columns hold URLs. In a header line, name the one to use url.")
    return columns.pop()


def named_rows(text: str, wanted: list[str]) -> list[tuple[int, dict[str, str]]]:
    """The rows under the header that has the wanted names, each with its line number. Errors start with "line N"."""
    lines = ["" if line.startswith("```") else line for line in re.split(r"\r\n|\r|\n", text.rstrip("\x1a"))]
    start, separator, header = _header(lines, wanted)
    if len(set(map(same_name, filter(None, header)))) < len(list(filter(None, header))):
        raise UsageError(f"line {start}: two columns have one name. Rename one.")
    rows = []
    for number, cells in _cells(lines[start:], separator, start):
        if list(map(same_name, cells)) == list(map(same_name, header)):
            continue
        if any("\ufffd" in cell for cell in (*cells, *header)):
            raise UsageError(f"line {number}: it is not in UTF-8. Save the file again as UTF-8.")
        if any(cells[len(header) :]):
            raise UsageError(
                f"line {number}: it has more columns than the header. Quote cells that hold {separator!r}."
            )
        rows.append((number, {name: cell for name, cell in zip_longest(header, cells, fillvalue="") if name}))
    if not rows:
        raise UsageError(f"line {start}: nothing follows the header. Put one input on each line.")
    return rows


def same_name(name: str) -> str:
    """Equal for the ways in which people write one column's name."""
    return re.sub(r"[\s_-]+", " ", name).strip().casefold()


def _header(lines: list[str], wanted: list[str]) -> tuple[int, str, list[str]]:
    """Its line number, separator and names. Titles above it are passed over. One column has no separator."""
    filled = [(number, line) for number, line in enumerate(lines[:_MOST_ABOVE], 1) if line.strip(PADDING)]
    for number, line in filled:
        for separator in ("\0", *_SEPARATORS):
            names = [cell.strip(PADDING) for cell in next(csv.reader([line[:10_000]], **_dialect(separator)))]
            if set(map(same_name, wanted)) <= set(map(same_name, names)):
                return number, separator, names
    number, line = filled[0] if filled else (1, "")
    raise UsageError(
        f"line {number}: the URL needs a header line with {' and '.join(map(repr, wanted))}, "
        f"but the file starts with {line!r:.100}. Add or rename that column, or change the URL."
    )


def _dialect(separator: str) -> dict[str, Any]:
    return {"delimiter": separator, "skipinitialspace": True}


def _cells(lines: list[str], separator: str, above: int) -> Iterator[_Row]:
    reader = csv.reader((f"{line}\n" for line in [*lines, _END]), **_dialect(separator))
    number = above + 1
    try:
        for cells in reader:
            if cells == [_END]:
                return
            if cells and _END in cells[-1]:
                break
            if any(cells := [cell.strip(PADDING) for cell in cells]):
                yield number, cells
            number = above + reader.line_num + 1
    except csv.Error:
        pass
    raise UsageError(f"line {number}: a quotation mark is never closed. Close or remove it.")
