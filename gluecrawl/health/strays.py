"""Items among the rows that the row selector should have found, as when only some were restyled."""

import re
from collections.abc import Sequence
from itertools import islice
from typing import TYPE_CHECKING

from turbohtml import Element

from gluecrawl.health import shapes
from gluecrawl.health.profile import ALWAYS

if TYPE_CHECKING:
    from gluecrawl.extract.config import Config

_TELLING_TAGS = 20  # further on, no two long rows are built alike
_ADVERT_NAME = re.compile(r"(?<![a-z\d])ads?(?![a-z\d])|advert|sponsor|promo|banner|placeholder|skeleton|header")
_SUM = re.compile(r"total\b|\b(?:sum|average|balance|shipping|delivery)\b|gesamt", re.I)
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
    found = _built_alike(records) or _holding_cells(config, records) or _showing_amounts(config, records)
    # A word that the rows have too, as in a list of classified "ads", does not mark an advert.
    return [item for item in found if _advert_words(item) <= _advert_words(unit_of(records[0]))]


def spare_items(records: list[Element]) -> list[Element]:
    """What else stands in the rows' box and has something to say, but for adverts."""
    unit = unit_of(records[0])
    children = unit.parent.select(":scope > *") if isinstance(unit.parent, Element) else []
    if len(children) <= len(records):
        return []
    taken, usual = set(records if unit is records[0] else map(unit_of, records)), _advert_words(unit)
    others = islice((child for child in children if child not in taken and child.tag not in ("script", "style")), 200)
    return [item for item in others if item.text.strip() and _advert_words(item) <= usual]


def _advert_words(item: Element) -> set[str]:
    return set(_ADVERT_NAME.findall(f"{item.attr('class')} {item.attr('id')} {item.text.strip()[:12]}".lower()))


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
    return [item for item in items if item.tag == unit_of(records[0]).tag or item.tag == records[0].tag]
