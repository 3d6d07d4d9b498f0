"""What scrape, crawl, run and remap share: carrying out a run spec in this process and telling how it went."""

import argparse
import os
import sys
from contextlib import suppress

import msgspec

from gluecrawl import runner
from gluecrawl.cli.display import print_bytes, print_rows, progress_bar, say
from gluecrawl.cli.flags import given_options
from gluecrawl.exports.data import with_fields
from gluecrawl.exports.targets import PAGES_ONLY
from gluecrawl.exports.write import known_format, stream, usual_format
from gluecrawl.jobs.job import Job, describe
from gluecrawl.jobs.options import Kind, Options
from gluecrawl.jobs.spec import Action, Result, RunSpec
from gluecrawl.store import jobs, runs
from gluecrawl.store.database import Database, connect
from gluecrawl.store.publishing import STDOUT, check_outputs, data_of, export_options, report
from gluecrawl.store.runs import Run
from gluecrawl.wording import counted


def ask(args: argparse.Namespace, kind: Kind, urls: list[str], goal: str | None = None) -> int:
    """A scrape or crawl as typed: its job is made, or found again."""
    values = {**given_options(args), "from": args.url_file}
    target, options = describe(kind, urls, goal, args.columns, values)
    check_outputs(kind, options)
    db = connect(args.db)
    job = jobs.reuse_or_create(db, target, options, args.name, trial=args.preview)
    if args.preview:
        return _preview(db, job, options)
    if msgspec.structs.replace(options, fresh=False) != job.options and not args.quiet:
        say(f"These options hold for this run alone. To save them with the job, add --name {job.name}.")
    spec = RunSpec(db=str(db.path), job_id=job.id, options=options, use_cache=True)
    return run_and_tell(db, job, spec, args.quiet, table=kind == "scrape")


def run_and_tell(db: Database, job: Job, spec: RunSpec, quiet: bool, table: bool = False) -> int:
    options = spec.options
    if options.format:
        known_format(options.format, job.kind)
    result = _run(spec, quiet)
    if was_asked := result.exit_code == runs.EXIT_CODES["unsure"] and not quiet and _has_a_person():
        from gluecrawl.cli.asking import settle_doubts

        result, table = settle_doubts(db, spec, result), False
    run = runs.get(db, result.run_id) if result.run_id else None
    if run and run.verdict in runs.WITH_ROWS:
        # A terminal is spared thousands of rows unless they were asked for with -o -.
        brief = sys.stdout.isatty() and (job.kind == "scrape" or options.content == "markdown")
        if options.output == STDOUT or not (options.output or brief):
            try:
                print_data(db, job, run, options, result.fields)
            except BaseException:
                runs.update(db, run, delivered=False)
                raise
        elif not options.output:
            table = job.kind == "scrape" and not was_asked
            result.notes.append(f"To save it all: gluecrawl export {job.name} -o FILE")
        if table and not quiet:
            print_rows(db, run, sys.stderr)
    if result.exit_code or not quiet:
        say(*report(db, result))
    return result.exit_code


def _has_a_person() -> bool:
    """Not for a command in the background, which reading from the terminal would stop."""
    if not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        return False
    with suppress(OSError, AttributeError):  # there are no such groups here
        return os.tcgetpgrp(sys.stdin.fileno()) == os.getpgrp()
    return True


def print_data(db: Database, job: Job, run: Run, options: Options, fields: dict[str, str] | None = None) -> None:
    usual = usual_format(job.kind, run.options.content)
    data = data_of(db, job, run, options.with_source)
    if fields and known_format(options.format or usual, job.kind) not in PAGES_ONLY:
        data = with_fields(data, fields)
    print_bytes(stream(data, options.format or usual, export_options(options)))


def run_action(db: Database, job: Job, options: Options, action: Action) -> int:
    options = msgspec.structs.replace(options, output=None)
    result = _run(RunSpec(db=str(db.path), job_id=job.id, options=options, action=action), quiet=False)
    say(*report(db, result))
    return result.exit_code


def _run(spec: RunSpec, quiet: bool) -> Result:
    with progress_bar(not quiet) as watch:
        return runner.run_here(spec, watch)


def _preview(db: Database, job: Job, options: Options) -> int:
    options = msgspec.structs.replace(options, max_pages=1, output=None)
    result = _run(RunSpec(db=str(db.path), job_id=job.id, options=options, preview=True), quiet=False)
    if result.run_id is None or (run := runs.get(db, result.run_id)).state == "finished":
        say(*report(db, result))
        return result.exit_code
    print_rows(db, run, sys.stdout)
    rows = counted(run.item_count, "row")
    runs.delete(db, run)
    say(*run.notes, *filter(None, [run.error]), *run.doubts)
    say(f"{job.name}: {rows} from 1 page; stopped: preview. Leave out --preview to get all.")
    return result.exit_code
