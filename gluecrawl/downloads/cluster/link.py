"""The connection to Redis, the names of our keys in it, and who else is connected.

Redis itself keeps the membership: each run and worker names its connections, and is alive while one of them talks.
"""

import asyncio
import re
from collections.abc import Iterable
from time import monotonic
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from gluecrawl.environment import reveal, whole_number
from gluecrawl.errors import MissingExtraError, UsageError
from gluecrawl.version import __version__

try:
    from redis import exceptions
    from redis.asyncio import Redis
    from redis.asyncio.retry import Retry
    from redis.backoff import NoBackoff
except ImportError:
    raise MissingExtraError("Working through Redis", "redis") from None

PREFIX = f"gluecrawl:{__version__}"  # releases may read a page differently, so they do not mix
GROUP = "workers"
ANY_LANE, BROWSER_LANE = f"{PREFIX}:tasks", f"{PREFIX}:browser-tasks"

BEAT = 0.5  # seconds between signs of life
GRACE = 3  # several beats: by then, whoever held a lost request has noticed and has hung up on the site
FIRST_ANSWER_SECONDS = 5
RedisError = exceptions.RedisError  # others take it from here, where a missing extra is explained
FAULTS = (RedisError, OSError)
WORKER_NAME = re.compile(rf"{re.escape(PREFIX)}:worker:([0-9a-f]{{64}}):(\d+):([01])")


def patience() -> int:
    """For how many seconds a run that is under way does without Redis or workers."""
    return whole_number("GLUECRAWL_REDIS_PATIENCE") or 20


def longest_silence() -> int:
    """A process that stays connected but says nothing for this long has hung, or its machine is gone."""
    return 3 * patience()


def run_key(run: str) -> str:
    """Names the run's connections, and the hash that holds its contexts and its key for each worker."""
    return f"{PREFIX}:run:{run}"


def replies_key(run: str) -> str:
    return f"{run_key(run)}:replies"


class WorkerInfo(NamedTuple):
    """A worker, as its connections' name describes it."""

    public_key: str
    concurrency: int
    renders: bool

    @property
    def name(self) -> str:
        return f"{PREFIX}:worker:{self.public_key}:{self.concurrency}:{self.renders:d}"


class Link:
    def __init__(self, url: str, name: str) -> None:
        """Connects on first use. Callers retry for themselves: a command sent twice could queue a request twice."""
        url = reveal(url, "local").strip()
        url = url if "://" in url else f"redis://{url}"
        try:
            self.redis = Redis.from_url(
                url,
                client_name=name,
                protocol=2,
                retry=Retry(NoBackoff(), 0),
                socket_connect_timeout=FIRST_ANSWER_SECONDS,
                socket_timeout=longest_silence() / 2,
            )
            self.redis.connection_pool.make_connection()  # type: ignore[no-untyped-call]
            parts = urlsplit(url)
            # A bare / ? or # in a password makes a part of it pass for the host, which messages show.
            if "@" in parts.path + parts.query + parts.fragment or not (parts.hostname or parts.scheme == "unix"):
                raise ValueError
        except (ValueError, TypeError, RedisError):
            raise UsageError(
                "The Redis URL cannot be read. Write it as redis://:PASSWORD@HOST:6379/0, or with rediss:// for TLS, "
                "and percent-encode any sign in the password."
            ) from None
        self.address = parts.netloc.rpartition("@")[2] or parts.path
        self._db = str(self.redis.connection_pool.connection_kwargs.get("db", 0))

    async def present(self) -> set[str]:
        """The names of the runs and workers that are alive."""
        silence, clients = longest_silence(), await self.redis.client_list()
        return {client["name"] for client in clients if client["db"] == self._db and int(client["idle"]) < silence}

    async def outwait_dead_runs(self, slots: int) -> None:
        """A run may be resuming one of them, whose requests stay open until the workers notice and drop them."""
        deadline = monotonic() + GRACE
        while monotonic() < deadline:
            oldest: list[Any] = [await self.redis.xrange(lane, count=slots) for lane in (ANY_LANE, BROWSER_LANE)]
            runs = {run_key(fields[b"run"].decode()) for entries in oldest for _, fields in entries}
            if not runs or runs <= await self.present():
                return
            await asyncio.sleep(BEAT / 5)

    def explain(self, error: Exception) -> str:
        if isinstance(error, exceptions.AuthenticationError):
            advice = "did not accept the password. Check the URL: redis://:PASSWORD@HOST:PORT."
        elif isinstance(error, exceptions.OutOfMemoryError):
            advice = "is out of memory. Raise its maxmemory."
        elif isinstance(error, exceptions.ResponseError):
            advice = f"refused a command ({error}). Use a single Redis 7 or later, and allow that command."
        elif "certificate" in str(error).lower():
            advice = "has a certificate that cannot be verified. Add ?ssl_ca_certs=CA.pem to the URL."
        else:
            cause = str(error).rstrip(".") or "no answer"
            advice = f"cannot be reached ({cause}). Check that it runs there, and whether it needs rediss:// (TLS)."
        return f"Redis at {self.address} {advice}"


def is_lasting(error: Exception) -> bool:
    """Waiting will not make Redis accept a command that it forbids or does not know."""
    return isinstance(error, exceptions.NoPermissionError) or "unknown command" in str(error)


async def stop(tasks: Iterable[asyncio.Task[Any]]) -> None:
    """Before Python 3.12, redis-py swallows a cancellation that comes while it writes, so insist."""
    going = list(tasks)
    while going := [task for task in going if task.cancel()]:
        await asyncio.wait(going, timeout=BEAT / 10)


def check_url(url: str) -> None:
    Link(url, "")


def workers_among(names: set[str]) -> list[WorkerInfo]:
    matches = filter(None, map(WORKER_NAME.fullmatch, names))
    return [WorkerInfo(match[1], int(match[2]), match[3] == "1") for match in matches]
