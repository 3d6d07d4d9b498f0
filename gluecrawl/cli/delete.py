"""gluecrawl delete JOB..."""

import argparse
import sys

from gluecrawl.cli.display import say
from gluecrawl.errors import GluecrawlError
from gluecrawl.store import jobs
from gluecrawl.store.database import connect


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("jobs", nargs="+", metavar="JOB", help="a name, an id or a job file, which itself is kept")
    parser.add_argument("-y", "--yes", action="store_true", help="do not ask first (only a terminal is asked)")


def main(args: argparse.Namespace) -> int:
    db = connect(args.db)
    code = 0
    for job in {job.id: job for job in (jobs.resolve(db, name) for name in args.jobs)}.values():
        if args.yes or _agrees(f"Delete {job.name}, with all its runs and rows?"):
            try:
                jobs.delete(db, job)
                say(f"Deleted {job.name}.")
            except GluecrawlError as error:  # one that is running does not keep the others
                say(str(error))
                code = error.exit_code
    return code


def _agrees(question: str) -> bool:
    if not sys.stdin.isatty():
        return True
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")
