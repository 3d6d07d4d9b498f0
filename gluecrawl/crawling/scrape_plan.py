"""A scrape: listing pages by their pager, and each row's detail page."""

from itertools import compress

from msgspec.structs import replace

from gluecrawl.crawling.plan import Plan
from gluecrawl.crawling.reading import digest
from gluecrawl.crawling.request import Outcome, Reading, Request, Role
from gluecrawl.extract.paging import guesses_end, predict
from gluecrawl.pages.fetch import Fetch
from gluecrawl.pages.urls import split
from gluecrawl.pages.walls import LOGIN_WALL
from gluecrawl.store import items

PREVIEW_ROWS = 10
BLIND_GUESSES = 4  # the most requests that are wasted past the last page, where the site gives no count
EXPLORED_PER_LISTING = 20


class ScrapePlan(Plan):
    preview = False
    _guesses: tuple[Request, ...] = ()
    _guessed_to = 0
    _last_rows: frozenset[str] = frozenset()
    _last_page: int | None = None

    @property
    def room(self) -> int:
        # Pages without rows do not count towards the limit, but the search for listings must end too.
        searched_out = self.progress.explored >= EXPLORED_PER_LISTING * max(self.limit, 100)
        return 0 if searched_out else super().room

    def start_request(self, url: str) -> Request:
        return Request.of(
            self.reader.config.first_fetch(url), "listing", start=True, trusted=self.job.origin == "local"
        )

    def may_land(self, request: Request, url: str) -> bool:
        if request.start:
            return True
        return not self.scope.excludes(url) if request.paged or request.role == "detail" else self.scope.allows(url)

    def expected_pages(self) -> int:
        listings = min(self._last_page or self.run.page_count + 1, self.limit)
        return max(len(self.frontier), len(self.frontier) * listings // (self.run.page_count + 1))

    def take_guesses(self) -> list[Request]:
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
                others = {self.frontier.find(self.key(Request(landed, role=role, paged=True))) for role in roles}
                if others - {None, visit} or split(landed)[1:] == ("/", ""):
                    outcome = Outcome(asked, 302, error=f"it redirects to {landed}, which is not its own page")
                    self.frontier.settle(visit, "gone", asked, outcome.status, outcome.error)
                    self.progress.absent_details.add(outcome)
                    self.run.detail_count -= 1
            self.save()

    def _record(self, request: Request, outcome: Outcome) -> None:
        reading = outcome.reading
        if reading is None:
            self._record_unread(request, outcome)
        elif request.role == "detail":
            self._settle(request, outcome, "read", cells=reading.items[0])
            self.run.detail_count += 1
            self._count(request, outcome, reading)
        elif self._has_given_way(request, outcome, reading):
            error = f"it now redirects to {outcome.url}, which has other rows"
            self._record_unread(request, Outcome(request.url, 302, error=error, lost=True))
        elif self._is_new(request, outcome) and (not reading.digest or self.frontier.claim(reading.digest)):
            self._record_listing(request, outcome, reading)
        else:
            self._record_repeat(request, outcome, reading)

    def _record_unread(self, request: Request, outcome: Outcome) -> None:
        progress = self.progress
        if request.paged and outcome.status in (400, 404, 416) and guesses_end(self.reader.config.pager):
            self._settle(request, outcome, "skipped")  # nothing said that this page exists
            return
        self._settle_unread(request, outcome)
        if outcome.skipped == "":
            return
        if request.role == "detail":
            (progress.lost_details if outcome.lost else progress.absent_details).add(outcome)
        elif (
            request.start
            or request.paged
            or self._was_read(request)
            or (outcome.lost and not _is_members_only(outcome))
        ):
            progress.missing_listings.add(outcome)

    def _has_given_way(self, request: Request, outcome: Outcome, reading: Reading) -> bool:
        """A listing that is withdrawn often redirects to the page above it, which shows other rows of the same look."""
        if not (request.start and self.earlier and _is_above(outcome.url, request.url)):
            return False
        before = self.earlier.read_at(request.key)
        return before not in (None, outcome.url) and not self.earlier.had_most_of(reading.items)

    def _record_repeat(self, request: Request, outcome: Outcome, reading: Reading) -> None:
        """A page that was read before gives no rows. Its pager still counts if it was the same page by another name."""
        next = None if request.paged else self._add_next(request, outcome, reading)
        self._settle(request, outcome, "skipped", next)
        if request.paged:
            self._record_dead_end(request, outcome, "it repeats an earlier page")

    def _record_dead_end(self, request: Request, outcome: Outcome, reason: str) -> None:
        if not guesses_end(self.reader.config.pager):
            self.progress.dead_ends.add(replace(outcome, url=request.url), reason)

    def _record_listing(self, request: Request, outcome: Outcome, reading: Reading) -> None:
        self._count(request, outcome, reading)
        self._settle(
            request, outcome, "read" if reading.profile else "skipped", self._add_next(request, outcome, reading)
        )
        if reading.profile is None:
            self.progress.explored += 1
        else:
            self.run.page_count += 1
            self._last_page = reading.last_page
            self._stage(request, outcome, reading)
            self.run.page_count += reading.loads
            self._check_whole(request, outcome, reading)
            self._guess(request, outcome, reading)
        self._follow_links(request, outcome, reading.links, "listing")

    def _check_whole(self, request: Request, outcome: Outcome, reading: Reading) -> None:
        progress = self.progress
        progress.pages_close |= reading.closed
        usually_closed = progress.pages_close or bool(self.earlier and self.earlier.progress.pages_close)
        if reading.unfinished:
            progress.missing_listings.add(outcome, reading.unfinished)
        elif not reading.items and request.paged:
            self._record_dead_end(request, outcome, "it has no rows")
        elif reading.items and usually_closed and not (reading.closed or reading.next):
            self._record_dead_end(request, outcome, "its HTML breaks off")

    def _count(self, request: Request, outcome: Outcome, reading: Reading) -> None:
        self._keep(request, outcome, reading)
        self.progress.shells += reading.shell
        self.progress.expansion_cut |= reading.cut_short
        if reading.profile:
            self.progress.profile.add(reading.profile)

    def _stage(self, request: Request, outcome: Outcome, reading: Reading) -> None:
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
            self.progress.overlap += len(distinct & self._last_rows) if request.paged else 0
            self._last_rows = frozenset(distinct)
        items.stage(self.db, self.run, request.id, rows, [self._add_detail(request, outcome, url) for url in urls])

    def _add_detail(self, request: Request, outcome: Outcome, url: str | None) -> int | None:
        if url is None:
            return None
        if self.scope.excludes(url):
            self.progress.skip("excluded, so their rows lack detail cells")
            return None
        return self._add(Request(url, role="detail", depth=request.depth, trusted=outcome.private), request.id)

    def _add_next(self, request: Request, outcome: Outcome, reading: Reading) -> int | None:
        if reading.next is None:
            return None
        if self.scope.excludes(reading.next.url):
            self.progress.skip("excluded, which ended the pagination")
            return None
        return self._add(self._paged_request(request, outcome, reading.next), request.id)

    def _paged_request(self, request: Request, outcome: Outcome, fetch: Fetch) -> Request:
        return Request.of(fetch, "listing", depth=request.depth, paged=True, trusted=outcome.private)

    def _guess(self, request: Request, outcome: Outcome, reading: Reading) -> None:
        """Pagination is a serial chain, unless the numbers of the coming pages can be told in advance."""
        read = self.run.page_count
        alone = len(self.job.target.urls) == 1 and not reading.links and not reading.detail_urls
        if not (alone and reading.next and request.paged) or self.options.delay or outcome.rendered:
            return
        ahead = reading.last_page - read - 1 if reading.last_page else min(read // 2 - 1, BLIND_GUESSES)
        ahead = min(ahead, self.options.concurrency - 1, self.room - 1)
        if ahead > 0 and read + ahead > self._guessed_to:
            fetches = predict(request.fetch, reading.next, ahead)[max(self._guessed_to - read, 0) :]
            requests = [
                self._paged_request(request, outcome, fetch) for fetch in fetches if not self.scope.excludes(fetch.url)
            ]
            self._guesses += tuple(replace(guess, key=self.key(guess)) for guess in requests)
            self._guessed_to = read + ahead


def _is_members_only(outcome: Outcome) -> bool:
    """A home page links to accounts and baskets too. They are no listings."""
    return outcome.status == 401 or outcome.cause == LOGIN_WALL


def _is_above(landed: str, asked: str) -> bool:
    above, path = split(landed)[1].rstrip("/"), split(asked)[1].rstrip("/")
    return path.startswith(f"{above}/") and not split(landed)[2]
