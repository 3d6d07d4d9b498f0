"""Tables put into a shape that a pipe table can hold: a full grid of inline cells, or no table at all."""

from copy import copy

from turbohtml import Element

from gluecrawl.pages.code import LINE_NUMBERS

_PAGE_PARTS = ("table", "pre", "form", "blockquote", "hr", "h1", "h2", "h3", "h4", "h5", "h6")
_LONGEST_DATA_CELL = 1000  # in a table with no header to say that it holds data
_MOST_GROWTH = 20  # spans may make the grid this many times the cells written, beyond a small table
_SMALL_TABLE = 2000


def reshape_table(table: Element) -> None:
    """Call it on outer tables before the tables inside them."""
    parts = list(table.iter_elements(_PAGE_PARTS))
    rows = table.select("tr")
    if parts:
        table.remove(LINE_NUMBERS)
        rows = [row for row in rows if row.closest("table") == table]
    grid = [[cell for cell in row if type(cell) is Element] for row in rows]
    if _is_layout(table, grid, bool(parts)) or not _fill_grid(table, rows, grid):
        for element in (table, *{row.parent for row in rows}, *rows, *(cell for cells in grid for cell in cells)):
            if type(element) is Element:
                element.tag = "div"
        return
    for part in parts:
        _flatten(part)
    if caption := table.select_one("caption"):
        caption.tag = "p"
        table.insert_before(caption)


def _is_layout(table: Element, grid: list[list[Element]], holds_page_parts: bool) -> bool:
    if table.attr("role") in ("presentation", "none") or not any(grid):
        return True
    headed = table.find("th") and any(cell.tag == "th" for cells in grid for cell in cells)
    if max(map(len, grid)) == 1:
        return not headed or holds_page_parts or table.select_one("p + p") is not None
    if headed:
        return False
    if holds_page_parts or (len(grid) == 1 and table.select_one("p, div, ul, br")):
        return True
    return any(len(cell.text) > _LONGEST_DATA_CELL for cells in grid for cell in cells)


def _fill_grid(table: Element, rows: list[Element], grid: list[list[Element]]) -> bool:
    """Give every row the same cells. A cell repeats down its rows, and leaves blanks across its columns."""
    if len(set(map(len, grid))) == 1 and not table.select_one("[colspan], [rowspan]"):
        return True
    placed: list[dict[int, Element | None]] = [{} for _ in rows]
    room = _SMALL_TABLE + _MOST_GROWTH * sum(map(len, grid))
    limit = room
    for line, cells in enumerate(grid):
        column = 0
        for cell in cells:
            while column in placed[line]:
                column += 1
            across, down = cell.attr("colspan"), cell.attr("rowspan")
            if across is None and down is None:
                placed[line][column] = cell
                continue
            width = _span(across) or 1
            lines = _lines_spanned(rows, line, _span(down))
            if (room := room - width * len(lines) - len(cell.text) * (len(lines) - 1) // 200) < 0:
                return False
            cell.attrs.pop("colspan", None)
            cell.attrs.pop("rowspan", None)
            for below in lines:
                placed[below].update(dict.fromkeys(range(column + 1, column + width)))
                placed[below][column] = cell if below == line else copy(cell)
    # A column in which no cell starts comes from a span wider than the table.
    columns = sorted({column for cells in placed for column, cell in cells.items() if cell})
    if len(columns) * len(rows) > limit:
        return False
    for row, written, filled in zip(rows, grid, placed, strict=True):
        if len(written) != len(columns):
            blank = written[0].tag if written else "td"
            row.extend([filled.get(column) or Element(blank) for column in columns])
    return True


def _span(value: str | None) -> int:
    return int(value) if value and (value := value.strip()[:6]).isdecimal() else 1


def _lines_spanned(rows: list[Element], line: int, span: int) -> range:
    """A span ends with its row group, and a span of 0 means the whole of it."""
    end, last = line + 1, min(line + span, len(rows)) if span else len(rows)
    while end < last and rows[end].parent == rows[line].parent:
        end += 1
    return range(line, end)


def _flatten(part: Element) -> None:
    """A pipe cell holds no blocks."""
    if part.tag == "pre":
        part.text = " ".join(part.text.split())
        part.tag = "code"
        part.wrap(Element("div"))
        return
    for inner in part.select("thead, tbody, tfoot, tr, td, th, caption") if part.tag == "table" else ():
        inner.tag = "div"
    part.tag = "div"
