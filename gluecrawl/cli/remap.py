"""gluecrawl remap JOB"""

import argparse

from gluecrawl.cli import flags, running, show
from gluecrawl.errors import UsageError
from gluecrawl.jobs.spec import plan_remap
from gluecrawl.store import configs, jobs, schedules
from gluecrawl.store.database import connect


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("job", metavar="JOB")
    parser.add_argument(
        "--to", "--version", type=flags.whole_number, metavar="VERSION", help="go back to this version of the config"
    )
    flags.add_options(parser, "scrape", only=("fetch", "example", "date_order"))


def main(args: argparse.Namespace) -> int:
    values = flags.given_options(args)
    if args.to is not None and values:
        raise UsageError("--to goes back to that version as it was. Give it alone, then correct the config.")
    db = connect(args.db)
    job = schedules.as_written(db, jobs.resolve(db, args.job))
    if args.to is not None:
        configs.restore(db, job, args.to)
    elif code := running.run_action(db, job, *plan_remap(job, values)):
        return code
    show.print_config(db, jobs.get(db, job.id))
    return 0
