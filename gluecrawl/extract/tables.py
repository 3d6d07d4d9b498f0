"""Finds a row's cell by its column header, so that moved columns and spans shift no value."""

import re
from itertools import islice

from turbohtml import Element

from gluecrawl.columns import MAX_COLUMNS
from gluecrawl.errors import MappingError
from gluecrawl.pages.text import inline_text

MAX_COLSPAN = 100


def header_key(header: str) -> str:
    """Without case, punctuation and sorting arrows, which change from page to page."""
    return " ".join(re.findall(r"[\w%#+]+", header.casefold()))


def refuse_wide_table(body: Element) -> None:
    """For a page that is to be mapped. A wide table that is a small part of it, such as a chart, does no harm."""
    rows = [row for row in body.iter_elements("tr") if len(row) > MAX_COLUMNS]
    widths = {row: width for row in rows if (width := len(row.select(":scope > td, :scope > th"))) > MAX_COLUMNS}
    if widths and 2 * sum(len("".join(row.text.split())) for row in widths) > len(inline_text(body).replace(" ", "")):
        raise MappingError(
            f"The page's table has {max(widths.values()):,} columns, and at most {MAX_COLUMNS} can be mapped. "
            "Use a narrower view of it, or the site's own download."
        )


class TableGrid:
    def __init__(self, table: Element) -> None:
        self.grid = _lay_out(table.select(":scope > tr, :scope > * > tr"))
        self.header_rows = _header_rows(self.grid)
        self.headers = [
            " ".join(dict.fromkeys(filter(None, map(_header_text, cells))))
            for cells in zip(*(self.grid[row] for row in self.header_rows), strict=False)
        ]
        if "" in self.headers and self._rows_skip_blank_headers():
            self.headers = list(filter(None, self.headers))
        keys = [header_key(header) for header in self.headers]
        self.positions = {key: keys.index(key) for key in keys}

    def _rows_skip_blank_headers(self) -> bool:
        """Whether the rows have a cell only for each named header. They would else be read under their neighbours'."""
        below = (cells for row, cells in self.grid.items() if row not in self.header_rows and len(set(cells)) > 1)
        return {len(cells) for cells in islice(below, 20)} == {sum(map(bool, self.headers))}

    def cell(self, row: Element, key: str) -> Element | None:
        cells, position = self.grid.get(row, ()), self.positions.get(key)
        return cells[position] if position is not None and position < len(cells) else None


class Tables(dict[Element, TableGrid]):
    """The tables of one page, each laid out on first use."""

    def around(self, row: Element) -> TableGrid | None:
        table = row.closest("table")
        if table is not None and table not in self:
            self[table] = TableGrid(table)
        return None if table is None else self[table]


def _lay_out(rows: list[Element]) -> dict[Element, list[Element]]:
    """Each row's cells, with a spanning cell repeated in every place that it covers."""
    grid = {}
    hanging: dict[int, tuple[Element, int]] = {}  # position -> a cell from above, and the last row it covers
    for number, row in enumerate(rows):
        own = row.select(":scope > td, :scope > th")
        if not hanging and not row.select_one(":scope > [colspan], :scope > [rowspan]"):
            grid[row] = own
            continue
        cells: list[Element] = []
        for cell in (*own, None):
            while len(cells) in hanging:
                cells.append(hanging[len(cells)][0])
            if cell is not None:
                for _ in range(min(_span(cell, "colspan"), MAX_COLSPAN)):
                    hanging[len(cells)] = cell, number + _span(cell, "rowspan") - 1
                    cells.append(cell)
        hanging = {position: held for position, held in hanging.items() if held[1] > number}
        grid[row] = cells
    return grid


def _span(cell: Element, attribute: str) -> int:
    span = (cell.attr(attribute) or "").strip()
    return max(int(span[:6]), 1) if span.isdecimal() else 1


def _header_rows(grid: dict[Element, list[Element]]) -> list[Element]:
    """The leading rows of <th> or in <thead>; failing those, a first row that is styled as a header."""
    found: list[Element] = []
    for row, cells in grid.items():
        if len(set(cells)) < 2:  # a caption or a spacer
            continue
        headings = sum(cell.tag == "th" for cell in cells)
        if row.matches("thead > tr") or (headings > 1 and all(c.tag == "th" or not c.text.strip() for c in cells)):
            if not row.select_one("input[type=text], select") or not found:
                found.append(row)
        else:
            return found or ([row] if _styled_as_header(row, cells, grid) else [])
    return found


def _styled_as_header(row: Element, cells: list[Element], grid: dict[Element, list[Element]]) -> bool:
    texts = [text for text in map(inline_text, cells) if text]
    if len(texts) < 2 or any(len(text) > 40 or re.search(r"\d", text) for text in texts):
        return False
    rows = list(grid)
    below = [other for other in rows[rows.index(row) + 1 :][:4] if len(grid[other]) == len(cells)]
    return (
        len(below) > 1
        and all(re.search(r"\d", other.text) or _styling(other) != _styling(row) for other in below)
        and (_styling(below[0]) == _styling(below[1]) != _styling(row) or all(re.search(r"\d", o.text) for o in below))
    )


def _styling(row: Element) -> tuple[bool, bool]:
    return len(row.select("b, strong, th")) > 1, bool(row.select_one("a[href]"))


def _header_text(cell: Element) -> str:
    icon = cell.select_one("[alt], [title]")
    icon_text = icon.attr("alt") or icon.attr("title") if icon is not None else None
    return inline_text(cell) or cell.attr("title") or icon_text or ""
