"""gluecrawl delete JOB..."""

import argparse
import sys

from gluecrawl.cli.display import say
from gluecrawl.store import jobs
from gluecrawl.store.database import connect


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("jobs", nargs="+", metavar="JOB")
    parser.add_argument("-y", "--yes", action="store_true", help="do not ask first (only a terminal is asked)")


def main(args: argparse.Namespace) -> int:
    db = connect(args.db)
    for job in [jobs.get(db, name) for name in args.jobs]:
        if args.yes or _agrees(f"Delete {job.name}, with all its runs and rows?"):
            jobs.delete(db, job)
            say(f"Deleted {job.name}.")
    return 0


def _agrees(question: str) -> bool:
    return not sys.stdin.isatty() or input(f"{question} [y/N] ").strip().lower() in ("y", "yes")
