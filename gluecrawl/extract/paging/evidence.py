"""Weighs every control on a page as the way to the next one. All the weights are here."""

import re
from dataclasses import dataclass, field

from turbohtml import Element

from gluecrawl.extract.paging import words
from gluecrawl.extract.paging.addresses import advance, continues, positions, same_site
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
from gluecrawl.extract.paging.numbered import Numbers, number_boxes, page_number, read_numbers
from gluecrawl.pages.fetch import Fetch
from gluecrawl.pages.page import Page

WEIGHTS = {
    # What the control says
    "rel next": 3.0,
    "says next": 3.0,
    "says page": 1.0,
    "says older": 2.0,
    "says more": 1.5,
    "says more rows": 1.5,
    "named next": 2.0,
    "arrow": 1.5,
    "double arrow": 1.0,
    "arrow beside": 1.0,
    "unknown words": 0.0,
    "back or end": -3.0,
    "rel prev": -2.0,
    "other words": -1.5,
    # Where it stands
    "next number": 4.0,
    "second number": 1.5,
    "long run": 0.5,
    "in pager": 1.5,
    "in widget": -3.0,
    "past the last number": -3.5,
    "one of many": -3.0,
    # Where it leads
    "next position": 2.5,
    "page in address": 0.5,
    "counts from zero": 1.0,
    "no position": -2.5,
    "later position": -1.0,
    "earlier position": -2.0,
    "same listing": 1.0,
    "elsewhere": -2.5,
}
ENOUGH = 4.0
HINT = 3.0
_MOST_CONTROLS = 6000
_MOST_WAYS = 120
_WORDED = {"says next", "says older", "says more"}
_AGAINST = {"rel prev", "back or end", "other words", "in widget"}


@dataclass
class Way:
    """One request, and the controls that make it. `fetch` is None for a control that only a browser can work."""

    fetch: Fetch | None
    controls: list[tuple[Element, set[str]]] = field(default_factory=list)
    numbers: Numbers | None = None
    signs: set[str] = field(default_factory=set)

    @property
    def score(self) -> float:
        return weigh(self.signs)


def weigh(signs: set[str]) -> float:
    return sum(WEIGHTS[sign] for sign in signs)


def ways_forward(page: Page, enough: float = ENOUGH) -> list[Way]:
    """The likely ways to the next page, best first."""
    controls = outermost(page.document.select(CONTROLS), _MOST_CONTROLS)
    rows = [numbers for box in number_boxes(controls) if (numbers := read_numbers(box, page))]
    following = {numbers.following: numbers for numbers in rows if numbers.following}
    ended = [numbers.box for numbers in rows if numbers.following is None]
    current = max((numbers.current for numbers in rows), default=1)
    ways: dict[Fetch | Element, Way] = {}
    signed = [(c, _number_signs(following[c]) if c in following else _said(c)) for c in controls]
    for control, signs in outermost([(c, signs) for c, signs in signed if signs and not is_disabled(c)], _MOST_WAYS):
        numbers = following.get(control)
        fetch = control_fetch(control, page)
        if fetch is None and numbers and numbers.current != 1:  # footnote marks, steps of a form
            continue
        if fetch and (leads_back(fetch, page) or not same_site(fetch.url, page.url)):
            continue
        signs |= _surroundings(control, ended)
        way = ways.setdefault(fetch or control, Way(fetch))
        way.controls.append((control, signs))
        way.numbers = way.numbers or numbers
    for way in ways.values():
        # One control's fault does not count against another that leads to the same place.
        faults = set.intersection(*(signs & _AGAINST for _, signs in way.controls))
        way.signs = (
            set.union(*(signs for _, signs in way.controls)) - _AGAINST | faults | _destination(way, page, current)
        )
    _mark_repeats(list(ways.values()))
    return sorted((way for way in ways.values() if way.score >= enough), key=lambda way: -way.score)


def _number_signs(numbers: Numbers) -> set[str]:
    return {"next number" if numbers.marked else "second number"} | ({"long run"} if numbers.size > 2 else set())


def _said(control: Element) -> set[str]:
    """The signs in a control's own text and names. Empty if nothing points forward."""
    text = label(control)
    if len(text) > 80:
        return set()
    shown = words.words_of(text)
    phrases = [shown, *map(words.words_of, hints(control))]
    named = names(*with_wrapper(control), *control.select("*")[:4])
    arrow = bool(words.ARROW.fullmatch(text.replace(" ", "")))
    more = [phrase for phrase in phrases if words.MORE.fullmatch(phrase)]
    checks: dict[str, object] = {
        "rel next": "next" in (control.attr("rel") or "").lower().split(),
        "says next": any(map(words.NEXT.fullmatch, phrases)),
        "says older": any(map(words.OLDER.fullmatch, phrases)),
        "says more": more or words.MORE_NAME.search(named),
        "named next": words.NEXT_NAME.search(named) and control.tag != "link",
        "rel prev": "prev" in (control.attr("rel") or "").lower().split() and (arrow or not shown),
        "arrow": (arrow and text not in words.DOUBLE_ARROWS) or (not shown and words.RIGHT_NAME.search(named)),
        "double arrow": arrow and text in words.DOUBLE_ARROWS,
    }
    signs = {sign for sign, holds in checks.items() if holds}
    worded = signs & _WORDED
    if not signs:
        # In a language that we do not know, or in "previous entries", the address has to speak for the link.
        if page_number(text) or len(text) > 30 or not positions(address_of(control) or ""):
            return set()
        return {"unknown words"} | ({"arrow beside"} if re.search("[«»‹›<>←→]", text) else set())
    checks = {
        "says page": worded and any(map(words.PAGE_WORD.search, phrases)),
        "says more rows": any(map(words.MORE_ROWS.search, more)),
        "back or end": not worded
        and "rel next" not in signs
        and (
            any(map(words.BACK_OR_END.search, phrases)) or (words.BACK_NAME.search(named) and "named next" not in signs)
        ),
        "other words": not worded and not arrow and len(shown.split()) > 1,
    }
    return signs | {sign for sign, holds in checks.items() if holds}


def _surroundings(control: Element, ended: list[Element]) -> set[str]:
    around = ancestors(control, 4)
    named = names(control, *around) + " ".join(element.attr("aria-label") or "" for element in around).lower()
    checks = {
        "in pager": words.PAGER_NAME.search(named),
        "in widget": words.NOT_PAGER_NAME.search(names(control, *around[:3])),
        "past the last number": any(box in around or control.tag == "link" for box in ended),
    }
    return {sign for sign, holds in checks.items() if holds}


def _destination(way: Way, page: Page, current: int) -> set[str]:
    if way.fetch is None:
        return set()
    if way.fetch.method != "GET":
        return {"same listing"}
    canonical = page.document.select_one("link[rel=canonical][href]")
    homes = filter(None, [page.url, page.resolve(canonical.attr("href") or "") if canonical else None])
    signs = {"same listing" if any(continues(home, way.fetch.url) for home in homes) else "elsewhere"}
    step = advance(page.url, way.fetch.url, current)
    if step == 1:
        signs.add("next position")
        signs |= {"page in address"} if any("pag" in name for name in positions(way.fetch.url)) else set()
    elif step and not way.numbers:
        signs.add("later position" if step > 0 else "earlier position")
    elif step == 0 and not positions(page.url) and any(said & _WORDED for _, said in way.controls):
        signs.add("counts from zero")
    elif step is None and not way.numbers and not re.search(r"\d[^/]*/?$|\?", way.fetch.url.split("/", 3)[-1]):
        signs.add("no position")
    return signs


def _mark_repeats(ways: list[Way]) -> None:
    """A listing has one way on. What each of its rows has, such as a thread's own page links, is not that."""
    alike: dict[tuple[frozenset[str], str | None], list[Way]] = {}
    for way in ways:
        control, signs = way.controls[0]
        alike.setdefault((frozenset(signs), control.attr("class")), []).append(way)
    for group in alike.values():
        # First, previous, next and last look alike too, but only one of them names the next page.
        naming = [way for way in group if "page in address" in way.signs]
        for way in group if len(group) > 2 else ():
            way.signs |= set() if naming == [way] and "same listing" in way.signs else {"one of many"}
