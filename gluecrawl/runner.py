"""Running Scrapy on a run spec: in this process, which can do that once, or in a process of its own."""

import gc
import os
import sqlite3
import subprocess
import sys
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from gluecrawl.environment import Project, collect_seldom, log_level, project_here
from gluecrawl.errors import GluecrawlError, UsageError
from gluecrawl.jobs.destinations import is_destination
from gluecrawl.jobs.job import Job
from gluecrawl.jobs.spec import Result, RunSpec, failure
from gluecrawl.settings import scrapy_settings
from gluecrawl.store import jobs
from gluecrawl.store.database import connect, explain
from gluecrawl.store.publishing import check_outputs, from_cache, outputs_of

if TYPE_CHECKING:
    from scrapy.settings import Settings

    from gluecrawl.crawling.session import Session
    from gluecrawl.spiders.gluecrawl import GluecrawlSpider

Watcher = Callable[["Session"], None]
WATCH_SECONDS = 0.1


def run_here(spec: RunSpec, watch: Watcher | None = None) -> Result:
    """`watch` is called a few times a second while the work goes on."""
    return _without_scrapy(spec) or _with_scrapy(spec, watch)


def run_apart(spec: RunSpec) -> Result:
    return _without_scrapy(spec) or wait_for(spawn(spec))


def spawn(spec: RunSpec) -> "subprocess.Popen[bytes]":
    # -P: a file in the working directory must not stand in for a module.
    command = [sys.executable, "-P", "-m", "gluecrawl.runner"]
    # The child finds Gluecrawl wherever this process found it.
    folders = [*filter(None, sys.path[1:]), str(Path(__file__).parents[1])]
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(folders)}
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment)
    assert process.stdin
    process.stdin.write(msgspec.json.encode(spec) + b"\n")  # not in the command line, where secrets would show
    process.stdin.flush()
    return process


def wait_for(process: "subprocess.Popen[bytes]") -> Result:
    assert process.stdout
    with process:
        try:
            answer = process.stdout.readline()
        except BaseException:
            process.terminate()
            raise
    if not answer:
        return Result(exit_code=1, error="The run's process died. Run the job again to resume.")
    return msgspec.json.decode(answer, type=Result)


def _without_scrapy(spec: RunSpec) -> Result | None:
    """A bad output or setting is refused, and a cached crawl answered, before Scrapy is even imported."""
    if spec.options.notify:  # a refusal is news too, and the spider sends that
        return None
    outputs = outputs_of(spec.options)
    try:
        log_level()
        with closing(connect(spec.db)) as db:
            job = jobs.get(db, spec.job_id)
            check_outputs(job.kind, spec.options)
            needs_scrapy = job.project or project_here() or is_destination(spec.options.output)
            return None if needs_scrapy else from_cache(db, job, spec, outputs)
    except GluecrawlError as error:
        return failure(error)
    except sqlite3.DatabaseError as error:
        return failure(explain(error))


def _with_scrapy(spec: RunSpec, watch: Watcher | None = None) -> Result:
    gc.disable()  # importing makes no garbage, but sets off many collections
    import asyncio
    import logging

    from scrapy.crawler import AsyncCrawlerProcess

    from gluecrawl.spiders.gluecrawl import GluecrawlSpider

    project = None
    try:
        with closing(connect(spec.db)) as db:
            job = jobs.get(db, spec.job_id)
        project = _project_for(job, queued=bool(spec.run_id))
        settings = scrapy_settings(project)
        if spec.feeds:
            settings.set("FEEDS", spec.feeds, "cmdline")
        if level := log_level():
            settings.set("LOG_LEVEL", level, "cmdline")
        elif not settings["LOG_FILE"]:
            logging.getLogger().addHandler(logging.NullHandler())
            settings.setdict({"LOG_INSTALL_ROOT_HANDLER": False, "LOG_STDOUT": False}, "cmdline")
        process = AsyncCrawlerProcess(settings)
        crawler = process.create_crawler(_spider_for(job, project, settings) if project else GluecrawlSpider)
        crawling = process.crawl(crawler, _spec=spec)

        async def keep_watching(watch: Watcher) -> None:
            while not crawling.done():
                if isinstance(crawler.spider, GluecrawlSpider) and crawler.spider.session:
                    watch(crawler.spider.session)
                await asyncio.wait([crawling], timeout=WATCH_SECONDS)

        watching = crawling.get_loop().create_task(keep_watching(watch)) if watch else None  # noqa: F841
        collect_seldom()
        process.start()
        if crawling.done() and not crawling.cancelled():
            crawling.result()
    except Exception as error:
        if project and not isinstance(error, GluecrawlError):
            logging.getLogger(__name__).exception("Scrapy did not start")
            error = UsageError(f"Scrapy cannot start with the settings {project.module} ({error!r}). Fix that.")
        return failure(error)
    return crawler.spider.result if isinstance(crawler.spider, GluecrawlSpider) else Result()


def _project_for(job: Job, queued: bool) -> Project | None:
    """The job's own, unless another is named outright, or this folder has the same one in a new place."""
    here, remembered = project_here(), job.project
    if remembered is None:
        return here
    if here and here.module == remembered.module:
        return msgspec.structs.replace(here, spider=remembered.spider)
    if here and os.environ.get("SCRAPY_SETTINGS_MODULE") and not queued:
        return here
    try:
        remembered.load()
    except UsageError as error:
        raise UsageError(
            f"The job {job.name} belongs to the Scrapy project in {remembered.folder}. {error} If the project has "
            f"moved, run the job once from its folder. If it is gone, use `gluecrawl run {job.name} --forget-project`."
        ) from None
    if Path(remembered.folder, "scrapy.cfg").exists():
        os.chdir(remembered.folder)  # for the relative paths in its settings. The job's own are absolute
    return remembered


def _spider_for(job: Job, project: Project, settings: "Settings") -> "type[GluecrawlSpider]":
    """The one that the job was run with, else a subclass that names the job, else the one named gluecrawl."""
    from scrapy.spiderloader import get_spider_loader

    from gluecrawl.spiders.gluecrawl import GluecrawlSpider

    loader = get_spider_loader(settings)
    ours = {name: found for name in loader.list() if issubclass(found := loader.load(name), GluecrawlSpider)}
    if project.spider in (None, GluecrawlSpider.name):
        naming = (spider for spider in ours.values() if spider.job and spider.job.lower() in (job.name.lower(), job.id))
        return next(naming, ours.get(GluecrawlSpider.name, GluecrawlSpider))
    if project.spider not in ours:
        raise UsageError(
            f"The job {job.name} runs with the spider {project.spider}, which {project.module} no longer has. "
            f"Run it once with `scrapy crawl SPIDER -a job={job.name}`, or add --forget-project."
        )
    return ours[project.spider]


def _serve_parent() -> None:
    import signal
    import threading

    spec = msgspec.json.decode(sys.stdin.buffer.readline(), type=RunSpec)

    def end_with_parent() -> None:
        os.read(sys.stdin.fileno(), 1)  # returns when the parent is gone, however it went
        os.kill(os.getpid(), signal.SIGTERM)

    threading.Thread(target=end_with_parent, daemon=True).start()
    answer = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # nothing that a library prints may pass for the answer
    result = _with_scrapy(spec)
    with suppress(BrokenPipeError):
        answer.write(msgspec.json.encode(result) + b"\n")
        answer.flush()
    os._exit(0)  # all is written, and a mapper's thread may still be waiting for a page


if __name__ == "__main__":
    _serve_parent()
