"""Picks a reading for each column among changed records, or refuses where none is clearly right."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from statistics import fmean

from msgspec import structs

from gluecrawl.errors import MappingError
from gluecrawl.extract.config import Column
from gluecrawl.extract.values import converter
from gluecrawl.health import shapes
from gluecrawl.mapper.choosing.evidence import ACCEPTED, SURE
from gluecrawl.mapper.heal.known import ADVICE, USUALLY_FILLED
from gluecrawl.mapper.heal.matches import AGREES, Evidence, Match, are_names
from gluecrawl.mapper.heal.readings import locator_of, read

ALIKE = 0.55
CLEAR_LEAD = 0.15


def find_columns(
    columns: Sequence[Column], evidence: Evidence, trusted: Collection[str], suspects: Collection[str]
) -> dict[str, Column]:
    ranked = {c.name: evidence.matches(c, c.name in trusted, c.name in suspects) for c in columns}
    chosen: dict[str, Match] = {}
    # The surest first: what they take is no rival to the others.
    for column in sorted(columns, key=lambda c: -max((m.score for m in ranked[c.name]), default=0)):
        free = [m for m in ranked[column.name] if m.proven or not any(map(m.is_same, chosen.values()))]
        if match := _mended(free, evidence) or _decide(column, free, evidence):
            chosen[column.name] = _with_gaps_filled(match, free, evidence)
    return {c.name: chosen[c.name].reading.column if c.name in chosen else c for c in columns}


def _mended(matches: list[Match], evidence: Evidence) -> Match | None:
    """The old selector with a second one for its gaps, where only the two together give every known value."""
    old = next((match for match in matches if match.reading.field is None and not match.outbid), None)
    if old is None or not any(evidence.rows) or matches[0].signs["trusted"] or matches[0].signs["agreement"] == 1:
        return None
    both = _with_gaps_filled(old, [match for match in matches if not match.outbid], evidence)
    return both if both.signs["agreement"] == 1 else None


def _decide(column: Column, matches: list[Match], evidence: Evidence) -> Match | None:
    """None leaves a column as it is: one that is optional, and has no value here to be found by."""
    best = matches[0] if matches else None
    if not evidence.known.values(column):
        return None
    if best and best.signs["trusted"]:
        return best
    if best and best.outbid:
        # Yesterday's price may be today's old one, or the lower price after it may be for members only.
        raise MappingError(f"Two prices stand where column '{column.name}' was. Pick one with --example.")
    if best and (best.proven or _convinces(column, best, matches[1:], evidence)):
        return best
    expected = column.fill >= USUALLY_FILLED or any(row and row.get(column.name) is not None for row in evidence.rows)
    if not expected and (any(evidence.rows) or not best or best.signs["name"] < ACCEPTED):
        return None
    raise MappingError(f"Nothing on the page is clearly what column '{column.name}' held. {ADVICE}")


def _convinces(column: Column, best: Match, others: list[Match], evidence: Evidence) -> bool:
    """Whether a reading that known values do not prove is still the only one that fits."""
    recognised = sum(map(bool, evidence.rows))
    if recognised > 2 and are_names(evidence.known.values(column)):
        return False
    if recognised and best.reading.field and (best.signs["ambiguous"] > 0.5 or not _moved_on(column, best, evidence)):
        return False  # the rows are known and the values are not: more likely the value is gone
    named = best.signs["name"] >= ACCEPTED or best.reading.field is None
    alike = best.signs["likeness"] >= (ALIKE if named else 0.75) and best.signs["fill"] > -0.5
    needed = CLEAR_LEAD * (1 if named or best.signs["likeness"] > 0.9 else 2)
    if not recognised and all(shapes.kind(str(text)) == "numbers" for text in best.reading.texts if text):
        needed *= 2  # one bare count looks much like another
    # A piece of the value, or the block around it, is a lesser rival than another value.
    leads = all(best.score - o.score >= needed / (1 + best.is_nested(o)) for o in others if not best.is_same(o))
    return alike and leads and (named or best.signs["name"] >= 0)


def _moved_on(column: Column, match: Match, evidence: Evidence) -> bool:
    """Whether these can be the known rows' new values: a count grows by steps, while a price may be anything."""
    if any(shapes.kind(text) != "numbers" for text in match.reading.texts if isinstance(text, str)):
        return match.signs["name"] >= (SURE if match.signs["agreement"] < 0.3 else ACCEPTED)
    number, near = converter("number"), []
    for row, cell in zip(evidence.rows, match.reading.cells, strict=True):
        with suppress(ValueError):
            old, new = number(str(row and row.get(column.name))), number(str(cell))
            near.append(abs(new - old) <= 0.2 * abs(old) + 3)
    return bool(near) and fmean(near) >= AGREES


def _with_gaps_filled(match: Match, others: list[Match], evidence: Evidence) -> Match:
    """Where only some records changed, each kind keeps its own selector."""
    column, cells = match.reading.column, match.reading.cells
    if None not in cells or column.fallback:
        return match

    def agreement_with(other: Match) -> float:
        merged = [theirs if own is None else own for own, theirs in zip(cells, other.reading.cells, strict=True)]
        return evidence.agreement(column, merged)

    for other in sorted(others, key=lambda other: -agreement_with(other)):
        apart = all(None in pair for pair in zip(cells, other.reading.cells, strict=True))
        fits = not any(evidence.rows) and apart and column.fill > 0.95 and other.signs["likeness"] >= 0.8
        if fits or (any(evidence.rows) and agreement_with(other) > match.signs["agreement"]):
            both = structs.replace(column, fallback=locator_of(other.reading.column))
            if reading := read(both, evidence.records):
                return Match(reading, match.signs | {"agreement": agreement_with(other)}, match.proven)
    return match
