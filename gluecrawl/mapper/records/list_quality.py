"""Judges how much a group of elements looks like what its page is for."""

import math
from collections import Counter, defaultdict
from statistics import median

from turbohtml import Element

from gluecrawl.mapper.language.meanings import is_term
from gluecrawl.mapper.language.shapes import MONEY, compiled
from gluecrawl.mapper.markup import look
from gluecrawl.mapper.outline import HEADINGS, Outline
from gluecrawl.mapper.records.runs import loose_text
from gluecrawl.mapper.records.tables import fold, other_half, turning
from gluecrawl.mapper.tallies import mean, spread

Record = list[Element]  # one element, or a run of siblings
CAROUSEL = (
    ":is(ul, ol, div):is([class*=slides i], [class*=slider i], [class*=carousel i], [class*=swiper], "
    "[id*=ticker], [class*=ticker])"
)
SAMPLE = 14
# The share of its quality that a list loses by each trait.
LOSSES = {"nested": 0.7, "wrapping": 0.7, "layout": 0.7, "properties": 0.85, "cells": 0.5, "carousel": 0.4}


def list_traits(outline: Outline, records: list[Record], is_run: bool) -> dict[str, float]:
    """What speaks for or against a list. Empty if its records show nothing."""
    records = [record for record in records if any(outline.pieces[part] for part in record)]
    if not records:
        return {}
    main = [record for record in records if record[0] not in outline.aside and record[0] not in outline.hidden]
    sample, first, members = spread(records, SAMPLE), records[0][0], {record[0] for record in records}
    pieces = median(sum(outline.pieces.get(part, 1) for part in record) for record in sample)
    content = even_total([sum(map(outline.content, record)) for record in main or records])
    if is_run and (loose := median(len(loose_text(record[0])) for record in sample)):
        pieces, content = pieces + 2, content + loose * len(records)
    boxes, taken = {record[0].parent for record in records}, {part for record in records for part in record}
    siblings = (kid for box in boxes for kid in outline.kids[box])
    others = [kid for kid in siblings if kid not in taken and kid.tag == first.tag and pieces < 2 * outline.pieces[kid]]
    return {
        "records": len(records),
        "run": is_run,
        "pieces": pieces,
        "in_main": len(main) / len(records),
        "hidden": mean(record[0] in outline.hidden for record in sample),
        "all_links": _is_all_links(outline, sample),
        "share": min(1.0, content / (outline.main_content if main else outline.content(outline.body))),
        "likeness": _likeness(sample),
        "boxes": len(boxes),
        "left_out": len(others) / (len(others) + len(records)),
        "distinct": len({"".join(part.text for part in record) for record in sample}) / len(sample),
        "nested": mean(not members.isdisjoint(record[0].ancestors) for record in sample),
        "wrapping": mean(_holds_list(outline, record) for record in sample),
        "copied": _share_copied(records) if len(boxes) > 1 and pieces > 1 else 0.0,
        "doubled": _share_doubled(sample),
        "layout": len(records) < 4 and (pieces > 40 or any(r[0].select_one("h1") is not None for r in sample)),
        "properties": _are_properties(outline, sample),
        "cells": first.tag == "td" and len(records[0]) == 1 and not _is_card(outline, first),
        "carousel": first.closest(CAROUSEL) is not None,
        "noscript": first.closest("noscript") is not None,
    } | (_table_traits(outline, sample) if first.tag == "tr" else {})


def quality(traits: dict[str, float]) -> float:
    """From 0 to about 1: much text, in many rich and like records, outside menus."""
    if "records" not in traits:
        return 0.0
    pieces, in_main = traits["pieces"], traits["in_main"]
    if not in_main and pieces < 3:  # a menu
        return 0.0
    factors = [
        traits["share"] ** 0.4 * traits["likeness"] * enough(int(traits["records"])) * traits.get("turned", 1.0),
        1.0 if in_main == 1 else 0.8 * in_main**2 if in_main else 0.1 if traits["all_links"] else 0.3,
        0.35 if pieces < 2 else 0.75 if pieces < 3 else 1.0 if pieces < 80 else 0.6,
        max(0.6, 1 - 1.5 * traits["doubled"]),
        max(0.6, 1 - 2 * traits["copied"]),
        *(1 - loss * traits.get(name, 0.0) for name, loss in LOSSES.items()),
    ]
    return float(math.prod(factors))


def _table_traits(outline: Outline, records: list[Record]) -> dict[str, float]:
    """The rows of a turned or folded table are not records, and nor are those of two halves taken together."""
    elements = [record[0].closest("table") for record in records]
    table = outline.reader.tables.around(records[0][0])
    if table is None or elements[0] is None:
        return {}
    half = other_half(outline, elements[0])
    is_misread = fold(table) > 0 or turning(outline, table) == 1 or (half is not None and half in elements)
    return {"headed": bool(table.headers), "halved": half is not None} | ({"properties": 1.0} if is_misread else {})


def _share_copied(records: list[Record]) -> float:
    """The share of records in a box that only shows some of the others again, as "Bestsellers" does."""
    counts, boxes = Counter(record[0].text for record in records), defaultdict(list)
    for row, *_ in records:
        boxes[row.parent].append(counts[row.text] > 1)
    return sum(len(box) for box in boxes.values() if len(box) > 1 and all(box)) / len(records)


def _share_doubled(records: list[Record]) -> float:
    """The share of records that hold two like headings where most hold one: each of those is two records."""
    headings = [
        Counter(look(e) for part in record for e in (part, *part.select("h2, h3, h4")) if e.tag in HEADINGS)
        for record in records
    ]
    most = [max(counts.values(), default=0) for counts in headings]
    return mean(count > 1 for count in most) if median(most) == 1 else 0.0


def _is_all_links(outline: Outline, records: list[Record]) -> bool:
    linked = sum(outline.mass[link] for record in records for link in record[0].select("a"))
    return linked > 0.9 * sum(outline.mass[record[0]] for record in records)


def _holds_list(outline: Outline, record: Record) -> bool:
    tail = record[1:]
    return _is_list(outline, tail, sum(outline.mass[part] for part in tail)) or any(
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
        if (outline.pieces[one] > 1 and one.tag not in ("td", "p") and one.select_one("a[href]") is not None)
        or (one.tag == "td" and _is_card(outline, one))
        or (one.tag == "li" and outline.mass[one] > 14 and compiled(MONEY).search(outline.text(one)))
    ]
    alike = [one for one in rich if look(one) == look(rich[len(rich) // 2])]
    return (
        len(alike) > 1
        and sum(outline.mass[one] for one in alike) > 0.7 * whole
        and _likeness([[one] for one in alike[:6]]) > 0.85
    )


def _is_card(outline: Outline, cell: Element) -> bool:
    """Whether a table's cell could be a whole record, as in a grid of products."""
    return outline.pieces[cell] > 2 and cell.select_one("img") is not None


def _are_properties(outline: Outline, records: list[Record]) -> bool:
    """Whether the rows are the labels and values of one thing, as in a table of specifications."""
    firsts = [
        next(record[0].stripped_strings, "")
        for record in records
        if sum(outline.pieces[part] for part in record) < 5 and not _starts_with_link(record[0])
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
