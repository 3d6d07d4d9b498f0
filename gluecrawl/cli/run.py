"""gluecrawl run JOB... | --all | --due"""

import argparse

from gluecrawl import runner
from gluecrawl.cli import flags, running
from gluecrawl.cli.display import say
from gluecrawl.cli.due import run_due, tell
from gluecrawl.cli.jobs import every_job
from gluecrawl.errors import GluecrawlError, UsageError
from gluecrawl.jobs.job import Job, for_one_run
from gluecrawl.jobs.spec import RunSpec, failure
from gluecrawl.store import jobs, schedules
from gluecrawl.store.database import Database, connect


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "gluecrawl run JOB... | --all | --due [options, for this run alone]"
    parser.add_argument("jobs", nargs="*", metavar="JOB", help="a name, an id or a job file (.toml)")
    parser.add_argument("--all", action="store_true", help="run every job")
    parser.add_argument("--due", action="store_true", help="run the jobs whose scheduled time has come")
    parser.add_argument("--forget-project", action="store_true", help="part the jobs from their Scrapy project")
    flags.add_url_file(parser)
    flags.add_quiet(parser)
    flags.add_options(parser)


def main(args: argparse.Namespace) -> int:
    if args.due:
        if args.jobs or args.all or args.url_file or args.forget_project or flags.given_options(args):
            raise UsageError("--due runs each job with its saved options. Give no jobs or options with it.")
        return run_due(connect(args.db))
    names = args.jobs or ([] if args.all else flags.take_back_positionals(args))
    if bool(names) == args.all:
        raise UsageError("Name the jobs to run, or give --all or --due. `gluecrawl jobs` lists them.")
    db = connect(args.db)
    values = {**flags.given_options(args), "from": args.url_file}

    def spec_for(job: Job) -> RunSpec:
        if args.forget_project:
            jobs.update(db, job, project=None)
        options, urls = for_one_run(job, values)
        if job.options.output and not (options.output or args.quiet):
            say(f"This run is narrower than the job {job.name}, so it leaves the job's output alone.")
        return RunSpec(db=str(db.path), job_id=job.id, options=options, urls=urls)

    if len(names) == 1:
        job = _current(db, names[0])
        return running.run_and_tell(db, job, spec_for(job), args.quiet)
    if args.output:
        raise UsageError("Several jobs cannot share one output. Run them, then use `gluecrawl export --all -o DIR/`.")
    codes = []
    for name in names or [job.name for job in every_job(db)]:
        try:
            result = runner.run_apart(spec_for(_current(db, name)))
        except GluecrawlError as error:  # one job's trouble does not keep the others from running
            result = failure(error)
        codes.append(tell(db, name, result, args.quiet))
    return max(codes)


def _current(db: Database, name: str) -> Job:
    return schedules.as_written(db, jobs.resolve(db, name))
