"""Which of a changed page's lists may be the listing. It has to be the same list, not one that looks like it."""

from msgspec import structs

from gluecrawl.errors import MappingError
from gluecrawl.extract.config import WHOLE_PAGE, Config
from gluecrawl.health.emptiness import follows_denial, text_before
from gluecrawl.health.strays import strays
from gluecrawl.mapper.candidates import RecordSet
from gluecrawl.mapper.heal.known import Known, Places
from gluecrawl.mapper.heal.places import old_boxes, renamed, widened
from gluecrawl.mapper.heal.rivals import LESSER
from gluecrawl.mapper.language.vocabulary import word_list
from gluecrawl.mapper.language.words import stems
from gluecrawl.mapper.outline import Outline
from gluecrawl.mapper.propose import propose_for, propose_single

_NEARLY_BEST = 0.9
_FEW = 0.35  # of the known rows


def candidates(
    config: Config, known: Known, sets: list[RecordSet], outlines: list[Outline]
) -> list[tuple[RecordSet, Places, bool]]:
    """Record sets, the known rows in each, and whether it is the config's own. The likeliest first."""
    page = outlines[0].page
    if config.row_selector in (WHOLE_PAGE, "@"):
        single = propose_single(outlines[:1])
        return [(single, known.recognise(single)[0], True)]
    same_kind = config.data is not None or page.json is None
    own_rows = config.row_records(page) if same_kind else []
    own = _found_by(config.row_selector, config, sets, outlines[0]) if own_rows else None
    if own and not (config.data is None and (strays(config, own_rows) or follows_denial(own_rows[0]))):
        sets = [own, *(records for records in sets if records is not own)]
    else:
        mended = widened(config, own_rows, page) if own else renamed(config, page) if same_kind else None
        first = _found_by(mended, config, sets, outlines[0]) if mended else None
        sets, own = list(dict.fromkeys(filter(None, [first, *sets, own]))), None
    recognised = {records: known.recognise(records) for records in sets}
    most = max((found for _, found in recognised.values()), default=0)
    if own and recognised[own][1] >= 0.5 * most:
        return [(own, recognised[own][0], True)]
    if own:  # the list is still there, so a shorter one elsewhere, such as a slider, cannot stand in for it
        sets = [records for records in sets if records.count >= own.count]
        most = max(recognised[records][1] for records in sets)
    main = [records for records in sets if records.quality >= 0.8 * sets[0].quality]
    if not most:  # with no known row to go by, only the page's main list will do
        sets = main
    else:  # parts of records and wrappers of several hold the known values too, so one record a row comes first
        sets = [records for records in sets if recognised[records][1] >= _NEARLY_BEST * most]
        fewest = min(records.count for records in sets)
        sets.sort(key=lambda records: (records.count > 1.5 * fewest, -recognised[records][1]))
        if all(records.quality < LESSER * main[0].quality for records in sets):  # yesterday's rows, in a side box
            sets += [records for records in main if not recognised[records][1]]
    return [(records, recognised[records][0], False) for records in sets]


def _found_by(selector: str, config: Config, sets: list[RecordSet], outline: Outline) -> RecordSet | None:
    """A proposed set is preferred: it has samples from every page, which show more of an optional column."""
    if proposed := next((s for s in sets if (s.selector, s.section) == (selector, config.section)), None):
        return proposed
    config = structs.replace(config, row_selector=selector)
    return propose_for(config, outline) if config.row_records(outline.page) else None


def leads(records: RecordSet, places: Places, known: Known) -> bool:
    """Whether these records are the first known rows."""
    shown = places[: len(records.samples[0].records)]
    in_order = [place for place in shown if place is not None and place < 1.25 * records.count]
    return len(in_order) >= 0.8 * len(shown) and len(set(in_order)) >= min(0.8 * len(known.rows), 8)


def require_same_list(config: Config, records: RecordSet, known: Known, outline: Outline, whole: bool) -> None:
    """A box of recommendations holds records of the same shape, and even known ones. It is not the listing."""
    first = records.samples[0].records[0]
    if records.data is None and follows_denial(first):
        raise MappingError("The page says that nothing was found, so the items on it are not the listing.")
    if records.data is None and first in outline.aside and first.parent not in old_boxes(config, outline.page):
        announced = not word_list("related").isdisjoint(stems(text_before(first)[-60:]))
        if announced or first.closest("aside, footer, nav") or records.id not in ("r1", ""):
            raise MappingError("The only such items on the page are in a side box, which is not the listing.")
    if whole and records.count < min(_FEW * len(known.rows), 13):
        raise MappingError(f"The {records.count} items on the page are too few to be sure that they are the listing.")
