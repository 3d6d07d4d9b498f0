"""Cells whose values are of another sort than they were, or are another column's."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from gluecrawl.health import shapes, units
from gluecrawl.health.profile import FIRST_VALUES, ColumnProfile, Profile
from gluecrawl.health.usual import Usual

if TYPE_CHECKING:
    from gluecrawl.extract.config import Column

Values = Sequence[Any]


def changed(column: "Column", now: ColumnProfile, usual: Usual) -> Iterator[str]:
    values, before = now.values, usual.values
    if not values or not before or (not usual.runs and shapes.overlap(before, values) >= 0.5):
        return
    yield from of_another_sort(values, before, by_samples=not usual.runs)
    if column.type == "date" and len(set(values)) > 2:
        turned = [f"{day[:5]}{day[8:10]}-{day[5:7]}{day[10:]}" for day in values]
        if shapes.overlap(turned, before) >= shapes.overlap(values, before) + 0.5:
            yield "now has day and month the other way round"
    if usual.runs and not any(str(old).endswith(shapes.ELLIPSES) for old in before):
        cut = [value for value in values if any(shapes.is_cut_short(value, old) for old in before)]
        if len(cut) > 1:
            yield f"now holds only the start of its values, such as {cut[0]!r}"
    enough = 3 if set(map(shapes.kind, before)) == {"words"} and shapes.variety(before[:FIRST_VALUES]) == 1 else 5
    if min(len(values), len(set(before))) >= enough and len(set(values)) == 1 and shapes.variety(before[:30]) > 0.7:
        yield f"now holds {values[0]!r} in every row"
    if (factor := shapes.scale_change(values, before)) >= 50 and usual.runs:
        yield f"now holds numbers of another size, by a factor of {factor:.0f}"


def of_another_sort(values: Values, before: Values, by_samples: bool = False) -> Iterator[str]:
    kinds, known = Counter(map(shapes.kind, values)), Counter(map(shapes.kind, before))
    # "3 days ago" and "2024-03-05" are two ways to say when.
    times = "dates" in {*kinds, *known} and all(re.search(r"\d|day|now|ago", str(v), re.I) for v in (*values, *before))
    allowed = {*known, *(("dates", "words") if times and known.keys() <= {"dates", "words"} else ())}
    strange = [value for value in values if shapes.kind(value) not in allowed]
    if len(strange) >= max(0.6 * len(values), min(2, len(before))) and (len(known) == 1 or len(before) >= 10):
        yield f"now holds {shapes.kind(strange[0])}, such as {strange[0]!r}, where it held {known.most_common(1)[0][0]}"
    elif set(known) == {"prices"} and kinds["several prices"] > 0.15 * len(values) and not by_samples:
        yield "now holds several prices in a cell, where there was one"


def in_another_unit(column: "Column", now: ColumnProfile, usual: Usual) -> Iterator[str]:
    """From the first page on. A change to later pages alone is found among the siblings."""
    first = now.first_look
    if not units.replaced(first.units, usual.units) or not first.values:
        return
    has_lost_currency = not now.units and usual.runs and all(units.has_money(run.units) for run in usual.runs)
    if new := units.foreign(first.units, usual.units):
        yield f"is now in {new[0]}, where it was in {usual.units[0]}"
    elif has_lost_currency and not usual.has_values_of(now) and now.selector == usual.runs[0].selector:
        yield f"now holds plain numbers, where it held amounts in {usual.units[0]}"


def swapped(name: str, profile: Profile, usual: dict[str, Usual]) -> Iterator[str]:
    now, before = profile.columns[name].values, usual[name].values
    for other_name, other in usual.items():
        if other_name != name and crossed(now, before, profile.columns[other_name].values, other.values):
            yield f"now holds what column '{other_name}' held"


def crossed(now: Values, before: Values, theirs: Values, theirs_before: Values) -> bool:
    """Whether a column has changed places with another."""
    if min(len(now), len(before), len(theirs_before)) < 3:
        return False
    taken, given = (
        _gain(shapes.overlap, now, before, theirs_before),
        _gain(shapes.overlap, theirs, theirs_before, before),
    )
    is_telling = len(set(now)) > 2 or (taken == 1 and shapes.are_names(before))
    left = is_telling and shapes.overlap(theirs, theirs_before) < 0.5
    # With new rows, all that shows is that each of the two columns now looks like the other did.
    alike = min(
        _gain(shapes.likeness, now, before, theirs_before), _gain(shapes.likeness, theirs, theirs_before, before)
    )
    return (taken >= 0.5 and (left or given >= 0.5)) or alike > 0.25


def _gain(measure: Callable[[Values, Values], float], values: Values, own: Values, other: Values) -> float:
    return measure(values, other) - measure(values, own)
