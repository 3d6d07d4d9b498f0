"""A run's rows in portions that fit a context window."""

from typing import Any

import msgspec

from gluecrawl.exports.data import json_text
from gluecrawl.store import items
from gluecrawl.store.database import Database
from gluecrawl.store.runs import Run

SHORTEST_PART = 50


def portion(db: Database, run: Run, offset: int, limit: int | None, room: int, skip: int = 0) -> dict[str, Any]:
    """Rows from `offset` that fill about `room` characters, and the arguments of get_rows that give the next ones."""
    rows: list[dict[str, Any]] = []
    for text in items.texts(db, run, offset, limit, as_output=True):
        row = msgspec.json.decode(text)
        if not run.columns:
            row.pop("links", None)  # a page's links can be longer than its text
        size = len(json_text(row)) + 1
        if not rows and (size > room or skip):
            part, rest = _part_of(row, room, skip)
            if rest:
                return {"rows": [part], "row_is_cut": True, "next": {"run_id": run.id, "offset": offset, "skip": rest}}
            rows.append(part)
            break
        if size > room:
            break
        rows.append(row)
        room -= size
    following = offset + len(rows)
    return {"rows": rows} | ({"next": {"run_id": run.id, "offset": following}} if following < run.output_count else {})


def _part_of(row: dict[str, Any], room: int, skip: int) -> tuple[dict[str, Any], int | None]:
    """A stretch of each long cell, and where the next begins if there is one. Short cells come with the first."""
    texts = {name: cell if isinstance(cell, str) else json_text(cell) for name, cell in row.items()}
    long = {name: text for name, text in texts.items() if len(text) > max(room // len(row), SHORTEST_PART)}
    short = {name: cell for name, cell in row.items() if name not in long}
    end = skip + max((room - len(json_text(short))) // max(len(long), 1), SHORTEST_PART)
    more = any(len(text) > end for text in long.values())
    part = {name: text[skip:end] for name, text in long.items()}
    return part if skip else row | part, end if more else None
