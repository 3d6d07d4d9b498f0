"""What the last good run read from each page, to use again when the page answers "not modified"."""

from typing import NamedTuple

from gluecrawl.store.database import Database, id_range
from gluecrawl.store.runs import Run


class Kept(NamedTuple):
    reading: bytes
    item: str | None
    status: int


def keep(db: Database, visit: int, etag: str | None, modified: str | None, reading: bytes, item: int | None) -> None:
    """`item` points to a crawled page, which is large and already stored."""
    db.execute("REPLACE INTO readings VALUES (?, ?, ?, ?, ?)", (visit, etag, modified, reading, item))


def validators(db: Database, run: Run, key: str) -> tuple[str | None, str | None] | None:
    sql = "SELECT etag, modified FROM visits JOIN readings USING (id) WHERE run = ? AND key = ?"
    found: tuple[str | None, str | None] | None = db.execute(sql, (run.number, key)).fetchone()
    return found


def recall(db: Database, run: Run, key: str) -> Kept | None:
    row = db.execute(
        "SELECT reading, coalesce((SELECT data FROM extracted WHERE id = item), "
        "(SELECT data FROM items WHERE id = item)), status FROM visits JOIN readings USING (id) "
        "WHERE run = ? AND key = ?",
        (run.number, key),
    ).fetchone()
    return Kept._make(row) if row else None


def forget(db: Database, run: Run) -> None:
    db.execute("DELETE FROM readings WHERE id BETWEEN ? AND ?", id_range(run.number))
