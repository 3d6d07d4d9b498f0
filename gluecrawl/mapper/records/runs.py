"""Records with no wrapper: a head element and the siblings that follow it, up to the next head."""

from bisect import bisect
from collections.abc import Iterator
from itertools import islice, pairwise, takewhile

from turbohtml import Element, Text

from gluecrawl.mapper.markup import Path, Step, look, named_steps, sturdy_step, tag_step
from gluecrawl.mapper.outline import HEADINGS, UNREAD, Outline

LONGEST_RUN = 14
SKIPPED = UNREAD | {"noscript"}


def run_of(head: Element, step: Step) -> list[Element]:
    following = (node for node in head.next_siblings if isinstance(node, Element) and node.tag not in SKIPPED)
    return [head, *islice(takewhile(lambda sibling: not sibling.matches(step.css), following), LONGEST_RUN)]


def run_heads(outline: Outline, parent: Element, alike: dict[Step, list[Element]]) -> Iterator[tuple[Step, list[int]]]:
    """The tests for children that start runs, each with the amount of text in its runs."""
    kids = outline.kids[parent]
    if parent.tag == "pre" and len(links := [kid for kid in kids if kid.tag == "a"]) > 1:  # a line for each link
        yield tag_step("a"), [outline.content(link) + len(loose_text(link)) for link in links]
        return
    if len(kids) < 4:
        return
    position = {kid: number for number, kid in enumerate(kids)}
    taken: list[list[int]] = []
    for step, heads in sorted((alike | _told_by_content(outline, kids)).items(), key=lambda item: position[item[1][0]]):
        starts = sorted({position[head] for head in heads})
        if 2 * len(heads) > len(kids) + 1 or 2 * sum(outline.pieces[head] > 0 for head in heads) <= len(heads):
            continue
        # What alternates with an earlier head is the rest of its run, unless some records lack that head.
        alternates = any(other != starts and abs(len(other) - len(starts)) <= len(starts) // 5 for other in taken)
        if alternates and not (heads[0].tag in HEADINGS and len(starts) > max(map(len, taken))):
            continue
        if heads[0].tag not in HEADINGS and any(_is_part_of(starts, other) for other in taken):
            continue
        runs = [kids[start:end][: LONGEST_RUN + 1] for start, end in zip(starts, [*starts[1:], len(kids)], strict=True)]
        tails = [sum(outline.mass[kid] for kid in run[1:]) + len(loose_text(run[0])) for run in runs]
        kinds = {look(head) for head in heads}
        differs = sum(any(look(kid) not in kinds for kid in run[1:]) for run in runs) or ":has" in step.css
        if differs and sum(map(bool, tails)) >= 0.7 * len(runs):
            taken.append(starts)
            yield step, [tail + outline.mass[run[0]] + 10 * len(run) for tail, run in zip(tails, runs, strict=True)]


def _is_part_of(starts: list[int], earlier: list[int]) -> bool:
    """Whether no run of the earlier head has two of these. Runs from them would pair each record with the next."""
    return set(starts).isdisjoint(earlier) and len({bisect(earlier, start) for start in starts}) == len(starts)


def _told_by_content(outline: Outline, kids: list[Element]) -> dict[Step, list[Element]]:
    """Heads among siblings that all look the same, such as pairs of bare table rows."""
    tag = kids[len(kids) // 2].tag
    if len(kids) < 6 or any(kid.tag != tag for kid in kids[1:]):
        return {}
    found = {}
    for inner in [inner for kid in kids[:4] for inner in kid.select("*")[:8]]:
        step, name = next(iter(named_steps(inner)), tag_step(inner.tag)), tag_step(tag).css
        starts = [number for number, kid in enumerate(kids) if kid.select_one(step.css) is not None]
        gaps = {after - before for before, after in pairwise(starts)}
        if (
            len(starts) > 2
            and len(gaps) == 1
            and 1 < min(gaps) < 6
            and kids[starts[0] + 1].select_one(step.css) is None
        ):
            shapes = [[(part.tag, look(part)) for part in outline.kids[kids[n]]] for n in (starts[0], starts[0] + 1)]
            if shapes[0] != shapes[1] or len(shapes[0]) < 3:
                found[Step(f"{name}:has({step.css})", f"{name}[.//{step.xpath}]", step.cost + 1)] = [
                    kids[n] for n in starts
                ]
                break
    return found


def loose_text(head: Element) -> str:
    following = head.next_sibling
    return following.data.strip() if isinstance(following, Text) else ""


def sibling_paths(head: Element, step: Step) -> Iterator[tuple[Element, Path]]:
    """Each later element of the run, with XPath that cannot reach into the next run when it is absent."""
    run = run_of(head, step)
    for number, sibling in enumerate(run[1:], 1):
        own = sturdy_step(sibling)
        # An optional sibling shifts positions, so a plain one is also counted among the plain alone.
        plain = Step(f"{own.css}:not(:has(*))", f"{own.xpath}[not(*)]", own.cost + 1.6)
        is_told_apart = sibling.matches(plain.css) and any(e.matches(f"{own.css}:has(*)") for e in run[1:number])
        for test in (own, plain) if is_told_apart else (own,):
            hop = f"following-sibling::*[self::{test.xpath} or self::{step.xpath}][1][not(self::{step.xpath})]"
            hops = sum(earlier.matches(test.css) for earlier in run[1 : number + 1])
            if hops <= 5:
                yield sibling, Path("", "/".join([hop] * hops), hops * test.cost)


def loose_text_selectors(step: Step) -> list[str]:
    """The first few text nodes that lie bare between the run's elements."""
    hop = f"following-sibling::node()[self::text()[normalize-space()] or self::{step.xpath}][1][self::text()]"
    return ["/".join([hop] * hops) for hops in (1, 2, 3)]
