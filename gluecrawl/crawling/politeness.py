"""How hard one host may be asked: so many requests at once, so far apart, and fewer when it struggles."""

import asyncio
from collections import deque
from time import monotonic

from gluecrawl.crawling.request import Outcome

LONGEST_WAIT = 300  # seconds; a host that asks for more is left alone, and its pages are lost
FAILURES_TO_GIVE_UP = 30
GIVE_UP_SECONDS = 60


class Host:
    def __init__(self, concurrency: int, delay: float) -> None:
        self.concurrency = concurrency
        self.delay = delay
        self.successes = 0
        self._allowed = float(concurrency)
        self._active = 0
        self._waiting: deque[asyncio.Future[None]] = deque()
        self._last_answer = self._paused_until = self._closed_until = -float("inf")
        self._closed_because = ""
        self._silences = 0
        self._latency = self._usual_latency = 0.0

    async def enter(self) -> None:
        """Wait for a turn. Every call that returns is matched by `leave`."""
        if self._waiting or not self._has_room():
            turn = asyncio.get_running_loop().create_future()
            self._waiting.append(turn)
            try:
                await turn
            except asyncio.CancelledError:
                if not turn.cancelled():
                    self.leave()
                raise
        else:
            self._active += 1
        try:
            while (wait := max(self._paused_until, self._last_answer + self.delay) - monotonic()) > 0:
                await asyncio.sleep(wait)
        except asyncio.CancelledError:
            self.leave()
            raise

    def leave(self) -> None:
        self._active -= 1
        while self._waiting and self._has_room():
            turn = self._waiting.popleft()
            if not turn.cancelled():
                self._active += 1
                turn.set_result(None)

    def _has_room(self) -> bool:
        # With a delay, requests go one by one: only then does the host see the pause, whoever sends them.
        return self._active < (1 if self.delay else int(self._allowed))

    @property
    def closed(self) -> str | None:
        """Why nothing may be sent for now."""
        return self._closed_because if monotonic() < self._closed_until else None

    def observe(self, outcome: Outcome, back_off: float) -> None:
        self._last_answer = monotonic()
        self._silences = self._silences + 1 if outcome.retry and not outcome.status else 0
        if self._silences >= FAILURES_TO_GIVE_UP:
            self._close(GIVE_UP_SECONDS, f"the host has stopped answering ({outcome.error})")
        elif outcome.status in (429, 503):
            self._allowed = max(1.0, self._allowed / 2)
            wait = outcome.retry_after if outcome.retry_after is not None else back_off * (outcome.status == 429)
            if wait > LONGEST_WAIT:
                self._close(wait, f"the site asked for a pause of {wait:.0f} seconds ({outcome.error})")
            else:
                self._paused_until = max(self._paused_until, monotonic() + wait)
        elif not outcome.lost:
            self.successes += 1
            change = -1.0 if not outcome.rendered and self._is_slowing(outcome.seconds) else 1 / self._allowed
            self._allowed = min(max(1.0, self._allowed + change), self.concurrency)

    def _close(self, seconds: float, reason: str) -> None:
        self._closed_until, self._closed_because = monotonic() + seconds, reason

    def _is_slowing(self, seconds: float) -> bool:
        """The usual latency creeps up, so that a part of a site that is simply slower becomes the new normal."""
        self._latency = 0.8 * self._latency + 0.2 * seconds if self._latency else seconds
        self._usual_latency = min(self._latency, self._usual_latency * 1.02 + 0.001 if self._usual_latency else seconds)
        return seconds >= self._latency > max(3 * self._usual_latency, self._usual_latency + 0.25)
