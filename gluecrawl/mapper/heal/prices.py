"""Tells a current price from an old one that was put before it."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from msgspec import structs
from turbohtml import Element

from gluecrawl.columns import Row
from gluecrawl.extract.config import Column
from gluecrawl.extract.values import converter
from gluecrawl.health import shapes
from gluecrawl.health.excuses import excuses_in
from gluecrawl.health.markup import (
    STRUCK_NAME,
    Source,
    is_struck,
    mark,
    names_old_value,
    sources,
    struck_parts,
)
from gluecrawl.mapper.candidates import RecordSet
from gluecrawl.mapper.fields.traits import STRUCK
from gluecrawl.mapper.heal.known import USUALLY_FILLED, Known
from gluecrawl.mapper.language.shapes import MONEY
from gluecrawl.pages.money import SYMBOL

_LAST_AMOUNT = rf"({SYMBOL} ?\d[\d.,]*|\d[\d.,]* ?{SYMBOL})\D*$"
_DEEPEST_CUT = 0.1  # a far lower amount beside a price is a unit price or a rate


def is_current_amount(column: Column, known: Known) -> bool:
    """Whether a column holds prices or the like, and not the old prices that some rows show."""
    is_optional = column.fill < USUALLY_FILLED and any(row.get(column.name) is not None for row in known.rows)
    is_amount = column.type == "number" or shapes.are_amounts(known.values(column))
    return is_amount and not (is_optional or names_old_value(column))


def is_sold_out(record: Any) -> bool:
    """Whether a record has no price, and says why."""
    texts = list(record.stripped_strings) if isinstance(record, Element) else []
    return any(excuses_in(text) for text in texts if len(text) < 40) and "prices" not in map(shapes.kind, texts)


def struck_css(records: RecordSet) -> str:
    """CSS for whatever marks a value as old in these records."""
    classes = {
        f".{name}": None
        for sample in records.samples
        for record in sample.records
        for element in record.select("[class]")
        for name in (element.attr("class") or "").split()
        if STRUCK_NAME.search(name) and re.fullmatch(r"[A-Za-z][\w-]*", name) and len(element.text.strip()) < 40
    }
    return ", ".join(dict.fromkeys([*STRUCK.split(", "), *classes]))


def current_variants(column: Column, struck: str) -> Iterator[Column]:
    """The column without what is struck out, and reading the later of two prices."""
    fallback = column.fallback and structs.replace(column.fallback, without=_either(column.fallback.without, struck))
    column = structs.replace(column, without=_either(column.without, struck), fallback=fallback)
    yield column
    if re.fullmatch(r"[\w.-]+", selector := column.selector or ""):
        yield structs.replace(column, selector=f"{selector}:not(:has(~ {selector}))")
    if column.pattern is None:
        yield structs.replace(column, pattern=_LAST_AMOUNT)


def _either(css: str | None, more: str) -> str:
    return ", ".join(dict.fromkeys(", ".join(filter(None, (css, more))).split(", ")))


def _read(column: Column, records: RecordSet) -> Iterator[list[Source]]:
    return (row[:1] for sample in records.samples for row in sources(column, sample.reader, sample.records))


def reads_struck(column: Column, records: RecordSet) -> bool:
    return any(struck_parts(source) for row in _read(column, records) for source in row)


def precedes_lower_price(column: Column, records: RecordSet, rows: Sequence[Row | None]) -> bool:
    """Whether in some row a lower price follows the one that is read, in its element or in one like it.

    `rows` are the known ones. A price that another of their columns held is no news.
    """
    number = converter("number", column.format)
    pairs = zip(_read(column, records), rows, strict=True)
    for (text, element, _), before in ((source, row or {}) for found, row in pairs for source in found):
        after = " ".join(element.text.split()).partition(text)[2]
        twin = next((node for node in element.next_siblings if node.text.strip()), None)
        if isinstance(twin, Element) and element.tag != "td" and _are_alike(element, twin) and not is_struck(twin):
            after += f" {twin.text}"
        own, lower = re.search(MONEY, text), re.search(MONEY, after[:40])
        with suppress(ValueError, ZeroDivisionError):
            if lower and _DEEPEST_CUT < number(lower[0]) / number(own[0] if own else text) < 1:
                others = [cell for name, cell in before.items() if name != column.name]
                if lower[0] not in others and number(lower[0]) not in others:
                    return True
    return False


def _are_alike(element: Element, other: Element) -> bool:
    return mark(element).startswith(mark(other)) or mark(other).startswith(mark(element))
