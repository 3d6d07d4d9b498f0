"""gluecrawl remap JOB"""

import argparse

from msgspec.structs import replace

from gluecrawl.cli import flags, running, show
from gluecrawl.errors import UsageError
from gluecrawl.options import parse_options
from gluecrawl.orders import Errand
from gluecrawl.store import configs, jobs
from gluecrawl.store.database import connect


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("job", metavar="JOB")
    parser.add_argument("--to", "--version", type=int, metavar="VERSION", help="go back to this version of the config")
    flags.add_options(parser, "scrape", only=("fetch", "example", "date_order"))


def main(args: argparse.Namespace) -> int:
    db = connect(args.db)
    job = jobs.resolve(db, args.job)
    if job.kind != "scrape":
        raise UsageError(f"The job {job.name} is a crawl, which has nothing to map. Use `gluecrawl run`.")
    if args.to is not None:
        configs.save(db, job, configs.get(db, job, args.to).config, "restored", [f"Went back to version {args.to}."])
    else:
        # The job's saved examples may be long gone from the site. Its date order still holds.
        settled = next((hint for hint in job.hints if hint in ("dmy", "mdy")), job.options.date_order)
        base = replace(job.options, example=() if job.config_version else job.options.example, date_order=settled)
        options = parse_options(flags.given_options(args), "scrape", base)
        errand = "pin" if args.example and job.config_version and not args.date_order else "map_job"
        if code := running.run_errand(db, job, options, Errand(errand)):
            return code
    show.print_config(db, jobs.get(db, job.id))
    return 0
