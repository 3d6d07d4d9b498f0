"""Maps a live site on a job's first run: the start page, its second page, and some of its records' own pages."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace
from itertools import chain

from msgspec import structs

from gluecrawl.columns import Wanted, WantedColumn
from gluecrawl.errors import MappingError
from gluecrawl.extract.config import Config
from gluecrawl.mapper.choosing.choice import Choice
from gluecrawl.mapper.choosing.refusals import fields_found, is_furniture, lacking, no_records, require_examples
from gluecrawl.mapper.goal.goals import read_goal
from gluecrawl.mapper.live.attempts import Attempt, start_choice, try_choice, try_index
from gluecrawl.mapper.live.details import Details, add_details, detail_pages
from gluecrawl.mapper.live.discovery import explore, find_endpoint, find_listing
from gluecrawl.mapper.live.paging import without_paging_notes
from gluecrawl.mapper.live.sampling import Site, fetch_pages
from gluecrawl.mapper.mapper import Mapper
from gluecrawl.mapper.model.client import Model
from gluecrawl.mapper.pagination import propose_pagers
from gluecrawl.mapper.verifying.doubts import NOT_FOUND, add_doubts, settled
from gluecrawl.mapper.verifying.verify import EMPTY_SO_FAR, draft_config, measure
from gluecrawl.pages.fetch import Fetch
from gluecrawl.pages.page import Page

__all__ = ["Site", "first_listing", "map_site", "repin", "verify_config"]

MOST_OTHER_STARTS = 3


def map_site(
    start: Page, wanted: Wanted, site: Site, model: Model | None = None, other_starts: Sequence[str] = ()
) -> Config:
    mapper, others = Mapper(read_goal(wanted)), other_starts[:MOST_OTHER_STARTS]
    page, choice = start_choice(mapper, start, site)
    if model is None:
        return _built_in(mapper, wanted, page, choice, site, others)
    from gluecrawl.mapper.model.leading import led_on_site, or_built_in

    return or_built_in(
        lambda: led_on_site(model, mapper, wanted, page, choice, site, others),
        lambda: _built_in(mapper, wanted, page, choice, site, others),
    )


def _built_in(
    mapper: Mapper, wanted: Wanted, page: Page, choice: Choice | None, site: Site, other_starts: Sequence[str]
) -> Config:
    attempt = _try_start(mapper, page, choice, site, other_starts) if choice else None
    if attempt is None or attempt.has_subheadings or (attempt.is_poor and not attempt.details.are_listings):
        attempt = try_index(mapper, page, attempt, site) or attempt
    if (attempt is None or attempt.is_poor) and (
        found := find_listing(mapper, page, None if attempt and attempt.details.are_listings else choice, site)
    ):
        beyond = try_choice(mapper, *found, [], site)
        if attempt is None or attempt.details.are_listings or len(beyond.config.missing) < len(attempt.config.missing):
            attempt, beyond.config.follow_links = beyond, True
    if attempt is None:
        raise mapper.refusal(page)
    return _finish(attempt, wanted, mapper)


def _try_start(mapper: Mapper, page: Page, choice: Choice, site: Site, other_starts: Sequence[str]) -> Attempt:
    """From the JSON behind a rendered page if that gives as much, since replays then need no browser."""
    if not other_starts and (endpoint := find_endpoint(mapper, page, choice, site)):
        attempt = try_choice(mapper, *endpoint, [], site)
        attempt.config.endpoint = endpoint[0].request
        is_whole = attempt.choice.records.count >= choice.records.count and not propose_pagers(
            page, choice.records.count
        )
        if attempt.config.pager or is_whole:
            return attempt
    others = fetch_pages(site, [Fetch(url) for url in other_starts], page)
    return try_choice(mapper, page, choice, others, site)


def _finish(attempt: Attempt, wanted: Wanted, mapper: Mapper) -> Config:
    config, choices = attempt.config, (attempt.choice, attempt.details.choice)
    if is_furniture(attempt.choice, config.missing):
        raise no_records(attempt.listings[0])
    require_examples(config.missing, wanted.examples, attempt.listings + attempt.details.pages, *choices)
    config.notes[:0] = mapper.goal.notes
    add_doubts(config, *choices, wanted, mapper.rankers)
    if any(NOT_FOUND.format(name) in config.doubts for name in config.missing):
        config.notes.append(f"The fields that were found: {fields_found(*choices)}.")
    if not wanted.columns:
        config.columns = [column for column in config.columns if column.selector is not None]
    measure(config, attempt.listings, attempt.details.pages, wanted, inferred=not wanted.columns)
    return config


def verify_config(config: Config, start: Page, site: Site) -> Config:
    """An edited config with fresh fill rates and samples, if it works on the site."""
    config = structs.replace(config, columns=[structs.replace(column) for column in config.columns])
    page = first_listing(config, start, site)
    following = config.read_listing(page).next
    if following and config.notes != (notes := without_paging_notes(config.notes)):  # it is to be followed after all
        config.notes, config.next_is_document = notes, False
    listings = [page, *fetch_pages(site, [following] if following else [], page)]
    if following and len(listings) > 1 and not config.row_records(listings[1]):
        raise MappingError(
            f"The pager leads to {following.url}, where the row selector finds nothing. Correct one of them."
        )
    needs_details = any(column.source == "detail" and column.selector for column in config.columns)
    details = detail_pages(config, config.detail_link, page, site) if config.detail_link and needs_details else []
    if needs_details and not details:
        raise MappingError("The detail link leads to no page that could be fetched. Correct it, or try again later.")
    measure(config, listings, details, Wanted())
    for column in config.columns:
        if column.selector is not None and not column.fill and column.doubt != EMPTY_SO_FAR:
            raise MappingError(
                f"The selector for column '{column.name}' ({column.selector}) finds nothing on the sample pages. "
                "Correct it, or remove the column."
            )
    return config


def first_listing(config: Config, start: Page, site: Site) -> Page:
    pages = [start]
    if config.endpoint and start.request != config.endpoint:
        pages = list(filter(None, site.get([config.endpoint])))
    elif config.needs_browser and not start.rendered:
        pages = list(filter(None, site.get([start.request], render=True)))
    for page in chain(pages, explore(start, (), site) if config.follow_links else ()):
        if config.row_records(page):
            return page
    raise MappingError(
        f"The row selector ({config.row_selector}) and the columns find nothing on {start.url}. Correct them, or "
        "map the job again."
    )


def repin(config: Config, examples: dict[str, str], start: Page, site: Site, on_detail: bool = False) -> Config:
    """The config with these columns pointed at the example values, or added. Values in another list move it there.

    `on_detail`: the values were seen on a record's own page, so the listing must not answer.
    """
    page = first_listing(config, start, site)
    kept = {column.name: column for column in config.columns}
    wanted = Wanted(
        columns=tuple(WantedColumn(name, kept[name].type) for name in examples if name in kept), examples=examples
    )
    mapper = Mapper(replace(read_goal(wanted), open_ended=False))
    choice = mapper.within(config, page)
    if on_detail and not choice.records.single:
        choice.picks.clear()
    elif not choice.picks and (moved := _in_another_list(config, examples, page, site)):
        return moved
    pinned = deepcopy(settled(config, examples))
    pinned.columns = draft_config(choice).columns
    details = Details() if choice.records.single else add_details(mapper, pinned, choice, page, site)
    if pinned.missing:
        raise lacking(pinned.missing, examples, choice, details.choice)
    add_doubts(pinned, choice, details.choice, wanted, None)
    columns = kept | {column.name: column for column in pinned.columns}
    return verify_config(structs.replace(pinned, columns=list(columns.values())), page, site)


def _in_another_list(config: Config, examples: dict[str, str], page: Page, site: Site) -> Config | None:
    """The config's columns, mapped anew in the list that has the examples."""
    columns = tuple(WantedColumn(column.name, column.type, column.selector is None) for column in config.columns)
    wanted = Wanted(columns=columns, examples=examples)
    mapper = Mapper(read_goal(wanted))
    choice = mapper.listing([page])
    if choice is None or choice.picks.keys().isdisjoint(examples):
        return None
    moved = _finish(try_choice(mapper, page, choice, [], site), wanted, mapper)
    return structs.replace(moved, endpoint=config.endpoint, follow_links=config.follow_links)
