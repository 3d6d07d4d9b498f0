"""Schedules. A time that has come becomes a queued run in one transaction, so no crash loses or doubles it."""

from datetime import UTC, datetime
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from gluecrawl.errors import GluecrawlError, UsageError
from gluecrawl.jobs.job import Job
from gluecrawl.jobs.schedules import Schedule, checked
from gluecrawl.store import jobs, lifecycle, locks, runs
from gluecrawl.store.database import Database, now, timestamp
from gluecrawl.store.runs import Run


class ScheduleEntry(Struct):
    id: str  # the job's
    schedule: Schedule
    next_run_at: str | None


def get(db: Database, job: Job) -> ScheduleEntry | None:
    found = db.records(ScheduleEntry, "schedules", "WHERE id = ?", job.id)
    return found[0] if found else None


def list_entries(db: Database) -> list[ScheduleEntry]:
    """The soonest first."""
    return db.records(ScheduleEntry, "schedules", "ORDER BY next_run_at IS NULL, next_run_at")


def put(db: Database, job: Job, schedule: Schedule) -> ScheduleEntry:
    """Raises UsageError if the schedule cannot be used."""
    schedule = checked(schedule)
    with db.transaction():
        old = get(db, job)
        db.execute("INSERT OR IGNORE INTO schedules (id, schedule) VALUES (?, '{}')", [job.id])
        if not (old and old.schedule == schedule):  # setting it again must not skip a time that has just come
            db.update("schedules", job.id, schedule=schedule, next_run_at=_next_time(schedule))
        if not job.named:  # or trying the same scrape with other options would change what runs at night
            jobs.update(db, job, named=True)
        if not schedule.enabled:
            _cancel_waiting(db, job)
        return db.records(ScheduleEntry, "schedules", "WHERE id = ?", job.id)[0]


def remove(db: Database, job: Job) -> None:
    with db.transaction():
        _cancel_waiting(db, job)
        db.execute("DELETE FROM schedules WHERE id = ?", [job.id])


def due(db: Database) -> list[Job]:
    rest = "JOIN schedules USING (id) WHERE next_run_at <= ? ORDER BY next_run_at"
    return db.records(Job, "jobs", rest, now())


def queue_due(db: Database) -> list[Run]:
    """Queue one run for each job whose time has come, however many times it missed. A busy job stays due.

    A run whose job file cannot be read comes back already failed.
    """
    queued = (_queue(db, job) for job in due(db) if not locks.is_held(db.path, job.id))
    return [run for run in queued if run]


def waiting(db: Database) -> list[Job]:
    """The jobs whose scheduled run has not ended."""
    unfinished = "SELECT job_id FROM schedules JOIN runs ON runs.id = run_id WHERE state != 'finished'"
    return db.records(Job, "jobs", f"WHERE id IN ({unfinished}) ORDER BY rowid")


def waiting_run(db: Database, job: Job) -> Run | None:
    """The run that the schedule queued, if it has not begun or was interrupted."""
    found = runs.select(db, "WHERE id = (SELECT run_id FROM schedules WHERE id = ?)", job.id)
    return found[0] if found and found[0].state in ("pending", "interrupted") else None


def count_try(db: Database, job: Job) -> int:
    db.execute("UPDATE schedules SET tries = tries + 1 WHERE id = ?", [job.id])
    return db.value("SELECT tries FROM schedules WHERE id = ?", job.id) or 0


def note_delay(db: Database, job: Job) -> bool:
    """True once for each time that has to wait, so that cron does not mail it every minute."""
    sql = "UPDATE schedules SET delayed = next_run_at WHERE id = ? AND delayed IS NOT next_run_at"
    return bool(db.execute(f"{sql} AND next_run_at <= ?", (job.id, now())).rowcount)


def as_written(db: Database, job: Job) -> Job:
    """The job as its file now has it. With no file to be found, it stays as it was last read."""
    if not (job.file and Path(job.file).exists()):
        return job
    current = jobs.resolve(db, job.file)
    if current.id != job.id:
        raise UsageError(f"{job.file} now names the job {current.name}. Use that one, and delete {job.name}.")
    return current


def _queue(db: Database, job: Job) -> Run | None:
    problem = None
    try:
        job = as_written(db, job)
    except GluecrawlError as error:
        problem = str(error)
    with db.transaction():
        entry = get(db, job)
        if not (entry and entry.next_run_at and entry.next_run_at <= now()):
            return None  # another process was quicker
        db.update("schedules", job.id, next_run_at=_next_time(entry.schedule))
        if waiting_run(db, job):
            return None
        options = replace(job.options, max_pages=entry.schedule.max_pages or job.options.max_pages)
        run = runs.create(db, job, options, queued=True)
        db.update("schedules", job.id, run_id=run.id, tries=0)
        if problem:
            lifecycle.finish(db, job, run, "failed", "error", problem)
        return run


def _cancel_waiting(db: Database, job: Job) -> None:
    if run := waiting_run(db, job):
        lifecycle.cancel(db, job, run)


def _next_time(schedule: Schedule) -> str | None:
    moment = schedule.next_after(datetime.now(UTC))
    return timestamp(moment) if moment else None
