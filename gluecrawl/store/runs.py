"""Runs: one execution of a job each, from pending to a verdict."""

import uuid
from typing import Any, Literal

from msgspec import Struct

from gluecrawl.columns import ColumnType
from gluecrawl.errors import BusyError, UnknownError
from gluecrawl.jobs.job import Job
from gluecrawl.jobs.options import Options
from gluecrawl.store import locks
from gluecrawl.store.database import Database, id_range, now

Verdict = Literal["ok", "failed", "partial", "stale", "unsure"]
# A run is interrupted when its process no longer holds the job's lease. The next holder stores that.
State = Literal["pending", "running", "interrupted", "finished", "part"]
EXIT_CODES: dict[Verdict | None, int] = {"ok": 0, "failed": 1, None: 1, "partial": 3, "stale": 4, "unsure": 5}
WITH_ROWS = ("ok", "partial", "unsure")  # the verdicts whose rows are handed over

RAN_OUT = "ran out of links"
PAGE_LIMIT = "page limit"
DEPTH_LIMIT = "depth limit"
CAUGHT_UP = "known rows"
CHUNK_COLUMNS: list[tuple[str, ColumnType]] = [
    ("url", "url"),
    ("id", "text"),
    ("headings", "array"),
    ("markdown", "text"),
    ("hash", "text"),
]


class Run(Struct, kw_only=True):
    number: int
    id: str
    job_id: str
    state: State
    part_of: int | None  # the number of the run for which it reads one of several sites
    queued: bool  # the service's queue starts it, and starts it again after a crash
    cancelled: bool
    options: Options
    shape: str  # equal for runs that asked for the same thing, page limit apart
    config_version: int | None
    columns: list[tuple[str, ColumnType]]
    verdict: Verdict | None
    stop_reason: str | None
    error: str | None
    notes: list[str]
    causes: dict[str, float]  # why it is partial, as `Findings.causes` has it
    doubts: list[str]  # of its mapping, which nobody had answered
    feeds: dict[str, Any]  # those that `scrapy crawl` was given, to be written if the run is accepted
    untold: bool  # no notice has had its changes yet
    send_error: str | None  # why its delivery or its notice failed
    item_count: int  # rows of a scrape, pages of a crawl
    extracted_count: int | None  # how many there were before pipelines changed or dropped any
    new_count: int | None  # of a run that outputs only what is new
    delivered: bool  # its rows have reached the job's output, so they are no longer new
    page_count: int  # listing pages of a scrape, pages of a crawl
    detail_count: int
    lost_count: int
    input_tokens: int
    output_tokens: int
    created_at: str
    started_at: str | None
    finished_at: str | None

    @property
    def has_chunks(self) -> bool:
        """Then its items are rows, though it is a crawl, and its pages are set aside as the extracted ones."""
        return bool(self.options.chunk) and self.columns[: len(CHUNK_COLUMNS)] == CHUNK_COLUMNS

    @property
    def extracted(self) -> int:
        return self.item_count if self.extracted_count is None else self.extracted_count

    @property
    def output_count(self) -> int:
        return self.item_count if self.new_count is None else self.new_count

    @property
    def problem(self) -> str:
        """Why it is not ok."""
        return " ".join(filter(None, [self.error, *self.doubts]))

    @property
    def completed(self) -> bool:
        """Whether a workflow can act on its rows: they are trusted, or there are none. It cannot answer doubts."""
        if self.verdict == "unsure":
            return self.options.accept is not False
        return self.verdict == "ok" or (self.verdict == "stale" and not self.item_count)


def select(db: Database, rest: str, *parameters: Any) -> list[Run]:
    found = db.records(Run, "runs", rest, *parameters)
    for index, run in enumerate(found):
        if run.state == "running" and not locks.is_held(db.path, run.job_id):
            # It may have finished, and let go of the lease, since it was read.
            run = found[index] = (db.records(Run, "runs", "WHERE id = ?", run.id) or [run])[0]
            if run.state == "running":
                run.state = "interrupted"
    return found


def get(db: Database, id: str) -> Run:
    """By its id, or by the first eight or more characters of it."""
    found = select(db, "WHERE id BETWEEN ? AND ? LIMIT 2", id, id + "~") if len(id) >= 8 else []
    if len(found) != 1:
        raise UnknownError(f"There is no run {id!r}. `gluecrawl runs` lists them.")
    return found[0]


def list_runs(db: Database, job: Job | None = None, limit: int = -1, offset: int = 0) -> list[Run]:
    """Newest first."""
    if job is None:
        return select(db, "WHERE part_of IS NULL ORDER BY number DESC LIMIT ? OFFSET ?", limit, offset)
    return select(
        db, "WHERE job_id = ? AND part_of IS NULL ORDER BY number DESC LIMIT ? OFFSET ?", job.id, limit, offset
    )


def good_runs(db: Database, job: Job, limit: int = 1, like: Run | None = None, unsure_too: bool = False) -> list[Run]:
    """The latest ok runs; with `like`, those before that run which asked for the same thing.

    An unsure run is not published, but it has passed the judge, so it shows what the site was like.
    """
    good = "WHERE job_id = ? AND " + ("verdict IN ('ok', 'unsure')" if unsure_too else "verdict = 'ok'")
    if like and like.part_of:  # a site was good if nothing was wrong with it, or a person accepted the whole
        whole = "SELECT verdict = 'ok' FROM runs AS whole WHERE whole.number = runs.part_of"
        good = f"WHERE job_id = ? AND finished_at IS NOT NULL AND (error IS NULL OR causes != '{{}}' AND ({whole}))"
    if like is None:
        return select(db, f"{good} ORDER BY number DESC LIMIT ?", job.id, limit)
    rest = f"{good} AND shape = ? AND number < ? ORDER BY number DESC LIMIT ?"
    return select(db, rest, job.id, like.shape, like.number, limit)


def parts_of(db: Database, run: Run) -> list[Run]:
    return select(db, "WHERE part_of = ?", run.number)


def create(db: Database, job: Job, options: Options, queued: bool = False) -> Run:
    id = str(uuid.uuid4())
    db.insert("runs", id=id, job_id=job.id, state="pending", queued=queued, options=options, shape="", created_at=now())
    return get(db, id)


def update(db: Database, run: Run, **changes: Any) -> None:
    """Change the run, both in the database and in place."""
    db.update("runs", run.id, **changes)
    for name, value in changes.items():
        setattr(run, name, value)


def clear(db: Database, run: Run) -> None:
    """Forget all that the run has fetched and staged."""
    with db.transaction():
        for part in parts_of(db, run):
            delete(db, part)
        for table in ("visits", "readings", "items", "extracted", "new_items"):
            db.execute(f"DELETE FROM {table} WHERE id BETWEEN ? AND ?", id_range(run.number))
        db.execute("DELETE FROM claims WHERE run = ?", [run.number])
        db.update("runs", run.id, progress=None)
        update(db, run, item_count=0, extracted_count=None, new_count=None, page_count=0, detail_count=0, lost_count=0)


def delete(db: Database, run: Run) -> None:
    with db.transaction():
        clear(db, run)
        db.execute("DELETE FROM runs WHERE number = ?", [run.number])


def already_running(job: Job) -> BusyError:
    return BusyError(f"The job {job.name} is already running, so this run was skipped. Let that run end.")
