"""Deleting old runs. Nothing is deleted unless a rule is given."""

from contextlib import closing, nullcontext
from typing import NamedTuple

from gluecrawl.environment import whole_number
from gluecrawl.jobs.job import Job
from gluecrawl.store import lifecycle, locks, runs
from gluecrawl.store.database import Database, seconds_since
from gluecrawl.store.runs import Run

GOOD_RUNS_KEPT = 2  # one to publish and heal from, and one to compare it with


class Retention(NamedTuple):
    """A run stays if either part keeps it."""

    runs: int | None
    days: int | None


def configured_rule() -> Retention:
    return Retention(whole_number("GLUECRAWL_KEEP_RUNS"), whole_number("GLUECRAWL_KEEP_DAYS"))


def outdated(db: Database, job: Job, rule: Retention) -> list[Run]:
    if rule == (None, None):
        return []
    finished = runs.select(db, "WHERE job_id = ? AND state = 'finished' ORDER BY number DESC", job.id)
    good = [run for run in finished if run.verdict == "ok"]
    kept = {run.id for run in finished[: rule.runs or 1]}  # the latest says how the job stands
    # A trial with other options may be the latest good run. It must not push out the job's own.
    for shape in (lifecycle.shape_of(job, job.options), *(run.shape for run in good[:1])):
        kept.update([run.id for run in good if run.shape == shape][:GOOD_RUNS_KEPT])
    seconds = (rule.days or 0) * 86_400
    return [run for run in finished if run.id not in kept and seconds_since(run.finished_at or "") >= seconds]


def prune(db: Database, job: Job, rule: Retention | None = None) -> list[Run]:
    """By the environment's rule unless given one. Later runs reuse the space."""
    found = outdated(db, job, rule or configured_rule())
    for run in found:
        runs.delete(db, run)
    return found


def shrink(db: Database) -> bool:
    """Give the free space back to the disk, unless a run is under way: it would have to wait for this."""
    if any(run.state == "running" for run in runs.select(db, "WHERE state = 'running'")):
        return False
    if db.value("PRAGMA freelist_count"):
        lock = locks.acquire(db.path, "shrinking", 0)
        with closing(lock) if lock else nullcontext():  # so that a run which starts now waits for it
            db.execute("VACUUM")
        db.execute("PRAGMA busy_timeout = 2000")  # a reader that is still there only puts the shrinking off
        db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    return True
