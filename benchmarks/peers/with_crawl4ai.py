"""Crawl4AI: over plain HTTP where it can be, with a ready schema and no pauses."""

import asyncio
import json
import re
from typing import Any
from urllib.parse import urljoin

import crawl4ai
from common import CHROMIUM, CONCURRENCY, TEXT_COLUMNS, URL, WORK, save
from crawl4ai.async_crawler_strategy import AsyncHTTPCrawlerStrategy
from playwright.async_api import BrowserType

items = []
quiet = {"verbose": False, "cache_mode": crawl4ai.CacheMode.BYPASS}


class PlainHttp(AsyncHTTPCrawlerStrategy):
    async def crawl(self, *args: Any, **options: Any) -> Any:
        """Its parser refuses a page that starts with an XML declaration, as the manual's pages do."""
        response = await super().crawl(*args, **options)
        response.html = re.sub(r"^<\?xml[^>]*>", "", response.html)
        return response


async def listing(crawler: Any) -> None:
    fields = [{"name": name, "selector": selector, "type": "text"} for name, selector in TEXT_COLUMNS.items()]
    fields.append({"name": "link", "selector": "h3 a", "type": "attribute", "attribute": "href"})
    schema = {"name": "cards", "baseSelector": "article.product", "fields": fields}
    # With its cache on, this strategy lost the rows of some pages.
    strategy = crawl4ai.JsonLxmlExtractionStrategy(schema, use_caching=False)
    url = URL
    while url:
        result = await crawler.arun(url, crawl4ai.CrawlerRunConfig(extraction_strategy=strategy, **quiet))
        for row in json.loads(result.extracted_content):
            items.append(row | {"price": float(row["price"][1:]), "link": urljoin(url, row["link"])})
        following = re.search(r'class="next" href="([^"]+)', result.html)
        url = following and urljoin(url, following[1])


async def pages(crawler: Any) -> None:
    wait = {"wait_for": "css:article, a", "delay_before_return_html": 0} if WORK == "scripted" else {}
    config = crawl4ai.CrawlerRunConfig(**quiet, **wait)
    slots, seen = asyncio.Semaphore(CONCURRENCY), {URL}

    async def read(url: str) -> None:
        async with slots:
            result = await crawler.arun(url, config)
        links = [link["href"].partition("#")[0] for group in result.links.values() for link in group]
        items.append({"url": url, "markdown": str(result.markdown), "links": links})
        new = {link for link in links if link not in seen and link.startswith(URL.rpartition("/")[0])}
        seen.update(new)
        await asyncio.gather(*map(read, new))

    await read(URL)


async def main() -> None:
    # It has no option for the browser's path.
    launch = BrowserType.launch
    BrowserType.launch = lambda self, **options: launch(self, **options | {"executable_path": CHROMIUM})
    strategy = None if WORK == "scripted" else PlainHttp()
    async with crawl4ai.AsyncWebCrawler(strategy, crawl4ai.BrowserConfig(verbose=False)) as crawler:
        await (listing if WORK == "listing" else pages)(crawler)


asyncio.run(main())
save(items)
