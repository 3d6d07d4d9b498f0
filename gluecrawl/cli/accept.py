"""gluecrawl accept JOB"""

import argparse

from gluecrawl import runner
from gluecrawl.cli import flags
from gluecrawl.cli.display import say
from gluecrawl.store import jobs
from gluecrawl.store.database import connect
from gluecrawl.store.publishing import STDOUT, plan_accept, report


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("job", metavar="JOB")
    flags.add_quiet(parser)


def main(args: argparse.Namespace) -> int:
    db = connect(args.db)
    job = jobs.resolve(db, args.job)
    spec = plan_accept(db, job)
    result = runner.run_here(spec)
    if not (result.exit_code or result.written) and spec.options.output in (None, STDOUT):
        result.notes.append(f"To save it: gluecrawl export {job.name} -o FILE")
    if result.exit_code or not args.quiet:
        say(*report(db, result))
    return result.exit_code
