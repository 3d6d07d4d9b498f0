"""The mapper config: plain JSON that says how to read a site's rows, and its replay on a page."""

import re
from collections.abc import Collection, Sequence
from functools import partial
from itertools import compress, repeat
from typing import Any, Literal

import jmespath
import msgspec
from msgspec import Struct, structs
from turbohtml import Element

from gluecrawl.columns import ColumnType, Row
from gluecrawl.errors import UsageError
from gluecrawl.extract.cells import KeepingReader, Locator, Reader
from gluecrawl.extract.counts import Claim, Count, read_count
from gluecrawl.extract.embedded import Data
from gluecrawl.extract.number_formats import number_format
from gluecrawl.extract.paging import Pager, next_fetch
from gluecrawl.extract.sections import Section
from gluecrawl.extract.selectors import compile_selector, element_behind, in_fragment
from gluecrawl.extract.validity import check_locator
from gluecrawl.extract.values import ValueFormat, converter, split_items
from gluecrawl.pages.fetch import Fetch
from gluecrawl.pages.money import CURRENCY
from gluecrawl.pages.page import Page
from gluecrawl.pages.urls import host_of

FORMAT = 2
WHOLE_PAGE = ":root"  # the row selector of a page that is one record
PARENT_LINK = "_parent"  # the one column of records that only lead to child rows. It is not output
# In a saved pattern, "{currency}" stands for this, which is over a thousand characters long.
_ANY_CURRENCY = msgspec.json.encode(CURRENCY).decode()[1:-1]
_PATTERN_KEY = re.compile(r'"pattern"\s*:\s*"(?:[^"\\]|\\.)*+')

Source = Literal["listing", "detail"]
Unparsed = dict[str, list[str]]


class Column(Locator):
    name: str
    type: ColumnType
    source: Source = "listing"
    format: ValueFormat | None = None
    split: str | None = None  # for an array: what separates its values within one text
    exact: str | None = None  # an attribute that gives the typed value, where the text says "3 days ago"
    fill: float = 0.0
    samples: list[str] = []
    doubt: str | None = None


class Rows(Struct, omit_defaults=True, forbid_unknown_fields=True):
    selector: str
    section: Section | None = None
    data: Data | None = None


class Alternative(Struct, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """Another answer to one of a config's doubts: other values for a column, or with `rows`, another list."""

    doubt: int = 0  # its place in `doubts`
    shows: str  # what it reads, for a person to recognise
    examples: dict[str, str]  # column name -> a value of it, as `--example` takes them
    columns: list[Column]
    rows: Rows | None = None


class Listing(Struct):
    rows: list[Row]
    detail_urls: list[str | None]
    unparsed: Unparsed
    next: Fetch | None
    claim: Claim
    records: list[Any]  # the one behind each row
    found: list[Any]  # all that the row selector found
    reader: Reader


class Detail(Struct):
    cells: Row
    unparsed: Unparsed
    found: list[Any]  # the page as one record
    reader: Reader


class Children(Struct, kw_only=True, forbid_unknown_fields=True):
    """Rows that are listed on each record's own page, and take its place."""

    noun: str  # what one is called: "review"
    rows: "Config"  # reads them from that page, and has their pager
    counted: bool = False  # the page says how many there are
    order: list[str] = []  # of the output's columns, the records' own among them


class SiteConfig(Struct, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """Start URLs that have another template than the job's first."""

    starts: list[str] = []
    hosts: list[str] = []  # for start URLs that no site lists
    config: "Config | None" = None
    problem: str | None = None  # why it has no config


class Config(Struct, kw_only=True, forbid_unknown_fields=True):
    format: int = FORMAT
    row_selector: str
    section: Section | None = None  # only the rows under this heading count
    data: Data | None = None  # set where rows are JSON; their selectors are then JMESPath
    columns: list[Column]
    detail_link: Locator | None = None
    children: Children | None = None
    pager: Pager | None = None
    next_is_document: bool = False  # a "Next" link leads to another chapter, post or product, and is no lost pager
    count: Count | None = None
    endpoint: Fetch | None = None  # the JSON request that stands for the start URL
    needs_browser: bool = False
    follow_links: bool = False
    notes: list[str] = []
    doubts: list[str] = []  # empty when the mapping is sure
    alternatives: list[Alternative] = []
    sites: list[SiteConfig] = []

    @property
    def missing(self) -> list[str]:
        return [column.name for column in self.columns if column.selector is None]

    @property
    def output_columns(self) -> list[Column]:
        if self.sites:
            every = [column for site in self.each_site() if site.config for column in site.config.output_columns]
            found = {column.name: column for column in reversed(every) if column.selector}
            return list({column.name: found.get(column.name, column) for column in every}.values())
        if self.children is None:
            return self.columns
        places = {name: place for place, name in enumerate(self.children.order)}
        columns = [column for column in (*self.columns, *self.children.rows.columns) if column.name != PARENT_LINK]
        return sorted(columns, key=lambda column: places.get(column.name, len(places)))

    def each_site(self) -> list[SiteConfig]:
        """This config's own site comes first."""
        return [SiteConfig(config=structs.replace(self, sites=[])), *self.sites]

    def starts_by_site(self, urls: Sequence[str]) -> list[tuple[str, ...]]:
        """For each site, the URLs that it was mapped for, and any new ones on its host. The first gets the rest."""
        by_url = {url: index for index, site in enumerate(self.sites, 1) for url in site.starts}
        by_host = {host: index for index, site in enumerate(self.sites, 1) for host in site.hosts}
        found: list[list[str]] = [[] for _ in self.each_site()]
        for url in urls:
            found[by_url.get(url, by_host.get(host_of(url), 0))].append(url)
        return list(map(tuple, found))

    def taking(self, alternative: Alternative) -> "Config":
        """The config with that doubt answered. It is still to be verified on the site."""
        rows, new = alternative.rows, {column.name: column for column in alternative.columns}
        if rows:  # the other doubts, and the detail pages, were those of the list that is given up
            columns = [new.pop(c.name, Column(c.name, c.type)) for c in self.columns] + list(new.values())
            changes = {"row_selector": rows.selector, "section": rows.section, "data": rows.data, "detail_link": None}
            doubts = [f"Could not find {column.name!r}." for column in columns if column.selector is None]
            return structs.replace(self, **changes, columns=columns, count=None, doubts=doubts, alternatives=[])
        answered = alternative.doubt
        return structs.replace(
            self,
            columns=[new.pop(column.name, column) for column in self.columns] + list(new.values()),
            doubts=self.doubts[:answered] + self.doubts[answered + 1 :],
            alternatives=[
                structs.replace(other, doubt=other.doubt - (other.doubt > answered))
                for other in self.alternatives
                if other.doubt != answered
            ],
        )

    def without_doubts(self, doubts: Collection[str]) -> "Config":
        config = self
        for number in reversed(range(len(self.doubts))):
            if self.doubts[number] in doubts:
                config = config.taking(Alternative(doubt=number, shows="", examples={}, columns=[]))
        return config

    def has_rows_of(self, other: "Config") -> bool:
        return (self.row_selector, self.section, self.data) == (other.row_selector, other.section, other.data)

    def first_fetch(self, start_url: str) -> Fetch:
        return self.endpoint or Fetch(start_url)

    def records(self, page: Page) -> list[Any]:
        """What the row selector finds: elements, or JSON objects."""
        if self.row_selector == WHOLE_PAGE:
            return [page_record(page)] if page.json is None else []
        if self.data is None:
            rows = [row for row in compile_selector(self.row_selector).find(page.document) if type(row) is Element]
            if not rows and page.is_fragment:
                return in_fragment(self.row_selector, page.document)
            return self.section.keep(rows, page.document) if self.section else rows
        found = jmespath.search(self.row_selector, self.data.load(page))
        return [record for record in (found if isinstance(found, list) else [found]) if isinstance(record, dict | list)]

    def row_records(self, page: Page, among: list[Any] | None = None) -> list[Any]:
        """The record behind each row. `among`: only these records are read."""
        return self._read_rows(Reader(page), among or self.records(page), True, {})[1]

    def rows(self, page: Page, raw: bool = False, among: list[Any] | None = None) -> list[Row]:
        return self._read_rows(Reader(page), among or self.records(page), raw, {})[0]

    def read_listing(self, page: Page) -> Listing:
        found = self.records(page)
        reader = KeepingReader(page, found)
        unparsed: Unparsed = {}
        rows, records = self._read_rows(reader, found, False, unparsed)
        needs_details = self.children or any(column.source == "detail" and column.selector for column in self.columns)
        return Listing(
            rows=rows,
            detail_urls=reader.texts(self.detail_link, records) if self.detail_link and needs_details else [],
            unparsed=unparsed,
            next=next_fetch(self.pager, page, len(rows)),
            claim=read_count(self.count, page),
            records=records,
            found=found,
            reader=reader,
        )

    def read_detail(self, page: Page) -> Detail:
        root = [page_record(page)]
        reader = KeepingReader(page, root)
        unparsed: Unparsed = {}
        cells = {
            column.name: _typed(column, column_texts(column, reader, root), page, unparsed)[0]
            for column in self.columns
            if column.source == "detail"
        }
        return Detail(cells, unparsed, root, reader)

    def elements(self, page: Page, source: Source = "listing") -> list[dict[str, list[Element]]]:
        """For each row, the elements behind each of its cells. Cells read from JSON have none."""
        reader = Reader(page)
        records = self.row_records(page) if source == "listing" else [page_record(page)]
        columns = [column for column in self.columns if column.source == source]
        return [
            {column.name: _elements(column, reader, record, column.type) for column in columns} for record in records
        ]

    def _read_rows(
        self, reader: Reader, records: list[Any], raw: bool, unparsed: Unparsed
    ) -> tuple[list[Row], list[Any]]:
        """The rows, and the record behind each. A record with no cell at all (a spacer, an advert) is no row."""
        blank = [None] * len(records)
        texts = [column_texts(c, reader, records, raw) if c.source == "listing" else blank for c in self.columns]
        links = [reader.texts(self.detail_link, records)] if self.detail_link and not any(map(any, texts)) else []
        kept = list(map(any, zip(*texts, *links, strict=True)))
        if not raw:
            texts = [_typed(c, cells, reader.page, unparsed) for c, cells in zip(self.columns, texts, strict=True)]
        names = [column.name for column in self.columns]
        rows = map(dict, map(zip, repeat(names), zip(*texts, strict=True)))
        return list(compress(rows, kept)), list(compress(records, kept))


def page_record(page: Page) -> Any:
    """The record that a page is as a whole."""
    return page.json if page.json is not None else page.document.select_one(WHOLE_PAGE)


def column_texts(column: Column, reader: Reader, records: Sequence[Any], raw: bool = False) -> list[Any]:
    """The texts to be typed; with `raw`, those that the page shows."""
    texts = reader.texts(column, records, every=column.type == "array")
    if raw or not column.exact or column.type == "array":
        return texts
    matches, spare = reader.matches(column, records), column.fallback
    while spare is not None:
        matches = [own or other for own, other in zip(matches, reader.matches(spare, records), strict=True)]
        spare = spare.fallback
    elements = (element_behind(found[0]) if found else None for found in matches)
    return [
        (element and exact_value(element, column.exact)) or text for element, text in zip(elements, texts, strict=True)
    ]


def exact_value(element: Element, attribute: str) -> str | None:
    return next(filter(None, (part.attr(attribute) for part in (element, *element.select("*")))), None)


def _typed(column: Column, texts: list[Any], page: Page, unparsed: Unparsed) -> list[Any]:
    if column.type == "text":
        return texts
    if column.type == "array":
        return [split_items(cell, column.split) if cell and column.split else cell for cell in texts]
    convert = (
        partial(_address, page) if column.type == "url" else converter(column.type, column.format or ValueFormat())
    )
    cells = []
    for text in texts:
        try:
            cells.append(None if text is None else convert(text))
        except ValueError:
            unparsed.setdefault(column.name, []).append(text)
            cells.append(None)
    return cells


def _address(page: Page, text: str) -> str:
    address = text if text.startswith(("http://", "https://")) else page.resolve(text)
    if address is None:
        raise ValueError(text)
    return address


def _elements(locator: Locator, reader: Reader, record: Any, type: ColumnType) -> list[Element]:
    matches = reader.matches(locator, [record])[0]
    filled = [match for match in matches if reader.texts_of(locator, [record], [[match]])[0]]
    if not filled and locator.fallback:
        return _elements(locator.fallback, reader, record, type)
    read = filled if type == "array" or locator.join is not None else filled[:1]
    return [element for element in map(element_behind, read) if element is not None]


def dump_config(config: Config) -> str:
    return msgspec.json.format(msgspec.json.encode(config), indent=2).decode().replace(_ANY_CURRENCY, "{currency}")


def load_config(text: str) -> Config:
    text = _PATTERN_KEY.sub(lambda key: key[0].replace("{currency}", _ANY_CURRENCY), text)
    try:
        config = msgspec.json.decode(text.removeprefix("\ufeff"), type=Config)
    except (msgspec.DecodeError, RecursionError) as error:
        problem = re.sub(r"byte (\d+)", lambda at: f"line {_line_of(text, int(at[1]))}", str(error))
        raise UsageError(f"The config cannot be read: {problem}. Correct it, or map the job again.") from None
    if config.format == 1:  # format 2 only adds keys
        config.format = FORMAT
        for column in config.columns:
            if column.type == "number" and column.format and column.samples:
                shown = number_format(column.samples, None, column.name)
                column.format = msgspec.structs.replace(column.format, kind=shown.kind, signed=shown.signed)
    if config.format != FORMAT:
        raise UsageError(
            f"The config is in format {config.format}, and this version of Gluecrawl reads format {FORMAT}. "
            "Upgrade Gluecrawl, or map the job again."
        )
    _check(config)
    return config


def _line_of(text: str, byte: int) -> int:
    return text.encode()[:byte].count(b"\n") + 1


def _check(config: Config) -> None:
    if config.sites:
        for site in filter(None, (site.config for site in config.each_site())):
            _check(site)
        return
    if config.children:
        _check(config.children.rows)
        if config.detail_link is None:
            raise UsageError('The config has "children", but no "detail_link" that leads to their pages. Add one.')
    names = [column.name for column in config.output_columns]
    if not config.columns or len(set(names)) < len(names) or not all(names):
        raise UsageError("The config needs at least one column, and each column needs a name of its own.")
    if config.detail_link is None and any(c.source == "detail" and c.selector for c in config.columns):
        raise UsageError('The config has columns from detail pages, but no "detail_link" that leads to them. Add one.')
    in_json = config.data is not None
    check_locator("the rows", Locator(selector=config.row_selector, data=config.data), in_json)
    check_locator("the section", Locator(selector=config.section.selector) if config.section else None, False)
    check_locator("the detail link", config.detail_link, in_json)
    for column in config.columns:
        check_locator(f"column {column.name!r}", column, in_json and column.source == "listing")
    for figure in filter(None, (config.count.rows, config.count.pages) if config.count else ()):
        check_locator("the count", Locator(selector=figure.selector, pattern=figure.pattern), figure.pattern is None)
    for key in ("selector", "path", "more", "pages", "total"):
        if isinstance(selector := getattr(config.pager, key, None), str):
            check_locator("the pager", Locator(selector=selector), key != "selector")
