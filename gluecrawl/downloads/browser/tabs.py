"""A job's tabs, driven through the DevTools protocol, which costs fewer round trips than Playwright's own calls."""

import asyncio
import json
import os
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from functools import cache
from importlib.resources import files
from time import monotonic
from typing import Any
from uuid import uuid4

from playwright.async_api import BrowserContext, CDPSession, Error, Page, WebSocketRoute

from gluecrawl.downloads.browser.traffic import Traffic

# Tabs that compute only slow each other down. One that is held for this long is waiting, and leaves room for another.
WAITING_SECONDS = 0.3
MOST_COMPUTING = (os.cpu_count() or 1) + 1
PAGES_A_TAB = 200  # a tab's memory grows with each page


@cache
def script(name: str) -> str:
    return files(__package__).joinpath(name).read_text("utf-8")


class Tab:
    def __init__(self, page: Page, session: CDPSession, frame: str) -> None:
        self.page, self.session, self.frame = page, session, frame
        self.traffic: Traffic | None = None
        self.address = ""
        self.uses = 0
        self.dead = False
        self.on_death: Callable[[], None] | None = None
        session.on("Fetch.requestPaused", self._paused)
        page.on("crash", self._died)
        page.on("close", self._died)
        page.on("popup", _close)

    @classmethod
    async def over(cls, page: Page) -> "Tab":
        session = await page.context.new_cdp_session(page)
        tab = cls(page, session, (await session.send("Target.getTargetInfo"))["targetInfo"]["targetId"])
        await asyncio.gather(
            session.send("Fetch.enable"),
            page.add_init_script(script("settle.js")),
            page.route_web_socket(lambda _: True, tab._socket),
        )
        return tab

    async def go(self, url: str, traffic: Traffic) -> None:
        """Returns once the document is the tab's, before it has loaded."""
        address = url.partition("#")[0]
        if address == self.address:  # a change of fragment alone would load nothing
            await self.session.send("Page.navigate", {"url": "about:blank"})
        self.address, self.traffic = address, traffic
        if problem := (await self.session.send("Page.navigate", {"url": url})).get("errorText"):
            raise Error(problem)

    async def evaluate(self, code: str) -> Any:
        answer = await self.session.send(
            "Runtime.evaluate", {"expression": code, "awaitPromise": True, "returnByValue": True}
        )
        if problem := answer.get("exceptionDetails"):
            raise Error(problem.get("exception", {}).get("description") or problem["text"])
        return answer["result"].get("value")

    async def call(self, function: str, *arguments: Any) -> Any:
        """Call a function of our scripts in the page. Its answer comes as one string, which is quicker than a tree."""
        return json.loads(await self.evaluate(f"__gluecrawl.call({json.dumps(function)}, {json.dumps(arguments)})"))

    def _died(self, _: Page) -> None:
        self.dead = True
        if self.on_death:
            self.on_death()

    async def _paused(self, event: dict[str, Any]) -> None:
        answer = await self.traffic.answer(event, event["frameId"] == self.frame) if self.traffic else None
        method = "Fetch.fulfillRequest" if answer else "Fetch.failRequest"
        with suppress(Error):  # the page may have given the request up
            await self.session.send(method, {"requestId": event["requestId"], **(answer or {"errorReason": "Aborted"})})

    async def _socket(self, socket: WebSocketRoute) -> None:
        with suppress(Error):
            if self.traffic:
                await self.traffic.connect(socket, await self.page.context.cookies("http" + socket.url[2:]))
            await socket.close()


class Tabs:
    """They share one context: cookies and storage are the job's own."""

    def __init__(self, most: int, context_options: dict[str, Any]) -> None:
        self.name = uuid4().hex
        self.context_options = context_options
        self._most = most
        self._context: BrowserContext | None = None
        self._idle: list[Tab] = []
        self._leases: dict[object, float] = {}
        self._closing: set[asyncio.Task[None]] = set()
        self._queue = asyncio.Lock()
        self._returned = asyncio.Event()

    @asynccontextmanager
    async def lease(self, open_page: Callable[[], Awaitable[Page]]) -> AsyncIterator[Tab]:
        """A tab in which something went wrong is closed, not reused."""
        lease, page = object(), None
        async with self._queue:
            await self._wait_for_room()
            self._leases[lease] = float("inf")
        try:
            self._idle = [tab for tab in self._idle if not tab.dead]
            tab = self._idle.pop() if self._idle else None
            if tab and tab.uses >= PAGES_A_TAB:
                await _close(tab.page)
                tab = None
            page = tab.page if tab else await open_page()
            self._context = page.context
            tab = tab or await Tab.over(page)
            tab.uses += 1
            self._leases[lease] = monotonic()
            yield tab
            self._idle.append(tab)
        except BaseException:
            if page:
                closing = asyncio.create_task(_close(page))
                self._closing.add(closing)
                closing.add_done_callback(self._closing.discard)
            raise
        finally:
            del self._leases[lease]
            self._returned.set()

    async def close(self) -> None:
        self._idle.clear()
        if self._context:
            await _close(self._context)

    async def _wait_for_room(self) -> None:
        while True:
            computing = sum(since > monotonic() - WAITING_SECONDS for since in self._leases.values())
            if len(self._leases) < self._most and (self._idle or computing < MOST_COMPUTING):
                return
            self._returned.clear()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._returned.wait(), WAITING_SECONDS / 3)


async def _close(target: Page | BrowserContext) -> None:
    with suppress(Exception):
        await asyncio.wait_for(target.close(), 5)
