"""How a run begins, resumes and ends."""

import sqlite3
from contextlib import closing
from hashlib import sha256
from pathlib import Path
from uuid import uuid4

import msgspec

from gluecrawl.environment import page_cap, reveal
from gluecrawl.errors import BusyError, GluecrawlError
from gluecrawl.jobs.job import Job
from gluecrawl.jobs.options import Options, having
from gluecrawl.store import events, items, jobs, locks, readings, runs, views
from gluecrawl.store.database import Database, now, seconds_since
from gluecrawl.store.frontier import Frontier
from gluecrawl.store.runs import Run, Verdict
from gluecrawl.version import __version__

RESUME_SECONDS = 6 * 3600  # an older run, resumed, would mix two states of the site
LEASE_WAIT = 0.3  # outlasts another process's glance at the lease


def take_lease(db: Database, job: Job) -> sqlite3.Connection:
    with db.transaction():  # a foreign lock is found out here, since our own lease would pass for its holder
        pass
    lease = locks.acquire(db.path, job.id, LEASE_WAIT)
    if lease is None:
        raise runs.already_running(job)
    # With the lease in our hands, a run that is stored as running is dead, and must not pass for ours.
    try:
        db.execute("UPDATE runs SET state = 'interrupted' WHERE job_id = ? AND state = 'running'", [job.id])
    except sqlite3.Error:
        lease.close()
        raise
    return lease


def shape_of(job: Job, options: Options) -> str:
    """Runs of one shape can be compared. A new password or proxy does not make the site another one."""
    shaping = having("shapes", options)
    for name in (*having("secret", options), "login", "ca_bundle", "user_agent"):
        shaping.pop(name, None)
    return _hash(job.target, shaping)


def cache_key(job: Job, options: Options) -> str:
    secrets = [*options.header, *options.cookie, *options.login_field, options.auth or "", options.proxy or ""]
    if options.redis and (options.login or any("${" in secret for secret in secrets)):
        return uuid4().hex  # only the workers know who is logged in, so such a crawl is never reused
    login = Path(options.login).read_bytes() if options.login and Path(options.login).is_file() else None
    revealed = [reveal(secret, job.origin) for secret in secrets]
    return _hash(job.origin, job.target, having("shapes", options), options.max_pages, page_cap(), revealed, login)


def _hash(*parts: object) -> str:
    return sha256(msgspec.json.encode(parts)).hexdigest()


def begin(db: Database, job: Job, options: Options, run_id: str | None = None, preview: bool = False) -> Run:
    """Start a run, or take up one that was interrupted. The caller holds the job's lease."""
    shape = "preview" if preview else shape_of(job, options)
    with db.transaction():
        run = runs.get(db, run_id) if run_id else None
        if run and run.state == "finished":  # it was cancelled while its process started
            raise BusyError("The run has already ended.")
        for dead in [] if preview else runs.select(db, "WHERE job_id = ? AND state = 'interrupted'", job.id):
            if (run is None or run.id == dead.id) and _can_resume(db, job, dead, options, shape):
                runs.update(db, dead, state="running", options=options, error=None)
                items.restore_extracted(db, dead)
                return dead
            if dead.shape == "preview":
                runs.delete(db, dead)
            elif not dead.queued and dead.id != run_id:
                finish(db, job, dead, "failed", "interrupted", "The run was interrupted, and could not be resumed.")
        run = run or runs.create(db, job, options)
        runs.clear(db, run)
        version = job.config_version
        runs.update(db, run, state="running", options=options, shape=shape, config_version=version, started_at=now())
    return run


def _can_resume(db: Database, job: Job, run: Run, options: Options, shape: str) -> bool:
    same = (run.shape, run.options.max_pages, run.config_version) == (shape, options.max_pages, job.config_version)
    release = db.value("SELECT json_extract(progress, '$.release') FROM runs WHERE id = ?", run.id)
    recent = seconds_since(run.started_at or run.created_at) < RESUME_SECONDS
    return same and recent and release in (None, __version__) and not (run.cancelled or options.fresh)


def finish(
    db: Database,
    job: Job,
    run: Run,
    verdict: Verdict,
    stop_reason: str,
    error: str | None = None,
    notes: list[str] | None = None,
) -> None:
    """One transaction gives the run its verdict, the job its status, and webhooks their events."""
    with db.transaction():
        parts = runs.parts_of(db, run)
        for each in (run, *parts):
            Frontier(db, each).close()
            db.execute("UPDATE runs SET progress = json_remove(progress, '$.cookies') WHERE id = ?", [each.id])
        for part in parts:
            for outdated in runs.good_runs(db, job, like=part) if part.finished_at and not part.error else [part]:
                readings.forget(db, outdated)
        ending = {"verdict": verdict, "stop_reason": stop_reason, "error": error, "notes": notes or []}
        runs.update(db, run, state="finished", finished_at=now(), **ending)
        if verdict == "ok":
            _supersede(db, job, run)
        else:
            readings.forget(db, run)
        if verdict in ("ok", "unsure") or (verdict == "partial" and job.status != "stale"):
            jobs.set_status(db, job, "ready")
        elif verdict == "stale":
            jobs.set_status(db, job, "stale", error)
        # A job that has worked is not undone by one lost night, and a cancelled run says nothing of its job.
        elif job.status in ("in_progress", "failed") and stop_reason != "cancelled":
            jobs.set_status(db, job, "failed", error)
        status, told = ("completed", error) if run.completed else ("failed", run.problem)
        events.emit(db, f"run.{status}", job_id=job.id, run_id=run.id, run_status=status, error=told)


def _supersede(db: Database, job: Job, run: Run) -> None:
    for outdated in runs.good_runs(db, job, like=run):
        readings.forget(db, outdated)
    views.refresh(db, job)


def acceptable_run(db: Database, job: Job) -> Run:
    """The job's latest run, if a person can accept it or has no need to."""
    latest = runs.select(db, "WHERE job_id = ? AND state = 'finished' ORDER BY number DESC LIMIT 1", job.id)
    if not latest:
        raise GluecrawlError(f"The job {job.name} has no finished run to accept. Run it first.")
    run = latest[0]
    if run.verdict not in runs.WITH_ROWS:
        raise GluecrawlError(
            f"The latest run of {job.name} is {run.verdict}, and only an unsure or partial one can be accepted. "
            "Correct the job, or run it again."
        )
    if run.verdict != "ok" and run.config_version != job.config_version:
        raise GluecrawlError(f"The mapping of {job.name} has changed since its latest run. Run it again first.")
    return run


def accept(db: Database, job: Job, run: Run) -> None:
    """The run counts as good from now on, and what spoke against it raises no alarm until a remap."""
    with db.transaction():
        was_told = run.completed
        jobs.accept_causes(db, job, run)
        jobs.accept_doubts(db, job, run.doubts)
        accepted = [f"Accepted: {reason}" for reason in (run.error, *run.doubts) if reason]
        runs.update(db, run, verdict="ok", error=None, doubts=[], notes=[*run.notes, *accepted])
        _supersede(db, job, run)
        jobs.set_status(db, job, "ready")
        event = "run.changed" if was_told else "run.completed"  # no workflow may get the same rows twice
        events.emit(db, event, job_id=job.id, run_id=run.id, run_status="completed")


def cancel(db: Database, job: Job, run: Run) -> None:
    """A run that is under way sees the mark and ends itself. Any other ends here."""
    with db.transaction():
        run = runs.get(db, run.id)
        if run.state != "finished":
            runs.update(db, run, cancelled=True)
        if run.state in ("pending", "interrupted"):
            finish_cancelled(db, job, run)


def finish_cancelled(db: Database, job: Job, run: Run) -> None:
    finish(db, job, run, "failed", "cancelled", "The run was cancelled.")


def reuse(db: Database, job: Job, options: Options, cached: Run) -> Run:
    """A cached crawl as a run of this job, which needs its own copy if another job made it."""
    if cached.job_id == job.id:
        return cached
    if copies := runs.select(db, "WHERE job_id = ? AND started_at = ? AND verdict = 'ok'", job.id, cached.started_at):
        return copies[0]
    with closing(take_lease(db, job)), db.transaction():
        run = runs.create(db, job, options)
        items.copy(db, cached, run)
        counts = {name: getattr(cached, name) for name in ("item_count", "extracted_count", "page_count", "columns")}
        runs.update(db, run, shape=cached.shape, started_at=cached.started_at, **counts)
        finish(db, job, run, "ok", cached.stop_reason or "", notes=cached.notes)
    return run
