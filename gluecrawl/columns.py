"""What a person wants from a site: a goal or named columns."""

from typing import Any, Literal

from msgspec import Struct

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
