"""Looks at the elements behind the cells, for changes that leave plausible but wrong values."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import TYPE_CHECKING, Any

from turbohtml import Element

from gluecrawl.extraction.health.strays import strays, unit_of
from gluecrawl.extraction.health.tally import ColumnTally, Tally
from gluecrawl.pages.page import Page

if TYPE_CHECKING:
    from gluecrawl.extraction.cells import Locator, Reader
    from gluecrawl.extraction.config import Column, Config

_MOST_PARTS = 150
FIRST_ROWS = 4
_MOST_BUILDS = 8
_STRUCK_TAGS = "del, s, strike, [style*=line-through]"
STRUCK_NAME = re.compile(
    r"(?<![a-z])(?:old|was|strike|struck|crossed|line-through|rrp|msrp|compare|previous|former|before)(?![a-z:])"
    r"|(?:old|was|list|original|orig)[-_]?price|price[-_]*(?:old|was|list|original)",
    re.I,
)
_CURRENCY_SIGN = re.compile(r"[$£€¥₹₽₩₺]")
_EXCLUSION = re.compile(r"(?::not\((?:[^()]|\([^()]*\))*\))+$")
_AMOUNT = re.compile(r"[$£€¥₹₽₩₺]|\d[.,]\d|^\W*\w{0,3}\W*\d+\W*\w{0,3}\W*$")
_DIGIT = re.compile(r"\d")


def mark(element: Element) -> str:
    return ".".join([element.tag, *(element.attr("class") or "").split()])[:80]


def goes_by_place(column: "Column") -> bool:
    """Whether a column's selector rests on order alone, so that it reads on when values change places."""
    return not (column.header or column.pattern or column.data) and _names_nothing(column.selector or "")


@lru_cache(maxsize=256)
def _names_nothing(selector: str) -> bool:
    return bool(re.search(r":nth-|\[\d+\]", selector)) or not re.search(r"\w[.#\[]|^[.#\[]\w|@", selector)


def is_struck(element: Element) -> bool:
    """Whether a value is shown as no longer valid, as an old price is."""
    parent = element.parent
    alone_in = parent if isinstance(parent, Element) and len(parent) == 1 else element
    names = f"{element.attr('class') or ''} {alone_in.attr('class') or ''}"
    return element.closest(_STRUCK_TAGS) is not None or _names_struck(names)


@lru_cache(maxsize=1024)
def _names_struck(names: str) -> bool:
    return bool(STRUCK_NAME.search(names))


def inspect_rows(config: "Config", page: Page, tally: Tally, lacking: list[list[int]]) -> None:
    """Rows with as many elements are taken to be built alike, so one of each size stands for the rest.

    `lacking` has, for each column with gaps, the places of the rows that lack it: one of each size is looked at too.
    """
    records = config.records(page)
    sizes = [len(record.select("*")) for record in records]
    examples = dict(zip(sizes, records, strict=True))
    builds = {record: sizes.count(size) for size, record in islice(examples.items(), _MOST_BUILDS)}
    columns = [column for column in config.columns if column.name in tally.columns]
    inspect_cells(columns, page, builds, tally)
    by_size = ({sizes[at]: records[at] for at in places if at < len(records)} for places in lacking)
    gaps = [record for rows in by_size for record in islice(rows.values(), _MOST_BUILDS)]
    tally.parts = dict(islice(_parts(dict.fromkeys([*gaps, *builds])), _MOST_PARTS))
    if any(column.header or goes_by_place(column) for column in columns):
        tally.pieces = [text[:120] for record in records[:FIRST_ROWS] for text in islice(record.stripped_strings, 30)]
    unit = unit_of(records[0])
    holders = [node for node in islice(unit.ancestors, 2) if isinstance(node, Element)]
    tally.places = [" ".join(f"{mark(holder)}#{holder.attr('id') or ''}" for holder in holders)]
    tally.strays = len(strays(config, records))
    if lacking and (wider := _EXCLUSION.sub("", config.row_selector)) != config.row_selector:
        tally.excludes_nothing = len(page.document.select(wider)) == len(records)


def _parts(records: Iterable[Element]) -> Iterator[tuple[str, str]]:
    for record in records:
        for element in record.select("[class]:not(:has(*))"):
            if text := element.text.strip() or element.attr("src"):
                yield mark(element), text[:60]


def inspect_cells(columns: Sequence["Column"], page: Page, builds: dict[Element, int], tally: Tally) -> None:
    from gluecrawl.extraction.cells import Reader
    from gluecrawl.extraction.selectors import element_behind

    reader, records = Reader(page), list(builds)
    for column in columns:
        if column.data or column.type == "array" or column.join is not None:
            continue
        counts = tally.columns[column.name]
        for record, (locator, matches) in zip(records, found_by(column, reader, records), strict=True):
            if elements := [element for element in map(element_behind, matches[:8]) if element is not None]:
                _inspect_cell(column, locator, elements, builds[record], counts)


def found_by(locator: "Locator", reader: "Reader", records: Sequence[Any]) -> list[tuple["Locator", list[Any]]]:
    """For each record, its matches, and whether the locator or one of its fallbacks found them."""
    found = [(locator, matches) for matches in reader.matches(locator, records)]
    if locator.fallback is None or all(matches for _, matches in found):
        return found
    others = found_by(locator.fallback, reader, records)
    return [own if own[1] else other for own, other in zip(found, others, strict=True)]


def _has_text(element: Element, without: str | None) -> bool:
    """Whether replay would read anything from it: a wrapper around a struck price alone gives nothing."""
    text = element.text.strip()
    left_out = element.select_one(without) if without and text else None
    return bool(text) and (left_out is None or left_out.text.strip() != text)


def _inspect_cell(column: "Column", locator: "Locator", elements: list[Element], rows: int, tally: ColumnTally) -> None:
    read, *others = [element for element in elements if _has_text(element, locator.without)] or elements
    text, tally.selector, tally.matches = read.text, column.selector, max(tally.matches, 1 + len(others))
    if mark(read) not in tally.marks:
        tally.marks.append(mark(read))
    if column.type != "number" and (column.type != "text" or len(text) > 60 or not _AMOUNT.search(text)):
        tally.rivalled += rows * any(other.text != text for other in others)
        return
    tally.rivalled += rows * any(other.text != text and not is_struck(other) for other in others)
    if column.type == "number":
        tally.currencies += [sign for sign in _CURRENCY_SIGN.findall(text)[:1] if sign not in tally.currencies]
    inner = [] if "text" in (locator.selector or "")[-7:] else read.select("*")[:8]
    kept = [part for part in inner if not (locator.without and part.closest(locator.without))]
    struck = {mark(part) for part in (read, *kept) if is_struck(part) and _DIGIT.search(part.text)}
    tally.struck += struck.difference(tally.struck)
