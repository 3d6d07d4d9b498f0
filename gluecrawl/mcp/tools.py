"""The tools. Each form is a tool's arguments, and its docstring is what the agent reads."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import msgspec
from msgspec import Meta, Struct

from gluecrawl import runner
from gluecrawl.columns import Columns
from gluecrawl.errors import GluecrawlError, UsageError
from gluecrawl.jobs.job import Job, describe
from gluecrawl.jobs.options import Kind, Options
from gluecrawl.jobs.spec import Action, Result, RunSpec
from gluecrawl.mapper.answers import forms
from gluecrawl.mcp.rows import portion
from gluecrawl.server import rights
from gluecrawl.server.forms import Form
from gluecrawl.server.records import is_under_way, job_record, run_record
from gluecrawl.store import configs, jobs, runs, schedules
from gluecrawl.store.database import Database
from gluecrawl.store.publishing import plan_accept

Answer = dict[str, Any]
RUNS_AT_ONCE = 4
ROOM = 20_000
LOOK_SECONDS = 0.25
WAIT_SECONDS = 45  # many clients give a tool a minute
ADVICE = "Read the views. If the rows are right, call `accept`. If not, give your own choice to the `map` tool."
Offset = Annotated[int, Meta(ge=0, le=10**12)]
Wait = Annotated[float, Meta(ge=0, le=3600, description="seconds to wait; a run that takes longer goes on")]
Room = Annotated[int, Meta(ge=1000, le=10**6, description="about how many characters of rows to return")]
JobName = Annotated[str, Meta(description="a job's name or id")]


class Running(Form, kw_only=True):
    wait: Wait = WAIT_SECONDS
    max_chars: Room = ROOM


class Starting(Running, kw_only=True):
    url: Annotated[str | list[str], Meta(description="where to start")]
    name: Annotated[str | None, Meta(description="a name to save the job under")] = None


class Scrape(Starting, kw_only=True):
    """Get rows from a site: give a URL, and a goal or columns. Next pages and detail pages are followed.
    The first call maps the site; the same call again reuses that job. Set max_pages to read only the first pages."""

    kind_of_job = "scrape"
    goal: Annotated[str | None, Meta(description='such as "name, price and link of each product"')] = None
    columns: Annotated[
        str | list[str], Meta(description="such as name, price:number, isbn? (types: text, number, array, url, date)")
    ] = []


class Crawl(Starting, kw_only=True):
    """Get a site's pages as markdown, text or URLs, one row a page. For a single page, set max_pages to 1."""

    kind_of_job = "crawl"


class Rerun(Running, kw_only=True):
    """Run a saved job again and get its rows. The options hold for this run alone."""

    job: JobName


class ListJobs(Struct, forbid_unknown_fields=True):
    """List the saved jobs, newest first, each with its latest run."""

    limit: Annotated[int, Meta(ge=1, le=100)] = 20
    offset: Offset = 0


class GetRows(Struct, forbid_unknown_fields=True):
    """Get the rows of a run, or of a job's latest run, without fetching anything. It waits for a run that is going on.
    To go on from an earlier answer, pass that answer's `next` as the arguments."""

    run_id: str | None = None
    job: JobName | None = None
    offset: Offset = 0
    limit: Annotated[int, Meta(ge=1, le=10**6)] | None = None
    skip: Annotated[Offset, Meta(description="characters already read of a row that was cut")] = 0
    wait: Wait = WAIT_SECONDS
    max_chars: Room = ROOM


class Map(forms.Answer, kw_only=True, forbid_unknown_fields=True):
    """Choose a job's rows, columns and pager yourself, when its mapping has doubts, failed, or gave wrong rows.
    With only `job`, you get the MAP of the page's lists and a CHECK of what is read now. With `rows` and `next`, the
    SKELETON of those records; add `detail_link` for that of their own pages. With `columns` too, each with its `at` and
    `example`, your answer is tried on the site and, if it holds, saved and run. Give all of it again in each call."""

    job: JobName
    find: Annotated[forms.Words | None, Meta(description="a text, to be shown where it stands")] = None
    wait: Wait = WAIT_SECONDS
    max_chars: Room = ROOM


class Accept(Struct, forbid_unknown_fields=True):
    """Accept a job's latest run, unsure or partial, once you have checked its rows. It becomes ok with no new fetch,
    and the same doubts or gaps raise no alarm in later runs."""

    job: JobName


class Work(NamedTuple):
    spec: RunSpec
    result: Future[Result]


class Tools:
    """Its methods block, and each call brings a connection of its own."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._pool = ThreadPoolExecutor(RUNS_AT_ONCE)
        self._work: dict[str, Work] = {}  # by job, until its result has been told
        self._lock = threading.Lock()

    def by_name(self) -> dict[str, tuple[type[Struct], Callable[[Database, Any], Answer]]]:
        return {
            "scrape": (Scrape, lambda db, form: self._ask(db, "scrape", form, form.goal, form.columns)),
            "crawl": (Crawl, lambda db, form: self._ask(db, "crawl", form)),
            "map": (Map, self._map),
            "accept": (Accept, _accept),
            "run": (Rerun, self._rerun),
            "list_jobs": (ListJobs, _list_jobs),
            "get_rows": (GetRows, self._get_rows),
        }

    def _ask(self, db: Database, kind: Kind, form: Starting, goal: str | None = None, columns: Columns = ()) -> Answer:
        urls = [form.url] if isinstance(form.url, str) else form.url
        target, options = describe(kind, urls, goal, columns, form.options, origin="api")
        rights.check_page_cap(options.max_pages)
        # A workflow may rely on the job that is found, so only a call that names it changes its options.
        job = jobs.reuse_or_create(db, target, options, form.name, origin="api", trial=not form.name)
        try:
            answer = self._carry_out(db, job, options, form, use_cache=True)
        except GluecrawlError as error:
            answer = {"job": job.name, "error": str(error)}
        if kind == "scrape" and answer.get("status") != "scraping" and _is_doubtful(db, job):
            with suppress(GluecrawlError):  # the site cannot be read, which the answer says already
                answer |= {"views": self._take_answer(job, forms.Answer()), "advice": ADVICE}
        return answer

    def _map(self, db: Database, form: Map) -> Answer:
        job = schedules.as_written(db, rights.find_job(db, form.job))
        if job.kind != "scrape":
            raise UsageError(f"The job {job.name} is a crawl, which has nothing to map.")
        answer = forms.Answer(**{name: getattr(form, name) for name in forms.Answer.__struct_fields__})
        views = {"job": job.name, "views": self._take_answer(job, answer, form.find)}
        if (mapped := rights.find_job(db, job.id)).config_version == job.config_version:
            return views
        running = Running(wait=form.wait, max_chars=form.max_chars)
        return views | self._carry_out(db, mapped, rights.run_options(mapped, {}), running, use_cache=False)

    def _take_answer(self, job: Job, answer: forms.Answer, find: str | None = None) -> str:
        action = Action("take_answer", {"answer": msgspec.to_builtins(answer), "find": find})
        spec = RunSpec(db=str(self._path), job_id=job.id, options=rights.run_options(job, {}), action=action)
        result = runner.run_apart(spec)
        if result.exit_code:
            raise GluecrawlError(result.error or "The call was interrupted. Make it again.")
        return "\n\n".join(result.notes)

    def _rerun(self, db: Database, form: Rerun) -> Answer:
        job = schedules.as_written(db, rights.find_job(db, form.job))
        return self._carry_out(db, job, rights.run_options(job, form.options), form, use_cache=False)

    def _carry_out(self, db: Database, job: Job, options: Options, form: Running, use_cache: bool) -> Answer:
        spec = RunSpec(db=str(self._path), job_id=job.id, options=options, use_cache=use_cache)
        with self._lock:
            work = self._work.get(job.id)
            if work is None or work.result.done():
                self._work[job.id] = Work(spec, self._pool.submit(runner.run_apart, spec))
            elif work.spec != spec:  # the same call again, as after a client's timeout, joins the first
                raise GluecrawlError(f"The job {job.name} is running with other options. Wait for it with get_rows.")
        return self._get_rows(db, GetRows(job=job.id, wait=form.wait, max_chars=form.max_chars))

    def _get_rows(self, db: Database, form: GetRows) -> Answer:
        if not (form.run_id or form.job):
            raise UsageError("Give a run_id or a job.")
        run = rights.find_run(db, form.run_id) if form.run_id else None
        job = rights.find_job(db, run.job_id if run else form.job or "")
        answer: Answer = {"job": job.name, "job_id": job.id}
        going_on = {
            "status": "scraping",
            "next": {"job": job.id},
            "advice": "Call get_rows with `next` to wait for it.",
        }
        deadline = time.monotonic() + form.wait
        if not (run and run.state == "finished") and (work := self._work.get(job.id)):
            if not wait([work.result], form.wait).done:
                return answer | going_on
            result = self._take(work)
            run = rights.find_run(db, form.run_id or result.run_id or "")
            answer |= {"cached": True} if result.cached else {}
        if (run := run or next(iter(runs.list_runs(db, job, 1)), None)) is None:
            raise UsageError(f"The job {job.name} has no run yet. Run it first.")
        while is_under_way(run) and time.monotonic() < deadline:  # it is another process's run
            time.sleep(LOOK_SECONDS)
            run = rights.find_run(db, run.id)
        record = msgspec.to_builtins(run_record(run))
        answer |= {"run_id": record.pop("id"), **record}
        if is_under_way(run):  # its rows may still change
            return answer | going_on
        if run.columns:
            answer["columns"] = dict(run.columns)
        if run.verdict in runs.WITH_ROWS or form.run_id:
            answer |= portion(db, run, form.offset, form.limit, form.max_chars, form.skip)
        return answer

    def _take(self, work: Work) -> Result:
        with self._lock:
            if self._work.get(work.spec.job_id) is work:
                del self._work[work.spec.job_id]
        result = work.result.result()
        if result.error or not result.run_id:
            raise GluecrawlError(result.error or "The run was interrupted. Run the job again to resume.")
        return result


def _is_doubtful(db: Database, job: Job) -> bool:
    job = rights.find_job(db, job.id)
    return job.config_version is None or bool(configs.open_doubts(db, job))


def _accept(db: Database, form: Accept) -> Answer:
    job = rights.find_job(db, form.job)
    result = runner.run_apart(plan_accept(db, job))
    if result.exit_code:
        raise GluecrawlError(result.error or "The call was interrupted. Make it again.")
    record = msgspec.to_builtins(run_record(rights.find_run(db, result.run_id or "")))
    return {"job": job.name, "run_id": record.pop("id"), **record}


def _list_jobs(db: Database, form: ListJobs) -> Answer:
    listed = []
    for job in jobs.list_jobs(db, form.limit, form.offset):
        record = msgspec.to_builtins(job_record(db, job))
        for run in runs.list_runs(db, job, 1):
            latest = msgspec.to_builtins(run_record(run))
            record["last_run"] = {
                key: latest[key] for key in ("id", "status", "verdict", "item_count") if key in latest
            }
        listed.append({key: value for key, value in record.items() if key not in ("usage", "updated_at", "url_count")})
    return {"total": db.value("SELECT count(*) FROM jobs"), "jobs": listed}
