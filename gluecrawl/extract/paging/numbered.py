"""Rows of page numbers: which one is the current page, and which control leads to the one after it."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise, takewhile
from typing import NamedTuple

from turbohtml import Element, Text

from gluecrawl.extract.paging import words
from gluecrawl.extract.paging.addresses import advance, positions
from gluecrawl.extract.paging.controls import (
    CONTROLS,
    address_of,
    ancestors,
    control_fetch,
    hints,
    is_disabled,
    label,
    leads_back,
    names,
    outermost,
    with_wrapper,
)
from gluecrawl.pages.page import Page

_NUMBER = re.compile(r"\W{0,3}(\d{1,3}(?:[.,]\d{3})+|\d{1,6})(?: ?[-–] ?(\d{1,6}))?\W{0,3}")
_LETTER = re.compile(r"[^\W\d]")
_SPOKEN = re.compile(r"\(?\bcurrent\b\)?|\bgo to\b|\byou'?re (?:on|currently reading)\b")
_MOST_NUMBERS = 400
_MOST_LETTERS = 500  # in a box of page numbers
_MOST_BETWEEN = 10  # letters. Counts of comments or ranks have a title between each two
_DEEPEST = 6


class Entry(NamedTuple):
    first: int
    last: int  # differs from `first` where the pager counts rows: 1-10, 11-20
    control: Element | None
    marked: bool
    apart: bool = False  # words stand between it and the number before


class Numbers(NamedTuple):
    box: Element
    current: int
    following: Element | None  # None on the last page
    size: int
    marked: bool  # the page itself shows which number is current


def page_number(text: str) -> tuple[int, int] | None:
    if len(text) > 40:
        return None
    match = _NUMBER.fullmatch(text) or _NUMBER.fullmatch(words.PAGE_WORD.sub("", _SPOKEN.sub("", text.lower())).strip())
    if not match:
        return None
    first = int(re.sub(r"\D", "", match[1]))
    return first, int(match[2] or first)


def number_boxes(controls: list[Element]) -> list[Element]:
    """For each numbered control, the smallest element that holds another number too."""
    counts: dict[Element, int] = {}
    boxes: dict[Element, None] = {}
    for control in outermost([control for control in controls if page_number(label(control))], _MOST_NUMBERS):
        for box in ancestors(control, 4):
            if box not in counts:
                counts[box] = len(_entries(box))
            if counts[box] > 1:
                boxes[box] = None
                break
    return list(boxes)


def _parts(element: Element, depth: int = _DEEPEST) -> Iterator[Element | Text]:
    """Controls and loose text, in reading order."""
    for child in element.children:
        if isinstance(child, Text):
            yield child
        elif isinstance(child, Element) and child.tag not in ("script", "style", "select", "svg"):
            if child.matches(CONTROLS) and not child.select_one("a"):
                yield child
            elif depth:
                yield from _parts(child, depth - 1)


def _entries(box: Element) -> list[Entry]:
    if next(islice(_LETTER.finditer(box.text), _MOST_LETTERS, None), None):
        return []
    entries: list[Entry] = []
    letters = 0
    for part in _parts(box):
        text = label(part) if isinstance(part, Element) else " ".join(part.text.split())
        if number := page_number(text):
            control = part if isinstance(part, Element) else None
            entries.append(Entry(*number, control, control is None or is_current(control), letters > _MOST_BETWEEN))
            letters = 0
        elif isinstance(part, Text) and (match := re.search(r"(?:^|: ?)\W*(\d{1,6})\W*$", text)):  # "Pages: 1"
            entries.append(Entry(int(match[1]), int(match[1]), None, True))
            letters = 0
        elif not words.PAGE_WORD.search(text.lower()):
            letters += len(_LETTER.findall(text))
    return entries


def is_current(control: Element) -> bool:
    parts = with_wrapper(control)
    return (
        any(part.attr("aria-current") not in (None, "false") for part in parts)
        or bool(words.CURRENT_NAME.search(names(*parts, *control.select("*")[:2]).replace("inactive", "")))
        or (control.tag == "a" and not control.attrs)
        or control.matches("[disabled], [selected]")
    )


def _adjacent(entry: Entry, other: Entry) -> bool:
    return other.first == entry.last + 1


def read_numbers(box: Element, page: Page) -> Numbers | None:
    """None unless the box holds consecutive numbers of which one is this page."""
    entries = _entries(box)
    if _is_facet(box, entries, page):
        return None
    last = len(entries) - 1
    # Some pagers count down from the newest page, and right-to-left ones may be written backwards.
    steps = [(entries[at], entries[at + 1]) for at in range(last)]
    falling = sum(_adjacent(b, a) for a, b in steps) > sum(_adjacent(a, b) for a, b in steps)
    joined = [not b.apart and (_adjacent(b, a) if falling else _adjacent(a, b)) for a, b in steps]
    in_run = [at for at in range(last + 1) if any(joined[max(at - 1, 0) : at + 1])]
    current = [at for at in in_run if entries[at].marked]
    if len(current) > 1:
        current = [at for at in current if entries[at].control is None] or current
    if len({entries[at].first for at in current}) != 1:
        unlinked = sum(entries[at].control is None for at in current)
        current = [] if unlinked > 1 else [at for at in in_run if _is_this_page(entries[at], page)]
    if len({entries[at].first for at in current}) != 1:
        return _unmarked(box, entries, in_run, page)
    at = current[-1]
    if all(1900 < entry.first < 2100 for entry in entries) and not positions(page.url):  # an archive by year
        return None
    if falling and entries[at].first == 1 and not re.search(r"\d", page.url.split("/", 3)[-1]):
        return Numbers(box, 1, entries[at - 1].control, len(in_run), True)
    following = entries[at + 1].control if at < last and joined[at] else _next_block(box, entries[at])
    return Numbers(box, entries[at].first, following, len(in_run), True)


def link_after_current(box: Element, page: Page, second: str) -> Element | None:
    """In a row of links with any texts. The current one leads to this page, is marked, or is no link."""
    parts = [part for part in _parts(box) if re.search(r"\w", part.text) and not part.text.strip().endswith(":")]
    links = {at: part for at, part in enumerate(parts) if isinstance(part, Element)}
    # A letter that has no rows is no link either.
    unlinked = {at: part for at, part in enumerate(parts) if at not in links}
    in_address = re.findall(r"[^\W_]+", page.url.split("/", 3)[-1].lower())
    current = (
        [at for at, link in links.items() if _is_this_page(Entry(0, 0, link, False), page)]
        or [at for at, link in links.items() if is_current(link)]
        or [at for at, part in unlinked.items() if _stands_out(part, box)]
        or [at for at, part in unlinked.items() if part.text.strip().lower() in in_address]
        or list(unlinked)
        or [at - 1 for at, link in links.items() if label(link) == second]
    )
    return next(
        (link for at, link in links.items() if current and at > current[-1] and control_fetch(link, page)), None
    )


def _stands_out(text: Element | Text, box: Element) -> bool:
    wrappers = takewhile(lambda node: node != box, text.ancestors)
    return any(isinstance(each, Element) and (each.matches("b, strong") or is_current(each)) for each in wrappers)


def _is_facet(box: Element, entries: list[Entry], page: Page) -> bool:
    """Whether the numbers are choices, such as ratings: each has a count after it, or its address says so."""
    links = [entry.control for entry in entries if entry.control is not None]
    counts = sum(one.control is not None and other.control is None for one, other in pairwise(entries))
    if links and counts == len(links):
        is_one_of_several = counts == 1 and box.matches("li, dd, tr") and len(_entries(*ancestors(box, 1) or [box])) > 2
        return counts > 1 or is_one_of_several or bool(re.search(r"\(\d+\)", box.text))
    addresses = [address for link in links if (address := address_of(link))]
    added = [re.findall(r"[^?&/]+", address.lower()) for address in addresses if advance(page.url, address) is None]
    narrowing = [any(words.FACET.search(part) and part not in page.url.lower() for part in parts) for parts in added]
    return 2 * sum(narrowing) > len(links)


def _is_this_page(entry: Entry, page: Page) -> bool:
    fetch = control_fetch(entry.control, page) if entry.control else None
    return fetch is not None and leads_back(fetch, page)


def _unmarked(box: Element, entries: list[Entry], in_run: list[int], page: Page) -> Numbers | None:
    """Links from 1 or 2 on, none of them marked, on a page whose address has no number: this is page 1."""
    run = [entries[at] for at in in_run]
    if not run or run[0].first not in (1, 2) or any(entry.control is None for entry in run):
        return None
    second = next((entry.control for entry in run if entry.first == 2), None)
    fetch = control_fetch(second, page) if second else None
    if fetch is None or len(re.findall(r"\d+", fetch.url)) <= len(re.findall(r"\d+", page.url)):
        return None
    return Numbers(box, 1, second, len(run), False)


def _next_block(box: Element, current: Entry) -> Element | None:
    """Where numbers come in blocks of ten, the control after the last one leads on."""
    passed = False
    for part in _parts(box):
        text = label(part) if isinstance(part, Element) else part.text.strip()
        if page_number(text) == (current.first, current.last):
            passed = True
        elif passed and isinstance(part, Element):
            said = [words.words_of(phrase) for phrase in (text, *hints(part))]
            onward = text in ("...", "…") or words.ARROW.fullmatch(text) or any(map(words.NEXT.fullmatch, said))
            return part if onward and current.first % 5 == 0 and not is_disabled(part) else None
    return None
