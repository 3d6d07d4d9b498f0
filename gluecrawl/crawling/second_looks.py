"""A few further requests, where the pages in hand leave it open whether the rows are whole."""

from gluecrawl.crawling.plan import Plan
from gluecrawl.crawling.request import Reading, Request
from gluecrawl.crawling.scheduler import Scheduler, decode_request
from gluecrawl.store import items

MOST_CHECKED = 5


async def look_past_ends(plan: Plan, scheduler: Scheduler) -> None:
    """A page that has lost its pager looks just like a last page. Only asking for the next one tells them apart."""
    progress = plan.progress
    while progress.loose_ends and plan.room > 0:
        url, (following, *further) = progress.loose_ends.pop()
        reading = await _read(scheduler, following)
        if reading is None or (reading.profile and reading.profile.denials):
            continue
        if 2 * items.count_known(plan.db, plan.run, reading.items) >= len(set(reading.items)):
            continue
        # Some sites show the same suggestions at any address past the end.
        other = await _read(scheduler, further[0]) if further and not reading.next else None
        if other is None or other.digest != reading.digest:
            progress.profile.note("more behind", url, following.url)
    plan.save()


async def has_moved(plan: Plan, scheduler: Scheduler) -> bool:
    """Whether the pages at which an interrupted run stopped now have other rows, so that going on would skip some."""
    for place, (visit, last, following) in enumerate(plan.frontier.breaks()):
        trail = decode_request(following).trail
        if trail and trail.lap:
            return True
        if place < MOST_CHECKED:
            reading = await _read(scheduler, decode_request(last))
            if reading is None or not set(items.of_visit(plan.db, plan.run, visit)) <= set(reading.items):
                return True
            if trail:
                plan.recall(trail, reading)
    return False


async def _read(scheduler: Scheduler, request: Request) -> Reading | None:
    reading = (await scheduler.peek(request)).reading
    return reading if reading and reading.items else None
