"""What a caller who is not the local user may ask for, over HTTP, in the dashboard or through MCP."""

from collections.abc import Mapping
from typing import Any

from msgspec.structs import replace

from gluecrawl.environment import page_cap
from gluecrawl.errors import UnknownError, UsageError
from gluecrawl.jobs.job import Job, refuse_local_options
from gluecrawl.jobs.options import Options, declared, parse_options, shown
from gluecrawl.store import jobs, runs
from gluecrawl.store.database import Database
from gluecrawl.store.runs import Run


def find_job(db: Database, name_or_id: str) -> Job:
    """Never a job file, and no word of where the database is."""
    if job := jobs.find(db, name_or_id):
        return job
    raise UnknownError(f"There is no job {name_or_id!r:.80}. List the jobs to see their ids.")


def find_run(db: Database, id: str) -> Run:
    if found := runs.select(db, "WHERE id = ?", id):
        return found[0]
    raise UnknownError(f"There is no run {id!r:.80}. List a job's runs to see their ids.")


def visible(options: Options) -> dict[str, Any]:
    return {name: value for name, value in shown(options).items() if "local" not in declared()[name].traits}


def check_page_cap(max_pages: int | None) -> None:
    if max_pages and (cap := page_cap()) and max_pages > cap:
        raise UsageError(f"The operator caps every run at {cap:,} pages. Lower max_pages.")


def run_options(job: Job, values: Mapping[str, Any]) -> Options:
    """The job's options with a caller's laid over them."""
    given = parse_options(values, job.kind)
    refuse_local_options(given)
    check_page_cap(given.max_pages)
    options = parse_options(values, job.kind, job.options)
    if options == job.options:
        return options
    # A local job may reach private addresses, with its owner's secrets. A caller can repeat that, but not steer it.
    if job.origin == "local" and replace(options, max_pages=job.options.max_pages) != job.options:
        raise UsageError(
            f"The job {job.name} was made on the command line, so only max_pages can be changed from here. "
            "Leave the other options out, or create a new job."
        )
    return replace(options, output=None, notify=())  # the owner's file and notices are for the job as they set it up
