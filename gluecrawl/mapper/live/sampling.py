"""Fetches the few pages that a config is tried on before it is saved."""

from collections.abc import Sequence
from typing import Protocol

from gluecrawl.pages.fetch import Fetch
from gluecrawl.pages.page import Page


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
