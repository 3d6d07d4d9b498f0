"""gluecrawl export JOB"""

import argparse

from gluecrawl.cli import flags, running
from gluecrawl.errors import GluecrawlError
from gluecrawl.options import parse_options
from gluecrawl.publishing import outputs_of, publish
from gluecrawl.store import jobs, runs
from gluecrawl.store.database import connect


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("job", metavar="JOB")
    flags.add_options(parser, only=["output"])


def main(args: argparse.Namespace) -> int:
    db = connect(args.db)
    job = jobs.resolve(db, args.job)
    options = parse_options(flags.given_options(args), job.kind)
    for run in runs.good_runs(db, job):
        if not publish(db, job, run, "ok", outputs_of(options), options.with_source):
            running.print_data(db, job, run, options)
        return 0
    raise GluecrawlError(f"The job {job.name} has no good run yet. Run it first.")
