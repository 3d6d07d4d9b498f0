"""Ways to a clicked element that the skeleton lacks: by its own names, from the end, or outside the record."""

from collections.abc import Collection, Iterator, Sequence
from itertools import islice

from turbohtml import Element

from gluecrawl.extract.cells import Locator
from gluecrawl.mapper.clicks.samples import Click
from gluecrawl.mapper.markup import named_steps, sturdy_step

MOST_LINES = 4  # that follow a record's first
MOST_BOXES = 4  # between a record and its heading, or a name and the value
MOST_NAMES = 4


def by_names(path: Sequence[Element]) -> Iterator[Locator]:
    """Where the skeleton takes it for one with its like in other rows, as a struck price with a plain one."""
    for start in range(max(len(path) - MOST_BOXES, 0), len(path)):
        below = "".join(f" > {sturdy_step(element).css}" for element in path[start + 1 :])
        yield from (Locator(selector=step.css + below) for step in named_steps(path[start])[:MOST_NAMES])


def from_the_end(path: Sequence[Element]) -> Iterator[Locator]:
    """`path` leads from below the record to the element. Of "city, state, country", the state may be left out."""
    for turned, element in enumerate(path):
        like = _like(element)
        if like[1:]:
            after = len(like) - 1 - like.index(element)
            last = f"{sturdy_step(element).xpath}[last(){f' - {after}' * bool(after)}]"
            yield Locator(selector="/".join([".", *_steps(path[:turned]), last, *_steps(path[turned + 1 :])]))


def beside(click: Click, records: Collection[Element]) -> Iterator[Locator]:
    """For a value in a further line of a record, or in the heading over some records."""
    levels: dict[Element, int] = {}  # how far each box is above the first record in it
    for record in records:
        for level, box in enumerate([record, *islice(record.ancestors, MOST_BOXES)]):
            if isinstance(box, Element):
                levels.setdefault(box, level)
    path = click.path
    for depth, top in enumerate(path):
        if top in levels:
            return
        own, down = sturdy_step(top).xpath, _steps(path[:depth][::-1])
        before = islice((each for each in top.previous_siblings if isinstance(each, Element)), MOST_LINES)
        for gap, box in islice(((gap, box) for gap, box in enumerate(before) if box in levels), 1):
            way = ["following-sibling::*[1]"] * gap + [f"following-sibling::*[1][self::{own}]"]
            yield Locator(selector="/".join([".."] * levels[box] + way + down))
        for box in islice((each for each in top.next_siblings if isinstance(each, Element) and each in levels), 1):
            is_like_a_record = box.matches(sturdy_step(top).css) and depth > 0
            test = f"{own}[.//{sturdy_step(click.element).xpath}]" if is_like_a_record else own
            yield Locator(selector="/".join([".."] * levels[box] + [f"preceding-sibling::{test}[1]", *down]))


def _like(element: Element) -> list[Element]:
    parent = element.parent
    return parent.select(f":scope > {sturdy_step(element).css}") if isinstance(parent, Element) else [element]


def _steps(path: Sequence[Element]) -> list[str]:
    return [
        f"{sturdy_step(element).xpath}[{like.index(element) + 1}]" if like[1:] else sturdy_step(element).xpath
        for element, like in zip(path, map(_like, path), strict=True)
    ]
