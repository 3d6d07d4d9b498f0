"""What a caller may send: so many writes of a kind in any minute for each key, and a body of bounded size."""

import asyncio
import math
import time
from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from starlette.requests import ClientDisconnect, Request

from gluecrawl.errors import UsageError
from gluecrawl.server.errors import RefusalError

WINDOW_SECONDS = 60
MAX_BODY_BYTES = 1 << 20
BODY_SECONDS = 30


class Limit(NamedTuple):
    what: str
    per_minute: int


NEW_JOBS = Limit("new jobs", 60)
NEW_RUNS = Limit("runs and remaps", 10)
WEBHOOK_WRITES = Limit("webhook changes and tests", 10)


class Limiter:
    def __init__(self, factor: float) -> None:
        self._factor = factor
        self._times: defaultdict[tuple[str, Limit], deque[float]] = defaultdict(deque)

    @contextmanager
    def counting(self, key_id: str, limit: Limit | None) -> Iterator[None]:
        if limit is None or not self._factor:
            yield
            return
        times, now = self._times[key_id, limit], time.monotonic()
        while times and times[0] <= now - WINDOW_SECONDS:
            times.popleft()
        if len(times) >= (most := math.ceil(limit.per_minute * self._factor)):
            wait = math.ceil(times[0] + WINDOW_SECONDS - now)
            message = f"The limit is {most} {limit.what} a minute. Try again in {wait} s."
            raise RefusalError(429, "rate_limited", message, retry_after=wait)
        times.append(now)
        try:
            yield
        except (UsageError, RefusalError) as error:
            # Correcting a request should not use up the allowance.
            if (error.code if isinstance(error, RefusalError) else "invalid").startswith("invalid") and now in times:
                times.remove(now)
            raise


async def read_body(request: Request) -> bytes:
    body = bytearray()
    try:
        async with asyncio.timeout(BODY_SECONDS):
            async for chunk in request.stream():
                body += chunk
                if len(body) > MAX_BODY_BYTES:
                    raise RefusalError(413, "too_large", f"A request's body can have {MAX_BODY_BYTES:,} bytes.")
    except (TimeoutError, ClientDisconnect):
        raise RefusalError(408, "timeout", f"The request's body did not arrive within {BODY_SECONDS} s.") from None
    return bytes(body)
