"""Pagers for a JSON answer: a next address, a cursor, or a page number or offset in the request."""

import re
from collections.abc import Iterator
from typing import Any

from gluecrawl.extract.counts import search_json
from gluecrawl.extract.paging import json_hints as hints
from gluecrawl.extract.paging.addresses import OFFSET_NAME, PAGE_NAME, parameters
from gluecrawl.extract.paging.rules import Counter, HeaderLink, JsonNext, Pager, next_fetch
from gluecrawl.pages.page import Page

_CURSOR_PARAMETER = re.compile(r"cursor|after|token|continuation|marker|scroll", re.I)
_SIZE = r"limit|(?:page)?size|(?:hits|items|results)?perpage|rows|take"
_MOST = 5


def json_pagers(page: Page, row_count: int, guess: bool = True) -> list[Pager]:
    """`guess` adds rules that rest on a parameter's usual name alone, and so have to be tried."""
    more = _first(page, hints.HAS_MORE, bool)
    if more is None and (last := _first(page, hints.IS_LAST, bool)):
        more = f"!({last})"
    pagers: list[Pager] = [HeaderLink(), *(JsonNext(path, more=more) for path in hints.next_urls(page.json))]
    if guess:
        pagers += [*_cursors(page, more), *_next_numbers(page, more), *_counters(page, row_count, more)]
    return [pager for pager in dict.fromkeys(pagers) if next_fetch(pager, page, row_count)][:_MOST]


def _first(page: Page, name: str, kind: type) -> str | None:
    return next(iter(hints.find_keys(page.json, name, kind)), None)


def _leaf(path: str) -> str:
    return path.rpartition(".")[2].strip('"')


def _cursors(page: Page, more: str | None) -> Iterator[Pager]:
    sent = list(parameters(page.request))
    cursors = hints.find_keys(page.json, hints.CURSOR, str) | hints.find_keys(page.json, hints.CURSOR, int)
    for path in [path for path in cursors if path not in hints.next_urls(page.json)]:
        if _leaf(path) == "next" and isinstance(cursors[path], int):
            continue
        own = re.sub(r"^(?:next|end)[-_]?", "", _leaf(path))
        names = [name for name in sent if _CURSOR_PARAMETER.search(_leaf(name))]
        prefix = "variables." if '"variables"' in page.request.body else ""
        usual = [own[:1].lower() + own[1:], "cursor", "after", _leaf(path)]
        for name in names or [prefix + name for name in usual if name]:
            yield JsonNext(path, name, more)


def _positions(values: dict[str, Any]) -> dict[str, int]:
    """Those of the values that are named like a page number or an offset."""
    return {
        name: int(value)
        for name, value in values.items()
        if re.fullmatch(f"{PAGE_NAME}|{OFFSET_NAME}", _leaf(name).lower())
        and not re.search("per_?page|last|total|next|prev|max", _leaf(name), re.I)
        and re.fullmatch(r"\d{1,9}", str(value))
    }


def _next_numbers(page: Page, more: str | None) -> Iterator[Pager]:
    for path, number in hints.find_keys(page.json, hints.NEXT_NUMBER, int).items():
        for name in _positions(parameters(page.request)) or ["page" if number <= 2 else "offset"]:
            yield JsonNext(path, name, more)


def _counters(page: Page, row_count: int, more: str | None) -> Iterator[Pager]:
    pages, total = _first(page, hints.TOTAL_PAGES, int), _first(page, hints.TOTAL_ROWS, int)
    if total and _leaf(total) == "count" and search_json(total, page) == row_count:  # the rows on this page
        total = None
    # A server may give fewer rows than were asked for, so only a page size that it confirms is believed.
    sizes = [size for size in hints.find_keys(page.json, _SIZE, int).values() if size <= 1000]
    named = _positions(parameters(page.request))
    if not named:
        echoed = _positions(hints.find_keys(page.json, ".*", int))
        named = {"page" if "current" in path.lower() else _leaf(path): value for path, value in echoed.items()}
        named = {name: value for name, value in named.items() if name not in ("from", "first")}
    is_round = row_count % 5 == 0 or row_count % 12 == 0
    if not named and (more or pages or total or sizes or is_round):
        named = {"page": 1, "offset": 0, "skip": 0, "start": 0}
    for name, value in named.items():
        offset = bool(re.fullmatch(OFFSET_NAME, _leaf(name).lower()))
        first = value if value < 2 else int(not offset)
        yield Counter(name, first, offset, max(row_count, *sizes, 1), more, pages, total)
