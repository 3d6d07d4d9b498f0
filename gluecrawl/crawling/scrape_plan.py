"""A scrape: listing pages by their pager, and each row's detail page."""

from itertools import compress

from msgspec.structs import replace

from gluecrawl.crawling.plan import Plan, Visit
from gluecrawl.crawling.reading import digest
from gluecrawl.crawling.tasks import Outcome, Reading, Role, Task
from gluecrawl.extract.paging import guesses_end, predict
from gluecrawl.jobs.scope import split
from gluecrawl.pages.fetch import Fetch
from gluecrawl.pages.walls import LOGIN_WALL
from gluecrawl.store import items

PREVIEW_ROWS = 10
BLIND_GUESSES = 4  # the most requests that are wasted past the last page, where the site gives no count
EXPLORED_PER_LISTING = 20


class ScrapePlan(Plan):
    preview = False
    _guesses: tuple[tuple[str, Task], ...] = ()
    _guessed_to = 0
    _last_rows: frozenset[str] = frozenset()
    _last_page: int | None = None

    @property
    def room(self) -> int:
        # Pages without rows do not count towards the limit, but the search for listings must end too.
        searched_out = self.progress.explored >= EXPLORED_PER_LISTING * max(self.limit, 100)
        return 0 if searched_out else super().room

    def start_task(self, url: str) -> Task:
        return Task(self.reader.config.first_fetch(url), "listing", start=True, trusted=self.job.origin == "local")

    def may_land(self, task: Task, url: str) -> bool:
        if task.start:
            return True
        return not self.scope.excludes(url) if task.paged or task.role == "detail" else self.scope.allows(url)

    def expected_pages(self) -> int:
        listings = min(self._last_page or self.run.page_count + 1, self.limit)
        return max(len(self.frontier), len(self.frontier) * listings // (self.run.page_count + 1))

    def take_guesses(self) -> list[tuple[str, Task]]:
        guesses, self._guesses = self._guesses, ()
        return list(guesses)

    def arrange(self) -> None:
        """Join the detail pages, and put the rows in the site's order: each listing's pages follow one another."""
        if self.run.detail_count:
            self._drop_stand_ins()
            items.join_details(self.db, self.run)
        following = dict(self.frontier.listing_chains())
        continued = set(following.values())
        order: dict[int, None] = {}
        for first in sorted(following, key=lambda visit: visit in continued and visit != self.frontier.first + 1):
            visit: int | None = first
            while visit is not None and visit not in order:
                order[visit] = None
                visit = following.get(visit)
        if list(order) != list(following):
            items.reorder(self.db, self.run, list(order))

    def _drop_stand_ins(self) -> None:
        """A withdrawn record may redirect to another row's page, to a listing or to the home page."""
        with self.db.transaction():
            for visit, asked, landed in self.frontier.redirected_details():
                roles: tuple[Role, ...] = ("detail", "listing")
                others = {self.frontier.find(self.key(Task(Fetch(landed), role, paged=True))) for role in roles}
                if others - {None, visit} or split(landed)[1:] == ("/", ""):
                    outcome = Outcome(asked, 302, error=f"it redirects to {landed}, which is not its own page")
                    self.frontier.settle(visit, "gone", asked, outcome.status, outcome.error)
                    self.progress.absent_details.add(outcome)
                    self.run.detail_count -= 1
            self.save()

    def _record(self, visit: Visit) -> None:
        reading = visit.outcome.reading
        if reading is None:
            self._record_unread(visit)
        elif visit.task.role == "detail":
            self._settle(visit, "read", cells=reading.items[0])
            self.run.detail_count += 1
            self._count(visit, reading)
        elif self._has_given_way(visit, reading):
            error = f"it now redirects to {visit.outcome.url}, which has other rows"
            self._record_unread(visit._replace(outcome=Outcome(visit.task.fetch.url, 302, error=error, lost=True)))
        elif self._is_new(visit) and (not reading.digest or self.frontier.claim(reading.digest)):
            self._record_listing(visit, reading)
        else:
            self._record_repeat(visit, reading)

    def _record_unread(self, visit: Visit) -> None:
        task, outcome, progress = visit.task, visit.outcome, self.progress
        if task.paged and outcome.status in (400, 404, 416) and guesses_end(self.reader.config.pager):
            self._settle(visit, "skipped")  # nothing said that this page exists
            return
        self._settle_unread(visit)
        if outcome.skipped == "":
            return
        if task.role == "detail":
            (progress.lost_details if outcome.lost else progress.absent_details).add(outcome)
        elif task.start or task.paged or self._was_read(visit) or (outcome.lost and not _is_members_only(outcome)):
            progress.missing_listings.add(outcome)

    def _has_given_way(self, visit: Visit, reading: Reading) -> bool:
        """A listing that is withdrawn often redirects to the page above it, which shows other rows of the same look."""
        if not (visit.task.start and self.earlier and _is_above(visit.outcome.url, visit.task.fetch.url)):
            return False
        before = self.earlier.read_at(visit.key)
        return before not in (None, visit.outcome.url) and not self.earlier.had_most_of(reading.items)

    def _record_repeat(self, visit: Visit, reading: Reading) -> None:
        """A page that was read before gives no rows. Its pager still counts if it was the same page by another name."""
        next = None if visit.task.paged else self._add_next(visit, reading)
        self._settle(visit, "skipped", next)
        if visit.task.paged:
            self._record_dead_end(visit, "it repeats an earlier page")

    def _record_dead_end(self, visit: Visit, reason: str) -> None:
        if not guesses_end(self.reader.config.pager):
            self.progress.dead_ends.add(replace(visit.outcome, url=visit.task.fetch.url), reason)

    def _record_listing(self, visit: Visit, reading: Reading) -> None:
        self._count(visit, reading)
        self._settle(visit, "read" if reading.tally else "skipped", self._add_next(visit, reading))
        if reading.tally is None:
            self.progress.explored += 1
        else:
            self.run.page_count += 1
            self._last_page = reading.last_page
            self._stage(visit, reading)
            self.run.page_count += reading.loads
            self._check_whole(visit, reading)
            self._guess(visit, reading)
        self._follow_links(visit, reading.links, "listing")

    def _check_whole(self, visit: Visit, reading: Reading) -> None:
        progress = self.progress
        progress.pages_close |= reading.closed
        usually_closed = progress.pages_close or bool(self.earlier and self.earlier.progress.pages_close)
        if reading.unfinished:
            progress.missing_listings.add(visit.outcome, reading.unfinished)
        elif not reading.items and visit.task.paged:
            self._record_dead_end(visit, "it has no rows")
        elif reading.items and usually_closed and not (reading.closed or reading.next):
            self._record_dead_end(visit, "its HTML breaks off")

    def _count(self, visit: Visit, reading: Reading) -> None:
        self._keep(visit, reading)
        self.progress.shells += reading.shell
        self.progress.expansion_cut |= reading.cut_short
        if reading.tally:
            self.progress.tally.add(reading.tally)

    def _stage(self, visit: Visit, reading: Reading) -> None:
        rows, urls = reading.items, reading.detail_urls
        if self.preview:
            rows, urls = rows[:PREVIEW_ROWS], urls[:PREVIEW_ROWS]
        if self.reader.config.follow_links or self.options.sitemap:
            # Categories overlap, and one list comes in several sort orders.
            keys = [digest(row + str(urls[index : index + 1])) for index, row in enumerate(rows)]
            fresh = {key for key in set(keys) if self.frontier.claim(key)}
            kept = [key in fresh for key in keys]
            rows, urls = list(compress(rows, kept)), list(compress(urls, kept))
        elif len(distinct := set(rows)) == len(rows):
            self.progress.overlap += len(distinct & self._last_rows) if visit.task.paged else 0
            self._last_rows = frozenset(distinct)
        items.stage(self.db, self.run, visit.id, rows, [self._add_detail(visit, url) for url in urls])

    def _add_detail(self, visit: Visit, url: str | None) -> int | None:
        if url is None:
            return None
        if self.scope.excludes(url):
            self.progress.skip("excluded, so their rows lack detail cells")
            return None
        return self._add(Task(Fetch(url), "detail", visit.task.depth, trusted=visit.outcome.private), visit.id)

    def _add_next(self, visit: Visit, reading: Reading) -> int | None:
        if reading.next is None:
            return None
        if self.scope.excludes(reading.next.url):
            self.progress.skip("excluded, which ended the pagination")
            return None
        return self._add(self._paged_task(visit, reading.next), visit.id)

    def _paged_task(self, visit: Visit, fetch: Fetch) -> Task:
        return Task(fetch, "listing", visit.task.depth, paged=True, trusted=visit.outcome.private)

    def _guess(self, visit: Visit, reading: Reading) -> None:
        """Pagination is a serial chain, unless the numbers of the coming pages can be told in advance."""
        read = self.run.page_count
        alone = len(self.job.target.urls) == 1 and not reading.links and not reading.detail_urls
        if not (alone and reading.next and visit.task.paged) or self.options.delay or visit.outcome.rendered:
            return
        ahead = reading.last_page - read - 1 if reading.last_page else min(read // 2 - 1, BLIND_GUESSES)
        ahead = min(ahead, self.options.concurrency - 1, self.room - 1)
        if ahead > 0 and read + ahead > self._guessed_to:
            fetches = predict(visit.task.fetch, reading.next, ahead)[max(self._guessed_to - read, 0) :]
            tasks = [self._paged_task(visit, fetch) for fetch in fetches if not self.scope.excludes(fetch.url)]
            self._guesses += tuple((self.key(task), task) for task in tasks)
            self._guessed_to = read + ahead


def _is_members_only(outcome: Outcome) -> bool:
    """A home page links to accounts and baskets too. They are no listings."""
    return outcome.status == 401 or outcome.cause == LOGIN_WALL


def _is_above(landed: str, asked: str) -> bool:
    above, path = split(landed)[1].rstrip("/"), split(asked)[1].rstrip("/")
    return path.startswith(f"{above}/") and not split(landed)[2]
