"""Writes CSS for rows: from the names of their boxes, and with tests that leave strays out."""

import re
from collections.abc import Iterator

from turbohtml import Element

from gluecrawl.extract.paging.addresses import OFFSET_NAME, PAGE_NAME
from gluecrawl.mapper.markup import Step, named_steps, sturdy_step, tag_step, without_tbody
from gluecrawl.mapper.outline import Outline
from gluecrawl.mapper.tallies import commonest

BY_POSITION = 12.0  # the cost of a path that has no name to go by
UP_OR_SORTING = re.compile(r"\.\./?|\?[CNMSD]=[NMSDA](?:[;&]O=[AD])?")
UNSHOWN = ("hidden", "aria-hidden", "v-for", "ng-repeat", "x-for")  # on a template, or a clone
TABLE_TESTS = (":has(td)", ":not(:has(th))", ":not(:has([colspan]))", ":has(> :nth-child(2))", ":not(:first-child)")


def row_selectors(outline: Outline, parent: Element, step: Step) -> Iterator[tuple[str, float]]:
    """Selectors and their costs for children of the parent, from all that are like them down to these alone."""
    deeper = "table " * (1 + sum(above.matches("table") for above in (parent, *parent.ancestors))) + "*"
    bodies = [above for above in (parent, *parent.ancestors) if above.matches("tbody")]
    is_added = any(body.source_line is None for body in bodies) or ("tbody" in step.css and outline.adds_tbody)
    for selector, cost in _anchored(outline, parent, step):
        plain = without_tbody(selector) if is_added else selector
        # With the <tbody> gone, the selector also reaches into tables within this one.
        reaches_in = plain != selector and outline.body.select_one(f"{plain}:is({deeper})") is not None
        yield plain + f":not({deeper})" * reaches_in, cost


def _anchored(outline: Outline, parent: Element, step: Step) -> Iterator[tuple[str, float]]:
    """A named container is preferred: it keeps look-alikes out."""
    named = not step.css.isalnum()
    if named or step.css == "article":
        yield step.css, step.cost + 2.0
    if step.css == "tr" and (widths := [n for row in outline.kids[parent] if (n := len(outline.kids[row])) > 2]):
        width = commonest(widths)[0]
        yield f"tr:has(> td:nth-child({width}):last-child)", step.cost + 8  # several tables that nothing names
    tail, depth, anchors = f" > {step.css}", 0, 0
    holder: Element | None = parent
    while holder is not None and anchors < 3 and depth < 8:
        steps = [name for name in named_steps(holder, ids=True) if name.cost < 9][:2]
        if holder.tag in ("main", "body", "table") or "-" in holder.tag or (depth == 0 and not steps):
            steps.append(Step(tag_step(holder.tag).css, "", 2.1))
        for name in steps:
            yield name.css + tail, step.cost + name.cost + 0.3 * depth
            if depth and named:
                yield f"{name.css} {step.css}", step.cost + name.cost + 0.3 * depth - 0.1
        anchors += bool(steps)
        tail, depth = f" > {sturdy_step(holder, ids=True).css}{tail}", depth + 1
        holder = holder.parent if holder is not outline.body and isinstance(holder.parent, Element) else None
    yield f"{parent.css_path()} > {step.css}", step.cost + BY_POSITION


def selector_of(outline: Outline, element: Element) -> str:
    """The sturdiest selector that finds this element and no other."""
    parent = element.parent if isinstance(element.parent, Element) else outline.body
    steps = [*named_steps(element, ids=True)[:2], tag_step(element.tag)]
    found = sorted((pair for step in steps for pair in row_selectors(outline, parent, step)), key=lambda pair: pair[1])
    return next((css for css, _ in found if outline.body.select(css) == [element]), without_tbody(element.css_path()))


def excluding(wanted: list[Element], strays: list[Element], *, partly: bool = False) -> str | None:
    """CSS to add to the row selector so that it keeps all of `wanted` and none of `strays`, or with `partly` fewer.

    The tests that are least likely to drop a record of a later page come first.
    """
    if not wanted:
        return None
    inside = sorted(
        {step for part in wanted[0].select("*")[:80] for step in _steps(part)}, key=lambda step: (step.cost, step.css)
    )
    tests = [
        *(f":not({step.css[len(row.tag) :]})" for row in strays[:4] for step in named_steps(row) if step.cost < 4),
        *(f":not({step.css} *)" for row in strays[:: len(strays) // 3 + 1] for step in _boxes(row, wanted[0])),
        *(f":not([{name}])" for row in strays[:4] for name in UNSHOWN if name in row.attrs),
        *(':not([style*="none"])' for row in strays[:4] if "none" in (row.attr("style") or "")),
        *(TABLE_TESTS if wanted[0].tag == "tr" else ()),
        *(test for row in strays[:6] for test in _by_address(row)),
        *(f":has({step.css})" for step in inside if step.cost < 9 and step.css != "tbody"),
        *(f":not(:has({step.css}))" for row in strays[:4] for part in row.select("*")[:20] for step in _steps(part)),
    ]
    chosen = ""
    for test in dict.fromkeys(tests):
        left = [row for row in strays if row.matches(test)]
        if len(left) < len(strays) and all(row.matches(test) for row in wanted):
            chosen, strays = chosen + test, left
            if not left:
                return chosen
    return chosen if partly else None


def steers_index(link: Element) -> bool:
    """Whether a link in a web server's index of files sorts it, or leads to the folder above."""
    return bool(UP_OR_SORTING.fullmatch(link.attr("href") or "")) or link.text == "Parent Directory"


def _by_address(stray: Element) -> list[str]:
    """Tests for a link that turns the page, or that starts unlike those to an index's files."""
    link = stray if stray.tag == "a" else stray.select_one("a")
    address = link.attr("href") or "" if link is not None else ""
    start = re.match(r"[?/]|\.\.", address) if link is not None and steers_index(link) else None
    paging = re.search(rf"[?&/](?:{PAGE_NAME}|{OFFSET_NAME})[=/](?=\d)", address)
    test = f'[href^="{start[0]}"]' if start else f'[href*="{paging[0]}"]' if paging else ""
    return [f":not({test})" if link is stray else f":not(:has({test}))"] if test else []


def _boxes(stray: Element, record: Element) -> list[Step]:
    """Tests for what holds the stray and not the record, the outermost first."""
    shared = set(record.ancestors)
    boxes = [box for box in stray.ancestors if isinstance(box, Element) and box not in shared]
    steps = [step for box in reversed(boxes) for step in named_steps(box, ids=True) if step.cost < 4]
    return sorted(steps, key=lambda step: step.cost >= 2)


def _steps(element: Element) -> list[Step]:
    return [*named_steps(element)[:2], tag_step(element.tag)]
