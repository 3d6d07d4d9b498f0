"""Running Scrapy on one order, in a process that is Gluecrawl's own. A process can do that once."""

import gc
import os
from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING

from gluecrawl.environment import log_level
from gluecrawl.jobs.orders import Order, Result

if TYPE_CHECKING:
    from gluecrawl.crawling.session import Session

Watcher = Callable[["Session"], None]
WATCH_SECONDS = 0.1


def run_engine(order: Order, watch: Watcher | None = None) -> Result:
    """`watch` is called a few times a second while the work goes on."""
    gc.disable()  # importing makes no garbage, but sets off many collections
    import asyncio
    import logging

    from scrapy.crawler import AsyncCrawlerProcess
    from scrapy.settings import Settings

    _import_aiohttp()
    from gluecrawl.spiders.gluecrawl import GluecrawlSpider

    settings = Settings()
    settings.setmodule("gluecrawl.settings")
    if level := log_level():
        settings.set("LOG_LEVEL", level)
    else:
        logging.getLogger().addHandler(logging.NullHandler())
        settings.set("LOG_INSTALL_ROOT_HANDLER", False)
    process = AsyncCrawlerProcess(settings)
    crawler = process.create_crawler(GluecrawlSpider)
    crawling = process.crawl(crawler, _order=order)

    async def keep_watching(watch: Watcher) -> None:
        while not crawling.done():
            if session := getattr(crawler.spider, "session", None):
                watch(session)
            await asyncio.wait([crawling], timeout=WATCH_SECONDS)

    watching = crawling.get_loop().create_task(keep_watching(watch)) if watch else None  # noqa: F841
    gc.freeze()
    gc.enable()
    process.start()
    if crawling.done() and not crawling.cancelled():
        crawling.result()
    return crawler.spider.result if isinstance(crawler.spider, GluecrawlSpider) else Result()


def _import_aiohttp() -> None:
    """Its import parses the system's certificates twice, for contexts that a run never uses: `Access` has its own."""
    usual = os.environ.get("SSL_CERT_FILE")
    os.environ["SSL_CERT_FILE"] = os.devnull
    try:
        import_module("aiohttp")
    finally:
        del os.environ["SSL_CERT_FILE"]
        if usual is not None:
            os.environ["SSL_CERT_FILE"] = usual
