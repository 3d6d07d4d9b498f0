"""The spider that runs any job: `scrapy crawl gluecrawl -a job=NAME|ID|FILE.toml [-a OPTION=VALUE]...`.

With `-a redis=URL [-a concurrency=N]` and no job, it is a worker for the runs of other machines.
"""

from collections.abc import AsyncIterator
from typing import TYPE_CHECKING, Any, Self

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider

from gluecrawl.crawling.session import Carrier, Session
from gluecrawl.crawling.tasks import Brief
from gluecrawl.downloads.sender import Sender
from gluecrawl.errors import GluecrawlError
from gluecrawl.jobs.orders import Order, Result, failure
from gluecrawl.settings import spider_settings
from gluecrawl.spiders.arguments import adopt_settings, order_from_arguments
from gluecrawl.store import jobs
from gluecrawl.store.database import Database, connect
from gluecrawl.store.publishing import Output, check_outputs, from_cache, outputs_of, report

if TYPE_CHECKING:
    from gluecrawl.downloads.cluster.worker import Worker


class GluecrawlSpider(Spider):
    name = "gluecrawl"
    custom_settings = spider_settings
    order: Order
    outputs: list[Output]
    session: Session

    def __init__(self, /, _order: Order | None = None, **arguments: str) -> None:
        """Gluecrawl's own front doors pass an order. Scrapy's pass arguments."""
        super().__init__()
        self.result = Result()
        self._given_order, self._arguments = _order, arguments
        self._db: Database | None = None
        self._is_worker = "redis" in arguments and "job" not in arguments
        self._worker: Worker | None = None

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler, *args, **kwargs)
        if spider._is_worker:  # it has no run to begin, map or store
            crawler.settings.setdict({"SPIDER_MIDDLEWARES_BASE": {}, "ITEM_PIPELINES_BASE": {}}, "spider")
        return spider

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
        if brief.options.redis:
            from gluecrawl.downloads.cluster.carrier import RedisCarrier

            return RedisCarrier(brief.options.redis, brief)
        return Sender(self.crawler, brief, alone=True)

    async def start(self) -> AsyncIterator[Any]:
        if self._is_worker:
            await self._work()
        else:
            async for batch in self.session.batches():
                yield batch

    async def _work(self) -> None:
        self.result.exit_code = 0  # being stopped is how a worker ends
        adopt_settings(self.settings)
        try:
            from gluecrawl.downloads.cluster.worker import hire

            self._worker = hire(self.crawler, self._arguments)
            await self._worker.work()
        except Exception as error:
            if not isinstance(error, GluecrawlError):
                self.logger.exception("The worker broke down")
            self.result = failure(error)
        raise CloseSpider("not ok", error=True)

    async def closed(self, reason: str) -> None:
        if self._worker:
            await self._worker.close()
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
