"""Where the known rows do not settle which list is the listing, a second list that would do as well is a refusal."""

import re

from gluecrawl.errors import MappingError
from gluecrawl.extract.config import Column, Config
from gluecrawl.health import shapes
from gluecrawl.mapper.candidates import RecordSet
from gluecrawl.mapper.heal.known import ADVICE, USUALLY_FILLED, Known
from gluecrawl.mapper.heal.matches import last_tag
from gluecrawl.mapper.heal.readings import readings

LESSER = 0.6  # of another list's quality
_AS_GOOD = 0.9
_ALIKE = 0.7


def require_no_rival(config: Config, known: Known, own: RecordSet, sets: list[RecordSet], recognised: bool) -> None:
    """`recognised` is whether `own` holds known rows. These may be yesterday's, in a side box."""
    usual = [c for c in config.columns if c.source == "listing" and c.selector and c.fill >= USUALLY_FILLED]
    old_tag = last_tag(re.sub(r":(?:not|has)\([^()]*\)", "", config.row_selector))
    for other in sets:
        if own.data is not None or other.data is not None:
            continue
        has_old_tag = _tag(other) == old_tag != _tag(own)
        least = 1 / LESSER if recognised else LESSER if has_old_tag else _AS_GOOD
        rivals = other.quality >= least * own.quality and _are_apart(own, other)
        if rivals and all(_could_hold(other, column, known) for column in usual):
            raise MappingError(f"Both {own.selector!r} and {other.selector!r} could be the listing. {ADVICE}")


def _tag(records: RecordSet) -> str:
    return str(records.samples[0].records[0].tag)


def _are_apart(records: RecordSet, others: RecordSet) -> bool:
    """Whether no record of one set is, holds or lies within one of the other."""
    mine, theirs = (set(found.samples[0].records) for found in (records, others))
    pairs = ((mine, theirs), (theirs, mine))
    return all(outer.isdisjoint((record, *record.ancestors)) for inner, outer in pairs for record in inner)


def _could_hold(records: RecordSet, column: Column, known: Known) -> bool:
    before = known.values(column)
    for reading in readings(column, records, current_amount=False, trusted=False):
        if 2 * len(reading.filled) > len(reading.cells) and shapes.likeness(reading.filled, before) >= _ALIKE:
            return True
    return False
