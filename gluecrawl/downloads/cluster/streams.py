"""A worker's end of the streams: its place in their consumer group."""

from contextlib import suppress
from typing import Any, NamedTuple

from redis.asyncio import Redis
from redis.exceptions import ResponseError

from gluecrawl.downloads.cluster import link
from gluecrawl.downloads.cluster.link import BEAT, GRACE, GROUP, WorkerInfo

MOST_STRAYS = 1000


class StreamEntry(NamedTuple):
    lane: str
    id: bytes
    run: str
    message: bytes


class Stray(NamedTuple):
    """An entry that was taken, and that nobody has vouched for lately."""

    lane: str
    id: bytes
    holder: str
    tries: int


class Streams:
    def __init__(self, redis: Redis, me: WorkerInfo) -> None:
        self._redis, self._name = redis, me.name
        self._lanes = [link.BROWSER_LANE] * me.renders + [link.ANY_LANE]
        self._lifetime = link.longest_silence()

    async def join(self) -> None:
        for lane in self._lanes:
            try:
                pipe = self._redis.pipeline()
                pipe.xgroup_create(lane, GROUP, "0", mkstream=True)
                pipe.expire(lane, self._lifetime)
                await pipe.execute()
            except ResponseError as error:
                if "BUSYGROUP" not in str(error):
                    raise

    async def take(self, count: int) -> list[StreamEntry]:
        """New entries, up to `count` from each lane. Waits a beat for them."""
        lanes: Any = dict.fromkeys(self._lanes, ">")
        found: Any = await self._redis.xreadgroup(GROUP, self._name, lanes, count, block=int(BEAT * 1000))
        return [_entry(lane.decode(), *entry) for lane, entries in found for entry in entries]

    async def vouch_for(self, entries: list[StreamEntry]) -> set[StreamEntry]:
        """Tell the others that these are in hand. Returns those that are still wanted."""
        wanted = set()
        for lane in self._lanes:
            await self._redis.expire(lane, self._lifetime)
            if by_id := {entry.id: entry for entry in entries if entry.lane == lane}:
                ids: Any = await self._redis.xclaim(lane, GROUP, self._name, 0, list(by_id), justid=True)
                wanted |= {by_id[id] for id in ids}
        return wanted

    async def strays(self) -> list[Stray]:
        found = []
        for lane in self._lanes:
            pending: Any = await self._redis.xpending_range(lane, GROUP, "-", "+", MOST_STRAYS, idle=GRACE * 1000)
            found += [Stray(lane, p["message_id"], p["consumer"].decode(), p["times_delivered"]) for p in pending]
        return found

    async def claim(self, stray: Stray) -> list[StreamEntry]:
        """Empty if another worker was quicker."""
        claimed: Any = await self._redis.xclaim(stray.lane, GROUP, self._name, GRACE * 1000, [stray.id])
        return [_entry(stray.lane, *entry) for entry in claimed]

    async def settle(self, replies: list[tuple[StreamEntry, bytes | None]]) -> None:
        """One transaction stores each reply and acknowledges its request. With no reply, a living run reposts it."""
        pipe = self._redis.pipeline()
        for entry, reply in replies:
            if reply:
                pipe.rpush(link.replies_key(entry.run), reply)
                pipe.expire(link.replies_key(entry.run), self._lifetime)
            pipe.xack(entry.lane, GROUP, entry.id)
            pipe.xdel(entry.lane, entry.id)
        await pipe.execute()

    async def forget_the_gone(self, present: set[str]) -> None:
        """A group keeps the name of every worker that it has ever had, until told otherwise."""
        for lane in self._lanes:
            with suppress(ResponseError):
                consumers: Any = await self._redis.xinfo_consumers(lane, GROUP)
                for consumer in consumers:
                    gone = consumer["name"].decode() not in present and consumer["idle"] > self._lifetime * 1000
                    if gone and not consumer["pending"]:
                        await self._redis.xgroup_delconsumer(lane, GROUP, consumer["name"])


def _entry(lane: str, id: bytes, fields: dict[bytes, bytes]) -> StreamEntry:
    return StreamEntry(lane, id, fields[b"run"].decode(), fields[b"message"])
