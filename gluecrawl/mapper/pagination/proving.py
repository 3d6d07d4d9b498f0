"""Turns a link that somebody chose as the next page into a rule, and proves that on later pages."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from msgspec import structs
from turbohtml import Element

from gluecrawl.errors import MappingError
from gluecrawl.extract.config import Config
from gluecrawl.extract.paging import Pager, next_fetch, turns_at_the_end
from gluecrawl.extract.paging.anchors import selectors, steps
from gluecrawl.extract.paging.controls import CONTROLS, ancestors, control_fetch, hints, label, leads_back
from gluecrawl.extract.paging.rules import LinksInTurn, NextLink, PageNumbers
from gluecrawl.mapper.live.sampling import Site, fetch_pages
from gluecrawl.mapper.pagination import propose_pagers
from gluecrawl.pages.fetch import Fetch
from gluecrawl.pages.page import Page

MOST_PAGES = 5  # that a rule is followed for
MOST_NEIGHBOURS = 6
Get = Callable[[Fetch], Page | None]


class Walk(NamedTuple):
    pages: list[Page]
    rows: set[str]
    strays: bool  # it ended on a link back, or on one that gave no further rows


def paged_by(config: Config, url: str, page: Page, site: Site) -> Config:
    """The config with a pager that follows the page's link to `url`, and the like link on later pages."""
    get: Get = cache(lambda fetch: next(iter(fetch_pages(site, [fetch], page)), None))
    count = len(config.row_records(page))
    controls = [c for c in page.document.select(CONTROLS) if (fetch := control_fetch(c, page)) and fetch.url == url]
    rules = dict.fromkeys([*propose_pagers(page, count), *(rule for control in controls for rule in _rules(control))])
    leading = [rule for rule in rules if (fetch := next_fetch(rule, page, count)) and fetch.url == url]
    if not leading:
        raise MappingError(f"No rule for the link to {url} would hold on later pages. Pick a link such as 'Next'.")
    walks = {rule: _walk(config, rule, page, get) for rule in leading}
    best = max(walks, key=lambda rule: (len(walks[rule].pages), not walks[rule].strays))
    walk = walks[best]
    if len(walk.pages) == 1:
        raise MappingError(f"{url} gave no further rows, so it is not the next page. Pick another link.")
    for fetch in _neighbours(controls, walk) if len(walk.pages) < MOST_PAGES else ():
        if (other := get(fetch)) and _rows(config, other) - walk.rows:
            raise MappingError(
                f"That kind of link leads no further than {walk.pages[-1].url}, though {fetch.url} has more rows. "
                "Pick another link to the next page."
            )
    return structs.replace(config, pager=best)


def _walk(config: Config, rule: Pager, page: Page, get: Get) -> Walk:
    pages, rows = [page], _rows(config, page)
    while len(pages) < MOST_PAGES and (fetch := next_fetch(rule, page, len(config.row_records(page)))):
        if turns_at_the_end(rule) and pages[1:] and leads_back(fetch, pages[-2]):
            break
        following = None if any(leads_back(fetch, each) for each in pages) else get(fetch)
        if following is None or not (found := _rows(config, following)) - rows:
            return Walk(pages, rows, strays=True)
        pages, rows, page = [*pages, following], rows | found, following
    return Walk(pages, rows, strays=False)


def _rows(config: Config, page: Page) -> set[str]:
    return set(map(repr, config.rows(page, raw=True)))


def _neighbours(controls: list[Element], walk: Walk) -> list[Fetch]:
    """Where else the pager leads from the last page that was reached."""
    last = walk.pages[-1]
    named = [selector for control in controls[:1] for selector in list(selectors(_box(control)))[:-1]]
    boxes = [box for selector in named[:1] for box in last.document.select(selector)[:2]]
    fetches = dict.fromkeys(control_fetch(link, last) for box in boxes for link in box.select(CONTROLS))
    return [f for f in fetches if f and not any(leads_back(f, page) for page in walk.pages)][:MOST_NEIGHBOURS]


def _box(control: Element) -> Element:
    return next((box for box in ancestors(control, 2) if not box.matches("li, td")), control)


def _rules(control: Element) -> Iterator[Pager]:
    """The sturdiest first."""
    boxes = [selector for box in ancestors(control, 3) for selector in selectors(box)]
    if label(control).isdecimal():
        yield from map(PageNumbers, boxes)
    else:
        for text in (label(control), *hints(control)):
            if text and not re.search(r"\d", text):
                yield from (NextLink(selector, text) for selector in selectors(control))
        for icon in control.select("*")[:3]:
            marks = [*steps(icon)[:-1], *(f'[{name}="{value}"]' for name, value in _pictures(icon))]
            yield from (NextLink(f"{selector}:has({mark})") for mark in marks for selector in selectors(control))
        yield from map(NextLink, selectors(control))
    if re.search(r"\w", label(control)):
        yield from (LinksInTurn(box, label(control)) for box in boxes)
    yield from (
        NextLink(f"{box} > {last}", turns=True) for box in boxes for last in ("a:last-of-type", ":last-child > a")
    )


def _pictures(icon: Element) -> list[tuple[str, str]]:
    """What tells one arrow from another where neither has a name."""
    pairs = ((name, icon.attr(name) or "") for name in ("src", "href", "d", "points"))
    return [(name, value) for name, value in pairs if re.fullmatch(r"[\w ,./#-]{1,200}", value)]
