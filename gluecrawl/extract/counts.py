"""The totals that a site states for its own listing."""

import re
from functools import lru_cache
from typing import Any

from msgspec import Struct
from turbohtml import Element

from gluecrawl.extract.patterns import compile_pattern
from gluecrawl.pages.page import Page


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


def read_count(count: Count | None, page: Page) -> Claim:
    return Claim(_read(count.rows, page), _read(count.pages, page)) if count else Claim()


def spaced_text(element: Element) -> str:
    """An element's text on one line. Numbers in separate tags are kept from reading as one."""
    return " ".join(re.sub(r"(?<=\d)\s*\0[\s\0]*(?=\d)", " | ", "\0".join(element.strings)).replace("\0", " ").split())


def whole_number(numeral: str) -> int | None:
    digits = re.sub(r"\D", "", numeral)
    return int(digits) if 0 < len(digits) < 13 else None


def search_json(path: str, page: Page) -> Any:
    return _compiled(path).search(page.json)


@lru_cache(maxsize=256)
def _compiled(path: str) -> Any:
    import jmespath

    return jmespath.compile(path)


def _read(figure: Figure | None, page: Page) -> int | None:
    if figure is None:
        return None
    if figure.pattern is None:
        value = str(search_json(figure.selector, page))
        return whole_number(value) if value.isdecimal() else None
    for element in page.document.select(figure.selector):
        if numeral := compile_pattern(figure.pattern, last=True)(spaced_text(element)[:500]):
            return whole_number(numeral)
    return None
