"""Finds the template's captions ("Publisher:"), and writes selectors that reach a value through its caption."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice, takewhile

from turbohtml import Element, Node, Text

from gluecrawl.mapping.caption_rows import LONGEST_CAPTION, cells_of, heads_one_row, is_bold
from gluecrawl.mapping.markup import literal, look, named_steps, tag_step
from gluecrawl.mapping.outline import HEADINGS, Outline
from gluecrawl.mapping.paths import Trial
from gluecrawl.mapping.vocabulary import is_term, meanings_of, number_forms
from gluecrawl.pages.text import BLOCK_TAGS

MOST_CAPTIONS = 250
COLONS = (":", "：")
STYLED = frozenset({"label", "b", "strong", "dfn"}) | HEADINGS - {"h1"}
ICON_TAGS = frozenset({"i", "svg", "img", "span", "em"})
HAS_WORD = re.compile(r"\w")
XML_SPACE = " \t\r\n"
BLOCKS = ("td", "tr", "dd", "div", "p", "ul")
LABELLED_LINE = re.compile(r"[^\W\d][^:：]{1,30}[:：](?=\s+\S)|[A-Z][a-z]+ by(?= )|[A-Z][A-Za-z ]{1,30} -(?= )")
NO_CAPTION = '[substring(normalize-space(), string-length(normalize-space())) != ":"]'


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
    labels |= {text for text in repeated if few and any(_is_bold_line(*place) for place in seen[text][:3])}
    labels |= {text for text in repeated if _precedes_changing_values(seen[text][:5])}
    trials = {
        trial
        for text in sorted(labels | terms, key=lambda text: (text not in terms, text))[:MOST_CAPTIONS]
        for outline, node in seen[text][:3]
        if introduces(outline, node)
        for trial in _value_after(outline, text, node)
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
        if isinstance(node, Text) and _ends_line(node, "previous_siblings") and _ends_line(node, "next_siblings")
    )
    return list(dict.fromkeys(match[0] for node in lines if (match := LABELLED_LINE.match(_spelling(node)))))


def _ends_line(node: Node, side: str) -> bool:
    shown = (other for other in getattr(node, side) if isinstance(other, Element) or other.text.strip())
    other = next(shown, None)
    return other is None or (isinstance(other, Element) and other.tag in BLOCK_TAGS | {"br"})


def _is_bold_line(outline: Outline, node: Node) -> bool:
    return is_bold(outline, node) and _ends_line(node, "previous_siblings")


def _precedes_changing_values(places: list[tuple[Outline, Node]]) -> bool:
    """Whether a text is always the first of a pair whose second differs from record to record."""
    pairs = [
        node.parent.text
        for outline, node in places
        if node.parent
        and node.matches(":first-child:nth-last-child(2):not(a)")
        and outline.pieces.get(node.parent) == 2
    ]
    return len(pairs) == len(places) and len(set(pairs)) > 1 and places[0][1].text.strip()[:1].isalpha()


def _has_colon_after(node: Node) -> bool:
    """As in <b>Engine</b>: V6."""
    texts = (text for sibling in islice(node.next_siblings, 2) if (text := sibling.text.strip()))
    return next(texts, "").startswith(COLONS)


def _short_texts(outline: Outline, parts: list[Element]) -> Iterator[tuple[str, Node]]:
    """Each short text, with the outermost node that holds it alone."""
    waiting: list[Node] = list(reversed(parts))
    while waiting:
        node = waiting.pop()
        if isinstance(node, Element) and outline.mass.get(node):
            text = short_text(outline, node) if outline.pieces[node] <= 2 else ""
            if text and (outline.pieces[node] == 1 or text.endswith(COLONS) or node.tag in ("th", "dt")):
                yield text, node
            else:
                waiting.extend(reversed(node.children))
        elif isinstance(node, Text) and (text := short_text(outline, node)):
            yield text, node


def short_text(outline: Outline, node: Node) -> str:
    """Empty if the text is too long for a caption."""
    if isinstance(node, Element):
        return outline.text(node) if 0 < outline.mass.get(node, 0) <= LONGEST_CAPTION else ""
    text = " ".join(node.text.split())
    return text if len(text) <= LONGEST_CAPTION else ""


def _is_label(text: str, node: Node) -> bool:
    if text.endswith(COLONS):
        return len(text) > 1
    if not isinstance(node, Element) or not re.search(r"[^\W\d]{2}", text):
        return False
    return (
        node.tag in ("th", "dt")
        or _has_colon_after(node)
        or node.matches("td:first-child:nth-last-child(2):not(:has(a))")
        or bool(re.search(r"label|key\b|term", look(node), re.IGNORECASE))
        or (node.matches(":first-child:nth-last-child(2)") and node.tag in STYLED - HEADINGS and len(text.split()) < 4)
    )


def introduces(outline: Outline, caption: Node) -> bool:
    """Whether a caption is about what follows it, rather than a unit of what came before, or a button."""
    text = short_text(outline, caption)
    if isinstance(caption, Element) and caption.tag == "td" and heads_one_row(outline, caption.parent):
        return False
    if text.endswith(COLONS) or _has_colon_after(caption) or caption.matches("th, dt"):
        return True
    if isinstance(caption, Element) and caption.matches("a, button, :has(a, button, input)"):
        return False
    before = neighbour(outline, caption, caption, "previous_siblings")
    if before is None or not before.text.strip():
        return True
    if isinstance(caption, Element):
        return (
            (caption.tag in STYLED and not isinstance(before, Text))
            or _is_bold_line(outline, caption)
            or _starts_pair(outline, caption)
        )
    return not re.search(r"\d\W*$", before.text)


def _starts_pair(outline: Outline, cell: Element) -> bool:
    """In a row of caption, value, caption, value."""
    if not cell.matches("td:nth-child(odd):nth-last-child(even)") or not isinstance(cell.parent, Element):
        return False
    texts = [short_text(outline, other) for other in cell.parent.select(":scope > :nth-child(odd)")]
    return all(text and not text[0].isdigit() for text in texts) and len(texts) < 4


def neighbour(outline: Outline, node: Node, record: Node, side: str, climbs: int = 3) -> Node | None:
    """The nearest sibling on one side that shows something, or else that of a wrapper within the record."""
    for sibling in islice(getattr(node, side), 8):
        if isinstance(sibling, Text) and HAS_WORD.search(sibling.data):
            return sibling
        if isinstance(sibling, Element):
            mass = outline.mass.get(sibling, 0)
            if (
                mass > 1
                or (mass and HAS_WORD.search(sibling.text))
                or (
                    not mass
                    and side == "previous_siblings"
                    and sibling.tag in ICON_TAGS
                    and not _after_caption(sibling)
                )
            ):
                return sibling
    parent = node.parent
    if climbs and parent is not None and parent is not record and node is not record:
        return neighbour(outline, parent, record, side, climbs - 1)
    return None


def _after_caption(icon: Element) -> bool:
    return any(node.text.strip().endswith(COLONS) for node in islice(icon.previous_siblings, 2))


def _value_after(outline: Outline, label: str, node: Node) -> Iterator[Trial]:
    value = neighbour(outline, node, node, "next_siblings")
    if value is None or short_text(outline, value).endswith(COLONS) or value.matches("th"):
        return
    if isinstance(value, Element) and _has_colon_after(value) and _has_colon_after(node):
        return
    test = tag_step(node.tag).xpath if isinstance(node, Element) else "text()"
    spellings = " or ".join(f"normalize-space() = {literal(form)}" for form in number_forms(_spelling(node)))
    after = f".//{test}[{spellings}]/following-sibling::"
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
        for header in cells_of(row) if heads_one_row(outline, row) else ():
            if text := short_text(outline, header):
                cell = f"{header.tag}[normalize-space() = {literal(_spelling(header))}]"
                position = f"count(../preceding::tr[1]/{cell}/preceding-sibling::*) + 1"
                xpath = f".//{cell}/following::tr[1]/*[position() = {position}]"
                yield Trial(xpath, xpath, 1.5, label=text)


def _spelling(node: Node) -> str:
    """The text as XPath's normalize-space() gives it, which keeps no-break spaces."""
    return re.sub(f"[{XML_SPACE}]+", " ", node.text).strip(" ")
