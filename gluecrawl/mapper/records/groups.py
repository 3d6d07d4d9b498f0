"""Proposes the sets of repeated elements that could be a page's records."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial

from turbohtml import Element

from gluecrawl.mapper.language.meanings import meanings_of
from gluecrawl.mapper.language.vocabulary import word_list
from gluecrawl.mapper.language.words import stems
from gluecrawl.mapper.markup import Step, look, named_steps, tag_step
from gluecrawl.mapper.outline import Outline
from gluecrawl.mapper.records.climbing import climbed
from gluecrawl.mapper.records.leads import lead_selector
from gluecrawl.mapper.records.list_quality import enough, even_total, quality
from gluecrawl.mapper.records.runs import run_heads, run_of
from gluecrawl.mapper.records.strays import excluding, find_strays
from gluecrawl.mapper.tallies import commonest

SEEDS = 30
NEVER_RECORDS = frozenset({"br", "hr", "b", "i", "em", "strong", "option", "input", "label", "button", "th", "source"})


@dataclass
class Group:
    selector: str
    rows: list[Element]
    cost: float
    head: Step | None = None  # set where each row is only the first of a run of siblings
    quality: float = 0.0


def propose_groups(outline: Outline, keep_adverts: bool, others: Sequence[Outline] = ()) -> list[Group]:
    """The likeliest first. Of the selectors for one group, those that work on the other pages are preferred."""
    groups: dict[tuple[bool, tuple[Element, ...]], Group] = {}
    tried = set()
    cleaned = cache(partial(_without_strays, outline, keep_adverts))
    for parent, step, is_run in [*_seeds(outline), *((parent, step, False) for parent, step in climbed(outline))]:
        for selector, cost in _selectors(outline, parent, step):
            if (selector, is_run) in tried:
                continue
            tried.add((selector, is_run))
            rows = [row for row in outline.page.document.select(selector) if row in outline.mass]
            wanted, test = cleaned(tuple(rows))
            group = Group(
                selector + test, wanted, cost + _narrowness(step) + 0.5 * bool(test), step if is_run else None
            )
            is_unnamed = re.fullmatch(r"[\w >]+", selector)
            if is_unnamed and len({look(row.parent) for row in rows if isinstance(row.parent, Element)}) > 1:
                continue  # "ul > li" also finds lists that have nothing to do with this one
            group.cost += 20 * sum(other.page.document.select_one(selector) is None for other in others)
            key = is_run, tuple(group.rows)
            if group.rows and (key not in groups or group.cost < groups[key].cost):
                groups[key] = group
    for group in groups.values():
        group.quality = quality(outline, [run_of(row, group.head) if group.head else [row] for row in group.rows])
    ranked = _distinct(sorted(groups.values(), key=lambda group: -group.quality))
    if ranked and not ranked[0].head and (lead := lead_selector(outline, ranked[0].rows)):
        ranked[0].selector = f"{lead}, {ranked[0].selector}"
        ranked[0].rows = [row for row in outline.page.document.select(ranked[0].selector) if row in outline.mass]
    return ranked


def _seeds(outline: Outline) -> list[tuple[Element, Step, bool]]:
    """Like siblings, as (parent, test, whether each starts a run), with the most text first."""
    weights: dict[tuple[str, Step, bool], float] = defaultdict(float)
    parents: dict[tuple[str, Step, bool], tuple[float, Element]] = {}
    for parent, kids in outline.kids.items():
        # Records may each be alone in a bare wrapper, such as a table's cell.
        is_wrapper = len(kids) == 1 and outline.pieces[parent] > 2 and not named_steps(parent) and named_steps(kids[0])
        if (len(kids) < 2 and not is_wrapper) or not outline.pieces[parent]:
            continue
        alike: dict[Step, list[Element]] = defaultdict(list)
        for kid in kids:
            if kid.tag not in NEVER_RECORDS or kid.tag in ("b", "strong"):
                for step in dict.fromkeys((*named_steps(kid)[:4], tag_step(kid.tag))):
                    alike[step].append(kid)
        alike = {
            step: rows
            for step, rows in alike.items()
            if step.cost < 9 and (len(rows) > 1 or (is_wrapper and "." in step.css))
        }
        found = [
            (step, False, [outline.content(row) for row in rows])
            for step, rows in alike.items()
            if rows[0].tag not in NEVER_RECORDS
        ]
        found += [(step, True, masses) for step, masses in run_heads(outline, parent, alike)]
        for step, is_run, masses in found:
            weight = even_total(masses) * enough(len(masses)) * (0.3 if parent in outline.aside else 1)
            key = f"{look(parent)} {parent.attr('id')}", step, is_run
            weights[key] += weight
            if key not in parents or weight > parents[key][0]:
                parents[key] = weight, parent
    best = sorted(weights, key=lambda key: -weights[key])[:SEEDS]
    return [(parents[key][1], key[1], key[2]) for key in best if weights[key]]


def _selectors(outline: Outline, parent: Element, step: Step) -> Iterator[tuple[str, float]]:
    """From the whole page down to this parent alone. A named container is preferred: it keeps look-alikes out."""
    named = not step.css.replace("-", "").isalnum()
    if named or step.css == "article":
        yield step.css, step.cost + 2.0
    if step.css == "tr" and (widths := [n for row in outline.kids[parent] if (n := len(outline.kids[row])) > 2]):
        width = commonest(widths)[0]
        yield f"tr:has(> td:nth-child({width}):last-child)", step.cost + 8  # several tables that nothing names
    tail, depth, anchors = f" > {step.css}", 0, 0
    holder: Element | None = parent
    while holder is not None and anchors < 3 and depth < 8:
        steps = [name for name in named_steps(holder, ids=True) if name.cost < 9][:2]
        if holder.tag in ("main", "body", "table") or (depth == 0 and not steps):
            steps.append(Step(tag_step(holder.tag).css, "", 2.1))
        for name in steps:
            yield name.css + tail, step.cost + name.cost + 0.3 * depth
            if depth and named:
                yield f"{name.css} {step.css}", step.cost + name.cost + 0.3 * depth - 0.1
        anchors += bool(steps)
        own = steps[0].css if steps and steps[0].cost < 2 else tag_step(holder.tag).css
        tail, depth = f" > {own}{tail}", depth + 1
        holder = holder.parent if holder is not outline.body and isinstance(holder.parent, Element) else None
    yield f"{parent.css_path()} > {step.css}", step.cost + 12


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
    test = excluding(wanted, strays) if strays and len(wanted) > 1 else None
    return (wanted, test) if test else (list(rows), "")


def _distinct(groups: list[Group]) -> list[Group]:
    """Drops a group that is a better one again: some of its rows, or wrappers around the same text."""
    kept: list[Group] = []
    for group in groups:
        rows = set(group.rows)
        again = sum(rows <= set(other.rows) and bool(other.head) == bool(group.head) for other in kept)
        if group.quality > 0 and again < 1 + (len(kept) < 3):
            kept.append(group)
    return kept
