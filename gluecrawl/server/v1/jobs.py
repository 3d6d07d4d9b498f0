"""/v1/jobs"""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace

from gluecrawl.columns import WantedColumn
from gluecrawl.errors import UsageError
from gluecrawl.jobs.job import Job
from gluecrawl.jobs.options import Kind
from gluecrawl.jobs.schedules import Schedule
from gluecrawl.server import records, rights
from gluecrawl.server.errors import RefusalError
from gluecrawl.server.forms import Form
from gluecrawl.server.limits import NEW_JOBS, NEW_RUNS
from gluecrawl.server.records import job_record, run_record
from gluecrawl.server.routing import Endpoints
from gluecrawl.server.service import Service
from gluecrawl.server.v1.answering import Window
from gluecrawl.store import jobs, runs, schedules

endpoint = Endpoints()
N8N_FIELDS = ("run_id", "page_number", "item_index")


class NewInput(Struct):
    type: Literal["goal", "columns", "crawl"]
    value: str | list[str | WantedColumn] = ""


class NewJob(Form, kw_only=True):
    url: Annotated[str | None, Meta(description="where to start", examples=["https://shop.example/"])] = None
    urls: Annotated[list[str], Meta(description="more start URLs")] = []
    kind: Annotated[Kind | None, Meta(description="scrape gives rows, crawl gives pages (default: scrape)")] = None
    input: Annotated[NewInput | None, Meta(description="what a scrape should get: a goal in words, or columns")] = None
    goal: Annotated[str | None, Meta(description="short for an input of type goal")] = None
    columns: Annotated[str | list[str | WantedColumn], Meta(description="short for an input of type columns")] = []
    name: Annotated[str | None, Meta(description="a name that no other job has")] = None


class NewRun(Form):
    """Options for this run alone."""


class Remap(Form):
    """With examples alone, the config is corrected. Otherwise it is made again."""

    only = ("example", "date_order", "mode")


class JobList(Struct):
    data: list[records.JobRecord]
    total: int
    limit: int
    offset: int


class RunList(Struct):
    data: list[records.RunRecord]
    total: int
    limit: int
    offset: int


@endpoint("POST", "/jobs", status=201, limit=NEW_JOBS)
def create_job(service: Service, body: NewJob) -> records.JobRecord:
    """Create a job and queue its first run."""
    wanted: dict[str, Any] = {"goal": body.goal, "columns": body.columns}
    kind = body.kind or ("crawl" if body.input and body.input.type == "crawl" else "scrape")
    if body.input and body.input.type != "crawl":
        if wanted[body.input.type] or (body.input.type == "goal" and not isinstance(body.input.value, str)):
            raise UsageError("Give the goal once, as text, or the columns once, as a list.")
        wanted[body.input.type] = body.input.value
    elif body.input and body.input.value:
        raise UsageError("A crawl's input takes no value. To say which pages you want, use instructions.")
    if kind == "scrape" and not (body.input or body.goal or body.columns or body.options.get("example")):
        raise UsageError('Say what you want: an input with a goal or columns for rows, or "kind": "crawl" for pages.')
    urls = [*filter(None, [body.url]), *body.urls]
    job, _ = service.create_job(kind, urls, values=body.options, name=body.name, **wanted)
    record = job_record(service.db, job)
    record.notes += _ignored(body.ignored)
    if taken := [column.name for column in job.target.columns if column.name in N8N_FIELDS]:
        record.notes.append(
            f"The n8n node writes its own {', '.join(taken)} over such a column. Use another name there."
        )
    return record


@endpoint("GET", "/jobs")
def list_jobs(service: Service, query: Window) -> JobList:
    """List the jobs, newest first."""
    db = service.db
    db.execute("BEGIN")  # one snapshot, so that a job that is being deleted is whole or gone
    with db:
        found = [job_record(db, job) for job in jobs.list_jobs(db, query.limit, query.offset)]
        return JobList(found, db.value("SELECT count(*) FROM jobs"), query.limit, query.offset)


@endpoint("GET", "/jobs/{job}", quick=True)
def get_job(service: Service, job: Job) -> records.JobRecord:
    """Get a job by its id or name."""
    return job_record(service.db, job)


@endpoint("DELETE", "/jobs/{job}", status=204)
def delete_job(service: Service, job: Job) -> None:
    """Delete a job with its runs, items and schedule. A run that is under way is cancelled."""
    service.delete_job(job)


@endpoint("POST", "/jobs/{job}/runs", status=201, limit=NEW_RUNS)
def create_run(service: Service, job: Job, body: NewRun) -> records.RunRecord:
    """Queue a run of a job that is ready."""
    if records.job_status(service.db, job) != "ready":
        remedy = "Remap it, or create a new job." if job.kind == "scrape" else "Create a new job."
        advice = "Its first run has not got far enough." if job.status == "in_progress" else remedy
        raise RefusalError(409, "job_not_ready", f"The job's status is {job.status}. {advice}")
    record = run_record(service.queue_run(job, body.options))
    record.notes += _ignored(body.ignored)
    return record


@endpoint("GET", "/jobs/{job}/runs", quick=True)
def list_runs(service: Service, job: Job, query: Window) -> RunList:
    """List a job's runs, newest first."""
    found = [run_record(run) for run in runs.list_runs(service.db, job, query.limit, query.offset)]
    total = service.db.value("SELECT count(*) FROM runs WHERE job_id = ? AND part_of IS NULL", job.id)
    return RunList(found, total, query.limit, query.offset)


@endpoint("POST", "/jobs/{job}/accept", limit=NEW_RUNS)
def accept_run(service: Service, job: Job) -> records.RunRecord:
    """Accept the job's latest run, unsure or partial, as it is. That holds until a remap."""
    return run_record(service.accept(job))


@endpoint("POST", "/jobs/{job}/remap", limit=NEW_RUNS)
def remap_job(service: Service, job: Job, body: Remap) -> records.JobRecord:
    """Map a scrape job again, or correct it by example. The answer comes when that is done."""
    if body.ignored:  # with a misspelt example, mapping from scratch would discard every correction
        raise UsageError(f"A remap takes {', '.join(Remap.only)}, but not {', '.join(body.ignored):.200}.")
    notes = service.remap(job, body.options)
    record = job_record(service.db, rights.find_job(service.db, job.id))
    record.notes = notes
    return record


@endpoint("PUT", "/jobs/{job}/schedule")
def set_schedule(service: Service, job: Job, body: Schedule, sent: list[str]) -> records.JobRecord:
    """Set when a job runs, by a cron line or an interval. `enabled` alone pauses or resumes its schedule."""
    unknown = [key for key in sent if key not in (*Schedule.__struct_fields__, "next_run_at")]
    if sent == ["enabled"] and (entry := schedules.get(service.db, job)):
        body = replace(entry.schedule, enabled=body.enabled)
    service.set_schedule(job, body)
    record = job_record(service.db, job)
    record.notes += _ignored(unknown)
    return record


@endpoint("DELETE", "/jobs/{job}/schedule", status=204)
def delete_schedule(service: Service, job: Job) -> None:
    """Stop running a job on a schedule."""
    service.set_schedule(job, None)


def _ignored(keys: list[str]) -> list[str]:
    return [f"Ignored the unknown keys {', '.join(keys):.500}."] if keys else []
