"""Heals a config against the live site, and says what changed."""

from collections.abc import Collection, Iterator, Sequence
from functools import partial
from itertools import islice

import msgspec
from msgspec import Struct

from gluecrawl.columns import Row, Wanted
from gluecrawl.errors import MappingError
from gluecrawl.extract.cells import locator_of
from gluecrawl.extract.config import WHOLE_PAGE, Config
from gluecrawl.extract.counts import Claim, read_count
from gluecrawl.extract.paging import Pager, next_fetch
from gluecrawl.extract.paging.rules import BestGuess, Counter, NextLink, PageNumbers
from gluecrawl.extract.tokens import storable
from gluecrawl.mapper.heal.asking import led_by
from gluecrawl.mapper.heal.details import find_details
from gluecrawl.mapper.heal.known import Known
from gluecrawl.mapper.heal.listing import checked_listing, find_listing
from gluecrawl.mapper.heal.remapping import last_tag
from gluecrawl.mapper.live.discovery import MOST_CALLS, MOST_EXPLORED, explore
from gluecrawl.mapper.live.paging import doubtful_ways, second_page
from gluecrawl.mapper.live.sampling import Site, fetch_pages
from gluecrawl.mapper.model.client import Model
from gluecrawl.mapper.pagination import find_count, propose_pagers
from gluecrawl.mapper.verifying.verify import measure
from gluecrawl.pages.fetch import Fetch
from gluecrawl.pages.page import Page

_USUAL_PAGE = 10  # rows, for asking a pager the way before the rows are found
_MOST_ODD_PAGES = 2


class Healed(Struct):
    config: Config
    changes: list[str]


class _Signs(Struct):
    suspects: Collection[str]
    odd_pages: Sequence[str]


def heal(
    config: Config,
    known_rows: Sequence[Row],
    start: Page,
    site: Site,
    suspects: Collection[str] = (),
    model: Model | None = None,
    odd_pages: Sequence[str] = (),
) -> Healed:
    """`suspects` are the columns that drifted, and `odd_pages` the addresses of later pages that show the change.

    The model is asked only if the heal without it is refused.
    """
    attempt = partial(_heal, config, Known(config.columns, known_rows), start, site, _Signs(suspects, odd_pages))
    try:
        return attempt(None)
    except MappingError as refusal:
        if model is None:
            raise
        try:
            return attempt(model)
        except MappingError as error:
            raise MappingError(f"{refusal} The model did no better: {error}") from None


def _heal(config: Config, known: Known, start: Page, site: Site, signs: _Signs, model: Model | None) -> Healed:
    errors = []
    for page in _pages(config, start, site):
        try:
            healed = _heal_on(config, known, page, site, signs, model)
        except MappingError as error:
            errors.append(error)
            continue
        healed.endpoint = page.request if config.endpoint and page.json is not None else None
        healed.needs_browser = page.rendered
        if changes := list(_changes(config, healed)):
            return Healed(healed, changes)
    if (
        not (errors or signs.suspects or signs.odd_pages)
        and config.pager
        and config.pager != BestGuess()
        and config.data is None
    ):
        # The first pages are as they were, so the pager's rule fails further on.
        healed = msgspec.structs.replace(config, pager=BestGuess())
        return Healed(healed, list(_changes(config, healed)))
    raise errors[0] if errors else MappingError("Mapping again gives the same config. If the change is meant, remap.")


def _pages(config: Config, start: Page, site: Site) -> Iterator[Page]:
    """Where the listing may be now, beginning with where it was."""
    if config.endpoint:
        yield from filter(None, site.get([config.endpoint]))
    if config.follow_links:
        yield from islice(explore(start, (), site), MOST_EXPLORED)
    if start.rendered or not config.needs_browser:
        yield start
    scripted = config.needs_browser or config.endpoint or start.document.select_one("script") is not None
    if scripted and not start.rendered and site.can_render:
        for rendered in filter(None, site.get([start.request], render=True)):
            if config.endpoint:
                calls = (storable(call.request, rendered) for call in rendered.json_calls[:MOST_CALLS])
                yield from filter(None, site.get(list(filter(None, calls))))
            yield rendered


def _heal_on(config: Config, known: Known, page: Page, site: Site, signs: _Signs, model: Model | None) -> Config:
    suspects, single = signs.suspects, config.row_selector in (WHOLE_PAGE, "@")
    pagers = [] if single else [config.pager, *propose_pagers(page, _USUAL_PAGE)]
    if config.next_is_document:
        documents = doubtful_ways(page)
        pagers = [pager for pager in pagers if next_fetch(pager, page, _USUAL_PAGE) not in documents]
    following = [
        fetch for pager in (*pagers, *_loosened(config.pager, 1)) if (fetch := next_fetch(pager, page, _USUAL_PAGE))
    ][:1]
    pages = [page, *(second for second in fetch_pages(site, following, page) if not second.wall)]
    shown = [*pages, *_further_pages(signs.odd_pages, pages, site)] if page.json is None else pages
    if model:
        found = checked_listing(config, led_by(model, config, known, shown, site), known, shown, bool(following))
    else:
        found = find_listing(config, known, shown, suspects, paged=bool(following))
    healed = found.config
    details = find_details(found, known, site, () if model else suspects, page.rendered)
    rows = healed.rows(page, raw=True)
    if not single:
        leads_on = any(row not in rows for second in pages[1:] for row in healed.rows(second, raw=True))
        if not (leads_on and next_fetch(config.pager, page, len(rows))):
            _mend_pager(healed, page, site, len(rows), pagers if len(pages) == 1 else [])
        if read_count(config.count, page) == Claim():
            healed.count = find_count(page, len(rows))
    before = {column.name: (column.fill, column.samples) for column in healed.columns}
    measure(healed, pages, details, Wanted())
    for column in healed.columns:
        if not column.fill:  # an optional column that these pages happen to lack
            column.fill, column.samples = before[column.name]
    return healed


def _further_pages(urls: Sequence[str], pages: list[Page], site: Site) -> list[Page]:
    others = [url for url in urls if all(url != page.url for page in pages)][:_MOST_ODD_PAGES]
    return [page for page in fetch_pages(site, list(map(Fetch, others)), pages[0]) if not page.wall]


def _mend_pager(config: Config, page: Page, site: Site, rows: int, untried: list[Pager | None]) -> None:
    """`untried` are the likely pagers, if page 2 is lost just now. The run that follows is then their test."""
    old, loosened = config.pager, _loosened(config.pager, rows)
    paging = second_page(config, page, site)
    if not paging.second and loosened and (other := second_page(config, page, site, loosened)).second:
        paging = other
    config.pager = paging.pager or old
    if untried and not paging.second:
        shown = [*(pager for pager in untried if pager == old or not isinstance(pager, Counter)), *loosened]
        config.pager = next((pager for pager in shown if next_fetch(pager, page, rows)), config.pager)
    if not old and (paging.pager or paging.set_aside):
        paging.apply_to(config)


def _loosened(pager: Pager | None, rows: int) -> list[Pager]:
    """The old pager, without its need for a name or a control that the page may have lost."""
    if isinstance(pager, NextLink) and pager.label:
        return [NextLink(last_tag(pager.selector) or "a", pager.label)]
    if isinstance(pager, PageNumbers):
        return [PageNumbers(last_tag(pager.selector) or "nav")]
    return [msgspec.structs.replace(pager, size=rows)] if isinstance(pager, Counter) and not pager.size else []


def _changes(old: Config, new: Config) -> Iterator[str]:
    if (old.row_selector, old.data) != (new.row_selector, new.data):
        yield f"Rows are now {new.row_selector!r}, not {old.row_selector!r}."
    for before, after in zip(old.columns, new.columns, strict=True):
        if before.selector != after.selector:
            yield f"Column '{after.name}' is now {after.selector!r}, not {before.selector!r}."
        elif locator_of(before) != locator_of(after) or before.split != after.split:
            yield f"Column '{after.name}' is now read as {msgspec.json.encode(locator_of(after)).decode()}."
        if before.format != after.format:
            yield f"Column '{after.name}' is now written like {after.samples[0]!r}."
    if new.detail_link and old.detail_link != new.detail_link:
        yield f"The link to each row's own page is now {new.detail_link.selector!r}."
    if old.pager != new.pager:
        yield f"The pager is now {msgspec.json.encode(new.pager).decode()}."
    if new.next_is_document and not old.next_is_document:
        yield "The page's next link leads to another document, and is not followed."
    if old.endpoint != new.endpoint:
        yield f"Rows now come from {new.endpoint.url if new.endpoint else 'the page itself'}."
    if old.needs_browser != new.needs_browser:
        yield "The page now needs a browser." if new.needs_browser else "The page no longer needs a browser."
