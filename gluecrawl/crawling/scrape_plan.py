"""A scrape: listing pages by their pager, and each row's detail page."""

from functools import cached_property
from itertools import compress, count
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec.structs import replace

from gluecrawl.crawling.details import drop_stand_ins
from gluecrawl.crawling.digests import digest
from gluecrawl.crawling.laps import Lap
from gluecrawl.crawling.plan import Plan
from gluecrawl.crawling.request import Outcome, Reading, Request
from gluecrawl.exports.data import json_text
from gluecrawl.extract.paging import guesses_end, predict, turns_at_the_end
from gluecrawl.extract.paging.addresses import coming_after, positions
from gluecrawl.health.trail import Trail
from gluecrawl.pages.fetch import Fetch
from gluecrawl.pages.urls import split
from gluecrawl.pages.walls import LOGIN_WALL
from gluecrawl.store import items
from gluecrawl.wording import counted

if TYPE_CHECKING:
    from gluecrawl.crawling.known import KnownRows

PREVIEW_ROWS = 10
BLIND_GUESSES = 4  # the most requests that are wasted past the last page, where the site gives no count
EXPLORED_PER_LISTING = 20
MOST_LOOSE_ENDS = 20


class ScrapePlan(Plan):
    preview = False
    may_guess = True  # whether a page that nothing speaks of may be asked for
    may_repeat = True  # whether a listing may be read again
    skips_known = False
    _guesses: tuple[Request, ...] = ()
    _guessed_to = 0
    _last_page: int | None = None

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._laps: dict[int, Lap] = {}  # of the listings that are under way, by their first visit
        # Categories overlap, and one list comes in several sort orders.
        self._is_pooled = self.reader.config.follow_links or self.options.sitemap
        self._is_alone = len(self.job.target.urls) == 1 and not self._is_pooled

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
            self._lap_of(trail).sift(reading.items, reading.tokens, reading.linked)

    def _lap_of(self, trail: Trail) -> Lap:
        if trail.start not in self._laps:
            self._laps[trail.start] = Lap()
        return self._laps[trail.start]

    def take_guesses(self) -> list[Request]:
        guesses, self._guesses = self._guesses, ()
        return list(guesses)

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
        elif self._has_given_way(request, outcome, reading):
            error = f"it now redirects to {outcome.url}, which has other rows"
            self._record_unread(request, Outcome(request.url, 302, error=error, lost=True))
        elif request.paged and self._has_left_listing(request, outcome, reading):
            error = f"it redirects to {outcome.url}, which is no page of this listing"
            self._record_unread(request, Outcome(request.url, 302, error=error, lost=True))
        elif self._is_new(request, outcome) and (
            not reading.digest or self.frontier.claim(f"{reading.digest}{_lap(request) or ''}")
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
            self._leave(trail)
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

    def _has_left_listing(self, request: Request, outcome: Outcome, reading: Reading) -> bool:
        """Whether a redirect has dropped the page's number, and led to rows that the run has not seen."""
        if outcome.url == request.url or not reading.items or positions(outcome.url) or not positions(request.url):
            return False
        is_elsewhere = split(outcome.url)[1] != split(request.url)[1]
        return is_elsewhere and not items.count_known(self.db, self.run, reading.items)

    def _record_repeat(self, request: Request, outcome: Outcome, reading: Reading) -> None:
        """A page that was read before gives no rows. Its pager still counts if it was the same page by another name."""
        trail, next = request.trail or Trail(request.id, whole=False), None
        if not request.paged:
            trail.whole = False
            next = self._add_next(request, outcome, reading, trail)
        elif self._is_alone or self._lap_of(trail).has_all(reading.items, reading.tokens):
            trail.repeat(request.url, self.progress.profile)
            next = self._end(request, trail, outcome)
        else:  # it has run into another listing
            self._leave(trail)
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
        kept = self._lap_of(trail).sift(rows, tokens, reading.linked) if tokens else None
        repeated = kept.count(False) if kept else 0
        if reading.orders and not trail.lap:
            self._lap_of(trail).orders = [url for url in reading.orders if not self.scope.excludes(url)]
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
            lap = self._lap_of(trail)
            lap.ids += range(first, first + len(rows))
            # Pooled rows are staged once in any case, so for them only the number of records counts.
            every = self._is_pooled or not kept
            keys = self._record_keys(reading)
            lap.merged.update(zip(keys if every else compress(keys, kept or ()), count(first), strict=False))
        return repeated

    def _record_keys(self, reading: Reading) -> list[str]:
        """What stays the same for a record from one lap to the next, though its price may change."""
        if key := self.options.key:
            rows = list(map(msgspec.json.decode, reading.items))
            if all(row.get(name) is not None for row in rows for name in key):
                return [repr([row[name] for name in key]) for row in rows]
        return reading.tokens if reading.linked else list(map(str.__add__, reading.items, reading.tokens))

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
            self._guess(request, outcome, reading)
        elif next and self._is_alone:  # it leads back
            trail.repeat(reading.next.url, self.progress.profile)
            return self._end(request, trail, outcome)
        else:
            self._leave(trail)
        return next

    def _end(self, request: Request, trail: Trail, outcome: Outcome | None) -> int | None:
        """Returns the first visit of another lap, if the listing needs one."""
        lap, profile = self._laps.pop(trail.start, None) or Lap(), self.progress.profile
        first = msgspec.json.decode(self.frontier.request(trail.start or request.id), type=Request)
        may_repeat = self.may_repeat and self.room > 0 and not (self.preview or first.paged)
        ruling = lap.rule(trail, may_repeat)
        order = lap.next_order(trail) if ruling == "moving" and may_repeat and not self._is_pooled else None
        if ruling == "again" or order:
            self._laps[trail.start] = Lap(lap)
            again = replace(first, url=order or first.url, trail=Trail(trail.start, trail.lap + 1, trail.whole))
            return self._add(again, request.id)
        is_merged = ruling == "merge" or (ruling == "moving" and len(lap.merged) > len(lap.ids))
        if trail.lap:
            self._supersede(trail, list(lap.merged.values()) if is_merged else lap.ids)
        if ruling == "merge":
            trail.rows = len(lap.merged)
        elif ruling == "moving":
            self._note_moving(first.url, trail, lap)
            trail.whole = False
        elif not lap.linked:
            self.progress.overlap += lap.repeats
        trail.end(first.url, profile)
        if outcome and not (trail.lap or trail.total or trail.total_pages):
            self._note_loose_end(request, outcome, trail)
        return None

    def _leave(self, trail: Trail) -> None:
        """A listing whose end was not reached. Its first lap has the most rows."""
        lap = self._laps.pop(trail.start, None)
        if trail.lap:
            self._supersede(trail, None)
        if trail.lap or (lap and lap.rule(trail, may_repeat=False) == "moving" and lap.linked):
            self._note_moving(trail.last_url, trail, lap or Lap())

    def _supersede(self, trail: Trail, kept: list[int] | None) -> None:
        if not self._is_pooled:
            items.supersede(self.db, self.run, trail.start, kept)
            self.progress.superseded = True

    def _note_moving(self, url: str, trail: Trail, lap: Lap) -> None:
        how = f"showed {counted(lap.repeats, 'row')} twice" if lap.repeats else "changed its count"
        remark = f"{how}, so others may be missing, and was read {counted(trail.lap + 1, 'time')}"
        missing = (trail.total or lap.shown) - max(len(lap.merged), lap.shown - lap.repeats)
        self.progress.profile.note("moving", url, remark, max(missing, 1))

    def _note_loose_end(self, request: Request, outcome: Outcome, trail: Trail) -> None:
        """An end that nothing vouches for, and at which the last good run did not end too."""
        has_rows = trail.last_url == request.url
        ended, went_on = self.earlier.way_on(request.key) if self.earlier else (False, None)
        if (ended and has_rows) or len(self.progress.loose_ends) >= MOST_LOOSE_ENDS or request.method != "GET":
            return
        if not has_rows or went_on or (self.may_guess and (trail.size == trail.full or trail.has_notice)):
            before = trail.url_before if has_rows else trail.last_url
            fetches = coming_after(before, request.fetch) if request.paged else []
            if went_on and not fetches and any(positions(went_on).values()):
                fetches = [Fetch(went_on, headers=request.headers)]
            fetches = fetches[: 2 if has_rows and not went_on else 1]  # else a page there is no surprise
            requests = [self._paged_request(request, outcome, f) for f in fetches if not self.scope.excludes(f.url)]
            self.progress.loose_ends += [(request.url, requests)] if requests else []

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
        return self._add(self._paged_request(request, outcome, reading.next, trail), request.id)

    def _paged_request(self, request: Request, outcome: Outcome, fetch: Fetch, trail: Trail | None = None) -> Request:
        return Request.of(fetch, "listing", depth=request.depth, paged=True, trusted=outcome.private, trail=trail)

    def _guess(self, request: Request, outcome: Outcome, reading: Reading) -> None:
        """Pagination is a serial chain, unless the numbers of the coming pages can be told in advance."""
        read = self.run.page_count
        alone = len(self.job.target.urls) == 1 and not reading.links and not reading.detail_urls
        if not (alone and reading.next and request.paged) or self.options.delay or outcome.rendered or _lap(request):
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


def _lap(request: Request) -> int:
    return request.trail.lap if request.trail else 0


def _is_members_only(outcome: Outcome) -> bool:
    """A home page links to accounts and baskets too. They are no listings."""
    return outcome.status == 401 or outcome.cause == LOGIN_WALL


def _is_above(landed: str, asked: str) -> bool:
    above, path = split(landed)[1].rstrip("/"), split(asked)[1].rstrip("/")
    return path.startswith(f"{above}/") and not split(landed)[2]
