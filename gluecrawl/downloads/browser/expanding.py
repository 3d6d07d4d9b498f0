"""Getting all of a listing's rows: scrolling it to its end, and pressing "load more" or "next"."""

import asyncio
from time import monotonic
from typing import Any

import msgspec

from gluecrawl.downloads.browser.buttons import Button, Control, buttons
from gluecrawl.downloads.browser.rendering import Rendering, describe
from gluecrawl.downloads.browser.tabs import script
from gluecrawl.downloads.browser.traffic import DATA, Call
from gluecrawl.extraction.selectors import is_xpath
from gluecrawl.pages.page import Page

LAST_WAIT = 1.5  # seconds that a list with timers or sockets gets after it seems to have ended
MOST_IDLE_SCREENS = 2000
MOST_ROWS = 200_000


class Expansion:
    def __init__(self, rendering: Rendering, deadline: asyncio.Timeout, most_loads: int) -> None:
        self.rendering, self.tab, self.traffic = rendering, rendering.tab, rendering.traffic
        self.loads = 0
        self.cut_short = False
        self.unfinished: str | None = None
        self.next_url: str | None = None  # where a button led
        self.calls: list[Call] = []  # the data requests of the last load
        self._deadline, self._most_loads = deadline, most_loads
        self._seen: dict[str, Any] = {}
        self._rows = 0
        self._endpoints: set[str] = set()  # those that have brought rows
        self._spent: set[str] = set()  # buttons that brought none
        self._ended = False

    async def watch(self, row_selector: str | None) -> None:
        await self.tab.evaluate(script("rows.js"))
        self._seen = await self.tab.call("watch", row_selector, bool(row_selector and is_xpath(row_selector)))
        self._rows = self._seen["rows"]
        self._ended = not self._rows

    async def load_more(self, press: bool = True, screens: int = MOST_IDLE_SCREENS) -> bool:
        """Go on until one more page of rows has come. False once the list has ended, or cannot be read further."""
        if self._ended:
            return False
        self.traffic.forget()
        if self.loads:
            self._allow(self.traffic.relay.options.delay)
            await asyncio.sleep(self.traffic.relay.options.delay)
        loaded = await self._scroll(screens) or (press and (await self._press() or await self._wait()))
        self.calls = [call for call in self.traffic.calls if call.kind in DATA]
        if not loaded:
            self._check_end()
        elif self._at_limit:
            self.cut_short = True
        else:
            self.loads += 1
            self._rows = self._seen["rows"]
            self._endpoints |= {call.endpoint for call in self.calls if not call.failure}
        self._ended = not loaded or self.cut_short
        return not self._ended

    async def page(self) -> Page:
        self._allow()
        return self.rendering.page_of(await self.tab.call("whole", self._rows, self.traffic.max_bytes))

    @property
    def _at_limit(self) -> bool:
        return self.loads >= self._most_loads

    def _allow(self, more: float = 0) -> None:
        """Each step has the time of a page, and some to spare so that a request that hangs is told as such."""
        tries = self.traffic.relay.options.retries + 2
        self._deadline.reschedule(asyncio.get_running_loop().time() + self.rendering.seconds * tries + more + 10)

    async def _step(self, methods: tuple[str, ...] | None, action: str, *arguments: Any) -> tuple[Any, bool]:
        """What the action answered, and whether rows came. At the limit, asking for rows shows that there are more."""
        self._allow()
        self.traffic.methods = () if self._at_limit else methods
        answer = await self.tab.call(action, *arguments)
        await self.rendering.settle(html=False)
        grew = await self._collect()
        if not grew and any(call.ended is None for call in self._for_rows()):
            await self.rendering.settle(patient=True, html=False)
            grew = await self._collect()
        return answer, grew or (self._at_limit and bool(self._for_rows()))

    async def _collect(self) -> bool:
        before, self._seen = self._seen, await self.tab.call("collect")
        return bool(self._seen["rows"] > before["rows"])

    async def _scroll(self, screens: int) -> bool:
        """Rows that a virtual list merely brings into view are no new page."""
        height = self._seen["height"]
        while screens and self._rows < MOST_ROWS:
            moved, grew = await self._step(None, "scroll")
            if not moved and not grew:
                _, grew = await self._step(None, "nudge")
            lengthened = self._seen["height"] > height + (0 if self._seen["present"] == self._seen["rows"] else 500)
            if grew and (lengthened or self._for_rows()):
                return True
            self._rows, height = self._seen["rows"], self._seen["height"]
            if not (moved or grew) or any(call.failure for call in self._for_rows()):
                return False
            screens -= not grew or screens < MOST_IDLE_SCREENS / 2
        self.unfinished = "the list does not end, however far it is scrolled"
        return False

    async def _press(self) -> bool:
        controls = msgspec.convert(await self.tab.call("controls"), list[Control])
        for button in buttons(controls, self.loads + 1):
            if button.key not in self._spent and not self.next_url:
                if await self._click(button):
                    return True
                self._spent.add(button.key)
                return await self._press()
        return False

    async def _click(self, button: Button) -> bool:
        # A button whose words we do not know may do anything, so it gets to read but not to write.
        known = button.kind != "unknown"
        before = self._seen
        _, grew = await self._step(None if known else ("GET", "OPTIONS"), "click", button.position)
        if navigation := self.traffic.navigation:
            self.traffic.navigation = None
            if known and navigation["method"] == "GET":
                self.next_url = navigation["url"]
            elif known:
                self.unfinished = "its button for more rows sends a form, which the browser does not follow"
            return False
        if grew and not known and self._seen["present"] <= before["present"] == before["rows"]:
            self.unfinished = f'the button "{button.control.label}" replaces the rows, perhaps with a next page'
            return False
        return grew

    async def _wait(self) -> bool:
        began = monotonic()
        while not (self.unfinished or self.next_url) and self.rendering.expecting and monotonic() - began < LAST_WAIT:
            if (await self._step(None, "pause", 250))[1]:
                return True
        return False

    def _for_rows(self) -> list[Call]:
        """The requests of this load that may have been for rows."""
        background = {call.endpoint for call in self.rendering.background} | self.rendering.polled
        calls = [call for call in self.traffic.calls if call.kind in DATA]
        if self._endpoints:
            return [call for call in calls if call.endpoint in self._endpoints and call.endpoint not in background]
        return [
            c
            for c in calls
            if (c.own or c.endpoint in self.rendering.answered or c.request.method == "GET")
            and c.endpoint not in background
        ]

    def _check_end(self) -> None:
        failed = [call for call in self._for_rows() if call.ended is None or (call.failure and not call.held_back)]
        if failed:
            self.unfinished = f"more rows could not be loaded from {describe(failed[0])}"
