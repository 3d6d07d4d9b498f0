"""gluecrawl remap JOB"""

import argparse

from gluecrawl.cli import flags, running, show
from gluecrawl.remapping import plan_remap
from gluecrawl.store import configs, jobs
from gluecrawl.store.database import connect


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("job", metavar="JOB")
    parser.add_argument("--to", "--version", type=int, metavar="VERSION", help="go back to this version of the config")
    flags.add_options(parser, "scrape", only=("fetch", "example", "date_order"))


def main(args: argparse.Namespace) -> int:
    db = connect(args.db)
    job = jobs.resolve(db, args.job)
    if args.to is not None:
        configs.save(db, job, configs.get(db, job, args.to).config, "restored", [f"Went back to version {args.to}."])
    elif code := running.run_errand(db, job, *plan_remap(job, flags.given_options(args))):
        return code
    show.print_config(db, jobs.get(db, job.id))
    return 0
