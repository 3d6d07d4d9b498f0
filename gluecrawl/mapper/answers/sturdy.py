"""Finds, for what an answer points at, the selector that is least likely to break."""

import re
from collections.abc import Iterator
from functools import reduce
from itertools import islice
from typing import Any

from msgspec.structs import replace

from gluecrawl.extract.cells import CELL_STEP, Locator
from gluecrawl.extract.selectors import element_behind, is_xpath
from gluecrawl.mapper.answers.forms import AnswerError
from gluecrawl.mapper.answers.written import admitted
from gluecrawl.mapper.candidates import Field
from gluecrawl.mapper.markup import Step, class_cost
from gluecrawl.mapper.views.lines import NOISE
from gluecrawl.mapper.views.skeleton import Skeleton
from gluecrawl.mapper.views.tree import Node

LINE = re.compile(r"\s*(\d{1,6})\s*(\*)?\s*(?:@([A-Za-z][\w-]*))?\s*")
POSITION = re.compile(r"nth-|first-|last-|\[\d+\]")
NEAREST = re.compile(r"-sibling::[^/]*")
UNREAD = "script, style, input, textarea"  # code, and the tokens of a session
MOST_RECORDS = 200
TELLING = 8  # characters: two places with a shorter value may agree by chance
MOST_ANCHORS, LONGEST_TAIL = 10, 5
UNNAMED = 1.5  # the cost of a bare tag
NOT_ALONE = 2.0  # added where the value is only the first of several matches


def locate(at: str, skeleton: Skeleton) -> tuple[Locator, bool]:
    """The locator for a line of the skeleton or a written selector, and whether all its matches are meant."""
    lines = [LINE.fullmatch(each) for each in at.split("|")]
    if not all(lines):
        return _written(at, skeleton), False
    locators = [_of_line(line, skeleton) for line in lines if line]
    several = any(line and line[2] for line in lines)
    if skeleton.is_page and not several:  # here the alternatives are spares, for pages that were not seen
        return _in_turn([_steadier(each, skeleton) for each in locators]), several
    return (_in_turn(locators) if several else _steadier(_in_turn(locators), skeleton)), several


def with_spare(locator: Locator, skeleton: Skeleton) -> Locator:
    """On a record's own page, another place that holds the same values stands by for pages that differ."""
    if not skeleton.is_page or locator.join is not None or skeleton.rows.data is not None:
        return locator
    values = skeleton.proposed.read(locator)
    if not all(value and len(value) >= TELLING for value in values):
        return locator
    twins = (found.locator for found in skeleton.proposed.fields if found.values == values)
    return _in_turn([locator, *islice((twin for twin in twins if not _is_brittle(replace(twin, fallback=None))), 1)])


def _in_turn(locators: list[Locator]) -> Locator:
    """Each is tried where those before it find nothing."""
    links: list[Locator] = []
    for each in locators:
        rest: Locator | None = each
        while rest is not None:
            if (own := replace(rest, fallback=None)) not in links:
                links.append(own)
            rest = rest.fallback
    return reduce(lambda later, earlier: replace(earlier, fallback=later), reversed(links))


def _written(at: str, skeleton: Skeleton) -> Locator:
    if skeleton.rows.data is not None:
        return Locator(selector=admitted(at, in_json=True))
    if not is_xpath(at):  # an attribute may be written as it is after a line's number
        at = re.sub(r"(?<=[\w\])])@([\w-]+)\s*$", r"::attr(\1)", at)
    selector = re.sub(r"\s*(?:::text|//text\(\))$", "", admitted(at))  # the text that a visitor sees is meant
    if is_xpath(selector) and not skeleton.is_page:
        selector = re.sub(r"(^|\|\s*|^\()//", r"\1.//", selector)
    locator = Locator(selector=selector)
    elements = [element_behind(match) for row in _matches(locator, skeleton) for match in row[:5]]
    names = [name for e in elements if e is not None and e.tag == "meta" and (name := e.attr("name"))]
    attribute = re.findall(r"(?:::attr\(|@)([\w-]+)\)?$", selector)
    if any(e is not None and e.matches(UNREAD) for e in elements) or any(map(NOISE.search, (*names, *attribute))):
        raise AnswerError(f"{at!r} reads a script, a form's field or a token, which are not values of a record.")
    return _steadier(locator, skeleton)


def _of_line(line: re.Match[str], skeleton: Skeleton) -> Locator:
    try:
        found = skeleton[int(line[1])]
    except KeyError:
        raise AnswerError(f"The skeleton has no line {line[1]}.") from None
    if isinstance(found, Field):
        return replace(found.plural if line[2] and found.plural else found.locator)
    locator = _shortest(found, skeleton, bool(line[2]))
    if not line[3]:
        return locator
    if NOISE.search(line[3]) or "text()" in found.role.like.xpath[:6]:
        raise AnswerError(f"Line {line[1]} has no attribute {line[3]} to read.")
    selector = locator.selector or ""
    return replace(locator, selector=f"{selector}/@{line[3]}" if is_xpath(selector) else f"{selector}::attr({line[3]})")


def _shortest(node: Node, skeleton: Skeleton, several: bool) -> Locator:
    """The cheapest selector that finds what the node's whole path does."""
    path = node.path
    steps = [each.role.step for each in path]
    if several and path:
        repeated = [n for n, each in enumerate(path) if each.role.position or each.role.like != each.role.step][-1:]
        steps = [each.role.like if n in repeated else each.role.step for n, each in enumerate(path)]
    header = path[0].role.header if path else None
    root = [Step("body", "body", 0.0)] * skeleton.is_page
    whole = Locator(selector=_joined([], [*root, *steps]), header=header)
    wanted = _matches(whole, skeleton)
    best, least = whole, _cost(steps) + 1.0
    labels = [each.role.step.xpath for each in path if each.role.label and each.role.step in steps][-1:]
    for cost, selector in sorted(_shortcuts(steps, bool(header)), key=lambda pair: pair[0]):
        if cost >= least:
            break
        keeps_label = all(label in selector for label in labels)
        if not keeps_label and skeleton.is_page:  # too few samples to show that it can do without
            continue
        found = _matches(locator := Locator(selector=selector, header=header), skeleton)
        if found != wanted and not (skeleton.is_page and cost < 2 * UNNAMED and _is_wider(found, wanted)):
            is_first = keeps_label and not several and [row[:1] for row in found] == [row[:1] for row in wanted]
            cost = cost + NOT_ALONE if is_first else least
        if cost < least:
            best, least = locator, cost
    return best


def _is_wider(found: list[list[Any]], wanted: list[list[Any]]) -> bool:
    """Pages differ in their boxes, so a value with a name of its own may be on more of them than its path is."""
    return all(own == other or (len(own) == 1 and not other) for own, other in zip(found, wanted, strict=True))


def _shortcuts(steps: list[Step], in_cell: bool) -> Iterator[tuple[float, str]]:
    """The path's last steps, alone or under one earlier step. In a table, that is the cell."""
    for start in range(len(steps) - 1, max(len(steps) - LONGEST_TAIL, int(in_cell)) - 1, -1):
        tail = steps[start:]
        if in_cell:
            yield _cost([steps[0], *tail]), _joined([tail], steps[:1])
            continue
        yield _cost(tail) + NOT_ALONE * (tail[0].cost >= UNNAMED and tail[0].css != "h1"), _joined([tail], [])
        for anchor in steps[max(start - MOST_ANCHORS, 0) : start]:
            yield _cost([anchor, *tail]), _joined([[anchor], tail], [])


def _cost(steps: list[Step]) -> float:
    return sum(step.cost for step in steps)


def _joined(anywhere: list[list[Step]], children: list[Step]) -> str:
    """A selector that goes down the children from the record, then to each run of steps at any depth."""
    if all(step.css for run in (*anywhere, children) for step in run):
        start = [" > ".join([":scope", *(step.css for step in children)])] * (bool(children) or not anywhere)
        return " ".join([*start, *(" > ".join(step.css for step in run) for run in anywhere)])
    runs = ["/".join(step.xpath for step in run) for run in anywhere]
    return "//".join(["/".join([".", *(step.xpath for step in children)]), *runs])


def _steadier(locator: Locator, skeleton: Skeleton) -> Locator:
    """In place of a position or a generated class, a proposed selector that reads the same elements by their names."""
    if skeleton.rows.data is not None or locator.data or locator.counterpart or not _is_brittle(locator):
        return locator
    values, places = _texts(locator, skeleton), _places(locator, skeleton)
    sample = skeleton.proposed.read(locator)
    for found in sorted(skeleton.proposed.fields, key=lambda found: found.cost):
        other = found.locator
        if found.values == sample and not (other.pattern or other.data or _is_brittle(other)):
            is_same_place = locator.fallback or _places(other, skeleton) == places
            if is_same_place and _texts(other, skeleton) == values and found.trait("several") < 0.5:
                return replace(other)
    return locator


def _is_brittle(locator: Locator) -> bool:
    selector = locator.selector or ""
    return bool(locator.fallback) or is_brittle(CELL_STEP.sub("", selector, 1) if locator.header else selector)


def is_brittle(selector: str) -> bool:
    """Whether it leans on a position or a generated class. The sibling right after a label is no position."""
    classes = re.findall(r'(?:\.|" )([^\W\d][\w-]*)', selector)
    return bool(POSITION.search(NEAREST.sub("", selector))) or any(class_cost(name) > 5 for name in classes)


def _matches(locator: Locator, skeleton: Skeleton) -> list[list[Any]]:
    return [row for o, records in skeleton.records for row in o.reader.matches(locator, records[:MOST_RECORDS])]


def _texts(locator: Locator, skeleton: Skeleton) -> list[Any]:
    return [text for o, records in skeleton.records for text in o.reader.texts(locator, records[:MOST_RECORDS])]


def _places(locator: Locator, skeleton: Skeleton) -> list[Any]:
    return [element_behind(row[0]) if row else None for row in _matches(locator, skeleton)]
