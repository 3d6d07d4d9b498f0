"""One page's figures. This runs for every page, so only a listing's last page gets a closer look."""

import re
from itertools import islice
from operator import itemgetter
from typing import TYPE_CHECKING, Any

from turbohtml import Element

from gluecrawl.health import emptiness, inspection
from gluecrawl.health.strays import unit_of
from gluecrawl.health.tally import FEW_ROWS, FIRST_ROWS, FIRST_VALUES, LONGEST_VALUE, ColumnTally, Tally
from gluecrawl.pages.page import Page

if TYPE_CHECKING:
    from gluecrawl.extract.config import Config, Detail, Listing

_SEVERAL = 5


def observe_listing(config: "Config", page: Page, listing: "Listing") -> Tally:
    rows, claim = listing.rows, listing.claim
    tally = Tally(most_rows=claim.rows or 0, most_pages=claim.pages or 0)
    if listing.next is None or not rows:
        _observe_end(config, page, tally, has_rows=bool(rows))
    if not rows:
        return tally
    tally.pages, tally.rows, tally.headline = 1, len(rows), _headline(page)
    tally.selector = config.row_selector
    tally.detail_links = len(listing.detail_urls) - listing.detail_urls.count(None)
    lacking = {}
    for column in config.columns:
        if column.source == "listing" and column.selector:
            cells = list(map(itemgetter(column.name), rows))
            tally.columns[column.name] = _count(cells, listing.unparsed.get(column.name, []))
            if column.type in ("text", "url", "number"):
                tally.columns[column.name].first_cells = _shortened(cells[:FIRST_ROWS])
            if tally.columns[column.name].filled < len(rows):
                lacking[column.name] = [at for at, cell in enumerate(cells) if cell is None]
    if config.data is None:
        inspection.inspect_rows(config, page, tally, lacking)
        if listing.next is None or len(rows) <= FEW_ROWS:
            _observe_surroundings(config, page, tally)
    return tally


def observe_detail(config: "Config", page: Page, detail: "Detail") -> Tally:
    columns = [column for column in config.columns if column.source == "detail" and column.selector]
    counts = {c.name: _count([detail.cells[c.name]], detail.unparsed.get(c.name, [])) for c in columns}
    tally = Tally(columns=counts, details=1, blank_details=int(not any(count.filled for count in counts.values())))
    if page.json is None and (root := page.document.select_one(":root")) is not None:
        inspection.inspect_cells(columns, page, [root], [root], tally)
    return tally


def _count(cells: list[Any], unparsed: list[str]) -> ColumnTally:
    filled = len(cells) - cells.count(None) + len(unparsed)
    values = [cell for cell in cells[:FIRST_VALUES] if cell is not None]
    if values and not isinstance(values[0], int | float):
        texts = values if isinstance(values[0], str) else map(", ".join, values)
        values = [text[:LONGEST_VALUE] for text in texts]
    return ColumnTally(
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


def _observe_end(config: "Config", page: Page, tally: Tally, has_rows: bool) -> None:
    from gluecrawl.extract.config import WHOLE_PAGE
    from gluecrawl.extract.paging.onward import onward_evidence

    tally.ends = 1
    if not has_rows:
        tally.empty_pages = 1
        tally.unread_lists = emptiness.unread_lists(config, page)
        if not emptiness.says_empty(config, page):
            tally.unexplained, tally.unexplained_headline = page.url, _headline(page)
    elif config.row_selector != WHOLE_PAGE:  # a record's own page may well have pages of reviews
        records = [] if config.data else config.records(page)
        tally.final_rows, tally.final_pages = tally.most_rows, tally.most_pages
        evidence = onward_evidence(page, records[-1] if records else None)
        tally.unfollowed = page.url if evidence == "shown" else None
        tally.hinted = page.url if evidence == "hinted" else None


def _observe_surroundings(config: "Config", page: Page, tally: Tally) -> None:
    records = config.records(page)
    if records[0].tag != "html":
        # The selector may find just one of the recommendations, far below the words that announce them.
        box = unit_of(records[0]).parent
        starts = [records[0], *(box.select(":scope > :first-child") if isinstance(box, Element) else ())]
        tally.denials = int(any(map(emptiness.follows_denial, starts)))
        rows = {node for record in records for node in (record, *islice(record.ancestors, 3))}
        tally.other_lists = [name for name, first in emptiness.lists_on(page).items() if first not in rows]
