"""A run from beginning to end: log in, map, read, judge, pipelines, export, verdict."""

import asyncio
import logging
import sqlite3
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack
from functools import partial
from typing import Any, Self, cast

from msgspec.structs import replace
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider
from scrapy.utils.asyncio import is_asyncio_available
from twisted.python.failure import Failure

from gluecrawl.crawling import sites, verdicts
from gluecrawl.crawling.plan import Plan, context_of
from gluecrawl.crawling.request import Answered
from gluecrawl.crawling.session import Downloader, Session
from gluecrawl.crawling.verdicts import Judgement, StaleError
from gluecrawl.downloads import listeners
from gluecrawl.downloads.downloader import LocalDownloader
from gluecrawl.errors import GluecrawlError, MappingError, OutageError, StartPageError, UsageError
from gluecrawl.jobs.job import Job
from gluecrawl.jobs.spec import INTERRUPTED, Result, RunSpec, failure
from gluecrawl.pipelines import additions, refining
from gluecrawl.pipelines.delivery import deliver
from gluecrawl.pipelines.export import export_fields, outputs_for, remember_feeds
from gluecrawl.pipelines.store import ItemSource
from gluecrawl.spiders import stock_settings
from gluecrawl.spiders.arguments import remember_project, spec_from_arguments
from gluecrawl.spiders.gluecrawl import GluecrawlSpider
from gluecrawl.store import cache, configs, jobs, lifecycle, runs
from gluecrawl.store.database import Database, connect, explain
from gluecrawl.store.publishing import Output, check_outputs, from_cache, publish, publish_accepted, report
from gluecrawl.store.runs import EXIT_CODES, Run

logger = logging.getLogger(__name__)
CANCEL_CHECK_SECONDS = 0.5
IDLE_CHECK_SECONDS = 0.02


class RunMiddleware:
    """The spider middleware nearest the engine. To Scrapy, the whole run is the reading of the spider's start."""

    def __init__(self, crawler: Crawler) -> None:
        self.crawler, self.spider = crawler, cast(GluecrawlSpider, crawler.spider)
        self._db: Database | None = None
        self._notify: Callable[[Result], None] | None = None
        self._opened = AsyncExitStack()
        self._closing: asyncio.Task[None] | None = None
        crawler.signals.connect(self._close, signals.spider_closed)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_start(self, start: AsyncIterator[Any]) -> AsyncIterator[Any]:
        spider, reason = self.spider, None
        try:
            if not is_asyncio_available():
                raise UsageError("The gluecrawl spider needs asyncio. Leave TWISTED_REACTOR at its default.")
            stock_settings.refuse_unsupported(self.crawler.settings)
            if "redis" in spider.arguments and "job" not in spider.arguments:
                await self._work_for_others()
            else:
                reason = await self._carry_out(spider.spec or spec_from_arguments(spider.arguments), start)
        except CloseSpider:
            raise
        except sqlite3.DatabaseError as error:
            spider.result = failure(explain(error))
        except Exception as error:  # the run, if there is one, can be resumed
            if not isinstance(error, GluecrawlError):
                logger.exception("The run broke down")
            spider.result = failure(error)
        if self._notify:
            self._notify(spider.result)
        if spider.result.exit_code or reason:
            raise CloseSpider(reason or "not ok", error=bool(spider.result.exit_code))
        return
        yield

    async def _work_for_others(self) -> None:
        from gluecrawl.downloads.cluster.worker import new_worker

        self.spider.result.exit_code = 0  # being stopped is how a worker ends
        worker = new_worker(self.crawler, self.spider.arguments)
        self._opened.push_async_callback(worker.close)
        await worker.work()

    async def _carry_out(self, spec: RunSpec, start: AsyncIterator[Any]) -> str | None:
        """Returns Scrapy's reason for closing, if it is a special one."""
        spider, settings = self.spider, self.crawler.settings
        self._db = db = connect(spec.db)
        job = jobs.get(db, spec.job_id)
        if spec.options.notify and not (spec.action or spec.preview):
            from gluecrawl.pipelines import notices

            notices.check_notices(spec.options)
            self._notify = partial(notices.notify, db, job, spec.options)
        spec = replace(spec, options=stock_settings.options_under(settings, spec.options, job))
        if stock_settings.is_narrowed(settings) and "output" not in spider.arguments:
            spec = replace(spec, options=replace(spec.options, output=None))
        limits = stock_settings.limits_under(settings)
        outputs = [] if spec.action or spec.preview else outputs_for(spider, spec.options)
        check_outputs(job.kind, spec.options, outputs)
        notes = remember_project(db, job, settings, spider.name)
        if spec.accept:
            latest = lifecycle.acceptable_run(db, job)
            spider.result = publish_accepted(db, job, outputs)
            if latest.verdict == "ok":
                self._notify = None
            else:
                deliver(db, job, runs.get(db, latest.id), spider.result, outputs)
            return None
        if self._is_plain() and (cached := from_cache(db, job, spec, outputs)):
            spider.result = replace(cached, notes=notes, fields=export_fields(settings))
            deliver(db, job, runs.get(db, str(cached.run_id)), spider.result, outputs)
            return None
        spider.session = session = Session(db, spec, self._downloader(job, spec), limits)
        self._opened.push_async_callback(session.close)
        spider.result.notes, spider.result.fields = notes, export_fields(settings)
        if not spec.action:
            return await self._run(session, outputs, start)
        await self._make_first_requests(session, start)
        await sites.perform(session, spec.action)
        spider.result = Result(exit_code=0, notes=notes + session.notes)
        return None

    def _downloader(self, job: Job, spec: RunSpec) -> Downloader:
        if not spec.options.redis:
            return LocalDownloader(self.crawler, context_of(job, spec.options), alone=True)
        if listeners.has_spider_middlewares(self.crawler):
            raise UsageError("Spider middlewares cannot see the pages that workers fetch. Use a pipeline, or no Redis.")
        from gluecrawl.downloads.cluster.downloader import RedisDownloader

        return RedisDownloader(spec.options.redis, context_of(job, spec.options))

    def _is_plain(self) -> bool:
        """Whether the job alone decides what a run gives, so that one crawl may stand in for another."""
        crawler, headers = self.crawler, stock_settings.DEFAULTS["DEFAULT_REQUEST_HEADERS"]
        is_stock = (
            type(self.spider) is GluecrawlSpider and crawler.settings.getdict("DEFAULT_REQUEST_HEADERS") == headers
        )
        return is_stock and not (listeners.watches_downloads(crawler) or listeners.watches_items(crawler))

    async def _run(self, session: Session, outputs: list[Output], start: AsyncIterator[Any]) -> str | None:
        source = self._item_source(session)
        additions.check_folder(session)
        run = session.begin(resume=source.survives_a_crash)
        self.spider.result.run_id = run.id
        watcher = asyncio.create_task(self._watch_for_cancel(session, run, asyncio.current_task()))
        try:
            judgement = await self._judge(session, run, source, outputs, start)
        finally:
            watcher.cancel()
        judgement.notes[:0] = session.notes
        if outputs:  # before the run is finished, so that a run whose file could not be written can be resumed
            with session.db.checkpointing():
                written = publish(session.db, session.job, run, judgement.verdict, outputs, session.options.with_source)
            self.spider.result.written = written
        if judgement.verdict in ("partial", "unsure"):
            remember_feeds(self.spider, session.db, run)
        runs.update(session.db, run, delivered=False, untold=bool(session.options.notify or session.job.options.notify))
        self._finish(session, run, judgement)
        self.spider.result.exit_code = EXIT_CODES[judgement.verdict]
        deliver(session.db, session.job, run, self.spider.result, outputs)
        return self._limit_reached(session, run, judgement)

    def _item_source(self, session: Session) -> ItemSource:
        if not listeners.has_spider_middlewares(self.crawler):
            return ItemSource(self.spider, session)
        from gluecrawl.middlewares.spider_output import SpiderOutput

        return self._opened.enter_context(SpiderOutput(self.spider, session))

    async def _judge(
        self, session: Session, run: Run, source: ItemSource, outputs: list[Output], start: AsyncIterator[Any]
    ) -> Judgement:
        unchecked = session.job.kind == "scrape" and not (
            listeners.watches_items(self.crawler) or self.spider.processors
        )

        async def after_batch(plan: Plan, pages: list[Answered]) -> None:
            nonlocal unchecked
            if unchecked:  # the columns are known now, unless the project's code makes others
                unchecked = False
                columns = additions.coming_columns(session, run)
                refining.check_columns(session.options, columns)
                names = [name for name, _ in columns] + additions.file_names(session, columns)
                for output in outputs:
                    output.check_columns(names)
            await source.after_batch(plan, pages)

        try:
            await self._make_first_requests(session, start)
            judgement = await sites.read_and_judge(session, run, after_batch)
            if judgement.verdict in ("ok", "partial"):
                await self._until_idle()
                await additions.pass_on(source, run, judgement)
                judgement.notes += refining.refine(session.db, session.job, run)
                await additions.add_files(session, run, judgement)
                judgement.notes += [] if session.spec.preview else refining.mark_new(session.db, session.job, run)
                _weigh_doubts(session, run, judgement)
            return judgement
        except StaleError as error:
            return Judgement("stale", "the site changed", str(error))
        except StartPageError as error:
            return Judgement("failed", "start page lost", str(error))
        except GluecrawlError as error:
            is_bad_input = isinstance(error, UsageError) and session.phase == "Reading"
            if is_bad_input or (isinstance(error, OutageError) and run.page_count):
                raise
            return Judgement("failed", "not mapped" if isinstance(error, MappingError) else "error", str(error))

    async def _make_first_requests(self, session: Session, start: AsyncIterator[Any]) -> None:
        """Those of a subclass, and all that follow from them. If one fails, the job might read the wrong pages."""
        crawler, problems = self.crawler, list[BaseException | None]()

        def note(failure: Failure) -> None:
            problems.append(failure.value)

        def give_errback(request: Request) -> None:
            request.errback = request.errback or note

        crawler.signals.connect(note, signals.spider_error)
        crawler.signals.connect(give_errback, signals.request_scheduled)
        try:
            async for request in start:
                if not isinstance(request, Request):
                    await crawler.engine.scraper.start_itemproc_async(request, response=None)
                elif session.options.redis:
                    raise UsageError("Workers would lack the cookies that start() gets. Use --cookie, or no Redis.")
                else:
                    crawler.engine.crawl(request)
            await self._until_idle()
        except (CloseSpider, GluecrawlError):
            raise
        except Exception as error:
            logger.exception("The spider's start() failed")
            problems.append(error)
        finally:
            crawler.signals.disconnect(note, signals.spider_error)
            crawler.signals.disconnect(give_errback, signals.request_scheduled)
        if problems:
            from scrapy.spidermiddlewares.httperror import HttpError

            problem = problems[0]
            said = f"HTTP {problem.response.status}" if isinstance(problem, HttpError) else repr(problem)
            raise GluecrawlError(f"The spider's start() or one of its requests failed ({said}), so nothing was read.")

    async def _until_idle(self) -> None:
        """Wait for the requests that the user's code has given to Scrapy's scheduler."""
        engine = self.crawler.engine
        assert engine.scheduler is not None and engine.scraper.slot
        while engine.scheduler.has_pending_requests() or engine.downloader.active or not engine.scraper.slot.is_idle():
            await asyncio.sleep(IDLE_CHECK_SECONDS)

    def _finish(self, session: Session, run: Run, judgement: Judgement) -> None:
        db, job = session.db, session.job
        if session.spec.preview and judgement.verdict != "failed":
            # Whoever asked for the preview reads and deletes it. It never counts as a good run.
            runs.update(db, run, notes=judgement.notes, error=judgement.error)
            return
        verdicts.finish(db, job, run, judgement, session.plan.progress.healed if session.plan else None)
        if job.kind == "crawl" and run.verdict == "ok":
            key = lifecycle.cache_key(job, session.options)
            if self._is_plain() and not run.lost_count:
                cache.remember(db, key, run)
            else:  # the older crawl must not come back after this newer one
                cache.forget(db, key)

    def _limit_reached(self, session: Session, run: Run, judgement: Judgement) -> str | None:
        if judgement.stop_reason.startswith("closespider_"):
            return judgement.stop_reason
        if judgement.stop_reason != runs.PAGE_LIMIT:
            return None
        if 0 < session.limits.items <= run.extracted:
            return "closespider_itemcount"
        return (
            "closespider_pagecount"
            if 0 < self.crawler.settings.getint("CLOSESPIDER_PAGECOUNT") <= run.page_count
            else None
        )

    async def _watch_for_cancel(self, session: Session, run: Run, work: asyncio.Task[Any] | None) -> None:
        while not session.db.value("SELECT cancelled FROM runs WHERE id = ?", run.id):
            await asyncio.sleep(CANCEL_CHECK_SECONDS)
        if work:
            work.cancel()  # its frontier is about to go, so it would pass for complete
        lifecycle.finish_cancelled(session.db, session.job, run)
        self.spider.result.exit_code = 1
        self._closing = asyncio.create_task(self.crawler.engine.close_spider_async(reason="cancelled", error=True))

    async def _close(self, reason: str) -> None:
        spider, stats = self.spider, self.crawler.stats
        await self._opened.aclose()
        if spider.result.exit_code == INTERRUPTED and reason != "shutdown":
            error = (
                f"A Scrapy component closed the spider ({reason}) before the run's end. Run the job again to resume."
            )
            spider.result = Result(exit_code=1, error=error)
        if spider.result.exit_code:
            stats.set_value("finish_reason_error", True)  # Scrapy's own crawl command exits 1 for it
        if spider.session and (run := spider.session.run):
            stats.set_value("gluecrawl/pages", run.page_count + run.detail_count)
            stats.set_value("gluecrawl/verdict", run.verdict)
        if not spider.spec:
            for line in report(self._db, spider.result):
                (spider.logger.error if spider.result.exit_code else spider.logger.info)("%s", line)
        if self._db:
            self._db.close()


def _weigh_doubts(session: Session, run: Run, judgement: Judgement) -> None:
    """A run that is otherwise ok is unsure while its mapping has doubts that nobody has answered."""
    doubts = configs.open_doubts(session.db, session.job)
    if doubts and session.options.accept:
        judgement.notes += [f"Accepted: {doubt}" for doubt in doubts]
        if not session.spec.preview:
            jobs.accept_doubts(session.db, session.job, doubts)
    elif doubts:
        runs.update(session.db, run, doubts=doubts)
        if judgement.verdict == "ok" and not session.spec.preview:
            judgement.verdict = "unsure"
