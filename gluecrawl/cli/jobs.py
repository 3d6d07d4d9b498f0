"""gluecrawl jobs"""

import argparse

from gluecrawl.cli.display import print_json, print_table, say, short_time
from gluecrawl.store import jobs, runs
from gluecrawl.store.database import connect


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true")


def main(args: argparse.Namespace) -> int:
    db = connect(args.db)
    found = jobs.list_jobs(db)
    if args.json:
        from gluecrawl.cli.show import as_json

        print_json([as_json(job) for job in found])
    elif found:
        rows = []
        for job in found:
            last = [[short_time(r.created_at), r.verdict or r.state, r.item_count] for r in runs.list_runs(db, job, 1)]
            rows.append([job.name, job.kind, job.status, *(last or [[None] * 3])[0], job.target.urls[0]])
        print_table(["job", "kind", "status", "last run (UTC)", "verdict", "items", "url"], rows)
    else:
        say('There are no jobs yet. Make one with: gluecrawl scrape URL "what you want"')
    return 0
