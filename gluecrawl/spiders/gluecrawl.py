"""The spider that runs any job: `scrapy crawl gluecrawl -a job=NAME|ID|FILE.toml [-a OPTION=VALUE]...`."""

from collections.abc import AsyncIterator
from typing import Any

from scrapy import Spider
from scrapy.settings import BaseSettings

from gluecrawl import settings as our_settings
from gluecrawl.crawling.session import Carrier, Session
from gluecrawl.crawling.tasks import Brief
from gluecrawl.downloads.sender import Sender
from gluecrawl.orders import Order, Result
from gluecrawl.publishing import Output, check_outputs, from_cache, outputs_of, report
from gluecrawl.spiders.arguments import order_from_arguments
from gluecrawl.store import jobs
from gluecrawl.store.database import Database, connect


class GluecrawlSpider(Spider):
    name = "gluecrawl"
    order: Order
    outputs: list[Output]
    session: Session

    def __init__(self, /, _order: Order | None = None, **arguments: str) -> None:
        """Gluecrawl's own front doors pass an order. Scrapy's pass arguments."""
        super().__init__()
        self.result = Result()
        self._given_order, self._arguments = _order, arguments
        self._db: Database | None = None

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        """In another Scrapy project, the spider brings its components along."""
        if "gluecrawl.middlewares.run.RunMiddleware" not in settings.getdict("SPIDER_MIDDLEWARES"):
            for name, value in vars(our_settings).items():
                if name.startswith(("DOWNLOAD", "SPIDER_MIDDLEWARES", "EXTENSIONS", "ITEM_", "LOG_FORMATTER")):
                    merged = {**settings.getdict(name), **value} if name.endswith(("WARES", "LINES")) else value
                    settings.delete(name, "spider")
                    settings.set(name, merged, "spider")

    def open_session(self) -> None:
        """Raises GluecrawlError if the job cannot run. A crawl that today's cache answers gets no session."""
        if self._given_order:
            self.order, self.outputs = self._given_order, outputs_of(self._given_order.options)
        else:
            self.order, self.outputs = order_from_arguments(self._arguments, self.settings)
        self._db = db = connect(self.order.db)
        job = jobs.get(db, self.order.job_id)
        check_outputs(job.kind, self.order.options, self.outputs)
        if cached := from_cache(db, job, self.order, self.outputs):
            self.result = cached
        else:
            self.session = Session(db, self.order, self._carrier)

    def _carrier(self, brief: Brief) -> Carrier:
        return Sender(self.crawler, brief)

    async def start(self) -> AsyncIterator[Any]:
        async for batch in self.session.batches():
            yield batch

    async def closed(self, reason: str) -> None:
        if hasattr(self, "session"):
            await self.session.close()
            if hasattr(self.session, "run"):
                run = self.session.run
                self.crawler.stats.set_value("item_scraped_count", run.item_count)
                self.crawler.stats.set_value("gluecrawl/pages", run.page_count + run.detail_count)
                self.crawler.stats.set_value("gluecrawl/verdict", run.verdict)
        if not self._given_order:
            for line in report(self._db, self.result):
                (self.logger.error if self.result.exit_code else self.logger.info)("%s", line)
        if self._db:
            self._db.close()
