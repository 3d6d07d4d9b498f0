"""The requests of one rendered page: which are made, which are waited for, and what came of them."""

import asyncio
import re
from base64 import b64decode
from collections import Counter
from collections.abc import Callable, Coroutine, Sequence
from dataclasses import dataclass, field
from time import monotonic
from typing import Any

import scrapy
from playwright.async_api import Cookie, WebSocketRoute
from scrapy.http import Response

from gluecrawl.crawling.answers import WALLS, WORTH_RETRYING
from gluecrawl.crawling.request import Cause
from gluecrawl.downloads.browser.relay import Relay, fulfilment
from gluecrawl.downloads.browser.sockets import relay_socket
from gluecrawl.downloads.failures import DownloadFailure, too_large
from gluecrawl.pages.urls import host_of, split

ASSETS = ("Script", "Stylesheet")
DATA = ("XHR", "Fetch")
RELAYED = (*ASSETS, *DATA, "Other", "Preflight")  # not frames, images, fonts, media, beacons or event streams
AT_ONCE = 6  # to one host, as browsers do
OTHER_SITES_SECONDS = 10  # an advert that hangs must not hold the page up
MOST_REQUESTS = 2000  # for one page, or one load of more rows


@dataclass(eq=False)
class Exchange:
    request: scrapy.Request
    kind: str
    own: bool  # to the page's own site
    repeats: int  # how often the very same request was made before
    started: float = field(default_factory=monotonic)
    ended: float | None = None
    response: Response | None = None
    failure: str | None = None
    cause: Cause | None = None
    refused: bool = False  # by the job's own rules
    held_back: bool = False  # by `Traffic.lets_through`

    def __str__(self) -> str:
        """Without the query, which may hold a token."""
        return f"{self.request.url.partition('?')[0]} ({self.failure or 'no answer in time'})"

    @property
    def endpoint(self) -> str:
        """Equal for the requests that get one page after another."""
        host, path, _ = split(self.request.url)
        return host + re.sub(r"\d+", "#", path)


class Traffic:
    def __init__(self, relay: Relay, document: Response, trusted: bool, max_bytes: int) -> None:
        self.relay, self.url, self.trusted, self.max_bytes = relay, document.url, trusted, max_bytes
        self.calls: list[Exchange] = []  # since the last `forget`
        self.navigation: dict[str, Any] | None = None  # the request with which the page tried to leave
        self.lets_through: Callable[[scrapy.Request], bool] = lambda _: True  # asked of each data request
        self.obeys_rules = True  # robots.txt and --exclude, which are not meant for a login that the user asked for
        self.sockets = 0
        self._document: Response | None = document
        self._made: Counter[tuple[str, bytes]] = Counter()
        self._bytes = 0
        self._turns: dict[str, asyncio.Semaphore] = {}
        self._tasks: set[asyncio.Task[Any]] = set()

    async def answer(self, event: dict[str, Any], main_frame: bool) -> dict[str, Any] | None:
        """The answer to a request that the browser has paused, or None to refuse it."""
        asked, kind = event["request"], event["resourceType"]
        if kind == "Document" and main_frame:
            if self._document is None:
                self.navigation = self.navigation or asked
            elif host_of(asked["url"]) == host_of(self.url):
                document, self._document = self._document, None
                return fulfilment(document)
            return None
        if self._document or kind not in RELAYED or not asked["url"].startswith(("http://", "https://")):
            return None
        if asked["headers"].get("Accept", "").startswith(("image/", "text/event-stream")):
            return None
        call = self._note(asked, kind)
        return await self._own_task(self._make(call)) if len(self.calls) <= MOST_REQUESTS else None

    async def connect(self, socket: WebSocketRoute, cookies: Sequence[Cookie]) -> None:
        self.sockets += 1
        await self._own_task(relay_socket(socket, self.relay, self.url, self.trusted, cookies, self.max_bytes))

    def forget(self) -> None:
        """Begin a new load: what is still open is the page's background."""
        self.calls, self._bytes, self.navigation = [], 0, None
        self._made.clear()

    def close(self) -> None:
        for task in self._tasks:
            task.cancel()

    async def _own_task(self, work: Coroutine[Any, Any, Any]) -> Any:
        """Work that ends with the page."""
        task = asyncio.create_task(work)
        self._tasks.add(task)
        await asyncio.wait([task])
        self._tasks.discard(task)
        return None if task.cancelled() else task.result()

    def _note(self, asked: dict[str, Any], kind: str) -> Exchange:
        url = asked["url"]
        body = b"".join(b64decode(part.get("bytes", "")) for part in asked.get("postDataEntries", ()))
        headers = self.relay.headers(url, self.url, asked["headers"])
        request = scrapy.Request(url, method=asked["method"], body=body, headers=headers, meta={"verbatim_url": True})
        call = Exchange(request, kind, _site_of(url) == _site_of(self.url), self._made[url, body])
        self._made[url, body] += 1
        if len(self.calls) <= MOST_REQUESTS:
            self.calls.append(call)
        return call

    async def _make(self, call: Exchange) -> dict[str, Any] | None:
        try:
            if self.obeys_rules:
                await self._check(call)
            async with self._turns.setdefault(host_of(call.request.url), asyncio.Semaphore(AT_ONCE)):
                call.response = response = await self._fetch(call)
            self._bytes += len(response.body)
            if self._bytes > 4 * self.max_bytes:
                raise too_large(self.max_bytes)
            if response.status >= 500 or response.status in (*WALLS, *WORTH_RETRYING):
                call.failure = f"HTTP {response.status}"
            return fulfilment(response)
        except DownloadFailure as failure:
            call.failure, call.cause, call.refused = str(failure).rstrip("."), failure.cause, not failure.lost
            return None
        finally:
            call.ended = monotonic()

    async def _check(self, call: Exchange) -> None:
        url = call.request.url
        if self.relay.excludes(url):
            raise DownloadFailure("it is excluded", lost=False)
        if call.kind in DATA and not self.lets_through(call.request):
            call.held_back = True
            raise DownloadFailure("it was held back")
        on_host = call.kind in DATA and host_of(url) == host_of(self.url)
        if on_host and not await self.relay.robots_allow(url, self.trusted):
            raise DownloadFailure("it is forbidden by robots.txt", lost=False, cause="robots.txt")

    async def _fetch(self, call: Exchange) -> Response:
        options = self.relay.options
        retries = options.retries if call.own and call.request.method == "GET" else 0
        if call.kind not in ASSETS:
            return await self.relay.fetch(call.request, self.trusted, options.timeout, retries)
        seconds = options.timeout if call.own else min(options.timeout / 3, OTHER_SITES_SECONDS)
        return await self.relay.fetch_asset(call.request, self.url, self.trusted, seconds, retries)


def _site_of(url: str) -> str:
    """Roughly the registered domain, so that api.shop.example is shop.example's own. No guard rests on it."""
    name = host_of(url).rsplit(":", 1)[0]
    return name if name[-1:].isdigit() else ".".join(name.split(".")[-2:])
