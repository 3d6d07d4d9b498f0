"""gluecrawl export JOB... | --all"""

import argparse
import os
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from gluecrawl.cli import flags
from gluecrawl.cli.display import print_bytes, say, short_time
from gluecrawl.cli.jobs import every_job
from gluecrawl.errors import GluecrawlError, UsageError
from gluecrawl.exports.data import as_table
from gluecrawl.exports.write import Pages, Table, known_format, stream, usual_format, write_file, write_workbook
from gluecrawl.jobs.destinations import is_destination
from gluecrawl.jobs.job import Job
from gluecrawl.jobs.options import Options, parse_options
from gluecrawl.pipelines.delivery import destination_of, guess_key
from gluecrawl.store import history, jobs, runs
from gluecrawl.store.database import Database, connect, seconds_since
from gluecrawl.store.publishing import STDOUT, data_of, export_options
from gluecrawl.store.runs import EXIT_CODES, Run
from gluecrawl.wording import counted, duration


class Export(NamedTuple):
    job: Job
    runs: list[Run]  # oldest first
    data: Table | Pages


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "gluecrawl export JOB... | --all [--run RUN | --since DATE] [-o FILE | -o DIR/ | -o URL] [options]"
    parser.epilog = "Several jobs go to a folder, a file each, or to one .xlsx file, a sheet each."
    parser.add_argument("jobs", nargs="*", metavar="JOB")
    parser.add_argument("--all", action="store_true", help="every job")
    which = parser.add_mutually_exclusive_group()
    which.add_argument("--run", metavar="RUN", help="this run (default: the latest good one)")
    which.add_argument("--since", metavar="DATE", help="every good run since then, with its time on each row")
    flags.add_quiet(parser)
    flags.add_options(parser, only=["output", "key", "only_new"])


def main(args: argparse.Namespace) -> int:
    db = connect(args.db)
    run = None if args.run is None else _chosen_run(db, args.run)
    chosen = _chosen_jobs(db, args, run)
    several = args.all or len(chosen) > 1
    options = parse_options(flags.given_options(args), "scrape" if several else chosen[0].kind)
    folder = _folder(
        options, several or chosen[0].kind == "scrape" or bool(chosen[0].options.chunk) or args.since is not None
    )
    if several and not (folder or _is_workbook(options)):
        raise UsageError("Several jobs cannot share that output. Give a folder (-o DIR/) or a workbook (-o FILE.xlsx).")
    since = history.parse_since(args.since) if args.since is not None else None
    codes = [0, *(_standing(db, job, run) for job in chosen)]
    db.execute("BEGIN")  # from here on, no run can be pruned from under us
    sheets, delivered = [], []
    for job in chosen:
        try:
            export = _gather(db, job, run, since, options)
            if several and not folder:
                sheets.append(export)
            else:
                path = _write(db, export, options, folder)
                _tell(export, path, args.quiet, options.only_new)
                delivered += [run for run in export.runs if run.verdict == "ok" and is_destination(options.output)]
        except GluecrawlError as error:  # one job's trouble does not keep the others from being written
            say(f"{job.name}: {error}" if several else str(error))
            codes.append(error.exit_code)
    if sheets:
        write_workbook([history.named_table(each.data, each.job.name) for each in sheets], str(options.output))
        for export in sheets:
            _tell(export, options.output, args.quiet, options.only_new)
    db.execute("COMMIT")
    for sent in delivered:
        runs.update(db, sent, delivered=True, send_error=None)
    return max(codes)


def _chosen_run(db: Database, id: str) -> Run:
    run = runs.get(db, id)
    if not (run.verdict == "ok" or (run.verdict and run.item_count)):
        raise GluecrawlError(f"The run {id} has nothing to export: it is {run.verdict or run.state}. Choose another.")
    return run


def _chosen_jobs(db: Database, args: argparse.Namespace, run: Run | None) -> list[Job]:
    named = list({job.id: job for job in (jobs.resolve(db, name) for name in args.jobs)}.values())
    if run:
        job = jobs.get(db, run.job_id)
        if args.all or any(other.id != job.id for other in named):
            raise UsageError(f"The run {args.run} belongs to the job {job.name}. Name that job, or none.")
        return [job]
    if bool(named) == args.all:
        raise UsageError("Name the jobs to export, or give --all. `gluecrawl jobs` lists them.")
    return named or every_job(db)


def _folder(options: Options, gives_tables: bool) -> Path | None:
    """The folder that gets a file for each job. A single crawl is written there as markdown files instead."""
    output = options.output or STDOUT
    is_folder = not is_destination(output) and (output.endswith(("/", os.sep)) or Path(output).is_dir())
    return Path(output) if is_folder and (gives_tables or options.format not in (None, "md", "markdown")) else None


def _is_workbook(options: Options) -> bool:
    output = options.output or STDOUT
    return (
        output != STDOUT
        and not is_destination(output)
        and (options.format or Path(output).suffix[1:]).lower() == "xlsx"
    )


def _standing(db: Database, job: Job, chosen: Run | None) -> int:
    """The exit code of the chosen run, or of the job's latest that is not still to come or under way."""
    latest = runs.select(
        db,
        "WHERE job_id = ? AND state NOT IN ('pending', 'part') AND shape != 'preview' ORDER BY number DESC LIMIT 2",
        job.id,
    )
    run = chosen or next((run for run in latest if run.state != "running"), None)
    if run is None or run.verdict == "ok":
        return 0
    say(f"{job.name}: {'that' if chosen else 'its latest'} run is {run.verdict or run.state}. {run.problem}".strip())
    return EXIT_CODES[run.verdict]


def _gather(db: Database, job: Job, run: Run | None, since: str | None, options: Options) -> Export:
    if since:
        found = runs.select(
            db, "WHERE job_id = ? AND verdict = 'ok' AND started_at >= ? ORDER BY number", job.id, since
        )
        if not found:
            raise GluecrawlError(f"The job has no good run since {short_time(since)} UTC. Choose an earlier date.")
        return Export(job, found, history.table_of(db, job, found, options.with_source, options.only_new))
    if not (found := [runs.get(db, run.id)] if run else runs.good_runs(db, job)):
        raise GluecrawlError("The job has no good run yet. Run it first.")
    if options.only_new and found[0].new_count is None:
        raise UsageError(
            "That run was made without --only-new, so it does not know its new rows. Use `gluecrawl diff`."
        )
    return Export(job, found, data_of(db, job, found[0], options.with_source, as_output=options.only_new))


def _write(db: Database, export: Export, options: Options, folder: Path | None) -> str | None:
    job, found, data = export
    format = options.format or usual_format(job.kind, found[-1].options.content)
    path = options.output
    if is_destination(path):
        key = options.key or job.options.key
        if isinstance(data, Table) and (history.RUN_TIME, "date") in data.columns:
            key = (*(key or guess_key(as_table(data_of(db, job, found[-1], as_output=False)))), history.RUN_TIME)
        return destination_of(job, replace(options, key=key)).write(data)[0]
    if folder:
        path = str(folder / f"{job.name}.{known_format(format, job.kind)}")
        folder.mkdir(parents=True, exist_ok=True)
    if path and path != STDOUT:
        write_file(data, path, export_options(options))
        return path
    print_bytes(stream(data, format, export_options(options)))
    return None


def _tell(export: Export, path: str | None, quiet: bool, only_new: bool) -> None:
    job, found, _ = export
    noun = "row" if job.kind == "scrape" else "chunk" if found[-1].has_chunks else "page"
    size = counted(sum(run.output_count if only_new else run.item_count for run in found), noun)
    time = found[-1].started_at or found[-1].created_at
    source = "the run" if len(found) == 1 else f"{len(found):,} runs, up to that"
    when = f"{short_time(time)} UTC, {duration(seconds_since(time))} old"
    cut = " It stopped at its page limit." if found[-1].stop_reason == runs.PAGE_LIMIT else ""
    wrote = f" Wrote {path}" if path else ""
    if not quiet:
        say(f"{job.name}: {size} from {source} of {when}.{cut}{wrote}")
