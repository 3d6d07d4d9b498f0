"""Reading a rendered listing with all the rows that it can be made to show."""

from urllib.parse import parse_qsl

from gluecrawl.crawling.reading import PageReader
from gluecrawl.crawling.request import Outcome, Request
from gluecrawl.downloads.browser.expanding import Expansion
from gluecrawl.downloads.browser.rendering import Rendering
from gluecrawl.jobs.options import DEFAULT_MAX_PAGES
from gluecrawl.pages.fetch import Fetch
from gluecrawl.pages.page import Page
from gluecrawl.pages.urls import split

MOST_SCREENS = 20_000


async def read_whole_listing(
    reader: PageReader, request: Request, outcome: Outcome, rendering: Rendering, first: Page
) -> None:
    """Where a pager leads on, scrolling only completes its page: no button is pressed, and no load counts."""
    following = reader.config.read_listing(first).next
    most_loads = DEFAULT_MAX_PAGES if following or not request.room else request.room - 1
    expansion = Expansion(rendering, most_loads, MOST_SCREENS)
    await expansion.watch(reader.config.row_selector)
    while await expansion.load_more(press=following is None):
        if following and any(_stands_for(call.request.url, following.url, first.url) for call in expansion.calls):
            return reader.read_page(request, outcome, first)  # those rows would come twice
    reader.read_page(request, outcome, await expansion.page())
    if reading := outcome.reading:
        reading.loads = 0 if following else expansion.loads
        reading.cut_short, reading.unfinished = expansion.cut_short, expansion.unfinished
        if expansion.next_url and not reading.next:
            reading.next = Fetch(expansion.next_url)
    return None


def _stands_for(url: str, next_url: str, page_url: str) -> bool:
    """Whether a request asks for the next page: by its address, or by the parameter that makes it the next."""
    asked, following, present = (set(parse_qsl(split(each)[2])) for each in (url, next_url, page_url))
    return url == next_url or bool(asked & (following - present))
