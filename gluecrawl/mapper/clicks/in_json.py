"""Where rows are JSON, the page only shows them. This finds the fields behind what was clicked."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import unquote

from msgspec.structs import replace
from turbohtml import Element

from gluecrawl.extract.cells import Locator
from gluecrawl.extract.number_formats import number_format
from gluecrawl.extract.values import converter
from gluecrawl.mapper.candidates import Kind, RecordSet
from gluecrawl.mapper.clicks.samples import Click
from gluecrawl.mapper.language.words import squeezed
from gluecrawl.pages.images import image_address
from gluecrawl.pages.page import Page
from gluecrawl.pages.text import inline_text

MOST_ALIKE = 40
MOST_BOXES = 5
KINDS: tuple[Kind, ...] = ("text", "link", "image")


class Behind(NamedTuple):
    locator: Locator
    kind: Kind
    cost: float
    clicked: str


def fields_behind(click: Click, records: RecordSet) -> Iterator[Behind]:
    """One value may be in many fields. The one that is meant also gives the like elements of other rows."""
    page, place = click.page, _place(click.element)
    alike = [each for each in page.document.select(place[0][0]) if _place(each) == place][:MOST_ALIKE]
    for kind in KINDS:
        clicked = shown_by(click.element, kind, page)
        others = [text for each in alike if (text := shown_by(each, kind, page))]
        for field in records.fields if clicked else ():
            if value := next((value for value in field.filled if shows(clicked or "", value, kind, page)), None):
                found = sum(any(shows(text, each, kind, page) for each in field.filled[:100]) for text in others)
                in_order = sum(shows(text, each, kind, page) for text, each in zip(others, field.filled, strict=False))
                cost = 4 - (3 * found + in_order) / max(len(others), 1) + 0.5 * (value != clicked)
                yield Behind(replace(field.locator, link=kind != "text"), kind, cost, value)


def record_behind(click: Click, records: list[Any]) -> Any:
    """The one record that shows in the smallest box around the click, if there is one."""
    texts = [{squeezed(value) for value in strings_in(record)} for record in records]
    for box in click.path[:MOST_BOXES]:
        shown = set(map(squeezed, box.stripped_strings)) - {""}
        hits = [len(shown & own) for own in texts]
        if any(hits) and hits.count(max(hits)) == 1:
            return records[hits.index(max(hits))]
    return None


def strings_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from strings_in(each)


def _place(element: Element) -> list[tuple[str, str | None]]:
    boxes = [box for box in (element, element.parent) if isinstance(box, Element)]
    return [(box.tag if box.tag.isalnum() else "*", box.attr("class")) for box in boxes]


def shown_by(element: Element, kind: Kind, page: Page) -> str | None:
    if kind == "text":
        return inline_text(element)
    if kind == "link":
        link = element.closest("a[href]")
        return page.resolve(link.attr("href") or "") if link is not None else None
    picture = element if element.tag == "img" else element.select_one("img")
    return page.resolve(address) if picture is not None and (address := image_address(picture)) else None


def shows(shown: str, value: str, kind: Kind, page: Page) -> bool:
    """Whether the page would show this value so: "$11.75" for 11.75, or a long text cut short."""
    if kind != "text":
        return page.resolve(value) == shown or (value.startswith("http") and value in unquote(shown))
    if re.fullmatch(r"-?\d+(?:\.\d+)?", value):
        with suppress(ValueError):
            return len(shown) < 40 and converter("number", number_format([shown], page.language))(shown) == float(value)
        return False
    text, whole = squeezed(shown), squeezed(value)
    is_cut = shown.endswith(("…", "...")) and whole.startswith(text)
    return bool(text and whole) and (text == whole or is_cut or (2 * len(whole) > len(text) and whole in text))
