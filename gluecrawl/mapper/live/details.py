"""Finds, on each record's own page, the wanted columns that the listing lacks."""

import re
from dataclasses import dataclass, field, replace

from gluecrawl.extract.cells import Locator, Reader
from gluecrawl.extract.config import Config
from gluecrawl.mapper.candidates import Field
from gluecrawl.mapper.choosing.choice import Choice, Pick
from gluecrawl.mapper.choosing.columns import LIKELY, main_link
from gluecrawl.mapper.choosing.examples import LONG_TEXT
from gluecrawl.mapper.goal.ask import Ask
from gluecrawl.mapper.language.vocabulary import concepts
from gluecrawl.mapper.language.words import digits, squeezed, stems
from gluecrawl.mapper.live.linked_lists import are_listings
from gluecrawl.mapper.live.sampling import Site, fetch_pages
from gluecrawl.mapper.mapper import Mapper
from gluecrawl.mapper.tallies import mean, spread
from gluecrawl.mapper.verifying.verify import draft_column
from gluecrawl.pages.fetch import Fetch
from gluecrawl.pages.page import Page

SAMPLE_PAGES = 5
MOST_LINKS = 2
# An ellipsis, and then perhaps a link to the rest.
CUT = re.compile(r"(?:\.\.\.|…)[\])]?(?: ?(?i:continue|read|more|see|weiter|mehr|lire|leer)[^…]{0,150})?\W{0,3}$")


@dataclass
class Details:
    pages: list[Page] = field(default_factory=list)
    choice: Choice | None = None
    are_listings: bool = False  # the links lead to lists of the wanted records, so the "records" are categories


def add_details(mapper: Mapper, config: Config, listing: Choice, page: Page, site: Site) -> Details:
    """Changes the config to read from detail pages what they give better."""
    asks = [ask for ask in listing.asks if _wants_more(ask, listing.picks.get(ask.name))]
    links = {tuple(link.values): link.locator for link in reversed(_fullest(main_link(listing)))}
    details = Details()
    if not asks and not config.detail_link and links and _may_be_categories(mapper, listing):
        pages = detail_pages(config, list(links.values())[-1], page, site, listing, 1)
        return Details(are_listings=bool(pages) and are_listings(mapper, listing, pages))
    for link in (
        ([config.detail_link] if config.detail_link else list(links.values())[::-1][:MOST_LINKS]) if asks else ()
    ):
        pages = detail_pages(config, link, page, site, listing)
        if not pages:
            continue
        if are_listings(mapper, listing, pages):
            return Details(are_listings=True)
        # Columns that the listing has compete too, so that their values are not taken for the missing ones.
        choice = mapper.single(pages, replace(mapper.goal, asks=listing.asks, open_ended=False))
        if choice:
            _add_rare(mapper, [ask for ask in asks if ask.name not in listing.picks], choice, pages)
        details = Details(pages, choice)
        better = {ask: pick for ask in asks if choice and (pick := _better(ask, listing.picks.get(ask.name), choice))}
        if choice and better:
            better |= {ask: pick for ask in listing.asks if (pick := _with_its_number(ask, listing, choice))}
            choice.picks |= {ask.name: pick for ask, pick in better.items()}
            found = {ask.name: draft_column(ask, pick, choice.records, "detail") for ask, pick in better.items()}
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


def _add_rare(mapper: Mapper, asks: list[Ask], choice: Choice, pages: list[Page]) -> None:
    """What few records have, such as an attachment, is looked for on the pages that speak of it."""
    for ask in (ask for ask in asks if ask.name not in choice.picks):
        naming = [page for page in pages if set(ask.words) <= set(stems(page.text))]
        found = mapper.single(naming, replace(mapper.goal, asks=choice.asks)) if 0 < len(naming) < len(pages) else None
        if found and ask.name in found.picks:
            pick = found.picks[ask.name]
            on_all = replace(pick.field, values=choice.records.read(pick.field.locator), elements=[])
            choice.picks[ask.name] = replace(pick, field=on_all)


def _fullest(links: list[Field]) -> list[Field]:
    """A thumbnail leads where the title does, but the rows that have none would lose their cells."""

    def is_outdone(link: Field, other: Field) -> bool:
        pairs = zip(link.values, other.values, strict=True)
        return other.fill > link.fill and all(mine == theirs for mine, theirs in pairs if mine)

    return [link for link in links if not any(is_outdone(link, other) for other in links)]


def _wants_more(ask: Ask, pick: Pick | None) -> bool:
    if pick is None:
        return True
    is_unsure = pick.chance < LIKELY and not pick.field.locator.header
    is_unsure = is_unsure and (ask.concept is None or ask.concept.role != "title")
    return pick.field.kind == "text" and (bool(pick.doubt) or _is_teaser(ask, pick) or (is_unsure and not ask.example))


def _is_teaser(ask: Ask, pick: Pick) -> bool:
    """Whether the listing cuts the text short, or may do where the whole of it is asked for."""
    return ask.example not in pick.field.filled and (ask.wants_whole or _is_cut(pick.field))


def _is_cut(field: Field) -> bool:
    return 5 * sum(bool(CUT.search(value)) for value in field.filled) > len(field.filled)


def _better(ask: Ask, listed: Pick | None, detail: Choice) -> Pick | None:
    """What the records' own pages give for the column, if that is better than what the listing gives."""
    found = detail.picks.get(ask.name)
    if listed is None:
        return found
    if _is_teaser(ask, listed) and (whole := _continuation(listed, found, detail)):
        return whole
    if found is None or set(found.field.filled) <= set(listed.field.filled):  # the listing costs no more requests
        return None
    if ask.wants_whole:
        return found if found.field.length > 1.2 * listed.field.length else None
    if ask.example:
        return None if found.doubt else found
    return found if found.chance > listed.chance + 0.2 and not _is_cut(listed.field) else None


def _with_its_number(ask: Ask, listing: Choice, detail: Choice) -> Pick | None:
    """A card says "In stock" where its page says "In stock (7 available)". Worth having if that is fetched anyway."""
    listed, found = listing.picks.get(ask.name), detail.picks.get(ask.name)
    if not (listed and found) or ask.example or ask.concept is not concepts()["availability"] or "status" in ask.words:
        return None
    states = tuple(map(squeezed, listed.field.filled))
    for pick in () if listed.field.share({"digits"}) else (found, *detail.runners_up[ask.name]):
        counted = [value for value in pick.field.filled if digits(value)]
        if pick.field.fill == 1 and counted and all(squeezed(value).startswith(states) for value in counted):
            return replace(pick, chance=max(pick.chance, listed.chance))
    return None


def _continuation(teaser: Pick, found: Pick | None, detail: Choice) -> Pick | None:
    """The text that starts as the teaser does, and goes on."""
    starts = tuple(squeezed(CUT.sub("", value))[:-1][:LONG_TEXT] for value in teaser.field.filled)
    kept = mean(len(CUT.sub("", value)) for value in teaser.field.filled)
    wholes = [
        field
        for field in detail.records.fields
        if field.kind == "text" and field.fill > 0.7 and field.length > kept and not _is_cut(field)
        if all(squeezed(value[:400]).startswith(starts) for value in field.filled)
    ]
    if kept < LONG_TEXT:  # a name: a longer text that starts with it is a box around it
        return found if found and found.field in wholes else None
    # Its first paragraph starts so too, and so may a box that has more than the text.
    whole = max(wholes, key=lambda field: (field.trait("composite") < 0.8, field.length), default=None)
    return Pick(whole, teaser.chance) if whole and not set(whole.filled) <= set(teaser.field.filled) else None


def _may_be_categories(mapper: Mapper, listing: Choice) -> bool:
    """Whether a goal for "the products" was met with names and links that nothing marks as products."""
    marks = listing.context.labels | set(stems(listing.records.selector))
    return bool(mapper.goal.subject) and marks.isdisjoint(mapper.goal.subject) and not listing.records.has_figures
