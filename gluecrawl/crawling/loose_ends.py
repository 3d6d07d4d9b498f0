"""Ends of listings that nothing vouches for. A page that lost its pager looks just like a last page, until we ask."""

import re

from msgspec.structs import replace

from gluecrawl.crawling.plan import Plan
from gluecrawl.crawling.progress import LooseEnd
from gluecrawl.crawling.reading import page_of
from gluecrawl.crawling.request import Outcome, Reading, Request
from gluecrawl.crawling.scheduler import Scheduler
from gluecrawl.extract.paging import guesses_end
from gluecrawl.extract.paging.addresses import coming_after, parameters, positions, with_parameter
from gluecrawl.health.trail import Trail, is_retitled
from gluecrawl.pages.fetch import Fetch
from gluecrawl.store import items

MOST_LOOSE_ENDS = 20
PAGE_SIZES = frozenset([5, 6, 8, 9, 10, 12, 15, 16, 18, 20, 24, 25, 30, 32, 36, 40, 48, 50, 60, 72, 96, 100, 200])
FARTHEST = 8  # pages past an empty one


def note_end(plan: Plan, request: Request, outcome: Outcome, trail: Trail) -> None:
    ends, has_rows = plan.progress.open_ends, trail.last_url == request.url
    ended, went_on = plan.earlier.way_on(request.key) if plan.earlier else (False, None)
    if trail.lap or trail.total or trail.total_pages or (ended and has_rows) or len(ends) >= MOST_LOOSE_ENDS:
        return
    end, fetches = LooseEnd(request.url, trail.headline), []
    if not has_rows:
        is_empty = outcome.reading is not None and not outcome.reading.items
        if request.paged and is_empty and not (trail.has_run_out or guesses_end(plan.reader.config.pager)):
            after = _coming_after(trail.last_url, request, FARTHEST)
            end.kind, fetches = "empty page", [request.fetch, *after[:2], *after[3::4]]
        else:
            fetches = _coming_after(trail.last_url, request, 1)
    elif went_on:  # so a page there is no surprise
        known = [Fetch(went_on, headers=request.headers)] * any(positions(went_on).values())
        fetches = _coming_after(trail.url_before, request, 1) or known * (request.method == "GET")
    elif plan.may_guess and request.paged and (trail.size == trail.full or trail.has_notice):
        fetches = _coming_after(trail.url_before, request, 2)
    elif plan.may_guess and request.start and _may_be_a_first_page(plan, outcome, trail):
        end.kind, fetches = "only page", [request.fetch, *_second_pages(request.to(outcome.url).fetch)]
    end.requests = [request.turned_to(fetch, outcome) for fetch in fetches if not plan.scope.excludes(fetch.url)]
    ends += [end] * bool(end.requests)


def _coming_after(before: str, request: Request, count: int) -> list[Fetch]:
    return coming_after(before, request.fetch, count) if request.paged else []


def _may_be_a_first_page(plan: Plan, outcome: Outcome, trail: Trail) -> bool:
    config = plan.reader.config
    is_plain = "html" in outcome.content_type and not (outcome.rendered or config.endpoint or config.follow_links)
    return is_plain and trail.whole and trail.size in PAGE_SIZES and not plan.progress.profile.unfollowed


def _second_pages(first: Fetch) -> list[Fetch]:
    """Where sites usually have them."""
    if named := [name for name, number in positions(first.url).items() if number == 1]:
        url = re.sub(rf"({re.escape(named[0])}\]?[-_/=:,]?0*)1(?!\d)", r"\g<1>2", first.url, count=1, flags=re.I)
        return [replace(first, url=url)]
    if positions(first.url) or "page" in parameters(first):
        return []
    path, mark, query = first.url.partition("#")[0].partition("?")
    in_path = replace(first, url=f"{path.rstrip('/')}/page/2{'/' * path.endswith('/')}{mark}{query}")
    return [with_parameter(first, "page", 2), *[in_path] * ("." not in path.rpartition("/")[2])]


async def look_past_ends(plan: Plan, scheduler: Scheduler) -> None:
    looks = {"last page": _past_last_page, "empty page": _past_empty_page, "only page": _past_only_page}
    while plan.progress.open_ends and plan.room > 0:
        end = plan.progress.open_ends.pop()
        await looks[end.kind](plan, scheduler, end)


async def _past_last_page(plan: Plan, scheduler: Scheduler, end: LooseEnd) -> None:
    following, *further = end.requests
    if not (reading := _with_new_rows(plan, await scheduler.peek(replace(following, copied=True)))):
        return
    leads_back = reading.sample and end.url in page_of(reading.sample).links
    if further and not (reading.next or leads_back):
        other = (await scheduler.peek(further[0])).reading
        if other and other.digest == reading.digest:  # some sites show the same suggestions at any address past the end
            return
    plan.progress.profile.note("more behind", end.url, following.url)


async def _past_empty_page(plan: Plan, scheduler: Scheduler, end: LooseEnd) -> None:
    """A pager may lead on from every full page. Then the page that it leads to is like any other past the end."""
    profile = plan.progress.profile
    for request in end.requests:
        outcome = await scheduler.peek(request)
        if _with_new_rows(plan, outcome):
            if request.url == end.url:
                return profile.note("hole", end.url, "had rows when it was asked for again")
            return profile.note("more behind", end.url, request.url)
        reading = outcome.reading
        is_repeat = reading and reading.items and items.count_known(plan.db, plan.run, reading.items)
        if request.url != end.url and (outcome.status in (404, 410) or is_repeat):
            return profile.note("hole", end.url, "the site answers in another way past the listing's end")
    return None


async def _past_only_page(plan: Plan, scheduler: Scheduler, end: LooseEnd) -> None:
    first, *seconds = end.requests
    for second in seconds:
        reading = _with_new_rows(plan, await scheduler.peek(second))
        if reading and _is_built_alike(plan, end, reading):
            if not _with_new_rows(plan, await scheduler.peek(first)):  # else it has other rows whenever it is asked
                plan.progress.profile.note("more behind", end.url, second.url)
            return


def _with_new_rows(plan: Plan, outcome: Outcome) -> Reading | None:
    reading = outcome.reading
    if reading is None or not reading.items or (reading.profile and reading.profile.denials):
        return None
    return reading if 2 * items.count_known(plan.db, plan.run, reading.items) < len(set(reading.items)) else None


def _is_built_alike(plan: Plan, end: LooseEnd, reading: Reading) -> bool:
    """Whether a page has the listing's heading, and its rows in the listing's place."""
    page = reading.profile
    if page is None or not page.places or is_retitled(page, end.headline):
        return False
    return set(page.places).issubset(plan.progress.profile.places)
