"""gluecrawl show JOB"""

import argparse
import shlex
from typing import TYPE_CHECKING

import msgspec

from gluecrawl.cli import flags
from gluecrawl.cli.display import job_as_json, print_bytes, print_json, print_table, short_time
from gluecrawl.exports.data import json_text
from gluecrawl.extract.tokens import concealed
from gluecrawl.jobs.job import Job
from gluecrawl.jobs.options import shown
from gluecrawl.store import configs, items, jobs, runs
from gluecrawl.store.database import Database, connect
from gluecrawl.store.publishing import doubts_with_choices, summary
from gluecrawl.wording import counted, printable

if TYPE_CHECKING:
    from gluecrawl.extract.config import Config

FAILURES_SHOWN = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("job", metavar="JOB")
    parser.add_argument("--config", action="store_true", help="print the mapper config alone, as JSON")
    parser.add_argument("--version", type=flags.whole_number, metavar="N", help="an earlier version of the config")
    parser.add_argument("--json", action="store_true", help="print the job and its config as JSON")


def main(args: argparse.Namespace) -> int:
    db = connect(args.db)
    job = jobs.resolve(db, args.job)
    if args.config:
        print_bytes([concealed(configs.get(db, job, args.version).config).encode(), b"\n"])
    elif args.json:
        config = (
            msgspec.json.decode(concealed(configs.get(db, job, args.version).config)) if job.config_version else None
        )
        print_json({**job_as_json(job), "config": config})
    else:
        _print_job(job)
        if job.config_version:
            print_config(db, job, args.version)
            _print_versions(db, job)
        _print_last_run(db, job)
    return 0


def print_config(db: Database, job: Job, version: int | None = None) -> None:
    from gluecrawl.extract.config import load_config

    stored = configs.get(db, job, version)
    config = load_config(concealed(stored.config))
    _print_facts(config=f"version {stored.version}")
    is_in_use = stored.version == job.config_version
    doubts = doubts_with_choices(db, job, f"gluecrawl remap {shlex.quote(job.name)} --choose ") if is_in_use else []
    for site in config.each_site():
        _print_facts(site=", ".join(site.starts[:3] or site.hosts), problem=site.problem)
        if site.config:
            _print_site(site.config, doubts)
    for line in doubts:
        print(printable(line))


def _print_site(config: "Config", doubts: list[str]) -> None:
    children = config.children
    _print_facts(
        rows=config.row_selector,
        pager=config.pager and msgspec.json.encode(config.pager).decode(),
        details=config.detail_link and config.detail_link.selector,
        children=children and f"each {children.noun}, at {children.rows.row_selector}",
        endpoint=config.endpoint and config.endpoint.url,
        browser=config.needs_browser and "needed",
    )
    print()
    print_table(
        ["column", "type", "page", "selector", "fill", "samples"],
        [
            [
                c.name + " (?)" * bool(c.doubt),
                c.type,
                c.source if c in config.columns else "child",
                c.selector or "not found",
                f"{c.fill:.0%}",
                " | ".join(s[:40] for s in c.samples[:3]),
            ]
            for c in config.output_columns
        ],
    )
    print()
    marked = [c for c in config.output_columns if c.doubt and not any(c.doubt in doubt for doubt in doubts)]
    for line in [*(f"(?) {c.name} is doubtful: {c.doubt}" for c in marked), *config.notes]:
        print(printable(line))


def _print_job(job: Job) -> None:
    target, filters = job.target, job.filters
    more = f" and {counted(len(target.urls) - 1, 'more URL')}" if len(target.urls) > 1 else ""
    _print_facts(
        job=f"{job.name} ({job.kind}, {job.status})",
        id=job.id,
        url=target.urls[0] + more,
        goal=target.goal,
        options=", ".join(f"{name}={json_text(value)}" for name, value in shown(job.options).items()),
        filters=filters and f"include {list(filters.include)}, exclude {list(filters.exclude)}",
        tokens=job.input_tokens and f"{job.input_tokens:,} in, {job.output_tokens:,} out",
        error=job.error,
    )


def _print_versions(db: Database, job: Job) -> None:
    for stored in configs.versions(db, job):
        story = " ".join([stored.reason, short_time(stored.created_at), *stored.changes])
        print(printable(f"version {stored.version}: {story}"))


def _print_last_run(db: Database, job: Job) -> None:
    for run in runs.list_runs(db, job, limit=1):
        failures = [f"  {failure.url}: {failure.error}" for failure in items.failures(db, run, FAILURES_SHOWN)]
        for line in (f"last run: {summary(job, run)}", *run.notes, *filter(None, [run.problem]), *failures):
            print(printable(line))


def _print_facts(**facts: object) -> None:
    for name, fact in facts.items():
        if fact:
            print(printable(f"{name + ':':10}{fact}"))
