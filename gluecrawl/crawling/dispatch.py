"""Fetching a frontier concurrently, and handing the outcomes on in the frontier's own order.

Because of that order, a run is the same at any concurrency: depths, limits and duplicates are all settled as if
pages had been fetched one at a time.
"""

import asyncio
from collections import deque
from collections.abc import AsyncIterator
from typing import NamedTuple

import msgspec

from gluecrawl.crawling.getter import Getter
from gluecrawl.crawling.plan import Plan, Visit
from gluecrawl.crawling.tasks import Outcome, Task
from gluecrawl.pages.fetch import Fetch

# How far fetching may run ahead of a slow page.
MAX_WAITING_BYTES = 32 * 1024 * 1024
MAX_WINDOW = 5000
MIN_UNFINISHED = 256
PLENTY = 128  # of unfinished pages
GATHER_SECONDS = 0.015
decode_task = msgspec.json.Decoder(Task).decode


class Flight(NamedTuple):
    id: int
    key: str
    task: Task
    outcome: asyncio.Task[Outcome]


class Dispatcher:
    def __init__(self, plan: Plan, getter: Getter, most_at_once: int) -> None:
        self.plan = plan
        self.getter = getter
        self._most_unfinished = max(MIN_UNFINISHED, 2 * most_at_once)
        self._cursor = 0
        self._backlog: deque[tuple[int, str, Task]] = deque()
        self._window: deque[Flight] = deque()
        self._guessed: dict[Fetch, asyncio.Task[Outcome]] = {}
        self._unfinished = self._limited = self._waiting_bytes = 0
        self._news = asyncio.Event()

    async def batches(self) -> AsyncIterator[list[Visit]]:
        """The caller records each batch in the plan before it asks for the next."""
        while True:
            self._fill()
            if not self._window:
                return
            if self._window[0].outcome.done():
                await self._let_gather()
                yield self._take_finished()
                self._guess()
            else:
                self._news.clear()
                await self._news.wait()

    def close(self) -> None:
        for outcome in (*self._guessed.values(), *(flight.outcome for flight in self._window)):
            if not outcome.cancel() and not outcome.cancelled():
                outcome.exception()  # so that asyncio does not report it again

    async def _let_gather(self) -> None:
        """A commit costs as much as several pages. While there is plenty else to fetch, more can finish first."""
        if self._unfinished >= PLENTY:
            await asyncio.sleep(GATHER_SECONDS)

    def _take_finished(self) -> list[Visit]:
        batch = []
        while self._window and self._window[0].outcome.done():
            id, key, task, finished = self._window.popleft()
            outcome = finished.result()
            self._limited -= task.role != "detail"
            self._waiting_bytes -= _size(outcome)
            batch.append(Visit(id, key, task, outcome))
        return batch

    def _fill(self) -> None:
        while (
            self._unfinished < self._most_unfinished
            and self._waiting_bytes < MAX_WAITING_BYTES
            and len(self._window) < MAX_WINDOW
            and (self._backlog or self._read_backlog())
        ):
            id, key, task = self._backlog[0]
            limited = task.role != "detail"
            if limited and self._limited >= self.plan.room > 0:
                return  # whether there is room for it depends on pages that are still on their way
            self._backlog.popleft()
            if not limited or self.plan.room > 0:
                self._limited += limited
                self._unfinished += 1
                self._window.append(Flight(id, key, task, asyncio.create_task(self._get(key, task))))

    def _read_backlog(self) -> bool:
        role = None if self.plan.room > 0 else "detail"
        for id, key, task in self.plan.frontier.pending(self._cursor, self._most_unfinished, role):
            self._backlog.append((id, key, decode_task(task)))
            self._cursor = id
        return bool(self._backlog)

    async def _get(self, key: str, task: Task) -> Outcome:
        try:
            guess = self._guessed.pop(task.fetch, None)
            outcome = await guess if guess else None
            if outcome is None or outcome.lost:
                outcome = await self.getter.get(key, task)
            self._waiting_bytes += _size(outcome)
            return outcome
        finally:
            self._unfinished -= 1
            self._news.set()

    def _guess(self) -> None:
        """Fetch the pages that the plan expects. They count only once a real link leads to them."""
        for key, task in self.plan.take_guesses():
            if task.fetch not in self._guessed:
                self._guessed[task.fetch] = asyncio.create_task(self.getter.get(key, task, retry=False))


def _size(outcome: Outcome) -> int:
    reading = outcome.reading
    return len(reading.record) + sum(map(len, reading.items)) + 100 * len(reading.links) if reading else 0
