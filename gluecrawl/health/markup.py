"""What elements and selectors say about the values that they hold."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import islice, takewhile
from typing import TYPE_CHECKING, Any, NamedTuple

from turbohtml import Element

if TYPE_CHECKING:
    from gluecrawl.extract.cells import Locator, Reader
    from gluecrawl.extract.config import Column, Config

_MOST_MATCHES = 12
_LONGEST_RUN = 30
_LONGEST_LABEL, _LONGEST_NAME = 20, 160
BADGE_NAME = re.compile(r"badge|ribbon|sticker|(?<![a-z])(?:label|tag|flag|pill|chip|new|hot|sale)(?![a-z])", re.I)
_STRUCK_TAGS = "del, s, strike, [style*=line-through]"
STRUCK_NAME = re.compile(
    r"(?<![a-z])(?:old|was|strike|struck|crossed|line-through|rrp|msrp|compare|previous|former|before)(?![a-z:])"
    r"|(?:old|was|list|original|orig)[-_]?price|price[-_]*(?:old|was|list|original)",
    re.I,
)
_OLD_PRICE_COLUMN = re.compile(
    r"old|was|orig|list|regular|before|previous|rrp|msrp|mrp|strike|compare|\bdel\b|\bs\b", re.I
)
_OWN_TEXT = re.compile(r"::text$|::attr\(|/@[\w-]+$|text\(\)(?:\[[^\]]*\])*$")
_DIGIT = re.compile(r"\d")


class Source(NamedTuple):
    """A text that a locator finds, and the element that holds it."""

    text: str
    element: Element
    locator: "Locator"


def sources(locator: "Locator", reader: "Reader", records: Sequence[Any]) -> list[list[Source]]:
    """For each record, what replay reads and then what it passes over. JSON values have no source."""
    from gluecrawl.extract.selectors import element_behind

    matches = [row[:_MOST_MATCHES] for row in reader.matches(locator, records)]
    if locator.fallback is None and max(map(len, matches), default=0) == 1:  # the texts are the cells, which are kept
        pairs = zip(reader.texts(locator, records), (row and element_behind(row[0]) for row in matches), strict=True)
        return [[Source(text, each, locator)] if text and isinstance(each, Element) else [] for text, each in pairs]
    texts = iter(reader.texts_of(locator, records, [[match] for row in matches for match in row]))
    rows = ([(next(texts), element_behind(match)) for match in row] for row in matches)
    found = [[Source(text, element, locator) for text, element in row if text and element is not None] for row in rows]
    if locator.fallback is None or all(found):
        return found
    return [own or other for own, other in zip(found, sources(locator.fallback, reader, records), strict=True)]


def run_tails(config: "Config", records: Sequence[Element]) -> dict[Element, list[Element]]:
    """Where rows have no wrapper, the siblings that belong to each."""
    if not any((column.selector or "").startswith("following-sibling") for column in config.columns):
        return {}
    heads, tails = set(records), {}
    for head in records:
        following = (node for node in head.next_siblings if isinstance(node, Element))
        tails[head] = list(islice(takewhile(lambda node: node not in heads, following), _LONGEST_RUN))
    return tails


def mark(element: Element) -> str:
    return _mark(element.tag, element.attr("class"))


@lru_cache(maxsize=1024)
def _mark(tag: str, classes: str | None) -> str:
    return ".".join([tag, *(classes or "").split()])[:80]


def goes_by_place(column: "Column") -> bool:
    """Whether a column's selector rests on order alone, so that it reads on when values change places."""
    return not (column.header or column.pattern or column.data) and _names_nothing(column.selector or "")


@lru_cache(maxsize=256)
def _names_nothing(selector: str) -> bool:
    return bool(re.search(r":nth-|\[\d+\]", selector)) or not re.search(r"\w[.#\[]|^[.#\[]\w|@", selector)


def names_old_value(column: "Column") -> bool:
    return bool(_OLD_PRICE_COLUMN.search(f"{column.name} {column.selector}"))


def reads_own_text(locator: "Locator") -> bool:
    """Whether it reads an attribute or a bare text node, and so none of the inner elements."""
    return bool(_OWN_TEXT.search(locator.selector or ""))


def struck_parts(source: Source) -> list[Element]:
    """The struck-out figures that a text is, or takes in."""
    element, without = source.element, source.locator.without
    inner = [] if reads_own_text(source.locator) else element.select("*")[:8]
    kept = (part for part in inner if not (without and part.closest(without)))
    if source.locator.pattern:  # which may well pass them over
        kept = (part for part in kept if _share_a_figure(part.text, source.text))
    return [part for part in (element, *kept) if is_struck(part) and _DIGIT.search(part.text)]


def _share_a_figure(text: str, other: str) -> bool:
    return not set(re.findall(r"\d+", text)[:1]).isdisjoint(re.findall(r"\d+", other))


def is_struck(element: Element) -> bool:
    """Whether a value is shown as no longer valid, as an old price is."""
    if element.closest(_STRUCK_TAGS) is not None or _names_struck(element.attr("class") or ""):
        return True
    parent = element.parent
    if not (isinstance(parent, Element) and _names_struck(parent.attr("class") or "")):
        return False
    label = parent.text.replace(element.text, "", 1).strip()  # such as "Was"
    return len(label) <= _LONGEST_LABEL and not _DIGIT.search(label)


def badges(source: Source) -> list[Element]:
    """Labels such as "New" that a short text takes in, at its start or its end."""
    if len(source.text) > _LONGEST_NAME or reads_own_text(source.locator):
        return []
    named = (part for part in source.element.select("[class]")[:8] if BADGE_NAME.search(part.attr("class") or ""))
    texts = ((part, " ".join(part.text.split())) for part in named)
    brief = ((part, text) for part, text in texts if 0 < len(text) <= _LONGEST_LABEL and text != source.text)
    return [part for part, text in brief if source.text.startswith(text) or source.text.endswith(text)]


@lru_cache(maxsize=1024)
def _names_struck(names: str) -> bool:
    return bool(STRUCK_NAME.search(names))
