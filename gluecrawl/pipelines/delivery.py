"""Sending a good run to its destination: a table in a database, or a file in one of Scrapy's feed storages.

That follows the verdict, so a run whose delivery fails is still stored, and `export` can send it again.
"""

import shlex
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from itertools import islice
from typing import TYPE_CHECKING, Any

from gluecrawl.environment import project_here
from gluecrawl.errors import GluecrawlError, UsageError
from gluecrawl.exports.data import ExportOptions, Pages, Table, as_table, spooled
from gluecrawl.exports.targets import check_destination
from gluecrawl.exports.write import stream
from gluecrawl.jobs.destinations import is_database, masked, revealed
from gluecrawl.jobs.job import Job
from gluecrawl.jobs.options import Kind, Options
from gluecrawl.jobs.spec import Result
from gluecrawl.settings import scrapy_settings
from gluecrawl.store import runs
from gluecrawl.store.database import Database
from gluecrawl.store.publishing import STDOUT, Output, data_of, export_options
from gluecrawl.store.runs import Run, Verdict

if TYPE_CHECKING:
    from scrapy import Spider

    from gluecrawl.exports.sql import SqlTable
    from gluecrawl.pipelines.storages import FeedStorage

KEY_SAMPLE_ROWS = 20_000


class Destination(Output):
    is_remote = True

    def __init__(self, url: str, options: ExportOptions, spider: "Spider", feed: dict[str, Any] | None = None) -> None:
        super().__init__(masked(url), options)
        self._url = revealed(url).replace("%(time)s", f"{datetime.now(UTC):%Y-%m-%dT%H-%M-%S+00-00}")
        self._spider, self._feed = spider, feed or {}

    def check(self, kind: Kind, options: Options) -> None:
        check_destination(self._url, kind, self.options)
        try:
            (self._table() if is_database(self._url) else self._storage()).check()
        except GluecrawlError as error:
            raise UsageError(str(error)) from None

    def check_columns(self, names: Sequence[str]) -> None:
        try:
            if is_database(self._url):
                self._table().check(names, self.options.key)
        except GluecrawlError as error:
            raise UsageError(str(error)) from None

    def write(self, data: Table | Pages, verdict: Verdict = "ok") -> list[str]:
        format_ = check_destination(self._url, "scrape" if isinstance(data, Table) else "crawl", self.options)
        if not is_database(self._url):
            return self.write_chunks(stream(data, format_, self.options))
        key = self._table().upsert(as_table(data), self.options.key, guess_key)
        return [f"{self.path} (key: {', '.join(key)})" if key else self.path]

    def write_chunks(self, chunks: Iterable[bytes]) -> list[str]:
        self._storage().store(chunks)
        return [masked(self._url)]

    def _table(self) -> "SqlTable":
        from gluecrawl.exports.sql import SqlTable

        return SqlTable(self._url)

    def _storage(self) -> "FeedStorage":
        from gluecrawl.pipelines.storages import FeedStorage

        return FeedStorage(self._url, self._spider, self._feed)


def destination_of(job: Job, options: Options) -> Destination:
    """For when no spider runs. The job's project may hold the storage's settings."""
    from gluecrawl.pipelines.storages import idle_spider

    spider = idle_spider(scrapy_settings(job.project or project_here()))
    return Destination(options.output or "", export_options(options), spider)


def deliver(db: Database, job: Job, run: Run, result: Result, outputs: Sequence[Output]) -> None:
    """To those of `outputs` that are no local files. `result` hears of it."""
    # A workflow takes an unsure run's rows, since it cannot answer doubts.
    if not (run.verdict == "ok" or (run.verdict == "unsure" and run.completed and job.origin != "local")):
        return
    try:
        for output in outputs if run.verdict == "ok" else []:
            if output.is_remote:
                result.written += output.write(data_of(db, job, run, run.options.with_source), "ok")
    except GluecrawlError as error:
        command = f"gluecrawl export {shlex.quote(job.name)}{' --only-new' * run.options.only_new} -o URL"
        result.exit_code, result.error = 1, f"{error} The run is stored: send it with `{command}`."
        runs.update(db, run, notes=[*run.notes, "The run was not delivered to its destination."], send_error=str(error))
    else:  # a look at a job that has an output of its own must not use up its new rows
        runs.update(db, run, delivered=bool(outputs) or job.options.output in (None, STDOUT))


def guess_key(table: Table) -> list[str]:
    from gluecrawl.store.diff_rows import strict_key

    with spooled(Table(table.name, table.columns, islice(table.rows, KEY_SAMPLE_ROWS))) as sample:
        return strict_key(table.columns, sample)
