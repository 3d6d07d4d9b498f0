"""Reads one column's text out of records. The mapper's trials and every replay go through here."""

import copy
import html
import re
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from itertools import count
from typing import Any

import jmespath
import turbohtml
from msgspec import Struct
from msgspec.structs import astuple, replace
from turbohtml import Element

from gluecrawl.extract.embedded import Data
from gluecrawl.extract.patterns import compile_pattern
from gluecrawl.extract.selectors import compile_selector
from gluecrawl.extract.tables import Tables, header_key
from gluecrawl.pages.images import image_address
from gluecrawl.pages.page import Page
from gluecrawl.pages.text import inline_text

CELL_STEP = re.compile(r"(?::scope > :nth-child\(\d+\)|\./\*\[\d+\])")
MARKUP = re.compile(r"</\w+>|<br\s*/?>")


class Locator(Struct, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """Where a value is, within a record."""

    selector: str | None = None
    header: str | None = None  # the selector's first step stands for the cell under this table header
    counterpart: "Counterpart | None" = None  # the selector starts from there, not from the record
    without: str | None = None  # CSS for what is left out, such as a struck price
    pattern: str | None = None  # a regular expression; its first group is the value
    join: str | None = None  # all matches joined with this, instead of the first
    counted: bool = False  # the value is the number of matches, such as filled stars
    link: bool = False  # the value is an address, to be made absolute
    data: Data | None = None  # on a record's own page: the selector is JMESPath into this JSON
    fallback: "Locator | None" = None  # tried where this one finds nothing


class Counterpart(Struct, frozen=True, forbid_unknown_fields=True):
    """Pairs elements by their order: the Nth of `these` on the page goes on in the Nth of `those`.

    That reads a table whose records are its columns, or one whose left and right halves are separate.
    """

    these: str
    those: str


class Reader:
    """Reads from one page. A record is an element, the document, or a JSON value."""

    def __init__(self, page: Page, text_of: Callable[[Element], str] = inline_text) -> None:
        self.page = page
        self.text_of = text_of
        self.tables = Tables()
        self._pairs: dict[Counterpart, dict[Any, Any]] = {}

    @cached_property
    def load(self) -> Callable[[Data], Any]:
        page = self.page
        return lru_cache(maxsize=None)(lambda data: data.load(page))

    def matches(self, locator: Locator, records: Sequence[Any]) -> list[list[Any]]:
        """For each record, the elements, text nodes or JSON values that the locator selects."""
        selector = locator.selector
        if selector is None or not records:
            return [[] for _ in records]
        if _is_json(locator, records):
            search = jmespath.compile(selector).search
            return [_scalars(search(self.load(locator.data) if locator.data else record)) for record in records]
        if locator.counterpart:
            pairs, there = self._paired(locator.counterpart), replace(locator, counterpart=None)
            return [self.matches(there, [pairs[record]])[0] if record in pairs else [] for record in records]
        step = CELL_STEP.match(selector) if locator.header else None
        if step and locator.header:
            key = header_key(locator.header)
            find = compile_selector((":scope" if selector[0] == ":" else ".") + selector[step.end() :]).find
            cells = (table.cell(row, key) if (table := self.tables.around(row)) else None for row in records)
            found = [[] if cell is None else find(cell) for cell in cells]
        else:
            found = list(map(compile_selector(selector).find, records))
        if without := locator.without:
            return [[m for m in row if isinstance(m, str) or m.closest(without) is None] for row in found]
        return found

    def _paired(self, counterpart: Counterpart) -> dict[Any, Any]:
        """Nothing if the two differ in number, since any pair might then be wrong."""
        if counterpart not in self._pairs:
            these, those = (compile_selector(each).find(self.page.document) for each in astuple(counterpart))
            is_even = len(these) == len(those) and all(type(other) is Element for other in those)
            self._pairs[counterpart] = dict(zip(these, those, strict=True)) if is_even else {}
        return self._pairs[counterpart]

    def texts(self, locator: Locator, records: Sequence[Any], *, every: bool = False) -> list[Any]:
        """For each record, its text or None; with `every`, a list of the texts of all its matches, or None."""
        cells = self.texts_of(locator, records, self.matches(locator, records), every=every)
        if locator.fallback and None in cells:
            others = self.texts(locator.fallback, records, every=every)
            return [cell or other for cell, other in zip(cells, others, strict=True)]
        return cells

    def texts_of(
        self, locator: Locator, records: Sequence[Any], matches: list[list[Any]], *, every: bool = False
    ) -> list[Any]:
        if not any(matches):
            return [None] * len(matches)
        if locator.counted and not every:
            return [str(sum(map(_worth, row))).removesuffix(".0") if row else None for row in matches]
        text = self._text_function(locator, _is_json(locator, records))
        if every:
            return [list(filter(None, map(text, row))) or None for row in matches]
        if locator.join is not None:
            mark = "," if locator.join.strip() == "," else ""  # the site may have put one after each part already
            parts = ((part.removesuffix(mark).rstrip() for part in filter(None, map(text, row))) for row in matches)
            return [locator.join.join(filter(None, row)) or None for row in parts]
        return [(text(row[0]) or next(filter(None, map(text, row[1:])), None)) if row else None for row in matches]

    def _text_function(self, locator: Locator, is_json: bool) -> Callable[[Any], str | None]:
        attribute = None if is_json else compile_selector(locator.selector or "").attribute
        pattern = compile_pattern(locator.pattern) if locator.pattern else None
        link = locator.link or (attribute in ("href", "src") and not pattern)
        without, text_of, resolve = locator.without, self.text_of, self.page.resolve

        def text(match: Any) -> str | None:
            value: str | None
            if is_json:
                value = _json_text(match, link)
            elif isinstance(match, str):
                value = " ".join(match.split())
            elif attribute == "src" and match.tag == "img":
                value = image_address(match)
            elif attribute:
                value = match.attr(attribute)
                value = " ".join(value.split()) if value and not link else value
            elif without and match.select_one(without) is not None:
                value = inline_text(copy.deepcopy(match).remove(without))
            else:
                value = text_of(match)
            if value and pattern:
                value = pattern(value)
            return resolve(value) if value and link else value

        return text


class KeepingReader(Reader):
    """Keeps what it has read for a page's records, so that judging the page selects nothing a second time."""

    def __init__(self, page: Page, records: Sequence[Any]) -> None:
        super().__init__(page)
        self._records = records
        self._matches: dict[int, list[list[Any]]] = {}  # by the id of a locator, which its config keeps alive
        self._texts: dict[int, list[Any]] = {}

    @cached_property
    def _places(self) -> dict[Any, int]:
        return dict(zip(map(_identity, self._records), count()))

    def matches(self, locator: Locator, records: Sequence[Any]) -> list[list[Any]]:
        kept = self._matches.get(id(locator))
        if records is self._records:
            if kept is None:
                kept = self._matches[id(locator)] = super().matches(locator, records)
            return kept
        return (
            super().matches(locator, records)
            if kept is None
            else [kept[self._places[_identity(each)]] for each in records]
        )

    def texts(self, locator: Locator, records: Sequence[Any], *, every: bool = False) -> list[Any]:
        if every or (records is not self._records and id(locator) not in self._texts):
            return super().texts(locator, records, every=every)
        if records is not self._records:
            return [self._texts[id(locator)][self._places[_identity(each)]] for each in records]
        if id(locator) not in self._texts:
            self._texts[id(locator)] = super().texts(locator, records)
        return self._texts[id(locator)]


def locator_of(column: Locator) -> Locator:
    return Locator(**{name: getattr(column, name) for name in Locator.__struct_fields__})


def _worth(counted: Any) -> float:
    """Half a star is half."""
    return 0.5 if type(counted) is Element and "half" in f"{counted.attr('class')} {counted.attr('src')}" else 1


def _identity(record: Any) -> Any:
    return record if type(record) is Element else id(record)  # JSON cannot be hashed


def _is_json(locator: Locator, records: Sequence[Any]) -> bool:
    return locator.data is not None or not isinstance(records[0], turbohtml.Node)


def _scalars(value: Any) -> list[Any]:
    values = value if isinstance(value, list) else [value]
    return [value for value in values if isinstance(value, str | int | float)]


def _json_text(value: str | float, link: bool) -> str:
    if not isinstance(value, str):
        return str(value).lower()
    if link:
        return value
    return (
        inline_text(turbohtml.parse_fragment(value)) if MARKUP.search(value) else " ".join(html.unescape(value).split())
    )
