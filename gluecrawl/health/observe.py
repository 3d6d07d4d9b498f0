"""One page's figures. This runs for every page, so only a listing's last page gets a closer look."""

import re
from collections.abc import Iterable
from itertools import islice
from operator import itemgetter
from typing import TYPE_CHECKING, Any

from turbohtml import Element

from gluecrawl.health import emptiness, inspection
from gluecrawl.health.profile import FEW_ROWS, FIRST_ROWS, FIRST_VALUES, LONGEST_VALUE, ColumnProfile, Profile
from gluecrawl.health.strays import unit_of
from gluecrawl.pages.page import Page

if TYPE_CHECKING:
    from gluecrawl.extract.config import Config, Detail, Listing

_SEVERAL = 5


def observe_listing(config: "Config", page: Page, listing: "Listing") -> Profile:
    rows, claim = listing.rows, listing.claim
    profile = Profile(most_rows=claim.rows or 0, most_pages=claim.pages or 0)
    if listing.next is None or not rows:
        _observe_end(config, page, profile, has_rows=bool(rows))
    if not rows:
        return profile
    profile.pages, profile.rows, profile.headline = 1, len(rows), _headline(page)
    profile.selector = config.row_selector
    profile.detail_links = len(listing.detail_urls) - listing.detail_urls.count(None)
    lacking = {}
    for column in config.columns:
        if column.source == "listing" and column.selector:
            cells = list(map(itemgetter(column.name), rows))
            profile.columns[column.name] = _count(cells, listing.unparsed.get(column.name, []))
            if column.type in ("text", "url", "number"):
                profile.columns[column.name].first_cells = _shortened(cells[:FIRST_ROWS])
            if profile.columns[column.name].filled < len(rows):
                lacking[column.name] = [at for at, cell in enumerate(cells) if cell is None]
    if config.data is None:
        inspection.inspect_rows(config, page, profile, lacking)
        if listing.next is None or len(rows) <= FEW_ROWS:
            _observe_surroundings(config, page, profile)
    return profile


def observe_detail(config: "Config", page: Page, detail: "Detail") -> Profile:
    columns = [column for column in config.columns if column.source == "detail" and column.selector]
    counts = {c.name: _count([detail.cells[c.name]], detail.unparsed.get(c.name, [])) for c in columns}
    profile = Profile(columns=counts, details=1, blank_details=int(not any(count.filled for count in counts.values())))
    if page.json is None and (root := page.document.select_one(":root")) is not None:
        inspection.inspect_cells(columns, page, [root], [root], profile)
    return profile


def _count(cells: list[Any], unparsed: list[str]) -> ColumnProfile:
    filled = len(cells) - cells.count(None) + len(unparsed)
    values = [cell for cell in cells[:FIRST_VALUES] if cell is not None]
    if values and not isinstance(values[0], int | float):
        texts = values if isinstance(values[0], str) else map(", ".join, values)
        values = [text[:LONGEST_VALUE] for text in texts]
    return ColumnProfile(
        len(cells),
        filled,
        len(unparsed),
        (len(cells), filled, len(unparsed)),
        int(not filled and len(cells) >= _SEVERAL),
        [text[:LONGEST_VALUE] for text in unparsed[:3]],
        values,
    )


def _shortened(cells: list[Any]) -> list[Any]:
    return [cell[:LONGEST_VALUE] if isinstance(cell, str) else cell for cell in cells]


def _headline(page: Page) -> str:
    """What a page calls itself, without its page number."""
    heading = None if page.json is not None else page.document.select_one("h1") or page.document.select_one("title")
    return " ".join(re.findall(r"[^\W\d]+", heading.text[:200])) if heading is not None else ""


def _observe_end(config: "Config", page: Page, profile: Profile, has_rows: bool) -> None:
    from gluecrawl.extract.config import WHOLE_PAGE
    from gluecrawl.extract.paging.onward import onward_evidence

    profile.ends = 1
    if not has_rows:
        profile.empty_pages = 1
        profile.unread_lists = emptiness.unread_lists(config, page)
        if not emptiness.says_empty(config, page):
            profile.unexplained, profile.unexplained_headline = page.url, _headline(page)
    elif config.row_selector != WHOLE_PAGE:  # a record's own page may well have pages of reviews
        records = [] if config.data else config.records(page)
        profile.final_rows, profile.final_pages = profile.most_rows, profile.most_pages
        evidence = onward_evidence(page, records[-1] if records else None)
        profile.unfollowed = page.url if evidence == "shown" else None
        profile.hinted = page.url if evidence == "hinted" else None


def _observe_surroundings(config: "Config", page: Page, profile: Profile) -> None:
    records = config.records(page)
    if records[0].tag != "html":
        # The selector may find just one of the recommendations, far below the words that announce them.
        box = unit_of(records[0]).parent
        starts = [records[0], *(box.select(":scope > :first-child") if isinstance(box, Element) else ())]
        profile.denials = int(any(map(emptiness.follows_denial, starts)))
        rows = {node for record in records for node in (record, *islice(record.ancestors, 3))}
        profile.other_lists = [name for name, first in emptiness.lists_on(page).items() if first not in rows]


def profile_of(config: "Config", pages: Iterable[Page], details: Iterable[Page] = ()) -> Profile:
    """Of one listing's pages, in their order, and of the detail pages that its rows lead to."""
    profile = Profile()
    for page in pages:
        profile.add(observe_listing(config, page, config.read_listing(page)))
    for page in details:
        profile.add(observe_detail(config, page, config.read_detail(page)))
    return profile
