"""The model's one round of writing selectors. Each is tried on the sample records, then repaired or refused."""

import re
from collections.abc import Iterator, Sequence

from turbohtml import Element, Text

from gluecrawl.extract.cells import Locator
from gluecrawl.extract.selectors import element_behind
from gluecrawl.mapper.candidates import Field, Kind, RecordSet
from gluecrawl.mapper.goal.ask import Ask
from gluecrawl.mapper.model.prompts import NONE, Question, column_lines, goal_line, keys_of, object_of, quoted
from gluecrawl.mapper.outline import UNREAD

MARKUP_BYTES = 3000
TEXT_LENGTH = 40
MOST_ATTRIBUTES = 8
MOST_SELECTOR_LENGTH = 160
UNSHOWN = UNREAD | {"input", "nav", "footer"}  # hidden inputs hold session tokens
UNSHOWN_ATTRIBUTES = re.compile(r"style|srcset|sizes|width|height|target|loading|on\w+")
# Only short, plain paths downward are run: XPath can also make up text, leave the record, or take for ever.
NAME = r"[\w-]+"
VALUE = r"""(?:'[^']*'|"[^"]*")"""
CSS_STEP = (
    rf"(?=[\w.#\[:])(?:{NAME})?+(?:[.#]{NAME}|\[{NAME}(?:[~*^$]?=(?:{VALUE}|{NAME}))?\]"
    r"|:scope|:(?:first|last)-(?:child|of-type)|:nth-(?:last-)?(?:child|of-type)\(\d+\))*+"
)
CSS = re.compile(rf"(?:{CSS_STEP}(?:\s*[>+]\s*|\s+)){{0,4}}(?:{CSS_STEP})?(?:::attr\({NAME}\))?")
XPATH_STEP = rf"//?(?:{NAME}|\*)(?:\[(?:\d+|@{NAME}(?:\s*=\s*{VALUE})?|contains\(@{NAME},\s*{VALUE}\))\]){{0,2}}"
XPATH = re.compile(rf"\.(?:{XPATH_STEP}){{0,5}}(?:/@{NAME})?")
KINDS: dict[str, Kind] = {"href": "link", "src": "image"}


def selectors_question(goal: str, asks: Sequence[Ask], records: RecordSet) -> Question:
    record = records.samples[0].records[0]
    lines, size = [], 0
    for line in _markup(record.select_one("main") or record):
        size += len(line.encode())
        if size > MARKUP_BYTES:
            break
        lines.append(line)
    prompt = (
        f"{goal_line(goal)}The elements of one record:\n" + "\n".join(lines) + f"\n\nColumns:\n{column_lines(asks)}\n\n"
        "For each column write a CSS selector for its value within the record, such as span.name, or "
        f'a.more::attr(href) for an attribute. Write "{NONE}" if the record does not hold the value.'
    )
    return Question(prompt, object_of({key: {"type": "string"} for key in keys_of(asks)}))


def _markup(element: Element, depth: int = 0) -> Iterator[str]:
    names = [name for name in element.attrs if not UNSHOWN_ATTRIBUTES.fullmatch(name)][:MOST_ATTRIBUTES]
    attributes = (
        f" {name}={quoted((element.attr(name) or '')[:TEXT_LENGTH])}" for name in names if re.fullmatch(NAME, name)
    )
    text = " ".join(word for node in element.children if isinstance(node, Text) for word in node.data.split())
    tag = element.tag if re.fullmatch(NAME, element.tag) else "*"
    yield " " * depth + tag + "".join(attributes) + (f" {quoted(text[:TEXT_LENGTH])}" if text else "")
    for child in element.children:
        if isinstance(child, Element) and child.tag not in UNSHOWN:
            yield from _markup(child, depth + 1)


def tried_selector(written: str, records: RecordSet) -> Field | None:
    """The field that a written selector reads, or None if it is refused."""
    for selector in _repairs(written) if len(written) <= MOST_SELECTOR_LENGTH else ():
        try:
            field = _field(selector, records)
        except ValueError:  # not valid after all, such as "#1"
            continue
        if field is not None:
            # A candidate with the same values has a sturdier selector, and the evidence for and against it.
            return next((known for known in records.fields if known.values == field.values), field)
    return None


def _repairs(written: str) -> Iterator[str]:
    """The selector made relative to a record; then without each leading step, as those may name what is around it."""
    selector = re.sub(r"\s*(?:::text|//?text\(\))$", "", written.strip("` \n"))
    if selector.startswith(("/", "./")):
        selector = "." + selector.removeprefix(".")
        if XPATH.fullmatch(selector):
            yield selector
            yield from (f".//{selector[step.start() :].lstrip('/')}" for step in re.finditer(XPATH_STEP, selector))
    elif selector not in ("", NONE) and CSS.fullmatch(selector):
        yield selector
        yield from (selector[gap.end() :] for gap in re.finditer(r"\s*>\s*|\s+", selector))


def _field(selector: str, records: RecordSet) -> Field | None:
    locator = Locator(selector=selector)
    elements: list[Element | None] = []
    for sample in records.samples:
        elements += [element_behind(m[0]) if m else None for m in sample.reader.matches(locator, sample.records)]
    found = [element for element in elements if element is not None]
    attribute = re.search(rf"(?:::attr\(|/@)({NAME})\)?$", selector)
    if any(element.tag in UNSHOWN for element in found):
        return None
    field = Field(locator, records.read(locator), KINDS.get(attribute[1], "text") if attribute else "text")
    field.elements = elements
    if not attribute and any(sum(bool(child.text.strip()) for child in e.select(":scope > *")) > 1 for e in found):
        field.traits["composite"] = 1.0
    return field if field.filled else None
