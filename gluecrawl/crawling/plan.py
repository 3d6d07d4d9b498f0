"""What a crawl and a scrape have in common: a frontier, a scope, a page limit, and recording outcomes in order."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from gluecrawl.crawling.earlier import last_good
from gluecrawl.crawling.progress import Progress, load_progress
from gluecrawl.crawling.reading import Reader, digest
from gluecrawl.crawling.tasks import Brief, Outcome, Reading, Role, Task
from gluecrawl.crawling.visitor import LED_AWAY, home_of
from gluecrawl.environment import page_cap
from gluecrawl.exports.data import json_text
from gluecrawl.jobs.job import Job
from gluecrawl.jobs.options import DEFAULT_MAX_PAGES, Options
from gluecrawl.jobs.scope import Scope, host_of
from gluecrawl.pages.fetch import Fetch
from gluecrawl.pages.walls import LOGIN_WALL, is_login_address
from gluecrawl.store import readings
from gluecrawl.store.database import Database
from gluecrawl.store.frontier import Frontier, VisitState
from gluecrawl.store.runs import Run

MAX_REMEMBERED_LINKS = 100_000


class Visit(NamedTuple):
    id: int
    key: str
    task: Task
    outcome: Outcome


def brief_of(job: Job, options: Options, config: str | None = None) -> Brief:
    return Brief(job.origin, options, tuple({home_of(url): None for url in job.target.urls}), config)


class Plan(ABC):
    def __init__(self, db: Database, job: Job, run: Run, options: Options, config: str | None = None) -> None:
        self.db, self.job, self.run, self.options = db, job, run, options
        self.reader = Reader(brief_of(job, options, config))
        self.frontier = Frontier(db, run)
        self.progress = load_progress(db, run) or Progress()
        self.earlier = last_good(db, job, run)
        filters = job.filters if job.filters and job.filters.instructions == options.instructions else None
        self.scope = Scope(options, [*map(host_of, job.target.urls), *self.progress.landed_hosts], filters)
        asked = options.max_pages or DEFAULT_MAX_PAGES * len(job.target.urls)
        self.limit = min(asked, page_cap() or asked)
        self.capped = self.limit < asked
        self._judged_links: set[str] = set()  # spares the frontier the links that every page repeats

    @property
    def room(self) -> int:
        """How many more pages the limit allows. Detail pages are free."""
        return self.limit - self.run.page_count

    @abstractmethod
    def start_task(self, url: str) -> Task: ...

    @abstractmethod
    def may_land(self, task: Task, url: str) -> bool:
        """Whether a redirect may take this task there."""

    @abstractmethod
    def _record(self, visit: Visit) -> None: ...

    def expected_pages(self) -> int:
        """As far as can be told yet, for a progress bar."""
        return min(len(self.frontier), self.limit)

    def take_guesses(self) -> list[tuple[str, Task]]:
        return []

    def arrange(self) -> None:  # noqa: B027
        """Put what was read into its final form."""

    def seed(self) -> None:
        """A resumed run has its start pages already, and adds nothing."""
        with self.db.transaction():
            for url in self.job.target.urls:
                self._add(self.start_task(url))

    def record(self, visits: Iterable[Visit]) -> None:
        """Pages, their rows and their links are committed together, so a crash loses or doubles none of them."""
        with self.db.transaction():
            for visit in visits:
                self._record(self._unmasked(visit))
            self.save()

    def save(self) -> None:
        run = self.run
        self.db.execute(
            "UPDATE runs SET item_count = ?, page_count = ?, detail_count = ?, lost_count = ?, progress = ? "
            "WHERE number = ?",
            (run.item_count, run.page_count, run.detail_count, run.lost_count, json_text(self.progress), run.number),
        )

    def comparable_run(self) -> Run | None:
        """The last good run, if it would have read an unchanged page just as this one does."""
        earlier = self.earlier
        if earlier is None or self.options.fresh or self.progress.healed:
            return None
        then, now = (
            (earlier.run.config_version, earlier.progress.release),
            (self.run.config_version, self.progress.release),
        )
        return earlier.run if then == now else None

    def key(self, task: Task) -> str:
        fetch = task.fetch
        found_by_link = task.role == "page" or (task.role == "listing" and not task.start and not task.paged)
        key = self.scope.key(fetch.url, whole_query=not found_by_link)
        return ("detail " if task.role == "detail" else "") + key + (f" {digest(fetch.body)}" if fetch.body else "")

    def has_given(self, key: str) -> bool:
        """Whether a redirect has already led to this page."""
        return self.progress.redirected and self.frontier.is_claimed(key)

    def _was_read(self, visit: Visit) -> bool:
        return bool(self.earlier and self.earlier.read_at(visit.key))

    def _unmasked(self, visit: Visit) -> Visit:
        """A redirect out of scope can hide a wall or an outage. A lost page goes by the address that was linked."""
        url, outcome = visit.task.fetch.url, visit.outcome
        if outcome.skipped == LED_AWAY and outcome.location:
            walled = is_login_address(outcome.location) and not is_login_address(url)
            if walled or (outcome.status not in (301, 308) and self._was_read(visit)):
                error = f"it redirects to {LOGIN_WALL if walled else outcome.location}"
                outcome = Outcome(url, outcome.status, error=error, cause=LOGIN_WALL if walled else None, lost=True)
        return visit._replace(outcome=replace(outcome, url=url)) if outcome.lost else visit

    def _add(self, task: Task, parent: int | None = None) -> int:
        return self.frontier.add(self.key(task), task.role, json_text(task), parent)

    def _is_new(self, visit: Visit) -> bool:
        """Claim the page's address, or the one where it landed."""
        key, task, url = visit.key, visit.task, visit.outcome.url
        if url != task.fetch.url and task.fetch.method == "GET":
            key = self.key(replace(task, fetch=Fetch(url)))
            self.progress.redirected = True
        if task.start and (host := host_of(url)) not in self.scope.hosts:
            self.scope.hosts.add(host)
            self.progress.landed_hosts.append(host)
            self._judged_links.clear()
        return self.frontier.claim(key)

    def _follow_links(self, visit: Visit, links: list[str], role: Role) -> None:
        depth = visit.task.depth + 1
        too_deep = depth > self.options.max_depth
        if too_deep and self.progress.depth_cut:
            return
        if len(self._judged_links) > MAX_REMEMBERED_LINKS:
            self._judged_links.clear()
        for link in [link for link in links if link not in self._judged_links]:
            if self.scope.allows(link):
                task = Task(Fetch(self.scope.tidy(link)), role, depth, trusted=visit.outcome.private)
                if not too_deep:
                    self._add(task, visit.id)
                elif self.frontier.find(self.key(task)) is None:
                    self.progress.depth_cut = True
                    return
                else:
                    continue
            self._judged_links.add(link)

    def _settle(self, visit: Visit, state: VisitState, next: int | None = None, cells: str | None = None) -> None:
        outcome = visit.outcome
        self.frontier.settle(
            visit.id, state, outcome.url, outcome.status, outcome.error or outcome.skipped, next, cells
        )

    def _settle_unread(self, visit: Visit) -> None:
        outcome, progress = visit.outcome, self.progress
        self._settle(visit, "skipped" if outcome.error is None else "lost" if outcome.lost else "gone")
        if outcome.lost:
            self.run.lost_count += 1
            progress.lost.add(outcome)
        if outcome.skipped:
            progress.skip(outcome.skipped)
        progress.gone += bool(outcome.error) and not outcome.lost
        if visit.task.start:
            progress.unread_starts.add(outcome)

    def _keep(self, visit: Visit, reading: Reading, item: int | None = None) -> None:
        outcome = visit.outcome
        if (outcome.etag or outcome.modified) and not outcome.rendered and visit.task.fetch.method == "GET":
            readings.keep(self.db, visit.id, outcome.etag, outcome.modified, msgspec.msgpack.encode(reading), item)
