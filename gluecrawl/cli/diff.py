"""gluecrawl diff JOB"""

import argparse
import sys
from collections.abc import Iterator
from contextlib import closing
from typing import Any

from gluecrawl.cli import flags
from gluecrawl.cli.display import print_bytes, say, short_time
from gluecrawl.exports.data import json_text
from gluecrawl.jobs.job import Job
from gluecrawl.store import jobs, runs
from gluecrawl.store.database import connect
from gluecrawl.store.diff import Change, Diff, diff
from gluecrawl.wording import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("job", metavar="JOB")
    parser.add_argument("--new", metavar="RUN", help="(default: the latest good run)")
    parser.add_argument("--old", metavar="RUN", help="(default: the good run before the new one)")
    parser.add_argument("--json", action="store_true", help='print {"added": [], "removed": [], "changed": []}')
    flags.add_options(parser, only=["key"])


def main(args: argparse.Namespace) -> int:
    db = connect(args.db)
    job = jobs.resolve(db, args.job)
    new, old = (None if id is None else runs.get(db, id) for id in (args.new, args.old))
    with closing(diff(db, job, new, old, args.key or ())) as found:
        if args.json:
            print_bytes(found.json_chunks())
        else:
            sys.stdout.writelines(f"{printable(line)}\n" for line in _lines(job, found))
        sys.stdout.flush()
        counts = ", ".join(f"{number:,} {kind}" for kind, number in found.counts.items())
        times = " and ".join(short_time(run.started_at) for run in (found.old, found.new))
        key = f"; key: {', '.join(found.key)}" if found.key else ""
        say(*found.notes, f"{job.name}: {counts} between the runs of {times} UTC{key}.")
    return 0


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
