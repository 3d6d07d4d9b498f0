"""A job being worked on: its lease, its run, the way to fetch for it, and the loop that reads its pages."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import Literal, Protocol

from msgspec import Struct
from msgspec.structs import replace

from gluecrawl.crawling.crawl_plan import CrawlPlan
from gluecrawl.crawling.fetcher import Fetcher
from gluecrawl.crawling.plan import Plan
from gluecrawl.crawling.progress import load_progress
from gluecrawl.crawling.request import Answered, JobContext, Outcome, Request
from gluecrawl.crawling.scheduler import Scheduler
from gluecrawl.crawling.second_looks import has_moved, look_again
from gluecrawl.environment import page_cap
from gluecrawl.errors import UsageError
from gluecrawl.jobs.inputs import check_inputs, start_urls
from gluecrawl.jobs.spec import RunSpec
from gluecrawl.pages.fetch import Fetch
from gluecrawl.pages.urls import host_of
from gluecrawl.store import configs, jobs, lifecycle, runs
from gluecrawl.store.database import Database
from gluecrawl.store.runs import Run

RESUMED = "Resumed an interrupted run."
Phase = Literal["Starting", "Mapping", "Reading", "Healing", "Finishing"]
AfterBatch = Callable[[Plan, list[Answered]], Awaitable[None]]


class Downloader(Protocol):
    """Sends one request and reads its answer: here through Scrapy, or elsewhere through workers."""

    most_at_once: int

    @property
    def is_watched(self) -> bool:
        """Whether the user's code sees each request and response, so that each page has to be fetched whole."""

    def use(self, context: JobContext) -> None: ...
    def cookies(self) -> list[tuple[str, bytes]]:
        """The Set-Cookie headers that are in force, each with its address."""

    def restore(self, cookies: list[tuple[str, bytes]]) -> None: ...
    def can_render(self) -> bool: ...
    async def send(self, request: Request) -> Outcome: ...
    async def close(self) -> None: ...


class Limits(Struct, frozen=True):
    """Those of Scrapy's settings that no option stands for. 0 is no limit."""

    depth: int = 0  # the turns of a pager
    items: int = 0
    errors: int = 0
    seconds: float = 0
    pages_without_item: int = 0
    seconds_without_item: float = 0


class Session:
    def __init__(self, db: Database, spec: RunSpec, downloader: Downloader, limits: Limits) -> None:
        """Takes the job's lease, or raises BusyError."""
        self.db, self.spec, self.options = db, spec, spec.options
        self.downloader, self.limits = downloader, limits
        job = jobs.get(db, spec.job_id)
        if spec.options.inputs or job.options.inputs:
            check_inputs(job.target.urls, spec.options.inputs)
            self.options = replace(spec.options, allow_empty=True)  # a search may find nothing
        self._lease = lifecycle.take_lease(db, job)
        self.job = jobs.get(db, spec.job_id)  # as the run before ours left it
        if spec.urls or self.options.inputs:
            urls = spec.urls or start_urls(self.job.target.urls, self.options.inputs)
            self.job.target = replace(self.job.target, urls=urls)
        self.fetcher = Fetcher(downloader.send, self.options, downloader.most_at_once)
        self.samples: dict[Fetch, Outcome] = {}
        self.notes: list[str] = []
        self.phase: Phase = "Starting"
        self.run: Run | None = None  # an action has none
        self.plan: Plan | None = None  # the latest: a heal makes another
        self._config: str | None = None
        self._pages_read = 0
        self._may_repeat = True
        self._opened = asyncio.get_running_loop().time()

    def begin(self, resume: bool = True) -> Run:
        self.run = run = lifecycle.begin(self.db, self.job, self.options, self.spec.run_id, self.spec.preview)
        self._may_repeat = resume  # code that sees each page once would not know a page that is read again
        if run.page_count and resume:
            self.notes.append(RESUMED)
            self.downloader.restore(progress.cookies if (progress := load_progress(self.db, run)) else [])
        elif not resume:
            runs.clear(self.db, run)
        return run

    @property
    def has_spider_middlewares(self) -> bool:
        return not self._may_repeat

    @contextmanager
    def narrowed(self, urls: tuple[str, ...], config: str | None = None, pages_read: int = 0) -> Iterator[None]:
        """As if the job had only these start URLs, and this config. `pages_read` counts against the operator's cap."""
        target = self.job.target
        self.job.target, self._config, self._pages_read = replace(target, urls=urls), config, pages_read
        try:
            yield
        finally:
            self.job.target, self._config, self._pages_read = target, None, 0

    def site_name(self, urls: tuple[str, ...]) -> str:
        """For some of the start URLs: their host, unless others are on that too."""
        host, own = host_of(urls[0]), set(urls)
        return urls[0] if any(host_of(url) == host for url in self.job.target.urls if url not in own) else host

    def new_plan(self, run: Run, config: str | None = None) -> Plan:
        """With the job's config unless given another, or resuming a run that was trying one."""
        if self.job.kind == "crawl":
            self.plan = CrawlPlan(self.db, self.job, run, self.options)
        else:
            self.plan = self._scrape_plan(run, config)
        self.downloader.use(self.plan.reader.context)
        return self.plan

    async def resumed_plan(self, run: Run) -> Plan:
        """One that goes on where an interrupted run stopped, unless a listing has moved since."""
        plan = self.new_plan(run)
        is_resumed = run.page_count and self.job.kind == "scrape"
        if not (is_resumed and await has_moved(plan, Scheduler(plan, self.fetcher, {}, shortcuts=False))):
            return plan
        self.notes[self.notes.index(RESUMED)] = (
            "The listing has moved since the run was interrupted, so it began again."
        )
        runs.clear(self.db, run)
        return self.new_plan(run)

    async def read(self, plan: Plan, after_batch: AfterBatch, until: Callable[[], bool] = bool) -> None:
        """Fetch and record pages until none is left, a limit is reached or `until` says so."""
        self.phase = "Reading"
        plan.seed()
        scheduler = Scheduler(plan, self.fetcher, self.samples, shortcuts=not self.downloader.is_watched)
        limits, run, barren, clock = self.limits, plan.run, 0, asyncio.timeout(None)
        try:
            async with clock:
                setting = self._wind(clock)
                async for batch in scheduler.batches(run_on=limits == Limits()):  # a limit is checked by batch
                    before = run.item_count + run.detail_count
                    plan.progress.cookies = self.downloader.cookies()
                    pages = plan.record(batch)
                    await after_batch(plan, pages)
                    barren = 0 if run.item_count + run.detail_count > before else barren + len(pages)
                    if limits.seconds_without_item and not barren:
                        setting = self._wind(clock)
                    if 0 < limits.items <= run.item_count and plan.room > 0:
                        plan.limit_to(run.page_count)  # the rows in hand still get their detail pages
                    if 0 < limits.errors <= run.lost_count:
                        plan.stopped = "CLOSESPIDER_ERRORCOUNT"
                    elif 0 < limits.pages_without_item <= barren:
                        plan.stopped = "CLOSESPIDER_PAGECOUNT_NO_ITEM"
                    if plan.stopped or until():
                        break
                else:
                    await look_again(plan, scheduler)
        except TimeoutError:
            if not clock.expired():
                raise
            plan.stopped = setting
        finally:
            scheduler.close()

    async def close(self) -> None:
        self.fetcher.close()
        await self.downloader.close()
        self._lease.close()

    def _wind(self, clock: asyncio.Timeout) -> str | None:
        """Set the clock to the nearer of the time limits, and name its setting."""
        ends = []
        if self.limits.seconds:
            ends.append((self._opened + self.limits.seconds, "CLOSESPIDER_TIMEOUT"))
        if self.limits.seconds_without_item:
            now = asyncio.get_running_loop().time()
            ends.append((now + self.limits.seconds_without_item, "CLOSESPIDER_TIMEOUT_NO_ITEM"))
        end, setting = min(ends) if ends else (None, None)
        if not clock.expired():
            clock.reschedule(end)
        return setting

    def _scrape_plan(self, run: Run, config: str | None) -> Plan:
        from gluecrawl.crawling.scrape_plan import ScrapePlan
        from gluecrawl.crawling.search_plan import SearchPlan
        from gluecrawl.extract.config import load_config

        db, job, progress = self.db, self.job, load_progress(self.db, run)
        config = config or (progress.healed.config if progress and progress.healed else None)
        config = config or self._config or configs.get(db, job).config
        kind: type[ScrapePlan] = SearchPlan if self.options.inputs else ScrapePlan
        if load_config(config).children:
            from gluecrawl.crawling.child_plan import ChildPlan, ChildSearchPlan

            kind = ChildSearchPlan if self.options.inputs else ChildPlan
        plan = kind(db, job, run, self.options, config)
        if self._pages_read and (cap := page_cap()) and cap - self._pages_read < plan.limit:
            plan.limit, plan.capped = max(cap - self._pages_read, 0), True
        if plan.reader.config.endpoint and self.spec.urls:
            raise UsageError("This job reads a JSON endpoint of its own start URL. Make a new job for other URLs.")
        plan.may_guess = not self.downloader.is_watched
        plan.preview, plan.may_repeat = self.spec.preview, self._may_repeat
        plan.skips_known = self.options.only_new and plan.may_repeat and type(plan) in (ScrapePlan, SearchPlan)
        if self.limits.depth and not plan.reader.config.follow_links:
            plan.limit_to((self.limits.depth + 1) * len(job.target.urls))
        columns = [(column.name, column.type) for column in plan.reader.config.output_columns]
        runs.update(db, run, columns=columns, config_version=job.config_version)
        return plan
