"""The totals that a site states for its own listing."""

import re
from functools import lru_cache
from typing import Any

from msgspec import Struct
from turbohtml import Element

from gluecrawl.extract.patterns import compile_pattern
from gluecrawl.pages.page import Page

_SHORTENED = re.compile(r"(\d{1,3}(?:[.,]\d\d?)?) ?([kKM])")
_ROUGH = re.compile(
    r"(?:\b(?:about|around|approx\w*|roughly|nearly|ca|etwa|ungefähr|rund|environ|circa|unos)\b\.?|~) ?\d", re.I
)


class Figure(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A CSS selector and a regular expression whose group is the number; on a JSON page, a JMESPath alone."""

    selector: str
    pattern: str | None = None


class Count(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    rows: Figure | None = None
    pages: Figure | None = None


class Claim(Struct, frozen=True, omit_defaults=True):
    rows: int | None = None
    pages: int | None = None
    rough: bool = False  # the rows are rounded, as in "about 2,000" or "2.3k"


def read_count(count: Count | None, page: Page) -> Claim:
    if count is None:
        return Claim()
    rows, rough = _read(count.rows, page)
    return Claim(rows, _read(count.pages, page)[0], rough)


def spaced_text(element: Element) -> str:
    """An element's text on one line. Numbers in separate tags are kept from reading as one."""
    text = "\0".join(element.strings)
    for menu in element.select("select"):  # a count often shares its box with the ways to sort
        text = text.replace("\0".join(menu.strings), "", 1)
    return " ".join(re.sub(r"(?<=\d)\s*\0[\s\0]*(?=\d)", " | ", text).replace("\0", " ").split())


def whole_number(numeral: str) -> int | None:
    if short := _SHORTENED.fullmatch(numeral):
        return round(float(short[1].replace(",", ".")) * (1000 if short[2] in "kK" else 1_000_000))
    digits = re.sub(r"\D", "", numeral)
    return int(digits) if 0 < len(digits) < 13 else None


def search_json(path: str, page: Page) -> Any:
    return _compiled(path).search(page.json)


@lru_cache(maxsize=256)
def _compiled(path: str) -> Any:
    import jmespath

    return jmespath.compile(path)


def _read(figure: Figure | None, page: Page) -> tuple[int | None, bool]:
    """The number, and whether it is rounded."""
    if figure is None:
        return None, False
    if figure.pattern is None:
        value = str(search_json(figure.selector, page))
        return whole_number(value) if value.isdecimal() else None, False
    for element in page.document.select(figure.selector):
        text = spaced_text(element)[:500]
        if numeral := compile_pattern(figure.pattern, last=True)(text):
            return whole_number(numeral), numeral[-1].isalpha() or _ROUGH.search(text) is not None
    return None, False
