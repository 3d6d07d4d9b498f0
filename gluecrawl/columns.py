"""What a person wants from a site: a goal or named columns."""

import re
from collections.abc import Iterable, Mapping
from typing import Any, Literal, get_args

import msgspec
from msgspec import Struct

from gluecrawl.errors import UsageError

MAX_COLUMNS = 200
MAX_NAME_LENGTH = 100
RESERVED_NAMES = ("_url", "_page", "_position", "_run_time")

ColumnType = Literal["text", "number", "array", "url", "date"]
DateOrder = Literal["dmy", "mdy"]
# Cells are plain JSON: str, int, float, a list of str, or None. A date is its ISO 8601 text.
Row = dict[str, Any]


class WantedColumn(Struct, frozen=True, omit_defaults=True):
    name: str
    type: ColumnType = "text"
    optional: bool = False


class Wanted(Struct, frozen=True, kw_only=True, omit_defaults=True):
    goal: str | None = None
    columns: tuple[WantedColumn, ...] = ()
    examples: dict[str, str] = {}  # column name -> a value seen on the page
    date_order: DateOrder | None = None
    also: tuple[str, ...] = ()  # columns that the goal filters by, but does not list


Columns = str | Iterable[str | Mapping[str, Any] | WantedColumn]


def parse_columns(columns: Columns) -> tuple[WantedColumn, ...]:
    """Read `name,price:number,isbn?`, a list of such words or of tables, or a mapping of names to types."""
    if isinstance(columns, str):
        columns = [bare for word in re.split(r"[,;|\t\n]", _unwrapped(columns)) if (bare := _unwrapped(word))]
    elif isinstance(columns, Mapping):
        columns = [{"name": name, "type": type_} for name, type_ in columns.items()]
    parsed = tuple(_parse_column(column) for column in columns)
    if len(parsed) > MAX_COLUMNS:
        raise UsageError(f"A job can have at most {MAX_COLUMNS} columns.")
    seen = set()
    for column in parsed:
        if not (column.name.strip() and column.name.isprintable() and len(column.name) <= MAX_NAME_LENGTH):
            raise UsageError(f"A column's name must be 1 to {MAX_NAME_LENGTH} printable characters.")
        if column.name.casefold() in RESERVED_NAMES:
            raise UsageError(f"Exports add a column {column.name!r} of their own. Choose another name.")
        if column.name.casefold() in seen:
            raise UsageError(f"The column {column.name!r} is named twice. Give each column its own name.")
        seen.add(column.name.casefold())
    return parsed


def _unwrapped(text: str) -> str:
    """As it is pasted from code: ["name", "price"]."""
    wrapped = re.fullmatch(r"""\[([^\[\]]*)\]|"([^"]*)"|'([^']*)'""", text.strip())
    return wrapped[wrapped.lastindex or 0] if wrapped else text.strip()


def _parse_column(column: str | Mapping[str, Any] | WantedColumn) -> WantedColumn:
    if isinstance(column, WantedColumn):
        return column
    if isinstance(column, str):
        name, _, type_ = (part.strip() for part in column.partition(":"))
        optional = name.endswith("?") or type_.endswith("?")
        column = {"name": name.rstrip("? "), "type": type_.rstrip("? ").lower() or "text", "optional": optional}
    keys = WantedColumn.__struct_fields__
    if isinstance(column, Mapping) and (unknown := [key for key in column if key not in keys]):
        raise UsageError(f"A column has no key {unknown[0]!r}. Use: {', '.join(keys)}.")
    try:
        return msgspec.convert(column, WantedColumn)
    except msgspec.ValidationError as error:
        types = ", ".join(get_args(ColumnType))
        raise UsageError(f"A column needs a name, and may have one of the types {types}. {error}.") from None
