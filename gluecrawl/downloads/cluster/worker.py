"""A worker: it carries out the requests of any number of runs, and takes over those of workers that died."""

import asyncio
import logging
from contextlib import suppress
from functools import partial
from time import monotonic

from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey
from scrapy.crawler import Crawler

from gluecrawl.downloads.browser.finding import find_browser
from gluecrawl.downloads.cluster.link import BEAT, FAULTS, FIRST_ANSWER_SECONDS, GRACE, Link, WorkerInfo, run_key, stop
from gluecrawl.downloads.cluster.remote_runs import RemoteRun, RunGoneError
from gluecrawl.downloads.cluster.streams import StreamEntry, Streams
from gluecrawl.errors import GluecrawlError, UsageError

logger = logging.getLogger(__name__)
CONCURRENCY, MOST_CONCURRENCY = 32, 1024
MOST_TRIES = 3  # the last has a worker to itself, so that only the guilty page uses them all up
GIVEN_UP = f"the worker that read it died, {MOST_TRIES} times in a row"
TIDY_SECONDS = 10


class Worker:
    def __init__(self, crawler: Crawler, url: str, concurrency: int, renders: bool) -> None:
        self._crawler = crawler
        self._private_key = X25519PrivateKey.generate()
        self._me = WorkerInfo(self._private_key.public_key().public_bytes_raw().hex(), concurrency, renders)
        self._link = Link(url, self._me.name)
        self._streams = Streams(self._link.redis, self._me)
        self._slots = asyncio.Semaphore(concurrency)
        self._remote_runs: dict[str, RemoteRun] = {}
        self._leaving: set[asyncio.Task[None]] = set()
        self._held: dict[StreamEntry, asyncio.Task[bytes]] = {}  # from being taken until being settled
        self._replies: list[tuple[StreamEntry, bytes | None]] = []
        self._replied, self._settled = asyncio.Event(), asyncio.Event()
        self._present: set[str] = set()
        self._loops: list[asyncio.Task[None]] = []
        self._in_touch = False
        self._next_search = self._next_tidy = 0.0

    async def work(self) -> None:
        """Until cancelled. Only a Redis that cannot be used at the start is an error."""
        try:
            async with asyncio.timeout(FIRST_ANSWER_SECONDS):
                await self._beat()
        except FAULTS as error:
            raise GluecrawlError(self._link.explain(error)) from None
        self._loops = [asyncio.create_task(self._keep_taking()), asyncio.create_task(self._keep_settling())]
        try:
            await next(asyncio.as_completed(self._loops))
        finally:
            self._hang_up()  # before Scrapy closes the connections, which would read as the sites' fault

    async def close(self) -> None:
        """Hand back what is in hand, so that it counts against no page."""
        await stop(self._loops)
        await stop(self._held.values())
        with suppress(*FAULTS):
            async with asyncio.timeout(GRACE):
                await self._settle()
                await self._link.redis.aclose()
        await asyncio.gather(*self._leaving, *(remote_run.close() for remote_run in self._remote_runs.values()))

    def _hang_up(self) -> None:
        for carrying in self._held.values():
            carrying.cancel()

    async def _keep_taking(self) -> None:
        while True:
            await self._hold_at_most(self._me.concurrency - 1)
            try:
                if not await self._adopt_strays():
                    for entry in await self._streams.take(self._me.concurrency - len(self._held)):
                        self._start(entry)
            except FAULTS as error:
                await self._lose_touch(error)

    async def _lose_touch(self, error: Exception) -> None:
        if self._in_touch:
            logger.warning("%s", self._link.explain(error))
        self._in_touch = False
        await asyncio.sleep(BEAT)

    async def _hold_at_most(self, count: int) -> None:
        while len(self._held) > count:
            self._settled.clear()
            await self._settled.wait()

    async def _adopt_strays(self) -> bool:
        """A living worker keeps its requests, even if a hard page has kept it from vouching for them."""
        if monotonic() < self._next_search:
            return False
        living, mine = self._present - {self._me.name}, {(entry.lane, entry.id) for entry in self._held}
        strays = [s for s in await self._streams.strays() if s.holder not in living and (s.lane, s.id) not in mine]
        if not strays:
            self._next_search = monotonic() + BEAT
        for stray in strays[: self._me.concurrency - len(self._held)]:
            alone = stray.tries == MOST_TRIES - 1
            if not (alone and self._held):
                for entry in await self._streams.claim(stray):
                    self._start(entry, GIVEN_UP if stray.tries >= MOST_TRIES else None)
            if alone:  # wait for it, or make room for it and look again
                await self._hold_at_most(0)
                break
        return bool(strays)

    def _start(self, entry: StreamEntry, given_up: str | None = None) -> None:
        if entry.run not in self._remote_runs:
            self._remote_runs[entry.run] = RemoteRun(self._crawler, self._link, entry.run, self._private_key)
        self._held[entry] = asyncio.create_task(self._carry(self._remote_runs[entry.run], entry, given_up))
        self._held[entry].add_done_callback(partial(self._finish, entry))

    async def _carry(self, remote_run: RemoteRun, entry: StreamEntry, given_up: str | None) -> bytes:
        async with self._slots:
            return await remote_run.serve(entry.message, given_up)

    def _finish(self, entry: StreamEntry, carrying: asyncio.Task[bytes]) -> None:
        error = None if carrying.cancelled() else carrying.exception()
        if error and not isinstance(error, (RunGoneError, *FAULTS)):
            logger.error("Dropped a request that cannot be read: %r", error)
        self._replies.append((entry, None if error or carrying.cancelled() else carrying.result()))
        self._replied.set()

    async def _keep_settling(self) -> None:
        next_beat = 0.0
        while True:
            self._replied.clear()
            try:
                await self._settle()
                if monotonic() >= next_beat:
                    next_beat = monotonic() + BEAT
                    await self._beat()
            except FAULTS as error:
                self._hang_up()  # others will be given these requests, and a host must not get them twice at once
                await self._lose_touch(error)
            with suppress(TimeoutError):
                async with asyncio.timeout(next_beat - monotonic()):
                    await self._replied.wait()

    async def _settle(self) -> None:
        if replies := self._replies[:]:
            await self._streams.settle(replies)
            del self._replies[: len(replies)]
            for entry, _ in replies:
                self._held.pop(entry, None)
            self._settled.set()

    async def _beat(self) -> None:
        remote_runs, held = dict(self._remote_runs), dict(self._held)
        self._present = await self._link.present()
        for run, remote_run in remote_runs.items():
            # After a break, a run may have missed cookies that our jar has, and that the site would not set again.
            if remote_run.gone or run_key(run) not in self._present or not self._in_touch:
                self._see_off(run)
        if not self._in_touch:
            await self._streams.join()
            self._in_touch = True
            pace = f"{self._me.concurrency} at once, {'with' if self._me.renders else 'without'} a browser"
            logger.info("Taking tasks from Redis at %s: %s.", self._link.address, pace)
        for entry in held.keys() - await self._streams.vouch_for(list(held)):
            held[entry].cancel()
        if monotonic() >= self._next_tidy:
            self._next_tidy = monotonic() + TIDY_SECONDS
            await self._streams.forget_the_gone(self._present)

    def _see_off(self, run: str) -> None:
        async def leave(remote_run: RemoteRun, carrying: list[asyncio.Task[bytes]]) -> None:
            await stop(carrying)
            await remote_run.close()

        carrying = [task for entry, task in self._held.items() if entry.run == run]
        self._leaving.add(leaving := asyncio.create_task(leave(self._remote_runs.pop(run), carrying)))
        leaving.add_done_callback(self._leaving.discard)


def new_worker(crawler: Crawler, arguments: dict[str, str]) -> Worker:
    """A worker from the spider's arguments. Those that Scrapyd adds start with an underscore."""
    if others := [name for name in arguments if name not in ("redis", "concurrency") and not name.startswith("_")]:
        raise UsageError(f"A worker takes redis and concurrency, but not {others[0]}. To run a job, add -a job=NAME.")
    concurrency = str(arguments.get("concurrency", CONCURRENCY)).strip()
    if not (concurrency.isdecimal() and 1 <= int(concurrency) <= MOST_CONCURRENCY):
        raise UsageError(f"A worker's concurrency must be a whole number from 1 to {MOST_CONCURRENCY}.")
    return Worker(crawler, arguments["redis"], int(concurrency), renders=find_browser() is not None)
