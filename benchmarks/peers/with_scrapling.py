"""A Scrapling spider."""

import logging
from typing import Any

from common import CONCURRENCY, DETAIL_COLUMNS, GIVES_ROWS, URL, WORK, read_card, read_texts, save
from scrapling.spiders import Spider

items = []
seen = {URL}
if not GIVES_ROWS:
    from html_to_markdown import convert


class Peer(Spider):
    name = "peer"
    start_urls = [URL]
    concurrent_requests = CONCURRENCY
    logging_level = logging.ERROR

    async def parse(self, response: Any) -> Any:
        if GIVES_ROWS:
            if following := response.css("a.next::attr(href)").get():
                yield response.follow(following)
            for card in response.css("article.product"):
                row = read_card(card, response.urljoin)
                if WORK == "details":
                    yield response.follow(row["link"], callback=self.detail, meta={"row": row})
                else:
                    items.append(row)
            return
        hrefs = {href.partition("#")[0] for href in response.css("a::attr(href)").getall()}
        links = [response.urljoin(href) for href in hrefs]
        items.append({"url": response.url, "markdown": convert(response.body.decode()).content, "links": links})
        for link in links:
            if link not in seen and link.startswith(URL.rpartition("/")[0]):
                seen.add(link)
                yield response.follow(link)

    async def detail(self, response: Any) -> Any:
        items.append(response.meta["row"] | read_texts(response, DETAIL_COLUMNS))
        yield None


Peer().start()
save(items)
