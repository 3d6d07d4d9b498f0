"""One tick of `gluecrawl run --due`. Ticks may overlap one another and `gluecrawl serve`."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from gluecrawl import runner
from gluecrawl.cli.display import say
from gluecrawl.errors import UsageError
from gluecrawl.jobs.job import Job
from gluecrawl.jobs.spec import INTERRUPTED, Result, RunSpec
from gluecrawl.store import jobs, lifecycle, locks, schedules
from gluecrawl.store.database import Database, connect
from gluecrawl.store.publishing import report
from gluecrawl.store.runs import Run

AT_ONCE = 4  # should all be slow, the next tick starts the jobs that wait
MOST_TRIES = 3


def run_due(db: Database) -> int:
    """Says nothing when all is well, since cron mails whatever is said."""
    codes = [0]
    for run in schedules.queue_due(db):
        if run.verdict:
            codes.append(tell(db, jobs.get(db, run.job_id).name, Result(exit_code=1, run_id=run.id)))
    for job in schedules.due(db):
        if locks.is_held(db.path, job.id) and schedules.note_delay(db, job):
            say(f"The job {job.name} is due, but is still running. Its next run waits until that one ends.")
    pool = ThreadPoolExecutor(AT_ONCE)
    try:
        codes += pool.map(lambda job: _take_up(db.path, job), schedules.waiting(db))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    return max(codes)


def _take_up(path: Path, job: Job) -> int:
    # The job's lease is taken only once the run's process has started. Until then, this keeps other ticks off.
    claim = locks.acquire(path, locks.claim_of(job.id), lifecycle.LEASE_WAIT)
    if claim is None:
        return 0
    with closing(claim), closing(connect(path)) as db:
        run = schedules.waiting_run(db, job)
        if run is None or locks.is_held(path, job.id):
            return 0
        if run.cancelled:  # its process died before it saw that
            lifecycle.cancel(db, job, run)
            return 0
        return _carry_out(db, job, run)


def _carry_out(db: Database, job: Job, run: Run) -> int:
    tries = schedules.count_try(db, job)
    if tries > MOST_TRIES:
        result = Result(
            exit_code=1, error=f"The run was interrupted {MOST_TRIES} times. Run the job by hand to see why."
        )
    else:
        result = runner.run_apart(RunSpec(db=str(db.path), job_id=job.id, options=run.options, run_id=run.id))
    if result.busy:
        return 0  # `serve` was quicker
    hopeless = tries >= MOST_TRIES or result.exit_code == UsageError.exit_code
    if hopeless and result.error and result.exit_code != INTERRUPTED:
        with db.transaction():
            if waiting := schedules.waiting_run(db, job):
                lifecycle.finish(db, job, waiting, "failed", "error", result.error)
    return tell(db, job.name, result)


def tell(db: Database, job_name: str, result: Result, quiet: bool = True) -> int:
    """How one of several runs went. Returns its exit code."""
    if result.error:
        result.error = f"{job_name}: {result.error}"
    if result.exit_code or not quiet:
        say(*report(db, result))
    return result.exit_code
