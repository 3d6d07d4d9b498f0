"""Writes selectors that reach a value through its caption."""

from collections.abc import Iterator
from itertools import islice, takewhile

from turbohtml import Element, Node, Text

from gluecrawl.mapper.fields.captions.neighbours import (
    COLONS,
    is_next_fact,
    neighbour,
    short_text,
)
from gluecrawl.mapper.fields.captions.rows import heads_one_row
from gluecrawl.mapper.fields.paths import Trial
from gluecrawl.mapper.language.meanings import number_forms
from gluecrawl.mapper.markup import XML_SPACE, children, literal, named_steps, tag_step, xpath_text
from gluecrawl.mapper.outline import Outline

BLOCKS = ("td", "tr", "dd", "div", "p", "ul")
NO_CAPTION = '[substring(normalize-space(), string-length(normalize-space())) != ":"]'


def value_after(outline: Outline, label: str, node: Node) -> Iterator[Trial]:
    value = neighbour(outline, node, node, "next_siblings")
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
    if outline.pieces.get(value, 0) > 1:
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
