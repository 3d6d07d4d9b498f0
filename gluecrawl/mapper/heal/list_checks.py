"""Refuses a list that only looks like the listing."""

import re

from turbohtml import Element

from gluecrawl.errors import MappingError
from gluecrawl.extract.config import Column, Config
from gluecrawl.health import shapes
from gluecrawl.health.emptiness import follows_denial, text_before
from gluecrawl.mapper.candidates import RecordSet
from gluecrawl.mapper.heal.evidence import Evidence
from gluecrawl.mapper.heal.known import ADVICE, USUALLY_FILLED, Known
from gluecrawl.mapper.heal.places import old_boxes
from gluecrawl.mapper.heal.readings import new_readings
from gluecrawl.mapper.heal.remapping import last_tag
from gluecrawl.mapper.language.vocabulary import word_list
from gluecrawl.mapper.language.words import stems
from gluecrawl.mapper.outline import Outline

LESSER = 0.6  # of another list's quality
_AS_GOOD = 0.9
_ALIKE = 0.7
_FEW = 0.35  # of the known rows


def leads(evidence: Evidence) -> bool:
    """Whether these records are the first known rows."""
    records, known = evidence.records, evidence.known
    first = set(map(id, known.rows[: int(1.25 * records.count) + 1]))
    shown = evidence.rows[: len(records.samples[0].records)]
    in_order = [id(row) for row in shown if id(row) in first]
    return len(in_order) >= 0.8 * len(shown) and len(set(in_order)) >= min(0.8 * len(known.rows), 8)


def require_same_list(config: Config, evidence: Evidence, outline: Outline, whole: bool) -> None:
    """A box of recommendations holds records of the same shape, and even known ones. It is not the listing."""
    records, known = evidence.records, evidence.known
    first = records.samples[0].records[0]
    if records.data is None and follows_denial(first):
        raise MappingError("The page says that nothing was found, so the items on it are not the listing.")
    if records.data is None and first in outline.aside and first.parent not in old_boxes(config, outline.page):
        announced = not word_list("related").isdisjoint(stems(text_before(first)[-60:]))
        if announced or first.closest("aside, footer, nav") or records.id not in ("r1", ""):
            raise MappingError("The only such items on the page are in a side box, which is not the listing.")
    if records.data is None and not evidence.recognised and _is_hollow(config, records, known, outline):
        raise MappingError("The list is still in its place, with nothing in its rows, so another list is not it.")
    if whole and records.count < min(_FEW * len(known.rows), 13):
        raise MappingError(f"The {records.count} items on the page are too few to be sure that they are the listing.")


def _is_hollow(config: Config, records: RecordSet, known: Known, outline: Outline) -> bool:
    if config.data is not None or config.row_records(outline.page):
        return False
    shells, chosen = config.records(outline.page), records.samples[0].records
    is_full_size = len(shells) >= max(min(len(known.rows), records.count) / 2, 3)
    return is_full_size and _are_apart(set(shells), set(chosen))


def require_no_rival(config: Config, evidence: Evidence, sets: list[RecordSet]) -> None:
    """A second list that would do as well is a refusal. Known rows may be yesterday's, in a side box."""
    own, known, recognised = evidence.records, evidence.known, evidence.recognised
    usual = [c for c in config.columns if c.source == "listing" and c.selector and c.fill >= USUALLY_FILLED]
    old_tag = last_tag(re.sub(r":(?:not|has)\([^()]*\)", "", config.row_selector))
    for other in sets:
        if own.data is not None or other.data is not None:
            continue
        has_old_tag = _tag(other) == old_tag != _tag(own)
        least = 1 / LESSER if recognised else LESSER if has_old_tag else _AS_GOOD
        rivals = other.quality >= least * own.quality and are_apart(own, other)
        if rivals and all(_could_hold(other, column, known) for column in usual):
            raise MappingError(f"Both {own.selector!r} and {other.selector!r} could be the listing. {ADVICE}")


def _tag(records: RecordSet) -> str:
    return str(records.samples[0].records[0].tag)


def are_apart(records: RecordSet, others: RecordSet) -> bool:
    """Whether no record of one set is, holds or lies within one of the other."""
    return _are_apart(set(records.samples[0].records), set(others.samples[0].records))


def _are_apart(mine: set[Element], theirs: set[Element]) -> bool:
    pairs = ((mine, theirs), (theirs, mine))
    return all(outer.isdisjoint((record, *record.ancestors)) for inner, outer in pairs for record in inner)


def _could_hold(records: RecordSet, column: Column, known: Known) -> bool:
    before = known.values(column)
    for reading in new_readings(column, records, is_price=False):
        if 2 * len(reading.filled) > len(reading.cells) and shapes.likeness(reading.filled, before) >= _ALIKE:
            return True
    return False
