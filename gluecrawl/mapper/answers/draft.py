"""A config in the making: its rows are chosen, and its columns are tried on the sample pages as they are answered."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from msgspec.structs import asdict, replace
from turbohtml import Element

from gluecrawl.columns import ColumnType, Wanted, parse_columns
from gluecrawl.errors import MappingError, UsageError
from gluecrawl.extract.cells import Locator
from gluecrawl.extract.config import Column, Config, exact_value
from gluecrawl.extract.patterns import SlowPatternError, compile_pattern
from gluecrawl.extract.selectors import element_behind, is_xpath
from gluecrawl.extract.values import converter
from gluecrawl.mapper.answers.forms import Answer, AnswerError, ColumnAnswer
from gluecrawl.mapper.answers.rows import pager_for, rows_for, skipping, whole_page
from gluecrawl.mapper.answers.sturdy import locate, with_spare
from gluecrawl.mapper.answers.written import admitted
from gluecrawl.mapper.fields.traits import STRUCK
from gluecrawl.mapper.language.meanings import meanings_of
from gluecrawl.mapper.language.words import squeezed
from gluecrawl.mapper.live.details import detail_pages
from gluecrawl.mapper.live.sampling import Site
from gluecrawl.mapper.outline import Outline
from gluecrawl.mapper.pagination import find_count
from gluecrawl.mapper.verifying.formats import learn_format
from gluecrawl.mapper.verifying.verify import EMPTY_SO_FAR, LIST_SEPARATORS, measure
from gluecrawl.mapper.views.check import Cells, check, read_cells
from gluecrawl.mapper.views.page_map import PageMap
from gluecrawl.mapper.views.quoting import CUT, SAMPLE_LENGTH, quoted
from gluecrawl.mapper.views.skeleton import Skeleton
from gluecrawl.pages.page import Page

ADDRESS = re.compile(r"https?://|\.{0,2}/|\S+\.[a-z]{2,5}(?:[?#]\S*)?$")
LABELLED = re.compile(r"normalize-space\(\) ?[=,]")
USUALLY = 0.8


@dataclass
class Tried:
    """An answer as a config, with the pages that it was tried on and what they have against it."""

    config: Config
    listings: list[Page]
    details: list[Page]
    faults: list[str]

    @cached_property
    def check(self) -> str:
        return check(self.config, self.listings, self.details)

    def measured(self, wanted: Wanted, notes: Sequence[str]) -> Config:
        optional = {column.name for column in wanted.columns if column.optional}
        self.config.notes = list(notes)
        self.config.doubts += [f"Could not find {name!r}." for name in self.config.missing if name not in optional]
        measure(self.config, self.listings, self.details, wanted, inferred=not wanted.columns)
        return self.config

    def finished(self, wanted: Wanted, notes: Sequence[str]) -> Config:
        """For a job: a named column must be there unless it is optional, and a goal's is left out."""
        if lacked := [c.name for c in wanted.columns if c.name in self.config.missing and not c.optional]:
            raise MappingError(
                f"Could not find {' or '.join(map(repr, lacked))}. Mark the column as optional ({lacked[0]}?), or "
                f"point to a value with --example {lacked[0]}=VALUE."
            )
        config = self.measured(wanted, notes)
        config.columns = [column for column in config.columns if column.selector or wanted.columns]
        return config


class Draft:
    def __init__(self, page_map: PageMap, site: Site, wanted: Wanted, names: Sequence[str], answer: Answer) -> None:
        """Only the answer's rows and pager count here. `names` are the wanted columns, as far as they are known."""
        self.site, self.wanted, self.names = site, wanted, names
        self.rows = rows_for(answer.rows, page_map)
        self.rows.pager, second = pager_for(answer.next, self.rows, page_map, site)
        self.rows.needs_browser = page_map.page.rendered
        self.listings = list(dict.fromkeys(filter(None, [page_map.page, second, *(o.page for o in page_map.outlines)])))
        self._outlines = {outline.page: outline for outline in page_map.outlines}
        self._details: dict[str, tuple[Locator, Skeleton, list[Page]]] = {}

    @cached_property
    def skeleton(self) -> Skeleton:
        return Skeleton(self.rows, [self._outlines.get(page) or Outline(page) for page in self.listings], self.names)

    def details(self, link: str | None) -> tuple[Locator, Skeleton, list[Page]]:
        """The link's locator, and the skeleton and the samples of the pages that it leads to."""
        if not link or self.skeleton.is_page:
            raise AnswerError("A column can be on a record's own page only where `detail_link` leads to one.")
        if link not in self._details:
            locator = replace(locate(link, self.skeleton)[0], link=True)
            if self.rows.data is None and not re.search(r"::attr\(|@[\w-]+$", locator.selector or ""):
                locator = locate(f"{link}@href" if link.strip().isdecimal() else f"{link}::attr(href)", self.skeleton)[
                    0
                ]
            rows = replace(self.rows, detail_link=locator, columns=[Column("link", "url", **asdict(locator))])
            if not (pages := detail_pages(rows, locator, self.listings[0], self.site)):
                raise AnswerError(f"The detail_link {link!r} leads to no page of this site that could be fetched.")
            self._details[link] = locator, Skeleton(whole_page(pages[0]), list(map(Outline, pages)), self.names), pages
        return self._details[link]

    def tried(self, answer: Answer) -> Tried:
        config, faults = skipping(self.rows, answer.skip), []
        details: list[Page] = []
        try:
            parse_columns([{"name": column.name} for column in answer.columns])
        except UsageError as error:
            raise AnswerError(str(error)) from None
        config.columns = []
        for given in answer.columns:
            skeleton = self.skeleton
            try:
                if given.at and given.detail:
                    config.detail_link, skeleton, details = self.details(answer.detail_link)
                config.columns.append(self._column(given, skeleton))
            except (AnswerError, SlowPatternError) as error:
                faults.append(f"{given.name}: {error}")
                config.columns.append(Column(given.name, "text"))
        if not faults and len(config.missing) == len(config.columns):
            raise AnswerError("No column was found in these rows.")
        try:
            cells = read_cells(config, "listing", self.listings) | read_cells(config, "detail", details)
        except SlowPatternError as error:
            raise AnswerError(str(error)) from None
        faults += self._faults(config, answer, cells)
        if not self.skeleton.is_page:
            config.count = find_count(self.listings[0], len(config.row_records(self.listings[0])))
        return Tried(config, self.listings, details, faults)

    def _column(self, given: ColumnAnswer, skeleton: Skeleton) -> Column:
        declared = next((column.type for column in self.wanted.columns if column.name == given.name), None)
        if not given.at:
            return Column(given.name, declared or given.type or "text")
        return column_at(*locate(given.at, skeleton), given, skeleton, declared)

    def _faults(self, config: Config, answer: Answer, cells: Cells) -> Iterator[str]:
        counts = [len(config.row_records(page)) for page in self.listings]
        if not all(counts):
            yield f"No rows are found on page {counts.index(0) + 1}."
        seen: dict[tuple[str | None, ...], str] = {}
        for column, given in zip(config.columns, answer.columns, strict=True):
            values = cells.get(column.name, [])
            filled = [value for value in values if value]
            typed = self.wanted.examples.get(column.name)
            if column.selector and not filled and column.doubt != EMPTY_SO_FAR:
                yield f"{column.name}: this reads nothing."
            elif unseen := [
                each for each in (typed, column.selector and given.example) if each and not _has(filled, each)
            ]:
                yield f"{column.name}: this does not read {quoted(unseen[0])}."
            elif filled and column.source == "listing" and _is_lost_later(values, counts[0]):
                yield f"{column.name}: this reads nothing after the first page."
            elif filled and (twin := seen.setdefault((column.selector, *values), column.name)) != column.name:
                yield f"{column.name}: this reads the same as {twin}."


def column_at(
    locator: Locator, several: bool, given: ColumnAnswer, skeleton: Skeleton, declared: ColumnType | None
) -> Column:
    """A `declared` type stands. Any other gives way to text if the values cannot be read as it."""
    type = declared or given.type or "text"
    elements = _elements(locator, skeleton)
    without = [_css(given.without)] if given.without and elements else []
    is_price = "price" in meanings_of(given.name.replace("_", " "))
    if is_price and elements and not any(element.closest(STRUCK) is not None for element in elements):
        without.append(STRUCK)  # the samples may have had no sale on
    each: Locator | None = locator
    while each is not None:
        each.pattern = _pattern(given.pattern) or each.pattern
        each.link = each.link and not given.pattern
        each.without = ", ".join(filter(None, [each.without, *without])) or None
        each.join = ", " if several and type != "array" and not each.pattern else each.join
        each = each.fallback
    locator = with_spare(locator, skeleton)
    texts = [text for o, records in skeleton.records for text in o.reader.texts(locator, records[:200]) if text]
    is_address = bool(texts) and all(map(ADDRESS.match, texts))
    column = Column(given.name, type, "detail" if given.detail else "listing", **asdict(locator))
    column.link = column.link or (is_address and "url" in (type, given.type))
    if type == "date" and not column.pattern and (attribute := _exact_dates(elements, texts)):
        column.exact = attribute
    elif not declared and not (is_address if type == "url" else _reads_as(type, texts, skeleton)):
        column.type = "text"  # which loses nothing
    if elements and not texts and (locator.header or LABELLED.search(locator.selector or "")):
        column.type, column.doubt = type, EMPTY_SO_FAR
    if type == "array" and not several and not is_address:
        column.split = next((mark for mark in LIST_SEPARATORS if any(mark in text for text in texts)), None)
    return column


def _css(written: str) -> str:
    if is_xpath(written) or "::" in written:
        raise AnswerError("`without` takes plain CSS.")
    return admitted(written)


def _pattern(written: str | None) -> str | None:
    try:
        return written if written and compile_pattern(written) is not None else None
    except ValueError as error:
        raise AnswerError(f"The pattern {written!r} is not valid: {error}.") from None


def _elements(locator: Locator, skeleton: Skeleton) -> list[Element]:
    rows = (row for outline, records in skeleton.records for row in outline.reader.matches(locator, records[:200]))
    return [element for row in rows if row and (element := element_behind(row[0])) is not None]


def _exact_dates(elements: list[Element], texts: list[str]) -> str | None:
    """The attribute that gives in full what the text gives as "3 days ago" or "June 5"."""
    is_vague = bool(elements) and not all(re.search(r"\d{4}", text) for text in texts)
    for attribute in ("datetime", "content", "title") if is_vague else ():
        if all(re.match(r"\d{4}-\d\d-\d\d", exact_value(element, attribute) or "") for element in elements):
            return attribute
    return None


def _reads_as(type: ColumnType, texts: list[str], skeleton: Skeleton) -> bool:
    try:
        convert = converter(type, learn_format("", type, texts, skeleton.outlines[0].page.language))
        for text in texts:
            convert(text)
    except MappingError:  # day or month first: measuring the config says so
        return True
    except ValueError:
        return False
    return True


def _has(values: list[str], example: str) -> bool:
    """The views cut texts short and addresses lose their host, so either end of an example may be missing."""
    start = squeezed(example.partition(CUT)[0]) or example.strip()
    is_address = example.startswith(("/", "http", ".")) or any(value.startswith("http") for value in values[:1])
    for value in values:
        text, was_cut = squeezed(value) or value, CUT in example or len(value) > SAMPLE_LENGTH
        if start in text if is_address else text == start or (text.startswith(start) and (was_cut or len(start) > 11)):
            return True
    return False


def _is_lost_later(values: list[str | None], first_count: int) -> bool:
    first, later = values[:first_count], values[first_count:]
    return len(later) > 2 and not any(later) and sum(map(bool, first)) > USUALLY * len(first)
