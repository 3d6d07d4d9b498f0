"""What the API and the dashboard can do to jobs and runs, free of HTTP. The methods block: call them in a thread."""

import threading
import time
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from gluecrawl import runner
from gluecrawl.columns import Columns
from gluecrawl.errors import GluecrawlError, UsageError
from gluecrawl.jobs.job import Job, Origin, Target, describe
from gluecrawl.jobs.options import Kind, Options
from gluecrawl.jobs.schedules import Schedule
from gluecrawl.jobs.spec import Action, Result, RunSpec, plan_remap
from gluecrawl.pipelines.notices import check_notices
from gluecrawl.server import rights
from gluecrawl.server.errors import RefusalError
from gluecrawl.server.queue import RunQueue
from gluecrawl.server.records import is_under_way
from gluecrawl.store import configs, jobs, lifecycle, locks, runs, schedules
from gluecrawl.store.database import Database, connect
from gluecrawl.store.publishing import STDOUT, check_outputs, plan_accept
from gluecrawl.store.runs import Run

ACTIONS_AT_ONCE = 4
ENDING_SECONDS = 2
DELETE_SECONDS = 20  # for a run to see that it is cancelled


class _Connections(threading.local):
    db: Database | None = None


class Service:
    def __init__(self, path: Path, workers: int, redis: str | None = None) -> None:
        self.path = path
        self.queue = RunQueue(path, workers, redis)
        self._connections = _Connections()
        self._actions = threading.BoundedSemaphore(ACTIONS_AT_ONCE)

    @property
    def db(self) -> Database:
        """This thread's connection. A cursor that is kept open, as by a download, needs a connection of its own."""
        if self._connections.db is None:
            self._connections.db = connect(self.path)
        return self._connections.db

    def create_job(
        self,
        kind: Kind,
        urls: Iterable[str],
        goal: str | None = None,
        columns: Columns | None = None,
        values: Mapping[str, Any] | None = None,
        name: str | None = None,
        origin: Origin = "api",
    ) -> tuple[Job, Run]:
        """A new job, and its first run in the queue."""
        target, options = describe(kind, urls, goal, columns, values, origin)
        _check(kind, options)
        options = replace(options, fresh=False)  # the queue never answers from the cache
        with self.db.transaction():
            job = jobs.create(self.db, target, options, name, origin)
            run = runs.create(self.db, job, options, queued=True)
        self.queue.wake()
        return job, run

    def change_job(self, job: Job, target: Target, options: Options, name: str, run: bool) -> Run | None:
        """It checks no rights. A job with another target is run in any case, since that maps it."""
        _check(job.kind, options)
        self._require_idle(job)
        with self.db.transaction():
            job = rights.find_job(self.db, job.id)
            if locks.is_held(self.path, job.id) or any(map(is_under_way, runs.list_runs(self.db, job, 1))):
                raise _busy(job)
            jobs.rename(self.db, job, name)
            jobs.update(self.db, job, options=options)
            if target != job.target:
                jobs.retarget(self.db, job, target)
                run = True
            return self.queue_run(job) if run else None

    def queue_run(self, job: Job, values: Mapping[str, Any] | None = None) -> Run:
        job = schedules.as_written(self.db, job)
        options = rights.run_options(job, values or {})
        with self.db.transaction():
            run = runs.create(self.db, rights.find_job(self.db, job.id), options, queued=True)
        self.queue.wake()
        return run

    def cancel(self, run: Run) -> Run:
        """A run that is under way ends a moment later."""
        with self.db.transaction():
            lifecycle.cancel(self.db, rights.find_job(self.db, run.job_id), run)
            return rights.find_run(self.db, run.id)

    def delete_job(self, job: Job) -> None:
        """Stops the run that is under way first."""
        deadline = time.monotonic() + DELETE_SECONDS
        while time.monotonic() < deadline:
            for run in runs.select(self.db, "WHERE job_id = ? AND state = 'running' AND NOT cancelled", job.id):
                self.cancel(run)
            try:
                return jobs.delete(self.db, job)
            except GluecrawlError:  # its lease is still held
                continue
        raise _busy(job)

    def set_schedule(self, job: Job, schedule: Schedule | None) -> None:
        if schedule and rights.run_options(job, {"max_pages": schedule.max_pages}).output != job.options.output:
            raise UsageError(
                f"The job {job.name} writes a file, which another page limit would change. Leave max_pages out."
            )
        with self.db.transaction():
            job = rights.find_job(self.db, job.id)
            if schedule:
                schedules.put(self.db, job, schedule)
            else:
                schedules.remove(self.db, job)

    def remap(self, job: Job, values: Mapping[str, Any] | None = None) -> list[str]:
        """Map from scratch, or correct the config by the examples in `values`."""
        self._require_idle(job)
        job = schedules.as_written(self.db, job)
        rights.run_options(job, values or {})
        return self.run_action(job, *plan_remap(job, values or {}))

    def restore(self, job: Job, version: int) -> None:
        self._require_idle(job)  # a heal would save over it
        configs.restore(self.db, job, version)

    def accept(self, job: Job) -> Run:
        result = self._carry_out(job, plan_accept(self.db, job), "not_published")
        return rights.find_run(self.db, result.run_id or "")

    def run_action(self, job: Job, options: Options, action: Action) -> list[str]:
        """Waits for the action, and returns its notes. It checks no rights."""
        options = self.queue.placed(job, replace(options, output=None))
        spec = RunSpec(db=str(self.path), job_id=job.id, options=options, action=action)
        return self._carry_out(job, spec, "mapping_failed").notes

    def _require_idle(self, job: Job) -> None:
        """A run shows as ended a moment before its process lets go of the job."""
        has_ended = not any(map(is_under_way, runs.list_runs(self.db, job, 1)))
        if locks.is_held(self.path, job.id, wait=ENDING_SECONDS * has_ended):
            raise _busy(job)

    def _carry_out(self, job: Job, spec: RunSpec, failure_code: str) -> Result:
        """In a process of its own."""
        self._require_idle(job)
        if not self._actions.acquire(blocking=False):
            raise RefusalError(409, "busy", f"{ACTIONS_AT_ONCE} jobs are being mapped. Try again in a moment.")
        try:
            result = runner.run_apart(spec)
        finally:
            self._actions.release()
        if result.busy:
            raise _busy(job)
        if result.exit_code == UsageError.exit_code:
            raise UsageError(result.error)
        if result.exit_code:
            raise RefusalError(422, failure_code, result.error or "That was interrupted. Try again.")
        return result


def _check(kind: Kind, options: Options) -> None:
    """Refuse now what would fail the run."""
    rights.check_page_cap(options.max_pages)
    if options.output == STDOUT:
        raise UsageError("A run on the server has no terminal to print to. Name a file for its output.")
    check_outputs(kind, options)
    check_notices(options)


def _busy(job: Job) -> RefusalError:
    return RefusalError(409, "busy", f"The job {job.name} is running or being mapped. Try again when it has ended.")
