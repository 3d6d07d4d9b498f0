"""The carrier of a run that has workers fetch its pages."""

import asyncio

from msgspec.structs import replace

from gluecrawl.crawling.reading import Reader
from gluecrawl.crawling.tasks import Brief, Outcome, Task
from gluecrawl.downloads.browser.finding import INSTALL
from gluecrawl.downloads.cluster.cookies import CookieBook
from gluecrawl.downloads.cluster.courier import Courier
from gluecrawl.downloads.cluster.link import ANY_LANE, BROWSER_LANE
from gluecrawl.downloads.cluster.secrets import refuse_literal_secret
from gluecrawl.errors import OutageError
from gluecrawl.jobs.scope import host_of


class RedisCarrier:
    # A ceiling. Below it the courier follows the workers' capacity, as they come and go.
    most_at_once = 1024

    def __init__(self, url: str, brief: Brief) -> None:
        refuse_literal_secret(brief.options, brief.origin)
        self._reader = Reader(replace(brief, options=replace(brief.options, redis=None)))
        self._cookies = CookieBook()
        self._courier = Courier(url, self._reader.brief, self._cookies)
        self._scripted_hosts: set[str] = set()

    def use(self, brief: Brief) -> None:
        """Only the config changes: the secrets stay with the hosts of the first brief."""
        self._reader = Reader(replace(self._reader.brief, config=brief.config))
        self._courier.announce(self._reader.brief)

    def can_render(self) -> bool:
        return any(worker.renders for worker in self._courier.workers)

    async def close(self) -> None:
        await self._courier.close()

    async def send(self, task: Task) -> Outcome:
        await self._courier.ready()
        host = host_of(task.fetch.url)
        wants_browser = host in self._scripted_hosts or self._reader.renders(task)
        outcome = await self._deliver(task, BROWSER_LANE if wants_browser and self.can_render() else ANY_LANE)
        if outcome.error and outcome.error.endswith(INSTALL) and self.can_render():  # that worker had no browser
            self._scripted_hosts.add(host)
            await asyncio.sleep(self._reader.options.delay)
            return await self._deliver(task, BROWSER_LANE)
        return outcome

    async def _deliver(self, task: Task, lane: str) -> Outcome:
        outcome = (await self._courier.deliver(task, lane)).outcome
        if isinstance(outcome, str):
            raise OutageError(outcome)
        return outcome
