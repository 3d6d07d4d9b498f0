"""Carrying out one task through Scrapy's downloader: one request, no retry and no redirect."""

import logging
from time import monotonic
from typing import TYPE_CHECKING

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from gluecrawl.crawling.answers import outcome_of
from gluecrawl.crawling.reading import Reader
from gluecrawl.crawling.second_core import TwoCoreReader
from gluecrawl.crawling.tasks import Brief, Outcome, Task
from gluecrawl.downloads.access import Access
from gluecrawl.downloads.browser.finding import INSTALL, find_browser
from gluecrawl.downloads.failures import DownloadFailure
from gluecrawl.errors import GluecrawlError

if TYPE_CHECKING:
    from gluecrawl.downloads.browser.renderer import Renderer

logger = logging.getLogger(__name__)
KEPT_ROBOTS = 64


class Sender:
    def __init__(self, crawler: Crawler, brief: Brief, alone: bool = False) -> None:
        """`alone`: the process has no other run, so this one may take a second core."""
        self.crawler = crawler
        self.most_at_once = max(crawler.settings.getint("CONCURRENT_REQUESTS"), brief.options.concurrency)
        self.access = Access(brief)
        self.reader = Reader(brief)
        self._alone = alone
        self._cores = TwoCoreReader(self.reader, alone)
        self._headers = {**crawler.settings.getdict("DEFAULT_REQUEST_HEADERS"), "User-Agent": self.access.user_agent}
        self._renderer: Renderer | None = None
        self._robots: dict[str, Outcome] = {}  # for the browser, which would otherwise ask for them again

    def use(self, brief: Brief) -> None:
        """Read pages with another config from now on. The connections and cookies stay."""
        self.reader = Reader(brief)
        self._cores.close()
        self._cores = TwoCoreReader(self.reader, self._alone)

    def can_render(self) -> bool:
        return find_browser() is not None

    async def close(self) -> None:
        """Scrapy closes the download handlers, and the browser with them."""
        self._cores.close()
        if self._renderer:
            await self._renderer.close()

    async def send(self, task: Task) -> Outcome:
        started = monotonic()
        try:
            outcome = await self._fetch(task)
        except DownloadFailure as failure:
            outcome = Outcome(
                task.fetch.url, error=str(failure), cause=failure.cause, lost=failure.lost, retry=failure.retry
            )
        except IgnoreRequest:
            outcome = Outcome(task.fetch.url, skipped="dropped by a middleware")
        except GluecrawlError:
            raise
        except Exception as error:  # one odd page must not end a run of thousands
            logger.exception("Reading %s failed", task.fetch.url)
            outcome = Outcome(task.fetch.url, error=f"reading it failed ({type(error).__name__}: {error})", lost=True)
        outcome.seconds = monotonic() - started
        return outcome

    async def _fetch(self, task: Task) -> Outcome:
        reader, cores = self.reader, self._cores
        renders = reader.renders(task)
        request = self._request(task, conditional=not renders)
        response = await self._download(request)
        headers = header_texts(response)
        outcome = outcome_of(task, task.fetch.url, response.status, headers)
        outcome.private = request.meta.get("private", False)
        if 200 <= response.status < 300:
            is_html = "html" in outcome.content_type and task.fetch.method == "GET"
            if not (renders and is_html):
                outcome = await cores.read_body(task, outcome, headers.get("content-type", ""), response.body)
            if is_html and (renders or (outcome.reading and outcome.reading.shell and reader.options.mode != "http")):
                await self._render(reader, task, outcome, response)
        if task.role == "file" and outcome.url.endswith("/robots.txt") and len(self._robots) < KEPT_ROBOTS:
            self._robots[outcome.url] = outcome
        return outcome

    async def _render(self, reader: Reader, task: Task, outcome: Outcome, response: Response) -> None:
        if not self.can_render():
            raise DownloadFailure(f"it needs a browser, and none was found. {INSTALL}")
        if self._renderer is None:
            from gluecrawl.downloads.browser.relay import Relay
            from gluecrawl.downloads.browser.renderer import Renderer

            relay = Relay(reader.options, self.access, self._download, self._send_for_robots)
            self._renderer = Renderer(self.crawler, relay, reader.brief.homes)
        outcome.reading = None
        try:
            await self._renderer.render(reader, task, outcome, response)
        except DownloadFailure as failure:  # the site did answer, so its status stands
            outcome.reading, outcome.lost = None, True
            outcome.error, outcome.cause, outcome.retry = str(failure), failure.cause, failure.retry

    async def _send_for_robots(self, task: Task) -> Outcome:
        return self._robots.pop(task.fetch.url, None) or await self.send(task)

    def _request(self, task: Task, conditional: bool) -> Request:
        fetch = task.fetch
        headers = {**self._headers, **dict(fetch.headers), **self.access.secret_headers(fetch.url)}
        if conditional and task.etag:
            headers["If-None-Match"] = task.etag
        elif conditional and task.modified:
            headers["If-Modified-Since"] = task.modified
        meta = {
            "access": self.access,
            "trusted": task.trusted,
            "whole": task.role == "file",
            "download_timeout": self.reader.options.timeout,
            "verbatim_url": True,
            "download_handler": fetch.url.partition(":")[0],  # or Scrapy parses the whole address to find it
        }
        return Request(fetch.url, method=fetch.method, body=fetch.body, headers=headers, meta=meta)

    async def _download(self, request: Request) -> Response:
        """Through the downloader's middlewares and handlers, but past its queue: the visitor has set the pace."""
        downloader = self.crawler.engine.downloader
        if not downloader.middleware.middlewares:  # its account of memory serves only the queue
            return await downloader.handlers.download_request_async(request)
        while True:
            answer = await downloader.middleware.download_async(downloader.handlers.download_request_async, request)
            if isinstance(answer, Response):
                return answer
            request = answer


def header_texts(response: Response) -> dict[str, str]:
    return {name.decode().lower(): values[-1].decode(errors="replace") for name, values in response.headers.items()}
