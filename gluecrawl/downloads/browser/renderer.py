"""Rendering a request's document, and reading the result."""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any

import scrapy
from scrapy.crawler import Crawler
from scrapy.http import Response
from w3lib.encoding import html_to_unicode
from yarl import URL

from gluecrawl.crawling.reading import PageReader
from gluecrawl.crawling.request import Outcome, Request
from gluecrawl.downloads.access import Access
from gluecrawl.downloads.browser.listings import read_whole_listing
from gluecrawl.downloads.browser.relay import Relay
from gluecrawl.downloads.browser.rendering import Rendering
from gluecrawl.downloads.browser.samples import sample_of
from gluecrawl.downloads.browser.tabs import Tab, Tabs
from gluecrawl.downloads.browser.traffic import Traffic
from gluecrawl.downloads.failures import DownloadFailure
from gluecrawl.downloads.http import NO_LIMIT, jars
from gluecrawl.pages.page import Page
from gluecrawl.pages.urls import absolute_url, hostname_of, without_fragment

if TYPE_CHECKING:
    from gluecrawl.downloads.login_page import LoginPage
    from gluecrawl.pages.fetch import Fetch

MOST_TABS = 32


class Renderer:
    def __init__(self, crawler: Crawler, relay: Relay, homes: tuple[str, ...]) -> None:
        self._crawler, self._relay = crawler, relay
        self._max_bytes = crawler.settings.getint("DOWNLOAD_MAXSIZE") or NO_LIMIT
        self._tabs = Tabs(min(relay.options.concurrency, MOST_TABS), _context_options(relay.access, homes))

    async def render(self, reader: PageReader, request: Request, outcome: Outcome, response: Response) -> None:
        """Fill in the outcome's reading, or where the page's scripts lead. Raises DownloadFailure."""
        content_type = (response.headers.get("Content-Type") or b"").decode("latin-1")
        encoding, text = html_to_unicode(content_type, response.body)
        policy = response.headers.get("Content-Security-Policy") or b""
        if b"sandbox" in policy and b"allow-scripts" not in policy:  # no script would run, ours included
            return reader.read_page(request, outcome, Page(outcome.url, text, request=request.fetch, rendered=True))
        if encoding == "utf-8":  # without a declaration a browser would take it for something else
            response.headers["Content-Type"] = "text/html; charset=utf-8"
        traffic = Traffic(self._relay, response, outcome.private, self._max_bytes)

        async def work(tab: Tab) -> None:
            rendering = Rendering(tab, traffic, Page(outcome.url, text))
            async with rendering.in_time():
                await self._read(reader, request, outcome, rendering)
                await tab.call("stop")

        await self._in_tab(outcome.url, work)
        outcome.rendered, outcome.etag, outcome.modified = True, None, None  # the same HTML may be filled differently
        return None

    async def log_in(self, page: "LoginPage", fields: dict[str, str]) -> "Fetch | LoginPage":
        from gluecrawl.downloads.browser.typing_in import type_in

        traffic, left = Traffic(self._relay, page.response, page.trusted, self._max_bytes), []
        traffic.obeys_rules = False

        async def work(tab: Tab) -> None:
            rendering = Rendering(tab, traffic, Page(page.url, page.text))
            async with rendering.in_time():
                left.append(await type_in(rendering, fields, self._relay.access))

        await self._in_tab(page.url, work)
        return left[0]

    async def _in_tab(self, url: str, work: Callable[[Tab], Awaitable[None]]) -> None:
        in_tab = scrapy.Request(url, meta={"download_handler": "browser", "tabs": self._tabs, "work": work})
        await self._crawler.engine.downloader.handlers.download_request_async(in_tab)

    async def close(self) -> None:
        self._relay.close()
        await self._tabs.close()

    async def _read(self, reader: PageReader, request: Request, outcome: Outcome, rendering: Rendering) -> None:
        def lacks_rows(page: Page) -> bool:
            return not reader.config.rows(page, raw=True)

        must_have_rows = request.role == "listing" and (request.paged or not reader.config.follow_links)
        page = await rendering.load(lacks_rows if must_have_rows else None)
        if navigation := rendering.traffic.navigation:
            self._hand_back(outcome, navigation)
        elif request.role == "listing" and not reader.config.data and not lacks_rows(page):
            await read_whole_listing(reader, request, outcome, rendering, page)
        else:
            reader.read_page(request, outcome, await sample_of(rendering) if request.role == "sample" else page)

    def _hand_back(self, outcome: Outcome, navigation: dict[str, Any]) -> None:
        """As a redirect: the fetcher decides whether it may be followed."""
        url = absolute_url(navigation["url"] + navigation.get("urlFragment", ""))
        if navigation["method"] != "GET" or not url:
            raise DownloadFailure("its script sends a form, which the browser does not follow")
        # The next page is fetched over plain HTTP, and may ask for a cookie that the script has just set.
        access = self._relay.access
        secret = access.secret_headers(url).get("Cookie", "")
        pairs = [pair for pair in navigation["headers"].get("Cookie", "").split("; ") if pair not in secret]
        jars[access].update_cookies_from_headers([f"{pair}; Path=/" for pair in pairs], URL(url, encoded=True))
        outcome.location = without_fragment(url)


def _context_options(access: Access, homes: tuple[str, ...]) -> dict[str, Any]:
    options = {"user_agent": access.user_agent, "service_workers": "block", "accept_downloads": False}
    if access.login is None:
        return options
    names = [f".www.{hostname_of(home).removeprefix('www.')}" for home in homes]
    # A login also holds the cookies of whatever else was opened in its window.
    cookies = [
        {"path": "/", **cookie}
        for cookie in access.login["cookies"]
        if any(name.endswith("." + cookie["domain"].lstrip(".")) for name in names)
    ]
    origins = [origin for origin in access.login.get("origins", ()) if access.is_home(origin["origin"])]
    return {**options, "storage_state": {"cookies": cookies, "origins": origins}}
