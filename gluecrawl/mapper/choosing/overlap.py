"""Tells whether two fields give the same value, so that no two columns take it."""

from gluecrawl.mapper.candidates import Field
from gluecrawl.mapper.language.shapes import shapes_of
from gluecrawl.mapper.language.words import squeezed
from gluecrawl.mapper.tallies import mean


def overlap(one: Field, other: Field) -> bool:
    """A piece of the other's value counts too."""
    if one is other or one.kind != other.kind:
        return one is other
    pairs = [(n, a, b) for n, (a, b) in enumerate(zip(one.values, other.values, strict=True)) if a and b][:12]

    return bool(pairs) and mean(_overlap_at(one, other, *pair) for pair in pairs) > 0.7


def disagree(one: Field, other: Field) -> bool:
    """Whether a person would see other values, and not the same ones spelled differently."""
    if one.elements and one.elements == other.elements and one.trait("attribute") != other.trait("attribute"):
        return min(one.share({"date", "ago"}), other.share({"date", "ago"})) < 0.8  # a date, and its form for machines
    pairs = [(a or "", b or "") for a, b in zip(one.values, other.values, strict=True) if a or b][:8]
    return bool(pairs) and mean(a != b and squeezed(a[:80]) != squeezed(b[:80]) for a, b in pairs) > 0.25


def _overlap_at(one: Field, other: Field, position: int, a: str, b: str) -> bool:
    if one.kind != "text" or not one.elements or not other.elements:
        return a == b and (one.kind != "text" or len(a) > 8)
    if one.locator.pattern and other.locator.pattern and a != b and min(len(a), len(b)) < 5:
        return False  # two parts of one text: the 1 of "1 comment" is not that of "March 1"
    is_telling = len(a) > 8 or (not one.locator.header and "money" in shapes_of(a))
    if a == b and is_telling and one.variety > 0:
        return True
    first, second = one.elements[position], other.elements[position]
    if first is None or second is None or (one.trait("bare") and other.trait("bare") and a != b):
        return False
    return (a in b or b in a) and (first is second or first in second.ancestors or second in first.ancestors)
