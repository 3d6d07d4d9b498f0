"""Tries pagers on the page that they lead to."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import msgspec

from gluecrawl.extract.config import Config
from gluecrawl.extract.paging import Pager, next_fetch
from gluecrawl.extract.paging.evidence import Way, ways_forward
from gluecrawl.extract.paging.turning import plainly_turns_page
from gluecrawl.mapper.live.sampling import Site, fetch_pages
from gluecrawl.mapper.pagination import propose_pagers
from gluecrawl.mapper.pagination.documents import is_another_document
from gluecrawl.mapper.pagination.letters import letter_pagers
from gluecrawl.mapper.pagination.propose import WORTH_A_LOOK
from gluecrawl.mapper.verifying.sampled import row_count, sampled_rows
from gluecrawl.pages.fetch import Fetch
from gluecrawl.pages.page import Page

MOST_PAGERS = 4
NOT_FOLLOWED = "The next link is not followed, as it leads to another document"


@dataclass
class Paging:
    pager: Pager | None = None
    second: Page | None = None
    set_aside: tuple[Pager, Fetch] | None = None  # a link to the next document

    @property
    def notes(self) -> list[str]:
        if self.pager or not self.set_aside:
            return []
        rule, fetch = self.set_aside
        return [
            f"{NOT_FOLLOWED} ({fetch.url}). To follow it, use `gluecrawl edit JOB` and set "
            f'"pager": {msgspec.json.encode(rule).decode()}'
        ]

    def apply_to(self, config: Config) -> None:
        config.pager, config.next_is_document = self.pager, self.set_aside is not None
        config.notes = [*without_paging_notes(config.notes), *self.notes]


def without_paging_notes(notes: list[str]) -> list[str]:
    return [note for note in notes if not note.startswith(NOT_FOLLOWED)]


def second_page(
    config: Config, first: Page, site: Site, chosen: Sequence[Pager] = (), or_proposed: bool = False
) -> Paging:
    """The first of the chosen pagers, or else of those proposed, that leads to more rows of the list, and that page.

    A pager that the page itself shows is kept if its page is lost or unreadable, so that runs report the gap. One
    that was chosen may lead to another document.
    """
    count = row_count(config, first)
    proposed = (propose_pagers(first, count) or letter_pagers(first)) if or_proposed or not chosen else []
    doubtful = doubtful_ways(first) if proposed else {}
    get = cache(lambda fetch: next(iter(fetch_pages(site, [fetch], first)), None))
    found, is_proven, set_aside = Paging(), False, None
    for pager in [*chosen, *proposed][:MOST_PAGERS]:
        fetch = next_fetch(pager, first, count)
        way = doubtful.get(fetch) if pager not in chosen else None
        # Beside a plain pager, a link to the next document would pass for a sign that the last page is not the last.
        if fetch is None or (is_proven and (way is None or next_fetch(found.pager, first, count) in doubtful)):
            continue
        second = get(fetch)
        if way and second and is_another_document(config, first, way, second):
            set_aside = set_aside or (pager, fetch)
        elif not is_proven:
            following = sampled_rows(config, second) if second else []
            is_proven = bool(following) and not {*map(repr, following)} <= {*map(repr, config.rows(first, raw=True))}
            is_shown = fetch.url in (*first.links, first.next_in_header)
            if is_proven or (not following and found.pager is None and is_shown):
                found = Paging(pager, second)
    return Paging(found.pager, found.second, set_aside)


def doubtful_ways(page: Page) -> dict[Fetch | None, Way]:
    """Those that may lead to the next document."""
    ways = ways_forward(page, WORTH_A_LOOK) if page.json is None else []
    return {way.fetch: way for way in ways if not plainly_turns_page(way, page)}
