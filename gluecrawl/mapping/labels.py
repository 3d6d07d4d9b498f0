"""The words that a page puts beside or on a value, and selectors that find a value by its label."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice, takewhile
from typing import Any
from urllib.parse import urlsplit

from turbohtml import Element, Node, Text, XPathString

from gluecrawl.extraction.selectors import element_behind
from gluecrawl.mapping.candidates import Labels
from gluecrawl.mapping.markup import literal, look, names_of, tag_step
from gluecrawl.mapping.outline import HEADINGS, Outline
from gluecrawl.mapping.paths import Trial
from gluecrawl.mapping.vocabulary import meanings_of

LONGEST_LABEL = 40
LABEL_TAGS = frozenset({"th", "dt", "label", "b", "strong", "dfn"}) | HEADINGS - {"h1"}
HAS_WORD = re.compile(r"\w")
ANCESTOR_WEIGHTS = (0.7, 0.5, 0.35)


def labels_of(outline: Outline, match: Any, record: Element, captions: set[str]) -> Labels:
    """`captions` are the texts that belong to the template rather than to one record."""
    element = element_behind(match)
    if element not in outline.mass or element is None:
        return names_of(element) if element is not None else {}
    labels: Labels = {}

    def add(names: Labels, weight: float) -> None:
        for name, own in names.items():
            labels[name] = max(labels.get(name, 0.0), own * weight)

    is_text = isinstance(match, XPathString)
    add(names_of(element), 0.8 if is_text else 1.0)
    steps = 0
    for above in islice(element.ancestors, 6) if element is not record else ():
        if above is record or above not in outline.mass or steps == len(ANCESTOR_WEIGHTS):
            break
        wraps = outline.mass[above] == outline.mass[element]
        add(names_of(above), 0.95 if wraps else ANCESTOR_WEIGHTS[steps])
        steps += not wraps
    node = (
        next((n for n in element.children if isinstance(n, Text) and n.data == match), element) if is_text else element
    )
    before, after = (
        _neighbour(outline, node, record, "previous_siblings"),
        _neighbour(outline, node, record, "next_siblings"),
    )
    if before is not None:
        text = _text(outline, before)
        add(
            {text: 1.0 if text.endswith((":", "：")) else 0.85}
            if text in captions
            else {}
            if text
            else _icon_names(before),
            1.0,
        )
    if after is not None and (text := _text(outline, after)) in captions and not text.endswith((":", "：")):
        starts_pair = before is None or _text(outline, before) not in captions
        add(
            {text: 0.75 if starts_pair and _neighbour(outline, after, record, "next_siblings", 0) is None else 0.3}, 1.0
        )
    first = next(iter(element.children), None) if is_text else next(iter(element.select(":scope > *")[:1]), None)
    if isinstance(first, Element) and not is_text and not outline.mass.get(first) and outline.pieces[element] < 4:
        add(_icon_names(first), 1.0)
    return labels


def _text(outline: Outline, node: Node) -> str:
    if isinstance(node, Element):
        return outline.text(node) if outline.mass.get(node, 0) <= 2 * LONGEST_LABEL else "…"
    return " ".join(node.text.split())


def _neighbour(outline: Outline, node: Node, record: Element, side: str, climbs: int = 3) -> Node | None:
    """The nearest sibling on one side that shows something, or that of a wrapper."""
    for sibling in islice(getattr(node, side), 8):
        if isinstance(sibling, Text) and HAS_WORD.search(sibling.data):
            return sibling
        if isinstance(sibling, Element) and (
            outline.mass.get(sibling, 0) > 1
            or (side == "previous_siblings" and sibling.tag in ("i", "svg", "img", "span", "em"))
        ):
            return sibling
    parent = node.parent
    if climbs and parent is not None and parent is not record and node is not record:
        return _neighbour(outline, parent, record, side, climbs - 1)
    return None


def _icon_names(icon: Node) -> Labels:
    if not isinstance(icon, Element):
        return {}
    parts = [icon, *icon.select("*")[:3]]
    names = [
        part.attr(name) or ""
        for part in parts
        for name in ("class", "alt", "title", "aria-label", "data-icon", "href", "xlink:href")
    ]
    return {word: 0.6 for name in names if len(name) < 80 for word in (name.rpartition("#")[2].split())}


def address_labels(addresses: list[str]) -> Labels:
    """The words that most of these addresses share: /author/, ?user=, .pdf."""
    paths = [" ".join(urlsplit(address)[2:4]) for address in addresses]
    counts = Counter(word for path in paths for word in set(re.findall(r"[A-Za-z]{3,30}", path)))
    return {word: 0.55 for word, count in counts.items() if count >= 0.8 * len(paths)}


def usual_labels(per_record: list[Labels]) -> Labels:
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


def find_captions(records: list[tuple[Outline, list[Element]]]) -> tuple[set[str], list[Trial]]:
    """The short texts that label values in these records, and a trial for the value after each."""
    seen: dict[str, list[tuple[Outline, Node]]] = defaultdict(list)
    counts: Counter[str] = Counter()
    for outline, parts in records:
        texts = list(_short_texts(outline, parts))
        counts.update({text for text, _ in texts})
        for text, node in texts:
            seen[text].append((outline, node))
    captions = {
        text
        for text, count in counts.items()
        if count >= max(2, 0.6 * len(records))
        or (_looks_like_label(text, seen[text][0][1]) and (count > 1 or len(records) < 5))
    }
    trials = {
        trial
        for text in captions
        if _looks_like_label(text, seen[text][0][1]) or meanings_of(text)
        for outline, node in seen[text][:3]
        for trial in _value_after(outline, text, node)
    }
    return captions, sorted(trials)


def _short_texts(outline: Outline, parts: list[Element]) -> Iterator[tuple[str, Node]]:
    """Each short text, with the outermost node that holds it alone."""
    waiting: list[Node] = list(parts)
    while waiting:
        node = waiting.pop()
        if isinstance(node, Element) and node in outline.mass and outline.mass[node]:
            text = outline.text(node) if outline.mass[node] <= LONGEST_LABEL and outline.pieces[node] <= 2 else ""
            if text and (outline.pieces[node] == 1 or text.endswith((":", "：")) or node.tag in ("th", "dt")):
                yield text, node
            else:
                waiting.extend(node.children)
        elif isinstance(node, Text) and 0 < len(text := " ".join(node.data.split())) <= LONGEST_LABEL:
            yield text, node


def _looks_like_label(text: str, node: Node) -> bool:
    if text.endswith((":", "：")):
        return len(text) > 1
    if not isinstance(node, Element) or not re.search(r"[^\W\d]{2}", text):
        return False
    first_of_two = node.tag == "td" and node.matches(":first-child:nth-last-child(2)")
    named = bool(re.search(r"label|key\b|term", look(node), re.IGNORECASE))
    styled = node.tag in LABEL_TAGS or node.select_one("b, strong") is not None
    return node.tag in ("th", "dt") or first_of_two or named or (styled and bool(meanings_of(text)))


def _value_after(outline: Outline, label: str, node: Node) -> Iterator[Trial]:
    value = _neighbour(outline, node, outline.body, "next_siblings", 0)
    if (
        value is None
        or _text(outline, value).endswith((":", "："))
        or (isinstance(node, Element) and node.matches("a, button, :has(> a)") and node.tag not in ("th", "dt"))
    ):
        return
    spelling = re.sub(r"[ \t\r\n]+", " ", node.text).strip(" ")  # XPath keeps no-break spaces
    test = f"[normalize-space() = {literal(spelling)}]"
    anchor = f".//{tag_step(node.tag).xpath}{test}" if isinstance(node, Element) else f".//text(){test}"
    if isinstance(value, Element):
        xpath = f"{anchor}/following-sibling::{tag_step(value.tag).xpath}[1]"
    else:
        skipped = sum(
            isinstance(n, Text) and bool(n.data.strip(" \t\r\n"))
            for n in takewhile(lambda n: n is not value, node.next_siblings)
        )
        xpath = f"{anchor}/following-sibling::text()[normalize-space()][{skipped + 1}]"
    yield Trial(xpath, xpath, 1.1, label=label)
    if isinstance(value, Element) and outline.pieces[value] > 1:
        for tail in ("//a", "//li", "/text()[normalize-space()][1]"):
            yield Trial(xpath + tail, xpath + tail, 1.6, label=label)
