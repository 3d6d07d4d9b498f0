"""Items among the rows that the row selector should have found, as when only some were restyled."""

import re
from collections.abc import Sequence
from itertools import islice
from typing import TYPE_CHECKING
from zlib import crc32

from turbohtml import Element

from gluecrawl.health import shapes
from gluecrawl.health.emptiness import NOT_CONTENT
from gluecrawl.health.markup import mark
from gluecrawl.health.profile import ALWAYS

if TYPE_CHECKING:
    from gluecrawl.extract.config import Config

_TELLING_TAGS = 20  # further on, no two long rows are built alike
_ADVERT_NAME = re.compile(r"(?<![a-z\d])ads?(?![a-z\d])|advert|sponsor|promo|banner|placeholder|skeleton|header")
_SUM = re.compile(r"total\b|\b(?:sum|average|balance|shipping|delivery)\b|gesamt", re.I)
_MOST_LINKS = 60
_MOST_MODELS = 12
_MOST_PARTS = 0.7
_PART_TEST = re.compile(r"(?<=[\w\])]):has\(((?:> )?[\w-]*(?:\.[\w-]+|\[[^\]()]+\])*)\)")
_NAMED_CSS = re.compile(r"(\w*(?:\.[\w-]+|\[[^\]]+\])[^:]*)(?:::.*)?")


def unit_of(record: Element) -> Element:
    """A row, or the wrapper that it has to itself."""
    for _ in range(3):
        parent = record.parent
        if not isinstance(parent, Element) or parent.select_one(":scope > :nth-child(2)") is not None:
            break
        record = parent
    return record


def box_of(elements: Sequence[Element]) -> Element | None:
    """The nearest element that holds all of these, which are in the page's order."""
    above_last = set(elements[-1].ancestors)
    return next((node for node in elements[0].ancestors if node in above_last and isinstance(node, Element)), None)


def strays(config: "Config", records: list[Element]) -> list[Element]:
    found = (
        _lacking_a_part(config, records)
        or _in_like_cards(records)
        or _built_alike(records)
        or _holding_cells(config, records)
        or _showing_amounts(config, records)
    )
    # A word that the rows have too, as in a list of classified "ads", does not mark an advert.
    return [item for item in found if advert_words(item) <= advert_words(unit_of(records[0]))]


def spare_items(records: list[Element]) -> list[Element]:
    """What else stands in the rows' box and has something to say, but for adverts."""
    unit = unit_of(records[0])
    children = unit.parent.select(":scope > *") if isinstance(unit.parent, Element) else []
    if len(children) <= len(records):
        return []
    taken, usual = set(records if unit is records[0] else map(unit_of, records)), advert_words(unit)
    others = islice((child for child in children if child not in taken and child.tag not in ("script", "style")), 200)
    return [item for item in others if item.text.strip() and advert_words(item) <= usual]


def record_links(records: list[Element]) -> tuple[list[int], list[int]]:
    """Checksums of each record's first link, and of the links like those that stand among the records but in none."""
    own = [address for record in records[:_MOST_LINKS] if (address := first_link(record))]
    box = box_of([unit_of(records[0]), unit_of(records[-1])]) if own else None
    if box is None or len(set(own)) < len(own):
        return [], []
    taken = {link.attr("href") for record in records for link in (record, *record.select("a[href]"))}
    others = {link.attr("href") or "" for link in box.select("a[href]")} - taken
    usual = set(map(link_shape, own))
    alike = [address for address in others if address and link_shape(address) in usual]
    if len(alike) > _MOST_LINKS:
        return [], []
    return list(map(_checksum, own)), sorted(map(_checksum, alike))


def outer_links(records: list[Element]) -> tuple[list[int], list[int]] | None:
    """Checksums of the links like the records' own in the rest of the page's content: above the records, and below."""
    body = records[0].closest("body")
    if body is None or len(records) > _MOST_LINKS:
        return None
    inner = {link for record in records for link in (record, *record.select("a[href]"))}
    usual = {link_shape(first_link(record)) for record in records}
    above: set[int] = set()
    below: set[int] = set()
    side = above
    for link in body.select("a[href]"):
        if link in inner:
            side = below
        elif link_shape(address := link.attr("href") or "") in usual and not link.closest(NOT_CONTENT):
            side.add(_checksum(address))
    return (sorted(above), sorted(below - above)) if len(above | below) <= _MOST_LINKS else None


def _checksum(address: str) -> int:
    return crc32(address.encode(errors="replace"))


def first_link(item: Element) -> str:
    link = item if item.tag == "a" else item.select_one("a[href]")
    return link.attr("href") or "" if link is not None else ""


def advert_words(item: Element) -> set[str]:
    return set(_ADVERT_NAME.findall(f"{item.attr('class')} {item.attr('id')} {item.text.strip()[:12]}".lower()))


def without_part_tests(selector: str) -> str:
    """A row selector less its tests for what a row must hold."""
    return _PART_TEST.sub("", selector)


def _lacking_a_part(config: "Config", records: list[Element]) -> list[Element]:
    """Items that only a `:has()` keeps out, though they have the rows' other parts: one that is sold out, say."""
    wider, box = without_part_tests(config.row_selector), box_of(records)
    if wider == config.row_selector or box is None or config.section:
        return []
    known = set(records)
    items = [item for item in box.select(wider) if item not in known and known.isdisjoint(item.ancestors)]
    items = [item for item in items if item.text.strip() and known.isdisjoint(item.select("*"))]
    tests = [f":scope {test}" for test in _PART_TEST.findall(config.row_selector)]
    links = {link_shape(first_link(record)) for record in records} if items else set()
    alike = (item for item in items[:_MOST_LINKS] if link_shape(first_link(item)) in links)
    return [item for item in alike if _has_other_parts(item, records[:_MOST_MODELS], tests)]


def _has_other_parts(item: Element, records: list[Element], tests: list[str]) -> bool:
    """Whether an item has most of what some record has, apart from the parts for which it fails a test."""
    failed = ", ".join(f"{test}, {test} *" for test in tests if item.select_one(test) is None)
    if not failed:
        return False
    own, models = set(map(mark, item.select("*"))), ({*row.select("*")} - {*row.select(failed)} for row in records)
    return any(len(own & parts) > _MOST_PARTS * len(parts) for parts in (set(map(mark, model)) for model in models))


def link_shape(address: str) -> str:
    """Where a link leads, but for the record's own part of the address."""
    address = address.partition("?")[0].rstrip("/")
    return re.sub(r"\d+", "9", re.sub(r"^((?://|[^/])*/[^/]+/).*|[^/]*$", r"\1", address))


def _built_alike(records: list[Element]) -> list[Element]:
    """Siblings of the rows that are made of the same tags as one of them."""
    unit = unit_of(records[0])
    parent = unit.parent
    siblings = parent.select(f":scope > {unit.tag}") if isinstance(parent, Element) and unit.tag.isalnum() else []
    known = set(records)
    if known.issuperset(siblings) or (len(siblings) == len(records) and unit not in known):
        return []
    taken = {sibling for sibling in siblings if sibling in known or not known.isdisjoint(sibling.select("*"))}
    builds = {build_of(sibling)[:_TELLING_TAGS] for sibling in islice((s for s in siblings if s in taken), 20)}
    others = (s for s in siblings if s not in taken and (s.text.strip() or not unit.text.strip()))
    found = [sibling for sibling in others if (build := build_of(sibling)[:_TELLING_TAGS]) and build in builds]
    # One item with a single part may well be a "more" link.
    return found if len(found) > 1 else [sibling for sibling in found if len(build_of(sibling)) > 1]


def _in_like_cards(records: list[Element]) -> list[Element]:
    """Where each row is only a part of its card: that part of the cards that have no row."""
    if unit_of(records[0]).parent == unit_of(records[-1]).parent or (box := box_of(records)) is None:
        return []
    cards = [node for row in records for node in row.ancestors if isinstance(node, Element) and node.parent == box]
    if not (len(set(cards)) == len(records) > 2 and records[0].tag.isalnum() and (others := _built_alike(cards))):
        return []
    builds = {build_of(record)[:_TELLING_TAGS] for record in records[:_MOST_MODELS]} - {()}
    parts = (
        [part for part in card.select(records[0].tag) if build_of(part)[:_TELLING_TAGS] in builds] for card in others
    )
    return [alike[0] for alike in parts if alike]


def build_of(element: Element) -> tuple[str, ...]:
    return tuple(part.tag for part in element.select("*"))


def _showing_amounts(config: "Config", records: list[Element]) -> list[Element]:
    """Items of any build in the rows' box that have words and, by itself, a price written as the rows' are."""
    samples = (sample for column in config.columns if column.source == "listing" for sample in column.samples)
    prices = {shapes.outline(sample) for sample in samples if shapes.kind(sample) == "prices"}
    found = []
    for item in spare_items(records) if prices else ():
        texts = list(item.stripped_strings)
        is_single = sum(shapes.outline(text) in prices for text in texts) == 1
        if is_single and shapes.kind(texts[0]) == "words" and not _SUM.search(texts[0]) and len(texts) > 1:
            found.append(item)
    return found


def _holding_cells(config: "Config", records: list[Element]) -> list[Element]:
    """Elements within the list that are no rows, yet hold what the columns' named selectors stand for."""
    usual = (column for column in config.columns if column.source == "listing" and column.fill >= ALWAYS)
    named = list({match[1]: None for column in usual if (match := _NAMED_CSS.fullmatch(column.selector or ""))})[:3]
    whole = box_of(records)
    if not named or whole is None or whole.tag in ("body", "html"):
        return []
    known, children, cells = set(records), whole.select(":scope > *"), whole.select(named[0])
    if known.issuperset(children) or max(len(children), len(cells)) <= len(records):
        return []
    holders = {node for record in records for node in record.ancestors}
    items: dict[Element, None] = {}
    for cell in cells:
        path = [node for node in (cell, *cell.ancestors) if node not in holders and isinstance(node, Element)]
        if path and known.isdisjoint(path) and all(path[-1].select_one(css) is not None for css in named):
            items[path[-1]] = None
    found = [item for item in items if item.tag == unit_of(records[0]).tag or item.tag == records[0].tag]
    # One beside each row is another part of its card. Counted as usual, such parts would hide a row that is missed.
    cards = {card for item in found for card in item.ancestors if card.parent == whole}
    return [] if len(cards) == len(found) == len(records) > 2 and cards <= holders else found
