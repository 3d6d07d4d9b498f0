"""A run's end of the streams: it posts requests, collects replies, and posts again what Redis has lost."""

import asyncio
from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from time import monotonic
from typing import Any
from uuid import uuid4

from gluecrawl.crawling.request import JobContext, Request
from gluecrawl.downloads.cluster import link
from gluecrawl.downloads.cluster.cookies import CookieBook
from gluecrawl.downloads.cluster.link import BEAT, FAULTS, FIRST_ANSWER_SECONDS, GRACE, GROUP, Link, WorkerInfo
from gluecrawl.downloads.cluster.messages import Message, Reply, Seal
from gluecrawl.errors import OutageError
from gluecrawl.version import __version__

POSTED_PER_SLOT = 2  # one being fetched and one waiting, so that no worker idles while we write


@dataclass
class Posting:
    request: Request
    lane: str
    reply: asyncio.Future[Reply]
    entry: bytes | None = None  # its id in the stream, while it is known to be there
    seen: float = 0  # when it was posted, or first found missing


class Producer:
    def __init__(self, url: str, context: JobContext, cookies: CookieBook) -> None:
        self.workers: list[WorkerInfo] = []
        self._run = uuid4().hex
        self._key, self._replies = link.run_key(self._run), link.replies_key(self._run)
        self._link = Link(url, self._key)
        self._redis = self._link.redis
        self._patience, self._lifetime = link.patience(), link.longest_silence()
        self._seal, self._cookies = Seal(), cookies
        self._context, self._context_number = context, 0
        self._numbers = count()
        self._waiting: deque[Posting] = deque()
        self._posted: dict[int, Posting] = {}
        self._next_beat = 0.0
        self._trouble_since: float | None = None
        self._wake, self._staffed = asyncio.Event(), asyncio.Event()
        self._failure: Exception | None = None
        self._loops: list[asyncio.Task[None]] = []

    def announce(self, context: JobContext) -> None:
        self._context, self._context_number, self._next_beat = context, self._context_number + 1, 0

    async def ready(self) -> None:
        """Returns once the workers are known."""
        if not self._loops:
            self._loops = [asyncio.create_task(self._keep_posting()), asyncio.create_task(self._keep_collecting())]
            for loop in self._loops:
                loop.add_done_callback(self._fail)
        await self._staffed.wait()

    async def deliver(self, request: Request, lane: str) -> Reply:
        if self._failure:
            raise self._failure
        posting = Posting(request, lane, asyncio.get_running_loop().create_future())
        self._waiting.append(posting)
        self._wake.set()
        return await posting.reply

    async def close(self) -> None:
        await link.stop(self._loops)
        with suppress(*FAULTS):
            async with asyncio.timeout(GRACE):
                if self.workers:
                    await self._withdraw(list(self._posted))
                    await self._redis.delete(self._key, self._replies)
                await self._redis.aclose()

    def _fail(self, loop: asyncio.Task[None]) -> None:
        if not loop.cancelled() and isinstance(error := loop.exception(), Exception):
            self._failure = error
            self._staffed.set()
            for posting in (*self._waiting, *self._posted.values()):
                if not posting.reply.done():
                    posting.reply.set_exception(error)

    async def _keep_posting(self) -> None:
        while True:
            self._wake.clear()
            try:
                if monotonic() >= self._next_beat:
                    self._next_beat = monotonic() + BEAT
                    await self._beat()
                await self._post()
            except FAULTS as error:
                self._next_beat = 0
                await self._sit_out(error)
                continue
            self._check_staff()
            with suppress(TimeoutError):
                async with asyncio.timeout(self._next_beat - monotonic()):
                    await self._wake.wait()

    async def _sit_out(self, error: Exception) -> None:
        if link.is_lasting(error):
            raise OutageError(self._link.explain(error)) from None
        self._endure(self._link.explain(error), at_first=0)
        await asyncio.sleep(BEAT)

    def _check_staff(self) -> None:
        start = "Start one with `gluecrawl worker --redis URL`."
        if not self.workers:
            self._endure(f"No worker of Gluecrawl {__version__} is connected to Redis at {self._link.address}. {start}")
        elif not any(worker.renders for worker in self.workers) and self._awaits_browser():
            self._endure(f"No worker with a browser is left at {self._link.address}. {start}")
        else:
            self._trouble_since = None
            self._staffed.set()

    def _awaits_browser(self) -> bool:
        return any(posting.lane == link.BROWSER_LANE for posting in self._posted.values())

    def _endure(self, trouble: str, at_first: float = FIRST_ANSWER_SECONDS) -> None:
        """A mistake in the set-up is told at once. A run that is under way sits out a restart."""
        self._trouble_since = self._trouble_since or monotonic()
        under_way = self._staffed.is_set()
        if monotonic() - self._trouble_since >= (self._patience if under_way else at_first):
            raise OutageError(trouble + " Then run the job again to resume it." * under_way) from None

    async def _beat(self) -> None:
        async with asyncio.timeout(None if self._staffed.is_set() else FIRST_ANSWER_SECONDS):
            self.workers = link.workers_among(await self._link.present())
        if self.workers and not self._staffed.is_set():
            await self._link.outwait_dead_runs(sum(worker.concurrency for worker in self.workers))
        await self._publish()
        await self._withdraw([number for number, posting in self._posted.items() if posting.reply.done()])
        await self._find_lost()

    async def _publish(self) -> None:
        """Put the context and the workers' keys where they are missing, and keep our keys from expiring."""
        there: list[Any] = await self._redis.hkeys(self._key)
        pipe = self._redis.pipeline()
        pipe.hset(self._key, "beat", "")  # a Redis that takes no writes takes no replies either: find that out
        if str(self._context_number).encode() not in there:
            pipe.hset(self._key, str(self._context_number), self._seal.close(self._context))
        for worker in self.workers:
            if worker.public_key.encode() not in there:
                pipe.hset(self._key, worker.public_key, self._seal.for_worker(worker.public_key))
        for key in (self._key, *{posting.lane for posting in self._posted.values()}):
            pipe.expire(key, self._lifetime)
        await pipe.execute()

    async def _post(self) -> None:
        room = POSTED_PER_SLOT * sum(worker.concurrency for worker in self.workers) - len(self._posted)
        if not self._next_beat:  # a new context goes first
            return
        postings: list[Posting] = []
        pipe = self._redis.pipeline()
        while self._waiting and len(postings) < room:
            if not (posting := self._waiting.popleft()).reply.done():
                cookies = self._cookies.for_url(posting.request.url)
                message = Message(next(self._numbers), self._context_number, posting.request, cookies)
                pipe.xadd(posting.lane, {"run": self._run, "message": self._seal.close(message)})
                self._posted[message.number], posting.seen = posting, monotonic()
                postings.append(posting)
        for lane in {posting.lane for posting in postings}:
            pipe.expire(lane, self._lifetime)
        for posting, entry in zip(postings, await pipe.execute(), strict=False):
            posting.entry = entry

    async def _withdraw(self, numbers: list[int]) -> None:
        pipe = self._redis.pipeline()
        for posting in map(self._posted.pop, numbers):
            if posting.entry:
                pipe.xack(posting.lane, GROUP, posting.entry)
                pipe.xdel(posting.lane, posting.entry)
        await pipe.execute()

    async def _find_lost(self) -> None:
        """A request that left its stream with no reply goes again, once nobody can still be fetching it."""
        old = [posting for posting in self._posted.values() if posting.entry and monotonic() - posting.seen > BEAT]
        pipe = self._redis.pipeline(transaction=False)
        for posting in old:
            pipe.xrange(posting.lane, posting.entry or "", posting.entry or "")
        for posting, found in zip(old, await pipe.execute(), strict=True):
            if not found:
                posting.entry, posting.seen = None, monotonic()
        for number, posting in reversed(list(self._posted.items())):
            if posting.entry is None and monotonic() - posting.seen > GRACE:
                self._waiting.appendleft(self._posted.pop(number))

    async def _keep_collecting(self) -> None:
        while True:
            try:
                popped: Any = await self._redis.blmpop(BEAT, 1, self._replies, direction="LEFT", count=256)
            except FAULTS as error:
                await self._sit_out(error)
                continue
            for sealed in popped[1] if popped else ():
                self._accept(self._seal.open(sealed, Reply))

    def _accept(self, reply: Reply) -> None:
        outcome = reply.outcome
        self._cookies.note(reply.cookies, outcome.url if not isinstance(outcome, str) and outcome.rendered else None)
        if (posting := self._posted.pop(reply.number, None)) and not posting.reply.done():
            posting.reply.set_result(reply)
        self._wake.set()
