"""What the settings name as the "browser" download handler."""

from typing import Any

from scrapy.crawler import Crawler


class LazyBrowserHandler:
    """Scrapy imports every handler at its start, even a lazy one. This spares most runs the import of Playwright."""

    lazy = True

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Any:
        from gluecrawl.downloads.browser.handler import BrowserHandler

        return BrowserHandler(crawler)
