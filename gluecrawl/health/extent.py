"""How long a listing's first page says that the listing is, in whatever way."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from gluecrawl.extract.counts import Claim, read_count, whole_number
from gluecrawl.extract.embedded import Data
from gluecrawl.extract.paging.addresses import positions
from gluecrawl.pages.page import Page

if TYPE_CHECKING:
    from gluecrawl.extract.config import Config, Listing

_LINKED_DATA = Data('script[type="application/ld+json"]')
_FIRST_ITEMS = 3
_ANY_LAST = "99+|1000*"  # a link to the last page may name one that is surely too far


def stated(config: "Config", page: Page, listing: "Listing") -> Claim:
    """Where the config knows of no total, the page may have gained one since it was mapped, or tell only machines."""
    from gluecrawl.extract.config import WHOLE_PAGE

    claim, rows = listing.claim, len(listing.rows)
    is_list = rows and config.row_selector not in (WHOLE_PAGE, "@") and not config.follow_links
    if claim.rows or not is_list or any((at or 0) > 1 for at in positions(page.url).values()):
        return claim
    if not claim.pages:
        from gluecrawl.extract.paging.totals import find_count

        claim = read_count(find_count(page, rows, () if config.data else listing.found), page)
    if claim.rows or page.json is not None or config.section:
        return claim
    # Many sites count only this page's rows there, which says nothing.
    totals = {total for total in (*_marked_up(page, listing), *_beside_rows(config, page)) if total and total > rows}
    return Claim(totals.pop(), claim.pages) if len(totals) == 1 else claim


def _marked_up(page: Page, listing: "Listing") -> Iterator[int | None]:
    """As schema.org's `numberOfItems`."""
    if "numberOfItems" not in page.html:
        return
    for element in page.document.select('[itemprop="numberOfItems"]'):
        box = element.parent and element.parent.closest("[itemscope]")
        if not isinstance(first := listing.records[0], dict | list) and box in first.ancestors:
            yield whole_number(element.attr("content") or element.text)
    for each in _objects(_LINKED_DATA.load(page)):
        if "numberOfItems" in each and _lists_the_rows(each.get("itemListElement"), listing):
            yield whole_number(str(each["numberOfItems"]).partition(".")[0])


def _lists_the_rows(items: Any, listing: "Listing") -> bool:
    """A page may describe another list too, such as its categories."""
    first = _objects(items[:_FIRST_ITEMS] if isinstance(items, list) else items)
    marks = [str(item[key]).rstrip("/").rpartition("/")[2] for item in first for key in ("name", "url") if key in item]
    shown = " ".join(str(r) if isinstance(r, dict | list) else f"{r.text} {r.html}" for r in listing.records)
    return not marks or any(mark and mark in shown for mark in marks)


def _objects(data: Any, depth: int = 6) -> Iterator[dict[str, Any]]:
    if isinstance(data, dict):
        yield data
    if depth and isinstance(data, dict | list):
        for value in data.values() if isinstance(data, dict) else data:
            yield from _objects(value, depth - 1)


def _beside_rows(config: "Config", page: Page) -> Iterator[int]:
    """In the object that holds the rows, where they are read from a script."""
    if config.data is None or not (path := re.fullmatch(r"(.+)\.\w+(?:\[\*?\])?", config.row_selector)):
        return
    import jmespath

    from gluecrawl.extract.paging.json_hints import TOTAL_ROWS, find_keys

    totals = find_keys(jmespath.search(path[1], config.data.load(page)), TOTAL_ROWS, int)
    yield from (total for key, total in totals.items() if "." not in key and key.lower() != "count")


def farthest_page(page: Page, following: str) -> str:
    """The last page that the pager names. A mere "Next" names none, as some sites show it on every full page."""
    place = positions(following)
    if len(place) != 1 or not (number := next(iter(place.values()))):
        return ""
    head, digits, tail = following.rpartition(str(number))
    named = {}
    for link in page.document.select(f'a[href*="{next(iter(place))}" i]') if digits else ():
        url = page.resolve(link.attr("href") or "") or ""
        own = url.removeprefix(head).removesuffix(tail)
        if not own.isdecimal() or len(own) > 6:
            continue
        if link.text.strip().isdecimal() or (int(own) > number and not re.fullmatch(_ANY_LAST, own)):
            named[int(own)] = url
    return named[max(named)] if named else ""
