"""The words that a page puts on or beside a value."""

import re
from collections import Counter, defaultdict
from itertools import islice
from typing import Any

from turbohtml import Element, Node

from gluecrawl.extract.selectors import element_behind
from gluecrawl.mapper.fields.neighbours import AFTER, BEFORE, COLONS, introduces, is_next_fact, neighbour, short_text
from gluecrawl.mapper.language.meanings import IN_MARKUP, is_term, meanings_of
from gluecrawl.mapper.markup import names_of, text_node
from gluecrawl.mapper.outline import Outline
from gluecrawl.mapper.tallies import Labels, strongest, weighted

ANCESTOR_WEIGHTS = (0.7, 0.5, 0.35)
ICON_ATTRIBUTES = ("class", "alt", "title", "aria-label", "data-icon", "href", "xlink:href")


def labels_of(outline: Outline, match: Any, record: Element, captions: set[str]) -> Labels:
    """The names of the value's element and of those around it, and a caption that introduces it."""
    element = element_behind(match)
    if element is None or element not in outline.mass:
        return {} if element is None else names_of(element)
    labels = weighted(names_of(element), 1.0 if match is element else 0.85)
    if "name" in labels and (owner := element.closest("[itemscope][itemprop]")) and owner is not record:
        is_inner = outline.place[owner] > outline.place[record]
        if is_inner and meanings_of(owner.attr("itemprop") or "").keys() - {"title"}:
            labels[owner.attr("itemprop") or ""] = 0.7 * labels.pop("name")  # the brand's, not the record's
    steps = 0
    for above in islice(element.ancestors, 6) if element is not record else ():
        if above is record or not isinstance(above, Element) or steps == len(ANCESTOR_WEIGHTS):
            break
        wraps = outline.mass[above] == outline.mass[element]
        is_small = outline.pieces.get(above, 99) <= 5 + outline.pieces[element]
        weight = 0.95 if wraps else ANCESTOR_WEIGHTS[steps] * (1.0 if is_small else 0.6)
        labels = strongest(labels, weighted(names_of(above), weight))
        steps += not wraps
    node = _node(match, element)
    before = neighbour(outline, node, record, BEFORE)
    if before is not None and (text := short_text(outline, before)) in captions and introduces(outline, before):
        beside = next(level for level in (node, *node.ancestors) if level.parent is before.parent)
        if not is_next_fact(outline, before, beside):
            labels[text] = 1.0 if text.endswith(COLONS) else 0.9
    return labels


def hints_of(outline: Outline, match: Any, record: Element, captions: set[str]) -> Labels:
    """Words that may be about the value or about its neighbour: icons, a unit after it, its link's address."""
    element = element_behind(match)
    if element is None or element not in outline.mass:
        return {}
    node, hints = _node(match, element), {}
    for name in ("title", "aria-label"):
        if len(value := element.attr(name) or "") < 40:
            hints[re.sub(r"[\d.,]+", "", value).strip()] = 0.7
    before, after = (neighbour(outline, node, record, side) for side in (BEFORE, AFTER))
    first = element.select_one("*") if node is element and outline.pieces[element] < 4 else None
    for icon in (before, first):
        if isinstance(icon, Element) and not outline.mass[icon] and len(icon.select("*")) < 6:
            hints |= _icon_names(icon)
    if (
        after is not None
        and (text := short_text(outline, after)) in captions
        and not text.endswith(COLONS)
        and not (before and short_text(outline, before).endswith(COLONS))
    ):
        is_unit = len(node.text) < 30 and re.fullmatch(r"[\d\s.,+kKM]+", node.text) is not None
        is_pair = after.parent is node.parent and outline.pieces.get(node.parent, 9) == 2
        if is_unit or (is_pair and is_term(text) and re.search(r"\d", node.text)):
            hints[text] = 0.15 if introduces(outline, after) else 0.8
    return hints


def _node(match: Any, element: Element) -> Node:
    node = None if match is element else text_node(element, match)
    return element if node is None else node


def _icon_names(icon: Element) -> Labels:
    names = [part.attr(name) or "" for part in (icon, *icon.select("*")) for name in ICON_ATTRIBUTES]
    return {f"{IN_MARKUP}{word}": 0.6 for name in names if len(name) < 80 for word in name.rpartition("#")[2].split()}


def address_hints(addresses: list[str]) -> Labels:
    """The words that most of these addresses share: /author/, ?user=, .pdf."""
    paths = [re.sub(r"^(?:\w+:)?//[^/]*", "", address) for address in addresses]
    counts = Counter(
        word for path in paths for word in dict.fromkeys(re.findall(r"(?<![\w-])[A-Za-z]{3,30}(?![A-Za-z-])", path))
    )
    return {f"{IN_MARKUP}{word}": 0.55 for word, count in counts.items() if count >= 0.8 * len(paths)}


def usual(per_record: list[Labels]) -> Labels:
    """Labels seen in most of the records, so that one record's own words count for nothing."""
    weights: dict[str, list[float]] = defaultdict(list)
    for labels in per_record:
        for label, weight in labels.items():
            weights[label].append(weight)
    return {
        label: sum(found) / len(per_record)
        for label, found in weights.items()
        if label and 2 * len(found) > len(per_record)
    }
