"""The last good run, against which a page that has quietly gone can be told from one that was never there."""

from functools import cached_property

import msgspec

from gluecrawl.crawling.progress import Progress, load_progress
from gluecrawl.jobs.job import Job
from gluecrawl.store import items, runs
from gluecrawl.store.database import Database
from gluecrawl.store.frontier import Frontier
from gluecrawl.store.runs import Run

KNOWN_ROWS = 500


class Earlier:
    def __init__(self, db: Database, run: Run) -> None:
        self.db, self.run = db, run
        self._frontier = Frontier(db, run)

    @cached_property
    def progress(self) -> Progress:
        return load_progress(self.db, self.run) or Progress()

    def read_at(self, key: str) -> str | None:
        """Where this request landed, if it gave a page or rows."""
        return self._frontier.read_at(key)

    def had_most_of(self, rows: list[str]) -> bool:
        """By their first cells, since prices and the like may have changed."""
        known = set(map(_first_cell, items.texts(self.db, self.run, limit=KNOWN_ROWS)))
        return 2 * sum(_first_cell(row) in known for row in rows) > len(rows)


def last_good(db: Database, job: Job, run: Run) -> Earlier | None:
    return next((Earlier(db, good) for good in runs.good_runs(db, job, like=run)), None)


def _first_cell(row: str) -> str:
    return str(next(iter(msgspec.json.decode(row).values())))
