"""Fetching a frontier concurrently, and handing the outcomes on in the frontier's own order.

Because of that order, a run is the same at any concurrency: depths, limits and duplicates are all settled as if
pages had been fetched one at a time.
"""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Iterator
from functools import partial

import msgspec
from msgspec.structs import replace

from gluecrawl.crawling.fetcher import Fetcher
from gluecrawl.crawling.plan import Plan
from gluecrawl.crawling.reading import page_of
from gluecrawl.crawling.request import Answered, Outcome, Reading, Request
from gluecrawl.pages.fetch import Fetch
from gluecrawl.pages.sitemap import MAX_BYTES as SITEMAP_BYTES
from gluecrawl.pages.urls import home_of
from gluecrawl.store import readings

# How far fetching may run ahead of a slow page.
MAX_WAITING_BYTES = 32 * 1024 * 1024
MAX_WINDOW = 5000
MIN_UNFINISHED = 256
PLENTY = 128  # of unfinished pages
GATHER_SECONDS = 0.015
decode_request = msgspec.json.Decoder(Request).decode
decode_reading = msgspec.msgpack.Decoder(Reading).decode


class Scheduler:
    def __init__(self, plan: Plan, fetcher: Fetcher, samples: dict[Fetch, Outcome], shortcuts: bool) -> None:
        """The `shortcuts` are the mapper's samples, pages that have not changed, and guesses at the pages to come."""
        self.plan = plan
        self.fetcher = fetcher
        self._shortcuts = shortcuts
        self._samples = samples if shortcuts else {}
        self._earlier = plan.comparable_run() if shortcuts else None
        self._most_unfinished = max(MIN_UNFINISHED, 2 * fetcher.most_at_once)
        self._cursor = 0
        self._backlog: deque[Request] = deque()
        self._window: deque[tuple[Request, asyncio.Task[Outcome]]] = deque()
        self._guessed: dict[Fetch, asyncio.Task[Outcome]] = {}
        self._sitemapped: dict[str, Request] = {}
        self._unfinished = self._limited = self._waiting_bytes = 0
        self._news = asyncio.Event()

    async def batches(self, run_on: bool) -> AsyncIterator[Iterator[Answered]]:
        """The caller records each page before it takes the next.

        With `run_on`, a batch goes on through the guesses that its pages prove right, so that they share a commit.
        """
        while True:
            self._fill()
            if not self._window:
                return
            if self._window[0][1].done():
                await self._let_gather()
                yield self._take_finished(run_on)
                self._guess()
            else:
                self._news.clear()
                await self._news.wait()

    async def peek(self, request: Request) -> Outcome:
        """A page that the run does not record. It may have been fetched as a guess already."""
        guess = self._guessed.pop(request.fetch, None)
        return await (guess or self.fetcher.fetch(request, partial(self.plan.may_land, request), retry=False))

    def close(self) -> None:
        for outcome in (*self._guessed.values(), *(outcome for _, outcome in self._window)):
            if not outcome.cancel() and not outcome.cancelled():
                outcome.exception()  # so that asyncio does not report it again

    async def _let_gather(self) -> None:
        """A commit costs as much as several pages. While there is plenty else to fetch, more can finish first."""
        if self._unfinished >= PLENTY:
            await asyncio.sleep(GATHER_SECONDS)

    def _take_finished(self, run_on: bool) -> Iterator[Answered]:
        while self._window and self._window[0][1].done():
            request, finished = self._window.popleft()
            outcome = finished.result()
            self._limited -= request.role != "detail"
            self._waiting_bytes -= _size(outcome)
            yield request, outcome
            if run_on and self._guessed and not self._window:
                self._fill()

    def _fill(self) -> None:
        while (
            self._unfinished < self._most_unfinished
            and self._waiting_bytes < MAX_WAITING_BYTES
            and len(self._window) < MAX_WINDOW
            and (self._backlog or self._read_backlog())
        ):
            request = self._backlog[0]
            limited = request.role != "detail"
            if limited and self._limited >= self.plan.room > 0:
                return  # whether there is room for it depends on pages that are still on their way
            self._backlog.popleft()
            if not limited or self.plan.room > 0:
                self._limited += limited
                self._window.append((request, self._start(request)))

    def _start(self, request: Request) -> asyncio.Task[Outcome]:
        guess = self._guessed.get(request.fetch) if self._guessed else None
        if guess and guess.done() and not guess.result().lost:
            self._waiting_bytes += _size(guess.result())
            return self._guessed.pop(request.fetch)
        self._unfinished += 1
        return asyncio.create_task(self._answer(request))

    def _read_backlog(self) -> bool:
        role = None if self.plan.room > 0 else "detail"
        for id, key, text in self.plan.frontier.pending(self._cursor, self._most_unfinished, role):
            self._backlog.append(replace(decode_request(text), id=id, key=key))
            self._cursor = id
        return bool(self._backlog)

    def _guess(self) -> None:
        """Fetch the pages that the plan expects. They count only once a real link leads to them."""
        for request in self.plan.take_guesses():
            if self._shortcuts and request.fetch not in self._guessed:
                self._guessed[request.fetch] = asyncio.create_task(self._get(request, retry=False))

    async def _answer(self, request: Request) -> Outcome:
        try:
            guess = self._guessed.pop(request.fetch, None) if self._guessed else None
            outcome = await guess if guess else None
            if outcome is None or outcome.lost:
                outcome = await self._get(request)
            self._waiting_bytes += _size(outcome)
            return outcome
        finally:
            self._unfinished -= 1
            self._news.set()

    async def _get(self, request: Request, retry: bool = True) -> Outcome:
        if not request.start and self.plan.has_given(request.key):
            return Outcome(request.url, skipped="")
        outcome = self._from_sample(request) or await self._fetch(request, retry)
        reading = outcome.reading
        if request.start and reading and (self.plan.options.sitemap or reading.is_index) and not outcome.skipped:
            await self._add_sitemaps(request, outcome, reading)
        if not self._shortcuts:  # a middleware may have changed the page, so no later run may take it for the site's
            outcome.etag = outcome.modified = None
        return outcome

    def _from_sample(self, request: Request) -> Outcome | None:
        outcome = self._samples.pop(request.fetch, None) if self._samples else None
        if not (outcome and outcome.reading and outcome.reading.sample) or outcome.rendered:
            return None
        if self.plan.reader.renders(request) or not self.plan.may_land(request, outcome.url):
            return None
        page, outcome = page_of(outcome.reading.sample), replace(outcome, reading=None)
        self.plan.reader.read_page(request, outcome, page)
        return outcome if outcome.reading and not outcome.reading.shell else None

    async def _fetch(self, request: Request, retry: bool) -> Outcome:
        """A page that has not changed gives what the last good run read from it."""
        allows = partial(self.plan.may_land, request)
        if request.role == "listing":
            request = replace(request, room=self.plan.room)
        elif request.start and request.url.partition("?")[0].endswith(".xml"):
            request = replace(request, max_bytes=SITEMAP_BYTES)
        earlier = self._earlier
        if earlier and (validators := readings.validators(self.plan.db, earlier, request.key)):
            etag, modified = validators
            outcome = await self.fetcher.fetch(replace(request, etag=etag, modified=modified), allows, retry)
            if outcome.status != 304:
                return outcome
            if kept := readings.recall(self.plan.db, earlier, request.key):
                reading = decode_reading(kept.reading)
                if kept.item:
                    record = msgspec.json.decode(kept.item) | {"url": outcome.url, "depth": request.depth}
                    reading.record, reading.links = msgspec.json.encode(record), record["links"]
                return replace(outcome, status=kept.status, reading=reading, etag=etag, modified=modified)
        return await self.fetcher.fetch(request, allows, retry)

    async def _add_sitemaps(self, request: Request, outcome: Outcome, reading: Reading) -> None:
        """A sitemap's addresses count as links on the start page."""
        from gluecrawl.crawling.sitemaps import sitemap_urls

        if reading.is_index or self._sitemapped.setdefault(home_of(outcome.url), request) is request:
            reading.links = reading.links + await sitemap_urls(self.fetcher, outcome, self.plan.progress)
            outcome.etag = outcome.modified = None  # these links must not be kept as the page's own


def _size(outcome: Outcome) -> int:
    reading = outcome.reading
    read = len(reading.record) + sum(map(len, reading.items)) + 100 * len(reading.links) if reading else 0
    return read + outcome.held_bytes
