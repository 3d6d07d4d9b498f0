"""Crawlee for Python, with its storage in memory."""

import asyncio
from typing import Any
from urllib.parse import urljoin

from common import CHROMIUM, CONCURRENCY, DETAIL_COLUMNS, GIVES_ROWS, URL, WORK, read_card, read_texts, save
from crawlee import ConcurrencySettings
from crawlee.storage_clients import MemoryStorageClient

items = []
seen = {URL}
waiting = {}  # rows, by the URL of their detail page
if not GIVES_ROWS:
    from html_to_markdown import convert


async def listing(context: Any) -> None:
    url = context.request.url
    if url in waiting:
        items.append(waiting.pop(url) | read_texts(context.selector, DETAIL_COLUMNS))
        return
    if following := context.selector.css("a.next::attr(href)").get():
        await context.add_requests([urljoin(url, following)])
    rows = [read_card(card, lambda href: urljoin(url, href)) for card in context.selector.css("article.product")]
    if WORK == "details":
        waiting.update((row["link"], row) for row in rows)
        await context.add_requests([row["link"] for row in rows])
    else:
        items.extend(rows)


async def page(context: Any) -> None:
    url = context.request.url
    if WORK == "scripted":
        await context.page.wait_for_selector("article, a")
        html = await context.page.content()
        hrefs = await context.page.evaluate("[...document.links].map(link => link.href)")
    else:
        html, hrefs = (await context.http_response.read()).decode(), context.selector.css("a::attr(href)").getall()
    links = [urljoin(url, href) for href in {href.partition("#")[0] for href in hrefs}]
    items.append({"url": url, "markdown": convert(html).content, "links": links})
    new = [link for link in links if link not in seen and link.startswith(URL.rpartition("/")[0])]
    seen.update(new)
    await context.add_requests(new)


async def main() -> None:
    options = {
        "concurrency_settings": ConcurrencySettings(CONCURRENCY, CONCURRENCY, desired_concurrency=CONCURRENCY),
        "storage_client": MemoryStorageClient(),
        "request_handler": listing if GIVES_ROWS else page,
        "configure_logging": False,
        "use_session_pool": False,
    }
    if WORK == "scripted":
        from crawlee.crawlers import PlaywrightCrawler

        launch = {"executable_path": CHROMIUM, "chromium_sandbox": False}
        await PlaywrightCrawler(browser_launch_options=launch, fingerprint_generator=None, **options).run([URL])
    else:
        from crawlee.crawlers import ParselCrawler

        await ParselCrawler(**options).run([URL])


asyncio.run(main())
save(items)
