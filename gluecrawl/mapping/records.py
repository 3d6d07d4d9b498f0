"""Proposes the sets of repeated elements that could be a page's records."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean, median

from turbohtml import Element

from gluecrawl.mapping.candidates import spread
from gluecrawl.mapping.leads import lead_selector
from gluecrawl.mapping.markup import Step, look, named_steps, tag_step
from gluecrawl.mapping.outline import Outline
from gluecrawl.mapping.runs import run_heads, run_of
from gluecrawl.mapping.vocabulary import is_term, word_list
from gluecrawl.mapping.words import stems

SEEDS = 30
CAROUSEL = ":is(ul, ol, div):is([class*=slides i], [class*=slider i], [class*=carousel i], [class*=swiper], [id*=ticker], [class*=ticker])"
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
    for parent, step, is_run in _seeds(outline):
        for selector, cost in _selectors(outline, parent, step):
            if (selector, is_run) in tried:
                continue
            tried.add((selector, is_run))
            rows = outline.page.document.select(selector)
            group = _without_strays(outline, Group(selector, rows, cost, step if is_run else None), keep_adverts)
            group.cost += 20 * sum(other.page.document.select_one(selector) is None for other in others)
            key = is_run, tuple(group.rows)
            if group.rows and (key not in groups or group.cost < groups[key].cost):
                groups[key] = group
    for group in groups.values():
        group.quality = _quality(outline, group)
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
        if len(kids) < 2 or not outline.pieces[parent]:
            continue
        alike: dict[Step, list[Element]] = defaultdict(list)
        for kid in kids:
            if kid.tag not in NEVER_RECORDS or kid.tag in ("b", "strong"):
                for step in dict.fromkeys((*named_steps(kid)[:4], tag_step(kid.tag))):
                    alike[step].append(kid)
        alike = {step: rows for step, rows in alike.items() if len(rows) > 1 and step.cost < 9}
        found = [
            (step, False, [_mass(outline, row) for row in rows])
            for step, rows in alike.items()
            if rows[0].tag not in NEVER_RECORDS
        ]
        found += [(step, True, masses) for step, masses in run_heads(outline, parent, alike)]
        for step, is_run, masses in found:
            weight = _even_mass(masses) * _enough(len(masses)) * (0.3 if parent in outline.aside else 1)
            key = f"{look(parent)} {parent.attr('id')}", step, is_run
            weights[key] += weight
            if key not in parents or weight > parents[key][0]:
                parents[key] = weight, parent
    best = sorted(weights, key=lambda key: -weights[key])[:SEEDS]
    return [(parents[key][1], key[1], key[2]) for key in best if weights[key]]


def _selectors(outline: Outline, parent: Element, step: Step) -> Iterator[tuple[str, float]]:
    """From the whole page down to this parent alone. A named container is preferred: it keeps look-alikes out."""
    named = step.css != tag_step(step.css.split(".")[0].split("[")[0].split(":")[0]).css
    if named or step.css == "article":
        yield step.css, step.cost + 2.0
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


def _without_strays(outline: Outline, group: Group, keep_adverts: bool) -> Group:
    """Header rows and adverts stand among the records, and are not records."""
    group.rows = [row for row in group.rows if row in outline.mass]
    strays = {row for row in group.rows if _is_header(outline, row)}
    if not keep_adverts:
        adverts = {row for row in group.rows if not word_list("advert").isdisjoint(stems(row.attr("class") or ""))}
        strays |= adverts if 2 * len(adverts) < len(group.rows) else set()
    test = excluding([row for row in group.rows if row not in strays], list(strays)) if strays else None
    if test:
        group.selector += test
        group.rows = [row for row in group.rows if row not in strays]
        group.cost += 0.5
    return group


def _is_header(outline: Outline, row: Element) -> bool:
    table = outline.reader.tables.around(row) if row.tag == "tr" else None
    if table is None:
        return False
    is_banner = len(table.headers) > 1 and len(outline.kids[row]) == 1 and len(table.grid.get(row, ())) > 1
    return is_banner or row in table.header_rows or row.select_one(":scope > td") is None or row.matches("tfoot > tr")


def excluding(wanted: list[Element], strays: list[Element]) -> str | None:
    """CSS to add to the row selector so that it keeps all of `wanted` and none of `strays`."""
    if not wanted:
        return None
    inside = sorted(
        {step for part in wanted[0].select("*")[:80] for step in _steps(part)}, key=lambda step: (step.cost, step.css)
    )
    own = [f":not({step.css[len(row.tag) :]})" for row in strays[:4] for step in named_steps(row) if step.cost < 4]
    foreign = [
        f":not(:has({step.css}))" for row in strays[:4] for part in row.select("*")[:20] for step in _steps(part)
    ]
    tests = [
        *own,
        *(f":has({step.css})" for step in inside if step.cost < 9),
        *foreign,
        ":not(:has([colspan]))",
        ":not(:first-child)",
    ]
    chosen = ""
    for test in dict.fromkeys(tests):
        left = [row for row in strays if row.matches(test)]
        if len(left) < len(strays) and all(row.matches(test) for row in wanted):
            if not left:
                return test if not any(row.matches(test) for row in strays) and not chosen else chosen + test
            chosen, strays = chosen + test, left
    return None


def _steps(element: Element) -> list[Step]:
    return [*named_steps(element)[:2], tag_step(element.tag)]


def _quality(outline: Outline, group: Group) -> float:
    """How much the group looks like what the page is for: much text, in many rich and like rows, outside menus."""
    records = [run_of(row, group.head) if group.head else [row] for row in group.rows]
    masses = [sum(_mass(outline, part) for part in record) for record in records]
    kept = [(record, mass) for record, mass in zip(records, masses, strict=True) if mass]
    if not kept:
        return 0.0
    apart = [record[0] in outline.aside or record[0] in outline.hidden for record, _ in kept]
    main = [mass for (_, mass), is_apart in zip(kept, apart, strict=True) if not is_apart]
    standing = (len(main) / len(kept)) ** 2 if main else 0.3
    standing *= 0.6 if group.rows[0].closest(CAROUSEL) is not None else 1.0
    sample = [record for record, _ in spread(kept, 14)]
    pieces = median(sum(outline.pieces.get(part, 1) for part in record) for record in sample)
    if not main and pieces < 3:  # a menu
        return 0.0
    richness = 0.35 if pieces < 2 else 0.75 if pieces < 3 else 1.0 if pieces < 80 else 0.6
    members = set(group.rows)
    wrapping = fmean(
        _is_list(outline, record[1:], sum(outline.mass.get(p, 0) for p in record[1:]))
        or any(_wraps_list(outline, part) for part in record)
        for record in sample
    )
    nested = fmean(any(above in members for above in record[0].ancestors) for record in sample)
    share = _even_mass(main or masses) / max(outline.main_mass, _even_mass(masses), 1)
    cells = 0.15 if _are_properties(outline, sample) else 0.5 if group.rows[0].tag == "td" else 1.0
    return float(
        share**0.4
        * _likeness(sample)
        * _enough(len(kept))
        * standing
        * richness
        * (1 - 0.7 * nested)
        * (1 - 0.7 * wrapping)
        * cells
    )


def _are_properties(outline: Outline, records: list[list[Element]]) -> bool:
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
        if outline.pieces.get(one, 0) > 1 and one.tag not in ("td", "p") and one.select_one("a[href]") is not None
    ]
    alike = [one for one in rich if look(one) == look(rich[len(rich) // 2])]
    return (
        len(alike) > 1
        and sum(outline.mass[one] for one in alike) > 0.7 * whole
        and _likeness([[one] for one in alike[:6]]) > 0.85
    )


def _mass(outline: Outline, element: Element) -> int:
    return outline.mass.get(element, 0) + 5 * outline.pieces.get(element, 0)


def _even_mass(masses: list[int]) -> float:
    """The total, with no row counted as far more than a typical one."""
    limit = 3 * median([mass for mass in masses if mass] or [0])
    return sum(min(mass, limit) for mass in masses)


def _enough(count: int) -> float:
    return count / (count + 2.5)


def _likeness(records: list[list[Element]]) -> float:
    skeletons = [{look(inner) for part in record for inner in (part, *part.select("*")[:150])} for record in records]
    counts = Counter(name for skeleton in skeletons for name in skeleton)
    usual = {name for name, count in counts.items() if count > len(skeletons) / 2}
    return fmean(2 * len(skeleton & usual) / (len(skeleton) + len(usual)) for skeleton in skeletons)


def _distinct(groups: list[Group]) -> list[Group]:
    """Drops a group that is a better one again: some of its rows, or wrappers around the same text."""
    kept: list[Group] = []
    for group in groups:
        rows = set(group.rows)
        again = sum(rows <= set(other.rows) and bool(other.head) == bool(group.head) for other in kept)
        if group.quality > 0 and again < 1 + (len(kept) < 3):
            kept.append(group)
    return kept
