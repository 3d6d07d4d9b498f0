"""The headings that stand over rows, and the sections that they part a list into."""

from turbohtml import Element

from gluecrawl.extract.sections import Section, heading_key
from gluecrawl.mapper.markup import sturdy_step
from gluecrawl.mapper.outline import HEADINGS, Outline

# From the nearest heading to the page's own.
KINDS = ("h1, h2, h3, h4, h5, h6, caption, legend, summary, [role=heading]", "h1, h2", "h1")
NAMED = (
    ":is(div, p, span, td):is([class*=title i], [class*=heading i], [class*=header i])"  # a heading by its class alone
)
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
                found = _first(kid, kind)
                if found is None and kind == KINDS[0] and outline.pieces[kid] < 4:
                    found = _first(kid, NAMED)
                heading = found if 0 < outline.mass[found] < LONGEST_HEADING else heading
    return [over.get(row) for row in rows]


def _first(box: Element, css: str) -> Element | None:
    return box if box.matches(css) else box.select_one(css)


def heading_of(outline: Outline, rows: list[Element]) -> tuple[str, int]:
    """The text of the nearest heading that stands over all the rows, and the number of sections under it."""
    sections = 1
    for kind in KINDS:
        first, *others = dict.fromkeys(headings_over(outline, rows, kind))
        if first is not None and not others:
            return outline.text(first), sections
        sections = 1 + len(others)
    return "", sections


def sections_of(outline: Outline, rows: list[Element]) -> dict[Section, Element]:
    """Each heading that has some of the rows under it, where several do."""
    sections = {}
    for kind in KINDS[:2]:
        over = dict.fromkeys(headings_over(outline, rows, kind))
        headings = [heading for heading in over if heading is not None and heading_key(outline.text(heading))]
        # A heading for nearly each row is the record's own title, and a lone <h1> changes from page to page.
        if 1 < len(over) <= len(rows) / 2 and [heading.tag for heading in headings] != ["h1"]:
            lowest = max((int(heading.tag[1]) for heading in headings if heading.tag in HEADINGS), default=0)
            levels = ", ".join(f"h{level}" for level in range(1, lowest + 1))
            for heading in headings[:MOST_SECTIONS]:
                peers = levels if heading.tag in HEADINGS else sturdy_step(heading).css
                sections[Section(outline.text(heading), peers)] = heading
    return sections
