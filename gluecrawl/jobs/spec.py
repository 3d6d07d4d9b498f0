"""What a front door asks the spider to do, and what it hears back. Both can cross to another process."""

from collections.abc import Mapping
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from gluecrawl.errors import BusyError, GluecrawlError, UsageError
from gluecrawl.jobs.job import Job
from gluecrawl.jobs.options import Options, parse_options

INTERRUPTED = 130


class Action(Struct, frozen=True):
    """Work that needs the job's site but is no run: a function of `gluecrawl.crawling.actions`, and its arguments."""

    name: str
    arguments: dict[str, Any] = {}


class RunSpec(Struct, kw_only=True):
    db: str
    job_id: str
    options: Options
    urls: tuple[str, ...] = ()  # start URLs in place of the job's, for this run alone
    run_id: str | None = None  # a run that is already queued
    use_cache: bool = False
    preview: bool = False
    action: Action | None = None
    accept: bool = False  # fetch nothing, and publish the latest run
    feeds: dict[str, Any] = {}  # in place of the project's


class Result(Struct, kw_only=True):
    exit_code: int = INTERRUPTED
    run_id: str | None = None
    error: str | None = None  # what went wrong outside a verdict; a verdict's reason is on the run
    notes: list[str] = []
    cached: bool = False
    busy: bool = False  # another process had the job
    fields: dict[str, str] = {}  # the columns that the project exports, with their headers; empty for all
    written: list[str] = []


def failure(error: Exception) -> Result:
    if isinstance(error, GluecrawlError):
        return Result(exit_code=error.exit_code, error=str(error), busy=isinstance(error, BusyError))
    return Result(exit_code=1, error=f"Gluecrawl has a fault ({error!r}). Please report it.")


def plan_remap(job: Job, values: Mapping[str, Any], forget: bool = False) -> tuple[Options, Action]:
    """Examples alone correct the config in use. Anything else maps anew, and keeps the corrections unless `forget`."""
    if job.kind != "scrape":
        raise UsageError(f"The job {job.name} is a crawl, which has nothing to map. Run it instead.")
    # The job's saved examples may be long gone from the site. Its date order still holds.
    settled = next((hint for hint in job.hints if hint in ("dmy", "mdy")), job.options.date_order)
    base = replace(job.options, example=() if job.config_version else job.options.example, date_order=settled)
    corrects = values.get("example") and job.config_version and not (values.get("date_order") or forget)
    return parse_options(values, "scrape", base), Action("pin") if corrects else Action("map_job", {"forget": forget})
