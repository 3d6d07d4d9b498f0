"""Selectors in parsel's dialect (CSS with ::text and ::attr(), or XPath), run on turbohtml."""

import re
from collections.abc import Callable
from functools import lru_cache
from operator import attrgetter
from typing import Any, NamedTuple

import turbohtml
from turbohtml import Element

Node = Element | turbohtml.Document

XPATH = re.compile(r"\s*(?:[/(@]|\.\.?(?:/|\[|$)|[a-z-]+::(?!text\s*$|attr\()|text\(\)|normalize-space\(|string\()")
CSS_ENDING = re.compile(r"(\s*)::(?:attr\(\s*([^)\s]+)\s*\)|text)\s*$")
XPATH_ATTRIBUTE = re.compile(r"([^|]*?)(?<!/)/?@([\w:-]+)")
BRACKETED = r"\[[^\]]*\]|\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)"
FIRST_COMPOUND = re.compile(rf"(?:{BRACKETED}|[^\s>+~,\[(])+")
ALTERNATIVE = re.compile(rf"(?:{BRACKETED}|[^,\[(])+")
PREDICATE = r"\[(?:[^\[\]]|\[(?:[^\[\]]|\[[^\[\]]*\])*\])*\]"
NEAREST_SIBLING = re.compile(
    r"(?P<up>(?:\.\./)*)(?P<axis>following|preceding)-sibling::"
    rf"(?P<test>(?:[\w*-]+|node\(\))(?:(?=\[(?:self::|contains\(|@|count\(\*\) =)){PREDICATE})?)"
    rf"\[1\](?P<then>(?:{PREDICATE})*)(?P<rest>/.+|)"
)
HAS_CLASS = re.compile(r"""has-class\(\s*["']([\w-]+)["']\s*\)""")  # parsel's own XPath function


class Selector(NamedTuple):
    """`find` gives elements, or strings for text nodes. `attribute` is still to be read from each element."""

    find: Callable[[Node], list[Any]]
    attribute: str | None


def is_xpath(selector: str) -> bool:
    return bool(XPATH.match(selector))


@lru_cache(maxsize=4096)
def compile_selector(selector: str) -> Selector:
    """Raises ValueError for bad syntax."""
    if is_xpath(selector):
        ending = XPATH_ATTRIBUTE.fullmatch(selector)
        return Selector(_xpath(ending[1] or "."), ending[2]) if ending else Selector(_xpath(selector), None)
    ending = CSS_ENDING.search(selector)
    find = _css(selector[: ending.start()] if ending else selector)
    if not ending or ending[2] or ending[1]:  # "p ::text" is all the text of p, like "p"
        return Selector(find, ending[2] if ending else None)
    own_text = _xpath("text()")
    return Selector(lambda node: [text for element in find(node) for text in own_text(element)], None)


def in_fragment(selector: str, fragment: turbohtml.Document) -> list[Element]:
    """What a CSS selector finds in a piece of the page that lacks the boxes around them, and starts with them."""
    alternatives = () if is_xpath(selector) else ALTERNATIVE.findall(selector)
    last = ", ".join(step for alternative in alternatives for step in FIRST_COMPOUND.findall(alternative)[-1:])
    return fragment.select(f":is(body, body > table > tbody) > :is({last})") if last else []


def element_behind(match: Any) -> Element | None:
    """The element itself, or the one that holds a text node. JSON values have none."""
    if isinstance(match, turbohtml.XPathString):
        return match.getparent()
    return match if isinstance(match, Element) else None


def _xpath(expression: str) -> Callable[[Node], list[Any]]:
    expression = HAS_CLASS.sub(r'contains(concat(" ", normalize-space(@class), " "), " \1 ")', expression)
    evaluate = turbohtml.XPath(expression, smart_strings=True)
    nearest = NEAREST_SIBLING.fullmatch(expression)
    if nearest and not re.search(r"position\(|last\(|\|", expression):
        return _nearest_sibling(nearest)

    def find(node: Node) -> list[Any]:
        found = evaluate(node)
        return found if isinstance(found, list) else [str(found)]

    return find


def _nearest_sibling(path: re.Match[str]) -> Callable[[Any], list[Any]]:
    """The engine lists every sibling before it takes the first, which is quadratic over a page's rows. This stops."""
    ancestor = turbohtml.XPath(path["up"] + "self::node()")
    fits, passes = turbohtml.XPath(f"self::{path['test']}"), turbohtml.XPath(f"self::node(){path['then']}")
    rest = _xpath(path["rest"][1:] if NEAREST_SIBLING.match(path["rest"][1:]) else "." + path["rest"])
    siblings = attrgetter("next_siblings" if path["axis"] == "following" else "previous_siblings")

    def find(node: Any) -> list[Any]:
        start = ancestor(node) if path["up"] else [node]
        sibling = next(filter(fits, siblings(start[0])), None) if isinstance(start, list) and start else None
        return rest(sibling) if sibling is not None and passes(sibling) else []

    return find


def _css(css: str) -> Callable[[Node], list[Any]]:
    css = css.strip()
    if css in ("", ":scope"):
        return lambda node: [node]
    Element("p").matches(css)  # raises on bad syntax now rather than on the first row
    # As in parsel, the first step may match the row itself, and never something outside it.
    if FIRST_COMPOUND.fullmatch(css):
        return lambda node: [node, *node.select(css)] if node.matches(css) else node.select(css)
    scoped = ", ".join(map(_scoped, ALTERNATIVE.findall(css)))
    return lambda node: node.select(scoped if isinstance(node, Element) else css)


def _scoped(css: str) -> str:
    css = css.strip()
    first = FIRST_COMPOUND.match(css)
    return css if not first or css.startswith(":scope") else f"{first[0]}:is(:scope, :scope *){css[first.end() :]}"
