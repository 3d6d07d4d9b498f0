"""Rendering a task's document, and reading the result."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from w3lib.encoding import html_to_unicode

from gluecrawl.crawling.reading import Reader
from gluecrawl.crawling.tasks import Outcome, Task
from gluecrawl.crawling.visitor import home_of
from gluecrawl.downloads.access import Access
from gluecrawl.downloads.browser.expanding import Expansion
from gluecrawl.downloads.browser.relay import Relay
from gluecrawl.downloads.browser.rendering import Rendering
from gluecrawl.downloads.browser.samples import json_calls
from gluecrawl.downloads.browser.tabs import Tab, Tabs
from gluecrawl.downloads.browser.traffic import Call, Traffic
from gluecrawl.downloads.failures import DownloadFailure
from gluecrawl.options import DEFAULT_MAX_PAGES
from gluecrawl.pages.fetch import Fetch
from gluecrawl.pages.page import Page
from gluecrawl.pages.scope import split
from gluecrawl.pages.urls import absolute_url, without_fragment

SAMPLE_LOADS = 2
SAMPLE_SCREENS = 30
MOST_TABS = 32


class Renderer:
    def __init__(self, crawler: Crawler, relay: Relay, homes: tuple[str, ...]) -> None:
        self._crawler, self._relay = crawler, relay
        self._max_bytes = crawler.settings.getint("DOWNLOAD_MAXSIZE")
        self._tabs = Tabs(min(relay.options.concurrency, MOST_TABS), _context_options(relay.access, homes))
        self._failed: set[str] = set()
        self.cookies: dict[str, str] = {}  # by home: what scripts had set when they led on to another page

    async def render(self, reader: Reader, task: Task, outcome: Outcome, response: Response) -> None:
        """Fill in the outcome's reading, or where the page's scripts lead. Raises DownloadFailure."""
        content_type = (response.headers.get("Content-Type") or b"").decode("latin-1")
        encoding, text = html_to_unicode(content_type, response.body)
        if encoding == "utf-8":  # without a declaration a browser would take it for something else
            response.headers["Content-Type"] = "text/html; charset=utf-8"
        traffic = Traffic(self._relay, response, outcome.private, self._max_bytes)
        work = partial(self._work, reader, task, outcome, traffic, Page(outcome.url, text))
        # A tab shares its process with others, and one page that hangs takes them all down. A retry gets a new tab.
        meta = {"download_handler": "browser", "tabs": self._tabs, "fresh_tab": outcome.url in self._failed}
        request = Request(outcome.url, meta={**meta, "rendering": partial(self._in_time, work, traffic)})
        try:
            await self._crawler.engine.downloader.handlers.download_request_async(request)
        except DownloadFailure:
            self._failed.add(outcome.url)
            raise
        outcome.rendered, outcome.etag, outcome.modified = True, None, None  # the same HTML may be filled differently

    async def close(self) -> None:
        self._relay.close()
        await self._tabs.close()

    async def _in_time(
        self, work: Callable[[Tab, asyncio.Timeout], Awaitable[None]], traffic: Traffic, tab: Tab
    ) -> None:
        seconds = self._relay.options.timeout
        dying = asyncio.create_task(tab.dead.wait())
        try:
            async with asyncio.timeout(seconds) as deadline:
                dying.add_done_callback(lambda done: done.cancelled() or deadline.expired() or deadline.reschedule(0))
                await work(tab, deadline)
        except TimeoutError:
            reason = "the browser crashed on it" if dying.done() else f"it did not settle within {seconds:g} seconds"
            raise DownloadFailure(reason, retry=True) from None
        finally:
            dying.cancel()
            tab.traffic = None
            traffic.close()

    async def _work(
        self,
        reader: Reader,
        task: Task,
        outcome: Outcome,
        traffic: Traffic,
        plain: Page,
        tab: Tab,
        deadline: asyncio.Timeout,
    ) -> None:
        rendering = Rendering(tab, traffic, plain, reader.options.timeout)
        listing = task.role == "listing" and (task.paged or not reader.config.follow_links)
        page = await rendering.load((lambda page: not reader.config.rows(page, raw=True)) if listing else None)
        if navigation := traffic.navigation:
            self._hand_back(outcome, navigation)
        elif task.role == "listing" and not reader.config.data and reader.config.rows(page, raw=True):
            return await _read_listing(
                reader, task, outcome, Expansion(rendering, deadline, (task.room or DEFAULT_MAX_PAGES) - 1), page
            )
        elif task.role == "sample":
            return reader.read_page(task, outcome, await _sample(Expansion(rendering, deadline, SAMPLE_LOADS)))
        else:
            reader.read_page(task, outcome, page)
        await tab.call("stop")
        return None

    def _hand_back(self, outcome: Outcome, navigation: dict[str, Any]) -> None:
        """As a redirect: the visitor decides whether it may be followed."""
        url = absolute_url(navigation["url"] + navigation.get("urlFragment", ""))
        if navigation["method"] != "GET" or not url:
            raise DownloadFailure("its script sends a form, which the browser does not follow")
        if cookie := navigation["headers"].get("Cookie"):
            self.cookies[home_of(url)] = cookie
        outcome.location = without_fragment(url)


async def _read_listing(reader: Reader, task: Task, outcome: Outcome, expansion: Expansion, first: Page) -> None:
    await expansion.watch(reader.config.row_selector)
    following = reader.config.read_listing(first).next
    while await expansion.load_more(press=following is None):
        if following and any(_asks_for(call, following, first) for call in expansion.calls):
            await expansion.tab.call("stop")
            return reader.read_page(task, outcome, first)  # scrolling only does what the pager will do
    reader.read_page(task, outcome, await expansion.page())
    if reading := outcome.reading:
        reading.loads = 0 if following else expansion.loads
        reading.cut_short, reading.unfinished = expansion.cut_short, expansion.unfinished
        if expansion.next_url and not reading.next:
            reading.next = Fetch(expansion.next_url)
    return None


def _asks_for(call: Call, following: Fetch, page: Page) -> bool:
    asked, wanted, present = (set(parse_qsl(split(url)[2])) for url in (call.request.url, following.url, page.url))
    return call.request.url == following.url or bool(asked & (wanted - present))


async def _sample(expansion: Expansion) -> Page:
    traffic = expansion.traffic
    calls = list(traffic.calls)
    await expansion.watch(None)
    while expansion.loads < SAMPLE_LOADS and await expansion.load_more(screens=SAMPLE_SCREENS):
        calls += expansion.calls
    page = await expansion.page()
    page.json_calls = json_calls([*calls, *expansion.calls], traffic.relay.access, page.url)
    return page


def _context_options(access: Access, homes: tuple[str, ...]) -> dict[str, Any]:
    options = {"user_agent": access.user_agent, "service_workers": "block", "accept_downloads": False}
    if access.login is None:
        return options
    names = [f".www.{(urlsplit(home).hostname or '').removeprefix('www.')}" for home in homes]
    # A login also holds the cookies of whatever else was opened in its window.
    cookies = [
        {"path": "/", **cookie}
        for cookie in access.login["cookies"]
        if any(name.endswith("." + cookie["domain"].lstrip(".")) for name in names)
    ]
    origins = [origin for origin in access.login.get("origins", ()) if access.is_home(origin["origin"])]
    return {**options, "storage_state": {"cookies": cookies, "origins": origins}}
