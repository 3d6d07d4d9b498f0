"""What asking to map a job again means, at any front door."""

from collections.abc import Mapping
from typing import Any

from msgspec.structs import replace

from gluecrawl.errors import UsageError
from gluecrawl.jobs.job import Job
from gluecrawl.jobs.options import Options, parse_options
from gluecrawl.jobs.orders import Errand


def plan_remap(job: Job, values: Mapping[str, Any]) -> tuple[Options, Errand]:
    """Examples alone correct the config in use. Anything else maps from scratch."""
    if job.kind != "scrape":
        raise UsageError(f"The job {job.name} is a crawl, which has nothing to map. Run it instead.")
    # The job's saved examples may be long gone from the site. Its date order still holds.
    settled = next((hint for hint in job.hints if hint in ("dmy", "mdy")), job.options.date_order)
    base = replace(job.options, example=() if job.config_version else job.options.example, date_order=settled)
    corrects = values.get("example") and job.config_version and not values.get("date_order")
    return parse_options(values, "scrape", base), Errand("pin" if corrects else "map_job")
