"""What a front door asks the engine to do, and what it hears back. Both can cross to another process."""

from typing import Any

from msgspec import Struct

from gluecrawl.errors import GluecrawlError
from gluecrawl.jobs.options import Options

INTERRUPTED = 130


class Errand(Struct, frozen=True):
    """Work that needs the job's site but is no run: a function of `gluecrawl.crawling.errands`, and its arguments."""

    name: str
    arguments: dict[str, Any] = {}


class Order(Struct, kw_only=True):
    db: str
    job_id: str
    options: Options
    urls: tuple[str, ...] = ()  # start URLs in place of the job's, for this run alone
    run_id: str | None = None  # a run that is already queued
    use_cache: bool = False
    preview: bool = False
    errand: Errand | None = None


class Result(Struct, kw_only=True):
    exit_code: int = INTERRUPTED
    run_id: str | None = None
    error: str | None = None  # what went wrong outside a verdict; a verdict's reason is on the run
    notes: list[str] = []
    cached: bool = False
    written: list[str] = []


def failure(error: Exception) -> Result:
    if isinstance(error, GluecrawlError):
        return Result(exit_code=error.exit_code, error=str(error))
    return Result(exit_code=1, error=f"Gluecrawl has a fault ({error!r}). Please report it.")
