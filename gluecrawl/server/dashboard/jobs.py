"""The list of jobs, a job's own page, and what can be done to a job."""

from msgspec.structs import replace
from starlette.responses import Response

from gluecrawl.jobs.job import Job
from gluecrawl.jobs.options import parse_options
from gluecrawl.jobs.schedules import parse_schedule
from gluecrawl.server.dashboard.calls import Call
from gluecrawl.server.dashboard.fields import summary_of
from gluecrawl.server.dashboard.standing import NEEDS_ATTENTION, overview
from gluecrawl.server.limits import NEW_RUNS
from gluecrawl.server.routing import Endpoints
from gluecrawl.store import configs, runs, schedules

endpoint = Endpoints()
JOBS_A_PAGE = 50
RUNS_A_PAGE = 20


@endpoint("GET", "/")
def list_jobs(call: Call) -> Response:
    db, search = call.db, call.text("q")
    matching = "WHERE instr(lower(name || ' ' || json_extract(target, '$.urls[0]')), lower(?))"
    total, troubled = db.execute(f"SELECT count(*), total({NEEDS_ATTENTION}) FROM jobs {matching}", [search]).fetchone()
    paging = call.paging(total, JOBS_A_PAGE)
    order = f"{matching} ORDER BY {NEEDS_ATTENTION} DESC, rowid DESC LIMIT ? OFFSET ?"
    shown = [overview(db, job) for job in db.records(Job, "jobs", order, search, paging.size, paging.start)]
    split = max(int(troubled) - paging.start, 0)
    live = any(each.under_way for each in shown)
    return call.page("jobs", troubled=shown[:split], others=shown[split:], paging=paging, search=search, live=live)


@endpoint("GET", "/jobs/{job}")
def show_job(call: Call) -> Response:
    db, job = call.db, call.job
    paging = call.paging(
        db.value("SELECT count(*) FROM runs WHERE job_id = ? AND part_of IS NULL", job.id), RUNS_A_PAGE
    )
    summary = overview(db, job)
    return call.page(
        "job",
        job=job,
        summary=summary,
        runs=runs.list_runs(db, job, paging.size, paging.start),
        paging=paging,
        versions=configs.versions(db, job),
        options=summary_of(job, call.user.origin == "local"),
        live=summary.under_way is not None,
    )


@endpoint("POST", "/jobs/{job}/run", limit=NEW_RUNS)
def run_job(call: Call) -> Response:
    return call.go(f"/runs/{call.service.queue_run(call.job).id}")


@endpoint("POST", "/jobs/{job}/accept", limit=NEW_RUNS)
def accept(call: Call) -> Response:
    return call.go(f"/runs/{call.service.accept(call.job).id}")


@endpoint("POST", "/jobs/{job}/schedule")
def set_schedule(call: Call) -> Response:
    entry = schedules.get(call.db, call.job)
    schedule = parse_schedule(call.text("when"), call.text("timezone"), entry.schedule if entry else None)
    if "max_pages" in call.form:
        limit = parse_options({"max_pages": call.text("max_pages") or None}, call.job.kind).max_pages
        schedule = replace(schedule, max_pages=limit)
    call.service.set_schedule(call.job, schedule)
    return call.go(f"/jobs/{call.job.id}")


@endpoint("POST", "/jobs/{job}/schedule/pause")
def pause_schedule(call: Call) -> Response:
    if entry := schedules.get(call.db, call.job):
        call.service.set_schedule(call.job, replace(entry.schedule, enabled=bool(call.text("resume"))))
    return call.go(f"/jobs/{call.job.id}")


@endpoint("POST", "/jobs/{job}/schedule/remove")
def remove_schedule(call: Call) -> Response:
    call.service.set_schedule(call.job, None)
    return call.go(f"/jobs/{call.job.id}")


@endpoint("POST", "/jobs/{job}/remap", limit=NEW_RUNS)
def remap(call: Call) -> Response:
    notes = call.service.remap(call.job)
    return call.go(f"/jobs/{call.job.id}", *notes)


@endpoint("POST", "/jobs/{job}/delete")
def delete(call: Call) -> Response:
    call.service.delete_job(call.job)
    return call.go("/", f"Deleted the job {call.job.name}.")
