"""gluecrawl diff JOB"""

import argparse
import sys
from collections.abc import Iterator
from contextlib import closing
from typing import Any, get_args

from msgspec.structs import replace

from gluecrawl.cli import flags
from gluecrawl.cli.display import print_bytes, say, short_time
from gluecrawl.errors import UsageError
from gluecrawl.exports.data import Table, json_text
from gluecrawl.exports.write import stream
from gluecrawl.jobs.destinations import is_destination
from gluecrawl.jobs.job import Job
from gluecrawl.jobs.options import Options, parse_options
from gluecrawl.pipelines.delivery import destination_of
from gluecrawl.store import jobs, runs
from gluecrawl.store.database import connect
from gluecrawl.store.diff import Change, Diff, Difference, diff
from gluecrawl.store.publishing import check_outputs, export_options, outputs_of
from gluecrawl.wording import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("job", metavar="JOB")
    parser.add_argument("--new", metavar="RUN", help="(default: the latest good run)")
    parser.add_argument("--old", metavar="RUN", help="(default: the good run before the new one)")
    parser.add_argument("--json", action="store_true", help='print {"added": [], "removed": [], "changed": []}')
    for kind in get_args(Difference):
        parser.add_argument(f"--{kind}", action="store_true", help=f"write only the {kind} rows, and any others named")
    flags.add_options(parser, only=["key", "output", "format", "excel", "separator"])


def main(args: argparse.Namespace) -> int:
    db = connect(args.db)
    job = jobs.resolve(db, args.job)
    new, old = (None if id is None else runs.get(db, id) for id in (args.new, args.old))
    kinds = [kind for kind in get_args(Difference) if getattr(args, kind)]
    options = parse_options(flags.given_options(args), "scrape")
    as_rows = bool(kinds or options.output or options.format)
    if args.json and as_rows:
        raise UsageError("--json prints all three lists. For rows in a file, or of one kind, use --format json.")
    check_outputs("scrape", options)
    with closing(diff(db, job, new, old, args.key or ())) as found:
        if as_rows:
            _write(job, found.table(job.name, kinds or get_args(Difference)), replace(options, key=tuple(found.key)))
        elif args.json:
            print_bytes(found.json_chunks())
        else:
            sys.stdout.writelines(f"{printable(line)}\n" for line in _lines(job, found))
        sys.stdout.flush()
        counts = ", ".join(f"{number:,} {kind}" for kind, number in found.counts.items())
        times = " and ".join(short_time(run.started_at) for run in (found.old, found.new))
        key = f"; key: {', '.join(found.key)}" if found.key else ""
        say(*found.notes, f"{job.name}: {counts} between the runs of {times} UTC{key}.")
    return 0


def _write(job: Job, table: Table, options: Options) -> None:
    outputs = [destination_of(job, options)] if is_destination(options.output) else outputs_of(options)
    for output in outputs:
        say(*(f"Wrote {path}" for path in output.write(table, "ok")))
    if not outputs:
        print_bytes(stream(table, options.format or "csv", export_options(options)))


def _lines(job: Job, found: Diff) -> Iterator[str]:
    for sign, items in (("+", found.added()), ("-", found.removed())):
        for item in items:
            yield f"{sign} {_place(found, item) if job.kind == 'crawl' else _cells(item)}"
    for change in found.changed():
        yield f"~ {_place(found, change.new)}" if job.kind == "crawl" else f"~ {_cells(change.key)}: {_changes(change)}"


def _place(found: Diff, item: dict[str, Any]) -> str:
    return f"{item['id']} {item['url']} {' > '.join(item['headings'])}" if found.new.has_chunks else str(item["url"])


def _cells(row: dict[str, Any]) -> str:
    return " ".join(f"{name}={json_text(cell)}" for name, cell in row.items())


def _changes(change: Change) -> str:
    return ", ".join(
        f"{name} {json_text(change.old[name])} -> {json_text(change.new[name])}" for name in change.columns
    )
