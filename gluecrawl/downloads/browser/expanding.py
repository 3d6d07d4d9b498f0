"""Getting all of a listing's rows: scrolling it to its end, and pressing "load more" or "next"."""

import asyncio
import re
from time import monotonic
from typing import Any

import msgspec
import scrapy
from msgspec import Struct

from gluecrawl.downloads.browser.buttons import Button, Control, Kind, buttons
from gluecrawl.downloads.browser.rendering import Rendering
from gluecrawl.downloads.browser.tabs import script
from gluecrawl.downloads.browser.traffic import DATA, Exchange
from gluecrawl.extract.selectors import is_xpath
from gluecrawl.pages.page import Page
from gluecrawl.pages.urls import split

LAST_WAIT = 1.5  # seconds that a list with timers or sockets gets after it seems to have ended
PAGING = re.compile(rb"page|offset|cursor|skip|start|after|limit", re.I)


class Seen(Struct):
    rows: int = 0  # all that were ever there
    present: int = 0
    height: float = 0


class Expansion:
    def __init__(self, rendering: Rendering, most_loads: int, most_screens: int) -> None:
        self.rendering, self.tab, self.traffic = rendering, rendering.tab, rendering.traffic
        self.loads = 0
        self.cut_short = False
        self.unfinished: str | None = None
        self.withheld: Exchange | None = None  # what a button in unknown words was not allowed to send
        self.next_url: str | None = None  # where a button led
        self.calls: list[Exchange] = []  # the data requests of the last load
        self._most_loads, self._screens = most_loads, most_screens
        self._seen = Seen()
        self._rows = 0  # those within the limit
        self._known = {call.endpoint for call in self.traffic.calls if call.kind in DATA and not call.failure}
        self._sources: dict[str, bytes] = {}  # the endpoints that have brought rows, and their content type
        self._spent: set[str] = set()  # buttons that brought none
        self._worked: Kind | None = None  # the kind of button that brought some
        self._pressed = False

    async def watch(self, row_selector: str | None) -> None:
        await self.tab.evaluate(script("rows.js"))
        self._seen = Seen(**await self.tab.call("watch", row_selector, bool(row_selector and is_xpath(row_selector))))
        self._rows = self._seen.rows

    async def load_more(self, press: bool = True) -> bool:
        """Go on until one more page of rows has come. False once the list has ended, or cannot be read further."""
        delay = self.traffic.relay.options.delay
        self.rendering.allow(delay + self.rendering.seconds)
        await asyncio.sleep(delay)
        self.traffic.forget()
        self._pressed = False
        loaded = await self._scroll() or (press and (await self._press() or await self._wait()))
        self.calls = [call for call in self.traffic.calls if call.kind in DATA]
        if not loaded:
            self._check_end()
        elif self._at_limit:
            self.cut_short = True
        else:
            self.loads, self._rows = self.loads + 1, self._seen.rows
            self._sources |= {call.endpoint: _content_type(call) for call in self._for_rows() if not call.failure}
        return loaded and not self.cut_short

    async def page(self) -> Page:
        return self.rendering.page_of(await self.tab.call("whole", self._rows, self.traffic.max_bytes))

    @property
    def _at_limit(self) -> bool:
        return self.loads >= self._most_loads

    async def _step(self, action: str, *arguments: Any, careful: bool = False) -> tuple[Any, bool]:
        """What the action answered, and whether rows came. At the limit, asking for rows shows that there are more."""
        # Longer than its requests may take with their retries, so that one that hangs is reported as such.
        self.rendering.allow(self.rendering.seconds * (self.traffic.relay.options.retries + 2) + 10)
        self.traffic.lets_through = lambda request: not self._at_limit and (not careful or _only_reads(request))
        answer = await self.tab.call(action, *arguments)
        grew = await self._collect(patient=False)
        if not grew and any(call.ended is None for call in self._for_rows()):
            grew = await self._collect(patient=True)
        return answer, grew or (self._at_limit and bool(self._for_rows()))

    async def _collect(self, patient: bool) -> bool:
        await self.rendering.settle(patient, html=False)
        before, self._seen = self._seen, Seen(**await self.tab.call("collect"))
        return self._seen.rows > before.rows

    async def _scroll(self) -> bool:
        while self._screens:
            self._screens -= 1
            height = self._seen.height
            moved, grew = await self._step("scroll")
            # Rows that a virtual list merely brings into view are no new page, though its height may be corrected.
            slack = 0 if self._seen.present == self._seen.rows else 500
            if grew and (self._seen.height > height + slack or self._for_rows()):
                return True
            self._rows = self._seen.rows
            if not (moved or grew) or any(call.failure for call in self._for_rows()):
                return False
        self.unfinished = "the list does not end, however far it is scrolled"
        return False

    async def _press(self) -> bool:
        for button in buttons(msgspec.convert(await self.tab.call("controls"), list[Control]), self.loads + 1):
            needless = button.kind == "unknown" and self._worked not in (None, "unknown")
            if not (button.key in self._spent or needless or self.next_url):
                if await self._click(button):
                    self._worked = button.kind
                    return True
                self._spent.add(button.key)
                return await self._press()
        return False

    async def _click(self, button: Button) -> bool:
        known, before = button.kind != "unknown", self._seen
        self._pressed = known
        _, grew = await self._step("click", button.position, careful=not known)
        if not grew and self._seen.height > before.height:  # a virtual list shows its new rows only when scrolled
            _, grew = await self._step("scroll", careful=not known)
        if navigation := self.traffic.navigation:
            self.traffic.navigation = None
            if known and navigation["method"] != "GET":
                self.unfinished = "its button for more rows sends a form, which the browser does not follow"
            elif known:
                self.next_url = navigation["url"]
            return False
        if not (known or grew):
            self.withheld = next(filter(self._may_have_had_rows, self.traffic.calls), self.withheld)
        if grew and not known and not self._at_limit and self._seen.present <= before.present == before.rows:
            self.unfinished = f'the button "{button.control.label}" replaces the rows, perhaps with a next page'
            return False
        return grew

    async def _wait(self) -> bool:
        began = monotonic()
        while not (self.unfinished or self.next_url) and self.rendering.expecting and monotonic() - began < LAST_WAIT:
            if (await self._step("pause", 250))[1]:
                return True
        return False

    def _for_rows(self) -> list[Exchange]:
        """The requests of this load that may have been for rows, and not for adverts or statistics."""

        def is_for_rows(call: Exchange) -> bool:
            if self._sources or call.endpoint in self._known:
                return call.endpoint in (self._sources or self._known)
            return call.own + _only_reads(call.request) + self._pressed >= 2

        calls = (call for call in self.traffic.calls if call.kind in DATA)
        return [call for call in calls if not self.rendering.is_background(call) and is_for_rows(call)]

    def _may_have_had_rows(self, call: Exchange) -> bool:
        """Whether a request was held back that nothing tells from one for more rows."""
        plausible = call.endpoint in self._sources if self._sources else call.own or call.endpoint in self._known
        return call.held_back and plausible and not self.rendering.is_background(call)

    def _check_end(self) -> None:
        if self.withheld and not self._may_have_had_rows(self.withheld):  # rows have since come another way
            self.withheld = None
        if self.withheld and self._at_limit:
            self.cut_short = True
        elif self.withheld:
            path = split(self.withheld.request.url)[1]
            self.unfinished = (
                f"a button under the list sends a {self.withheld.request.method} to {path}, which was held back "
                "because it might change something. If that brings no rows, pass its path to --exclude."
            )
        for call in self._for_rows():
            usual = self._sources.get(call.endpoint, b"")
            if b"json" in usual and b"html" in _content_type(call) and call.response and call.response.body.strip():
                call.failure = "a web page came in place of data"
            if call.ended is None or (call.failure and not call.held_back):
                self.unfinished = f"more rows could not be loaded from {call}"


def _only_reads(request: scrapy.Request) -> bool:
    """A button whose words we do not know may do anything. It gets to read, and to ask for a page by POST."""
    return request.method in ("GET", "OPTIONS") or (request.method == "POST" and bool(PAGING.search(request.body)))


def _content_type(call: Exchange) -> bytes:
    return (call.response and call.response.headers.get("Content-Type")) or b""
