"""The rows that a heal may take as the truth about each column."""

import msgspec

from gluecrawl.columns import Row
from gluecrawl.extract.config import Column, Config, load_config
from gluecrawl.jobs.job import Job
from gluecrawl.store import configs, items, runs, snapshots
from gluecrawl.store.database import Database

MOST_ROWS = 500


def known_rows(db: Database, job: Job, config: Config) -> list[Row]:
    """Those of the last good run, unless a person has since changed what a column reads: they would undo that."""
    for run in runs.good_runs(db, job):
        rows = [msgspec.json.decode(row) for row in items.texts(db, run, limit=MOST_ROWS)]
        if all(stored.reason == "healed" for stored in configs.versions(db, job)[: _versions_since(job, run)]):
            return rows
        old_names = {
            _reading(old): old.name for old in load_config(configs.get(db, job, run.config_version).config).columns
        }
        names = {column.name: old_names.get(_reading(column)) for column in config.columns}
        if all(names.values()):  # columns were only renamed or dropped
            return [{name: row.get(old) for name, old in names.items()} for row in rows]
    return _from_snapshot(db, job, config)


def _versions_since(job: Job, run: runs.Run) -> int:
    return (job.config_version or 0) - (run.config_version or 0)


def _reading(column: Column) -> bytes:
    """Equal for columns that give the same cells."""
    return msgspec.json.encode(msgspec.structs.replace(column, name="", fill=0.0, samples=[], doubt=None))


def _from_snapshot(db: Database, job: Job, config: Config) -> list[Row]:
    """The rows that the person saw while correcting. With none, a heal goes by each column's samples."""
    page = snapshots.page_with_rows(db, job)
    if page is None or any(column.source == "detail" for column in config.columns):
        return []
    rows = config.rows(page)
    is_whole = all(any(row[c.name] is not None for row in rows) for c in config.columns if c.selector)
    return rows[:MOST_ROWS] if is_whole else []
