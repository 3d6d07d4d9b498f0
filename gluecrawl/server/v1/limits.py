"""Rate limits: so many writes of a kind in any minute, for each key."""

import math
import time
from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from gluecrawl.errors import UsageError
from gluecrawl.server.errors import RefusalError

WINDOW_SECONDS = 60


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
            if getattr(error, "code", "invalid").startswith("invalid") and now in times:
                times.remove(now)
            raise
