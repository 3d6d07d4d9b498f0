"""Sending one request through Scrapy and reading its answer, with no retry and no redirect."""

import asyncio
import logging
from collections.abc import Iterator
from contextvars import ContextVar
from itertools import count
from time import monotonic
from typing import TYPE_CHECKING, Any, NamedTuple

import scrapy
from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider, IgnoreRequest
from scrapy.http import HtmlResponse, Response, TextResponse
from twisted.python.failure import Failure

from gluecrawl.crawling.answers import outcome_of
from gluecrawl.crawling.fetcher import Fetcher
from gluecrawl.crawling.reading import PageReader
from gluecrawl.crawling.request import JobContext, Outcome, Request
from gluecrawl.crawling.second_core import TwoCoreReader
from gluecrawl.downloads.access import Access
from gluecrawl.downloads.browser.finding import INSTALL, find_browser
from gluecrawl.downloads.cluster.cookies import CookieBook, ReportingJar, SetCookie
from gluecrawl.downloads.failures import DownloadFailure
from gluecrawl.downloads.http import check_behind_proxy, header_texts, jars
from gluecrawl.downloads.listeners import has_spider_middlewares, watches_downloads
from gluecrawl.errors import GluecrawlError, UsageError
from gluecrawl.extract.patterns import compile_pattern
from gluecrawl.pages.fetch import TOKEN, Fetch, TokenPlace
from gluecrawl.pages.page import kept_headers
from gluecrawl.pages.urls import hostname_of

if TYPE_CHECKING:
    from gluecrawl.downloads.browser.renderer import Renderer
    from gluecrawl.downloads.login import FormLogin
    from gluecrawl.downloads.login_page import LoginPage

logger = logging.getLogger(__name__)
KEPT_ROBOTS = 64


class Sending(NamedTuple):
    """What a request inherits if a middleware puts it in the place of one of ours."""

    downloader: "LocalDownloader"
    meta: dict[str, Any]
    turns: Iterator[int]


sending: ContextVar[Sending | None] = ContextVar("sending", default=None)


class LocalDownloader:
    def __init__(self, crawler: Crawler, context: JobContext, alone: bool = False) -> None:
        """`alone`: the process has no other run, so this one may take a second core."""
        self.crawler = crawler
        self.most_at_once = max(crawler.settings.getint("CONCURRENT_REQUESTS"), context.options.concurrency)
        self.access = Access(context)
        self.reader = PageReader(context)
        self._alone = alone
        self._cores = TwoCoreReader(self.reader, alone)
        self.is_watched = watches_downloads(crawler)
        # For spider middlewares, by a request's id: its response, and the request as they let it through.
        self.responses: dict[int, Response] = {}
        self.prepared: dict[int, scrapy.Request] = {}
        self._keeps_responses = alone and has_spider_middlewares(crawler)
        self.headers = {**crawler.settings.getdict("DEFAULT_REQUEST_HEADERS"), "User-Agent": self.access.user_agent}
        self._jar = jars[self.access] = ReportingJar()
        self._cookies = CookieBook()
        self._renderer: Renderer | None = None
        self._robots: dict[str, Outcome] = {}  # for the browser, which would otherwise ask for them again
        self._tokens: dict[TokenPlace, str] = {}
        self._token_turn = asyncio.Lock()
        self._login = self._form_login(context) if context.options.login_url else None

    def use(self, context: JobContext) -> None:
        """Read pages with another config from now on. The connections and cookies stay."""
        self.reader = PageReader(context)
        self.prepared.clear()
        self._cores.close()
        self._cores = TwoCoreReader(self.reader, self._alone)

    def cookies(self) -> list[tuple[str, bytes]]:
        self._cookies.note(self._jar.take_news())
        return self._cookies.all()

    def restore(self, cookies: list[tuple[str, bytes]]) -> None:
        restored = list(map(SetCookie._make, cookies))
        self._jar.catch_up(restored)
        self._cookies.note(restored)

    def can_render(self) -> bool:
        return find_browser() is not None

    async def close(self) -> None:
        """Scrapy closes the download handlers, and the browser with them."""
        self._cores.close()
        if self._renderer:
            await self._renderer.close()

    async def send(self, request: Request) -> Outcome:
        return await (self._login.send(request, self._send) if self._login else self._send(request))

    def _form_login(self, context: JobContext) -> "FormLogin":
        from gluecrawl.downloads.login import FormLogin

        if not self.crawler.settings.getbool("COOKIES_ENABLED"):
            raise UsageError("A login needs cookies. Leave COOKIES_ENABLED on for this job.")

        async def download(request: Request) -> Response:
            sent = self.scrapy_request(request)
            sent.meta.update(dont_cache=True, error_body=True)
            return await self._download(sent)

        async def fill_in(page: "LoginPage", fields: dict[str, str]) -> "Fetch | LoginPage":
            return await self._browser().log_in(page, fields)

        return FormLogin(context, download, fill_in)

    async def _send(self, request: Request) -> Outcome:
        started = monotonic()
        try:
            outcome = await (self._fetch(request) if request.token is None else self._fetch_with_token(request))
        except DownloadFailure as failure:
            outcome = Outcome(
                request.url, error=str(failure), cause=failure.cause, lost=failure.lost, retry=failure.retry
            )
        except IgnoreRequest:
            outcome = Outcome(request.url, skipped="dropped by a middleware")
        except (GluecrawlError, CloseSpider):
            raise
        except Exception as error:  # one odd page must not end a run of thousands
            logger.exception("Reading %s failed", request.url)
            outcome = Outcome(request.url, error=f"reading it failed ({type(error).__name__}: {error})", lost=True)
        outcome.seconds = monotonic() - started
        return outcome

    async def _fetch_with_token(self, request: Request) -> Outcome:
        """The token goes no further than this process. If it has expired, the next try takes a new one."""
        assert request.token
        async with self._token_turn:
            is_new = request.token not in self._tokens
            if is_new:
                self._tokens[request.token] = await self._read_token(request.token, request.trusted)
            token = self._tokens[request.token]
        outcome = await self._fetch(request, token)
        if outcome.status in (400, 401, 403, 419) and not is_new:
            self._tokens.pop(request.token, None)
            outcome.retry = True
        outcome.location = outcome.location and outcome.location.replace(token, TOKEN)
        if outcome.reading and outcome.reading.next:
            outcome.reading.next = outcome.reading.next.without(token)
        return outcome

    async def _read_token(self, place: TokenPlace, trusted: bool) -> str:
        fetcher = Fetcher(self._send_for_robots, self.reader.options, 1)
        outcome = await fetcher.fetch(Request(place.page, role="file", trusted=trusted))
        if outcome.reading is None:
            raise DownloadFailure(f"its token is on {place.page}, and {outcome.error or outcome.skipped}")
        if token := compile_pattern(place.pattern)(outcome.reading.body.decode(errors="replace")):
            return token
        raise DownloadFailure(f"its token is no longer on {place.page}")

    async def _fetch(self, request: Request, token: str | None = None) -> Outcome:
        reader, cores = self.reader, self._cores
        renders = reader.renders(request)
        sent = self.scrapy_request(request, conditional=not renders)
        if token:
            sent = sent.replace(url=sent.url.replace(TOKEN, token), body=request.body.replace(TOKEN, token))
        response = await self._download(sent)
        headers = header_texts(response)
        if "content-type" not in headers and isinstance(response, TextResponse):  # a middleware made it
            kind = "html" if isinstance(response, HtmlResponse) else "plain"
            headers["content-type"] = f"text/{kind}; charset={response.encoding}"
        outcome = outcome_of(
            request, request.url if response.url == sent.url else response.url, response.status, headers
        )
        private = (response.request or sent).meta.get("private")
        if private is None:  # the cache or a middleware answered
            private = request.trusted and await check_behind_proxy(hostname_of(request.url), trusted=True)
        outcome.private = private
        if self._keeps_responses and request.id:
            self.responses[request.id], outcome.held_bytes = response, len(response.body)
        if 200 <= response.status < 300:
            is_html = "html" in outcome.content_type and request.method == "GET"
            if self._login and is_html:
                self._login.look_at(request.url, response)
            if not (renders and is_html):
                outcome = await cores.read_body(request, outcome, kept_headers(headers), response.body)
            if is_html and (renders or (outcome.reading and outcome.reading.shell and reader.options.mode != "http")):
                await self._render(reader, request, outcome, response)
        if request.role == "file" and outcome.url.endswith("/robots.txt") and len(self._robots) < KEPT_ROBOTS:
            self._robots[outcome.url] = outcome
        return outcome

    def _browser(self) -> "Renderer":
        if not self.can_render():
            raise DownloadFailure(f"it needs a browser, and none was found. {INSTALL}", cause="no browser")
        if self._renderer is None:
            from gluecrawl.downloads.browser.relay import Relay
            from gluecrawl.downloads.browser.renderer import Renderer

            relay = Relay(self.reader.options, self.access, self._download, self._send_for_robots)
            self._renderer = Renderer(self.crawler, relay, self.reader.context.homes)
        return self._renderer

    async def _render(self, reader: PageReader, request: Request, outcome: Outcome, response: Response) -> None:
        browser, outcome.reading = self._browser(), None
        try:
            await browser.render(reader, request, outcome, response)
        except DownloadFailure as failure:  # the site did answer, so its status stands
            outcome.reading, outcome.lost = None, True
            outcome.error, outcome.cause, outcome.retry = str(failure), failure.cause, failure.retry

    async def _send_for_robots(self, request: Request) -> Outcome:
        return self._robots.pop(request.url, None) or await self._send(request)

    def scrapy_request(self, request: Request, conditional: bool = False) -> scrapy.Request:
        headers = {**self.headers, **dict(request.headers), **self.access.secret_headers(request.url)}
        if conditional and request.etag:
            headers["If-None-Match"] = request.etag
        elif conditional and request.modified:
            headers["If-Modified-Since"] = request.modified
        meta = {
            "access": self.access,
            "trusted": request.trusted,
            "whole": request.role == "file",
            "max_bytes": request.max_bytes,
            "depth": request.depth,
            "download_timeout": self.reader.options.timeout,
            "verbatim_url": True,
        }
        sent = scrapy.Request(request.url, method=request.method, body=request.body, headers=headers, meta=meta)
        if self.prepared and not request.redirected and (prepared := self.prepared.get(request.id)):
            sent.headers.update(prepared.headers)
            sent.meta.update(prepared.meta, trusted=request.trusted)
            sent.cookies = prepared.cookies
        return sent

    async def _download(self, request: scrapy.Request) -> Response:
        """Through all of Scrapy if anyone would notice. If not, straight to the handler."""
        crawler, meta = self.crawler, request.meta
        if not self.is_watched:
            meta["download_handler"] = request.url.partition(":")[0]  # or Scrapy parses the whole address to find it
            response = await crawler.engine.downloader.handlers.download_request_async(request)
            crawler.stats.inc_value("response_received_count")
            return response
        meta.update(watched=True, dont_redirect=True)  # the fetcher decides where a redirect may lead
        answers = crawler.signals.send_catch_log(
            signals.request_scheduled, request=request, spider=crawler.spider, dont_log=IgnoreRequest
        )
        if any(isinstance(answer, Failure) and isinstance(answer.value, IgnoreRequest) for _, answer in answers):
            raise IgnoreRequest
        token = sending.set(Sending(self, {key: meta[key] for key in ("trusted", "whole", "dont_redirect")}, count()))
        try:
            return await crawler.engine.download_async(request)
        finally:
            sending.reset(token)
