"""Finds records from the inside: from like links up to the largest elements that each hold only one of them.

This reaches what has no like siblings to go by: cells of a layout table, or rows with spacers between them.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice

from turbohtml import Element

from gluecrawl.mapper.markup import Step, look, sturdy_step
from gluecrawl.mapper.outline import Outline
from gluecrawl.mapper.records.list_quality import even_total
from gluecrawl.mapper.tallies import commonest

MOST_KINDS = 8
HIGHEST = 9
COST = 9.0  # a plain selector for the same rows is better, as it keeps a later record that has no link


def climbed(outline: Outline) -> Iterator[tuple[Element, Step]]:
    """For each kind of link, a test for its records, and the element that holds the first of them."""
    kinds: dict[tuple[str, ...], list[Element]] = defaultdict(list)
    for link, mass in outline.mass.items():
        if mass > 3 and link.tag == "a" and link.attr("href") is not None and link not in outline.aside:
            kinds[tuple(map(look, _upwards(link, 5)))].append(link)
    several = [links for links in kinds.values() if len({link.attr("href") for link in links}) > 2]
    for links in sorted(several, key=lambda links: -even_total([outline.mass[link] for link in links]))[:MOST_KINDS]:
        chains = [_upwards(link, HIGHEST) for link in links]
        holders = Counter(holder for holder, _ in {(e, chain[0].attr("href")) for chain in chains for e in chain})
        alone = [[holder for holder in chain if holders[holder] == 1] for chain in chains]
        height = commonest(list(map(len, alone)))[0]
        row, *inside = reversed(next(chain for chain in alone if len(chain) == height) or [links[0]])
        if inside and isinstance(row.parent, Element) and outline.pieces[row] > outline.pieces[inside[-1]]:
            path = " > ".join(sturdy_step(element).css for element in inside)
            test = f"{sturdy_step(row).css}:has(> {path})"
            if _takes_its_siblings(outline, row, test):
                yield row.parent, Step(test, "", COST)


def _takes_its_siblings(outline: Outline, row: Element, test: str) -> bool:
    """A link that only some records have, such as "page 2" of a long thread, does not mark the records."""
    siblings = outline.kids[row.parent] if isinstance(row.parent, Element) else []
    others = [other for other in siblings if look(other) == look(row) and not other.matches(test)]
    return not any(
        3 * outline.mass[other] > outline.mass[row] or any(outline.mass.get(link, 0) > 3 for link in other.select("a"))
        for other in others
    )


def _upwards(element: Element, count: int) -> list[Element]:
    return [above for above in islice((element, *element.ancestors), count) if isinstance(above, Element)]
