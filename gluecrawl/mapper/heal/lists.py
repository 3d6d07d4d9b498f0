"""The lists to try on a changed page: the one that the config had, and then the mapper's choices."""

from collections.abc import Iterator

from msgspec import structs

from gluecrawl.extract.config import WHOLE_PAGE, Config
from gluecrawl.extract.sections import heading_key
from gluecrawl.health.emptiness import follows_denial
from gluecrawl.health.strays import strays
from gluecrawl.mapper.candidates import RecordSet
from gluecrawl.mapper.heal.evidence import Evidence
from gluecrawl.mapper.heal.list_checks import LESSER, are_apart
from gluecrawl.mapper.heal.places import renamed, widened
from gluecrawl.mapper.heal.remapping import Remapping
from gluecrawl.mapper.propose import propose_for, propose_single

_NEARLY_ALL = 0.9


def candidates(config: Config, remapping: Remapping) -> Iterator[RecordSet]:
    page, outlines, known = remapping.pages[0], remapping.proposals.outlines, remapping.known
    if config.row_selector in (WHOLE_PAGE, "@"):
        yield propose_single(outlines[:1])
        return

    def found_by(selector: str | None) -> RecordSet | None:
        moved = structs.replace(config, row_selector=selector or "")
        return propose_for(moved, *outlines, sampled=True) if selector and moved.row_records(page) else None

    is_same_kind = config.data is not None or page.json is None
    rows = config.row_records(page) if is_same_kind else []
    is_intact = bool(rows) and not (config.data is None and (strays(config, rows) or follows_denial(rows[0])))
    if is_intact and (old := found_by(config.row_selector)):
        old.traits["as before"] = 1.0
    else:
        old = found_by(widened(config, rows, page) if rows else renamed(config, page) if is_same_kind else None)
    holds_its_rows = old is not None and _is_mostly_known(remapping.evidence(old))
    if old and holds_its_rows:
        yield old
    # A job that read a whole list must not shrink to one section of it, and one that read a section keeps to it.
    allowed = [glance for glance in remapping.proposals.lists if _has_section_of(config, glance.records)]
    if old and is_intact:  # a shorter list elsewhere, such as a slider, cannot stand in for one that is still there
        allowed = [glance for glance in allowed if glance.records.count >= old.count]
    held = {glance: max(map(glance.count_holding, known.first_keys()), default=0) for glance in allowed}
    most = max(held.values(), default=0)
    most = most if most >= min(2, len(known.rows)) else 0  # one match is chance
    if old and not holds_its_rows and (not most or any(held[g] == most and _overlap(g.records, old) for g in held)):
        yield old
        holds_its_rows = True
    if old and is_intact and holds_its_rows:
        allowed = [glance for glance in allowed if _overlap(glance.records, old)]
    if not most:  # with no known row to go by, only the mapper's first choice will do
        yield from remapping.ranked(allowed)[:1]
        return
    # Parts of records hold the known values too, so one record for each row comes first.
    holders = [glance for glance in allowed if held[glance] >= _NEARLY_ALL * most]
    fewest = min((glance.records.count for glance in holders), default=0)
    yield from remapping.ranked([glance for glance in holders if glance.records.count <= 1.5 * fewest])
    yield from remapping.ranked([glance for glance in holders if glance.records.count > 1.5 * fewest])
    main = [glance for glance in allowed[:1] if not held[glance]]
    if main and all(glance.records.quality < LESSER * main[0].records.quality for glance in holders):
        yield from remapping.ranked(main)  # yesterday's rows are in a side box


def _is_mostly_known(evidence: Evidence) -> bool:
    return 2 * evidence.recognised >= min(len(evidence.rows), len(evidence.known.rows)) > 0


def _has_section_of(config: Config, records: RecordSet) -> bool:
    if config.section is None:
        return records.section is None
    return heading_key(records.heading) == heading_key(config.section.heading)


def _overlap(records: RecordSet, others: RecordSet) -> bool:
    return records.data is None and others.data is None and not are_apart(records, others)
