"""Many selectors find the same values. They become one field, with the sturdiest selector and the evidence of all."""

import re
from dataclasses import replace
from typing import Any

from msgspec import structs

from gluecrawl.mapper.candidates import Field
from gluecrawl.mapper.tallies import strongest

# A merged field has one of these only if each of its sources has it.
FLAWS = (
    "mixed",
    "restyled",
    "composite",
    "hidden",
    "attribute",
    "part",
    "fragment",
    "aside",
    "shared",
    "button",
    "several",
    "uneven",
    "elsewhere",
    "positional",
)
ORIGINS = ("in json-ld", "in state", "in meta", "shown")  # where on a record's own page a value is


def merge_equal(fields: list[Field]) -> list[Field]:
    alike: dict[tuple[Any, ...], list[Field]] = {}
    for found in fields:
        if found.filled or found.locator.header:
            # Equal constants or small numbers in different places are a coincidence, not one field.
            telling = len(set(found.filled)) > 2 or (found.length > 6 and found.variety > 0)
            alike.setdefault((found.kind, None if telling else found.trait("place"), *found.values), []).append(found)
    return [_merged(group) for group in alike.values()]


def _merged(group: list[Field]) -> Field:
    if len(group) == 1:
        return group[0]
    sources = tuple(sorted(group, key=_frailty))
    best = sources[0]
    traits = strongest(*(found.traits for found in group))
    for name in traits.keys() & FLAWS:
        traits[name] = min(found.trait(name) for found in group if name != "composite" or name in found.traits)
    # A pattern can reach into another record's card from outside it.
    if wholes := [found for found in group if not found.locator.pattern]:
        traits["elsewhere"] = min(found.trait("elsewhere") for found in wholes)
    traits |= {"place": best.trait("place"), "bare": best.trait("bare")}
    plural = min(
        (found for found in group if found.plural and found.cost < best.cost + 4),
        key=lambda found: found.cost,
        default=best,
    ).plural
    if best.kind == "link":
        traits["repeated"] = len({found.trait("place") for found in group}) > 1
    labels, hints = strongest(*(found.labels for found in group)), strongest(*(found.hints for found in group))
    traits["sources"] = len({(_origin(found), found.trait("place")) for found in group})
    locator = best.locator
    if len(best.values) == len({*best.filled}) < 4 and not locator.fallback and (spare := _spare(best, group)):
        locator = structs.replace(locator, fallback=spare.locator)
    return replace(best, locator=locator, labels=labels, hints=hints, traits=traits, plural=plural, sources=sources)


def _frailty(field: Field) -> float:
    """Every record has the link in its heading, but only a long one has "Read more"."""
    in_heading = field.trait("heading") * (field.kind == "link")
    # Of several matches, a path of bare tags takes whichever comes first. A name tells them apart.
    is_blind = field.trait("several") * (not re.search(r"[.#\[]", field.locator.selector or ""))
    return field.cost + 3 * is_blind + 4 * sum(map(field.trait, FLAWS)) - 3 * field.trait("several") - 2.5 * in_heading


def _origin(field: Field) -> str:
    return next((name for name in ORIGINS if field.trait(name)), "")


def _spare(best: Field, group: list[Field]) -> Field | None:
    """The same value, under a name of the same meaning, from another part of the page: for where `best` is absent."""
    meant = {key for key, firmness in best.firm_meanings.items() if firmness > 0.6}
    spares = [
        other
        for other in group
        if _origin(other) not in ("", _origin(best))
        and other.cost < 5
        and not any(map(other.trait, ("positional", "elsewhere", "aside", "several", "part")))
        and (
            any(other.firm_meanings.get(key, 0) > 0.6 for key in meant)
            or ("title" in meant and other.trait("heading") == 1)
        )
    ]
    return min(spares, key=lambda other: other.cost, default=None)
