"""Making a page's requests for it, under the job's rules."""

import asyncio
import re
from base64 import b64encode
from collections.abc import Awaitable, Callable
from typing import Any

import scrapy
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from gluecrawl.crawling.answers import WORTH_RETRYING, retry_after
from gluecrawl.crawling.fetcher import FIRST_BACK_OFF, Fetcher
from gluecrawl.crawling.request import Outcome, Request
from gluecrawl.downloads.access import Access
from gluecrawl.downloads.failures import DownloadFailure
from gluecrawl.downloads.http import header_texts
from gluecrawl.downloads.listeners import BROWSER_SLOT
from gluecrawl.jobs.options import Options
from gluecrawl.jobs.scope import Scope
from gluecrawl.pages.urls import home_of

KEPT_BYTES = 64 * 2**20
NOT_TO_KEEP = re.compile(rb"no-store|no-cache|max-age=0")
# Bodies are passed on decompressed and whole, and the browser is not to save, report or connect to anything.
DROPPED = {b"content-encoding", b"content-length", b"transfer-encoding", b"content-disposition", b"link", b"alt-svc"}

Download = Callable[[scrapy.Request], Awaitable[Response]]


class Relay:
    def __init__(
        self, options: Options, access: Access, download: Download, send: Callable[[Request], Awaitable[Outcome]]
    ) -> None:
        self.options, self.access = options, access
        self.excludes = Scope(options, ()).excludes
        self._download = download
        self._fetcher = Fetcher(send, options, options.concurrency)
        self._kept: dict[tuple[str, bool, str], Response] = {}
        self._kept_bytes = 0

    async def robots_allow(self, url: str, trusted: bool) -> bool:
        if self.options.ignore_robots:
            return True
        rules = await self._fetcher.robots(Request(url, role="file", trusted=trusted))
        return isinstance(rules, Outcome) or bool(rules.can_fetch(url, self._fetcher.agent))

    def headers(self, url: str, page_url: str, own: dict[str, str]) -> dict[str, str]:
        """A page of another site must not get to act with the job's secrets."""
        secrets = self.access.secret_headers(url) if self.access.is_home(page_url) else {}
        headers = {**secrets, **{name.title(): value for name, value in own.items()}}
        if "Cookie" in secrets:
            pairs = f"{secrets['Cookie']}; {headers['Cookie']}".split("; ")
            headers["Cookie"] = "; ".join({pair.partition("=")[0]: pair for pair in pairs}.values())
        return headers

    async def fetch(self, request: scrapy.Request, trusted: bool, seconds: float, retries: int) -> Response:
        """Raises DownloadFailure."""
        request.meta.update(access=self.access, trusted=trusted, whole=True, download_timeout=seconds)
        request.meta.update(download_slot=BROWSER_SLOT, autothrottle_dont_adjust_delay=True)
        for tries in range(retries):
            pause: float = FIRST_BACK_OFF * 2**tries
            try:
                response = await self._download_once(request)
                if response.status not in WORTH_RETRYING:
                    return response
                pause = max(pause, retry_after(header_texts(response)) or 0)
                if pause > seconds:
                    return response
            except DownloadFailure as failure:
                if not failure.retry:
                    raise
            await asyncio.sleep(pause)
        return await self._download_once(request)

    async def fetch_asset(
        self, request: scrapy.Request, page_url: str, trusted: bool, seconds: float, retries: int
    ) -> Response:
        """Scripts and styles are the same for many pages, and are fetched once."""
        key = request.url, trusted, home_of(page_url)
        if kept := self._kept.get(key):
            return kept
        response = await self.fetch(request, trusted, seconds, retries)
        if response.status == 200 and not NOT_TO_KEEP.search(response.headers.get("Cache-Control") or b""):
            self._kept_bytes += len(response.body)
            if self._kept_bytes > KEPT_BYTES:
                self._kept, self._kept_bytes = {}, len(response.body)
            self._kept[key] = response
        return response

    def close(self) -> None:
        self._fetcher.close()

    async def _download_once(self, request: scrapy.Request) -> Response:
        try:
            return await self._download(request)
        except IgnoreRequest:
            raise DownloadFailure("a middleware dropped it", lost=False) from None


def fulfilment(response: Response) -> dict[str, Any]:
    """The response as the DevTools protocol takes it."""
    headers = [
        {"name": name.decode("latin-1"), "value": value.decode(errors="replace")}
        for name, values in response.headers.items()
        if name.lower() not in DROPPED
        for value in values
    ]
    body = b64encode(response.body).decode()
    return {"responseCode": response.status, "responsePhrase": "-", "responseHeaders": headers, "body": body}
