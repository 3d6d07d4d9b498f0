"""A saved page made ready for the picker: each column marked, each element numbered, and nothing left that acts."""

import re
from collections.abc import Collection, Iterator
from urllib.parse import quote

from turbohtml import Element

from gluecrawl.extract.config import Config, Source
from gluecrawl.extract.paging import next_fetch
from gluecrawl.extract.paging.controls import CONTROLS, control_fetch
from gluecrawl.mapper.candidates import Kind
from gluecrawl.mapper.clicks.in_json import shown_by
from gluecrawl.mapper.outline import stands_in
from gluecrawl.pages.inert import FileKind, file_name, make_inert
from gluecrawl.pages.page import Page
from gluecrawl.server.dashboard.templating import COLOURS

MARKS = ("data-gc-element", "data-gc-colour", "data-gc-also", "data-gc-row", "data-gc-next")
NO_PICTURE = "data:image/svg+xml," + quote(
    '<svg xmlns="http://www.w3.org/2000/svg" width="24" height="24" style="background:#8882"/>'
)


def marked_html(page: Page, source: Source, config: Config | None, data: Page | None, files: Collection[str]) -> str:
    """`data` is the JSON that the rows are read from, if the page only shows them."""
    for number, element in enumerate(page.document.iter_elements()):
        for name in MARKS:
            element.attrs.pop(name, None)
        element.attrs["data-gc-element"] = str(number)
    if config and config.children and source == "detail":
        _mark(page, "listing", config.children.rows, None)
    elif config:
        _mark(page, source, config, data)
    for box in page.document.select("body noscript"):
        if stands_in(box, page):
            box.unwrap()

    def localise(url: str, kind: FileKind) -> str:
        name = file_name(url)
        return f"files/{name}" if name in files else NO_PICTURE if kind == "picture" else "data:,"

    make_inert(page, localise)
    for head in page.document.select("head")[:1]:
        for sheet in ("columns", "marks"):
            head.append(Element("link", {"rel": "stylesheet", "href": f"/static/{sheet}.css"}))
    return page.document.serialize()


def _mark(page: Page, source: Source, config: Config, data: Page | None) -> None:
    colours = {column.name: str(index % COLOURS) for index, column in enumerate(config.columns)}
    in_json = config.data is not None and source == "listing"
    cells = list(_cells_by_text(page, config, data or page) if in_json else _cells(page, source, config))
    if source == "listing" and not in_json and (following := next_fetch(config.pager, page, len(config.rows(page)))):
        for control in page.document.select(CONTROLS):
            if control_fetch(control, page) == following:
                control.attrs["data-gc-next"] = ""
    for row, name, element in cells:
        # Where two columns read one element, such as a title and its link, the second colours the outline.
        element.attrs["data-gc-colour" if element.attr("data-gc-colour") is None else "data-gc-also"] = colours[name]
        element.attrs["data-gc-row"] = str(row)


def _cells(page: Page, source: Source, config: Config) -> Iterator[tuple[int, str, Element]]:
    for row, cells in enumerate(config.elements(page, source)):
        yield from ((row, name, element) for name, elements in cells.items() for element in elements)


def _cells_by_text(page: Page, config: Config, data: Page) -> Iterator[tuple[int, str, Element]]:
    """No element stands behind a value from JSON, so those that show it stand in."""
    rows = enumerate(config.rows(data, raw=True))
    places = {_gist(text): (row, name) for row, cells in rows for name, text in cells.items() if isinstance(text, str)}
    for element in page.document.select("body :not(:has(*)), body a[href]"):
        kinds: list[Kind] = ["image"] if element.tag == "img" else ["text", "link"] if element.tag == "a" else ["text"]
        for shown in filter(None, (shown_by(element, kind, page) for kind in kinds)):
            if place := places.get(_gist(shown)):
                yield *place, element


def _gist(text: str) -> str:
    """The same for 11.5 and "$11.50"."""
    amount = re.fullmatch(r"[^\w]{0,3}([\d,]+(?:\.\d+)?)[^\w]{0,3}", text)
    return repr(float(amount[1].replace(",", "") or 0)) if amount else text
