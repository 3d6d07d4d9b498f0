"""Whether the user's Scrapy components would notice a request or an item. If none would, a run goes past them."""

from collections.abc import Iterable

from pydispatch.dispatcher import getAllReceivers, liveReceivers
from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.extensions.corestats import CoreStats

DOWNLOAD_SIGNALS = (
    signals.request_scheduled,
    signals.request_reached_downloader,
    signals.request_left_downloader,
    signals.headers_received,
    signals.bytes_received,
    signals.response_downloaded,
    signals.response_received,
)
ITEM_SIGNALS = (signals.item_scraped, signals.item_dropped, signals.item_error)
# What only Scrapy's own downloader acts on.
PACE_SETTINGS = ("DOWNLOAD_SLOTS", "DOWNLOAD_DELAY_JITTER", "RANDOMIZE_DOWNLOAD_DELAY")
BROWSER_SLOT = "gluecrawl-browser"  # of Scrapy's downloader: what a page's scripts ask for is not paced as pages are
# Stock middlewares that serve the requests of the user's own code, such as a login, and leave ours as they are.
REDIRECTS = "scrapy.downloadermiddlewares.redirect.RedirectMiddleware"
HTTP_ERRORS = "scrapy.spidermiddlewares.httperror.HttpErrorMiddleware"
REFERERS = "scrapy.spidermiddlewares.referer.RefererMiddleware"


def watches_downloads(crawler: Crawler) -> bool:
    return (
        _has_foreign(crawler.engine.downloader.middleware.middlewares)
        or has_spider_middlewares(crawler)
        or _has_receivers(crawler, DOWNLOAD_SIGNALS)
        or any(crawler.settings.getpriority(name) for name in PACE_SETTINGS)
    )


def has_spider_middlewares(crawler: Crawler) -> bool:
    return _has_foreign(crawler.engine.scraper.spidermw.middlewares)


def watches_items(crawler: Crawler) -> bool:
    return (
        _has_foreign(crawler.engine.scraper.itemproc.middlewares)
        or has_spider_middlewares(crawler)
        or _has_receivers(crawler, ITEM_SIGNALS)
    )


def _has_foreign(components: Iterable[object]) -> bool:
    paths = (f"{type(component).__module__}.{type(component).__name__}" for component in components)
    return any(not path.startswith("gluecrawl.") and path not in (REDIRECTS, HTTP_ERRORS, REFERERS) for path in paths)


def _has_receivers(crawler: Crawler, wanted: Iterable[object]) -> bool:
    """Scrapy's own counts are kept without their signals."""
    counter = crawler.get_extension(CoreStats)
    counting = [counter.response_received, counter.item_scraped, counter.item_dropped] if counter else []
    receivers = (receiver for signal in wanted for receiver in liveReceivers(getAllReceivers(crawler, signal)))
    return any(receiver not in counting for receiver in receivers)
