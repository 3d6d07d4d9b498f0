"""A stored run as an export: its data, the files that it goes to, and the line that sums it up."""

import shlex
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path

import msgspec

from gluecrawl.columns import ColumnType
from gluecrawl.exports.targets import check_destination, known_format
from gluecrawl.exports.write import ExportOptions, Pages, Table, check_target, path_beside, write_file
from gluecrawl.jobs.destinations import is_destination
from gluecrawl.jobs.job import Job
from gluecrawl.jobs.options import Kind, Options
from gluecrawl.jobs.spec import INTERRUPTED, Result, RunSpec
from gluecrawl.store import cache, configs, items, jobs, lifecycle, runs
from gluecrawl.store.database import Database, seconds_since
from gluecrawl.store.runs import Run, Verdict
from gluecrawl.wording import counted, duration, printable

STDOUT = "-"
SOURCE_COLUMNS: list[tuple[str, ColumnType]] = [("_url", "url"), ("_page", "number"), ("_position", "number")]


class Output:
    """A file that a run is written to."""

    is_remote = False  # then it is written by `pipelines.delivery`, once the run is stored as ok

    def __init__(self, path: str, options: ExportOptions) -> None:
        self.path, self.options = path, options

    def check(self, kind: Kind, options: Options) -> None:
        check_target(self.path, kind, self.options, options.content)

    def check_columns(self, names: Sequence[str]) -> None:
        """Called as soon as they are known."""

    def write(self, data: Table | Pages, verdict: Verdict) -> list[str]:
        """Only a good run replaces the file. Any other goes beside it. Returns the paths written."""
        whole = verdict == "ok"
        path = self.path if whole else path_beside(self.path, verdict, self.options)
        write_file(data, path, msgspec.structs.replace(self.options, append=self.options.append and whole))
        return [path]


def export_options(options: Options) -> ExportOptions:
    return ExportOptions(format=options.format, excel=options.excel, separator=options.separator, key=options.key)


def outputs_of(options: Options) -> list[Output]:
    """The local file, if they name one."""
    path = options.output
    return [] if path in (None, STDOUT) or is_destination(path) else [Output(str(path), export_options(options))]


def check_outputs(kind: Kind, options: Options, outputs: list[Output] | None = None) -> None:
    """Refuse before the run what could not be written after it."""
    kind = "scrape" if options.chunk else kind  # chunks are written as rows
    if options.chunk and options.format:
        known_format(options.format, kind)
    if outputs is None and is_destination(options.output) and "${" not in (url := str(options.output)):
        check_destination(url, kind, export_options(options))
    for output in outputs_of(options) if outputs is None else outputs:
        output.check(kind, options)


def data_of(
    db: Database, job: Job, run: Run, with_source: bool = False, verdict: Verdict | None = None, as_output: bool = True
) -> Table | Pages:
    """What the run outputs, or else all that it has. They differ with --only-new."""
    if with_source and (job.kind == "scrape" or run.has_chunks):
        return Table(name=job.name, columns=[*run.columns, *SOURCE_COLUMNS], rows=_with_source(db, run, as_output))
    return data_from(job, run, items.texts(db, run, as_output=as_output), run.item_count, verdict)


def data_from(job: Job, run: Run, texts: Iterator[str], count: int, verdict: Verdict | None = None) -> Table | Pages:
    """These items of the run."""
    if job.kind == "crawl" and not run.has_chunks:
        return Pages(run.options.content, count, (verdict or run.verdict) == "ok", texts, added=run.columns)
    return Table(name=job.name, columns=run.columns, rows=texts)


def _with_source(db: Database, run: Run, as_output: bool) -> Iterator[str]:
    for data, page, position, url in items.placed(db, run, as_output=as_output):
        yield f'{data[:-1]},"_url":{msgspec.json.encode(url).decode()},"_page":{page},"_position":{position}}}'


def publish(db: Database, job: Job, run: Run, verdict: Verdict, outputs: list[Output], with_source: bool) -> list[str]:
    """Returns the paths written."""
    written = []
    for output in outputs if verdict in runs.WITH_ROWS else []:
        if not output.is_remote:
            written += output.write(data_of(db, job, run, with_source, verdict), verdict)
    return written


def summary(job: Job, run: Run, cached: bool = False) -> str:
    """How many rows and pages, and why it stopped."""
    read = counted(run.page_count, "page")
    if job.kind == "scrape":
        details = f" and {counted(run.detail_count, 'detail page')}" if run.detail_count else ""
        read = f"{counted(run.output_count, 'row' if run.new_count is None else 'new row')} from {read}{details}"
    elif run.has_chunks:
        read = f"{counted(run.item_count, 'chunk')} from {read}"
    age = f" From today's cache, {duration(seconds_since(run.started_at or run.created_at))} old." if cached else ""
    return f"{job.name}: {run.verdict or run.state}, {read}; stopped: {run.stop_reason or 'not yet'}.{age}"


def from_cache(db: Database, job: Job, spec: RunSpec, outputs: list[Output]) -> Result | None:
    """Answer a crawl from today's cache, if it may be."""
    if job.kind != "crawl" or not spec.use_cache or spec.options.fresh:
        return None
    cached = cache.lookup(db, lifecycle.cache_key(job, spec.options))
    if cached is None:
        return None
    run = lifecycle.reuse(db, job, spec.options, cached)
    return Result(exit_code=0, run_id=run.id, cached=True, written=publish(db, job, run, "ok", outputs, False))


def plan_accept(db: Database, job: Job) -> RunSpec:
    """Accepting writes the latest run where it would have gone, had it been ok."""
    run = lifecycle.acceptable_run(db, job)
    return RunSpec(db=str(db.path), job_id=job.id, options=run.options, accept=True, feeds=run.feeds)


def publish_accepted(db: Database, job: Job, outputs: list[Output]) -> Result:
    with closing(lifecycle.take_lease(db, job)):
        run = lifecycle.acceptable_run(db, jobs.get(db, job.id))
        if (verdict := run.verdict or "ok") == "ok":
            return Result(exit_code=0, run_id=run.id, notes=["The latest run is ok, so there is nothing to accept."])
        written = publish(db, job, run, "ok", outputs, run.options.with_source)
        lifecycle.accept(db, job, run)
    for path in written:
        _remove_copy(path_beside(path, verdict), path)
    return Result(exit_code=0, run_id=run.id, written=written)


def _remove_copy(copy: str, path: str) -> None:
    """Not if it differs: somebody may have worked on it."""
    import filecmp

    with suppress(OSError):
        if copy != path and filecmp.cmp(copy, path, shallow=False):
            Path(copy).unlink()


def doubts_with_choices(db: Database, job: Job, command: str = "") -> list[str]:
    """Each open doubt, and under it the alternatives, by the numbers that choose them."""
    config, lines = configs.in_use(db, job), []
    for place, doubt in enumerate(config.doubts):
        offers = [(number, each) for number, each in enumerate(config.alternatives, 1) if each.doubt == place]
        lines += [doubt, *(f"  {command}{number}  # {each.shows}" for number, each in offers)]
    return lines


def ways_on(db: Database, job: Job, run: Run) -> list[str]:
    """What a person at a command line can do about a run that is not ok."""
    name = shlex.quote(job.name)
    if run.verdict == "stale":
        return ["The last good rows are kept. Look at the site, then use `gluecrawl remap`."]
    lines = list(run.doubts)
    if run.doubts and run.config_version == job.config_version:
        lines = doubts_with_choices(db, job, f"gluecrawl remap {name} --choose ")
        lines.append(f"To point a column at another value: gluecrawl remap {name} --example 'COLUMN=VALUE'")
    if run.verdict in ("unsure", "partial"):
        lines.append(f"To take this run as it is: gluecrawl accept {name}")
    return lines


def report(db: Database | None, result: Result, advise: bool = True) -> list[str]:
    """What to tell the user, ending with the most important line."""
    lines = list(result.notes)
    if db and result.run_id and result.exit_code != INTERRUPTED and not result.error:
        run = runs.get(db, result.run_id)
        lines += [*run.notes, *(f"Wrote {path}" for path in result.written), *filter(None, [run.error])]
        job = jobs.get(db, run.job_id)
        lines += [*(ways_on(db, job, run) if advise else []), summary(job, run, result.cached)]
    elif result.exit_code:
        lines.append(result.error or "Interrupted. Run the job again to resume.")
    return [printable(line) for line in lines]
