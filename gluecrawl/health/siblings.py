"""Compares a column on some of a run's pages with the same column on the others. It needs no earlier run."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from gluecrawl.health import gaps, shapes, sources, units, values
from gluecrawl.health.findings import Cause, Finding, odds
from gluecrawl.health.profile import ALWAYS, ColumnProfile, Profile
from gluecrawl.health.usual import Usual

if TYPE_CHECKING:
    from gluecrawl.extract.config import Column, Config

Oddity = tuple[Cause, str, ColumnProfile, str]  # with what tells it from others, the look, and a clause about it


def odd_cells(config: "Config", profile: Profile, history: Sequence[Profile]) -> Iterator[Finding]:
    for column in config.columns:
        whole = profile.columns.get(column.name)
        if whole is None or not whole.looks:
            continue
        grouped: dict[tuple[Cause, str], list[tuple[ColumnProfile, str]]] = {}
        for cause, detail, look, clause in (*_gaps(column, whole), *_values(column, profile, history)):
            grouped.setdefault((cause, detail), []).append((look, clause))
        for (cause, detail), found in grouped.items():
            (look, clause), cells = found[0], sum(look.cells for look, _ in found)
            text = f"Column '{column.name}' {clause}. That is so on pages with {cells:,} of the {whole.cells:,} rows, "
            yield Finding(
                cause, f"{text}first {look.url}.", odds(cells, whole.cells), f"{column.name} {detail}".strip()
            )


def _gaps(column: "Column", whole: ColumnProfile) -> Iterator[Oddity]:
    if column.source == "detail":  # one page says nothing of how often a value is left out
        for name, look in whole.looks.items():
            if "misplaced" in name and whole.stand_ins:
                yield "empty-cells", "", look, f"is empty, though the page has {min(whole.stand_ins.values())!r}"
            elif name.startswith("unread") and _is_garbled(look) and whole.filled > 2 * whole.unparsed > 2:
                yield "unread-cells", "", look, f"has no {column.type}, but {look.unparsed_samples[0]!r}"
        return
    sound = [look for name, look in whole.looks.items() if name.startswith("read")]
    cells, read = sum(look.cells for look in sound), sum(look.filled - look.unparsed for look in sound)
    if not cells or read < ALWAYS * cells:
        return
    chance = (cells - read + 1) / (cells + 2)  # of a gap, in any one row
    stand_in = gaps.stand_in(column, whole)
    for name, look in whole.looks.items():
        lacking = look.cells - look.filled + look.unparsed
        if stand_in and "misplaced" in name:
            yield "empty-cells", "", look, f"is empty in rows that hold {stand_in!r} in another element"
        elif not name.startswith("read") and (chance**lacking < gaps.UNLIKELY or _is_garbled(look)):
            if look.unparsed:
                yield "unread-cells", "", look, f"has no {column.type}, but {look.unparsed_samples[0]!r}"
            else:
                yield "empty-cells", "", look, "is empty, though other pages fill it"


def _is_garbled(look: ColumnProfile) -> bool:
    """Digits that cannot be read are another way to write the value, and no "Sold out"."""
    return look.unparsed > 1 and all(any(map(str.isdigit, text)) for text in look.unparsed_samples)


def _values(column: "Column", profile: Profile, history: Sequence[Profile]) -> Iterator[Oddity]:
    whole = profile.columns[column.name]
    looks = [look for look in whole.looks.values() if look.values]
    if not looks:
        return
    first, usual = looks[0], Usual(column, history)
    known = usual.units if usual.runs and usual.units else [*usual.units, *first.units]
    if len(whole.decimals) > 1 and whole.ambiguous and not (column.format and column.format.decimal):
        yield "other-values", "decimals", first, "has both a decimal point and a decimal comma"
    sibling = Usual(column, history, first)
    for look in looks:
        if new := units.foreign(look.units, known):
            yield "other-unit", new[0], look, f"is in {new[0]}, where it was in {', '.join(known)}"
        elif look is not first and (clause := next(_unlike(column, look, sibling, profile), None)):
            yield "other-values", "", look, clause


def _unlike(column: "Column", look: ColumnProfile, sibling: Usual, profile: Profile) -> Iterator[str]:
    yield from sources.struck(column, look, sibling)
    if column.source == "detail" or len(look.values) < 2:
        return
    first = sibling.runs[0]
    yield from sources.rivalled(look, sibling)
    if len(look.values) > 2 and len(first.units) == 1 and units.replaced(look.units, first.units):
        yield f"holds {'numbers of ' + look.units[0] if look.units else 'plain numbers'}, where it had {first.units[0]}"
    yield from values.of_another_sort(look.values, sibling.values)
    if len(look.values) >= 5 and len(set(look.values)) == 1 and shapes.are_names(sibling.values):
        yield f"holds {look.values[0]!r} in every row"
    # A sorted listing's numbers grow from page to page, but do not lose their decimals as they do so.
    is_whole = [float not in map(type, numbers) for numbers in (look.values, first.values)]
    if is_whole[0] != is_whole[1] and 50 <= (factor := shapes.scale_change(look.values, first.values)) <= 200:
        yield f"holds numbers of another size, by a factor of {factor:.0f}"
    for name, other in profile.columns.items():
        theirs = next((each for each in other.looks.values() if each.url == look.url), None)
        if (
            theirs
            and theirs is not look
            and values.crossed(look.values, sibling.values, theirs.values, other.first_look.values)
        ):
            yield f"holds what column '{name}' holds on other pages"
