"""Choosing the pages to map on, among start URLs of which any may have no results."""

from collections.abc import Mapping, Sequence

from gluecrawl.errors import MappingError
from gluecrawl.extract.paging.evidence import ways_forward
from gluecrawl.health.emptiness import denies_results
from gluecrawl.pages.page import Page
from gluecrawl.pages.urls import split

SAMPLED = 30  # the run reads these pages in any case, and does not fetch them again


def fullest_first(asked: Mapping[Page, str], examples: Sequence[str]) -> list[Page]:
    """Those to map on. A page that says "no results" shows other things, and only a long list shows the pager."""
    pages, values = list(asked), [example.partition("=")[2].strip() for example in examples]
    with_results = [page for page in pages if not denies_results(page)]
    if not with_results and len({len(page.links) for page in pages}) == 1:
        raise MappingError(
            f"{pages[0].url} has no results, nor has any other input that was tried. Mapping needs one that has: "
            "put it on the first line."
        )
    # A search may go on to the home page if it finds nothing, and to a record's own page if it finds one.
    stayed = [page for page in with_results if split(page.url)[1] == split(asked[page])[1]]
    elsewhere = [page for page in with_results if page not in stayed and split(page.url)[1] != "/"]
    with_results = stayed if len(stayed) >= len(elsewhere) else elsewhere

    def fullness(page: Page) -> tuple[int, bool, int]:
        has_pager = page.json is None and bool(list(ways_forward(page)))
        return sum(value in page.html for value in values), has_pager, len(page.html)

    return sorted(with_results or pages, key=fullness, reverse=True)
