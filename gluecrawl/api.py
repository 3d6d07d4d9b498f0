"""Gluecrawl from Python. Each run has a process of its own, so it works in a notebook and any number of times."""

import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec

from gluecrawl import runner
from gluecrawl.columns import Columns
from gluecrawl.errors import GluecrawlError, UsageError
from gluecrawl.jobs.job import Job, describe, for_one_run
from gluecrawl.jobs.options import Kind
from gluecrawl.jobs.spec import RunSpec
from gluecrawl.store import items, jobs, runs, schedules
from gluecrawl.store.database import Database, connect, explain
from gluecrawl.store.publishing import check_outputs, plan_accept, summary

DatabasePath = str | os.PathLike[str] | None


class Run:
    """A finished run. `rows` and `pages` load all of it; iterate over the run to take one item at a time."""

    def __init__(self, database: Path, job: Job, stored: runs.Run, cached: bool) -> None:
        self._database, self._stored = database, stored
        self.id = stored.id
        self.job = job.name
        self.verdict = stored.verdict
        self.stop_reason = stored.stop_reason
        self.error = stored.error
        self.doubts = stored.doubts
        self.notes = stored.notes
        self.columns = [name for name, _ in stored.columns]
        self.cached = cached
        self.summary = summary(job, stored, cached)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        with _opened(self._database) as db:
            yield from map(msgspec.json.decode, items.texts(db, self._stored, as_output=True))

    @cached_property
    def rows(self) -> list[dict[str, Any]]:
        return list(self)

    @property
    def pages(self) -> list[dict[str, Any]]:
        return self.rows

    def __repr__(self) -> str:
        return f"<Run {self.summary}>"


class RunError(GluecrawlError):
    """The run's verdict is not ok. `run` is None only if no run could begin, as when the job is already running."""

    def __init__(self, message: str, run: Run | None = None) -> None:
        super().__init__(message)
        self.run = run


class FailedRunError(RunError):
    exit_code = 1


class PartialRunError(RunError):
    exit_code = 3


class StaleRunError(RunError):
    exit_code = 4


class UnsureRunError(RunError):
    """The mapping has doubts. Look at `run.rows` and `run.doubts`, then call `accept` or give examples."""

    exit_code = 5


def scrape(
    url: str | Iterable[str],
    goal: str | None = None,
    *,
    columns: Columns | None = None,
    name: str | None = None,
    db: DatabasePath = None,
    **options: Any,
) -> Run:
    """Get rows from one URL or several. The first call maps the site; the same call again replays that config."""
    return _ask("scrape", url, goal, columns, name, db, options)


def crawl(url: str | Iterable[str], *, name: str | None = None, db: DatabasePath = None, **options: Any) -> Run:
    """Crawl a site breadth-first to markdown, text or URLs."""
    return _ask("crawl", url, None, None, name, db, options)


def run(job: str | os.PathLike[str], *, db: DatabasePath = None, **options: Any) -> Run:
    """Run a job by its name, id or job file. The options hold for this run alone."""
    with _opened(db) as database:
        found = schedules.as_written(database, jobs.resolve(database, str(job)))
        given, urls = for_one_run(found, options)
        return _carry_out(database, found, RunSpec(db=str(database.path), job_id=found.id, options=given, urls=urls))


def accept(job: str | os.PathLike[str], *, db: DatabasePath = None) -> Run:
    """Take a job's latest run, unsure or partial, as it is, and write its output. Nothing is fetched."""
    with _opened(db) as database:
        found = jobs.resolve(database, str(job))
        return _carry_out(database, found, plan_accept(database, found))


@contextmanager
def _opened(path: DatabasePath) -> Iterator[Database]:
    try:
        with closing(connect(path)) as db:
            yield db
    except sqlite3.DatabaseError as error:
        raise explain(error) from None


def _ask(
    kind: Kind,
    url: str | Iterable[str],
    goal: str | None,
    columns: Columns | None,
    name: str | None,
    db: DatabasePath,
    values: dict[str, Any],
) -> Run:
    target, options = describe(kind, [url] if isinstance(url, str) else url, goal, columns, values)
    check_outputs(kind, options)
    with _opened(db) as database:
        job = jobs.reuse_or_create(database, target, options, name)
        return _carry_out(database, job, RunSpec(db=str(database.path), job_id=job.id, options=options, use_cache=True))


def _carry_out(db: Database, job: Job, spec: RunSpec) -> Run:
    result = runner.run_apart(spec)
    if result.exit_code == UsageError.exit_code:
        raise UsageError(result.error)
    stored = runs.get(db, result.run_id) if result.run_id else None
    finished = Run(db.path, job, stored, result.cached) if stored else None
    if finished and not result.exit_code:
        return finished
    error = {3: PartialRunError, 4: StaleRunError, 5: UnsureRunError}.get(result.exit_code, FailedRunError)
    otherwise = result.notes[-1] if stored and stored.verdict == "ok" and result.notes else "The run was interrupted."
    raise error(result.error or (stored and stored.problem) or otherwise, finished)
