"""Finds the template's captions, such as "Publisher:"."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from turbohtml import Element, Node, Text

from gluecrawl.mapper.fields.neighbours import (
    AFTER,
    BEFORE,
    COLONS,
    STYLED,
    ends_line,
    has_colon_after,
    introduces,
    is_bold_line,
    short_text,
)
from gluecrawl.mapper.fields.paths import Trial
from gluecrawl.mapper.fields.signposts import value_after
from gluecrawl.mapper.language.meanings import is_term, meanings_of
from gluecrawl.mapper.markup import literal, look, xpath_text
from gluecrawl.mapper.outline import HEADINGS, Outline

MOST_CAPTIONS = 250
LABELLED_LINE = re.compile(r"[^\W\d][^:：]{1,30}[:：](?=\s+\S)|[A-Z][a-z]+ by(?= )|[A-Z][A-Za-z ]{1,30} -(?= )")


def find_captions(records: list[tuple[Outline, list[Element]]]) -> tuple[set[str], list[Trial]]:
    """The short texts that belong to the template and not to one record, and a trial for the value after each."""
    seen: dict[str, list[tuple[Outline, Node]]] = defaultdict(list)
    counts: Counter[str] = Counter()
    for outline, parts in records:
        texts = list(_short_texts(outline, parts))
        counts.update({text for text, _ in texts})
        for text, node in texts:
            seen[text].append((outline, node))
    few = len(records) < 5
    labels = {
        text
        for text, count in counts.items()
        if (count > 1 or few) and any(_is_label(text, node) for _, node in seen[text][:3])
    }
    repeated = {
        text
        for text, count in counts.items()
        if count >= max(2, 0.6 * len(records)) and (not few or len(text.split()) < 4)
    }
    terms = {text for text, count in counts.items() if (count > 1 or len(records) == 1) and is_term(text)}
    # In bold on every page, a text is a caption even if the vocabulary lacks it.
    labels |= {text for text in repeated if few and any(is_bold_line(*place) for place in seen[text][:3])}
    labels |= {text for text in repeated if _precedes_changing_values(seen[text][:5])}
    trials = {
        trial
        for text in sorted(labels | terms, key=lambda text: (text not in terms, text))[:MOST_CAPTIONS]
        for outline, node in seen[text][:3]
        if introduces(outline, node)
        for trial in value_after(outline, text, node)
    }
    lines = Counter(label for _, parts in records for label in _line_labels(parts))
    for label, count in lines.most_common(MOST_CAPTIONS):
        if count > 1 or (few and meanings_of(label)):
            xpath = f".//text()[starts-with(normalize-space(), {literal(label)})]"
            trials.add(Trial(xpath, xpath, 0.5))
    return labels | repeated | terms, sorted(trials, key=lambda trial: (trial.selector, trial.label or ""))


def _line_labels(parts: list[Element]) -> list[str]:
    """The labels of lines such as "Engine: V6", which have no markup but the breaks between them."""
    lines = (
        node
        for part in parts
        for line_break in part.select("br")
        for node in (line_break.previous_sibling, line_break.next_sibling)
        if isinstance(node, Text) and ends_line(node, BEFORE) and ends_line(node, AFTER)
    )
    return list(dict.fromkeys(match[0] for node in lines if (match := LABELLED_LINE.match(xpath_text(node)))))


def _precedes_changing_values(places: list[tuple[Outline, Node]]) -> bool:
    """Whether a text is always the first of a pair whose second differs from record to record."""
    pairs = [
        node.parent.text
        for outline, node in places
        if node.parent and node.matches(":first-child:nth-last-child(2):not(a)") and outline.pieces[node.parent] == 2
    ]
    return len(pairs) == len(places) and len(set(pairs)) > 1 and places[0][1].text.strip()[:1].isalpha()


def _short_texts(outline: Outline, parts: list[Element]) -> Iterator[tuple[str, Node]]:
    """Each short text, with the outermost node that holds it alone."""
    waiting: list[Node] = list(reversed(parts))
    while waiting:
        node = waiting.pop()
        if isinstance(node, Element) and outline.mass[node]:
            text = short_text(outline, node) if outline.pieces[node] <= 2 else ""
            if text and (outline.pieces[node] == 1 or text.endswith(COLONS) or node.tag in ("th", "dt")):
                yield text, node
            else:
                waiting.extend(reversed(node.children))
        elif isinstance(node, Text) and (text := short_text(outline, node)):
            yield text, node


def _is_label(text: str, node: Node) -> bool:
    if text.endswith(COLONS):
        return len(text) > 1
    if not isinstance(node, Element) or not re.search(r"[^\W\d]{2}", text):
        return False
    return (
        node.tag in ("th", "dt")
        or has_colon_after(node)
        or node.matches("td:first-child:nth-last-child(2):not(:has(a))")
        or bool(re.search(r"label|key\b|term", look(node), re.IGNORECASE))
        or (node.matches(":first-child:nth-last-child(2)") and node.tag in STYLED - HEADINGS and len(text.split()) < 4)
    )
