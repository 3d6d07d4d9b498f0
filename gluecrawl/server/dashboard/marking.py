"""A saved page made ready for the picker: each column marked, each element numbered, and nothing left that acts."""

from collections.abc import Collection, Iterator
from typing import NamedTuple
from urllib.parse import quote

from turbohtml import Element

from gluecrawl.extract.config import Config, Source
from gluecrawl.extract.paging import next_fetch
from gluecrawl.extract.paging.controls import CONTROLS, ancestors, control_fetch
from gluecrawl.pages.images import image_address
from gluecrawl.pages.inert import FileKind, file_name, make_inert
from gluecrawl.pages.page import Page
from gluecrawl.pages.text import BLOCK_TAGS, inline_text
from gluecrawl.server.dashboard.templating import COLOURS

MARKS = ("data-gc-element", "data-gc-colour", "data-gc-also", "data-gc-row", "data-gc-next")
NO_PICTURE = "data:image/svg+xml," + quote(
    '<svg xmlns="http://www.w3.org/2000/svg" width="24" height="24" style="background:#8882"/>'
)
STRESSES = ("b", "strong", "em", "mark")
MAX_VALUE_LENGTH = 5000
MAX_LINE_LENGTH = 400


class Clicked(NamedTuple):
    values: dict[str, str]  # by what each is: the text, the link's address or the image's
    leads_to: str | None
    column: str | None  # the one that reads it now


def marked_html(page: Page, source: Source, config: Config | None, data: Page | None, files: Collection[str]) -> str:
    """`data` is the JSON that the rows are read from, if the page only shows them."""
    for number, element in enumerate(page.document.iter_elements()):
        for name in MARKS:
            element.attrs.pop(name, None)
        element.attrs["data-gc-element"] = str(number)
    if config:
        _mark(page, source, config, data)

    def localise(url: str, kind: FileKind) -> str:
        name = file_name(url)
        return f"files/{name}" if name in files else NO_PICTURE if kind == "picture" else "data:,"

    make_inert(page, localise)
    for head in page.document.select("head")[:1]:
        for sheet in ("columns", "marks"):
            head.append(Element("link", {"rel": "stylesheet", "href": f"/static/{sheet}.css"}))
    return page.document.serialize()


def clicked(page: Page, source: Source, config: Config | None, number: int) -> Clicked:
    """What the element with this number could give as an example."""
    element = next((each for at, each in enumerate(page.document.iter_elements()) if at == number), None)
    if element is None:
        return Clicked({}, None, None)
    if element.tag in STRESSES:  # such as a search word within a title
        element = _title_around(element) or element
    link, image = element.closest("a[href]"), element if element.tag == "img" else element.select_one("img")
    text = next(filter(None, map(inline_text, [element, *([] if image else ancestors(element, 1))])), "")
    values = {
        "Text": text,
        "Whole line": _line_around(element, text),
        "Image": image and page.resolve(image_address(image) or "data:,"),
        "Link": link and page.resolve(link.attr("href") or ""),
    }
    control = element.closest(CONTROLS)
    fetch = control_fetch(control, page) if control and config and _may_page(control, page, source, config) else None
    column = next((name for _, name, read in _cells(page, source, config) if read == element), None) if config else None
    usable = {kind: value for kind, value in values.items() if value and len(value) <= MAX_VALUE_LENGTH}
    return Clicked(usable, fetch.url if fetch else None, column)


def _title_around(element: Element) -> Element | None:
    return next((parent for parent in ancestors(element, 1) if parent.matches("a, h1, h2, h3, h4")), None)


def _line_around(element: Element, text: str) -> str | None:
    """The text of which the element's is only a part, if that is short."""
    line = "".join(map(inline_text, ancestors(element, 1)))
    return line if text and text != line and element.tag not in BLOCK_TAGS and len(line) <= MAX_LINE_LENGTH else None


def _may_page(control: Element, page: Page, source: Source, config: Config) -> bool:
    """A link within a row belongs to that row."""
    if source == "detail" or config.data is not None:
        return False
    return {control, *control.ancestors}.isdisjoint(config.row_records(page))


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
    """No element stands behind a value from JSON, so those that show the same text stand in."""
    rows = enumerate(config.rows(data, raw=True))
    places = {text: (row, name) for row, cells in rows for name, text in cells.items() if isinstance(text, str)}
    for element in page.document.select("body :not(:has(*))"):
        if place := places.get(inline_text(element)):
            yield *place, element
