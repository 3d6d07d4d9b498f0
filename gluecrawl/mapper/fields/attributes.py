"""Proposes the attributes that hold values: links, images, full titles, machine-readable dates, ratings in classes."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from turbohtml import Element

from gluecrawl.mapper.candidates import Field, Kind
from gluecrawl.mapper.fields.json_fields import SCHEMA_TERM
from gluecrawl.mapper.language.meanings import meanings_of
from gluecrawl.mapper.tallies import Labels

TEXT_ATTRIBUTES = frozenset({"title", "datetime", "content", "aria-label"})
LINK_ATTRIBUTE = re.compile(r"data-(?:\w+-)?(?:href|url|link|permalink)")
IMAGE_ATTRIBUTE = re.compile(r"poster|data-(?:bg|background|background-image|image|img|src|thumb|thumbnail)(?:-url)?")
RATING_CLASS = (
    r"(?i)(?:stars?|rating|rated?)[\s_-]*((?:\d+(?:[.,]\d|[_-]5)?|zero|one|two|three|four|five)(?:[_-]half)?)\b"
)
TICK_OR_CROSS = r"(?i)(?<![a-z])(check|tick|cross|xmark|times|close|yes|no|true|false)(?:mark)?(?![a-z]|.*/|-[a-z]{7})"
BACKGROUND = r"""url\(\s*['"]?([^'")]+)"""


class Attribute(NamedTuple):
    name: str
    kind: Kind = "text"
    pattern: str | None = None
    label: str | None = None
    indirection: float = 1.0  # 0 where this is the usual place for such a value
    shares_labels: float = 1.0  # how far the element's labels apply to it


def propose_attributes(elements: list[Element]) -> Iterator[Attribute]:
    if any(element.tag == "img" for element in elements):
        yield Attribute("src", "image", indirection=0.0)
    for name in dict.fromkeys(name for element in elements for name in element.attrs):
        holder = next((element for element in elements if element.attr(name)), None)
        if holder is not None and re.fullmatch(r"[a-z][\w-]*", name) and (found := _attribute(holder, name)):
            yield found


def _attribute(element: Element, name: str) -> Attribute | None:
    value = element.attr(name) or ""
    if name == "href" and value.startswith(("mailto:", "tel:")):
        return Attribute(name, pattern=r"^(?:mailto|tel):([^?]+)", label=value.partition(":")[0], indirection=0.4)
    if name in ("href", "content") and "schema.org/" in value:  # <link itemprop="availability">
        return Attribute(name, pattern=SCHEMA_TERM, indirection=0.3)
    if name == "href" or LINK_ATTRIBUTE.fullmatch(name):
        return Attribute(name, "link", indirection=float(name != "href"))
    if name == "style":
        return Attribute(name, "image", BACKGROUND, indirection=0.2) if "url(" in value else None
    if name == "class" and re.search(RATING_CLASS, value):
        return Attribute(name, pattern=RATING_CLASS, label="rating", indirection=0.3)
    if name in ("class", "src") and re.search(TICK_OR_CROSS, value) and not element.text.strip():
        return Attribute(name, pattern=TICK_OR_CROSS, indirection=1.6)
    if name == "content" and value.startswith(("http://", "https://")):
        pictured = "image" in f"{element.attr('itemprop')} {element.attr('property')} {element.attr('name')}"
        return Attribute(name, "image" if pictured else "link", indirection=0.3)
    if IMAGE_ATTRIBUTE.fullmatch(name):
        return Attribute(name, "image", indirection=0.5) if element.tag != "img" and "/" in value else None
    if name in TEXT_ATTRIBUTES:
        return Attribute(name)
    if name in ("alt", "value"):
        return Attribute(name, indirection=2.0 if name == "value" else 1.4, shares_labels=0.7)
    if (
        name.startswith("data-")
        and meanings_of(name[5:])
        and len(value) < 200
        and not re.match(r"[{\[/]|\w+://", value)
    ):
        return Attribute(name, label=name[5:], indirection=1.8, shares_labels=0.3)
    return None


def link_words(text: Field) -> Labels:
    """The words that a link shows in most records: "Apply", "View agenda"."""
    words = Counter(
        word
        for value in text.filled
        if len(value) < 50 and "://" not in value
        for word in dict.fromkeys([*re.findall(r"[^\W\d]{3,}", value), " ".join(value.split()[:2])])
    )
    phrase = {text.filled[0]: 0.9} if text.filled and text.variety == 0 and text.length < 30 else {}
    return phrase | {
        word: 0.9 * count / len(text.filled) for word, count in words.items() if 2 * count > len(text.filled)
    }


def is_icon(said: Field, shown: Field) -> bool:
    """Whether a picture stands for one of a few short values, such as a tick for "Yes", where no text does."""
    is_named = (said.locator.selector or "").rstrip(")").endswith(
        ("alt", "title", "label")
    ) or said.locator.pattern == TICK_OR_CROSS
    return (
        is_named and not shown.filled and 0 < said.length < 25 and len(set(said.filled)) <= max(2, len(said.filled) / 2)
    )


def completes(full: Field, shown: Field) -> bool:
    """Whether an attribute holds in full what the text shows cut short."""
    pairs = [(long, short) for long, short in zip(full.values, shown.values, strict=True) if long and short]
    cut = any(short.endswith(("..", "…")) and long != short for long, short in pairs)
    return cut and sum(long.startswith(short.rstrip(".… ")[:-1]) for long, short in pairs) >= 0.8 * len(pairs)
