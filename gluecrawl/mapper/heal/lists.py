"""The lists to try on a changed page: the one that the config had, and then the mapper's choices."""

from collections.abc import Iterator

from msgspec import structs

from gluecrawl.extract.config import WHOLE_PAGE, Config
from gluecrawl.extract.sections import heading_key
from gluecrawl.health.emptiness import follows_denial
from gluecrawl.health.strays import strays
from gluecrawl.mapper.candidates import RecordSet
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

    def holds(records: RecordSet) -> float:
        """About how many known rows are on the first page."""
        rows = remapping.evidence(records).rows[: len(records.samples[0].records)]
        return len({id(row) for row in rows if row}) * records.count / (len(rows) or 1)

    is_same_kind = config.data is not None or page.json is None
    rows = config.row_records(page) if is_same_kind else []
    is_intact = bool(rows) and not (config.data is None and (strays(config, rows) or follows_denial(rows[0])))
    if is_intact and (old := found_by(config.row_selector)):
        old.traits["as before"] = 1.0
    else:
        old = found_by(widened(config, rows, page) if rows else renamed(config, page) if is_same_kind else None)
    holds_its_rows = old is not None and 2 * holds(old) >= min(old.count, len(known.rows))
    if old and holds_its_rows:
        yield old
    # A job that read a whole list must not shrink to one section of it, and one that read a section keeps to it.
    proposed = remapping.proposals.lists
    proposed[:] = [glance for glance in proposed if _has_section_of(config, glance.records)]
    lists = remapping.lists
    if old and is_intact:  # a shorter list elsewhere, such as a slider, cannot stand in for one that is still there
        lists = [s for s in lists if s.count >= old.count and (holds(s) > 2 * holds(old) or _overlap(s, old))]
    most = max(map(holds, lists), default=0.0)
    if old and not holds_its_rows and 2 * holds(old) >= most:
        yield old
    # With no known row to go by, only the mapper's first choice will do.
    holders = [records for records in lists if holds(records) >= _NEARLY_ALL * most] if most else lists[:1]
    # Parts of records hold the known values too, so one record for each row comes first.
    fewest = min((records.count for records in holders), default=0)
    yield from sorted(holders, key=lambda records: records.count > 1.5 * fewest)
    main = max(lists, key=lambda records: records.quality, default=None)
    if main and most and not holds(main) and all(records.quality < LESSER * main.quality for records in holders):
        yield main  # yesterday's rows are in a side box


def _has_section_of(config: Config, records: RecordSet) -> bool:
    if config.section is None:
        return records.section is None
    return heading_key(records.heading) == heading_key(config.section.heading)


def _overlap(records: RecordSet, others: RecordSet) -> bool:
    return records.data is None and others.data is None and not are_apart(records, others)
