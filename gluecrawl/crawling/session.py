"""One order being carried out: its job, lease and run, and the ways to fetch for them."""

from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass
from typing import Protocol

from msgspec.structs import replace

from gluecrawl.crawling.crawl_plan import CrawlPlan
from gluecrawl.crawling.dispatch import Dispatcher
from gluecrawl.crawling.getter import Getter
from gluecrawl.crawling.plan import Plan, Visit, brief_of
from gluecrawl.crawling.progress import load_progress
from gluecrawl.crawling.tasks import Brief, Outcome, Task
from gluecrawl.crawling.verdicts import Judgement, judge
from gluecrawl.crawling.visitor import Visitor
from gluecrawl.errors import UsageError
from gluecrawl.jobs.orders import Order
from gluecrawl.pages.fetch import Fetch
from gluecrawl.store import configs, jobs, lifecycle, runs
from gluecrawl.store.database import Database
from gluecrawl.store.runs import Run


class Carrier(Protocol):
    """Carries tasks out: here through Scrapy, or elsewhere through workers."""

    most_at_once: int

    def use(self, brief: Brief) -> None: ...
    def can_render(self) -> bool: ...
    async def send(self, task: Task) -> Outcome: ...
    async def close(self) -> None: ...


@dataclass
class Batch:
    """An item: pages that were read, in order, with their rows and links."""

    visits: list[Visit]


@dataclass
class Ending:
    """The last item of a run."""

    judgement: Judgement


class Session:
    run: Run
    plan: Plan
    judgement: Judgement  # once `batches` has run out

    def __init__(self, db: Database, order: Order, carrier: Callable[[Brief], Carrier]) -> None:
        self.db, self.order, self.options = db, order, order.options
        job = jobs.get(db, order.job_id)
        self.carrier = carrier(brief_of(job, self.options))
        self._lease = lifecycle.take_lease(db, job)
        self.job = jobs.get(db, job.id)  # as the run before ours left it
        if order.urls:
            self.job.target = replace(job.target, urls=order.urls)
        self.visitor = Visitor(self.carrier.send, self.options, self.carrier.most_at_once)
        self.samples: dict[Fetch, Outcome] = {}
        self.notes: list[str] = []
        self.phase = "Starting"
        self._dispatcher: Dispatcher | None = None

    def begin(self) -> None:
        self.run = lifecycle.begin(self.db, self.job, self.options, self.order.run_id, self.order.preview)
        if self.run.page_count:
            self.notes.append("Resumed an interrupted run.")

    def prepare(self, config: str | None = None) -> None:
        """Make the plan, with the job's config unless given another, or resuming a run that was trying one."""
        if self.job.kind == "crawl":
            self.plan = CrawlPlan(self.db, self.job, self.run, self.options)
        else:
            from gluecrawl.crawling.scrape_plan import ScrapePlan

            progress = load_progress(self.db, self.run)
            config = config or (progress.healed.config if progress and progress.healed else None)
            plan = ScrapePlan(
                self.db, self.job, self.run, self.options, config or configs.get(self.db, self.job).config
            )
            if plan.reader.config.endpoint and self.order.urls:
                raise UsageError("This job reads a JSON endpoint of its own start URL. Make a new job for other URLs.")
            plan.preview = self.order.preview
            columns = [(column.name, column.type) for column in plan.reader.config.columns]
            runs.update(self.db, self.run, columns=columns, config_version=self.job.config_version)
            self.plan = plan
        self.carrier.use(self.plan.reader.brief)

    async def batches(self) -> AsyncIterator[Batch]:
        self.phase = "Reading"
        self.plan.seed()
        getter = Getter(self.plan, self.visitor, self.samples)
        self._dispatcher = Dispatcher(self.plan, getter, self.carrier.most_at_once)
        async for visits in self._dispatcher.batches():
            yield Batch(visits)
        self.stop_fetching()
        self.phase = "Finishing"
        self.plan.arrange()
        self.judgement = judge(self.plan)

    def stop_fetching(self) -> None:
        if self._dispatcher:
            self._dispatcher.close()

    async def close(self) -> None:
        self.stop_fetching()
        self.visitor.close()
        await self.carrier.close()
        self._lease.close()
