"""A task's outcome by the cheapest way: from the mapper's samples, from the last run if unchanged, or fetched."""

import msgspec
from msgspec.structs import replace

from gluecrawl.crawling.plan import Plan
from gluecrawl.crawling.reading import page_of
from gluecrawl.crawling.tasks import Outcome, Reading, Task
from gluecrawl.crawling.visitor import Visitor, home_of
from gluecrawl.pages.fetch import Fetch
from gluecrawl.store import readings

decode_reading = msgspec.msgpack.Decoder(Reading).decode


class Getter:
    def __init__(self, plan: Plan, visitor: Visitor, samples: dict[Fetch, Outcome]) -> None:
        self.plan = plan
        self.visitor = visitor
        self._samples = samples
        self._earlier = plan.comparable_run()
        self._sitemapped: dict[str, Task] = {}

    async def get(self, key: str, task: Task, retry: bool = True) -> Outcome:
        if not task.start and self.plan.has_given(key):
            return Outcome(task.fetch.url, skipped="")
        outcome = self._from_sample(task) or await self._fetch(key, task, retry)
        if task.start and self.plan.options.sitemap and outcome.reading and not outcome.skipped:
            await self._add_sitemaps(task, outcome, outcome.reading)
        return outcome

    def _from_sample(self, task: Task) -> Outcome | None:
        outcome = self._samples.pop(task.fetch, None) if self._samples else None
        if not (outcome and outcome.reading and outcome.reading.sample) or outcome.rendered:
            return None
        if self.plan.reader.renders(task) or not self.plan.may_land(task, outcome.url):
            return None
        page, outcome = page_of(outcome.reading.sample), replace(outcome, reading=None)
        self.plan.reader.read_page(task, outcome, page)
        return outcome if outcome.reading and not outcome.reading.shell else None

    async def _fetch(self, key: str, task: Task, retry: bool) -> Outcome:
        def allows(url: str) -> bool:
            return self.plan.may_land(task, url)

        if task.role == "listing":
            task = replace(task, room=self.plan.room)
        earlier = self._earlier
        if earlier and (validators := readings.validators(self.plan.db, earlier, key)):
            etag, modified = validators
            outcome = await self.visitor.visit(replace(task, etag=etag, modified=modified), allows, retry)
            if outcome.status != 304:
                return outcome
            if kept := readings.recall(self.plan.db, earlier, key):
                reading = decode_reading(kept.reading)
                if kept.item:
                    record = msgspec.json.decode(kept.item) | {"url": outcome.url, "depth": task.depth}
                    reading.record, reading.links = msgspec.json.encode(record), record["links"]
                return replace(outcome, status=kept.status, reading=reading, etag=etag, modified=modified)
        return await self.visitor.visit(task, allows, retry)

    async def _add_sitemaps(self, task: Task, outcome: Outcome, reading: Reading) -> None:
        """A sitemap's addresses count as links on the start page."""
        from gluecrawl.crawling.sitemaps import sitemap_urls

        if self._sitemapped.setdefault(home_of(outcome.url), task) is task:
            reading.links = reading.links + await sitemap_urls(self.visitor, outcome, self.plan.progress)
            outcome.etag = outcome.modified = None  # these links must not be kept as the page's own
