"""Fetches the few pages that a config is tried on before it is saved."""

from collections.abc import Sequence
from typing import Protocol

from gluecrawl.extract.config import Config
from gluecrawl.extract.paging import Pager, next_fetch
from gluecrawl.mapper.pagination import propose_pagers
from gluecrawl.mapper.verifying.sampled import row_count, sampled_rows
from gluecrawl.pages.fetch import Fetch
from gluecrawl.pages.page import Page

MOST_PAGERS = 4


class Site(Protocol):
    """The mapper's view of a site. Its calls block."""

    max_depth: int

    @property
    def can_render(self) -> bool: ...

    def get(self, fetches: Sequence[Fetch], *, render: bool = False) -> list[Page | None]:
        """None for a page that is lost or not allowed."""

    def in_scope(self, url: str) -> bool: ...


class SavedPages:
    """A site of which there is nothing but these pages."""

    max_depth = 0
    can_render = False

    def __init__(self, pages: Sequence[Page]) -> None:
        self._pages = {page.request: page for page in pages}

    def get(self, fetches: Sequence[Fetch], *, render: bool = False) -> list[Page | None]:
        return [self._pages.get(fetch) for fetch in fetches]

    def in_scope(self, url: str) -> bool:
        return Fetch(url) in self._pages


def fetch_pages(site: Site, fetches: Sequence[Fetch], like: Page) -> list[Page]:
    """The pages that answer, rendered if `like` was."""
    return [page for page in site.get(fetches, render=like.rendered) if page] if fetches else []


def second_page(
    config: Config, first: Page, site: Site, pagers: Sequence[Pager] = ()
) -> tuple[Pager | None, Page | None]:
    """The first of the pagers, or else of those proposed, that leads to new rows, and that page.

    A pager that the page itself shows is kept if its page is lost or unreadable, so that runs report the gap.
    """
    count = row_count(config, first)
    unproven: tuple[Pager | None, Page | None] = None, None
    for pager in (pagers or propose_pagers(first, count))[:MOST_PAGERS]:
        fetch = next_fetch(pager, first, count)
        if fetch is None:
            continue
        second = next(iter(fetch_pages(site, [fetch], first)), None)
        following = sampled_rows(config, second) if second else []
        if following and not {*map(repr, following)} <= {*map(repr, config.rows(first, raw=True))}:
            return pager, second
        if not following and unproven[0] is None and fetch.url in (*first.links, first.next_in_header):
            unproven = pager, second
    return unproven
