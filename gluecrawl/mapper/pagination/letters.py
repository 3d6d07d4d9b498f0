"""A list that is split by first letter, and has a row of letters in place of a pager."""

import re
from collections.abc import Iterator
from itertools import islice

from turbohtml import Element

from gluecrawl.extract.paging.anchors import selectors
from gluecrawl.extract.paging.controls import ancestors, control_fetch, label, leads_back
from gluecrawl.extract.paging.numbered import is_current
from gluecrawl.extract.paging.rules import LinksInTurn, Pager, next_fetch
from gluecrawl.pages.page import Page

_LETTERS = re.compile(r"[^\W\d_](?: ?[-–] ?[^\W\d_])?")  # "B", or "D-F"
_FROM_A = re.compile(r"(?:[^:]{0,30}:)?\W*A\b", re.I)


def letter_pagers(page: Page) -> list[Pager]:
    """Only from the page of A: whoever starts at another letter wants that one, and a page of all has all."""
    anchors = page.document.select("a[href]") if page.json is None else []
    links = [link for link in anchors if _LETTERS.fullmatch(label(link))]
    boxes = dict.fromkeys(box for link in links[:60] for box in ancestors(link, 2))
    return list(islice((rule for box in boxes for rule in _rules(box, page)), 1))


def _rules(box: Element, page: Page) -> Iterator[LinksInTurn]:
    fetches = {link: control_fetch(link, page) for link in box.select("a[href]") if _LETTERS.fullmatch(label(link))}
    others = {link: fetch for link, fetch in fetches.items() if fetch and not leads_back(fetch, page)}
    letters = [label(link).upper() for link in others]
    if len(letters) < 3 or letters != sorted(set(letters)) or not _FROM_A.match(" ".join(box.stripped_strings)):
        return
    first, following, *_ = others
    second = following if letters[0].startswith("A") and is_current(first) else first
    for selector in selectors(box):
        # Without the text of the second link, the rule holds only if the page itself shows that it is at A.
        if label(second)[0] not in "Aa" and next_fetch(LinksInTurn(selector, ""), page, 1) == others[second]:
            yield LinksInTurn(selector, label(second))
