"""A column's text as a typed cell."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any, Literal

from msgspec import Struct

from gluecrawl.columns import ColumnType
from gluecrawl.extract.dates import date_reader
from gluecrawl.extract.numbers import Kind, number_reader

# A comma that groups thousands, or is the decimal mark of a price, parts nothing.
_LIST_COMMA = re.compile(r"(?<!\d),|,(?!\d{3}(?!\d)|\d\d,\d{3}(?!\d)|\d\d? ?[€%])")


class ValueFormat(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """What a column's samples settled about how it is written."""

    decimal: Literal[".", ","] | None = None  # None: the samples did not show it, so each cell must
    millions: bool = False  # "2m" is two million, not two metres
    kind: Kind | None = None  # with one, a remark that has a number in it is not read
    signed: bool = False  # (75) and 75- are negative
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    months: tuple[str, ...] = ()  # from January on, each month's spellings joined by "|"; English is always known
    past: bool = False  # a date without a year is not in the future
    language: str | None = None
    region: str | None = None  # settles a time zone's abbreviation that has several meanings


@lru_cache(maxsize=256)
def converter(type: ColumnType, format: ValueFormat | None = None) -> Callable[[str], Any]:
    """The function from a cell's text to its value. It raises ValueError rather than guess."""
    format = format or ValueFormat()
    if type == "number":
        return number_reader(format.decimal, format.language, format.millions, format.kind, format.signed)
    if type == "date":
        return date_reader(format.date_order, format.months, format.language, format.past, format.region)
    return str


def split_items(texts: Iterable[str], separator: str) -> list[str]:
    """The items of an array cell whose texts are lists themselves."""
    parts = (
        part for text in texts for part in (_LIST_COMMA.split(text) if separator == "," else text.split(separator))
    )
    return list(filter(None, map(str.strip, parts)))
