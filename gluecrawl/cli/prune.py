"""gluecrawl prune [JOB...] --keep N --keep-days N"""

import argparse
import sqlite3

from gluecrawl.cli import flags
from gluecrawl.cli.display import say
from gluecrawl.errors import UsageError
from gluecrawl.store import jobs, retention
from gluecrawl.store.database import Database, connect
from gluecrawl.wording import counted


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Unfinished runs, and each job's latest run and two latest good runs, are always kept."
    parser.add_argument("jobs", nargs="*", metavar="JOB", help="(default: every job)")
    parser.add_argument(
        "--keep", type=flags.whole_number, metavar="N", help="keep the latest N runs (default: GLUECRAWL_KEEP_RUNS)"
    )
    parser.add_argument(
        "--keep-days",
        type=flags.whole_number,
        metavar="N",
        help="keep the runs of the last N days (default: GLUECRAWL_KEEP_DAYS)",
    )
    parser.add_argument("--dry-run", action="store_true", help="only say what would be deleted")


def main(args: argparse.Namespace) -> int:
    given = retention.Retention(args.keep, args.keep_days)
    rule = retention.configured_rule() if given == (None, None) else given
    if rule == (None, None):
        raise UsageError("Nothing was deleted. Say what to keep, with --keep N (runs) or --keep-days N.")
    db = connect(args.db)
    before = _megabytes(db)
    for job in [jobs.resolve(db, name) for name in args.jobs] or jobs.list_jobs(db):
        found = (retention.outdated if args.dry_run else retention.prune)(db, job, rule)
        say(f"{job.name}: {'would delete' if args.dry_run else 'deleted'} {counted(len(found), 'run')}.")
    if not args.dry_run:
        say(_shrink(db, before))
    return 0


def _shrink(db: Database, before: float) -> str:
    try:
        if retention.shrink(db):
            return f"The database went from {before:,.1f} MB to {_megabytes(db):,.1f} MB."
        reason = "a run is under way"
    except sqlite3.OperationalError as error:  # shrinking needs room for a copy
        reason = str(error)
    return f"The file was not made smaller ({reason}). Later runs reuse the space."


def _megabytes(db: Database) -> float:
    return float(db.value("PRAGMA page_count") * db.value("PRAGMA page_size") / 1e6)
