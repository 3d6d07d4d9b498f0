"""Finds, on each record's own page, the wanted columns that the listing lacks."""

from dataclasses import dataclass, field, replace

from gluecrawl.extract.cells import Locator, Reader
from gluecrawl.extract.config import Config
from gluecrawl.mapper.choosing.choice import Choice, Pick
from gluecrawl.mapper.choosing.columns import main_link
from gluecrawl.mapper.choosing.evidence import SURE
from gluecrawl.mapper.choosing.single_records import FAIR_QUALITY
from gluecrawl.mapper.goal.ask import Ask
from gluecrawl.mapper.language.words import stems
from gluecrawl.mapper.live.sampling import Site, fetch_pages
from gluecrawl.mapper.mapper import Mapper
from gluecrawl.mapper.tallies import spread
from gluecrawl.mapper.verifying.verify import draft_column
from gluecrawl.pages.fetch import Fetch
from gluecrawl.pages.page import Page

SAMPLE_PAGES = 5
MOST_LINKS = 2


@dataclass
class Details:
    pages: list[Page] = field(default_factory=list)
    choice: Choice | None = None
    are_listings: bool = False  # the links lead to lists of the wanted records, so the "records" are categories


def add_details(mapper: Mapper, config: Config, listing: Choice, page: Page, site: Site) -> Details:
    """Changes the config to read from detail pages what they give better."""
    asks = [ask for ask in listing.asks if _wants_more(ask, listing.picks.get(ask.name))]
    links = {tuple(link.values): link.locator for link in reversed(main_link(listing))}
    details = Details()
    if not asks and not config.detail_link and links and _may_be_categories(mapper, listing):
        pages = detail_pages(config, list(links.values())[-1], page, site, listing, 1)
        return Details(are_listings=bool(pages) and _are_listings(mapper, listing, pages))
    for link in (
        ([config.detail_link] if config.detail_link else list(links.values())[::-1][:MOST_LINKS]) if asks else ()
    ):
        pages = detail_pages(config, link, page, site, listing)
        if not pages:
            continue
        if _are_listings(mapper, listing, pages):
            return Details(are_listings=True)
        # Columns that the listing has compete too, so that their values are not taken for the missing ones.
        choice = mapper.single(pages, replace(mapper.goal, asks=listing.asks, open_ended=False))
        details = Details(pages, choice)
        better = [
            ask for ask in asks if choice and _is_better(ask, choice.picks.get(ask.name), listing.picks.get(ask.name))
        ]
        if choice and better:
            found = {ask.name: draft_column(ask, choice.picks[ask.name], choice.records, "detail") for ask in better}
            config.columns = [found.get(column.name, column) for column in config.columns]
            config.detail_link = link
            break
    return details


def detail_pages(
    config: Config, link: Locator, page: Page, site: Site, listing: Choice | None = None, limit: int = SAMPLE_PAGES
) -> list[Page]:
    records = listing.records.samples[0].records if listing else config.row_records(page)
    addresses = [
        url
        for url in dict.fromkeys(Reader(page).texts(link, records))
        if url and url != page.url and site.in_scope(url)
    ]
    # An example is most likely from the first records.
    chosen = addresses[:2] + spread(addresses[2:], SAMPLE_PAGES - 2)
    return fetch_pages(site, [Fetch(url) for url in chosen[:limit]], page)


def _wants_more(ask: Ask, pick: Pick | None) -> bool:
    if pick is None:
        return True
    is_unsure = pick.score < SURE and (bool(ask.example) or ask.concept is None or ask.concept.role != "title")
    return pick.field.kind == "text" and (is_unsure or (_is_cut(pick) and not ask.example))


def _is_cut(pick: Pick) -> bool:
    return 5 * sum(value.endswith(("...", "…")) for value in pick.field.filled) > len(pick.field.filled)


def _is_better(ask: Ask, found: Pick | None, listed: Pick | None) -> bool:
    if found is None or listed is None:
        return found is not None
    if ask.example:
        return found.score > listed.score
    if _is_cut(listed):
        starts = tuple(value.rstrip(".… ")[:-1] for value in listed.field.filled)
        return not _is_cut(found) and all(value.startswith(starts) for value in found.field.filled)
    # The same values again confirm the listing, which costs no extra requests.
    return found.score > listed.score + 0.2 and not set(found.field.filled) <= set(listed.field.filled)


def _may_be_categories(mapper: Mapper, listing: Choice) -> bool:
    """Whether a goal for "the products" was met with names and links that nothing marks as products."""
    marks = listing.context.labels | set(stems(listing.records.selector))
    return bool(mapper.goal.subject) and marks.isdisjoint(mapper.goal.subject) and not listing.records.has_figures


def _are_listings(mapper: Mapper, listing: Choice, pages: list[Page]) -> bool:
    inner = None if listing.records.has_figures else mapper.listing_or_single(pages[:1])
    if inner is None or inner.records.single or inner.records.quality < FAIR_QUALITY:
        return False
    has_prices = inner.records.leads_on and any(f.fill > 0.7 and f.share({"money"}) > 0.7 for f in inner.records.fields)
    return has_prices or (not listing.open_ended and len(inner.picks) > len(listing.picks))
