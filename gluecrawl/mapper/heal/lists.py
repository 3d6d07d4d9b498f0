"""The lists to try on a changed page: the one that the config had, and then the mapper's choices."""

from collections.abc import Iterator, Sequence

from msgspec import structs
from turbohtml import Element

from gluecrawl.extract.config import WHOLE_PAGE, Config
from gluecrawl.extract.sections import heading_key
from gluecrawl.health.emptiness import follows_denial
from gluecrawl.health.profile import ALWAYS
from gluecrawl.health.strays import spare_items, strays
from gluecrawl.mapper.candidates import RecordSet, Sample
from gluecrawl.mapper.choosing.list_features import Glance
from gluecrawl.mapper.heal.evidence import Evidence
from gluecrawl.mapper.heal.known import Known
from gluecrawl.mapper.heal.list_checks import LESSER, are_apart
from gluecrawl.mapper.heal.places import narrowed, renamed, widened
from gluecrawl.mapper.heal.remapping import Remapping
from gluecrawl.mapper.heal.row_checks import emptied_rows
from gluecrawl.mapper.propose import propose_for, propose_single
from gluecrawl.pages.page import Page

AS_BEFORE = "as before"  # a trait: the row selector still finds these records, and misses none
_NEARLY_ALL = 0.9
_MOST_ROUNDS = 3
_MOST_GAPPY = 6


def candidates(config: Config, remapping: Remapping, columns_changed: bool) -> Iterator[RecordSet]:
    if config.row_selector in (WHOLE_PAGE, "@"):
        yield propose_single(remapping.proposals.outlines[:1])
        return
    old = _old_list(config, remapping, columns_changed)
    is_in_place = old is not None and _is_mostly_known(remapping.evidence(old))
    if old and is_in_place:
        yield old
    # A job that read a whole list must not shrink to one section of it, and one that read a section keeps to it.
    lists = [glance for glance in remapping.proposals.lists if _has_section_of(config, glance.records)]
    if old and AS_BEFORE in old.traits:  # a shorter list, such as a slider, cannot stand in for one that is still there
        lists = [glance for glance in lists if glance.records.count >= old.count]
    # Embedded data often holds other rows than the page shows, so the kind that was read comes first.
    alike = [glance for glance in lists if (glance.records.data is None) == (config.data is None)]
    holders = _holders(alike, remapping.known)
    if old and not is_in_place and (not holders or any(_overlap(glance.records, old) for glance in holders)):
        is_in_place = True
        yield old
    if old and is_in_place and AS_BEFORE in old.traits:  # a value may have moved just outside its row
        near = [glance for glance in alike if glance.records.count == old.count and _overlap(glance.records, old)]
        yield from remapping.ranked(near)[:2]
        return
    yield from _chosen(alike, holders, remapping)
    others = [glance for glance in lists if glance not in alike]
    yield from _chosen(others, _holders(others, remapping.known), remapping)


def _old_list(config: Config, remapping: Remapping, columns_changed: bool) -> RecordSet | None:
    """What the row selector finds, or would with the names that its rows have now."""
    page = remapping.pages[0]
    if config.data is None and page.json is not None:
        return None
    rows = config.row_records(page)
    selector = config.row_selector if rows else renamed(config, page)
    is_intact = bool(rows)
    if rows and config.data is None:
        missed = {one: _missed(config, one, remapping.known, columns_changed) for one in remapping.pages}
        if (lacking := next(filter(missed.get, missed), None)) or follows_denial(rows[0]):
            is_intact, selector = False, widened(config, lacking or page, missed[lacking or page])
        elif not columns_changed:
            selector = narrowed(config, remapping.pages)
    moved = structs.replace(config, row_selector=selector or "")
    if not (selector and moved.row_records(page)):
        return None
    if emptied_rows(moved, page, remapping.known):
        moved.columns = []  # so that records without a cell count too
    records = propose_for(moved, *remapping.proposals.outlines, sampled=True)
    if config.data is None and columns_changed:
        _add_gappy(moved, records, remapping.pages)
    records.traits = {AS_BEFORE: 1.0} if is_intact else {}
    return records


def _add_gappy(config: Config, records: RecordSet, pages: Sequence[Page]) -> None:
    """The sample of a long page may pass over just the rows that have changed."""
    usual = [column.name for column in config.columns if column.source == "listing" and column.fill >= ALWAYS]
    for at, (sample, page) in enumerate(zip(records.samples, pages, strict=True)):
        nodes = config.row_records(page) if usual else []
        pairs = zip(nodes, config.rows(page), strict=False)
        gappy = [node for node, row in pairs if any(row[name] is None for name in usual) and node not in sample.records]
        if gappy := gappy[:_MOST_GAPPY]:
            records.samples[at] = Sample(sample.reader, [node for node in nodes if node in (*sample.records, *gappy)])


def _missed(config: Config, page: Page, known: Known, columns_changed: bool) -> list[Element]:
    """Like items may always have been left out. If they are new, the judge will say so again."""
    if not (rows := config.row_records(page)):
        return []
    alike = strays(config, rows)
    if any(not columns_changed or known.is_in(item.text) for item in alike):
        return alike
    return [] if columns_changed else [item for item in spare_items(rows) if known.is_in(item.text)]


def _holders(lists: list[Glance], known: Known) -> list[Glance]:
    """Those with the most known rows. One match is chance."""
    keys = known.first_keys()
    held = {glance: max(map(glance.count_holding, keys), default=0) for glance in lists}
    least = max(_NEARLY_ALL * max(held.values(), default=0), min(2, len(known.rows)), 1)
    return [glance for glance in lists if held[glance] >= least]


def _chosen(lists: list[Glance], holders: list[Glance], remapping: Remapping) -> Iterator[RecordSet]:
    if not holders:  # with no known row to go by, only the mapper's first choice will do
        yield from remapping.ranked(lists)[:1]
        return
    # Parts of records hold the known values too, so one record for each row comes first.
    fewest = min(glance.records.count for glance in holders)
    untried = [glance for glance in holders if glance.records.count <= 1.5 * fewest]
    for _ in range(_MOST_ROUNDS):  # the mapper looks no further than a likely list, which may be refused
        yield from (tried := remapping.ranked(untried))
        untried = [glance for glance in untried if tried and glance.records not in tried]
    yield from remapping.ranked([glance for glance in holders if glance.records.count > 1.5 * fewest])
    is_aside = all(glance.records.quality < LESSER * lists[0].records.quality for glance in holders)
    if is_aside and not _holders(lists[:1], remapping.known):  # yesterday's rows are in a side box
        yield from remapping.ranked(lists[:1])


def _is_mostly_known(evidence: Evidence) -> bool:
    return 2 * evidence.recognised >= min(len(evidence.rows), len(evidence.known.rows)) > 0


def _has_section_of(config: Config, records: RecordSet) -> bool:
    if config.section is None:
        return records.section is None
    return heading_key(records.heading) == heading_key(config.section.heading)


def _overlap(records: RecordSet, others: RecordSet) -> bool:
    return records.data is None and others.data is None and not are_apart(records, others)
