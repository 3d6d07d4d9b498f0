"""Selectors that find a value wherever it stands: by its icon, the caption under it, or its link's words."""

import re
from collections import Counter
from collections.abc import Iterator

from turbohtml import Element

from gluecrawl.mapper.fields.paths import Trial
from gluecrawl.mapper.language.meanings import IN_MARKUP, meanings_of
from gluecrawl.mapper.language.shapes import shapes_of
from gluecrawl.mapper.language.vocabulary import word_list
from gluecrawl.mapper.language.words import stems
from gluecrawl.mapper.markup import literal, tag_step
from gluecrawl.mapper.outline import Outline

ICONS = "i, svg, use, img, span[class*=icon i]"
NAMING_ATTRIBUTES = ("class", "href", "xlink:href", "data-icon", "data-testid", "aria-label", "alt")
FIGURES = frozenset({"number", "money", "percent", "area"})
MOST_ICONS = 300
MOST_LINK_TESTS = 12
LINK_COST = 2.2
LONGEST_VALUE = 80


def signposted(records: list[tuple[Outline, list[Element]]], captions: set[str]) -> list[Trial]:
    trials = {
        trial
        for outline, parts in records
        for part in parts
        for trial in (*_beside_icons(outline, part), *_over_captions(outline, part, captions))
    }
    links = Counter(test for _, parts in records for test in {test for part in parts for test in _link_tests(part)})
    if not any(part.tag == "body" for _, parts in records for part in parts):
        usual = sorted((test for test, count in links.items() if count > 1), key=lambda test: (-links[test], test))
        trials |= {Trial(f".//a[{test}]", f".//a[{test}]", LINK_COST) for test in usual[:MOST_LINK_TESTS]}
    return sorted(trials, key=lambda trial: (trial.selector, trial.label or ""))


def _link_tests(record: Element) -> Iterator[str]:
    """In a record with several links: "Minutes", a PDF, an address under /author/."""
    links = record.select("a[href]")
    for link in links[:20] if len(links) > 1 else ():
        address = link.attr("href") or ""
        words = re.findall(r"[^\W\d]{3,}", link.text) if len(link.text.split()) < 4 else []
        yield from (f"contains(., {literal(word)})" for word in words if _says_where_to(word))
        for mark in re.findall(r"/[a-z]{3,20}/|\b[a-z]{3,20}(?=\.php)|\.pdf\b", address):
            if meanings_of(mark) or _says_where_to(mark):
                yield f"contains(@href, {literal(mark)})"


def _says_where_to(word: str) -> bool:
    return not (word_list("documents") | word_list("actions")).isdisjoint(stems(word))


def _beside_icons(outline: Outline, record: Element) -> Iterator[Trial]:
    for icon in record.select(ICONS)[:MOST_ICONS]:
        holder = next((above for above in icon.ancestors if outline.mass.get(above)), None)
        if icon.text.strip() or holder is record or not isinstance(holder, Element):
            continue
        is_pair = outline.mass[holder] < LONGEST_VALUE and len(holder.select("i, svg, img")) < 2
        for test in _tests(icon) if is_pair and outline.pieces[holder] < 4 else ():
            xpath = f".//*[{test}]/ancestor::*[normalize-space()][1]"
            yield Trial(xpath, xpath, 1.4)


def _tests(icon: Element) -> Iterator[str]:
    for attribute in NAMING_ATTRIBUTES:
        value = icon.attr(attribute) or ""
        for name in value.split() if attribute == "class" else [value]:
            if len(name) < 40 and not re.search(r"\d", name) and meanings_of(IN_MARKUP + name.rpartition("#")[2]):
                is_class = attribute == "class"
                spaced = 'concat(" ", normalize-space(@class), " ")'
                yield f"contains({spaced}, {literal(f' {name} ')})" if is_class else f"@* = {literal(name)}"


def _over_captions(outline: Outline, record: Element, captions: set[str]) -> Iterator[Trial]:
    """A figure with its caption after it, as in a row of statistics."""
    for figure in record.select(":first-child:nth-last-child(2)"):
        pair = outline.kids.get(figure.parent, []) if isinstance(figure.parent, Element) else []
        if len(pair) != 2 or outline.pieces[figure.parent] != 2 or outline.mass[caption := pair[1]] > 40:
            continue
        text = outline.text(caption)
        if text in captions and not re.search(r"[\d:]", text) and shapes_of(outline.text(figure)) & FIGURES:
            xpath = f".//{tag_step(caption.tag).xpath}[normalize-space() = {literal(text)}]/preceding-sibling::*[1]"
            yield Trial(xpath, xpath, 1.3, label=text)
