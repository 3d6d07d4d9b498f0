"""Finds the listing again on a changed page: the first likely list whose columns are found and pass the checks."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from gluecrawl.columns import Row
from gluecrawl.errors import MappingError
from gluecrawl.extract.config import Column, Config
from gluecrawl.extract.sections import heading_key
from gluecrawl.mapper.candidates import RecordSet
from gluecrawl.mapper.choosing.columns import context_of
from gluecrawl.mapper.heal.cell_checks import check_cells
from gluecrawl.mapper.heal.columns import ALIKE, find_columns
from gluecrawl.mapper.heal.known import ADVICE, USUALLY_FILLED, Known
from gluecrawl.mapper.heal.lists import candidates, leads, require_same_list
from gluecrawl.mapper.heal.matches import Evidence, are_names
from gluecrawl.mapper.heal.prices import is_current_amount, reads_struck
from gluecrawl.mapper.heal.readings import read, with_columns
from gluecrawl.mapper.heal.rivals import require_no_rival
from gluecrawl.mapper.heal.row_checks import check_rows, records_on, without_extras
from gluecrawl.mapper.outline import Outline
from gluecrawl.mapper.propose import propose_for, propose_listings
from gluecrawl.pages.page import Page


@dataclass
class Found:
    config: Config
    records: RecordSet
    rows: list[Row | None]  # the known row behind each sample record


def find_listing(config: Config, known: Known, pages: Sequence[Page], suspects: Collection[str], paged: bool) -> Found:
    outlines = [Outline(page) for page in pages]
    # A job that read a whole list must not shrink to one section of it, and one that read a section keeps to it.
    heading, errors = heading_key(config.section.heading) if config.section else None, []
    sets = [s for s in propose_listings(outlines) if (heading_key(s.heading) == heading if heading else not s.section)]
    for records, places, unchanged in candidates(config, known, sets, outlines):
        rows, is_sure = known.at(places), unchanged or leads(records, places, known)
        try:
            if not is_sure:
                require_same_list(config, records, known, outlines[0], whole=not (paged or config.follow_links))
            evidence = Evidence(records, context_of(records, outlines[0].topic, True), known, rows)
            healed = _heal_columns(config, evidence, suspects, unchanged)
            check_listing(config, healed, known, pages, unchanged)
        except MappingError as error:
            errors.append(error)
            continue
        if not is_sure:
            require_no_rival(config, known, records, sets, recognised=any(rows))
        return Found(healed, records, rows)
    raise errors[0] if errors else MappingError("The page has no list any more.")


def check_led(old: Config, led: Config, known: Known, pages: Sequence[Page], paged: bool) -> None:
    outline = Outline(pages[0])
    records = propose_for(led, outline)
    places = known.recognise(records)[0]
    if not (records.single or leads(records, places, known)):
        require_same_list(old, records, known, outline, whole=not (paged or old.follow_links))
    check_listing(old, led, known, pages, unchanged=False)
    evidence = Evidence(records, context_of(records, outline.topic, True), known, known.at(places))
    for before, column in zip(old.columns, led.columns, strict=True):
        if column.source != "listing" or not column.selector:
            continue
        if is_current_amount(before, known) and reads_struck(column, records):
            raise MappingError(f"Column '{column.name}' would read a struck-out value. {ADVICE}")
        match = next((m for m in evidence.matches(column, False, True) if m.reading.column == column), None)
        is_alike = (
            match and match.signs["likeness"] >= ALIKE and not (any(evidence.rows) and are_names(known.values(column)))
        )
        if known.fill(column) >= USUALLY_FILLED and not (match and not match.outbid and (match.proven or is_alike)):
            raise MappingError(f"Nothing on the page is clearly what column '{column.name}' held. {ADVICE}")


def _heal_columns(config: Config, evidence: Evidence, suspects: Collection[str], unchanged: bool) -> Config:
    records = evidence.records
    columns = [column for column in config.columns if column.source == "listing" and column.selector]
    trusted = [c.name for c in columns if c.name not in suspects and (unchanged or _still_reads(config, c, records))]
    healed = with_columns(config, find_columns(columns, evidence, trusted, suspects))
    healed.row_selector, healed.section, healed.data = records.selector, records.section, records.data
    return healed


def _still_reads(config: Config, column: Column, records: RecordSet) -> bool:
    """Whether a column was judged sound in some of these records, and is as full as usual in all of them."""
    if config.data or records.data or set(config.records(records.pages[0])).isdisjoint(records.samples[0].records):
        return False
    reading = read(column, records)
    return reading is not None and len(reading.filled) >= column.fill * len(reading.cells)


def check_listing(old: Config, healed: Config, known: Known, pages: Sequence[Page], unchanged: bool) -> None:
    """On all of the pages' rows, where the choice was made on a sample. It narrows the row selector if need be."""
    # A column's new selector can make a row of a record that had no cell before.
    new_rows = not unchanged or len(healed.rows(pages[0])) != len(old.rows(pages[0]))
    healed.row_selector += without_extras(healed, [r for page in pages for r in records_on(page, healed, known)])
    if new_rows:
        check_rows(old, healed, records_on(pages[0], healed, known), known)
    records = [record for page in pages for record in records_on(page, healed, known)]
    for before, after in zip(old.columns, healed.columns, strict=True):
        if after.source == "listing" and before.selector:
            check_cells(before, after, records, known, new_rows)
