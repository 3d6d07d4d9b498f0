"""Finds values that only their place tells apart, where a record that lacks one moves its neighbour into that place."""

import re
from collections import defaultdict

from turbohtml import Element

from gluecrawl.mapper.candidates import Field
from gluecrawl.mapper.fields.parts import BULLETS
from gluecrawl.mapper.language.shapes import shapes_of
from gluecrawl.mapper.language.vocabulary import concepts, holds_value
from gluecrawl.mapper.markup import children
from gluecrawl.mapper.tallies import mean

SHAPES = frozenset({"money", "date", "ago", "phone", "email", "distance", "area"})
CONCEPTS = ("location", "job_type", "fuel", "transmission")
RARELY, MOSTLY = 0.1, 0.6


def mark_shifts(texts: list[Field]) -> None:
    """Sorts the records by how many facts stand in line, and compares the kinds of value that the field has in each."""
    for field in texts:
        if field.length > 60 or field.locator.header or (field.locator.pattern and not field.trait("listed")):
            continue
        lines: dict[int, list[str]] = defaultdict(list)
        for element, value in zip(field.elements, field.values, strict=False):
            if element is not None and value:
                lines[_facts_in_line(element, field)].append(value)
        if len(lines) > 1 and not field.trait("bare"):
            usual, *others = sorted(([_kinds(value) for value in line] for line in lines.values()), key=len)[::-1]
            field.traits["shifts"] = any(_differ(usual, other) for other in others)


def _facts_in_line(element: Element, field: Field) -> int:
    if field.trait("listed"):
        return sum(map(element.text.count, BULLETS))
    kin = children(element.parent) if isinstance(element.parent, Element) else []
    return sum(other.tag == element.tag and other.attr("class") == element.attr("class") for other in kin[:20])


def _kinds(value: str) -> frozenset[str]:
    shapes = shapes_of(value) & SHAPES
    is_worded = "money" in shapes and bool(re.search(r"[a-z]{3}", value))  # "Save $5" is not of a kind with "$20"
    typical = {key for key in CONCEPTS if holds_value(concepts()[key], value)}
    return (frozenset({"worded"}) if is_worded else shapes) | typical


def _differ(usual: list[frozenset[str]], other: list[frozenset[str]]) -> bool:
    shares = ([mean(kind in own for own in line) for line in (usual, other)] for kind in set().union(*usual, *other))
    return len(usual) > 2 and len(other) > 1 and any(min(pair) < RARELY and max(pair) > MOSTLY for pair in shares)
