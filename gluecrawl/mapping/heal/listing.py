"""Finds the listing again on a changed page. It has to be the same list, not merely one that looks like it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import compress

from msgspec import structs
from turbohtml import Element

from gluecrawl.columns import Row
from gluecrawl.errors import MappingError
from gluecrawl.extraction.config import WHOLE_PAGE, Config
from gluecrawl.extraction.health.emptiness import follows_denial, text_before
from gluecrawl.extraction.health.strays import strays
from gluecrawl.mapping.candidates import RecordSet
from gluecrawl.mapping.choose import context_of
from gluecrawl.mapping.heal.columns import Matcher
from gluecrawl.mapping.heal.known import Known, Places, comparable
from gluecrawl.mapping.heal.readings import read
from gluecrawl.mapping.heal.rivals import LESSER, require_no_rival
from gluecrawl.mapping.markup import named_steps
from gluecrawl.mapping.outline import Outline
from gluecrawl.mapping.propose import propose_for, propose_listings, propose_single
from gluecrawl.mapping.strays import excluding
from gluecrawl.mapping.vocabulary import word_list
from gluecrawl.mapping.words import stems
from gluecrawl.pages.page import Page

_NEARLY_BEST = 0.9
_FEW = 0.35  # of the known rows


@dataclass
class Found:
    config: Config
    records: RecordSet
    rows: list[Row | None]  # the known row behind each sample record


def find_listing(config: Config, known: Known, pages: Sequence[Page], suspects: Collection[str], paged: bool) -> Found:
    outlines = [Outline(page) for page in pages]
    sets, errors = propose_listings(outlines), []
    for records, places, unchanged in _candidates(config, known, sets, outlines):
        try:
            if not unchanged:
                _require_same_list(records, places, known, outlines[0], whole=not (paged or config.follow_links))
            columns = [column for column in config.columns if column.source == "listing" and column.selector]
            trusted = [column.name for column in columns if unchanged and column.name not in suspects]
            rows = known.at(places)
            matched = Matcher(records, context_of(records, outlines[0].topic, True), known, rows).match(
                columns, trusted, suspects
            )
            healed = structs.replace(
                config,
                row_selector=records.selector,
                data=records.data,
                columns=[structs.replace(matched.get(column.name, column)) for column in config.columns],
            )
            healed.row_selector += _without_extras(healed, known, records, rows)
            if not unchanged:
                _require_all_rows(healed, known, pages[0])
                _require_one_box(healed, known, pages[0])
        except MappingError as error:
            errors.append(error)
            continue
        if not (unchanged or _leads(records, places, known)):
            require_no_rival(config, known, records, sets, recognised=any(rows))
        return Found(healed, records, rows)
    raise errors[0] if errors else MappingError("The page has no list any more.")


def _candidates(
    config: Config, known: Known, sets: list[RecordSet], outlines: list[Outline]
) -> list[tuple[RecordSet, Places, bool]]:
    """Record sets, the known rows in each, and whether it is the config's own. The likeliest first."""
    page = outlines[0].page
    if config.row_selector in (WHOLE_PAGE, "@"):
        single = propose_single(outlines[:1])
        return [(single, known.recognise(single)[0], True)]
    same_kind = config.data is not None or page.json is None
    own_rows = config.row_records(page) if same_kind else []
    own = propose_for(config, outlines[0]) if own_rows else None
    if own and not (config.data is None and (strays(config, own_rows) or follows_denial(own_rows[0]))):
        # The same rows on every sample page show more of an optional column.
        own = next((records for records in sets if records.selector == config.row_selector), own)
        sets = [own, *(records for records in sets if records is not own)]
    else:
        widened = _widened(config, own_rows, outlines[0]) if own else None
        sets, own = [*filter(None, [widened]), *sets, *filter(None, [own])], None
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


def _widened(config: Config, rows: list[Element], outline: Outline) -> RecordSet | None:
    """The config's rows and the like items that it misses, if a class tells just those."""
    missed = strays(config, rows)
    parts = [part for item in missed[:1] for part in (item, *item.select("*")[:3]) if part.tag == rows[0].tag]
    for step in (step for part in parts for step in named_steps(part)):
        if len(outline.page.document.select(step.css)) == len(missed):
            return propose_for(structs.replace(config, row_selector=f"{config.row_selector}, {step.css}"), outline)
    return None


def _leads(records: RecordSet, places: Places, known: Known) -> bool:
    """Whether these records are the first known rows."""
    shown = places[: len(records.samples[0].records)]
    in_order = [place for place in shown if place is not None and place < 1.25 * records.count]
    return len(in_order) >= 0.8 * len(shown) and len(set(in_order)) >= min(0.8 * len(known.rows), 8)


def _require_same_list(records: RecordSet, places: Places, known: Known, outline: Outline, whole: bool) -> None:
    """A box of recommendations holds records of the same shape, and even known ones. It is not the listing."""
    if _leads(records, places, known):
        return
    first = records.samples[0].records[0]
    if records.data is None and follows_denial(first):
        raise MappingError("The page says that nothing was found, so the items on it are not the listing.")
    if records.data is None and first in outline.aside:
        announced = not word_list("related").isdisjoint(stems(text_before(first)[-60:]))
        if announced or first.closest("aside, footer, nav") or records.id not in ("r1", ""):
            raise MappingError("The only such items on the page are in a side box, which is not the listing.")
    if whole and records.count < min(_FEW * len(known.rows), 13):
        raise MappingError(f"The {records.count} items on the page are too few to be sure that they are the listing.")


def _without_extras(config: Config, known: Known, records: RecordSet, rows: list[Row | None]) -> str:
    """CSS that leaves out what stands among the records but has nothing to tell it by, such as a heading."""
    usual = [c for c in config.columns if c.name in known.keys and c.source == "listing" and c.fill > 0.95]
    keys = [[cell != c.header and cell for cell in found.cells] for c in usual if (found := read(c, records))]
    if records.data is not None or records.single or not keys:
        return ""
    elements = [record for sample in records.samples for record in sample.records]
    extras = [element for element, row, *cells in zip(elements, rows, *keys, strict=True) if not (row or any(cells))]
    return (extras and excluding([element for element in elements if element not in extras], extras)) or ""


def _require_all_rows(config: Config, known: Known, page: Page) -> None:
    """A known row that the page still shows among the others must not be dropped, nor anything else taken in."""
    rows = config.read_listing(page).rows
    text = page.text.casefold() if config.data is None else ""
    always = [c.name for c in config.columns if c.source == "listing" and all(row.get(c.name) for row in known.rows)]
    for name, keys in known.keys.items():
        got = {comparable(row[name]) for row in rows}
        dropped = [
            key for key, at in keys.items() if at < 2 * len(rows) and key not in got and len(key) > 11 and key in text
        ]
        if len(dropped) > min(1, 0.1 * len(rows)) and not got.isdisjoint(keys):
            raise MappingError(f"Some rows that the page still shows, such as {dropped[0][:60]!r}, were not found.")
        nameless = [row for row in rows if row[name] is None]
        if name in always and nameless and len(got & keys.keys()) > len(rows) / 2:
            raise MappingError(f"{len(nameless)} items among the known rows have no '{name}', which every row had.")


def _require_one_box(config: Config, known: Known, page: Page) -> None:
    """Where the known rows stand together, items outside their box are another list of the same look."""
    if config.data is not None:
        return
    rows, records = config.read_listing(page).rows, config.row_records(page)
    is_known = [any(comparable(row[name]) in keys for name, keys in known.keys.items()) for row in rows]
    found = list(compress(records, is_known))
    if len(found) < max(3, len(records) / 2):
        return
    holders = set(found[-1].ancestors)
    box = next(ancestor for ancestor in found[0].ancestors if ancestor in holders)
    if outside := sum(box not in record.ancestors for record in records):
        raise MappingError(f"{outside} items like the known rows stand apart from them. Use --example or remap.")
