"""Column headers that no table ties to its rows: those of a grid of <div>s, or in a table of their own."""

from itertools import islice

from turbohtml import Element

from gluecrawl.mapper.candidates import Field
from gluecrawl.mapper.language.meanings import is_term
from gluecrawl.mapper.outline import Outline
from gluecrawl.mapper.tallies import spread

LEVELS = 5
LONGEST_HEADER = 30


def is_caption_row(outline: Outline, row: Element) -> bool:
    """Whether an element holds only a few short texts, many of which name a concept."""
    if not 1 < outline.pieces.get(row, 0) < 20 or outline.mass[row] > LONGEST_HEADER * outline.pieces[row]:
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
        before = next((node for node in level.previous_siblings if outline.mass.get(node)), None)
        if isinstance(before, Element) and is_caption_row(outline, before):
            cells = _cells(outline, before)
            return [outline.text(cell) for cell in cells] if 2 * widths.count(len(cells)) > len(widths) else []
    return []


def _cells(outline: Outline, row: Element) -> list[Element]:
    while len(outline.kids[row]) == 1:
        row = outline.kids[row][0]
    return outline.kids[row]
