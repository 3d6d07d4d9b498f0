"""Getting one page politely: robots.txt, the host's pace, retries and redirects.

All of it is decided here, in the process that owns the run, so it holds however many workers do the sending.
"""

import asyncio
import re
from collections import defaultdict
from collections.abc import Callable

from msgspec.structs import replace
from protego import Protego

from gluecrawl.crawling.politeness import LONGEST_WAIT, Host
from gluecrawl.crawling.request import Outcome, Request, Send
from gluecrawl.jobs.options import Options
from gluecrawl.pages.urls import home_of, host_of

MAX_REDIRECTS = 10
MAX_TRIES = 12
FIRST_BACK_OFF = 0.5
LONGEST_BACK_OFF = 30
MAX_ROBOTS_BYTES = 512 * 1024
_NAMED_ROBOT = re.compile(
    r"(?<![^\r\n])([ \t]*user[- ]?agent[ \t]*:[ \t]*)([\w-]+)(?:/[\w.]+)?(?=[ \t]*(?:[#\r\n]|$))", re.I
)
LED_AWAY = "redirected out of the job's scope"


class Fetcher:
    def __init__(self, send: Send, options: Options, most_at_once: int) -> None:
        self.send = send
        self.options = options
        self.most_at_once = most_at_once
        self.agent = options.user_agent or "Gluecrawl"
        self._hosts: defaultdict[str, Host] = defaultdict(lambda: Host(options.concurrency, options.delay))
        self.answered_privately: set[bool] = (
            set()
        )  # True once a private address has answered, False once a public one has
        self._slots = asyncio.Semaphore(most_at_once)
        self._robots: dict[str, asyncio.Task[Protego | Outcome]] = {}

    async def fetch(self, request: Request, allows: Callable[[str], bool] | None = None, retry: bool = True) -> Outcome:
        """`allows` says where a redirect may lead."""
        return await self._follow(request, allows, self.options.retries * retry, obey=not self.options.ignore_robots)

    async def robots(self, request: Request) -> Protego | Outcome:
        """The rules of the request's host, or the outcome that kept us from reading them."""
        home = home_of(request.url)
        if home not in self._robots:
            self._robots[home] = asyncio.create_task(self._read_robots(home, request.trusted))
        reading = self._robots[home]
        return reading.result() if reading.done() else await asyncio.shield(reading)

    def close(self) -> None:
        for reading in self._robots.values():
            reading.cancel()

    async def _follow(
        self, request: Request, allows: Callable[[str], bool] | None, retries: int, obey: bool
    ) -> Outcome:
        for hop in range(MAX_REDIRECTS + 1):
            if obey and (refusal := await self._refusal(request)):
                return refusal
            outcome = await self._try(request, retries)
            if outcome.location is None:
                if hop:  # the validators are those of another address than the one that is asked for
                    outcome.etag = outcome.modified = None
                return outcome
            if allows and not allows(outcome.location):
                return Outcome(request.url, outcome.status, skipped=LED_AWAY, location=outcome.location)
            same_site = host_of(outcome.location) == host_of(request.url)
            keeps_method = same_site and (outcome.status in (307, 308) or request.method == "GET")
            request = replace(request, url=outcome.location) if keeps_method else request.to(outcome.location)
            trusted = request.trusted and outcome.private
            request = replace(request, redirected=True, trusted=trusted, etag=None, modified=None)
        return Outcome(request.url, outcome.status, error=f"it redirects over {MAX_REDIRECTS} times", lost=True)

    async def _try(self, request: Request, retries: int) -> Outcome:
        host = self._hosts[host_of(request.url)]
        failures, successes = 0, host.successes
        for _ in range(MAX_TRIES):
            back_off = min(FIRST_BACK_OFF * 2**failures, LONGEST_BACK_OFF)
            outcome = await self._send_in_turn(request, host, back_off)
            # A rate limit that lets other pages through is a queue, not a failure.
            if not (retries and outcome.status == 429 and host.successes > successes):
                failures += 2 if outcome.seconds >= self.options.timeout else 1
            if not outcome.retry or failures > retries or host.closed:
                break
            successes = host.successes
            await asyncio.sleep(back_off)
        return outcome

    async def _send_in_turn(self, request: Request, host: Host, back_off: float) -> Outcome:
        await host.enter()
        try:
            if reason := host.closed:
                return Outcome(request.url, error=reason, lost=True)
            async with self._slots:
                outcome = await self.send(request)
            host.observe(outcome, back_off)
            if outcome.status:
                self.answered_privately.add(outcome.private)
            return outcome
        finally:
            host.leave()

    async def _refusal(self, request: Request) -> Outcome | None:
        rules = await self.robots(request)
        if isinstance(rules, Outcome):
            return replace(rules, url=request.url)
        if rules is NO_RULES or rules.can_fetch(request.url, self.agent):
            return None
        return Outcome(request.url, skipped="forbidden by robots.txt", cause="robots.txt")

    async def _read_robots(self, home: str, trusted: bool) -> Protego | Outcome:
        """As RFC 9309 has it: a 4xx means no rules, and a server that fails may have rules that we cannot see."""
        request = Request(f"{home}/robots.txt", role="file", trusted=trusted)
        outcome = await self._follow(request, None, self.options.retries, obey=False)
        if outcome.status >= 500 or outcome.status == 429:
            return Outcome(home, outcome.status, error=f"its robots.txt could not be read: {outcome.error}", lost=True)
        if outcome.error and not outcome.status:
            return outcome
        if outcome.reading is None:
            return NO_RULES
        text = outcome.reading.body[:MAX_ROBOTS_BYTES].decode("utf-8-sig", errors="replace")
        rules = Protego.parse(_NAMED_ROBOT.sub(self._whole_name, text))
        if not self.options.ignore_robots:
            delay = rules.crawl_delay(self.agent) or 0
            if delay > max(LONGEST_WAIT, self.options.delay):
                error = f"its robots.txt asks for {delay:,.0f} seconds between requests, which is over --delay"
                return Outcome(home, error=error, cause="robots.txt", lost=True)
            host = self._hosts[host_of(home)]
            host.delay = max(host.delay, delay)
        return rules

    def _whole_name(self, line: re.Match[str]) -> str:
        """Protego takes a group for ours if our name merely starts with the group's, and not if that has a version."""
        is_ours = re.search(rf"(?<![\w-]){re.escape(line[2])}(?![\w-])", self.agent, re.I)
        return line[1] + (line[2] if is_ours else "some-other-robot")


NO_RULES = Protego.parse("")
