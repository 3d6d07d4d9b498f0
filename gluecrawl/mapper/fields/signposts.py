"""Selectors that find a value wherever it stands: by its caption, its icon, or its link's words."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice, takewhile

from turbohtml import Element, Node, Text

from gluecrawl.mapper.fields.neighbours import AFTER, COLONS, heads_one_row, is_next_fact, neighbour, short_text
from gluecrawl.mapper.fields.paths import Trial
from gluecrawl.mapper.language.meanings import IN_MARKUP, meanings_of, number_forms
from gluecrawl.mapper.language.shapes import shapes_of
from gluecrawl.mapper.language.vocabulary import word_list
from gluecrawl.mapper.language.words import stems
from gluecrawl.mapper.markup import XML_SPACE, children, literal, named_steps, tag_step, xpath_text
from gluecrawl.mapper.outline import Outline

BLOCKS = ("td", "tr", "dd", "div", "p", "ul")
NO_CAPTION = '[substring(normalize-space(), string-length(normalize-space())) != ":"]'
ICONS = "i, svg, use, img, span[class*=icon i]"
NAMING_ATTRIBUTES = ("class", "href", "xlink:href", "data-icon", "data-testid", "aria-label", "alt")
FIGURES = frozenset({"number", "money", "percent", "area"})
FILE_ENDING = re.compile(r"\.(?:pdf|docx?|xlsx?|pptx?|od[ts]|csv|zip|epub|mp3)(?=$|[?#])", re.IGNORECASE)
MOST_ICONS = 300
MOST_LINK_TESTS = 12
LINK_COST = 2.2
LONGEST_VALUE = 80


def value_after(outline: Outline, label: str, node: Node) -> Iterator[Trial]:
    value = neighbour(outline, node, node, AFTER)
    if value is None or is_next_fact(outline, node, value):
        return
    test = tag_step(node.tag).xpath if isinstance(node, Element) else "text()"
    spellings = " or ".join(f"normalize-space() = {literal(form)}" for form in number_forms(xpath_text(node)))
    # Where the value is empty, the box around the two has the caption's text too, and the next fact follows that.
    is_boxed = isinstance(node, Element) and any(above.matches(test) for above in islice(node.ancestors, 3))
    depth = f"[count(.//{test}) = {len(node.select(test))}]" if is_boxed else ""
    after = f".//{test}[{spellings}]{depth}/following-sibling::"
    between = list(takewhile(lambda sibling: sibling is not value, node.next_siblings))
    # Where a record lacks the value, the next caption follows, and the selector must stop there.
    stop = _next_caption_test(node, [*between, value] if value.parent is node.parent else [value])
    if isinstance(value, Element) and value.tag in BLOCKS:
        position = 1 + (sum(sibling.matches(value.tag) for sibling in between) if value.parent is node.parent else 0)
        bounded = f"*[self::{value.tag} or self::{stop}][{position}][not(self::{stop})]"
        xpath = after + (bounded if stop else f"{value.tag}[{position}]")
    else:  # it may be a link on one page and plain text on the next
        marks = {mark for sibling in between if isinstance(sibling, Text | Element) for mark in sibling.text}
        marks = (marks if value.parent is node.parent else set()) | (set(value.text[:1]) & set(COLONS))
        ignored = "".join(sorted(marks - set(XML_SPACE)))
        shown = f'translate(., {literal(ignored)}, "")' if ignored else ""
        xpath = f"{after}node()[not(self::comment())][normalize-space({shown})][1]"
        if stop:
            xpath += f"[not(self::{stop})]"
        if stop != test and label.endswith(":"):
            xpath += NO_CAPTION
    yield Trial(xpath, xpath, 1.1, label=label)
    if outline.pieces[value] > 1:
        yield from (Trial(xpath + tail, xpath + tail, 1.6, label=label) for tail in ("//a", "//li"))
    is_last_caption = not any(
        short_text(outline, sibling).endswith(COLONS) for sibling in islice(node.next_siblings, 40)
    )
    if value.matches("a") and is_last_caption and outline.pieces.get(node.parent, 99) < 20:
        yield Trial(f"{after}a", f"{after}a", 1.6, label=label)


def _next_caption_test(caption: Node, up_to_value: list[Node]) -> str | None:
    """XPath for elements like the caption, if neither its value nor anything before that is one."""
    steps = (tag_step(caption.tag), *named_steps(caption)) if isinstance(caption, Element) else ()
    return next((step.xpath for step in steps if not any(node.matches(step.css) for node in up_to_value)), None)


def under_headers(outline: Outline) -> Iterator[Trial]:
    """Trials for the values in table rows where each caption stands above its value."""
    for row in outline.body.select("tr")[:600]:
        for header in children(row) if heads_one_row(outline, row) else ():
            if text := short_text(outline, header):
                cell = f"{header.tag}[normalize-space() = {literal(xpath_text(header))}]"
                position = f"count(../preceding::tr[1]/{cell}/preceding-sibling::*) + 1"
                xpath = f".//{cell}/following::tr[1]/*[position() = {position}]"
                yield Trial(xpath, xpath, 1.5, label=text)


def signposted(records: list[tuple[Outline, list[Element]]], captions: set[str]) -> list[Trial]:
    trials = {
        trial
        for outline, parts in records
        for part in parts
        for trial in (*_beside_icons(outline, part), *_over_captions(outline, part, captions))
    }
    are_pages = any(part.tag == "body" for _, parts in records for part in parts)
    tests_of, fewest = (_file_tests, 1) if are_pages else (_link_tests, 2)
    links = Counter(test for _, parts in records for test in {test for part in parts for test in tests_of(part)})
    usual = sorted((test for test, count in links.items() if count >= fewest), key=lambda test: (-links[test], test))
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


def _file_tests(body: Element) -> Iterator[str]:
    """On a record's own page, a link to a file may stand in any paragraph. Its kind and its words tell it."""
    for link in body.select("a[href]"):
        if ending := FILE_ENDING.search(link.attr("href") or ""):
            test = f"contains(@href, {literal(ending[0])})"
            words = re.findall(r"[^\W\d]{4,}", link.text[:80])
            words = [word for word in words if _says_where_to(word) and word_list("any_file").isdisjoint(stems(word))]
            yield from [f"{test} and contains(., {literal(word)})" for word in words] or [test]


def _says_where_to(word: str) -> bool:
    return not (word_list("documents") | word_list("actions")).isdisjoint(stems(word))


def _beside_icons(outline: Outline, record: Element) -> Iterator[Trial]:
    for icon in record.select(ICONS)[:MOST_ICONS]:
        holder = next((above for above in icon.ancestors if outline.mass[above]), None)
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
        pair = outline.kids[figure.parent]
        if len(pair) != 2 or outline.pieces[figure.parent] != 2 or outline.mass[caption := pair[1]] > 40:
            continue
        text = outline.text(caption)
        if text in captions and not re.search(r"[\d:]", text) and shapes_of(outline.text(figure)) & FIGURES:
            xpath = f".//{tag_step(caption.tag).xpath}[normalize-space() = {literal(text)}]/preceding-sibling::*[1]"
            yield Trial(xpath, xpath, 1.3, label=text)
