"""The kinds of pager that a config can hold, and how each finds the next request."""

from typing import Any

from msgspec import Struct

from gluecrawl.extract.counts import search_json
from gluecrawl.extract.paging.addresses import parameters, with_parameter
from gluecrawl.extract.paging.controls import control_fetch, hints, is_disabled, label, leads_back
from gluecrawl.pages.fetch import Fetch
from gluecrawl.pages.page import Page


class Rule(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, tag_field="kind"):
    def follow(self, page: Page, row_count: int) -> Fetch | None:
        raise NotImplementedError


class NextLink(Rule, tag="link", frozen=True):
    """A link or button. `label` tells it from others that the CSS selector matches."""

    selector: str
    label: str | None = None
    turns: bool = False  # it is known by its place alone, which on the last page is that of the link back

    def follow(self, page: Page, row_count: int) -> Fetch | None:
        controls = page.document.select(self.selector)
        if not controls and page.is_fragment:  # it lacks the boxes that the selector names
            return BestGuess().follow(page, row_count)
        for control in controls:
            if (self.label is None or self.label in (label(control), *hints(control))) and not is_disabled(control):
                return control_fetch(control, page)
        return None


class PageNumbers(Rule, tag="numbers", frozen=True):
    """The number after the current one, in the element that the CSS selector matches."""

    selector: str

    def follow(self, page: Page, row_count: int) -> Fetch | None:
        from gluecrawl.extract.paging.numbered import read_numbers

        for box in page.document.select(self.selector):
            if (numbers := read_numbers(box, page)) and numbers.following:
                return control_fetch(numbers.following, page)
        return None


class LinksInTurn(Rule, tag="turns", frozen=True):
    """The link after the current one, such as G-L after A-F, in the element that the CSS selector matches."""

    selector: str
    second: str  # the text of the link to the second page, for a first page that marks none as current

    def follow(self, page: Page, row_count: int) -> Fetch | None:
        from gluecrawl.extract.paging.numbered import link_after_current

        links = (link_after_current(box, page, self.second) for box in page.document.select(self.selector))
        return next((control_fetch(link, page) for link in links if link is not None), None)


class BestGuess(Rule, tag="auto", frozen=True):
    """Weighs each page's controls afresh, for a pager that no selector describes."""

    def follow(self, page: Page, row_count: int) -> Fetch | None:
        from gluecrawl.extract.paging.evidence import ways_forward

        return next((way.fetch for way in ways_forward(page) if way.fetch), None)


class JsonNext(Rule, tag="json", frozen=True):
    """The value at a JMESPath: the next address or, with `parameter`, the cursor or number to send as that."""

    path: str
    parameter: str | None = None
    more: str | None = None  # a JMESPath that is false on the last page

    def follow(self, page: Page, row_count: int) -> Fetch | None:
        value = search_json(self.path, page)
        if not value or not isinstance(value, str | int) or (self.more and not search_json(self.more, page)):
            return None
        if self.parameter:
            return with_parameter(page.request, self.parameter, value) if row_count or self.more else None
        url = page.resolve(str(value))
        return _like(page.request, url)


class HeaderLink(Rule, tag="header", frozen=True):
    """The answer's Link header names the next page."""

    def follow(self, page: Page, row_count: int) -> Fetch | None:
        return _like(page.request, page.next_in_header)


def _like(request: Fetch, url: str | None) -> Fetch | None:
    return Fetch(url, headers=request.headers, token=request.token) if url else None


class Counter(Rule, tag="counter", frozen=True):
    """A page number or an offset that we count up ourselves."""

    parameter: str
    first: int = 1  # its value on the first page, which may leave it out
    offset: bool = False  # it counts rows, not pages
    size: int | None = None  # the rows on a full page
    more: str | None = None  # JMESPaths: false on the last page, the number of pages, the number of rows
    pages: str | None = None
    total: str | None = None

    def follow(self, page: Page, row_count: int) -> Fetch | None:
        sent = str(parameters(page.request).get(self.parameter))
        current = int(sent) if sent.isdecimal() else self.first
        following = current + ((self.size or row_count) if self.offset else 1)
        if not row_count or not self._goes_on(page, row_count, following - self.first):
            return None
        return with_parameter(page.request, self.parameter, following)

    def _goes_on(self, page: Page, row_count: int, done: int) -> bool:
        if page.json is None:
            return row_count >= self.size if self.size else unfollowed_pager(page)
        if self.more:
            return bool(search_json(self.more, page))
        size = self.size or row_count
        if self.pages and not self.offset and (pages := _whole(search_json(self.pages, page))):
            return done < pages
        if self.total and (total := _whole(search_json(self.total, page))):
            return (done if self.offset else done * size) < total
        return row_count >= size


def _whole(value: Any) -> int | None:
    return int(value) if str(value).isdecimal() else None


Pager = NextLink | PageNumbers | LinksInTurn | BestGuess | JsonNext | HeaderLink | Counter


def next_fetch(pager: Pager | None, page: Page, row_count: int) -> Fetch | None:
    fetch = pager.follow(page, row_count) if pager else None
    return None if fetch is None or leads_back(fetch, page) else fetch


def turns_at_the_end(pager: Pager | None) -> bool:
    return isinstance(pager, NextLink) and pager.turns


def has_uneven_pages(pager: Pager | None) -> bool:
    """Pages by letter have any number of rows, and one with none is not the end."""
    return isinstance(pager, LinksInTurn)


def unfollowed_pager(page: Page) -> bool:
    """Whether the page shows that more pages follow it."""
    from gluecrawl.extract.paging.onward import onward_evidence

    return onward_evidence(page) == "shown"


def guesses_end(pager: Pager | None) -> bool:
    """Whether the pager may ask for one page too many, so that a 404 there is the end and no loss."""
    return isinstance(pager, Counter) and pager.size is not None and not (pager.more or pager.pages or pager.total)
