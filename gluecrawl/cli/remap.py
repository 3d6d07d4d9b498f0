"""gluecrawl remap JOB"""

import argparse

from gluecrawl.cli import flags, running, show
from gluecrawl.errors import UsageError
from gluecrawl.jobs.spec import Action, plan_remap
from gluecrawl.store import configs, jobs, schedules
from gluecrawl.store.database import connect


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("job", metavar="JOB")
    parser.add_argument(
        "--to", "--version", type=flags.whole_number, metavar="VERSION", help="go back to this version of the config"
    )
    parser.add_argument(
        "--choose", type=flags.whole_number, action="append", metavar="N", help="take an alternative of an unsure run"
    )
    parser.add_argument("--forget", action="store_true", help="do not keep the corrections that were made")
    flags.add_options(parser, "scrape", only=("fetch", "example", "date_order"))


def main(args: argparse.Namespace) -> int:
    values = flags.given_options(args)
    if args.to is not None and (values or args.choose or args.forget):
        raise UsageError("--to goes back to that version as it was. Give it alone, then correct the config.")
    if args.choose and (args.example or args.date_order or args.forget):
        raise UsageError("--choose corrects the config in use. Give it alone, then make other corrections.")
    db = connect(args.db)
    job = schedules.as_written(db, jobs.resolve(db, args.job))
    if args.to is not None:
        configs.restore(db, job, args.to)
    else:
        options, action = plan_remap(job, values, args.forget)
        action = Action("choose", {"numbers": args.choose}) if args.choose else action
        if code := running.run_action(db, job, options, action):
            return code
    show.print_config(db, jobs.get(db, job.id))
    return 0
