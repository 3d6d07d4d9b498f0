"""A plain hand-written Scrapy spider; with scrapy-playwright for the scripted site."""

from collections.abc import Iterator
from typing import Any

import scrapy
from common import CHROMIUM, CONCURRENCY, DETAIL_COLUMNS, GIVES_ROWS, URL, WORK, read_card, read_texts, save
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.linkextractors import LinkExtractor

items = []
settings = {"LOG_ENABLED": False, "CONCURRENT_REQUESTS": CONCURRENCY, "CONCURRENT_REQUESTS_PER_DOMAIN": CONCURRENCY}
meta = {}
if not GIVES_ROWS:
    from html_to_markdown import convert
if WORK == "scripted":
    meta = {"playwright": True, "playwright_page_methods": []}
    settings |= {
        "DOWNLOAD_HANDLERS": {"http": "scrapy_playwright.handler.ScrapyPlaywrightDownloadHandler"},
        "PLAYWRIGHT_LAUNCH_OPTIONS": {"executable_path": CHROMIUM},
    }
    from scrapy_playwright.page import PageMethod


class Spider(scrapy.Spider):
    name = "peer"
    links = LinkExtractor()

    async def start(self) -> Any:
        yield scrapy.Request(URL, self.listing if GIVES_ROWS else self.page)

    def listing(self, response: Any) -> Iterator[scrapy.Request]:
        yield from response.follow_all(css="a.next", callback=self.listing)
        for card in response.css("article.product"):
            row = read_card(card, response.urljoin)
            if WORK == "details":
                yield scrapy.Request(row["link"], self.detail, cb_kwargs={"row": row})
            else:
                items.append(row)

    def detail(self, response: Any, row: dict[str, Any]) -> None:
        items.append(row | read_texts(response, DETAIL_COLUMNS))

    def page(self, response: Any) -> Iterator[scrapy.Request]:
        links = [link.url.partition("#")[0] for link in self.links.extract_links(response)]
        items.append({"url": response.url, "markdown": convert(response.text).content, "links": links})
        for link in links:
            if link.startswith(URL.rpartition("/")[0]):
                wait = {"playwright_page_methods": [PageMethod("wait_for_selector", "article")]} if meta else {}
                yield scrapy.Request(link, self.page, meta=meta | wait)


process = AsyncCrawlerProcess(settings)
process.crawl(Spider)
process.start()
save(items)
