"""One page in a tab: loading it, and waiting until it has settled."""

import asyncio
import re
from collections import Counter
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import cached_property
from time import monotonic
from typing import Any

from gluecrawl.downloads.browser.tabs import Tab
from gluecrawl.downloads.browser.traffic import DATA, Exchange, Traffic
from gluecrawl.downloads.failures import DownloadFailure, too_large
from gluecrawl.pages.fetch import Fetch
from gluecrawl.pages.page import Page

SLICE_MS = 250
# In seconds. The long ones shrink with the page's time limit.
RESTLESS = 10  # after this, timers and growth are not waited for: some pages never rest
OWN_REQUEST, OTHER_REQUEST = 10, 3  # an answer that takes longer is background, unless the page is still empty
PATIENCE, SHORT_PATIENCE = 8, 0.3  # for an empty page that has timers or sockets, and for one that has none
QUIET, WARY_QUIET = 0.01, 0.15  # wary: some work cannot be watched, such as a worker's or that of an import()
POLLING = 3  # repeats of one request
LITTLE_GAIN = 200  # characters: a notice that something went wrong is no content
WAITING = re.compile(r"^\W*(loading|please wait|lade|chargement|cargando)\w*(.{0,25}(\.\.\.|…))?$", re.I | re.M)
APOLOGY = re.compile(r"error|erreur|fehler|fail|wrong|sorry|could ?n.t|unable", re.I)


class Rendering:
    def __init__(self, tab: Tab, traffic: Traffic, plain: Page) -> None:
        self.tab, self.traffic, self.plain = tab, traffic, plain
        self.seconds = traffic.relay.options.timeout
        self._polled: set[tuple[str, bytes]] = set()  # requests that the page keeps making by itself
        self._endless: set[str] = set()  # endpoints that always have a request open
        self._state: dict[str, Any] = {}
        self._left_open: list[Exchange] = []
        self._wary = "import(" in plain.html

    @asynccontextmanager
    async def in_time(self) -> AsyncIterator[None]:
        """Ends the work when the page's time is up, or when its tab crashes."""
        try:
            async with asyncio.timeout(self.seconds) as self._deadline:
                self.tab.on_death = lambda: self.allow(0)
                yield
        except TimeoutError:
            slow = f"it did not settle in {self.seconds:g} seconds. Give it more with --timeout."
            raise DownloadFailure("the browser crashed on it" if self.tab.dead else slow, retry=True) from None
        finally:
            self.tab.traffic = self.tab.on_death = None
            self.traffic.close()

    def allow(self, seconds: float) -> None:
        if not self._deadline.expired():
            self._deadline.reschedule(asyncio.get_running_loop().time() + seconds)

    async def load(self, lacks_rows: Callable[[Page], bool] | None) -> Page:
        """The settled page, which means nothing if the traffic shows a navigation."""
        started = monotonic()
        await self.tab.go(self.plain.url, self.traffic)
        page = await self.settle()
        settled = monotonic()
        while not self.traffic.navigation:
            awaited = [call for call in self._open() if self._is_awaited(call, patient=True)]
            if (lacks_rows or self._is_empty)(page):
                patience = self._limit(PATIENCE) if self.expecting else SHORT_PATIENCE
                if not awaited and monotonic() > settled + patience:
                    break
            elif not (awaited and self._gained_little(page) and monotonic() < started + self.seconds * 2 / 3):
                break
            await self.tab.call("pause", SLICE_MS / 5)
            page = await self.settle()
        if not self.traffic.navigation:
            self._check(page, lacks_rows)
        self._left_open = self._open()
        self._polled = {(c.request.url, c.request.body) for c in self.traffic.calls if c.repeats >= POLLING}
        self._endless |= {call.endpoint for call in self._left_open if call.repeats < POLLING}
        return page

    async def settle(self, patient: bool = False, html: bool = True) -> Page:
        """If `patient`, a slow request is waited for until it ends."""
        began = monotonic()
        while True:
            hurried = monotonic() - began > self._limit(RESTLESS)
            if hurried and html:
                asked = Counter(call.endpoint for call in self.traffic.calls if call.ended)
                self._endless |= {call.endpoint for call in self._open() if asked[call.endpoint] >= POLLING}
            unawaited = [*self._left_open, *(call for call in self._open() if not self._is_awaited(call, patient))]
            ignored = [call.request.url for call in unawaited if call.ended is None]
            quiet = WARY_QUIET if self._wary else QUIET
            most_characters = self.traffic.max_bytes * html
            self._state = await self.tab.call("settle", SLICE_MS, ignored, hurried, quiet * 1000, most_characters)
            was_wary, self._wary = self._wary, self._wary or self._state["workers"] or self._has_late_scripts()
            if self.traffic.navigation or (
                self._state["calm"] and was_wary == self._wary and not self._is_busy(patient, hurried)
            ):
                return self.page_of(self._state["html"])

    def page_of(self, html: str) -> Page:
        if len(html) > self.traffic.max_bytes:
            raise too_large(self.traffic.max_bytes)
        return Page(self._state["url"], html, request=Fetch(self.plain.url), rendered=True)

    @property
    def expecting(self) -> bool:
        """Whether a timer or a socket may yet change the page."""
        return bool(self._state["expecting"] or self.traffic.sockets)

    def is_background(self, call: Exchange) -> bool:
        return call.endpoint in self._endless or (call.request.url, call.request.body) in self._polled

    def _open(self) -> list[Exchange]:
        return [call for call in self.traffic.calls if call.ended is None]

    def _limit(self, seconds: float) -> float:
        return min(seconds, self.seconds / 3)

    def _is_awaited(self, call: Exchange, patient: bool) -> bool:
        if call.repeats >= POLLING or self.is_background(call):
            return False
        return patient or monotonic() - call.started < self._limit(OWN_REQUEST if call.own else OTHER_REQUEST)

    def _is_busy(self, patient: bool, hurried: bool) -> bool:
        lately = monotonic() - (WARY_QUIET if self._wary and not hurried else 0)
        return any(self._is_awaited(c, patient) and (c.ended is None or c.ended > lately) for c in self.traffic.calls)

    def _has_late_scripts(self) -> bool:
        return self._state["lateScripts"] or any(
            call.kind == "Script" and call.response and b"import(" in call.response.body for call in self.traffic.calls
        )

    @cached_property
    def _shell_text(self) -> str | None:
        return self.plain.text if self.plain.needs_browser else None

    def _gained_little(self, page: Page) -> bool:
        return self._shell_text is not None and len(page.text) < len(self._shell_text) + LITTLE_GAIN

    def _is_empty(self, page: Page) -> bool:
        """Whether a shell shows nothing, no more than before its scripts ran, or that it is still loading."""
        return self._gained_little(page) and (page.text in ("", self._shell_text) or bool(WAITING.search(page.text)))

    def _check(self, page: Page, lacks_rows: Callable[[Page], bool] | None) -> None:
        """A page whose content did not come must not pass for a page without content."""
        if not (lacks_rows or self._gained_little)(page):
            return
        calls = [call for call in self.traffic.calls if call.kind in (*DATA, "Script")]
        answered = any(call.kind in DATA and call.response and not call.failure for call in calls)
        shows_it = self._is_empty(page) or (self._gained_little(page) and APOLOGY.search(page.text))
        for call in sorted((call for call in calls if call.failure), key=lambda call: not call.own):
            vital = call.own and not call.refused and (call.request.method == "GET" or not answered)
            if vital or shows_it:
                raise DownloadFailure(f"its scripts could not get {call}", cause=call.cause)
        if self._is_empty(page) and WAITING.search(page.text) and len(page.text) < LITTLE_GAIN:
            raise DownloadFailure("it never finished loading", retry=True)
