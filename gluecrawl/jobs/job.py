"""A job: start URLs plus what is wanted, and the options to get it with."""

import re
from collections.abc import Iterable, Mapping
from typing import Any, Literal
from unicodedata import category
from urllib.parse import unquote

import can_ada
import msgspec
from msgspec import Struct

from gluecrawl.columns import Columns, WantedColumn, parse_columns
from gluecrawl.environment import Project
from gluecrawl.errors import UsageError
from gluecrawl.jobs.inputs import FILE_KEYS, check_inputs, clean_template, read_from
from gluecrawl.jobs.options import DEFAULT_MAX_PAGES, Filters, Kind, Options, having, parse_options
from gluecrawl.jobs.url_list import clean_url
from gluecrawl.pages.urls import host_of

# "api" stands for any caller that is not the local user: HTTP, the dashboard and MCP.
Origin = Literal["local", "api"]
Status = Literal["in_progress", "ready", "failed", "stale"]

MAX_GOAL_LENGTH = 4000
MAX_NAME_LENGTH = 100
# Options that choose what a run gives, and those that give more as they grow.
_SELECTING = (
    "max_path_depth",
    "include",
    "exclude",
    "query",
    "instructions",
    "content",
    "main_only",
    "inputs",
    "where",
)
_WIDENING = ("max_depth", "subdomains", "external", "sitemap")


class Target(Struct, frozen=True, omit_defaults=True):
    """What makes a job the job that it is: asking for the same target again reuses the job and its config."""

    kind: Kind
    urls: tuple[str, ...]
    goal: str | None = None
    columns: tuple[WantedColumn, ...] = ()


class Job(Struct, kw_only=True):
    id: str
    name: str
    named: bool  # a person chose the name
    origin: Origin
    target: Target
    options: Options
    status: Status
    error: str | None
    config_version: int | None
    hints: list[str]  # the examples and date order that the config already follows
    accepted_causes: dict[str, float]  # of partial runs; they raise no alarm again, until a remap
    accepted_doubts: list[str]  # of its mapping, likewise
    filters: Filters | None
    goal_filter: str | None  # the expression that "under £20" in its goal stands for
    file: str | None  # the job file that defines it
    project: Project | None  # the Scrapy project that it was run in, whose settings every later run needs
    input_tokens: int  # all that a model has read and written for this job
    output_tokens: int
    created_at: str
    updated_at: str

    @property
    def kind(self) -> Kind:
        return self.target.kind


def describe(
    kind: Kind,
    urls: Iterable[str],
    goal: str | None = None,
    columns: Columns | None = None,
    values: Mapping[str, Any] | None = None,
    origin: Origin = "local",
) -> tuple[Target, Options]:
    """Check what a person asked for, as they typed it."""
    urls, values = list(urls), values or {}
    if origin != "local" and values.keys() & FILE_KEYS:
        raise UsageError("Only the local user can name a file. Give the URLs, or the option inputs.")
    listed, values = read_from(urls if kind == "scrape" else [], values)
    options = parse_options(values, kind)
    if kind == "scrape":
        check_inputs(urls, options.inputs)
    if origin != "local":
        refuse_local_options(options)
    is_for_all = bool(options.auth and not options.auth_host)
    starts: dict[str, None] = {}
    for url in (*urls, *listed):
        address, auth = _without_password(clean_template(url) if options.inputs else clean_url(url))
        starts[address] = None
        if auth and options.auth not in (None, auth):
            raise UsageError("A job can hold one user name and password. Make a job for each.")
        if auth:
            hosts = () if is_for_all else tuple(dict.fromkeys([*options.auth_host, host_of(address)]))
            options = msgspec.structs.replace(options, auth=auth, auth_host=hosts)
    if not starts:
        raise UsageError("Give a URL to start from.")
    if not isinstance(goal, str | None):
        raise UsageError("The goal is a sentence. To list the columns, pass columns=[...].")
    goal = " ".join((goal or "").split()) or None
    if goal and any(category(char) in ("Cc", "Cs") for char in goal):
        raise UsageError("The goal holds a control character, or bytes that are not UTF-8. Type it again.")
    if goal and len(goal) > MAX_GOAL_LENGTH:
        raise UsageError(f"The goal is over {MAX_GOAL_LENGTH} characters. Name the values you want in a sentence.")
    target = Target(kind, tuple(starts), goal, parse_columns(columns or ()))
    if kind == "crawl" and (goal or target.columns):
        raise UsageError("A crawl takes no goal or columns. Make it a scrape, or narrow it with instructions.")
    if kind == "scrape" and not (goal or target.columns or options.example):
        raise UsageError('Say what you want: a goal such as "name and price of each product", or columns.')
    return target, options


def for_one_run(job: Job, values: Mapping[str, Any]) -> tuple[Options, tuple[str, ...]]:
    """The job's options with the local user's laid over them, and any start URLs in place of the job's."""
    urls, values = read_from(job.target.urls if job.options.inputs else [], values)
    options = parse_options(values, job.kind, job.options)
    if _is_narrower(job, options, urls) and not parse_options(values, job.kind).output:
        options = msgspec.structs.replace(options, output=None)  # the job's own output is for all of its rows
    return options, tuple(urls)


def _is_narrower(job: Job, options: Options, urls: Iterable[str]) -> bool:
    saved = job.options
    usual = saved.max_pages or DEFAULT_MAX_PAGES * len(job.target.urls)
    return (
        bool(urls and set(job.target.urls).difference(urls))
        or (options.max_pages or usual) < usual
        or any(getattr(options, name) != getattr(saved, name) for name in _SELECTING)
        or any(getattr(options, name) < getattr(saved, name) for name in _WIDENING)
    )


def refuse_local_options(options: Options) -> None:
    if local := having("local", options):
        raise UsageError(f"Only the local user can set {', '.join(local)}. Leave it out.")


def _without_password(url: str) -> tuple[str, str | None]:
    """A password in a URL is a secret like any other, so it moves to the options."""
    match = re.match(r"(https?://)[^/?#]*@", url)
    if match is None:
        return url, None
    parts = can_ada.parse(f"{match[0]}host")
    return match[1] + url[match.end() :], unquote(f"{parts.username}:{parts.password}")


def check_name(name: str) -> str:
    """Names become file names in batch exports, so they hold no path signs."""
    plain = all(char.isalnum() or char in "-_. " for char in name)
    if not (plain and name[:1].isalnum() and len(name) <= MAX_NAME_LENGTH) or name.lower().endswith((".toml", " ")):
        raise UsageError(
            f"{name!r:.120} cannot name a job. Use up to {MAX_NAME_LENGTH} letters, digits, spaces, dots, dashes "
            "and underscores, starting with a letter or digit."
        )
    return name
