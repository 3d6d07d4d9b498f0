"""The headings that stand over rows, and the sections that they part a list into."""

from collections import Counter
from collections.abc import Iterator

from turbohtml import Element

from gluecrawl.extract.sections import Section, heading_key
from gluecrawl.mapper.markup import named_steps
from gluecrawl.mapper.outline import HEADINGS, Outline

MARKED = "h1, h2, h3, h4, h5, h6, caption, legend, summary, [role=heading]"
# From the nearest heading to the page's own.
KINDS = (f"{MARKED}, [class*=title i], [class*=heading i], [class*=header i]", MARKED, "h1, h2", "h1")
LONGEST_HEADING = 120
LARGEST_BOX = 12  # pieces of text. A heading in a larger box is about that box, and not about what follows it
MOST_SECTIONS = 24


def headings_over(outline: Outline, rows: list[Element], kind: str) -> list[Element | None]:
    """For each row, the nearest heading before it or before one of its boxes."""
    members, boxes = set(rows), set[Element]()
    for row in rows:
        box = row.parent
        while isinstance(box, Element) and box in outline.kids and box not in boxes:
            boxes.add(box)
            box = box.parent
    over: dict[Element, Element | None] = {}
    for box in sorted(boxes, key=outline.place.__getitem__):
        heading = over.get(box)
        for kid in outline.kids[box]:
            if kid in members or kid in boxes:
                over[kid] = heading
            elif 0 < outline.pieces[kid] <= LARGEST_BOX and box not in members:
                inner = kid.select_one(MARKED) if kid.tag not in HEADINGS and kind == KINDS[0] else None
                found = inner or (kid if kid.matches(kind) else kid.select_one(kind))
                heading = found if 0 < outline.mass[found] < LONGEST_HEADING else heading
    return [over.get(row) for row in rows]


def heading_of(outline: Outline, rows: list[Element]) -> tuple[str, int]:
    """The text of the nearest heading that stands over all the rows, and the number of sections under it."""
    sections = 1
    for kind in KINDS:
        first, *others = dict.fromkeys(headings_over(outline, rows, kind))
        if first is not None and not others:
            return outline.text(first), sections
        sections = 1 + len(others)
    return "", sections


def sections_of(outline: Outline, rows: list[Element]) -> Iterator[tuple[Element, Section]]:
    """Each heading that has some of the rows under it, where several do."""
    seen = set()
    for kind in KINDS[:-1]:
        sizes = Counter(headings_over(outline, rows, kind))
        # A heading for nearly each row is the record's own title.
        for heading in list(sizes)[:MOST_SECTIONS] if 1 < len(sizes) <= len(rows) / 2 else ():
            # The page's own heading changes from page to page.
            if (
                heading is not None
                and heading.tag != "h1"
                and heading not in seen
                and heading_key(outline.text(heading))
            ):
                seen.add(heading)
                yield heading, Section(outline.text(heading), _peers(heading))


def _peers(heading: Element) -> str:
    """CSS for the heading and for those that end its section."""
    if heading.tag in HEADINGS:
        return ", ".join(f"h{level}" for level in range(1, int(heading.tag[1]) + 1))
    return next((step.css for step in named_steps(heading) if step.cost < 9 and heading.tag != "caption"), heading.tag)
