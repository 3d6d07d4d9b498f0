"""gluecrawl runs [JOB]"""

import argparse

import msgspec

from gluecrawl.cli.display import print_json, print_table, say, short_time
from gluecrawl.options import shown
from gluecrawl.store import jobs, runs
from gluecrawl.store.database import connect


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("job", nargs="?", metavar="JOB")
    parser.add_argument("--limit", type=int, default=50, metavar="N", help="how many to list (default: 50)")
    parser.add_argument("--json", action="store_true")


def main(args: argparse.Namespace) -> int:
    db = connect(args.db)
    found = runs.list_runs(db, jobs.resolve(db, args.job) if args.job else None, args.limit)
    names = {id: jobs.get(db, id).name for id in {run.job_id for run in found}}
    if args.json:
        print_json(
            [{**msgspec.to_builtins(run), "job": names[run.job_id], "options": shown(run.options)} for run in found]
        )
    elif found:
        print_table(
            ["run", "job", "started (UTC)", "verdict", "items", "pages", "stopped"],
            [
                [
                    r.id[:8],
                    names[r.job_id],
                    short_time(r.started_at),
                    r.verdict or r.state,
                    r.item_count,
                    r.page_count,
                    r.stop_reason,
                ]
                for r in found
            ],
        )
    else:
        say("There are no runs yet. Start one with `gluecrawl run JOB`.")
    return 0
