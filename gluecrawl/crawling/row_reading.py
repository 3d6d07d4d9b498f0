"""Reading a scrape's listing and detail pages with its config."""

from math import ceil
from typing import Any

from msgspec.json import encode

from gluecrawl.crawling.barriers import lose, wall_of
from gluecrawl.crawling.digests import digest
from gluecrawl.crawling.request import Outcome, Reading, Request
from gluecrawl.extract.config import Config
from gluecrawl.extract.paging import has_uneven_pages
from gluecrawl.extract.paging.orders import other_orders
from gluecrawl.health import identity
from gluecrawl.health.emptiness import detail_lost_reason, is_withdrawn, lost_reason
from gluecrawl.health.observe import observe_detail, observe_listing
from gluecrawl.pages.page import Page


def read_listing(config: Config, request: Request, outcome: Outcome, page: Page) -> None:
    listing = config.read_listing(page)
    exploring = not request.paged and (config.follow_links or not request.start)
    wall = None if listing.rows else wall_of(request, page)
    if reason := f"it is {wall}" if wall else request.paged and lost_reason(config, page, listing):
        return lose(outcome, reason, wall)
    items = [encode(row).decode() for row in listing.rows]
    profile = None if exploring and not items else observe_listing(config, page, listing, not request.paged)
    total, pages = (profile.most_rows, profile.most_pages) if profile else (0, 0)
    # Rows that do not differ from each other cannot tell one page from another.
    telling = len(set(items)) > max(len(items) // 2, 1)
    is_paged = items and (request.paged or listing.next or page.rendered)
    tokens, linked = identity.row_tokens(config, listing) if is_paged else ([], False)
    outcome.reading = Reading(
        items,
        links=page.links if config.follow_links else [],
        digest=digest("".join(items) + str(listing.detail_urls) + ("" if telling else page.text)) if items else "",
        detail_urls=listing.detail_urls,
        names=identity.row_names(config, listing) if listing.detail_urls else [],
        tokens=tokens,
        linked=linked,
        next=listing.next if items or has_uneven_pages(config.pager) else None,
        orders=other_orders(page) if linked and total and not request.paged else [],
        last_page=pages or (ceil(total / len(items)) if total and items else None),
        profile=profile,
        shell=not items and not page.rendered and page.needs_browser,
    )
    return None


def _awaits_scripts(config: Config, page: Page, cells: dict[str, Any]) -> bool:
    """A cell that some sample pages lacked too is no sign of that, if the page has given others."""
    usual = (column.name for column in config.columns if column.source == "detail" and column.fill == 1)
    is_lacking = not cells or any(name not in cells for name in usual)
    return config.needs_browser or (is_lacking and page.needs_browser)


def read_detail(config: Config, request: Request, outcome: Outcome, page: Page) -> None:
    detail = config.read_detail(page)
    if not page.needs_browser and (reason := detail_lost_reason(config, page, detail)):
        return lose(outcome, reason, page.wall)
    if is_withdrawn(config, page, detail):
        outcome.error = "it says that the record is no longer there"
        return None
    cells = {name: cell for name, cell in detail.cells.items() if cell is not None}
    profile = observe_detail(config, page, detail, request.name)
    outcome.reading = Reading(
        [encode(cells).decode()],
        profile=profile,
        shows=(identity.heading_of(page), identity.mentions(request.name, page)) if profile.unnamed else None,
        shell=not page.rendered and len(cells) < len(detail.cells) and _awaits_scripts(config, page, cells),
    )
    if config.children:
        from gluecrawl.extract.children import read_children

        found = read_children(config.children, page, is_first=not request.paged)
        outcome.reading.children = encode(found).decode()
        outcome.reading.shell |= not (page.rendered or found.rows) and (config.needs_browser or page.needs_browser)
    return None
