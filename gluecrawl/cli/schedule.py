"""gluecrawl schedule [JOB [WHEN]]"""

import argparse
import shlex
import sys
from datetime import datetime
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import msgspec
from msgspec.structs import replace

from gluecrawl.cli import flags
from gluecrawl.cli.display import print_json, print_table, say
from gluecrawl.errors import UsageError
from gluecrawl.jobs.destinations import masked
from gluecrawl.jobs.job import Job
from gluecrawl.jobs.options import parse_options
from gluecrawl.jobs.schedules import EXAMPLES, parse_schedule
from gluecrawl.store import jobs, schedules
from gluecrawl.store.database import Database, connect
from gluecrawl.store.publishing import STDOUT, check_outputs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Schedules are run by `gluecrawl serve`, or by one crontab line: * * * * * gluecrawl run --due"
    parser.add_argument("job", nargs="?", metavar="JOB", help="leave it out to list every schedule")
    parser.add_argument("when", nargs="*", metavar="WHEN", help='"daily at 9am", "every 6h" or "0 6 * * *"')
    parser.add_argument("--tz", metavar="ZONE", help="such as Europe/Berlin (default: this machine's)")
    parser.add_argument("--off", action="store_true", help="remove the schedule")
    parser.add_argument("--json", action="store_true", help="list as JSON")
    flags.add_options(parser, only=["output"])


def main(args: argparse.Namespace) -> int:
    output = flags.given_options(args)
    changing = bool(args.when or args.tz or output)
    if (changing or args.off) and not args.job:
        raise UsageError('Name the job, as in: gluecrawl schedule JOB "0 6 * * *"')
    if changing and args.off:
        raise UsageError("--off removes the schedule. Give it alone.")
    db = connect(args.db)
    if not args.job:
        _show(db, schedules.list_entries(db), args.json)
        return 0
    job = jobs.resolve(db, args.job)
    if args.off:
        schedules.remove(db, job)
    elif changing:
        _change(db, job, " ".join(args.when), args.tz, output)
    entry = schedules.get(db, job)
    _show(db, [entry] if entry else [], args.json, job)
    if args.when:
        say("It runs while `gluecrawl serve` does, or from this crontab line:", _crontab_line(db))
    return 0


def _crontab_line(db: Database) -> str:
    """Cron has neither this shell's PATH nor its GLUECRAWL_DB, and reads % as a line break."""
    script = Path(sys.argv[0]).absolute()
    command = [str(script)] if script.name == "gluecrawl" else [sys.executable, "-P", "-m", "gluecrawl"]
    return "* * * * * " + shlex.join([*command, "run", "--due", "--db", str(db.path)]).replace("%", r"\%")


def _change(db: Database, job: Job, when: str, zone: str | None, output: dict[str, Any]) -> None:
    entry = schedules.get(db, job)
    if when:
        schedule = parse_schedule(when, zone, entry.schedule if entry else None)
    elif entry:
        schedule = replace(entry.schedule, timezone=zone or entry.schedule.timezone)
    else:
        raise UsageError(f"Say when {job.name} should run. {EXAMPLES}")
    options = parse_options(output, job.kind, job.options)
    if output and job.file and options != job.options:
        raise UsageError(f"The job {job.name} follows its file. Set the output in {job.file}.")
    if output.get("output") == STDOUT:
        raise UsageError("A scheduled run has no terminal to print to. Name a file for its output.")
    check_outputs(job.kind, options)
    with db.transaction():
        schedules.put(db, job, schedule)
        jobs.update(db, job, options=options)


def _show(db: Database, entries: list[schedules.ScheduleEntry], as_json: bool, job: Job | None = None) -> None:
    found = [(jobs.get(db, entry.id), entry) for entry in entries]
    if as_json:
        print_json(
            [
                {"job": job.name, **msgspec.to_builtins(e.schedule), "next_run_at": e.next_run_at}
                | {"output": _output(job)}
                for job, e in found
            ]
        )
    elif found:
        rows = [[job.name, entry.schedule.describe(), _next(entry), _output(job)] for job, entry in found]
        print_table(["job", "schedule", "next run", "output"], rows)
    else:
        say(
            f"{job.name} has no schedule." if job else 'No job has a schedule. Set one: gluecrawl schedule JOB "@daily"'
        )


def _output(job: Job) -> str | None:
    return job.options.output and masked(job.options.output)


def _next(entry: schedules.ScheduleEntry) -> str:
    if entry.next_run_at is None:
        return "never"
    moment = datetime.fromisoformat(entry.next_run_at).astimezone(ZoneInfo(str(entry.schedule.timezone)))
    return f"{moment:%a %Y-%m-%d %H:%M %Z}"
