"""Choosing the pages to map on, among start URLs of which any may have no results."""

from collections.abc import Sequence

from gluecrawl.errors import MappingError
from gluecrawl.extract.paging.evidence import ways_forward
from gluecrawl.health.emptiness import denies_results
from gluecrawl.pages.page import Page

SAMPLED = 30  # the run reads these pages in any case, and does not fetch them again


def fullest_first(pages: Sequence[Page], examples: Sequence[str]) -> list[Page]:
    """Those to map on. A page that says "no results" shows other things, and only a long list shows the pager."""
    values = [example.partition("=")[2].strip() for example in examples]
    with_results = [page for page in pages if not denies_results(page)]
    if not with_results and len({len(page.links) for page in pages}) == 1:
        raise MappingError(
            f"{pages[0].url} has no results, nor has any other input that was tried. Mapping needs one that has: "
            "put it on the first line."
        )

    def fullness(page: Page) -> tuple[int, bool, int]:
        has_pager = page.json is None and bool(list(ways_forward(page)))
        return sum(value in page.html for value in values), has_pager, len(page.html)

    return sorted(with_results or pages, key=fullness, reverse=True)
