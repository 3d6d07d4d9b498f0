"""Searching and sorting a run's items. What a person types is only ever a bound value."""

from array import array
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from gluecrawl.exports.data import json_text
from gluecrawl.store.database import Database, id_range
from gluecrawl.store.runs import Run

JSON_SIGNS = frozenset('"\\{}[]:,')


def places(
    db: Database,
    run: Run,
    search: str = "",
    column: str | None = None,
    descending: bool = False,
    only_new: bool = False,
) -> "array[int]":
    """Where in the run the items are that hold this text in a value, ordered by the column, empty cells last."""
    values: dict[str, Any] = dict(zip(("first", "last"), id_range(run.number), strict=True))
    sql = "SELECT id - :first FROM items WHERE id BETWEEN :first AND :last"
    if only_new:
        sql += " AND id IN new_items"
    if search:
        operator, pattern = ("LIKE {} ESCAPE '\\'", _like) if search.isascii() else ("GLOB {}", _glob)
        values |= {"in_json": pattern(json_text(search)[1:-1]), "in_value": pattern(search)}
        sql += f" AND data {operator.format(':in_json')}"
        if _may_match_structure(run, search):  # parsing costs several times as much as scanning
            sql += f" AND EXISTS (SELECT 1 FROM json_tree(data) WHERE atom {operator.format(':in_value')})"
    if column is not None:
        values |= {"name": column, "path": f'$."{column}"'}
        cell = "json_extract(data, :path)"
        if '"' in column or "\\" in column:  # which a JSON path cannot hold
            cell = "(SELECT value FROM json_each(data) WHERE key = :name)"
        sql += f" ORDER BY {cell} COLLATE NOCASE {'DESC' if descending else 'ASC'} NULLS LAST"
    return array("I", (place for (place,) in db.execute(sql, values)))


def texts_at(db: Database, run: Run, wanted: Iterable[int]) -> Iterator[str]:
    first = id_range(run.number)[0]
    return filter(None, (db.value("SELECT data FROM items WHERE id = ?", first + place) for place in wanted))


def items_at(db: Database, run: Run, wanted: Iterable[int]) -> list[dict[str, Any]]:
    return [msgspec.json.decode(text) for text in texts_at(db, run, wanted)]


def addresses(db: Database, run: Run) -> list[tuple[str, bool]]:
    """For each page of a crawl, in order: its address, and whether it was read."""
    sql = "SELECT url, state = 'read' FROM items JOIN visits ON visits.id = visit WHERE items.id BETWEEN ? AND ?"
    return db.execute(f"{sql} ORDER BY items.id", id_range(run.number)).fetchall()


def _may_match_structure(run: Run, search: str) -> bool:
    words = ["null", *(name.lower() for name, _ in run.columns)]
    return not run.columns or not JSON_SIGNS.isdisjoint(search) or any(search.lower() in word for word in words)


def _like(text: str) -> str:
    return "%" + "".join(f"\\{char}" if char in "\\%_" else char for char in text) + "%"


def _glob(text: str) -> str:
    """LIKE ignores the case of ASCII letters only."""

    def either_case(char: str) -> str:
        cases = {case for case in (char, char.lower(), char.upper()) if len(case) == 1}
        return f"[{''.join(cases)}]" if len(cases) > 1 or char in "*?[" else char

    return "*" + "".join(map(either_case, text)) + "*"
