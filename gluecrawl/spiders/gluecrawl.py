"""The spider that runs any job: `scrapy crawl gluecrawl -a job=NAME|ID|FILE.toml [-a OPTION=VALUE]...`.

With `-a redis=URL [-a concurrency=N]` and no job, it is a worker for the runs of other machines.
"""

from collections.abc import AsyncIterator, Callable, Collection, Mapping
from typing import Any, Self

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.settings import SETTINGS_PRIORITIES

from gluecrawl.downloads.preloading import aiohttp_import  # isort: skip  # first, to run beside the other imports
from gluecrawl.crawling.session import Session
from gluecrawl.environment import use_crawl_settings
from gluecrawl.jobs.spec import Result, RunSpec
from gluecrawl.spiders import stock_settings

aiohttp_import.join()


class GluecrawlSpider(Spider):
    """A subclass may name its `job`, clean columns with `processors`, and log in from `start`.

    The job itself is run by gluecrawl.middlewares.run, once the requests from `start` have been answered.
    """

    name = "gluecrawl"
    allowed_domains: Collection[str] = ()
    job: str | None = None
    processors: Mapping[str, Callable[..., Any]] = {}  # by column: one of itemloaders.processors

    def __init__(self, name: str | None = None, /, *, _spec: RunSpec | None = None, **arguments: Any) -> None:
        """Gluecrawl's own front doors pass a spec. Scrapy's pass arguments."""
        declared = arguments.keys() & set(dir(type(self))) - set(dir(GluecrawlSpider))  # by a subclass, for itself
        super().__init__(name, **{name: arguments.pop(name) for name in declared})
        self.spec, self.arguments = _spec, {"job": self.job, **arguments} if self.job else arguments
        self.feeds: dict[Any, dict[str, Any]] = {}
        self.were_feeds_typed = False
        self.session: Session | None = None  # once the job is known, and unless today's cache answers it
        self.result = Result()

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider, settings = super().from_crawler(crawler, *args, **kwargs), crawler.settings
        use_crawl_settings(settings)
        stock_settings.install(settings, cls is not GluecrawlSpider, offsite=bool(spider.allowed_domains))
        # Scrapy's exporter writes as items come, and would replace a good file with the rows of a bad run.
        spider.feeds = settings.getdict("FEEDS")
        spider.were_feeds_typed = (settings.getpriority("FEEDS") or 0) >= SETTINGS_PRIORITIES["cmdline"]
        del settings["FEEDS"]
        settings.set("FEEDS", {}, "default")
        return spider

    async def start(self) -> AsyncIterator[Any]:
        """Requests to make before the job, such as a login. The job shares their cookies."""
        async for request in super().start():
            yield request
