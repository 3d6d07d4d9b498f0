"""Step one of mapping: the record sets that the pages could hold, each with its candidate fields."""

from collections.abc import Iterator
from functools import partial

from turbohtml import Element

from gluecrawl.extract.config import WHOLE_PAGE, Config, page_record
from gluecrawl.extract.embedded import Data
from gluecrawl.mapper.candidates import Field, RecordSet, Sample
from gluecrawl.mapper.fields.captions import find_captions
from gluecrawl.mapper.fields.finder import FieldFinder
from gluecrawl.mapper.fields.json_fields import json_fields, page_json_fields
from gluecrawl.mapper.fields.merging import merge_equal
from gluecrawl.mapper.fields.paths import PathWriter, Trial, group_headings
from gluecrawl.mapper.fields.relations import relate
from gluecrawl.mapper.fields.signposts import signposted, under_headers
from gluecrawl.mapper.language.vocabulary import word_list
from gluecrawl.mapper.language.words import squeezed, stems
from gluecrawl.mapper.markup import Step, literal, named_steps, tag_step
from gluecrawl.mapper.outline import Outline
from gluecrawl.mapper.records.groups import Group, propose_groups
from gluecrawl.mapper.records.json_records import propose_json
from gluecrawl.mapper.records.runs import loose_text_selectors, run_of
from gluecrawl.mapper.records.sections import heading_of
from gluecrawl.mapper.records.tables import label_by_headers
from gluecrawl.mapper.tallies import spread

MOST_JSON_SETS = 3
SAMPLE_RECORDS = 40
MOST_PINNED_RECORDS = 300
TEMPLATE_RECORDS = 14  # those that selectors are written from
MOST_DECLARED = 250
BREADCRUMBS = ":is([class*=crumb i], [id*=crumb i], [aria-label*=crumb i]):has(a):not(:has(h1 ~ p, main, article))"
JSON_BESIDE_HTML = 0.55  # embedded JSON often holds only some of what the page shows


def propose_listings(outlines: list[Outline], *, keep_adverts: bool = False, thorough: bool = False) -> list[RecordSet]:
    """The likeliest first. Records are found on the first page, and sampled on all.

    `thorough` samples more records, for finding a value that the user saw.
    """
    size, is_json = MOST_PINNED_RECORDS if thorough else SAMPLE_RECORDS, outlines[0].page.json is not None
    groups = [] if is_json else propose_groups(outlines[0], keep_adverts, outlines[1:])
    sets = [_record_set(group, outlines, size) for group in groups]
    for records in propose_json([outline.reader for outline in outlines], size)[:MOST_JSON_SETS]:
        records.quality *= 1.0 if is_json else JSON_BESIDE_HTML
        records.find_fields = partial(_data_fields, records)
        sets.append(records)
    sets.sort(key=lambda records: -records.quality)
    for number, records in enumerate(sets, 1):
        records.id = f"r{number}"
    return sets


def _record_set(group: Group, outlines: list[Outline], size: int) -> RecordSet:
    first, config = outlines[0], Config(row_selector=group.selector, section=group.section, columns=[])
    found = [group.rows, *([row for row in config.records(o.page) if row in o.kids] for o in outlines[1:])]
    # Replay skips a spacer, so it must not count as a record with gaps.
    goes_on = group.head or "turned" in group.traits
    found = [[row for row in rows if o.pieces[row] or goes_on] for o, rows in zip(outlines, found, strict=True)]
    unseen = len(config.records(first.page)) - len(group.rows) if first.is_sampled else 0
    samples = [Sample(o.reader, spread(rows, size)) for o, rows in zip(outlines, found, strict=True)]
    heading, sections = heading_of(first, group.rows)
    records = RecordSet(group.selector, samples, len(found[0]) + unseen, group.quality, section=group.section)
    records.heading = group.section.heading if group.section else heading
    records.rows, records.traits = found[0], group.traits | {"sections": sections}
    records.find_fields = partial(_listing_fields, records, outlines, group.head)
    return records


def propose_single(outlines: list[Outline]) -> RecordSet:
    """Each page as one record."""
    samples = [Sample(outline.reader, [page_record(outline.page)]) for outline in outlines]
    is_json = outlines[0].page.json is not None
    records = RecordSet(
        "@" if is_json else WHOLE_PAGE, samples, 1, 1.0, Data() if is_json else None, single=True, id="r0"
    )
    records.find_fields = partial(_single_fields, records, outlines)
    return records


def propose_for(config: Config, *outlines: Outline, sampled: bool = False) -> RecordSet:
    """The records that an existing config finds: the first few hundred, or `sampled` from all over each page."""
    if config.row_selector == WHOLE_PAGE:
        return propose_single([outlines[0]])
    find = config.row_records if config.columns else config.records
    found = [[row for row in find(o.page) if config.data is not None or row in o.mass] for o in outlines]
    taken = [spread(rows, SAMPLE_RECORDS) if sampled else rows[:MOST_PINNED_RECORDS] for rows in found]
    samples = [Sample(outline.reader, rows) for outline, rows in zip(outlines, taken, strict=True)]
    records = RecordSet(config.row_selector, samples, len(found[0]), 1.0, config.data)
    records.section, records.rows = config.section, found[0]
    if config.data is not None:
        records.find_fields = partial(_data_fields, records)
    else:
        records.find_fields = partial(_fields_of_known, records, list(outlines))
    return records


def _fields_of_known(records: RecordSet, outlines: list[Outline]) -> list[Field]:
    rows = set(records.rows)
    groups = (group for group in propose_groups(outlines[0], True) if group.head)
    runs = (group.head for group in groups if 2 * len(rows.intersection(group.rows)) > len(rows))
    return _listing_fields(records, outlines, next(runs, None))


def _single_fields(records: RecordSet, outlines: list[Outline]) -> list[Field]:
    shown = _page_fields(records, outlines) if records.data is None else []
    return relate(merge_equal(page_json_fields(records) + shown), records.pages, single=True)


def _data_fields(records: RecordSet) -> list[Field]:
    return relate(json_fields(records), records.pages)


def _listing_fields(records: RecordSet, outlines: list[Outline], head: Step | None) -> list[Field]:
    rows = [(outline, row) for outline, sample in zip(outlines, records.samples, strict=True) for row in sample.records]
    writer = PathWriter()
    for outline, row in rows:
        writer.add_record(outline, row, head)
    writer.add_other_tables(outlines[0], records.rows)
    captions, labelled = _by_captions(
        [(o, run_of(row, head) if head else [row]) for o, row in spread(rows, TEMPLATE_RECORDS)]
    )
    trials = [*writer.trials.values(), *labelled, *group_headings(outlines[0], records.rows)]
    trials.append(Trial("ancestor::a[1]", "ancestor::a[1]", 1.5))  # a link around the whole record
    trials += [Trial(selector, selector, 3.0) for selector in (loose_text_selectors(head) if head else ())]
    fields = FieldFinder(records, outlines, captions).find(trials)
    return relate(label_by_headers(outlines[0], records.samples[0].records, fields), records.pages)


def _page_fields(records: RecordSet, outlines: list[Outline]) -> list[Field]:
    # What every sample page shows alike is the site's template, not the record.
    shown = [{element.text for element, mass in outline.mass.items() if 0 < mass < 3000} for outline in outlines[:2]]
    template = set.intersection(*shown) if len(outlines) > 1 else set()

    def skip(outline: Outline, element: Element) -> bool:
        if element.tag in ("nav", "footer") or (
            element in outline.aside and outline.pieces[element] > 60 and element.select_one("h1") is None
        ):
            return True
        return outline.pieces[element] > 3 and outline.mass[element] < 3000 and element.text in template

    trials = [Trial("title", "//title", 4.0), Trial('link[rel="canonical"]', "", 1.0, label="url")]
    for outline in outlines[:2]:
        writer = PathWriter(ids=True, skip=skip)
        writer.add_record(outline, outline.body)
        trials += [_from_root(trial) for trial in writer.trials.values()]
    trials += [*under_headers(outlines[0]), *_declared(outlines[0]), *_breadcrumbs(outlines[0])]
    captions, labelled = _by_captions([(outline, [outline.body]) for outline in outlines])
    return FieldFinder(records, outlines, captions).find(list(dict.fromkeys([*trials, *labelled])))


def _declared(outline: Outline) -> Iterator[Trial]:
    """What the page names for machines, however deep it lies."""
    for element in outline.page.document.select("meta[content], [itemprop]")[:MOST_DECLARED]:
        for key in ("property", "name", "itemprop"):
            if (name := element.attr(key)) and (element.tag == "meta" or key == "itemprop"):
                xpath = f"//{tag_step(element.tag).xpath}[@{key} = {literal(name)}]"
                yield Trial(xpath, xpath, 2.0)


def _breadcrumbs(outline: Outline) -> Iterator[Trial]:
    """The trail's links from either end, since it is longer on some pages than on others."""
    for box in outline.body.select(BREADCRUMBS)[:1]:
        step = next((step for step in named_steps(box, ids=True) if "crumb" in step.css.lower()), None)
        named = f"{tag_step(box.tag).xpath}[@aria-label = {literal(box.attr('aria-label') or '')}]"
        links, texts = f"(//{step.xpath if step else named})[1]/descendant::a", list(map(outline.text, box.select("a")))
        for position in ("last()", "last() - 1", "2", "3"):
            xpath = f"{links}[{position}]"
            yield Trial(xpath, xpath, 2.0 + 0.1 * (position != "last()"), label="breadcrumb")
        # The category is the last step between the home page and the record itself.
        own = int(squeezed(texts[-1]) == squeezed(outline.text(outline.page_heading)))
        if len(texts) > 1 + own and not set(stems(texts[-1 - own])) <= word_list("records") | word_list("everything"):
            xpath = f"{links}[position() > 1][last(){' - 1' * own}]"
            yield Trial(xpath, xpath, 1.9, label="breadcrumb/category")


def _by_captions(records: list[tuple[Outline, list[Element]]]) -> tuple[set[str], list[Trial]]:
    captions, trials = find_captions(records)
    return captions, trials + signposted(records, captions)


def _from_root(trial: Trial) -> Trial:
    """A trial written from <body>, for a record that is the whole document."""
    xpath = trial.xpath if trial.xpath.startswith(".//") else "./body" + trial.xpath[1:]
    return trial._replace(selector=trial.selector.replace(":scope", "body", 1), xpath=xpath)
