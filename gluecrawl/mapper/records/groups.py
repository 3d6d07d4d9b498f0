"""Proposes the sets of repeated elements that could be a page's records."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, partial

from turbohtml import Element

from gluecrawl.extract.sections import Section
from gluecrawl.mapper.language.meanings import meanings_of
from gluecrawl.mapper.language.vocabulary import word_list
from gluecrawl.mapper.language.words import stems
from gluecrawl.mapper.markup import Step, look, named_steps, sturdy_step, tag_step
from gluecrawl.mapper.outline import Outline
from gluecrawl.mapper.records.list_quality import enough, even_total, list_traits, quality
from gluecrawl.mapper.records.runs import run_heads, run_of
from gluecrawl.mapper.records.sections import sections_of
from gluecrawl.mapper.records.selectors import BY_POSITION, excluding, row_selectors, selector_of
from gluecrawl.mapper.records.strays import find_strays, lead_selector
from gluecrawl.mapper.records.tables import fold, turning
from gluecrawl.pages.xml import FEED_ENTRIES

SEEDS = 30
BOXES = 6  # of one kind, that are each tried alone
MOST_GROUPS = 22
MOST_PARTED = 10  # groups that are parted into sections
MOST_SECTIONS = 20
MOST_TABLES = 40
REPEAT = 0.6  # what is left of a group's claim to a place, for each likelier one that has its rows too
TABLE_PARTS = frozenset({"thead", "tfoot"})
NEVER_RECORDS = frozenset({"br", "hr", "b", "i", "em", "strong", "option", "input", "label", "button", "th", "source"})


@dataclass(eq=False)
class Group:
    selector: str
    rows: list[Element]
    cost: float
    head: Step | None = None  # set where each row is only the first of a run of siblings
    section: Section | None = None
    traits: dict[str, float] = field(default_factory=dict)
    quality: float = 0.0

    def judge(self, outline: Outline, records: list[list[Element]] | None = None) -> "Group":
        """`records` has all the parts of each record, where they are not the row or its run."""
        records = records or [run_of(row, self.head) if self.head else [row] for row in self.rows]
        self.traits |= list_traits(outline, records, bool(self.head)) | {"cost": self.cost}
        self.quality = quality(self.traits)
        return self


ByRows = dict[tuple[bool, tuple[Element, ...]], Group]  # by whether they start runs, and the rows


def propose_groups(outline: Outline, keep_adverts: bool, others: Sequence[Outline] = ()) -> list[Group]:
    """The likeliest first. Of the selectors for one group, those that work on the other pages are preferred."""
    if entries := list(_of_feed(outline)):
        return entries
    found: ByRows = {}
    for group in _repeated(outline, keep_adverts):
        group.cost += 20 * sum(other.page.document.select_one(group.selector) is None for other in others)
        key = bool(group.head), tuple(group.rows)
        if group.rows and (key not in found or group.cost < found[key].cost):
            found[key] = group
    groups = _varied(outline, [group.judge(outline) for group in found.values()])
    if groups and not groups[0].head and (lead := lead_selector(outline, groups[0].rows)):
        groups[0].selector = f"{lead}, {groups[0].selector}"
        groups[0].rows = outline.select(groups[0].selector)
    parts = [] if outline.is_sampled else _parted([outline, *others], groups, found)
    groups = list(dict.fromkeys([*groups[:MOST_GROUPS], *parts, *_of_columns(outline)]))
    return sorted(groups, key=lambda group: -group.quality)


def _repeated(outline: Outline, keep_adverts: bool) -> Iterator[Group]:
    tried, cleaned = set(), cache(partial(_without_strays, outline, keep_adverts))
    for parents, step, is_run in _seeds(outline):
        for parent in parents:
            for selector, cost in row_selectors(outline, parent, step):
                # By position alone, each line of a grid would be a list.
                if (selector, is_run) in tried or (parent is not parents[0] and cost >= BY_POSITION):
                    continue
                tried.add((selector, is_run))
                rows = outline.select(selector)
                is_unnamed = re.fullmatch(r"[\w >]+", selector)
                if (
                    is_unnamed
                    and len({look(row.parent) for row in rows if isinstance(row.parent, Element)} - TABLE_PARTS) > 1
                ):
                    continue  # "ul > li" also finds lists that have nothing to do with this one
                rows, test = cleaned(tuple(rows))
                yield Group(
                    selector + test, rows, cost + _narrowness(step) + 0.5 * bool(test), step if is_run else None
                )


def _seeds(outline: Outline) -> list[tuple[list[Element], Step, bool]]:
    """Like siblings, as (their parents, test, whether each starts a run), with the most text first."""
    kinds: dict[tuple[str, Step, bool], dict[Element, float]] = defaultdict(dict)
    for parent, kids in outline.kids.items():
        if not kids or outline.pieces[parent] < 2:
            continue
        # Records may each be alone in a wrapper that has no name to go by, such as a table's cell.
        is_wrapper = len(kids) == 1 and sturdy_step(parent) == tag_step(parent.tag)
        alike: dict[Step, list[Element]] = defaultdict(list)
        for kid in kids if len(kids) > 1 or is_wrapper else ():
            if kid.tag not in NEVER_RECORDS or kid.tag in ("b", "strong"):
                for step in dict.fromkeys((*named_steps(kid)[:4], tag_step(kid.tag))):
                    alike[step].append(kid)
        alike = {
            step: rows
            for step, rows in alike.items()
            if step.cost < 9 and (len(rows) > 1 or (is_wrapper and not step.css.isalnum()))
        }
        found = [
            (step, False, list(map(outline.content, rows)))
            for step, rows in alike.items()
            if rows[0].tag not in NEVER_RECORDS
        ]
        for step, is_run, masses in found + [
            (step, True, masses) for step, masses in run_heads(outline, parent, alike)
        ]:
            weight = even_total(masses) * enough(len(masses)) * (0.3 if parent in outline.aside else 1)
            kinds[look(parent), step, is_run][parent] = weight
    # The several names of the same siblings count as one seed.
    totals = {key: sum(weights.values()) for key, weights in kinds.items()}
    least = min(sorted(set(totals.values()) - {0}, reverse=True)[:SEEDS], default=1)
    return [
        (sorted(kinds[key], key=kinds[key].__getitem__, reverse=True)[:BOXES], key[1], key[2])
        for key in sorted(totals, key=totals.__getitem__, reverse=True)[: 3 * SEEDS]
        if totals[key] >= least
    ]


def _narrowness(step: Step) -> float:
    """In class="item in-stock", "item" says what every record is, and "in-stock" only what this page's are like."""
    if not (name := re.fullmatch(r"\w+\.([\w-]+)", step.css)) or not (words := stems(name[1])):
        return 0.0
    kinds = word_list("records") | word_list("boxes")
    rest = [word for word in words if word not in kinds]
    if meanings_of(" ".join(rest)).keys() - {"title"} or not word_list("badges").isdisjoint(rest):
        return 0.25
    return -0.25 if words[-1] in kinds else 0.0


def _without_strays(outline: Outline, keep_adverts: bool, rows: tuple[Element, ...]) -> tuple[list[Element], str]:
    """The rows that are records, and the test that leaves the others out."""
    strays = find_strays(outline, list(rows), keep_adverts)
    unwanted = set(strays)
    wanted = [row for row in rows if row not in unwanted]
    test = excluding(wanted, strays, partly=True) if strays and len(wanted) > 1 else None
    return [row for row in rows if not test or row not in unwanted or row.matches(test)], test or ""


def _varied(outline: Outline, groups: list[Group]) -> list[Group]:
    """The likeliest first, but a group that is a likelier one again gives way: some of its rows, or their wrappers."""
    claims: dict[Group, float] = {}
    held: list[set[Element]] = []  # for each likelier group, the innermost elements with all of a row's text
    for group in sorted((group for group in groups if group.quality), key=lambda group: -group.quality):
        cores = {outline.core(row) for row in group.rows} if not group.head else set()
        wider = [len(other) for other in held if cores and cores <= other]
        group.traits |= {"repeats": wider.count(len(cores)), "of_wider": len(cores) / max(wider) if wider else 1.0}
        is_box = not group.traits["repeats"] and not group.traits["left_out"]  # one whole box of a wider list
        claims[group] = group.quality * REPEAT ** (min(len(wider), 1) if is_box else len(wider))
        held.append(cores)
    return sorted(claims, key=lambda group: -claims[group])


def _parted(outlines: list[Outline], groups: list[Group], known: ByRows) -> list[Group]:
    """The likeliest groups' rows under each of their headings."""
    outline, *others = outlines
    parts: dict[tuple[Element, int], Group] = {}
    for whole in [group for group in groups if not group.traits["repeats"]][:MOST_PARTED]:
        selector, cost, every = whole.selector, whole.cost, whole.rows
        for section, heading in sections_of(outline, every).items() if whole.section is None else ():
            rows = section.keep(every, outline.page.document) if len(parts) < MOST_SECTIONS else []
            if not 0 < len(rows) < len(every) or (heading, len(rows)) in parts:
                continue
            part = Group(selector, rows, cost + (10 if re.search(r"\d", section.heading) else 3), whole.head, section)
            part = known.setdefault((bool(part.head), tuple(rows)), part)
            # The same rows may have been found by their position, or by a generated name.
            if part.cost > cost + 6 and all(section.keep(o.select(selector), o.page.document) for o in others):
                part.selector, part.section, part.cost = selector, section, cost + 6
            part.traits |= {"section": 1.0, "of_wider": len(rows) / len(every)}
            parts[heading, len(rows)] = part.judge(outline)
    return [part for part in parts.values() if part.quality]


def _of_feed(outline: Outline) -> Iterator[Group]:
    """A feed's entries are its records, even on a day when it has only one."""
    for selector in FEED_ENTRIES if outline.page.is_xml else ():
        if len(rows := outline.select(selector)) == 1:
            group = Group(selector, rows, 0.0).judge(outline)
            group.quality = 1.0
            yield group


def _of_columns(outline: Outline) -> Iterator[Group]:
    """The records of tables in which they are not the rows: each column, or each group of cells in a row."""
    for element in outline.select("table:not(:has(table))")[:MOST_TABLES]:
        table = outline.reader.tables.around(element)
        if table is None:
            continue
        if width := fold(table):
            selector = f"{selector_of(outline, element)} tr > td:nth-child({width}n+1)"
            if (header := table.header_rows[0]).select_one("td") is not None:
                selector += ":not(thead *)" if header.matches("thead *") else ":not(:first-child > *)"
            rows = outline.select(selector)
            lines = [outline.kids[cell.parent] for cell in rows]
            records = [line[line.index(cell) :][:width] for cell, line in zip(rows, lines, strict=True)]
            yield from [Group(selector, rows, 4.0, traits={"folded": 1.0}).judge(outline, records)] if rows else []
        elif turned := turning(outline, table):
            first, *below = table.grid.values()
            # A table's head and its body each have a first row.
            line = "thead > tr" if first[0].matches("thead *") else "tr"
            selector = f"{selector_of(outline, element)} {line}:first-of-type > :not(:first-child)"
            records = [
                list(cells) for cells in zip(first, *(row for row in below if len(row) == len(first)), strict=True)
            ]
            selector += "" if outline.select(selector) == first[1:] else ":not(tbody ~ * *)"
            if outline.select(selector) == first[1:]:
                yield Group(selector, first[1:], 4.0, traits={"turned": turned}).judge(outline, records[1:])
