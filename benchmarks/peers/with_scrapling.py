"""A Scrapling spider."""

import logging
from typing import Any

from common import CONCURRENCY, URL, WORK, read_card, save
from scrapling.spiders import Spider

items = []
seen = {URL}
if WORK != "listing":
    from html_to_markdown import convert


class Peer(Spider):
    name = "peer"
    start_urls = [URL]
    concurrent_requests = CONCURRENCY
    logging_level = logging.ERROR

    async def parse(self, response: Any) -> Any:
        if WORK == "listing":
            if following := response.css("a.next::attr(href)").get():
                yield response.follow(following)
            items.extend(read_card(card, response.urljoin) for card in response.css("article.product"))
            return
        hrefs = {href.partition("#")[0] for href in response.css("a::attr(href)").getall()}
        links = [response.urljoin(href) for href in hrefs]
        items.append({"url": response.url, "markdown": convert(response.body.decode()).content, "links": links})
        for link in links:
            if link not in seen and link.startswith(URL.rpartition("/")[0]):
                seen.add(link)
                yield response.follow(link)


Peer().start()
save(items)
