"""gluecrawl runs [JOB]"""

import argparse

import msgspec

from gluecrawl.cli import flags
from gluecrawl.cli.display import print_json, print_table, say, short_time
from gluecrawl.jobs.destinations import masked
from gluecrawl.jobs.options import shown
from gluecrawl.store import jobs, runs
from gluecrawl.store.database import connect
from gluecrawl.store.runs import Run

HEADERS = ("run", "job", "started (UTC)", "verdict", "items", "pages", "stopped")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("job", nargs="?", metavar="JOB")
    parser.add_argument(
        "--limit", type=flags.whole_number, default=50, metavar="N", help="how many to list; 0 is all (default: 50)"
    )
    parser.add_argument("--json", action="store_true", help="list as JSON")


def main(args: argparse.Namespace) -> int:
    db = connect(args.db)
    found = runs.list_runs(db, jobs.resolve(db, args.job) if args.job else None, args.limit or -1)
    names = {id: jobs.get(db, id).name for id in {run.job_id for run in found}}
    if args.json:
        print_json(
            [
                {
                    **msgspec.to_builtins(run),
                    "job": names[run.job_id],
                    "options": shown(run.options),
                    "feeds": list(map(masked, run.feeds)),
                }
                for run in found
            ]
        )
    elif found:
        print_table(HEADERS, [_row(run, names[run.job_id]) for run in found])
    else:
        say("There are no runs yet. Start one with `gluecrawl run JOB`.")
    return 0


def _row(run: Run, job_name: str) -> list[object]:
    started, standing = short_time(run.started_at), run.verdict or run.state
    return [run.id[:8], job_name, started, standing, run.item_count, run.page_count, run.stop_reason]
