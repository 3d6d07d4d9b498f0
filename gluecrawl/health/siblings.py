"""Compares a column on some of a run's pages with the same column on the others. It needs no earlier run."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from gluecrawl.health import gaps, shapes, sources, units, values
from gluecrawl.health.findings import Cause, Finding, odds
from gluecrawl.health.profile import ALWAYS, ColumnProfile, Profile
from gluecrawl.health.turns import gives_reason
from gluecrawl.health.usual import Usual

if TYPE_CHECKING:
    from gluecrawl.extract.config import Column, Config

_MORE_TAIL = 0.25  # of the rows, that may lose a value from one run to the next
_OTHER_PERIOD = 4
_OFFER = re.compile(r"(?<![a-z])(?:old|was|original|discount|saving|badge)", re.I)  # sites list offers together

Oddity = tuple[Cause, str, ColumnProfile, str]  # with what tells it from others, the look, and a clause about it


def odd_cells(config: "Config", profile: Profile, history: Sequence[Profile]) -> Iterator[Finding]:
    from gluecrawl.extract.config import WHOLE_PAGE

    for column in config.columns:
        whole = profile.columns.get(column.name)
        if whole is None or not whole.looks:
            continue
        # Where a page is one record, it says nothing of how often a value is left out, or of what is usual.
        singly = column.source == "detail" or config.row_selector == WHOLE_PAGE
        grouped: dict[tuple[Cause, str], list[tuple[ColumnProfile, str]]] = {}
        earlier = [run.columns[column.name] for run in history if column.name in run.columns]
        oddities = *_gaps(column, whole, earlier, singly), *_values(column, profile, history, singly)
        for cause, detail, look, clause in oddities:
            grouped.setdefault((cause, detail), []).append((look, clause))
        if (turn := profile.turns.get(column.name)) and not grouped:
            grouped["other-values", ""] = [(ColumnProfile(turn.rows, url=turn.url), turn.remark)]
        if (lapse := profile.lapses.get(column.name)) and not grouped:
            grouped["empty-cells", ""] = [(ColumnProfile(lapse.rows, url=lapse.url), lapse.remark)]
        if not grouped and (thinned := gaps.thinned_details(column, whole, Usual(column, history))):
            look = next((look for look in whole.looks.values() if look.filled < look.cells), whole)
            grouped["empty-cells", ""] = [(ColumnProfile(whole.cells - whole.filled, url=look.url), thinned)]
        for (cause, detail), found in grouped.items():
            (look, clause), cells = found[0], sum(look.cells for look, _ in found)
            text = f"Column '{column.name}' {clause}. That is so on pages with {cells:,} of the {whole.cells:,} rows, "
            yield Finding(
                cause, f"{text}first {look.url}.", odds(cells, whole.cells), f"{column.name} {detail}".strip()
            )


def _gaps(column: "Column", whole: ColumnProfile, earlier: list[ColumnProfile], singly: bool) -> Iterator[Oddity]:
    sound = [look for name, look in whole.looks.items() if name.startswith("read")]
    cells, filled = sum(look.cells for look in sound), sum(look.filled for look in sound)
    read = filled - sum(look.unparsed for look in sound)
    is_tail = whole.cells - whole.filled + whole.unparsed <= whole.tail + whole.late
    is_excused = is_tail and _runs_out(whole, earlier)
    filled, read = (cells, cells) if is_tail else (filled, read)
    # A column that the first page lacks too was known to be optional when it was mapped.
    is_occasional = singly or not cells or (not whole.first[1] and column.fill < ALWAYS) or _OFFER.search(column.name)
    stand_in = (
        min(whole.stand_ins.values(), default=None) if column.source == "detail" else gaps.stand_in(column, whole)
    )
    for name, look in whole.looks.items():
        usual = filled if name.startswith("empty") else read  # "Sold out" elsewhere does not explain a blank
        is_optional = is_occasional or usual < ALWAYS * cells
        chance = ((cells - usual + 1) / (cells + 2)) ** (look.cells - look.filled + look.unparsed)
        is_unlikely = not (is_optional or is_excused or name.startswith("read")) and chance < gaps.UNLIKELY
        is_needed = not is_optional or (units.has_money(whole.units) and not is_occasional)
        if stand_in and "misplaced" in name and (is_needed or column.source == "detail"):
            yield "empty-cells", "", look, f"is empty where another element holds {stand_in!r}"
        elif 2 * look.unparsed > look.filled and (is_unlikely or (_is_garbled(look) and read > look.unparsed)):
            yield "unread-cells", "", look, f"has no {column.type}, but {look.unparsed_samples[0]!r}"
        elif is_unlikely and (name.startswith("empty") or read == cells >= 2 * look.cells):
            yield "empty-cells", "", look, "is empty, though other pages fill it"
        elif "doubled" in name and units.has_money(whole.units):
            amounts = max(look.unparsed_samples, key=shapes.has_several_prices)
            yield "unread-cells", "amounts", look, f"is empty where it is not clear which price {amounts!r} means"


def _runs_out(whole: ColumnProfile, earlier: list[ColumnProfile]) -> bool:
    """Sites put what is sold out or unpriced last. Such rows begin anywhere, and a fault begins with a page."""
    share = (whole.tail + whole.late) / whole.cells
    usual = max((run.tail / run.cells for run in earlier), default=0.0)
    if whole.late:  # one night in so many, they do begin with a page
        return usual > 0 and share <= 2 * usual + whole.first[0] / whole.cells
    return not earlier or share <= 2 * usual + _MORE_TAIL or gives_reason(whole)


def _is_garbled(look: ColumnProfile) -> bool:
    """Digits that cannot be read are another way to write the value, and no "Sold out"."""
    return look.unparsed > 1 and all(any(map(str.isdigit, text)) for text in look.unparsed_samples)


def _values(column: "Column", profile: Profile, history: Sequence[Profile], singly: bool) -> Iterator[Oddity]:
    whole = profile.columns[column.name]
    looks = [look for look in whole.looks.values() if look.values]
    if not looks:
        return
    first, usual = looks[0], Usual(column, history)
    known = usual.units if usual.runs and usual.units else [*usual.units, *first.units]
    if len(whole.decimals) > 1 and whole.ambiguous and not (column.format and column.format.decimal):
        yield "other-values", "decimals", first, "has both a decimal point and a decimal comma"
    said = {*units.terms_in(column.samples), *(term for run in usual.runs for term in run.terms)}
    for term in (term for term, always in whole.terms.items() if always and term not in said):
        if usual.runs and len(first.values) > 2 and not usual.has_values_of(first):
            yield "other-unit", term, first, f"has other amounts, and now says {term!r} of each"
    if moved := next(sources.out_of_place(column, whole, history), None):
        yield "other-values", "place", first, moved
    if singly:
        yield from _of_single_pages(column, whole, usual)
    sibling = Usual(column, history, first)
    for look in looks:
        if new := units.foreign(look.units, known):
            yield "other-unit", new[0], look, f"is in {new[0]}, where it was in {', '.join(known)}"
        elif look is not first:
            clauses = [*sources.struck(column, look, sibling), *(() if singly else _unlike(look, sibling, profile))]
            clauses += () if singly else sources.slipped(look, first, whole)
            if clauses:
                yield "other-values", "", look, clauses[0]


def _of_single_pages(column: "Column", whole: ColumnProfile, usual: Usual) -> Iterator[Oddity]:
    """A page that is one record has no other rows to hold its value against."""
    looks, earlier = [look for look in whole.looks.values() if look.values], usual.runs or [*whole.looks.values()][:1]
    was_whole = bool(usual.runs) and shapes.is_prose(usual.values) and not any(run.rivalled for run in usual.runs)
    for look in looks:
        rates = [unit for unit in look.units if unit[0] == "/" and unit not in (*usual.units, *looks[0].units)]
        if look.withheld and not any(run.withheld for run in earlier):
            yield "other-values", "withheld", look, f"has {look.withheld[0]!r} in place of its text"
        elif look.rivalled and was_whole:
            yield "other-values", "split", look, "may go on in a second element, which is not read"
        elif rates and column.type == "number" and max(look.values) * _OTHER_PERIOD < min(usual.values, default=0):
            yield "other-unit", rates[0], look, f"is in {rates[0]}, and far below its other values"


def _unlike(look: ColumnProfile, sibling: Usual, profile: Profile) -> Iterator[str]:
    yield from sources.rivalled(look, sibling)
    first = sibling.runs[0]
    if min(len(look.values), len(first.values)) < 3:
        return
    if len(first.units) == 1 and units.replaced(look.units, first.units):
        yield f"holds {'numbers of ' + look.units[0] if look.units else 'plain numbers'}, where it had {first.units[0]}"
    yield from values.of_another_sort(look.values, sibling.values)
    for name in look.echoes:  # a date of change may well be the date of writing, but then on the first page too
        if not shapes.overlap(first.values, profile.columns[name].first_look.values):
            yield f"holds the same as column '{name}'"
    if len(look.values) >= 5 and len(set(look.values)) == 1 and shapes.are_names(sibling.values):
        yield f"holds {look.values[0]!r} in every row"
    # A sorted listing's numbers grow from page to page, but do not lose their decimals as they do so.
    is_whole = [float not in map(type, numbers) for numbers in (look.values, first.values)]
    if is_whole[0] != is_whole[1] and 30 <= (factor := shapes.scale_change(look.values, first.values)) <= 300:
        yield f"holds numbers of another size, by a factor of {factor:.0f}"
    for name, other in profile.columns.items():
        theirs = next((each for each in other.looks.values() if each.url == look.url), None)
        if (
            theirs
            and theirs is not look
            and values.crossed(look.values, sibling.values, theirs.values, other.first_look.values)
        ):
            yield f"holds what column '{name}' holds on other pages"
