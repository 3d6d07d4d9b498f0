"""Judges how much a group of elements looks like what its page is for."""

import math
from collections import Counter
from statistics import median

from turbohtml import Element

from gluecrawl.mapper.language.meanings import is_term
from gluecrawl.mapper.language.shapes import MONEY, compiled
from gluecrawl.mapper.markup import look
from gluecrawl.mapper.outline import HEADINGS, Outline
from gluecrawl.mapper.tallies import mean, spread

Record = list[Element]  # one element, or a run of siblings
CAROUSEL = (
    ":is(ul, ol, div):is([class*=slides i], [class*=slider i], [class*=carousel i], [class*=swiper], "
    "[id*=ticker], [class*=ticker])"
)
SAMPLE = 14


def quality(outline: Outline, records: list[Record]) -> float:
    """From 0 to about 1: much text, in many rich and like records, outside menus."""
    records = [record for record in records if any(outline.pieces.get(part) for part in record)]
    if not records:
        return 0.0
    main = [record for record in records if record[0] not in outline.aside and record[0] not in outline.hidden]
    sample = spread(records, SAMPLE)
    pieces = median(sum(outline.pieces.get(part, 1) for part in record) for record in sample)
    if not main and (pieces < 3 or _is_all_links(outline, sample)):  # a menu
        return 0.0
    standing = 1.0 if len(main) == len(records) else 0.8 * (len(main) / len(records)) ** 2 if main else 0.3
    content = even_total([sum(map(outline.content, record)) for record in main or records])
    share = min(1.0, content / (outline.main_content if main else outline.content(outline.body)))
    richness = 0.35 if pieces < 2 else 0.75 if pieces < 3 else 1.0 if pieces < 80 else 0.6
    return float(
        share**0.4
        * _likeness(sample)
        * enough(len(records))
        * standing
        * richness
        * _plausibility(outline, records, pieces)
    )


def _plausibility(outline: Outline, records: list[Record], pieces: float) -> float:
    """Lower for the repeated things that are seldom records."""
    sample, first = spread(records, SAMPLE), records[0][0]
    members = {record[0] for record in records}
    nested = mean(any(above in members for above in record[0].ancestors) for record in sample)
    wrapping = mean(_holds_list(outline, record) for record in sample)
    is_layout = len(records) < 4 and (pieces > 40 or any(record[0].select_one("h1") is not None for record in sample))
    factors = [
        1 - 0.7 * nested,
        1 - 0.7 * wrapping,
        max(0.6, 1 - 1.5 * _share_doubled(sample)),
        0.3 if is_layout else 1.0,
        0.15 if _are_properties(outline, sample) else 1.0,
        0.5 if first.tag == "td" and not _is_card(outline, first) else 1.0,
        0.6 if first.closest(CAROUSEL) is not None else 1.0,
    ]
    return math.prod(factors)


def _share_doubled(records: list[Record]) -> float:
    """The share of records that hold two like headings where most hold one: each of those is two records."""
    headings = [
        Counter(look(e) for part in record for e in (part, *part.select("h2, h3, h4")) if e.tag in HEADINGS)
        for record in records
    ]
    most = [max(counts.values(), default=0) for counts in headings]
    return mean(count > 1 for count in most) if median(most) == 1 else 0.0


def _is_all_links(outline: Outline, records: list[Record]) -> bool:
    linked = sum(outline.mass.get(link, 0) for record in records for link in record[0].select("a"))
    return linked > 0.9 * sum(outline.mass[record[0]] for record in records)


def _holds_list(outline: Outline, record: Record) -> bool:
    tail = record[1:]
    return _is_list(outline, tail, sum(outline.mass.get(part, 0) for part in tail)) or any(
        _wraps_list(outline, part) for part in record
    )


def _wraps_list(outline: Outline, row: Element) -> bool:
    """Whether the row is mostly a list of records itself, as a section or a line of a grid is."""
    holder = row
    while holder in outline.kids and outline.mass[holder] > 0.7 * outline.mass[row] and (kids := outline.kids[holder]):
        if _is_list(outline, kids, outline.mass[row]):
            return True
        holder = max(kids, key=outline.mass.__getitem__)
    return False


def _is_list(outline: Outline, siblings: list[Element], whole: int) -> bool:
    rich = [
        one
        for one in siblings
        if (outline.pieces.get(one, 0) > 1 and one.tag not in ("td", "p") and one.select_one("a[href]") is not None)
        or (one.tag == "td" and _is_card(outline, one))
        or (one.tag == "li" and outline.mass.get(one, 0) > 14 and compiled(MONEY).search(outline.text(one)))
    ]
    alike = [one for one in rich if look(one) == look(rich[len(rich) // 2])]
    return (
        len(alike) > 1
        and sum(outline.mass[one] for one in alike) > 0.7 * whole
        and _likeness([[one] for one in alike[:6]]) > 0.85
    )


def _is_card(outline: Outline, cell: Element) -> bool:
    """Whether a table's cell could be a whole record, as in a grid of products."""
    return outline.pieces.get(cell, 0) > 2 and cell.select_one("img") is not None


def _are_properties(outline: Outline, records: list[Record]) -> bool:
    """Whether the rows are the labels and values of one thing, as in a table of specifications."""
    firsts = [
        next(record[0].stripped_strings, "")
        for record in records
        if sum(outline.pieces.get(part, 0) for part in record) < 5 and not _starts_with_link(record[0])
    ]
    return 2 * len({text for text in firsts if text.endswith(":") or is_term(text)}) >= len(records)


def _starts_with_link(row: Element) -> bool:
    link = row.select_one("a[href]")
    return link is not None and row.text.strip().startswith(link.text.strip())


def even_total(masses: list[int]) -> float:
    """The total, with no row counted as far more than a typical one."""
    limit = 3 * median([mass for mass in masses if mass] or [0])
    return sum(min(mass, limit) for mass in masses)


def enough(count: int) -> float:
    return count / (count + 2.5)


def _likeness(records: list[Record]) -> float:
    """By tags as well as by classes, which may only alternate for stripes."""
    elements = [[inner for part in record for inner in (part, *part.select("*")[:150])] for record in records]
    by_look = _agreement([{look(inner) for inner in record} for record in elements])
    by_tag = _agreement(
        [{f"{getattr(inner.parent, 'tag', '')} {inner.tag}" for inner in record} for record in elements]
    )
    return 0.65 * by_look + 0.35 * by_tag


def _agreement(skeletons: list[set[str]]) -> float:
    counts = Counter(name for skeleton in skeletons for name in skeleton)
    usual = {name for name, count in counts.items() if count > len(skeletons) / 2}
    return mean(2 * len(skeleton & usual) / (len(skeleton) + len(usual)) for skeleton in skeletons)
