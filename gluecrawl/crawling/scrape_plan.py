"""A scrape: listing pages by their pager, and each row's detail page."""

from functools import cached_property
from itertools import compress
from typing import TYPE_CHECKING, Any

from gluecrawl.crawling.details import drop_stand_ins
from gluecrawl.crawling.digests import digest
from gluecrawl.crawling.landings import wrong_landing
from gluecrawl.crawling.lookahead import Lookahead
from gluecrawl.crawling.loose_ends import note_end
from gluecrawl.crawling.plan import Plan
from gluecrawl.crawling.request import Outcome, Reading, Request
from gluecrawl.crawling.rereading import Rereading
from gluecrawl.exports.data import json_text
from gluecrawl.extract.paging import guesses_end, turns_at_the_end
from gluecrawl.extract.paging.addresses import positions
from gluecrawl.health.trail import Trail
from gluecrawl.pages.walls import LOGIN_WALL
from gluecrawl.store import items

if TYPE_CHECKING:
    from gluecrawl.crawling.known import KnownRows

PREVIEW_ROWS = 10
EXPLORED_PER_LISTING = 20


class ScrapePlan(Plan):
    preview = False
    may_repeat = True  # whether a listing may be read again
    skips_known = False
    _last_page: int | None = None

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        # Categories overlap, and one list comes in several sort orders.
        self._is_pooled = self.reader.config.follow_links or self.options.sitemap
        self._is_alone = len(self.job.target.urls) == 1 and not self._is_pooled
        self._laps, self._lookahead = Rereading(self, self._is_pooled), Lookahead(self)

    @property
    def room(self) -> int:
        # Pages without rows do not count towards the limit, but the search for listings must end too.
        searched_out = self.progress.explored >= EXPLORED_PER_LISTING * max(self.limit, 100)
        return 0 if searched_out else super().room

    @cached_property
    def _known(self) -> "KnownRows | None":
        if not (self.skips_known and (earlier := self.comparable_run())):
            return None
        from gluecrawl.crawling.known import KnownRows

        return KnownRows(self, earlier)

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

    def recall(self, trail: Trail, reading: Reading) -> None:
        if reading.tokens:
            self._laps.lap_of(trail).sift(reading.items, reading.tokens, reading.linked)

    def take_guesses(self) -> list[Request]:
        return self._lookahead.take()

    def arrange(self) -> None:
        """Join the detail pages, and put the rows in the site's order: each listing's pages follow one another."""
        if self.run.detail_count or self.progress.reused_details:
            drop_stand_ins(self)
            items.join_details(self.db, self.run)
        following = dict(self.frontier.listing_chains())
        continued = set(following.values())
        order: dict[int, None] = {}
        for first in sorted(following, key=lambda visit: visit in continued and visit != self.frontier.first + 1):
            visit: int | None = first
            while visit is not None and visit not in order:
                order[visit] = None
                visit = following.get(visit)
        if self.progress.superseded or list(order) != list(following):
            items.reorder(self.db, self.run, list(order))
        if self._known and self.progress.caught_up:
            self._known.carry_forward()

    def _record(self, request: Request, outcome: Outcome) -> None:
        reading = outcome.reading
        if reading is None:
            self._record_unread(request, outcome)
        elif request.role == "detail":
            self._settle(request, outcome, "read", None, reading.items[0], reading.shows and json_text(reading.shows))
            self.run.detail_count += 1
            self._count(request, outcome, reading)
            if reading.profile:
                self.progress.profile.add(reading.profile, request.url)
        elif error := wrong_landing(self, request, outcome.url, reading.items):
            self._record_unread(request, Outcome(request.url, 302, error=error, lost=True))
        elif self._is_new(request, outcome) and (
            not reading.digest or self.frontier.claim(f"{reading.digest}{request.lap or ''}")
        ):
            self._record_listing(request, outcome, reading)
        else:
            self._record_repeat(request, outcome, reading)

    def _record_unread(self, request: Request, outcome: Outcome) -> None:
        progress = self.progress
        trail = request.trail
        is_past_end = request.paged and outcome.status in (400, 404, 416)
        if is_past_end and (guesses_end(self.reader.config.pager) or (trail and trail.is_complete)):
            self._settle(request, outcome, "skipped", self._end(request, trail, None) if trail else None)
            return
        if trail:
            self._laps.leave(trail)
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

    def _record_repeat(self, request: Request, outcome: Outcome, reading: Reading) -> None:
        """A page that was read before gives no rows. Its pager still counts if it was the same page by another name."""
        trail, next = request.trail or Trail(request.id, whole=False), None
        if not request.paged:
            trail.whole = False
            next = self._add_next(request, outcome, reading, trail)
        elif self._is_alone or self._laps.lap_of(trail).has_all(reading.items, reading.tokens):
            trail.repeat(request.url, self.progress.profile)
            next = self._end(request, trail, outcome)
        else:  # it has run into another listing
            self._laps.leave(trail)
        self._settle(request, outcome, "skipped", next)

    def _record_listing(self, request: Request, outcome: Outcome, reading: Reading) -> None:
        self._count(request, outcome, reading)
        if reading.profile is None:
            self.progress.explored += 1
            self._settle(request, outcome, "skipped")
        else:
            is_first_page = not request.paged and all((at or 0) <= 1 for at in positions(request.url).values())
            trail = request.trail or Trail(request.id, whole=is_first_page)
            self.run.page_count += not trail.lap
            repeated = self._stage(request, outcome, reading, trail)
            self.run.page_count += 0 if trail.lap else reading.loads
            self._last_page = reading.last_page
            trail.step(reading.profile, request.url, self.progress.profile, repeated)
            if reading.unfinished:
                self.progress.missing_listings.add(outcome, reading.unfinished)
            trail.whole &= not (reading.unfinished or reading.cut_short or self.preview)
            trail.pages += reading.loads
            self._settle(request, outcome, "read", self._go_on(request, outcome, reading, trail))
        self._follow_links(request, outcome, reading.links, "listing")

    def _count(self, request: Request, outcome: Outcome, reading: Reading) -> None:
        self._keep(request, outcome, reading)
        self.progress.shells += reading.shell
        self.progress.expansion_cut |= reading.cut_short

    def _stage(self, request: Request, outcome: Outcome, reading: Reading, trail: Trail) -> int:
        """Returns how many rows were dropped because earlier pages of the listing had them."""
        rows, urls, names, tokens = reading.items, reading.detail_urls, reading.names, reading.tokens
        kept = self._laps.lap_of(trail).sift(rows, tokens, reading.linked) if tokens else None
        repeated = kept.count(False) if kept else 0
        if reading.orders and not trail.lap:
            self._laps.lap_of(trail).orders = [url for url in reading.orders if not self.scope.excludes(url)]
        if self.preview:
            kept = [True] * PREVIEW_ROWS
        if self._is_pooled:
            keys = [digest(row + str(urls[index : index + 1])) for index, row in enumerate(rows[: len(kept or rows)])]
            fresh = {key for key in set(keys) if self.frontier.claim(key)}
            kept = [key in fresh for key in keys]
        if kept:
            rows, urls, names = list(compress(rows, kept)), list(compress(urls, kept)), list(compress(names, kept))
        details = [
            self._add_detail(request, outcome, *pair) for pair in zip(urls, names or [""] * len(urls), strict=True)
        ]
        first = items.stage(self.db, self.run, request.id, rows, details)
        if trail.lap:
            self._laps.note_staged(trail, reading, kept, range(first, first + len(rows)))
        return repeated

    def _go_on(self, request: Request, outcome: Outcome, reading: Reading, trail: Trail) -> int | None:
        """The visit that comes after this page: the next one, or the first one again."""
        turns = turns_at_the_end(self.reader.config.pager)
        if reading.next is None or (turns and reading.next.url == trail.url_before):
            return self._end(request, trail, outcome)
        if self._known and self._is_alone and not trail.lap and self._known.has_caught_up(request.id, trail):
            self.progress.caught_up = True
            return None
        known = len(self.frontier)
        next = self._add_next(request, outcome, reading, trail)
        if len(self.frontier) > known:
            self._lookahead.guess_after(request, outcome, reading)
        elif next and self._is_alone:  # it leads back
            trail.repeat(reading.next.url, self.progress.profile)
            return self._end(request, trail, outcome)
        else:
            self._laps.leave(trail)
        return next

    def _end(self, request: Request, trail: Trail, outcome: Outcome | None) -> int | None:
        """Returns the first visit of another lap, if the listing needs one."""
        if again := self._laps.end(request, trail, self.may_repeat and self.room > 0 and not self.preview):
            return self._add(again, request.id)
        if outcome:
            note_end(self, request, outcome, trail)
        return None

    def _add_detail(self, request: Request, outcome: Outcome, url: str | None, name: str) -> int | None:
        if url is None:
            return None
        if self.scope.excludes(url):
            self.progress.skip("excluded, so their rows lack detail cells")
            return None
        detail = Request(url, role="detail", depth=request.depth, trusted=outcome.private, name=name)
        visit = self._add(detail, request.id)
        if self._known:
            self._known.reuse_detail(visit, self.key(detail))
        return visit

    def _add_next(self, request: Request, outcome: Outcome, reading: Reading, trail: Trail) -> int | None:
        if reading.next is None:
            return None
        if self.scope.excludes(reading.next.url):
            self.progress.skip("excluded, which ended the pagination")
            return None
        return self._add(request.turned_to(reading.next, outcome, trail), request.id)


def _is_members_only(outcome: Outcome) -> bool:
    """A home page links to accounts and baskets too. They are no listings."""
    return outcome.status == 401 or outcome.cause == LOGIN_WALL
