"""A few further requests, where the pages in hand leave it open whether the rows are whole."""

from gluecrawl.crawling.plan import Plan
from gluecrawl.crawling.scheduler import Scheduler, decode_request
from gluecrawl.store import items

MOST_CHECKED = 5


async def look_again(plan: Plan, scheduler: Scheduler) -> None:
    """Once nothing else is left to fetch. Most runs need neither look, and import neither."""
    profile = plan.progress.profile
    if plan.progress.open_ends:
        from gluecrawl.crawling.loose_ends import look_past_ends

        await look_past_ends(plan, scheduler)
    if profile.details and plan.may_guess and any(0 < c.filled < c.cells for c in profile.columns.values()):
        from gluecrawl.crawling.detail_gaps import look_into_gaps

        await look_into_gaps(plan, scheduler)
    plan.save()


async def has_moved(plan: Plan, scheduler: Scheduler) -> bool:
    """Whether the pages at which an interrupted run stopped now have other rows, so that going on would skip some."""
    for place, (visit, last, following) in enumerate(plan.frontier.breaks()):
        trail = decode_request(following).trail
        if trail and trail.lap:
            return True
        if place < MOST_CHECKED:
            reading = (await scheduler.peek(decode_request(last))).reading
            if not (reading and reading.items and set(items.of_visit(plan.db, plan.run, visit)) <= set(reading.items)):
                return True
            if trail:
                plan.recall(trail, reading)
    return False
