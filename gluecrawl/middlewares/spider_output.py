"""Each page, with its items and new requests, through the user's spider middlewares.

A row goes with the response that completes it: its detail page if it has one. What the middlewares let through waits
on disk for the verdict, as all items do.
"""

import logging
import pickle
import sqlite3
from collections import defaultdict
from collections.abc import AsyncIterator
from typing import Any, Self, cast

import msgspec
import scrapy
from msgspec.structs import replace
from scrapy import signals
from scrapy.exceptions import CloseSpider, IgnoreRequest
from scrapy.http import HtmlResponse, Response
from twisted.python.failure import Failure

from gluecrawl.crawling.plan import Plan
from gluecrawl.crawling.request import Answered, Request
from gluecrawl.crawling.scheduler import decode_request
from gluecrawl.crawling.session import Session
from gluecrawl.downloads.downloader import LocalDownloader
from gluecrawl.exports.data import json_text
from gluecrawl.pipelines.store import ItemSource, SourcedItem
from gluecrawl.spiders.gluecrawl import GluecrawlSpider
from gluecrawl.store import items
from gluecrawl.store.items import Staged
from gluecrawl.store.runs import Run

logger = logging.getLogger(__name__)
VISIT = "gluecrawl_visit"  # a meta key: the request's id in the frontier
DROPPED = "dropped by a middleware"


class SpiderOutput(ItemSource):
    survives_a_crash = False

    def __init__(self, spider: GluecrawlSpider, session: Session) -> None:
        super().__init__(spider, session)
        self._downloader = cast(LocalDownloader, session.downloader)
        self._kept = sqlite3.connect("")  # a temporary file
        self._kept.execute("CREATE TABLE kept (visit, position, items, PRIMARY KEY (visit, position))")
        self._plan: Plan | None = None
        self._items_seen = self._requests_seen = 0
        self._awaiting_details: defaultdict[int, list[Staged]] = defaultdict(list)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._kept.close()

    async def after_batch(self, plan: Plan, pages: list[Answered]) -> None:
        if plan is not self._plan:  # a heal starts afresh
            self._plan, self._items_seen, self._requests_seen = plan, 0, plan.frontier.first
            self._kept.execute("DELETE FROM kept")
            self._awaiting_details.clear()
            self.errors.clear()
        complete, found = defaultdict[int, list[Staged]](list), defaultdict[int, list[Request]](list)
        for row in items.staged(plan.db, plan.run, self._items_seen):
            (self._awaiting_details[row.detail] if row.detail else complete[row.visit]).append(row)
        self._items_seen = plan.run.item_count
        for id, parent, text in plan.frontier.found_since(self._requests_seen):
            found[parent].append(replace(decode_request(text), id=id))
            self._requests_seen = id
        for request, outcome in pages:
            self._downloader.prepared.pop(request.id, None)
            response, reading = self._downloader.responses.pop(request.id, None), outcome.reading
            if response is None or reading is None:
                continue
            rows = complete[request.id]
            for row in self._awaiting_details.pop(request.id, ()):
                joined = msgspec.json.decode(row.data) | msgspec.json.decode(reading.items[0])
                rows.append(row._replace(data=json_text(joined)))
            output = await self._pass(response, rows, found[request.id])
            self._follow(plan, found[request.id], [each for each in output if isinstance(each, scrapy.Request)])
            self._keep(request.id, rows, [each for each in output if not isinstance(each, scrapy.Request)])

    async def items(self, run: Run) -> AsyncIterator[SourcedItem]:
        """Rows whose own page was not read go through the middlewares now, with an empty response."""
        db = self.session.db
        for row in items.staged(db, run):
            sql = "SELECT items FROM kept WHERE visit = ? AND position = ?"
            kept = self._kept.execute(sql, (row.visit, row.position)).fetchone()
            if kept and not (row.detail and db.value("SELECT state FROM visits WHERE id = ?", row.detail) != "read"):
                output = pickle.loads(kept[0])
            else:
                output = await self._pass(HtmlResponse(row.url, request=scrapy.Request(row.url)), [row], [])
            for item in output:
                if not isinstance(item, scrapy.Request):
                    yield item, row
        for visit, kept in self._kept.execute("SELECT visit, items FROM kept WHERE position = -1"):
            url = db.value("SELECT url FROM visits WHERE id = ?", visit)
            for item in pickle.loads(kept):
                yield item, Staged("", visit, run.page_count, 0, None, url)

    async def _pass(self, response: Response, rows: list[Staged], requests: list[Request]) -> list[Any]:
        async def callback(answer: Response | Failure, _: scrapy.Request) -> list[Any]:
            if isinstance(answer, Failure):  # from process_spider_input
                answer.raiseException()
            following = [self._downloader.scrapy_request(request) for request in requests]
            for request, sent in zip(requests, following, strict=True):
                sent.meta[VISIT] = request.id
            return [*filter(None, map(self.item_of, rows)), *following]

        crawler, output = self.spider.crawler, []
        try:
            assert response.request
            async for each in await crawler.engine.scraper.spidermw.scrape_response_async(
                callback, response, response.request
            ):
                if each is not None:
                    output.append(each)
        except CloseSpider:
            raise
        except IgnoreRequest:
            pass
        except Exception as error:
            logger.exception("A spider middleware failed on %s", response.url)
            failure = Failure(error)  # type: ignore[no-untyped-call]
            crawler.signals.send_catch_log(signals.spider_error, failure=failure, response=response, spider=self.spider)
            crawler.stats.inc_value("spider_exceptions/count")
            self.errors.append(f"a spider middleware raised {error!r} on {response.url}")
        return output

    def _follow(self, plan: Plan, found: list[Request], output: list[scrapy.Request]) -> None:
        """The frontier's requests stay as the middlewares left them. Any others go to Scrapy's scheduler."""
        waiting = {request.id: request for request in found}
        with plan.db.transaction():
            for sent in output:
                if (request := waiting.pop(sent.meta.pop(VISIT, 0), None)) is None:
                    self.spider.crawler.engine.crawl(sent)
                    continue
                changed = replace(request, id=0, url=sent.url, method=sent.method, body=sent.body.decode())
                plan.frontier.change(request.id, json_text(changed))
                self._downloader.prepared[request.id] = sent
            for request in waiting.values():
                plan.frontier.settle(request.id, "skipped", request.url, 0, DROPPED)
                plan.progress.skip(DROPPED)

    def _keep(self, visit: int, rows: list[Staged], output: list[Any]) -> None:
        """One item in the place of each row, and any further ones after the last."""
        places = [(row.visit, row.position) for row in rows] or [(visit, -1)]
        shares = [output[index : index + 1] for index in range(len(places) - 1)] + [output[len(places) - 1 :]]
        kept = [(*place, pickle.dumps(share)) for place, share in zip(places, shares, strict=True)]
        self._kept.executemany("REPLACE INTO kept VALUES (?, ?, ?)", kept)
