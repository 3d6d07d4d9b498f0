"""What earlier runs know: which pages were there, and the rows that a heal may take as the truth about each column."""

from functools import cached_property
from typing import TYPE_CHECKING

import msgspec

from gluecrawl.columns import Row
from gluecrawl.crawling.progress import Progress, load_progress
from gluecrawl.jobs.job import Job
from gluecrawl.store import configs, items, runs
from gluecrawl.store.database import Database
from gluecrawl.store.frontier import Frontier
from gluecrawl.store.runs import Run

if TYPE_CHECKING:
    from gluecrawl.extract.config import Column, Config

KNOWN_ROWS = 500


class Earlier:
    """The last good run, against which a page that has quietly gone can be told from one that was never there."""

    def __init__(self, db: Database, run: Run) -> None:
        self.db, self.run = db, run
        self._frontier = Frontier(db, run)

    @cached_property
    def progress(self) -> Progress:
        return load_progress(self.db, self.run) or Progress()

    def read_at(self, key: str) -> str | None:
        """Where this request landed, if it gave a page or rows."""
        return self._frontier.read_at(key)

    def way_on(self, key: str) -> tuple[bool, str | None]:
        return self._frontier.way_on(key)

    def had_most_of(self, rows: list[str]) -> bool:
        """By their first cells, since prices and the like may have changed."""
        known = set(map(_first_cell, items.as_extracted(self.db, self.run, limit=KNOWN_ROWS)))
        return 2 * sum(_first_cell(row) in known for row in rows) > len(rows)


def last_good(db: Database, job: Job, run: Run) -> Earlier | None:
    return next((Earlier(db, good) for good in runs.good_runs(db, job, like=run, unsure_too=True)), None)


def _first_cell(row: str) -> str:
    return str(next(iter(msgspec.json.decode(row).values())))


def known_rows(db: Database, job: Job, config: "Config", part: Run | None = None) -> list[Row]:
    """Those of the last good run, unless a person has since changed what a column reads: they would undo that."""
    from gluecrawl.extract.config import load_config  # a crawl has no use for it

    for run in runs.good_runs(db, job, like=part, unsure_too=True):
        rows = [msgspec.json.decode(row) for row in items.as_extracted(db, run, limit=KNOWN_ROWS)]
        if all(stored.reason == "healed" for stored in configs.versions(db, job)[: _versions_since(job, run)]):
            return rows
        old_names = {
            _reading(old): old.name for old in load_config(configs.get(db, job, run.config_version).config).columns
        }
        names = {column.name: old_names.get(_reading(column)) for column in config.columns}
        if all(names.values()):  # columns were only renamed or dropped
            return [{name: row.get(old) for name, old in names.items()} for row in rows]
    return [] if part else _from_snapshot(db, job, config)


def _versions_since(job: Job, run: runs.Run) -> int:
    return (job.config_version or 0) - (run.config_version or 0)


def _reading(column: "Column") -> bytes:
    """Equal for columns that give the same cells."""
    return msgspec.json.encode(msgspec.structs.replace(column, name="", fill=0.0, samples=[], doubt=None))


def _from_snapshot(db: Database, job: Job, config: "Config") -> list[Row]:
    """The rows that the person saw while correcting. With none, a heal goes by each column's samples."""
    from gluecrawl.store import snapshots

    page = snapshots.page(db, job, "data") or snapshots.page(db, job, "listing")
    if page is None or any(column.source == "detail" for column in config.columns):
        return []
    rows = config.rows(page)
    is_whole = all(any(row[c.name] is not None for row in rows) for c in config.columns if c.selector)
    return rows[:KNOWN_ROWS] if is_whole else []
