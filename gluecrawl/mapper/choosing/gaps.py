"""Fills the gaps of a chosen field from a rival that has the value in the other records."""

from dataclasses import replace

from msgspec import structs

from gluecrawl.mapper.candidates import Field, RecordSet
from gluecrawl.mapper.choosing.choice import Pick
from gluecrawl.mapper.goal.ask import Ask


def fill_gaps(records: RecordSet, ask: Ask, pick: Pick, rivals: list[Field]) -> None:
    """Records styled differently (a lead story, an item on sale) hold the value in a place of their own."""
    field = pick.field
    if field.locator.fallback or not field.filled:
        return
    for other in (rival for rival in rivals if rival.filled and not rival.locator.fallback):
        is_sale = field.trait("higher") and other.trait("lower") and other.fill < 1 and not other.trait("part")
        complements = not any(a and b for a, b in zip(field.values, other.values, strict=True))
        is_as_clean = not other.trait("part") and other.trait("composite") <= field.trait("composite")
        replaces_higher = field.trait("lower") and other.trait("higher") and other.fill > field.fill
        # "Sale price" labels only what is on sale, where the other field has every price.
        extends = ask.words == ("price",) and other.fill > field.fill and other.share({"money"}) == 1
        extends &= not any(map(other.trait, ("struck", "mixed", "higher")))
        is_wider = all(a == b for a, b in zip(field.values, other.values, strict=True) if a)
        extends &= is_wider
        # The pictures at the top of a page often lack the "lazy" class.
        extends |= field.kind == "image" and other.fill > field.fill > 0.5 and is_wider
        if is_sale or replaces_higher or extends or (complements and is_as_clean):
            first, second = (other, field) if is_sale else (field, other)
            locator = structs.replace(first.locator, fallback=second.locator)
            elements = [a or b for a, b in zip(first.elements, second.elements, strict=False)]
            pick.field = replace(field, locator=locator, values=records.read(locator), elements=elements, plural=None)
            return
