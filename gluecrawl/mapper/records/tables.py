"""Tables that are not one header over one row for each record: turned, folded, halved, or with a header apart."""

import re
from itertools import islice
from typing import Any

from turbohtml import Element

from gluecrawl.extract.tables import TableGrid, header_key
from gluecrawl.mapper.candidates import Field
from gluecrawl.mapper.language.meanings import is_term
from gluecrawl.mapper.outline import Outline
from gluecrawl.mapper.tallies import commonest, mean, spread

LEVELS = 5
LONGEST_HEADER = 30
DATA_ROW = "tr:has(> td)"


def turning(outline: Outline, table: TableGrid) -> float:
    """How clear it is that the table's records are its columns: 1 if so, 0 if not, and between where either may be."""
    first = next(iter(table.grid.values()), [])
    rows = [cells for cells in islice(table.grid.values(), 1, 20) if len(set(cells)) == len(cells) == len(first)]
    if len(first) < 3 or len(rows) < 2 or any(not 0 < outline.mass[cells[0]] < 2 * LONGEST_HEADER for cells in rows):
        return 0.0
    forms = [[_form(outline, cell) for cell in cells[1:12]] for cells in rows]
    along, down = (mean(commonest(list(line))[1] for line in lines) for lines in (forms, zip(*forms, strict=True)))
    side, top = (mean(map(is_term, map(outline.text, cells))) for cells in ([row[0] for row in rows], first[1:12]))
    is_headed = all(cells[0].tag == "th" for cells in rows)
    if along < down - 0.1 or top > side or not (side or is_headed or along > down + 0.2):
        return 0.0
    is_named_by_side = side > 0.2 or is_headed or not outline.mass[first[0]]
    return 1.0 if (along > down + 0.15 and is_named_by_side) or side >= top + 0.5 else 0.3


def _form(outline: Outline, cell: Element) -> str:
    """The same for "2 kg" and "14.5 kg", and for any two texts with no figure."""
    text = outline.text(cell) if outline.mass[cell] < LONGEST_HEADER else ""
    return re.sub(r"\d[\d.,]*", "0", text) if re.search(r"\d", text) else ""


def fold(table: TableGrid) -> int:
    """The number of columns after which the headers start over, or 0."""
    keys = [header_key(header) for header in table.headers]
    widths = (width for width in range(2, len(keys) // 2 + 2) if keys[width:] == keys[:-width])
    return next((width for width in widths if len(set(keys[width:]) - {""}) > 1), 0)


def other_half(outline: Outline, element: Element) -> Element | None:
    """The table beside this one that goes on with its rows, as where the first columns stay put while others scroll."""
    for box in islice(element.ancestors, LEVELS):
        pair = [table for table in box.select("table")[:5] if len(table.select(DATA_ROW)) > 2]
        if len(pair) > 2 or box.select_one("h2, h3, h4, h5, h6, caption, table table") is not None:
            break
        if len(pair) == 2 and element in pair:
            return pair[pair[0] is element] if _are_halves(outline, box, pair) else None
    return None


def _are_halves(outline: Outline, box: Any, pair: list[Element]) -> bool:
    """As many rows, other columns, and no words but the tables' own. Two tables with the same columns are one list."""
    one, other = (outline.reader.tables[table] for table in pair if outline.reader.tables.around(table))
    widths = [commonest(list(map(len, table.grid.values()))) for table in (one, other)]
    is_level = len(pair[0].select(DATA_ROW)) == len(pair[1].select(DATA_ROW)) and min(widths[0][1], widths[1][1]) > 0.8
    is_bare = outline.mass[box] - sum(outline.mass[table] for table in box.select("table")) < 10
    if one.headers and other.headers:
        is_named = not all(re.search(r"\d", "".join(table.headers)) for table in (one, other))  # two posts' dates
        return is_level and is_bare and is_named and len((one.positions.keys() & other.positions.keys()) - {""}) < 2
    return is_level and is_bare and not (one.headers or other.headers) and widths[0][0] != widths[1][0]


def is_caption_row(outline: Outline, row: Element) -> bool:
    """Whether an element holds only a few short texts, many of which name a concept."""
    if not 1 < outline.pieces[row] < 20 or outline.mass[row] > LONGEST_HEADER * outline.pieces[row]:
        return False
    texts = [outline.text(cell) for cell in _cells(outline, row) if outline.mass[cell]]
    is_plain = all(len(text) <= LONGEST_HEADER and not any(map(str.isdigit, text)) for text in texts)
    return is_plain and sum(map(is_term, texts)) >= max(2, 0.4 * len(texts))


def label_by_headers(outline: Outline, rows: list[Element], fields: list[Field]) -> list[Field]:
    """Gives each field the caption that stands over its column. `rows` are the sample records of the first page."""
    headers = _headers_over(outline, rows)
    cells = [_cells(outline, row) for row in rows] if headers else []
    for field in fields if headers else ():
        for element, value, own in zip(field.elements, field.values, cells, strict=False):
            if element is None or len(own) != len(headers):
                continue
            for cell, header in zip(own, headers, strict=True):
                if header and (cell is element or cell in element.ancestors):
                    is_whole = outline.text(cell) == value
                    field.labels[header] = max(field.labels.get(header, 0.0), 1.0 if is_whole else 0.85)
            break
    return fields


def _headers_over(outline: Outline, rows: list[Element]) -> list[str]:
    tables = [outline.reader.tables.around(row) for row in rows if row.tag == "tr"]
    headed = [table.headers for table in tables if table and table.headers]
    if headed or not rows:
        return headed[0] if len(headed) < len(tables) else []  # later tables may not repeat the header
    widths = [len(_cells(outline, row)) for row in spread(rows, 5)]
    for level in islice((rows[0], *rows[0].ancestors), LEVELS):
        before = next((node for node in level.previous_siblings if outline.mass[node]), None)
        if isinstance(before, Element) and is_caption_row(outline, before):
            cells = _cells(outline, before)
            return [outline.text(cell) for cell in cells] if 2 * widths.count(len(cells)) > len(widths) else []
    return []


def _cells(outline: Outline, row: Element) -> list[Element]:
    while len(outline.kids[row]) == 1:
        row = outline.kids[row][0]
    return outline.kids[row]
