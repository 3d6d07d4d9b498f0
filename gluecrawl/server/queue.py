"""Starts queued and scheduled runs, a few at a time, each in its own process. The queue is the table of runs."""

import logging
import os
import sys
import threading
import time
from collections import Counter
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import closing, suppress
from pathlib import Path
from subprocess import Popen
from typing import NamedTuple

from msgspec.structs import replace

from gluecrawl import runner
from gluecrawl.downloads.cluster.secrets import literal_secret
from gluecrawl.errors import UsageError
from gluecrawl.jobs.job import Job
from gluecrawl.jobs.options import Options
from gluecrawl.jobs.spec import Result, RunSpec
from gluecrawl.store import jobs, lifecycle, locks, runs, schedules
from gluecrawl.store.database import Database, connect

logger = logging.getLogger(__name__)
LOOK_SECONDS = 0.5
OK_RUN = "WHERE id = ? AND verdict = 'ok'"
MOST_TRIES = 3
RETRY_SECONDS = 1
STOP_SECONDS = 10
NICENESS = 10  # busy runs must not slow the answers of the API


class Started(NamedTuple):
    run_id: str
    process: "Popen[bytes]"
    result: Future[Result]


class RunQueue:
    def __init__(self, path: Path, workers: int, redis: str | None) -> None:
        self._path, self._workers, self._redis = path, workers, redis
        self._started: dict[str, Started] = {}  # by job, since a job has one run under way at most
        self._resting: dict[str, float] = {}  # jobs whose process has just failed, and until when
        self._tries: Counter[str] = Counter()
        self._waiters = ThreadPoolExecutor(max(workers, 1))
        self._woken, self._stopping = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._work, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def wake(self) -> None:
        self._woken.set()

    def stop(self) -> None:
        """Runs that are under way stay in the queue, and resume at the next start."""
        self._stopping.set()
        self.wake()
        self._thread.join(STOP_SECONDS)
        started = list(self._started.values())
        for each in started:
            each.process.terminate()
        wait([each.result for each in started], STOP_SECONDS)
        for each in started:
            each.process.kill()

    def placed(self, job: Job, options: Options) -> Options:
        """Sends the fetching to the server's Redis, unless the job has its own or holds a secret that cannot travel."""
        ours = None if literal_secret(options, job.origin) else self._redis
        return replace(options, redis=job.options.redis or ours)

    def _work(self) -> None:
        with closing(connect(self._path)) as db:
            while not self._stopping.is_set():
                self._woken.clear()
                for step in (self._collect, schedules.queue_due, self._fill):
                    try:
                        step(db)
                    except Exception:  # such as a full disk: the queue outlives it
                        logger.exception("The queue met a fault, and will try again")
                        self._stopping.wait(5)
                self._woken.wait(LOOK_SECONDS)

    def _fill(self, db: Database) -> None:
        if len(self._started) >= self._workers:
            return
        self._resting = {job_id: until for job_id, until in self._resting.items() if until > time.monotonic()}
        first_of_each_job = db.execute(
            "SELECT id, job_id, min(number) FROM runs INDEXED BY runs_unfinished "
            "WHERE state != 'finished' AND queued GROUP BY job_id ORDER BY 3"
        ).fetchall()
        for run_id, job_id, _ in first_of_each_job:
            if len(self._started) >= self._workers:
                break
            if not (job_id in self._started or job_id in self._resting or locks.is_held(self._path, job_id)):
                for run in runs.select(db, "WHERE id = ?", run_id):
                    self._start(db, run)

    def _start(self, db: Database, run: runs.Run) -> None:
        job = jobs.find(db, run.job_id)
        if job is None:  # deleted just now
            return
        if run.cancelled:  # its process died before it saw that
            lifecycle.cancel(db, job, run)
            return
        options = self.placed(job, run.options)
        process = runner.spawn(RunSpec(db=str(self._path), job_id=job.id, options=options, run_id=run.id))
        if sys.platform != "win32":
            with suppress(OSError):
                os.setpriority(os.PRIO_PROCESS, process.pid, os.nice(0) + NICENESS)
        result = self._waiters.submit(runner.wait_for, process)
        result.add_done_callback(lambda _: self.wake())
        self._started[run.job_id] = Started(run.id, process, result)

    def _collect(self, db: Database) -> None:
        for job_id, started in list(self._started.items()):
            if started.result.done():
                del self._started[job_id]
                result = started.result.result()
                with db.transaction():
                    self._settle(db, started.run_id, result)
                if result.exit_code and result.run_id and runs.select(db, OK_RUN, result.run_id):
                    # Its delivery or notice failed, which is for the operator's eyes and not for callers'.
                    logger.error("Run %s: %s", result.run_id, result.error or " ".join(result.notes))

    def _settle(self, db: Database, run_id: str, result: Result) -> None:
        """A process that ended without finishing its run gets a few more tries."""
        for run in runs.select(db, "WHERE id = ? AND state != 'finished'", run_id):
            job = jobs.get(db, run.job_id)
            if run.state == "running" or result.busy:
                return  # another process has the job, and the run waits its turn
            self._tries[run_id] += 1
            if self._tries[run_id] < MOST_TRIES and result.exit_code != UsageError.exit_code:
                self._resting[job.id] = time.monotonic() + RETRY_SECONDS
                return
            lifecycle.finish(db, job, run, "failed", "error", result.error or "The run's process was stopped.")
        del self._tries[run_id]
