"""A link that somebody chose as the next page is proved on later pages."""

import pytest

from gluecrawl.errors import MappingError
from gluecrawl.extract.config import Column, Config
from gluecrawl.mapper.live.sampling import SavedPages
from gluecrawl.mapper.pagination.proving import paged_by
from gluecrawl.pages.fetch import Fetch
from gluecrawl.pages.page import Page
from tests.support.listings import card
from tests.support.site import html

HOME = "https://shop.example"
PATHS = ["/", "/oak", "/elm", "/ash", "/fir", "/yew", "/box"]
RANGES = ["A–C", "D–F", "G–I", "J–L", "M–O", "P–R", "S–Z"]
CONFIG = Config(row_selector="li.product", columns=[Column("name", "text", selector="h3")])


def link(at, text=""):
    return f'<a href="{PATHS[at]}">{text}</a>' if 0 <= at < len(PATHS) else ""


PAGERS = {
    "words": lambda at: link(at - 1, "Retreat") + link(at + 1, "Wander"),
    "bare arrows": lambda at: link(at - 1) + link(at + 1),
    "pictures": lambda at: link(at - 1, '<img src="/a.png">') + link(at + 1, '<img src="/b.png">'),
    "all links": lambda at: "Browse: " + " | ".join(link(n, text) for n, text in enumerate(RANGES)),
    "current as text": lambda at: " ".join(f"<b>{t}</b>" if n == at else link(n, t) for n, t in enumerate(RANGES)),
}


def site_with(pager):
    def page(at):
        rows = "".join(map(card, range(at * 3, at * 3 + 3)))
        body = html(f'<ul>{rows}</ul><p class="ways">{pager(at)}</p><a href="/about">About</a>')
        return Page(HOME + PATHS[at], body, request=Fetch(HOME + PATHS[at]))

    return list(map(page, range(len(PATHS))))


@pytest.mark.parametrize("kind", PAGERS)
def test_the_rule_leads_through_every_page(kind):
    pages = site_with(PAGERS[kind])
    config = paged_by(CONFIG, pages[1].url, pages[0], SavedPages(pages))
    assert [config.read_listing(page).next.url for page in pages[:-1]] == [page.url for page in pages[1:]]


def test_a_link_with_no_rows_or_one_that_stops_short_is_refused():
    pages = site_with(lambda at: link(1, "More") if at == 0 else link(2, "Elm") + link(0, "Top"))
    with pytest.raises(MappingError, match="not the next page"):
        paged_by(CONFIG, f"{HOME}/about", pages[0], SavedPages(pages))
    aside = '<a href="/help">More</a>'
    pages = site_with(lambda at: link(1, "More") if at == 0 else aside + link(at + 1, f"Tree {at}") + aside)
    with pytest.raises(MappingError, match="has more rows"):
        paged_by(CONFIG, pages[1].url, pages[0], SavedPages(pages[:4]))
