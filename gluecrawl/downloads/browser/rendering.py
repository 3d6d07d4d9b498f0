"""One page in a tab: loading it, and waiting until it has settled."""

import re
from collections.abc import Callable
from functools import cached_property
from time import monotonic
from typing import Any

from gluecrawl.downloads.browser.tabs import Tab
from gluecrawl.downloads.browser.traffic import DATA, Call, Traffic
from gluecrawl.downloads.failures import DownloadFailure, too_large
from gluecrawl.pages.fetch import Fetch
from gluecrawl.pages.page import Page

SLICE_MS = 250
# In seconds. Each is at most a third of the page's time limit.
RESTLESS = 10  # after this, timers and growth are not waited for: some pages never rest
OWN_REQUEST, OTHER_REQUEST = 10, 3  # an answer that takes longer is background, unless the page is still empty
PATIENCE, SHORT_PATIENCE = 8, 0.3  # for an empty page that has timers or sockets, and for one that has none
LATE_SCRIPT = 0.1  # for a script that another one asked for to be compiled and run
POLLING = 3  # repeats of one request
LITTLE_GAIN = 200  # characters: a notice that something went wrong is no content
WAITING = re.compile(r"^\W*(loading|please wait|lade|chargement|cargando)\w*(.{0,25}(\.\.\.|…))?$", re.I | re.M)


class Rendering:
    def __init__(self, tab: Tab, traffic: Traffic, plain: Page, seconds: float) -> None:
        self.tab, self.traffic, self.plain, self.seconds = tab, traffic, plain, seconds
        self.background: list[Call] = []
        self.polled: set[str] = set()  # endpoints that the page asks again and again by itself
        self.answered: set[str] = set()
        self._state: dict[str, Any] = {}

    async def load(self, is_empty: Callable[[Page], bool] | None = None) -> Page:
        """The settled page. `is_empty` knows better than we do whether the content has come."""
        await self.tab.go(self.plain.url, self.traffic)
        empty = is_empty or self._is_empty
        page = await self.settle()
        began = monotonic()
        while not self.traffic.navigation and empty(page) and self._may_still_come(began):
            page = await self.settle(patient=True, pause=True)
        if not self.traffic.navigation:
            self._check(page, is_empty(page) if is_empty else None)
        self.background = [call for call in self.traffic.calls if call.ended is None]
        self.polled = {call.endpoint for call in self.traffic.calls if call.repeats}
        self.answered = {call.endpoint for call in self.traffic.calls if call.response and call.response.body}
        return page

    async def settle(self, patient: bool = False, pause: bool = False, html: bool = True) -> Page:
        """If `patient`, a slow request is waited for until the page's time is up."""
        began = monotonic()
        if pause:
            await self.tab.call("pause", SLICE_MS / 5)
        while True:
            hurried = monotonic() - began > self._limit(RESTLESS)
            background = [call.request.url for call in self.background if call.ended is None]
            background += [call.request.url for call in self._open() if not self._awaited(call, patient)]
            most = self.traffic.max_bytes * html
            self._state = state = await self.tab.call("settle", SLICE_MS, background, hurried, most)
            if self.traffic.navigation or (state["calm"] and not self._busy(patient, hurried)):
                return self.page_of(state["html"])

    def page_of(self, html: str) -> Page:
        if len(html) > self.traffic.max_bytes:
            raise too_large(self.traffic.max_bytes)
        return Page(self._state["url"], html, request=Fetch(self.plain.url), rendered=True)

    @property
    def expecting(self) -> bool:
        return bool(self._state["expecting"] or self.traffic.sockets)

    def _open(self) -> list[Call]:
        return [call for call in self.traffic.calls if call.ended is None]

    def _limit(self, seconds: float) -> float:
        return min(seconds, self.seconds / 3)

    def _awaited(self, call: Call, patient: bool) -> bool:
        if call.repeats >= POLLING or any(call.endpoint == other.endpoint for other in self.background):
            return False
        return patient or monotonic() - call.started < self._limit(OWN_REQUEST if call.own else OTHER_REQUEST)

    def _busy(self, patient: bool, hurried: bool) -> bool:
        if any(self._awaited(call, patient) for call in self._open()):
            return True
        recent = (c for c in self.traffic.calls if c.kind == "Script" and (c.ended or 0) > monotonic() - LATE_SCRIPT)
        return not hurried and any(call.request.url.rpartition("/")[2] not in self.plain.html for call in recent)

    def _may_still_come(self, began: float) -> bool:
        waited = monotonic() - began
        awaited = any(self._awaited(call, True) for call in self._open())
        return awaited or waited < (self._limit(PATIENCE) if self.expecting else SHORT_PATIENCE)

    @cached_property
    def _shell_text(self) -> str | None:
        return self.plain.text if self.plain.needs_browser else None

    def _is_empty(self, page: Page) -> bool:
        """Whether the page shows nothing, or no more than it did before its scripts ran."""
        if self._shell_text is None:
            return False
        return not page.text.strip() or page.text == self._shell_text or _only_waits(page.text, self._shell_text)

    def _check(self, page: Page, empty: bool | None) -> None:
        """A page whose content did not come must not pass for an empty page."""
        calls = [call for call in self.traffic.calls if call.kind in (*DATA, "Script")]
        failed = sorted((call for call in calls if call.failure), key=lambda call: not call.own)
        if empty is None:
            answered = any(call.kind in DATA and call.response and not call.failure for call in calls)
            vital = failed and failed[0].own and (failed[0].request.method == "GET" or not answered)
            shell = self._shell_text
            empty = self._is_empty(page) or bool(
                vital and shell is not None and len(page.text) < len(shell) + LITTLE_GAIN
            )
            if empty and not failed and WAITING.search(page.text) and len(page.text) < LITTLE_GAIN:
                raise DownloadFailure("it never finished loading", retry=True)
        if empty and failed:
            raise DownloadFailure(f"its scripts could not get {describe(failed[0])}", retry=False)


def describe(call: Call) -> str:
    """Without the query, which may hold a token."""
    return f"{call.request.url.partition('?')[0]} ({call.failure or 'no answer in time'})"


def _only_waits(text: str, shell_text: str) -> bool:
    return len(text) < len(shell_text) + LITTLE_GAIN and WAITING.search(text) is not None
