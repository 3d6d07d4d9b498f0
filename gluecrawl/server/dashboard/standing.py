"""Where a run or a job stands, in the one word that every page shows for it."""

from typing import NamedTuple

from gluecrawl.jobs.job import Job
from gluecrawl.server.records import is_under_way
from gluecrawl.store import configs, runs, schedules
from gluecrawl.store.configs import ConfigVersion
from gluecrawl.store.database import Database
from gluecrawl.store.runs import Run

CHARTED_RUNS = 30
MENDED = {"mapped": "remapped", "healed": "healed", "corrected": "corrected", "restored": "restored"}
ENDINGS = {
    runs.RAN_OUT: "read to the end",
    runs.PAGE_LIMIT: "stopped at the page limit",
    runs.DEPTH_LIMIT: "stopped at the link depth",
    runs.CAUGHT_UP: "stopped at known rows",
    "start page lost": "could not read the first page",
    "not mapped": "could not find the rows",
    "error": "",  # the verdict says these already
    "cancelled": "",
}
# A cancelled run says nothing of its job.
TELLING = "state = 'finished' AND stop_reason != 'cancelled' ORDER BY number DESC LIMIT 1"
NEEDS_ATTENTION = f"""(status = 'stale' OR coalesce((
    SELECT (verdict != 'ok' AND coalesce(jobs.config_version, 0) <= coalesce(runs.config_version, 0))
        OR send_error IS NOT NULL
    FROM runs WHERE job_id = jobs.id AND {TELLING}), 0))"""


def is_limited(run: Run) -> bool:
    return run.verdict == "ok" and run.stop_reason in (runs.PAGE_LIMIT, runs.DEPTH_LIMIT)


def ending(run: Run) -> str:
    if run.stop_reason == runs.RAN_OUT and run.verdict not in ("ok", "unsure"):
        return "found no more pages"  # which is not to say that there are none
    return ENDINGS.get(run.stop_reason or "", run.stop_reason or "")


def standing(run: Run, job: Job) -> str:
    if run.stop_reason == "cancelled":
        return "cancelled"
    if run.verdict == "ok" and run.send_error:
        return "not sent"
    if job.kind == "crawl" and is_limited(run):  # a scrape is ok at a limit only if a person chose that
        return "cut short"
    return run.verdict or {"pending": "queued"}.get(run.state, run.state)


class Overview(NamedTuple):
    job: Job
    finished: list[Run]  # the latest, oldest first
    under_way: Run | None
    last: Run | None  # the latest that says something of the job
    good: Run | None
    config: ConfigVersion | None
    scheduled: schedules.ScheduleEntry | None

    @property
    def is_mended(self) -> bool:
        """Its last run went wrong under a mapping that it no longer has."""
        last = self.last
        return bool(last and last.verdict != "ok" and (self.job.config_version or 0) > (last.config_version or 0))

    @property
    def shown(self) -> Run | None:
        """The run that stands for the job."""
        died = [run for run in self.finished[-1:] if run.state == "interrupted"]
        return self.under_way or next(iter(died), self.last)

    @property
    def standing(self) -> str:
        if self.config and self.is_mended and self.shown is self.last:
            return MENDED[self.config.reason]
        return standing(self.shown, self.job) if self.shown else "not run yet"

    @property
    def heal(self) -> ConfigVersion | None:
        """It stays in view until the job breaks, or a person has had a hand in the mapping."""
        return self.config if self.config and self.config.reason == "healed" and self.job.status != "stale" else None


def overview(db: Database, job: Job) -> Overview:
    latest = runs.list_runs(db, job, CHARTED_RUNS)[::-1]
    return Overview(
        job,
        finished=[run for run in latest if not is_under_way(run)],
        under_way=next(filter(is_under_way, latest), None),
        last=next(iter(runs.select(db, f"WHERE job_id = ? AND {TELLING}", job.id)), None),
        good=next(iter(runs.good_runs(db, job)), None),
        config=configs.get(db, job) if job.config_version else None,
        scheduled=schedules.get(db, job),
    )
