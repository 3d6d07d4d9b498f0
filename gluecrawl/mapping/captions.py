"""Finds the template's captions ("Publisher:"), and writes selectors that reach a value through its caption."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice, takewhile

from turbohtml import Element, Node, Text

from gluecrawl.mapping.markup import literal, look, tag_step
from gluecrawl.mapping.outline import HEADINGS, Outline
from gluecrawl.mapping.paths import Trial
from gluecrawl.mapping.vocabulary import is_term, number_forms

LONGEST_CAPTION = 40
MOST_CAPTIONS = 250
COLONS = (":", "：")
STYLED = frozenset({"label", "b", "strong", "dfn"}) | HEADINGS - {"h1"}
ICON_TAGS = frozenset({"i", "svg", "img", "span", "em"})
HAS_WORD = re.compile(r"\w")
XML_SPACE = " \t\r\n"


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
    trials = {
        trial
        for text in sorted(labels | terms, key=lambda text: (text not in terms, text))[:MOST_CAPTIONS]
        for outline, node in seen[text][:3]
        if introduces(outline, node)
        for trial in _value_after(outline, text, node)
    }
    return labels | repeated | terms, sorted(trials)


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
        or node.matches("td:first-child:nth-last-child(2):not(:has(a))")
        or bool(re.search(r"label|key\b|term", look(node), re.IGNORECASE))
        or (node.matches(":first-child:nth-last-child(2)") and node.tag in STYLED - HEADINGS and len(text.split()) < 4)
    )


def introduces(outline: Outline, caption: Node) -> bool:
    """Whether a caption is about what follows it, rather than a unit of what came before, or a button."""
    text = short_text(outline, caption)
    if text.endswith(COLONS) or (isinstance(caption, Element) and caption.tag in ("th", "dt")):
        return True
    if isinstance(caption, Element) and caption.matches("a, button, :has(a, button, input)"):
        return False
    before = neighbour(outline, caption, caption, "previous_siblings")
    if before is None or not before.text.strip():
        return True
    if isinstance(caption, Element):
        return caption.tag in STYLED and not isinstance(before, Text)
    return not re.search(r"\d\W*$", before.text)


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
    test = tag_step(node.tag).xpath if isinstance(node, Element) else "text()"
    spellings = " or ".join(f"normalize-space() = {literal(form)}" for form in number_forms(_spelling(node)))
    after = f".//{test}[{spellings}]/following-sibling::"
    if isinstance(value, Element) and value.tag in ("td", "dd", "div", "p", "ul"):
        xpath = f"{after}{value.tag}[1]"
    else:  # it may be a link on one page and plain text on the next
        between = takewhile(lambda sibling: sibling is not value, node.next_siblings)
        skipped = sum(
            isinstance(sibling, Text | Element) and bool(sibling.text.strip(XML_SPACE)) for sibling in between
        )
        xpath = f"{after}node()[not(self::comment())][normalize-space()][{skipped + 1}]"
        if isinstance(node, Element) and not value.matches(test):  # where the value is empty, the next caption follows
            xpath += f"[not(self::{test})]"
    yield Trial(xpath, xpath, 1.1, label=label)
    if outline.pieces.get(value, 0) > 1:
        yield from (Trial(xpath + tail, xpath + tail, 1.6, label=label) for tail in ("//a", "//li"))
    is_last_caption = not any(
        short_text(outline, sibling).endswith(COLONS) for sibling in islice(node.next_siblings, 40)
    )
    if value.matches("a") and is_last_caption and outline.pieces.get(node.parent, 99) < 20:
        yield Trial(f"{after}a", f"{after}a", 1.6, label=label)


def under_headers(outline: Outline) -> Iterator[Trial]:
    """Trials for the values in tables of one row, where each caption stands above its value."""
    for header in outline.body.select("tr:first-child > :is(th, td):not(:only-child)")[:300]:
        text, row = short_text(outline, header), header.parent
        if not is_term(text) or not isinstance(row, Element):
            continue
        table = outline.reader.tables.around(row)
        if (
            table
            and len(table.grid) == 2
            and all(is_term(short_text(outline, cell)) or cell.tag == "th" for cell in table.grid.get(row, ()))
        ):
            cell = f"{header.tag}[normalize-space() = {literal(_spelling(header))}]"
            position = f"count(ancestor::table[1]//{cell}/preceding-sibling::*) + 1"
            xpath = f".//{cell}/ancestor::table[1]/descendant::tr[2]/*[position() = {position}]"
            yield Trial(xpath, xpath, 1.5, label=text)


def _spelling(node: Node) -> str:
    """The text as XPath's normalize-space() gives it, which keeps no-break spaces."""
    return re.sub(f"[{XML_SPACE}]+", " ", node.text).strip(" ")
