"""Finds the listing again on a changed page. Whoever chose it, it has to get past the same refusals."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial

from gluecrawl.columns import Row
from gluecrawl.errors import MappingError
from gluecrawl.extract.config import Column, Config
from gluecrawl.health import shapes
from gluecrawl.mapper.candidates import RecordSet
from gluecrawl.mapper.heal.cell_checks import check_cells
from gluecrawl.mapper.heal.evidence import Evidence
from gluecrawl.mapper.heal.known import ADVICE, USUALLY_FILLED, Known
from gluecrawl.mapper.heal.list_checks import leads, require_no_rival, require_same_list
from gluecrawl.mapper.heal.lists import AS_BEFORE, candidates
from gluecrawl.mapper.heal.prices import is_sold_out
from gluecrawl.mapper.heal.readings import read, with_columns
from gluecrawl.mapper.heal.remapping import Remapping, unfound
from gluecrawl.mapper.heal.row_checks import check_rows, emptied_rows, records_on, require_old_rows, without_extras
from gluecrawl.mapper.outline import Outline
from gluecrawl.mapper.propose import propose_for
from gluecrawl.pages.page import Page


@dataclass
class Found:
    config: Config
    records: RecordSet
    rows: Sequence[Row | None]  # the known row behind each sample record


def find_listing(config: Config, known: Known, pages: Sequence[Page], suspects: Collection[str], paged: bool) -> Found:
    remapping = Remapping(_listed(config), known, pages, partial(_evidence, config, known, suspects))
    errors = []
    for records in candidates(config, remapping, columns_changed=bool(suspects)):
        evidence, is_own = remapping.evidence(records), _is_own(records)
        try:
            is_sure = _check_list(config, evidence, remapping.proposals.outlines[0], paged, is_own)
            healed = with_columns(config, remapping.columns_in(records))
            healed.row_selector, healed.section, healed.data = records.selector, records.section, records.data
            _check_replay(config, healed, known, pages, is_own)
        except MappingError as error:
            errors.append(error)
            continue
        if not is_sure:
            require_no_rival(config, evidence, [glance.records for glance in remapping.proposals.lists])
        return Found(healed, records, evidence.rows)
    raise errors[0] if errors else MappingError("The page has no list any more.")


def checked_listing(old: Config, led: Config, known: Known, pages: Sequence[Page], paged: bool) -> Found:
    """For a model's config. It may tell two lists or two fields apart where the known rows cannot."""
    outlines = [Outline(page) for page in pages]
    evidence = _evidence(led, known, (), propose_for(led, *outlines))
    _check_list(old, evidence, outlines[0], paged, evidence.records.single)
    for before, after in zip(_listed(old), _listed(led), strict=True):
        if known.fill(before) >= USUALLY_FILLED and not evidence.allows(before, after):
            raise unfound(before)
    _check_replay(old, led, known, pages, is_own=False)
    return Found(led, evidence.records, evidence.rows)


def _listed(config: Config) -> list[Column]:
    return [column for column in config.columns if column.source == "listing" and column.selector]


def _is_own(records: RecordSet) -> bool:
    return records.single or AS_BEFORE in records.traits


def _evidence(config: Config, known: Known, suspects: Collection[str], records: RecordSet) -> Evidence:
    is_own, unsuspected = _is_own(records), (c for c in _listed(config) if c.name not in suspects)
    sound = [column.name for column in unsuspected if is_own or _still_reads(config, column, records)]
    return Evidence(records, known, known.recognise(records), sound, suspects)


def _still_reads(config: Config, column: Column, records: RecordSet) -> bool:
    """Whether a column was judged sound in some of these records, and is as full as usual in all of them."""
    if config.data or records.data or set(config.records(records.pages[0])).isdisjoint(records.samples[0].records):
        return False
    if (reading := read(column, records)) is None:
        return False
    pairs = zip(reading.cells, (record for sample in records.samples for record in sample.records), strict=True)
    due = sum(
        cell is not None or not (shapes.are_amounts(reading.filled) and is_sold_out(node)) for cell, node in pairs
    )
    return len(reading.filled) >= column.fill * due


def _check_list(config: Config, evidence: Evidence, outline: Outline, paged: bool, is_own: bool) -> bool:
    """Whether it is the listing beyond doubt. If not, nothing may speak against it."""
    if is_own or leads(evidence):
        return True
    require_same_list(config, evidence, outline, whole=not (paged or config.follow_links))
    return False


def _check_replay(old: Config, healed: Config, known: Known, pages: Sequence[Page], is_own: bool) -> None:
    """On all of the pages' rows, where the choice was made on a sample. It narrows the row selector if need be."""
    # A column's new selector can make a row of a record that had no cell before.
    new_rows = not is_own or len(healed.rows(pages[0])) != len(old.rows(pages[0]))
    found = [record for page in pages for record in records_on(page, healed, known)]
    healed.row_selector += without_extras(healed, found, known)
    if any(emptied_rows(healed, page, known) for page in pages):
        raise MappingError(f"Some rows that the page still shows would have no cell. {ADVICE}")
    if new_rows:
        check_rows(old, healed, records_on(pages[0], healed, known), known)
    if not is_own:
        require_old_rows(old, records_on(pages[0], healed, known))
    records = [record for page in pages for record in records_on(page, healed, known)]
    for before, after in zip(_listed(old), _listed(healed), strict=True):
        check_cells(before, after, records, known, new_rows)
