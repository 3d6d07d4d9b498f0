"""gluecrawl jobs"""

import argparse

from gluecrawl.cli.display import job_as_json, print_json, print_table, say, short_time
from gluecrawl.errors import GluecrawlError
from gluecrawl.jobs.job import Job
from gluecrawl.store import jobs, runs
from gluecrawl.store.database import Database, connect


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="list as JSON")


def main(args: argparse.Namespace) -> int:
    db = connect(args.db)
    found = jobs.list_jobs(db)
    if args.json:
        print_json([job_as_json(job) for job in found])
    elif found:
        rows = [[job.name, job.kind, job.status, *_last_run(db, job), job.target.urls[0]] for job in found]
        print_table(["job", "kind", "status", "last run (UTC)", "verdict", "items", "url"], rows)
    else:
        say(f'There are no jobs yet in {db.path}. Make one with: gluecrawl scrape URL "what you want"')
    return 0


def every_job(db: Database) -> list[Job]:
    """What --all stands for, oldest first. To find none is an error, since cron may have the wrong database."""
    if found := jobs.list_jobs(db):
        return found[::-1]
    raise GluecrawlError(f"There are no jobs in {db.path}. Make one, or name another database with --db.")


def _last_run(db: Database, job: Job) -> list[object]:
    for run in runs.list_runs(db, job, limit=1):
        return [short_time(run.created_at), run.verdict or run.state, run.item_count]
    return [None] * 3
