"""Carrying out one task through Scrapy's downloader: one request, no retry and no redirect."""

import logging
from time import monotonic

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from gluecrawl.crawling.answers import outcome_of
from gluecrawl.crawling.reading import Reader
from gluecrawl.crawling.tasks import Brief, Outcome, Task
from gluecrawl.downloads.access import Access
from gluecrawl.downloads.failures import DownloadFailure
from gluecrawl.errors import GluecrawlError

logger = logging.getLogger(__name__)


class Sender:
    def __init__(self, crawler: Crawler, brief: Brief) -> None:
        self.crawler = crawler
        self.most_at_once = max(crawler.settings.getint("CONCURRENT_REQUESTS"), brief.options.concurrency)
        self.access = Access(brief)
        self.reader = Reader(brief)
        self._headers = {**crawler.settings.getdict("DEFAULT_REQUEST_HEADERS"), "User-Agent": self.access.user_agent}

    def use(self, brief: Brief) -> None:
        """Read pages with another config from now on. The connections and cookies stay."""
        self.reader = Reader(brief)

    def can_render(self) -> bool:
        return False

    async def close(self) -> None:
        """Scrapy closes the download handlers."""

    async def send(self, task: Task) -> Outcome:
        started = monotonic()
        try:
            outcome = await self._fetch(task)
        except DownloadFailure as failure:
            outcome = Outcome(task.fetch.url, error=str(failure), lost=failure.lost, retry=failure.retry)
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
        request = self._request(task)
        response = await self._download(request)
        headers = {
            name.decode().lower(): values[-1].decode(errors="replace") for name, values in response.headers.items()
        }
        outcome = outcome_of(task, task.fetch.url, response.status, headers)
        outcome.private = request.meta.get("private", False)
        if 200 <= response.status < 300:
            self.reader.read_body(task, outcome, headers.get("content-type", ""), response.body)
        return outcome

    def _request(self, task: Task) -> Request:
        fetch = task.fetch
        headers = {**self._headers, **dict(fetch.headers), **self.access.secret_headers(fetch.url)}
        if task.etag:
            headers["If-None-Match"] = task.etag
        elif task.modified:
            headers["If-Modified-Since"] = task.modified
        meta = {
            "access": self.access,
            "trusted": task.trusted,
            "whole": task.role == "file",
            "download_timeout": self.reader.options.timeout,
            "verbatim_url": True,
        }
        return Request(fetch.url, method=fetch.method, body=fetch.body, headers=headers, meta=meta)

    async def _download(self, request: Request) -> Response:
        """Through the downloader's middlewares and handlers, but past its queue: the visitor has set the pace."""
        downloader = self.crawler.engine.downloader
        while True:
            answer = await downloader.middleware.download_async(downloader.handlers.download_request_async, request)
            if isinstance(answer, Response):
                return answer
            request = answer
