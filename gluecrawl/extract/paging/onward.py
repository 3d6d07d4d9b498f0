"""Whether a page shows that its listing goes on, by any means: also one that no rule can follow."""

from itertools import islice
from typing import Literal

from turbohtml import Element, Text

from gluecrawl.extract.paging.evidence import ENOUGH, HINT, Way, ways_forward
from gluecrawl.extract.paging.json_hints import says_more_follows
from gluecrawl.extract.paging.turning import plainly_turns_page
from gluecrawl.pages.page import Page

_NEAR = 400  # characters of text


def onward_evidence(
    page: Page, last_row: Element | None = None, next_is_document: bool = False
) -> Literal["shown", "hinted"] | None:
    """A hint is a link that only its address marks as the next page, or a lone "Next" button after the rows.

    `next_is_document`: on this site a "Next" link leads to another document, so only what is plainly a pager counts.
    """
    if page.next_in_header and (page.json is not None or page.is_fragment or page.is_xml):
        return "shown"
    if page.json is not None:
        return "shown" if says_more_follows(page.json) else None
    every = [way for way in ways_forward(page, HINT) if not next_is_document or plainly_turns_page(way, page)]
    ways = [way for way in every if last_row is None or _belongs(way, last_row)]
    for way in ways:
        if way.score >= ENOUGH and (way.fetch or way.signs & {"next number", "in pager"}):
            return "shown"
        # A browser has already pressed a "load more" button until it added nothing.
        if way.fetch is None and "says more rows" in way.signs and not page.rendered:
            return "shown"
    hints = [way for way in ways if way.fetch or (last_row is not None and "says next" in way.signs)]
    hints += [way for way in every if way.fetch and way.score >= ENOUGH and "same listing" in way.signs]
    return "hinted" if any(way.signs.isdisjoint({"past the last number", "in widget"}) for way in hints) else None


def _belongs(way: Way, last_row: Element) -> bool:
    """A side box can have a pager of its own. The listing's keeps to its address, or comes right after its rows."""
    if way.fetch and way.fetch.method == "GET" and "same listing" in way.signs:
        return True
    controls, distance = {control for control, _ in way.controls}, 0
    for node in islice(last_row.following, 3000):
        if isinstance(node, Text) and not node.closest("script, style, select"):
            distance += len(node.data.strip())
        elif node in controls:
            return distance < _NEAR
    return False
