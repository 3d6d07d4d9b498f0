"""Crawlberg's Rust engine, with its pause between requests and its extra analyses off."""

import asyncio

import crawlberg
from common import CONCURRENCY, URL, WORK, save


async def main() -> None:
    config = crawlberg.CrawlConfig(
        max_depth=1 if WORK == "real" else 20,
        max_pages=5000,
        max_concurrent=CONCURRENCY,
        rate_limit_ms=0,
        stay_on_domain=True,
        browser=crawlberg.BrowserConfig(mode="never"),
        ssrf=crawlberg.SsrfPolicy(deny_private=False),
        content=crawlberg.ContentConfig(include_document_structure=False, extract_metadata=False),
    )
    result = await crawlberg.crawl(crawlberg.create_engine(config), URL)
    pages = [page for page in result.pages if page.markdown]
    save([{"url": p.url, "markdown": p.markdown.content, "links": [link.url for link in p.links]} for p in pages])


asyncio.run(main())
