"""Maps a live site on a job's first run: the start page, its second page, and some of its records' own pages."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain

from msgspec import structs

from gluecrawl.columns import Row, Wanted, WantedColumn
from gluecrawl.errors import MappingError
from gluecrawl.extraction.config import Config
from gluecrawl.mapping.candidates import Choice
from gluecrawl.mapping.choose import worth
from gluecrawl.mapping.details import Details, add_details, detail_pages
from gluecrawl.mapping.discovery import explore, find_endpoint, find_listing
from gluecrawl.mapping.goals import read_goal
from gluecrawl.mapping.mapper import Mapper
from gluecrawl.mapping.model import Usage
from gluecrawl.mapping.pagination import find_count, propose_pagers
from gluecrawl.mapping.refusals import fields_found, lacking, no_records
from gluecrawl.mapping.sampling import Site, fetch_pages, second_page
from gluecrawl.mapping.verify import draft_config, measure
from gluecrawl.pages.fetch import Fetch
from gluecrawl.pages.page import Page

__all__ = ["Site", "map_site", "repin", "verify_config"]

MOST_OTHER_STARTS = 3
MENU_QUALITY = 0.25


def map_site(start: Page, wanted: Wanted, site: Site, usage: Usage, other_starts: Sequence[str] = ()) -> Config:
    mapper = Mapper(read_goal(wanted), usage)
    page, choice = _start_choice(mapper, start, site)
    others = fetch_pages(site, [Fetch(url) for url in other_starts[:MOST_OTHER_STARTS]], page)
    if choice and not others and (endpoint := find_endpoint(mapper, page, choice, site)):
        attempt = _attempt(mapper, *endpoint, [], site)
        attempt.config.endpoint = endpoint[0].request
        if attempt.config.pager or not propose_pagers(page, choice.records.count):
            return _finish(attempt, wanted, mapper)
    attempt = _attempt(mapper, page, choice, others, site) if choice else None
    if (attempt is None or attempt.is_poor) and (found := find_listing(mapper, page, choice, site)):
        beyond = _attempt(mapper, *found, [], site)
        if attempt is None or attempt.leads_to_listings or len(beyond.config.missing) < len(attempt.config.missing):
            attempt, beyond.config.follow_links = beyond, True
    if attempt is None:
        raise no_records(page)
    return _finish(attempt, wanted, mapper)


@dataclass
class _Attempt:
    config: Config
    choice: Choice
    listings: list[Page]
    details: Details

    @property
    def leads_to_listings(self) -> bool:
        return self.details.are_listings

    @property
    def is_poor(self) -> bool:
        """The records may be a menu or a list of categories."""
        bare = self.choice.records.quality < MENU_QUALITY and not self.choice.records.single
        return (
            self.leads_to_listings
            or 2 * len(self.config.missing) >= len(self.config.columns)
            or (bare and bool(self.config.missing))
        )


def _start_choice(mapper: Mapper, start: Page, site: Site) -> tuple[Page, Choice | None]:
    """The start page is rendered only if its HTML does not give what is wanted."""
    choice = mapper.listing_or_single([start])
    complete = choice is not None and len(choice.picks) == len(choice.asks)
    if start.rendered or start.json is not None:
        return start, choice
    if start.needs_browser and not (choice and choice.records.data and 2 * len(choice.picks) > len(choice.asks)):
        if not site.can_render:
            raise no_records(start)
    elif complete or (choice and choice.records.quality >= MENU_QUALITY) or start.document.select_one("script") is None:
        return start, choice
    rendered = site.get([start.request], render=True)[0] if site.can_render else None
    better = mapper.listing_or_single([rendered]) if rendered else None
    if rendered and (start.needs_browser or (better and (choice is None or worth(better) > 1.2 * worth(choice)))):
        return rendered, better
    return start, choice


def _attempt(mapper: Mapper, page: Page, choice: Choice, others: list[Page], site: Site) -> _Attempt:
    config, listings = draft_config(choice), [page, *others]
    pager = None
    if not choice.records.single:
        pager, second = second_page(config, page, site)
        listings += [second] if second else []
    if len(listings) > 1 and (choice.records.single or config.missing or not _holds_on(config, listings)):
        choice = (mapper.single(listings) if choice.records.single else mapper.listing(listings)) or choice
        config = draft_config(choice)
    config.needs_browser = page.rendered
    if choice.records.single:
        return _Attempt(config, choice, listings, Details())
    config.pager, config.count = pager, find_count(page, len(config.row_records(page)))
    return _Attempt(config, choice, listings, add_details(mapper, config, choice, page, site))


def _holds_on(config: Config, pages: list[Page]) -> bool:
    """Whether the columns that the first page fills are filled on the others too."""
    first, *others = (config.rows(page, raw=True) for page in pages)

    def fill(rows: list[Row], name: str) -> float:
        return sum(row[name] is not None for row in rows) / (len(rows) or 1)

    return all(
        fill(rows, column.name) >= fill(first, column.name) - 0.05 for rows in others for column in config.columns
    )


def _finish(attempt: _Attempt, wanted: Wanted, mapper: Mapper) -> Config:
    config, choices = attempt.config, (attempt.choice, attempt.details.choice)
    required = {column.name for column in wanted.columns if not column.optional} | wanted.examples.keys()
    if refused := [name for name in config.missing if name in required]:
        raise lacking(refused, wanted.examples, *choices)
    config.notes = list(mapper.goal.notes)
    if not wanted.columns and config.missing:
        if not mapper.goal.open_ended:
            left_out = " or ".join(f'"{ask.phrase}"' for ask in attempt.choice.asks if ask.name in config.missing)
            config.notes.append(f"The site has no {left_out}, so that was left out. It has: {fields_found(*choices)}.")
        config.columns = [column for column in config.columns if column.selector is not None]
    measure(config, attempt.listings, attempt.details.pages, wanted)
    return config


def verify_config(config: Config, start: Page, site: Site) -> Config:
    """An edited config with fresh fill rates and samples, if it works on the site."""
    config = structs.replace(config, columns=[structs.replace(column) for column in config.columns])
    page = _first_listing(config, start, site)
    following = config.read_listing(page).next
    listings = [page, *fetch_pages(site, [following] if following else [], page)]
    if following and len(listings) > 1 and not config.row_records(listings[1]):
        raise MappingError(
            f"The pager leads to {following.url}, where the row selector finds nothing. Correct one of them."
        )
    needs_details = any(column.source == "detail" and column.selector for column in config.columns)
    details = detail_pages(config, config.detail_link, page, site) if config.detail_link and needs_details else []
    if needs_details and not details:
        raise MappingError("The detail link leads to no page that could be fetched. Correct it, or try again later.")
    measure(config, listings, details, Wanted(columns=tuple(WantedColumn(c.name, c.type) for c in config.columns)))
    for column in config.columns:
        if column.selector is not None and not column.fill:
            raise MappingError(
                f"The selector for column '{column.name}' ({column.selector}) finds nothing on the sample pages. Correct it, or remove the column."
            )
    return config


def _first_listing(config: Config, start: Page, site: Site) -> Page:
    pages = [start]
    if config.endpoint and start.request != config.endpoint:
        pages = list(filter(None, site.get([config.endpoint])))
    elif config.needs_browser and not start.rendered:
        pages = list(filter(None, site.get([start.request], render=True)))
    for page in chain(pages, explore(start, (), site) if config.follow_links else ()):
        if config.row_records(page):
            return page
    raise MappingError(
        f"The row selector ({config.row_selector}) and the columns find nothing on {start.url}. Correct them, or map the job again."
    )


def repin(config: Config, examples: dict[str, str], start: Page, site: Site, usage: Usage) -> Config:
    """The config with these columns pointed at the example values, or added. All else is kept."""
    page = _first_listing(config, start, site)
    kept = {column.name: column for column in config.columns}
    named = tuple(WantedColumn(name, kept[name].type) for name in examples if name in kept)
    mapper = Mapper(replace(read_goal(Wanted(columns=named, examples=examples)), open_ended=False), usage)
    choice = mapper.within(config, page)
    pinned = structs.replace(config, columns=draft_config(choice).columns)
    details = Details() if choice.records.single else add_details(mapper, pinned, choice, page, site)
    if pinned.missing:
        raise lacking(pinned.missing, examples, choice, details.choice)
    columns = kept | {column.name: column for column in pinned.columns}
    return verify_config(structs.replace(pinned, columns=list(columns.values())), page, site)
