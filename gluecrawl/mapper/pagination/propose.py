"""Turns the best ways forward on one page into rules for every page."""

import re
from collections.abc import Iterator

from turbohtml import Element

from gluecrawl.extract.paging import words
from gluecrawl.extract.paging.anchors import selectors, steps
from gluecrawl.extract.paging.controls import control_fetch, hints, label
from gluecrawl.extract.paging.evidence import ENOUGH, Way, ways_forward, weigh
from gluecrawl.extract.paging.rules import (
    BestGuess,
    Counter,
    HeaderLink,
    NextLink,
    PageNumbers,
    Pager,
    next_fetch,
    unfollowed_pager,
)
from gluecrawl.mapper.pagination.json_pagers import json_pagers
from gluecrawl.pages.page import Page

WORTH_A_LOOK = -2.0  # the least score of a way forward


def find_next_url(page: Page) -> str | None:
    """The address of the next page of a listing, or None if this is the last or the only one."""
    pagers = json_pagers(page, 1, guess=False) if page.json is not None else [BestGuess()]
    fetch = next(filter(None, (next_fetch(pager, page, 1) for pager in pagers)), None)
    return fetch.url if fetch and fetch.method == "GET" else None


def propose_pagers(page: Page, row_count: int) -> list[Pager]:
    """Rules that lead on from this page, best first. The caller tries them on the page that they lead to."""
    if page.json is not None:
        return json_pagers(page, row_count)
    likely = ways_forward(page, WORTH_A_LOOK)
    # A plain "Next" is worth a try wherever it leads, as the caller checks that more rows come of it.
    ways = [way for way in likely if way.fetch and (way.score >= ENOUGH or _is_plain_next(way))][:2]
    pagers = [pager for way in ways for pager in _rules(way, page)]
    if page.next_in_header:
        pagers.append(HeaderLink())
    if ways and ways[0].score >= ENOUGH:
        pagers.append(BestGuess())
    elif unfollowed_pager(page):  # only scripts work this pager, but the server may still take a page number
        pagers += [Counter("page"), Counter("p")]
    return list(dict.fromkeys(pagers))


def _is_plain_next(way: Way) -> bool:
    says_next = way.signs & {"says next", "rel next"} or {"next position", "same listing"} <= way.signs
    in_head_alone = all(control.tag == "link" for control, _ in way.controls)
    against = {"other words", "in widget", "one of many", "past the last number", "earlier position"}
    return bool(says_next) and not in_head_alone and not way.signs & against


def _rules(way: Way, page: Page) -> Iterator[Pager]:
    found = False
    for control, signs in sorted(way.controls, key=lambda pair: -weigh(pair[1])):
        is_number = signs & {"next number", "second number"}
        # A double arrow may mean "last", which on the last page but one is also the next.
        if not found and not is_number and not (way.numbers and signs <= {"double arrow", "in pager"}):
            for rule in _link_rules(control):
                if _leads_only_to(rule, way, page):
                    found = True
                    yield rule
                    break
    if way.numbers:
        rules = map(PageNumbers, selectors(way.numbers.box))
        yield from [rule for rule in rules if next_fetch(rule, page, 1) == way.fetch][:1]


def _link_rules(control: Element) -> Iterator[NextLink]:
    """On page 1 the next link may be alone in its box, so a rule must name what makes it the next one."""
    if "next" in (control.attr("rel") or "").split():
        yield NextLink(f"{steps(control)[-1]}[rel~=next]")
    for selector in selectors(control):
        if words.NEXT_NAME.search(selector.lower()) and not re.search("prev", selector, re.I):
            yield NextLink(selector)
    for text in (label(control), *hints(control)):
        if text and not re.search(r"\d", text):
            yield from (NextLink(selector, text) for selector in selectors(control))
    for icon in control.select("[class]")[:3]:
        for step in steps(icon)[:-1]:
            if re.search("next|right|forward", step, re.I):
                yield from (NextLink(f"{selector}:has({step})") for selector in selectors(control))


def _leads_only_to(rule: NextLink, way: Way, page: Page) -> bool:
    matched = [c for c in page.document.select(rule.selector) if rule.label in (None, label(c), *hints(c))]
    return bool(matched) and all(control_fetch(control, page) == way.fetch for control in matched)
