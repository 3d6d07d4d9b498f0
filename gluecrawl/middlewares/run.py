"""Surrounds the spider's work with a run: it begins or resumes one, and ends it with a verdict whatever happens."""

import asyncio
import logging
import sqlite3
from collections.abc import AsyncIterator
from typing import Any

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider
from twisted.python.failure import Failure

from gluecrawl.component import Component
from gluecrawl.crawling.session import Ending
from gluecrawl.crawling.verdicts import Judgement, StaleError
from gluecrawl.errors import GluecrawlError, MappingError, OutageError, StartPageError
from gluecrawl.jobs import orders
from gluecrawl.store import lifecycle
from gluecrawl.store.database import explain
from gluecrawl.store.runs import EXIT_CODES

logger = logging.getLogger(__name__)
CANCEL_CHECK_SECONDS = 0.5


class RunMiddleware(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._delivery: asyncio.Future[None] | None = None
        self._watcher: asyncio.Task[None] | None = None
        self._closing: asyncio.Task[None] | None = None
        crawler.signals.connect(self._delivered, signals.item_scraped)
        crawler.signals.connect(self._delivered, signals.item_dropped)
        crawler.signals.connect(self._not_delivered, signals.item_error)
        crawler.signals.connect(self._stop_watching, signals.spider_closed)

    async def process_start(self, start: AsyncIterator[Any]) -> AsyncIterator[Any]:
        """Each item is through the pipelines before the next is made: what it adds to the frontier comes next."""
        spider = self.spider
        try:
            async for item in self._items(start):
                self._delivery = asyncio.get_running_loop().create_future()
                yield item
                await self._delivery
        except sqlite3.OperationalError as error:
            spider.result = orders.failure(explain(error))
        except Exception as error:  # the run, if there is one, can be resumed
            if not isinstance(error, GluecrawlError):
                logger.exception("The run broke down")
            spider.result = orders.failure(error)
        if spider.result.exit_code:
            raise CloseSpider("not ok", error=True)

    async def _items(self, start: AsyncIterator[Any]) -> AsyncIterator[Any]:
        spider = self.spider
        spider.open_session()
        if spider.result.cached:
            return
        session = self.session
        if spider.order.errand:
            async for item in start:
                yield item
            spider.result.exit_code, spider.result.notes = 0, session.notes
            return
        session.begin()
        spider.result.run_id = session.run.id
        self._watcher = asyncio.create_task(self._watch_for_cancel())
        try:
            async for item in start:
                yield item
            judgement = session.judgement
        except StaleError as error:
            judgement = Judgement("stale", "the site changed", str(error))
        except StartPageError as error:
            judgement = Judgement("failed", "start page lost", str(error))
        except GluecrawlError as error:
            if isinstance(error, OutageError) and session.run.page_count:
                raise
            judgement = Judgement("failed", "not mapped" if isinstance(error, MappingError) else "error", str(error))
        if session.run.state == "finished":  # cancelled: its frontier is gone, so it would pass for complete
            return
        self._watcher.cancel()
        session.stop_fetching()
        judgement.notes[:0] = session.notes
        yield Ending(judgement)
        spider.result.exit_code = EXIT_CODES[judgement.verdict]

    async def _watch_for_cancel(self) -> None:
        session = self.session
        while not session.db.value("SELECT cancelled FROM runs WHERE id = ?", session.run.id):
            await asyncio.sleep(CANCEL_CHECK_SECONDS)
        session.stop_fetching()
        lifecycle.finish_cancelled(session.db, session.job, session.run)
        self.spider.result.exit_code = 1
        self._closing = asyncio.create_task(self.crawler.engine.close_spider_async(reason="cancelled", error=True))

    def _stop_watching(self) -> None:
        if self._watcher:
            self._watcher.cancel()

    def _delivered(self) -> None:
        if self._delivery and not self._delivery.done():
            self._delivery.set_result(None)

    def _not_delivered(self, failure: Failure) -> None:
        if self._delivery and not self._delivery.done() and failure.value:
            self._delivery.set_exception(failure.value)
