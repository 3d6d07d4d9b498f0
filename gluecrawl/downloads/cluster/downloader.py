"""The downloader of a run that has workers fetch its pages."""

import asyncio

from msgspec.structs import replace

from gluecrawl.crawling.reading import PageReader
from gluecrawl.crawling.request import JobContext, Outcome, Request
from gluecrawl.downloads.cluster.cookies import CookieBook, SetCookie
from gluecrawl.downloads.cluster.link import ANY_LANE, BROWSER_LANE
from gluecrawl.downloads.cluster.producer import Producer
from gluecrawl.downloads.cluster.secrets import refuse_literal_secret
from gluecrawl.errors import OutageError
from gluecrawl.pages.urls import host_of


class RedisDownloader:
    # A ceiling. Below it the producer follows the workers' capacity, as they come and go.
    most_at_once = 1024
    is_watched = False

    def __init__(self, url: str, context: JobContext) -> None:
        refuse_literal_secret(context.options, context.origin)
        options = replace(context.options, redis=None, output=None, notify=())  # workers need none of these secrets
        self._reader = PageReader(replace(context, options=options))
        self._cookies = CookieBook()
        self._producer = Producer(url, self._reader.context, self._cookies)
        self._scripted_hosts: set[str] = set()

    def use(self, context: JobContext) -> None:
        """Only the config changes: the secrets stay with the hosts of the first context."""
        self._reader = PageReader(replace(self._reader.context, config=context.config))
        self._producer.announce(self._reader.context)

    def cookies(self) -> list[tuple[str, bytes]]:
        return self._cookies.all()

    def restore(self, cookies: list[tuple[str, bytes]]) -> None:
        self._cookies.note(list(map(SetCookie._make, cookies)))

    def can_render(self) -> bool:
        return any(worker.renders for worker in self._producer.workers)

    async def close(self) -> None:
        await self._producer.close()

    async def send(self, request: Request) -> Outcome:
        await self._producer.ready()
        host = host_of(request.url)
        wants_browser = host in self._scripted_hosts or self._reader.renders(request)
        outcome = await self._deliver(request, BROWSER_LANE if wants_browser and self.can_render() else ANY_LANE)
        if outcome.cause == "no browser" and self.can_render():  # another worker has one
            self._scripted_hosts.add(host)
            await asyncio.sleep(self._reader.options.delay)
            return await self._deliver(request, BROWSER_LANE)
        return outcome

    async def _deliver(self, request: Request, lane: str) -> Outcome:
        outcome = (await self._producer.deliver(request, lane)).outcome
        if isinstance(outcome, str):
            raise OutageError(outcome)
        return outcome
