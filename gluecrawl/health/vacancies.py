"""Why a detail page gave no cell, as far as pages that did give one can tell. The record may simply have none."""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from operator import eq
from statistics import median
from typing import NamedTuple

from turbohtml import Element

from gluecrawl.extract.cells import Reader
from gluecrawl.extract.config import Column, Config, page_record
from gluecrawl.extract.selectors import element_behind
from gluecrawl.health import gates, shapes
from gluecrawl.health.emptiness import NOT_CONTENT, own_text
from gluecrawl.health.excuses import excuses_in
from gluecrawl.health.inspection import value_after
from gluecrawl.health.markup import is_struck, mark
from gluecrawl.health.profile import LONGEST_VALUE
from gluecrawl.health.strays import unit_of
from gluecrawl.pages.page import Page

_LONGEST_LABEL = 30


class Vacancy(NamedTuple):
    fault: str = ""  # a clause, if the page shows that the cell should not be empty
    is_explained: bool = False  # it says "sold out", or the like
    has_slot: bool = False  # the value's element is there, with nothing in it


class Twins:
    """Pages on which a column is filled."""

    def __init__(self, config: Config, column: Column, pages: list[Page]) -> None:
        self._config, self._column, self._pages = config, column, [page for page in pages if page.json is None]
        found = (config.elements(page, "detail")[0][column.name][:1] for page in self._pages)
        self._cells = [element for elements in found for element in elements]
        self._texts = list(filter(None, map(_text, self._cells)))

    def explain(self, page: Page) -> Vacancy:
        if page.json is not None or not self._pages:
            return Vacancy()
        if gate := next((gate for gate in _pleas(page) if gate not in self._pleas), None):
            return Vacancy(f"is empty where the page shows {gate}")
        if value := next(self._stand_ins(page), None):
            return Vacancy(f"is empty where another element holds {value[:LONGEST_VALUE]!r}")
        if any(excuses_in(own_text(page)) - excuses_in(own_text(twin)) for twin in self._pages):
            return Vacancy(is_explained=True)
        shared = set.intersection(*map(_marks, self._pages))
        if 2 * len(shared & _marks(page)) < len(shared) and not any(self._config.read_detail(page).cells.values()):
            return Vacancy("is empty, as the page lacks most of what the others have")
        matches = [] if self._column.data else Reader(page).matches(self._column, [page_record(page)])[0]
        slots = [element for element in map(element_behind, matches) if element is not None]
        is_worded = any(map(_text, slots))
        return Vacancy(is_explained=is_worded, has_slot=bool(slots) and not is_worded)

    @cached_property
    def _pleas(self) -> set[str]:
        return {plea for page in self._pages for plea in _pleas(page)}

    def _stand_ins(self, page: Page) -> Iterator[str]:
        """Such a value under the same label, or in a kind of element that the twins do not have."""
        labels = {_label(unit_of(cell)) or _label(cell) for cell in self._cells}
        label = labels.pop() if len(labels) == 1 else ""
        known = {mark(element) for twin in self._pages for element in twin.document.select("body *")}
        marks = set(map(mark, page.document.select("*")))
        for element in _content(page) if self._texts else ():
            if label:
                if _text(element) == label and self._is_alike(value := value_after(element)):
                    yield value
            elif (
                mark(element) not in known and self._is_alike(_text(element)) and self._takes_the_place(element, marks)
            ):
                yield _text(element)

    def _is_alike(self, text: str) -> bool:
        if not text or excuses_in(text[: shapes.PROSE]) or shapes.kind(text) not in map(shapes.kind, self._texts):
            return False
        return len(text) >= shapes.PROSE / 2 if self._is_prose else len(text) < 2 * shapes.PROSE

    @cached_property
    def _is_prose(self) -> bool:
        return median(map(len, self._texts)) >= shapes.PROSE

    def _takes_the_place(self, element: Element, marks: set[str]) -> bool:
        cell, text = unit_of(self._cells[0]), _text(element)
        if is_struck(element) or _label(element):
            return False
        is_figure = any(map(str.isdigit, text)) and shapes.kind(text) != "numbers"
        if is_figure and shapes.outline(text) in map(shapes.outline, self._texts):
            return True
        shared = sum(map(eq, _neighbours(element), _neighbours(cell)))
        if not self._is_prose:
            return element.tag == cell.tag and shared == 3
        # In a template of its own, nothing around it is as it was.
        return shared > 1 or not (isinstance(cell.parent, Element) and mark(cell.parent) in marks)


def _text(element: Element) -> str:
    return " ".join(element.text.split())


def _content(page: Page) -> list[Element]:
    return [element for element in page.document.select("body *") if not element.closest(NOT_CONTENT)]


def _marks(page: Page) -> set[str]:
    return set(map(mark, _content(page)))


def _pleas(page: Page) -> list[str]:
    return [gate for gate in gates.gates(page, [], gates.notices(page, [])) if gate != gates.LINK]


def _label(element: Element) -> str:
    before = next((node for node in element.previous_siblings if isinstance(node, Element)), None)
    text = _text(before) if before is not None else ""
    is_label = before is not None and (before.tag in ("dt", "th", "td", "label", "h2", "h3") or text.endswith(":"))
    return text if is_label and len(text) <= _LONGEST_LABEL else ""


def _neighbours(element: Element) -> list[list[str]]:
    sides = element.ancestors, element.previous_siblings, element.next_siblings
    return [list(islice((mark(node) for node in side if isinstance(node, Element)), 1)) for side in sides]
