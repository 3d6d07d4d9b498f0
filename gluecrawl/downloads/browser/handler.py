"""The download handler named "browser": scrapy-playwright, started on first use, with tabs that are reused."""

import asyncio
from contextlib import suppress
from functools import partial
from typing import Any

import scrapy
from playwright.async_api import Browser, Error, Page
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy_playwright.handler import ScrapyPlaywrightDownloadHandler
from scrapy_playwright.provider import PlaywrightBrowserProvider

from gluecrawl.downloads.browser.launch import BrowserError, launch
from gluecrawl.downloads.browser.tabs import Tabs
from gluecrawl.downloads.failures import DownloadFailure

OPENING_SECONDS, CLOSING_SECONDS = 120, 10


class Provider(PlaywrightBrowserProvider):  # type: ignore[misc]
    _failure: BrowserError | None = None

    async def launch_browser(self) -> Browser:
        assert self.browser_type
        if self._failure is None:
            try:
                return await launch(self.browser_type)
            except BrowserError as error:
                self._failure = error
        raise self._failure


class BrowserHandler(ScrapyPlaywrightDownloadHandler):  # type: ignore[misc]
    """Reads the meta keys tabs (a job's Tabs) and work (what to do in one of them). The response is empty."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self.browser_provider_cls = Provider
        self.config.max_pages_per_context = 10**6  # Tabs keeps the count
        self._starting: asyncio.Task[None] | None = None

    async def download_request(self, request: scrapy.Request) -> Response:
        tabs: Tabs = request.meta["tabs"]
        try:
            async with tabs.lease(partial(self._open_page, tabs)) as tab:
                await request.meta["work"](tab)
        except BrowserError as error:
            raise DownloadFailure(f"it needs a browser. {error}", cause="no browser") from None
        except Exception as error:
            # The end of its driver is the one fault that Playwright reports as a bare Exception.
            if not isinstance(error, Error) and type(error) is not Exception:
                raise
            reason = str(error).partition("\n")[0]
            raise DownloadFailure(f"the browser failed on it ({reason})", retry=True) from None
        return Response(request.url, request=request, flags=["playwright"])

    async def _open_page(self, tabs: Tabs) -> Page:
        """A browser that cannot open a tab is given up with its driver, and the next page starts a new one."""
        starting = self._starting = self._starting or asyncio.create_task(self._launch())
        await asyncio.shield(starting)
        meta: dict[str, Any] = {"playwright_context": tabs.name, "playwright_context_kwargs": tabs.context_options}
        try:
            async with asyncio.timeout(OPENING_SECONDS):
                page: Page = await self._create_page(scrapy.Request("about:blank", meta=meta), self._crawler.spider)
        except BrowserError:
            raise
        except Exception as error:
            if self._starting is starting:
                await self._close()
            raise Error(str(error) or "it does not answer") from None
        # While these are listened to, the driver sends us every request and response, only for them to be counted.
        page.remove_listener("request", self._increment_request_stats)
        page.remove_listener("response", self._increment_response_stats)
        return page

    async def _close(self) -> None:
        """The driver takes the browser with it, as it does when this process is killed."""
        starting, self._starting = self._starting, None
        if starting:
            with suppress(Exception):
                async with asyncio.timeout(CLOSING_SECONDS):
                    await starting
                    self.context_wrappers.clear()
                    if browser := self.__dict__.pop("browser", None):
                        browser.remove_listener("disconnected", self._browser_disconnected_callback)
                    await self.browser_provider.close()
