"""Holds a healed column's cells against the known rows. A reading that is right in most rows only is refused."""

import html
import math
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from turbohtml import Element

from gluecrawl.columns import Row
from gluecrawl.errors import MappingError
from gluecrawl.extract.cells import Reader
from gluecrawl.extract.config import Column
from gluecrawl.extract.values import converter
from gluecrawl.health import shapes
from gluecrawl.health.markup import mark, sources
from gluecrawl.health.usual import typed_values
from gluecrawl.mapper.heal.known import ADVICE, USUALLY_FILLED, Known, comparable
from gluecrawl.mapper.heal.prices import is_current_amount, is_sold_out
from gluecrawl.mapper.tallies import commonest
from gluecrawl.pages.page import Page
from gluecrawl.pages.text import inline_text

_WORD = re.compile(r"[^\W\d]{4}")  # longer than a currency's code


class Record(NamedTuple):
    page: Page
    node: Any  # an element, or a JSON value
    now: Row
    before: Row | None  # the known row that it is
    tail: Sequence[Element] = ()  # the siblings that belong to it


def check_cells(old: Column, new: Column, records: Sequence[Record], known: Known, new_rows: bool = False) -> None:
    checks = []
    if new != old or new_rows:
        checks += [_lost, _passed_over]
    elif not shapes.are_figures(known.values(old)):  # a figure may rightly move on to a field such as "previous"
        checks += [_passed_over]
    if new.selector != old.selector:
        checks += [_gained, _reworded, _out_of_turn]
    for check in checks:
        for fault in check(new, records, known):
            raise MappingError(f"Column '{new.name}' {fault}. {ADVICE}")


def _lost(column: Column, records: Sequence[Record], known: Known) -> Iterator[str]:
    """A selector that misses values reads something else, such as a picture's caption for a name."""
    fill = known.fill(column)
    if shapes.are_amounts(known.values(column)):
        records = [record for record in records if record.now[column.name] is not None or not is_sold_out(record.node)]
    had = [r.now[column.name] for r in records if r.before and r.before.get(column.name) is not None]
    gaps, expected = sum(record.now[column.name] is None for record in records), len(records) * (1 - fill)
    beyond_chance = fill >= USUALLY_FILLED and gaps > expected + 2 * math.sqrt(expected * fill)
    if beyond_chance or had.count(None) > 0.3 * len(had):
        yield "was found again in only some rows"


def _gained(column: Column, records: Sequence[Record], known: Known) -> Iterator[str]:
    """A selector that fills the few known gaps is wider than the old one. Only prices and counts come and go so."""
    if known.fill(column) >= USUALLY_FILLED and not shapes.are_amounts(known.values(column)):
        for record in records:
            if record.before and record.before.get(column.name) is None and (cell := record.now[column.name]):
                yield f"would now hold {str(cell)[:60]!r} in a row that had no such value"


def _out_of_turn(column: Column, records: Sequence[Record], known: Known) -> Iterator[str]:
    """In a row with an extra part, a loose selector finds that before the kind of element that it reads elsewhere."""
    if column.counted or column.type == "array" or column.join is not None:
        return
    found = [(r, row) for r in records for row in sources(column, Reader(r.page), [r.node]) if row]
    usual, share = commonest([mark(row[0].element) for _, row in found] or [""])
    for record, (read, *others) in found if share > 0.7 else ():
        is_proven = record.before and record.before.get(column.name) == record.now[column.name]
        is_odd = mark(read.element) != usual and any(mark(o.element) == usual and o.text != read.text for o in others)
        if is_odd and not is_proven:
            yield f"would hold {read.text[:60]!r}, which stands before the value in its row"


def _passed_over(column: Column, records: Sequence[Record], known: Known) -> Iterator[str]:
    """A value that its record still shows has not changed, so the column must give it."""
    is_price = is_current_amount(column, known)
    for record in records:
        old, new = (record.before or {}).get(column.name), record.now[column.name]
        if old is None or len(str(old)) < 4 or comparable(new) == comparable(old):  # a short value recurs by chance
            continue
        if not (is_price and _is_cut(old, new)) and _is_shown(old, column, record):
            yield f"would not give {old!r}, which its row still shows"


def _is_cut(old: Any, new: Any) -> bool:
    """A price that has fallen may rightly stand beside yesterday's."""
    number = converter("number")
    with suppress(ValueError):
        return bool(number(str(new)) < number(str(old)))
    return False


def _is_shown(value: Any, column: Column, record: Record) -> bool:
    """Whether a record holds a value: as an address, as an element's text, or within a longer text."""
    if not isinstance(record.node, Element):
        return False
    wholes = (record.node, *record.tail)
    elements = [element for whole in wholes for element in (whole, *whole.select("*"))]
    if shapes.kind(value) == "addresses":
        addresses = filter(None, (element.attr("href") or element.attr("src") for element in elements))
        return value in map(record.page.resolve, addresses)
    texts = {*(text for whole in wholes for text in whole.stripped_strings), *map(inline_text, elements)}
    if column.type == "text" and value not in (record.now[column.name] or ""):
        return any(re.search(rf"(?<!\w){re.escape(value)}(?!\w)", text) for text in texts)
    return value in typed_values(column, list(texts))


def _reworded(column: Column, records: Sequence[Record], known: Known) -> Iterator[str]:
    """A near copy of the value, such as a tooltip or a price with its label."""
    if column.type != "text":
        return
    bare_prices = all(shapes.kind(old) == "prices" and not _WORD.search(old) for old in known.values(column))
    before = {str(old) for row in known.rows if (old := row.get(column.name))}
    for cell in (cell for record in records if (cell := record.now[column.name]) and cell not in before):
        if (bare_prices and shapes.kind(cell) == "prices" and _WORD.search(cell)) or _is_spoilt_copy(cell, before):
            yield f"would now hold {cell[:60]!r}, which is not how it was written"


def _is_spoilt_copy(text: str, originals: Collection[str]) -> bool:
    """Escaped once too often, or cut short."""
    return any(shapes.is_cut_short(text, original) for original in originals) or html.unescape(text) in originals
