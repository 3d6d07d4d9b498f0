"""Looks at the elements behind the rows and cells, for changes that leave plausible but wrong values."""

import re
from collections.abc import Iterable, Sequence
from itertools import filterfalse, islice
from typing import TYPE_CHECKING

from turbohtml import Element

from gluecrawl.extraction.health import shapes
from gluecrawl.extraction.health.markup import Source, goes_by_place, is_struck, mark, run_tails, sources, struck_parts
from gluecrawl.extraction.health.strays import strays, unit_of
from gluecrawl.extraction.health.tally import FIRST_ROWS, LONGEST_VALUE, MOST_PARTS, ColumnTally, Tally
from gluecrawl.pages.page import Page

if TYPE_CHECKING:
    from gluecrawl.extraction.cells import Locator, Reader
    from gluecrawl.extraction.config import Column, Config

_MOST_EXAMPLES = 24
_CURRENCY_SIGN = re.compile(r"[$£€¥₹₽₩₺]")
_EXCLUSION = re.compile(r"(?::not\((?:[^()]|\([^()]*\))*\))+$")
_AMOUNT = re.compile(r"[$£€¥₹₽₩₺]|\d[.,]\d|^\W*\w{0,3}\W*\d+\W*\w{0,3}\W*$")


def inspect_rows(config: "Config", page: Page, tally: Tally, lacking: list[list[int]]) -> None:
    """`lacking` has, for each column with gaps, the places of the rows that lack it."""
    records = config.records(page)
    rows = records if len(records) == tally.rows else config.row_records(page)  # a record with no cell is no row
    tails = run_tails(config, records)
    sizes = {record: len(record.select("*")) + len(tails.get(record, ())) for record in records}

    def examples(among: Iterable[Element]) -> list[Element]:
        """Records with as many elements are taken to be built alike, so one of each size stands for the rest."""
        return list({sizes[record]: record for record in among}.values())[:_MOST_EXAMPLES]

    columns = [column for column in config.columns if column.name in tally.columns]
    typical = examples(records)
    inspect_cells(columns, page, records, typical, tally)
    gappy = [row for places in lacking for row in examples(rows[at] for at in places)]
    tally.blanks = len(records) - len(rows)
    gappy += examples(filterfalse(set(rows).__contains__, records)) if tally.blanks else []
    shown = [node for record in dict.fromkeys([*gappy, *typical]) for node in (record, *tails.get(record, ()))]
    tally.parts = dict(islice(_parts(shown).items(), MOST_PARTS))
    if any(column.header or goes_by_place(column) for column in columns):
        pieces = (text for record in records[:FIRST_ROWS] for text in islice(record.stripped_strings, 30))
        tally.pieces = [text[:LONGEST_VALUE] for text in pieces]
    holders = [node for node in islice(unit_of(records[0]).ancestors, 2) if isinstance(node, Element)]
    tally.places = [" ".join(f"{mark(holder)}#{holder.attr('id') or ''}" for holder in holders)]
    tally.scattered = rows[0].parent != rows[-1].parent and _chain(rows[0]) != _chain(rows[-1])
    tally.strays = len(strays(config, rows))
    if lacking and (wider := _EXCLUSION.sub("", config.row_selector)) != config.row_selector:
        tally.excludes_nothing = len(page.document.select(wider)) == len(records)


def _chain(record: Element) -> list[str]:
    return [node.tag for node in record.ancestors if isinstance(node, Element)]


def _parts(records: Iterable[Element]) -> dict[str, str]:
    parts: dict[str, str] = {}
    for record in records:
        for element in (record, *record.select("[class]")):
            if (name := mark(element)) not in parts:
                text = (
                    " ".join(element.text[: 10 * LONGEST_VALUE].split()) or element.attr("src") or element.attr("href")
                )
                if text:
                    parts[name] = text[:LONGEST_VALUE]
    return parts


def inspect_cells(
    columns: Sequence["Column"], page: Page, records: list[Element], typical: list[Element], tally: Tally
) -> None:
    from gluecrawl.extraction.cells import Reader

    reader = Reader(page)
    for column in columns:
        if column.data or column.type == "array" or column.join is not None:
            continue
        counts, rows = tally.columns[column.name], typical
        if len(records) > len(typical) and shapes.are_amounts(counts.values[:3]):  # one row's second price matters
            rows = list(dict.fromkeys([*typical, *_crowded(column, reader, records)]))
        for found in filter(None, sources(column, reader, rows)):
            _inspect_cell(column, found, counts)


def _crowded(locator: "Locator", reader: "Reader", records: list[Element]) -> list[Element]:
    """The records in which a locator has several matches."""
    found = [record for record, row in zip(records, reader.matches(locator, records), strict=True) if len(row) > 1]
    return found + (_crowded(locator.fallback, reader, records) if locator.fallback else [])


def _inspect_cell(column: "Column", found: list[Source], tally: ColumnTally) -> None:
    read, *others = found
    tally.selector, tally.matches = column.selector, max(tally.matches, len(found))
    if (name := mark(read.element)) not in tally.marks:
        tally.marks.append(name)
        if (follower := next((n for n in read.element.next_siblings if isinstance(n, Element)), None)) is not None:
            tally.followers[name] = mark(follower)
    tally.fewest = min(tally.fewest or len(found), len(found))
    rivals = [other.element for other in others if other.text != read.text]
    if column.type != "number" and (column.type != "text" or len(read.text) > 60 or not _AMOUNT.search(read.text)):
        nested = {read.element, *read.element.ancestors}
        tally.rivalled += any(rival not in nested and read.element not in rival.ancestors for rival in rivals)
        return
    tally.rivalled += not all(map(is_struck, rivals))
    if column.type == "number":
        signs = _CURRENCY_SIGN.findall(read.element.text)[:1]
        tally.currencies += [sign for sign in signs if sign not in tally.currencies]
    tally.struck += set(map(mark, struck_parts(read))).difference(tally.struck)
