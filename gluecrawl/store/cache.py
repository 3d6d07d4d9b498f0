"""The daily cache: which run answers a crawl that was already made today."""

from gluecrawl.store import runs
from gluecrawl.store.database import Database, now
from gluecrawl.store.runs import Run


def lookup(db: Database, key: str) -> Run | None:
    found = runs.select(db, "WHERE number = (SELECT run FROM cache WHERE key = ? AND day = ?)", key, now()[:10])
    return found[0] if found else None


def remember(db: Database, key: str, run: Run) -> None:
    with db.transaction():
        db.execute("REPLACE INTO cache VALUES (?, ?, ?)", (key, (run.started_at or now())[:10], run.number))
        db.execute("DELETE FROM cache WHERE day < ?", [now()[:10]])


def forget(db: Database, key: str) -> None:
    db.execute("DELETE FROM cache WHERE key = ?", [key])
