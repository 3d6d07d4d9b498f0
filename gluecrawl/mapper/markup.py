"""Writes selectors for elements, preferring names that outlive a redesign."""

import re
from functools import lru_cache
from typing import NamedTuple

from turbohtml import Element, Node, Text

from gluecrawl.mapper.language.meanings import IN_MARKUP, meanings_of
from gluecrawl.mapper.language.words import stems

NAMING_ATTRIBUTES = (
    "data-aut-id",
    "data-automation-id",
    "data-auto-id",
    "data-e2e",
    "data-hook",
    "itemprop",
    "data-testid",
    "data-test",
    "data-test-id",
    "data-qa",
    "data-cy",
    "data-automation",
    "data-field",
    "data-label",
    "data-stat",
    "property",
)
TAG_NAMES = {"time": "datetime", "address": "address", "cite": "cite", "blockquote": "blockquote", "dt": "term"}
XML_SPACE = " \t\r\n"
IDENTIFIER = re.compile(r"-?[^\W\d][\w-]*")
# Says how an element looks or what state it is in, not what it holds.
LOOKS = re.compile(
    r"(?:-?[mp][trblxyse]?|[wh]|d|gap|col|cols|row|grid|flex|text|font|bg|border|rounded|shadow|items|justify"
    r"|align|leading|tracking"
    r"|float|pull|space|min|max|line|overflow|opacity|z|top|left|right|bottom|order|fs|fw|is|has|u|uk|pure"
    r"|span|offset|small|large"
    r"|medium|hidden|visible|position|transition|duration|object|self|w3)-[\w-]+|row|col|flex|grid|block"
    r"|inline(?:-\w+)?|relative|absolute"
    r"|clearfix|clear|cf|left|right|center|bold|small|truncate|container|group|border|rounded|shadow|span\d+"
    r"|columns?|lazy\w*|ng-[\w-]+|Mui\w+-[\w-]+|\w*Typography-\w+"
)
STATE = re.compile(
    r"(?:.*[-_])?(?:odd|even|first|last|active|selected|current|alt|alternate|hover|open|new|featured|sticky"
    r"|loaded|visible|show)\d?"
    r"|(?:tag|category|status|format|product_cat|product_tag)-.*|(?:in|outof)stock|(?:.*[-_])?(?:row|bg|line)_?[\dab]",
    re.IGNORECASE,
)
PAGE_NUMBER = re.compile(r"(?:.*[-_])?paged?[-_]?\d+", re.IGNORECASE)
# Says what an element holds, but only while the record is in stock or on sale.
FOR_NOW = re.compile(
    r"(?:^|[-_])(?:(?:in|out[-_]?of)[-_]?stock|(?:un)?available|sale|reduced)(?:$|[-_])", re.IGNORECASE
)
GENERATED = re.compile(
    r"^(?:css|sc|jsx|svelte|emotion|astro|jss|mui)-|^_|[a-zA-Z]\d+[a-zA-Z]|\d{3}"
    r"|[A-Z]{2}[a-z]?[A-Z]?[a-z]{0,2}$|[a-z][A-Z][a-z]?[A-Z]|^[a-zA-Z]{1,2}[A-Z][a-z]{0,2}$|\d[a-zA-Z]{2}"
)
MODULE_CLASS = re.compile(r"([A-Za-z][\w-]*[a-z]_{2,3})(?=[\w-]{0,7}[\dA-Z])[\w-]{5,8}|([A-Za-z]\w*[a-z]-sc-)\w+-\d+")
HASH_IN_MIDDLE = re.compile(r"[\w-]+module__[\w-]{5,8}(__[A-Za-z]\w+)")


class Step(NamedTuple):
    """A test for one element, in both dialects. `cost` grows with the chance that a redesign breaks it."""

    css: str
    xpath: str
    cost: float


class Path(NamedTuple):
    css: str
    xpath: str
    cost: float

    def descendant(self, step: Step) -> "Path":
        return Path(f"{self.css} {step.css}", f"{self.xpath}//{step.xpath}", self.cost + step.cost)

    def child(self, tag: str, position: int | None) -> "Path":
        step = tag_step(tag)
        if position is None:
            return Path(f"{self.css} > {step.css}", f"{self.xpath}/{step.xpath}", self.cost + 1.2)
        return Path(
            f"{self.css} > {step.css}:nth-of-type({position})",
            f"{self.xpath}/{step.xpath}[{position}]",
            self.cost + 2.5,
        )

    def last_child(self, tag: str, but: int = 0) -> "Path":
        every = self.child(tag, None)
        if but:
            return Path(f"{every.css}:nth-last-of-type({but + 1})", f"{every.xpath}[last() - {but}]", self.cost + 3.2)
        return Path(f"{every.css}:last-of-type", f"{every.xpath}[last()]", self.cost + 2.8)


HERE = Path(":scope", ".", 0.0)


def tag_step(tag: str) -> Step:
    name = tag if tag.isascii() and tag.replace("-", "").isalnum() else "*"
    return Step(name, name, 2.6 if tag in ("div", "span") else 1.5)


def sturdy_step(element: Element, *, ids: bool = False) -> Step:
    """By a name that is likely to last, or else by the tag."""
    return next((step for step in named_steps(element, ids=ids) if step.cost < 2), tag_step(element.tag))


def without_tbody(selector: str) -> str:
    """The CSS or XPath for a parser that, like parsel's, gives a table no <tbody> that its source lacks."""
    css = re.sub(r"(?: >)? tbody(?::nth-of-type\(\d+\))?(?: >)? ", " ", re.sub(r"^tbody(?: >)? ", "table ", selector))
    return re.sub(r"//?tbody(?:\[\d+\])?//?", "//", css)


def named_steps(element: Element, *, ids: bool = False) -> list[Step]:
    """Tests for the element by each of its names, the sturdiest first."""
    steps = list(_class_steps(element.tag, element.attr("class") or ""))
    tag = tag_step(element.tag).css
    if tag == "a" and (scheme := re.match(r"mailto:|tel:", element.attr("href") or "")):
        steps.append(Step(f'a[href^="{scheme[0]}"]', f'a[starts-with(@href, "{scheme[0]}")]', 0.8))
    for attribute in element.attrs:
        if attribute in NAMING_ATTRIBUTES or (ids and attribute == "id"):
            value = element.attr(attribute) or ""
            if re.fullmatch(r"[\w :.-]{2,60}", value) and not re.search(r"\d{3}|[-_]\d+$", value):
                css = (
                    f"{tag}#{value}"
                    if attribute == "id" and IDENTIFIER.fullmatch(value)
                    else f'{tag}[{attribute}="{value}"]'
                )
                steps.append(Step(css, f'{tag}[@{attribute}="{value}"]', 0.6 if attribute == "itemprop" else 0.9))
    return sorted(steps, key=lambda step: step.cost)


@lru_cache(maxsize=4096)
def _class_steps(element_tag: str, classes: str) -> tuple[Step, ...]:
    tag, steps = tag_step(element_tag).css, []
    for name in filter(IDENTIFIER.fullmatch, classes.split()):
        if stem := _module_stem(name):
            steps.append(Step(f'{tag}[class*="{stem}"]', f'{tag}[contains(@class, "{stem}")]', 1.3))
        else:
            test = f'contains(concat(" ", normalize-space(@class), " "), " {name} ")'
            steps.append(Step(f"{tag}.{name}", f"{tag}[{test}]", class_cost(name)))
    return tuple(steps)


def _module_stem(name: str) -> str | None:
    """The lasting part of a class such as Card_price__x7Yq2."""
    match = HASH_IN_MIDDLE.fullmatch(name) or MODULE_CLASS.fullmatch(name)
    if not match or (
        re.fullmatch(r"[a-z]+(?:[A-Z][a-z]{2,})*\d?", name.rpartition("__")[2]) and match.re is MODULE_CLASS
    ):
        return None
    return next(filter(None, match.groups()))


@lru_cache(maxsize=8192)
def class_cost(name: str) -> float:
    is_state = STATE.fullmatch(name) and not (meanings_of(name).keys() - {"status", "category", "tags", "format"})
    if is_state or PAGE_NUMBER.fullmatch(name) or name.startswith("has-"):
        return 9.0
    if GENERATED.search(name) and not (meanings_of(name) and len(name) > 6 and not re.search(r"\d{3}", name)):
        return 6.0
    if LOOKS.fullmatch(name):
        return 3.0
    if FOR_NOW.search(name):
        return 1.3
    return 1.0 if meanings_of(name) else 1.2


@lru_cache(maxsize=4096)
def _class_names(classes: str) -> dict[str, float]:
    names: dict[str, float] = {}
    for name in (_module_stem(name) or name for name in classes.split() if _module_stem(name) or class_cost(name) < 2):
        block, _, own = name.rstrip("_").rpartition("__")
        # In "events-calendar-list__cost", the long start says where the element is, and the end what it holds.
        names |= {block: 0.4, own: 0.8} if len(stems(block)) > 2 else {re.sub(r"(?<=[a-z])\d$", "", name): 0.8}
    return names


def names_of(element: Element) -> dict[str, float]:
    """The words in an element's markup that say what it holds, and how firmly."""
    names = dict(_class_names(element.attr("class") or ""))
    declared = {}
    for attribute in element.attrs:
        if attribute in NAMING_ATTRIBUTES:
            declared[element.attr(attribute) or ""] = 1.0 if attribute in ("itemprop", "data-label") else 0.85
        elif attribute in ("id", "rel", "name", "headers", "data-title", "data-th", "slot"):
            names[re.sub(r"\d+", "", element.attr(attribute) or "")[-40:]] = 0.7
    if element.tag in TAG_NAMES or "-" in element.tag:
        names[TAG_NAMES.get(element.tag, element.tag)] = 0.6
    return {f"{IN_MARKUP}{name}": weight for name, weight in names.items()} | declared


@lru_cache(maxsize=8192)
def _look(tag: str, classes: str) -> str:
    return " ".join(
        [tag, *[name for name in classes.split() if class_cost(name) < 9 and not re.search(r"\d{3}", name)][:1]]
    )


def look(element: Element) -> str:
    """The same for elements that play the same part in different records."""
    return _look(element.tag, element.attr("class") or "")


def role(element: Element) -> tuple[str, ...]:
    """Finer than `look`: every telling class, of the element and of its first child."""
    parts = (element, *children(element)[:1])
    return tuple(name for part in parts for name in _class_names(part.attr("class") or "") if "--" not in name)


def styling(element: Element) -> tuple[str, ...]:
    """The classes of an element that has only presentational ones: then they are all that tells its part."""
    classes = (element.attr("class") or "").split()
    return tuple(classes) if all(map(LOOKS.fullmatch, classes)) else ()


def children(element: Element) -> list[Element]:
    return [child for child in element.children if isinstance(child, Element)]


def text_node(element: Element, text: str) -> Text | None:
    """The child behind a text that a selector found."""
    return next((node for node in element.children if isinstance(node, Text) and node.data == text), None)


def literal(text: str) -> str:
    """Text as an XPath string."""
    if '"' not in text:
        return f'"{text}"'
    return "concat(" + ", '\"', ".join(f'"{part}"' for part in text.split('"')) + ")"


def xpath_text(node: Node) -> str:
    """The text as XPath's normalize-space() gives it, which keeps no-break spaces."""
    return re.sub(f"[{XML_SPACE}]+", " ", node.text).strip(" ")
