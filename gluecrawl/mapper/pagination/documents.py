"""Tells the next page of a list from the next document: a manual's next chapter, the next post, the next team.

A pager that is dropped loses rows, so only what both pages show speaks against one, and doubt keeps it.
"""

import re

from turbohtml import Element

from gluecrawl.extract.config import Config
from gluecrawl.extract.counts import read_count
from gluecrawl.extract.paging import words
from gluecrawl.extract.paging.addresses import same_page
from gluecrawl.extract.paging.controls import control_fetch, hints, label, leads_back, names
from gluecrawl.extract.paging.evidence import Way
from gluecrawl.extract.paging.totals import find_count
from gluecrawl.extract.paging.turning import said_by
from gluecrawl.mapper.verifying.date_languages import date_languages, date_words
from gluecrawl.pages.page import Page

_WORD = r"[^\W\d_]+"
# What may differ between two pages of one list, beside numbers, dates and the words of pagers.
_POSITION = (
    r"\w|x{0,3}(?:ix|iv|v?i{0,3})|st|nd|rd|th|one|two|three|first|second|third|last|latest|newest|recent|part|cont"
    r"|continued|more|archives?|of|to|for|from|through|spring|summer|autumn|fall|winter|tomorrow"
)
_RANGE = rf"({_WORD})(?: ?[-–—…] ?| (?:to|through|bis|à) )({_WORD})"
_VERSION = r"(?<![\d.])(?!\d\d\.\d\d\.\d\d\b)\d{1,3}(?:\.(?:0|[1-9]\d{0,2}))+(?![\d.])"  # 15.2, but no date
_FURNITURE = "nav, aside, footer, dialog, [role=banner], [role=navigation]"


def is_another_document(config: Config, first: Page, way: Way, second: Page) -> bool:
    """`way` leads from the first page to the second, and is not plainly a pager's."""
    if second.json is not None or second.is_fragment or second.wall:
        return False
    before, after = _Names(config, first), _Names(config, second)
    said = list(map(_words, said_by(way)))
    lost, gained = before.words_beyond(after), after.words_beyond(before)
    new = gained | (after.versions - before.versions)
    is_named = any(new & text or (lost and text and text == _words(after.title)) for text in said)
    if not is_named:  # a page may be called after its first row
        lost, gained = lost - before.of_first_row, gained - after.of_first_row
    has_other_table = bool(before.headers - after.headers and after.headers - before.headers)
    if not (is_named or (lost and gained) or has_other_table) or after.has_page_number:
        return False
    claim = read_count(find_count(first, len(before.rows)), first)
    if (claim.pages or 0) > 1 or (claim.rows or 0) > len(before.rows):
        return False
    # An error page or a login has another title too, but it is not what the link asked for and has no way back.
    is_reached = bool(after.rows) and same_page(second.url, second.request.url)
    return is_named or is_reached or _has_way_back(second, first)


class _Names:
    """What a page calls itself and its list."""

    def __init__(self, config: Config, page: Page) -> None:
        # Under other headers, the columns may read nothing.
        self.page, self.rows = page, config.row_records(page) or config.records(page)
        self.edges = [_cells(config, page, row) for row in (*self.rows[:1], *self.rows[-1:])]
        elements = [row for row in self.rows if isinstance(row, Element)]
        self.title, self.heading = (page.title or "").lower(), _heading(page, elements).lower()
        self.text = f"{self.title} | {self.heading}"
        table = elements[0].closest("table") if elements else None
        headers = table.select("thead th, tr:first-child:not(:has(td)) > th") if table else []
        self.headers = self._telling(_words(" ".join(header.text for header in headers)))
        self.versions = set(re.findall(_VERSION, self.text))

    @property
    def has_page_number(self) -> bool:
        return bool(re.search(rf"(?:{words.PAGE_WORD.pattern}):? ?2\b", self.text))

    @property
    def of_first_row(self) -> set[str]:
        return {word for cells in self.edges[:1] for cell in cells if cell in self.text for word in _words(cell)}

    def words_beyond(self, other: "_Names") -> set[str]:
        return self._telling(_words(self.text) - _words(other.text) - self._guide_words())

    def _guide_words(self) -> set[str]:
        """As in "Aa-Cz" or "Adams to Baker", which say where the page begins and ends."""
        found: set[str] = set()
        first, last = [tuple(_words(" ".join(cells))) for cells in self.edges] or ((), ())
        for start, end in re.findall(f"(?<!\\w)(?={_RANGE})", self.text):
            if len(start) == len(end) == 2:
                found |= {start, end}
            elif any(word.startswith(start) for word in first) and any(word.startswith(end) for word in last):
                found |= {start, end, *first, *last}
        return found

    def _telling(self, found: set[str]) -> set[str]:
        """Without those that only say how far along the list a page is."""
        pagers = (words.PAGE_WORD, words.NEXT, words.OLDER, re.compile(_POSITION))
        found = {word for word in found if word.isalpha() and not any(each.fullmatch(word) for each in pagers)}
        languages = ["en", *date_languages(sorted(found), self.page.language)] if found else []
        return found.difference(*map(date_words, languages))


def _words(text: str) -> set[str]:
    return set(re.findall(f"{_WORD}|{_VERSION}", text.lower()))


def _cells(config: Config, page: Page, record: object) -> list[str]:
    return [cell.lower() for row in config.rows(page, True, [record]) for cell in row.values() if isinstance(cell, str)]


def _heading(page: Page, rows: list[Element]) -> str:
    """The one heading over the whole page. A row's, a teaser's and one of several groups' are not that."""
    listed = set(rows)
    for tag in ("h1", "h2"):
        headings = [heading for heading in page.document.select(tag) if not heading.closest(_FURNITURE)]
        own = [h for h in headings if listed.isdisjoint((h, *h.ancestors)) and not _leads_away(h, page)]
        if len(own) == 1 and not (tag == "h2" and len(headings) > 1):
            return " ".join(own[0].text.split())
    return ""


def _leads_away(heading: Element, page: Page) -> bool:
    link = heading.closest("a[href]") or heading.select_one("a[href]")
    fetch = control_fetch(link, page) if link else None
    return fetch is not None and not leads_back(fetch, page)


def _has_way_back(page: Page, before: Page) -> bool:
    for link in page.document.select("a[href], link[rel~=prev]"):
        said = " ".join([label(link), *hints(link), names(link)]).lower()
        is_back = words.BACK_OR_END.search(said) or re.search("[«‹←]", said)
        if is_back and (fetch := control_fetch(link, page)) and leads_back(fetch, before):
            return True
    return False
