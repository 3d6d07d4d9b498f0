"""Detail pages without a value that all the mapping's samples had. A few are read again, beside pages that have it."""

from collections.abc import Iterator
from itertools import groupby

import msgspec
from msgspec.structs import replace

from gluecrawl.crawling.plan import Plan
from gluecrawl.crawling.reading import page_of
from gluecrawl.crawling.scheduler import Scheduler, decode_request
from gluecrawl.extract.config import Column
from gluecrawl.health.gaps import UNLIKELY
from gluecrawl.health.profile import ALWAYS, Sighting
from gluecrawl.health.units import has_money
from gluecrawl.health.vacancies import Twins, Vacancy
from gluecrawl.pages.page import Page

MOST_AGAIN = 12  # pages in a run
LEAST_STREAK = 5


async def look_into_gaps(plan: Plan, scheduler: Scheduler) -> None:
    profile, again = plan.progress.profile, _SecondReading(plan, scheduler)
    for column in plan.reader.config.columns:
        counts = profile.columns.get(column.name)
        is_due = column.source == "detail" and column.fill >= ALWAYS
        if is_due and counts and 0 < counts.filled < counts.cells and (lapse := await _lapse(plan, column, again)):
            profile.lapses[column.name] = lapse


class _SecondReading:
    def __init__(self, plan: Plan, scheduler: Scheduler) -> None:
        self._plan, self._scheduler = plan, scheduler
        self._pages: dict[int, Page | None] = {}

    async def of(self, visits: list[int]) -> list[Page]:
        for visit in visits:
            if visit not in self._pages and len(self._pages) < MOST_AGAIN:
                request = replace(decode_request(self._plan.frontier.request(visit)), copied=True)
                outcome = await self._scheduler.peek(request)
                copy = outcome.reading and outcome.reading.sample
                self._pages[visit] = page_of(copy, outcome.rendered) if copy else None
        return [page for visit in dict.fromkeys(visits) if (page := self._pages.get(visit))]


async def _lapse(plan: Plan, column: Column, again: _SecondReading) -> Sighting | None:
    config, visits = plan.reader.config, list(_visits(plan, column.name))
    gaps = [visit for visit, is_filled in visits if not is_filled]
    filled = [visit for visit, is_filled in visits if is_filled]
    if not (gaps and filled):
        return None
    streak = max(([visit for visit, _ in run] for full, run in groupby(visits, lambda v: v[1]) if not full), key=len)
    pages = await again.of([streak[0], streak[len(streak) // 2], gaps[-1]])
    twins = await again.of([filled[0], filled[len(filled) // 2]])
    for page in (*pages, *twins):
        if (config.read_detail(page).cells[column.name] is None) == (page in twins):
            return Sighting(page.url, "has a value only at times, on the very same page", rows=len(gaps))
    vacancies = list(map(Twins(config, column, twins).explain, pages))
    for page, vacancy in zip(pages, vacancies, strict=True):
        if vacancy.fault:
            return Sighting(page.url, vacancy.fault, rows=len(gaps))
    is_money = has_money(plan.progress.profile.columns[column.name].units)
    if pages and _is_outage(vacancies[0], is_money, streak, gaps, [visit for visit, _ in visits]):
        return Sighting(pages[0].url, "is empty, though other pages fill it", rows=len(gaps))
    return None


def _visits(plan: Plan, name: str) -> Iterator[tuple[int, bool]]:
    """In the listing's order, each with whether it has the cell. A gap that the last good run had is no news."""
    for visit, cells, before in plan.frontier.detail_cells(plan.earlier.run if plan.earlier else None):
        is_filled = name in msgspec.json.decode(cells)
        if is_filled or before is None or name in msgspec.json.decode(before):
            yield visit, is_filled


def _is_outage(vacancy: Vacancy, is_money: bool, streak: list[int], gaps: list[int], every: list[int]) -> bool:
    """Records that have no such value are scattered, or come last or first, as the oldest and the newest do."""
    if vacancy.is_explained or (is_money and vacancy.has_slot):
        return not vacancy.is_explained
    usual = (len(gaps) - len(streak) + 1) / (len(every) - len(streak) + 2)
    is_beyond_chance = len(streak) >= LEAST_STREAK and len(every) * usual ** len(streak) < UNLIKELY
    is_within = every[0] != streak[0] and every[-1] != streak[-1]
    return is_beyond_chance and (is_within or is_money or vacancy.has_slot)
