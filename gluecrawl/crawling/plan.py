"""What a crawl and a scrape have in common: a frontier, a scope, a page limit, and recording outcomes in order."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from contextlib import suppress

import msgspec
from msgspec.structs import replace

from gluecrawl.crawling.digests import digest
from gluecrawl.crawling.earlier import last_good
from gluecrawl.crawling.progress import READINGS, Progress, load_progress
from gluecrawl.crawling.reading import PageReader
from gluecrawl.crawling.request import Answered, JobContext, Outcome, Reading, Request, Role
from gluecrawl.environment import page_cap
from gluecrawl.errors import UsageError
from gluecrawl.exports.data import json_text, named_columns
from gluecrawl.health.findings import Finding
from gluecrawl.health.trail import Trail
from gluecrawl.jobs.inputs import start_urls
from gluecrawl.jobs.job import Job
from gluecrawl.jobs.options import DEFAULT_MAX_PAGES, Options
from gluecrawl.jobs.scope import Scope
from gluecrawl.pages.urls import home_of, host_of
from gluecrawl.pages.walls import LOGIN_WALL, is_login_address
from gluecrawl.store import readings
from gluecrawl.store.database import Database
from gluecrawl.store.frontier import Frontier, VisitState
from gluecrawl.store.runs import Run

MAX_REMEMBERED_LINKS = 100_000


def context_of(job: Job, options: Options, config: str | None = None) -> JobContext:
    homes = tuple({home_of(url): None for url in start_urls(job.target.urls, job.options.inputs)})
    return JobContext(job.origin, replace(options, inputs=()), homes, config)


class Plan(ABC):
    may_guess = True  # whether a page may be asked for only to check the others

    def __init__(self, db: Database, job: Job, run: Run, options: Options, config: str | None = None) -> None:
        self.db, self.job, self.run, self.options = db, job, run, options
        self.reader = PageReader(context_of(job, options, config))
        self.frontier = Frontier(db, run)
        self.progress = load_progress(db, run) or Progress(readings=READINGS)
        self.earlier = last_good(db, job, run)
        filters = job.filters if job.filters and job.filters.instructions == options.instructions else None
        self.scope = Scope(options, [*map(host_of, job.target.urls), *self.progress.landed_hosts], filters)
        asked = options.max_pages or DEFAULT_MAX_PAGES * len(job.target.urls)
        self.limit = min(asked, page_cap() or asked)
        self.capped = self.limit < asked
        self.stopped: str | None = None  # the setting that ended the reading before its end
        self._judged_links: set[str] = set()  # spares the frontier the links that every page repeats

    @property
    def room(self) -> int:
        """How many more pages the limit allows. Detail pages are free."""
        return self.limit - self.run.page_count

    @property
    def typed_key(self) -> list[str]:
        """The columns that --key names. None if one is not the config's, but is added later."""
        with suppress(UsageError):
            return named_columns(self.options.key, [column.name for column in self.reader.config.columns])
        return []

    @abstractmethod
    def start_request(self, url: str) -> Request: ...

    @abstractmethod
    def may_land(self, request: Request, url: str) -> bool:
        """Whether a redirect may take this request there."""

    @abstractmethod
    def _record(self, request: Request, outcome: Outcome) -> None: ...

    def expected_pages(self) -> int:
        """As far as can be told yet, for a progress bar."""
        return min(len(self.frontier), self.limit)

    def take_guesses(self) -> list[Request]:
        return []

    def faults(self) -> Iterable[Finding]:
        """Those that only this kind of plan can see."""
        return ()

    def arrange(self) -> None:  # noqa: B027
        """Put what was read into its final form."""

    def recall(self, trail: Trail, reading: Reading) -> None:  # noqa: B027
        """Take up a listing at the last page that an interrupted run read."""

    def seed(self) -> None:
        """A resumed run has its start pages already, and adds nothing."""
        with self.db.transaction():
            for url in self.job.target.urls:
                self._add(self.start_request(url))

    def record(self, pages: Iterable[Answered]) -> list[Answered]:
        """Pages, their rows and their links are committed together, so a crash loses or doubles none of them."""
        recorded = []
        with self.db.transaction():
            for request, outcome in pages:
                self._record(request, self._unmasked(request, outcome))
                recorded.append((request, outcome))
            self.save()
        return recorded

    def limit_to(self, pages: int) -> None:
        """Lower the page limit, as if the user had given that one."""
        if pages <= self.limit:
            self.options, self.limit, self.capped = replace(self.options, max_pages=pages), pages, False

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
            (earlier.run.config_version, earlier.progress.release, earlier.progress.readings),
            (self.run.config_version, self.progress.release, READINGS),
        )
        return earlier.run if then == now else None

    def key(self, request: Request) -> str:
        found_by_link = request.role == "page" or (
            request.role == "listing" and not request.start and not request.paged
        )
        key = self.scope.key(request.url, whole_query=not found_by_link)
        key += f" lap {request.lap}" if request.lap else ""
        return (
            ("detail " if request.role == "detail" else "") + key + (f" {digest(request.body)}" if request.body else "")
        )

    def has_given(self, key: str) -> bool:
        """Whether a redirect has already led to this page."""
        return self.progress.redirected and self.frontier.is_claimed(key)

    def _was_read(self, request: Request) -> bool:
        return bool(self.earlier and self.earlier.read_at(request.key))

    def _unmasked(self, request: Request, outcome: Outcome) -> Outcome:
        """A redirect out of scope can hide a wall or an outage. A lost page goes by the address that was linked."""
        url = request.url
        if outcome.skipped and outcome.location:
            walled = is_login_address(outcome.location) and not is_login_address(url)
            if walled or (outcome.status not in (301, 308) and self._was_read(request)):
                error = f"it redirects to {LOGIN_WALL if walled else outcome.location}"
                outcome = Outcome(url, outcome.status, error=error, cause=LOGIN_WALL if walled else None, lost=True)
        return replace(outcome, url=url) if outcome.lost else outcome

    def _add(self, request: Request, parent: int | None = None) -> int:
        return self.frontier.add(self.key(request), request.role, json_text(request), parent)

    def _is_new(self, request: Request, outcome: Outcome) -> bool:
        """Claim the page's address, or the one where it landed."""
        key, url = request.key, outcome.url
        if url != request.url and request.method == "GET":
            key = self.key(request.to(url))
            self.progress.redirected = True
        if request.start and (host := host_of(url)) not in self.scope.hosts:
            self.scope.hosts.add(host)
            self.progress.landed_hosts.append(host)
            self._judged_links.clear()
        return self.frontier.claim(key)

    def _follow_links(self, request: Request, outcome: Outcome, links: list[str], role: Role) -> None:
        depth = request.depth + 1
        too_deep = depth > self.options.max_depth
        if too_deep and self.progress.depth_cut:
            return
        if len(self._judged_links) > MAX_REMEMBERED_LINKS:
            self._judged_links.clear()
        for link in [link for link in links if link not in self._judged_links]:
            if self.scope.allows(link):
                linked = Request(self.scope.tidy(link), role=role, depth=depth, trusted=outcome.private)
                if not too_deep:
                    self._add(linked, request.id)
                elif self.frontier.find(self.key(linked)) is None:
                    self.progress.depth_cut = True
                    return
                else:
                    continue
            self._judged_links.add(link)

    def _settle(
        self,
        request: Request,
        outcome: Outcome,
        state: VisitState,
        next: int | None = None,
        cells: str | None = None,
        shows: str | None = None,
    ) -> None:
        self.frontier.settle(
            request.id, state, outcome.url, outcome.status, outcome.error or outcome.skipped, next, cells, shows
        )

    def _settle_unread(self, request: Request, outcome: Outcome) -> None:
        progress = self.progress
        self._settle(request, outcome, "skipped" if outcome.error is None else "lost" if outcome.lost else "gone")
        if outcome.lost:
            self.run.lost_count += 1
            progress.lost.add(outcome)
        if outcome.skipped:
            progress.skip(outcome.skipped)
        progress.gone += bool(outcome.error) and not outcome.lost
        if request.start and not request.trail:
            progress.unread_starts.add(outcome)

    def _keep(self, request: Request, outcome: Outcome, reading: Reading, item: int | None = None) -> None:
        if (outcome.etag or outcome.modified) and not outcome.rendered and request.method == "GET":
            readings.keep(self.db, request.id, outcome.etag, outcome.modified, msgspec.msgpack.encode(reading), item)
