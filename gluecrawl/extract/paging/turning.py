"""Whether a way forward is plainly a pager's. Any other "Next" may as well lead to the next chapter or product."""

import re

from gluecrawl.extract.paging import words
from gluecrawl.extract.paging.addresses import adds_position, positions
from gluecrawl.extract.paging.controls import hints, label
from gluecrawl.extract.paging.evidence import Way
from gluecrawl.pages.page import Page


def plainly_turns_page(way: Way, page: Page) -> bool:
    if way.fetch is None or way.fetch.method != "GET" or way.numbers or "says more" in way.signs:
        return True
    if adds_position(page.url, way.fetch.url) or any(map(_names_rows, said_by(way))):
        return True
    is_named = positions(way.fetch.url).keys() - {"p"}  # which also stands for "post" and "product"
    is_next = not way.signs.isdisjoint({"next position", "counts from zero"})
    return bool(is_named) and is_next and not way.signs.isdisjoint({"same listing", "page in address"})


def said_by(way: Way) -> list[str]:
    return [text for control, _ in way.controls for text in (label(control), *hints(control))]


def _names_rows(text: str) -> bool:
    """As "Older posts" and "Next 20" do, and "Next product" does not."""
    phrase = words.words_of(text)
    return bool((words.NEXT.fullmatch(phrase) or words.OLDER.fullmatch(phrase)) and re.search(r" (?:#|\w+s$)", phrase))
