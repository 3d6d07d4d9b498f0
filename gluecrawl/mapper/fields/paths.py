"""Writes trial selectors for everything in a record. Which of them are any good is seen by running them."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from heapq import heappop, heappush
from itertools import islice
from typing import NamedTuple

from turbohtml import Element

from gluecrawl.extract.cells import Counterpart
from gluecrawl.extract.tables import TableGrid, header_key
from gluecrawl.mapper.markup import HERE, Path, Step, literal, named_steps, tag_step, without_tbody, xpath_text
from gluecrawl.mapper.outline import HEADINGS, Outline
from gluecrawl.mapper.records.runs import sibling_paths
from gluecrawl.mapper.records.selectors import selector_of
from gluecrawl.mapper.records.tables import DATA_ROW, fold, other_half, turning
from gluecrawl.mapper.tallies import spread

MOST_POSITIONS = 12
MOST_SECTIONS = 60
MOST_TRIALS = 900
DEEPEST = 40
HEADING_LEVELS = 5
MOST_HEADINGS = 20


class Trial(NamedTuple):
    selector: str
    xpath: str  # the same in XPath, to build on
    cost: float
    header: str | None = None
    label: str | None = None
    shared: bool = False  # it lies outside the record: the heading of its group
    counterpart: Counterpart | None = None


class Member(NamedTuple):
    """An element that belongs to the record, and the way to it."""

    element: Element
    path: Path
    header: str | None = None
    label: str | None = None
    counterpart: Counterpart | None = None  # the path starts from there


class PathWriter:
    def __init__(self, *, ids: bool = False, skip: Callable[[Outline, Element], bool] = lambda *_: False) -> None:
        self.ids = ids
        self.skip = skip
        self._adds_tbody = False
        self.trials: dict[tuple[object, ...], Trial] = {}
        self._known: dict[tuple[object, ...], tuple[int, list[Path]]] = {}

    def add_record(self, outline: Outline, row: Element, head: Step | None = None) -> None:
        self._adds_tbody = outline.adds_tbody
        for member in _members(outline, row, head):
            self._walk(outline, member, row)

    def add_other_tables(self, outline: Outline, rows: list[Element]) -> None:
        """Where the rows stand under different headers, or go on in a table beside theirs."""
        rows = [row for row in spread(rows, 8) if row.tag == "tr"]
        if len({tuple(one.headers) for row in rows if (one := outline.reader.tables.around(row))}) > 1:
            for row in rows:
                self._walk(outline, Member(row, HERE._replace(cost=1.0)), row)
        table = rows[0].closest("table") if rows else None
        if table is None or (half := other_half(outline, table)) is None:
            return
        pair = Counterpart(*(f"{selector_of(outline, each)} {DATA_ROW}" for each in (table, half)))
        for row in spread(outline.select(pair.those), 8):
            for cell in _cells_by_header(outline.reader.tables.around(row), row):
                member = cell._replace(counterpart=pair, path=cell.path._replace(cost=cell.path.cost + 0.5))
                self._walk(outline, member, row)

    def _walk(self, outline: Outline, member: Member, row: Element) -> None:
        self._add(member, HERE, row)
        if not outline.mass[member.element] and member.element.select_one("svg") is not None:
            self._add(member, HERE.descendant(tag_step("svg")), row)  # an icon, which the outline leaves out
        # A page has more elements than can be tried, so those nearest to its heading go first.
        middle = outline.page_heading if self.ids else member.element
        start, around = outline.place[middle], set(middle.ancestors) if self.ids else set()
        waiting: list[tuple[int, int, int, Element, object, list[Path]]] = [
            (0, 0, 0, member.element, member[1:], [HERE])
        ]
        while waiting and len(self.trials) < MOST_TRIALS:
            _, _, depth, parent, parent_key, parent_paths = heappop(waiting)
            kids = outline.kids[parent] if depth < DEEPEST else []
            totals, seen, shown = Counter(kid.tag for kid in kids), Counter[str](), Counter[str]()
            for kid in kids:
                seen[kid.tag] += 1
                if not _holds_something(outline, kid) or self.skip(outline, kid):
                    continue
                shown[kid.tag] += outline.pieces[kid] > 0
                # On a whole page, other siblings are its sections.
                is_item = kid.tag != "td" and (kid.tag in ("li", "a", "tr") or not self.ids)
                if seen[kid.tag] > MOST_SECTIONS or (is_item and shown[kid.tag] > MOST_POSITIONS):
                    continue
                position = seen[kid.tag] if totals[kid.tag] > 1 else None
                key = (
                    parent_key,
                    kid.tag,
                    kid.attr("class"),
                    position,
                    self.ids and kid.attr("id"),
                    kid.attr("itemprop"),
                )
                if key not in self._known:
                    self._known[key] = len(self._known), self._paths(member.element, kid, position, parent_paths)
                    for path in self._known[key][1]:
                        self._add(member, path, row)
                    if position == totals[kid.tag] and not self.ids:  # the last, however many come before it
                        self._add(member, parent_paths[0].last_child(kid.tag), row)
                    if position == totals[kid.tag] - 1 > 1 and not self.ids and not named_steps(kid):
                        self._add(member, parent_paths[0].last_child(kid.tag, but=1), row)
                    if position == 1:  # all of its kind, for arrays and for values told apart by their labels
                        self._add(member, parent_paths[0].child(kid.tag, None), row)
                if outline.kids[kid]:
                    place = outline.place[kid]
                    distance = 0 if kid in around else max(place - start, 2 * (start - place))
                    heappush(waiting, (distance, place, depth + 1, kid, *self._known[key]))

    def _paths(self, root: Element, element: Element, position: int | None, above: list[Path]) -> list[Path]:
        """The few sturdiest paths whose first match is this element."""
        names = [step for step in named_steps(element, ids=self.ids) if step.cost < 9][:3]
        paths = [HERE.descendant(step) for step in (*names, tag_step(element.tag))]
        paths += [
            path.descendant(step) for path in above[:2] if path != HERE for step in names[:2] or [tag_step(element.tag)]
        ]
        fitting = [path for path in paths if root.select_one(path.css) is element]
        placed = [path.child(element.tag, position) for path in above[:2]]
        best = sorted([*fitting, *placed], key=lambda path: path.cost)[: 2 if self.ids else 4]
        # Names may change places, as "winner" and "loser" do, so the path by position alone is kept too.
        return best if self.ids else list(dict.fromkeys([*best, above[-1].child(element.tag, position)]))

    def _add(self, member: Member, path: Path, row: Element) -> None:
        xpath = member.path.xpath + path.xpath[1:]
        selector = member.path.css + path.css.removeprefix(":scope") if member.path.css else xpath
        short = re.fullmatch(r":scope ([^>].*)", selector)
        if short and not row.matches(re.split(r" (?![^\[]*\])", short[1])[0]):
            selector = short[1]
        cost = member.path.cost + path.cost
        if self._adds_tbody and "tbody" in selector:
            # The exact path is kept for where the plain one reaches into an inner table first.
            spellings = [(without_tbody(selector), without_tbody(xpath), cost), (selector, xpath, cost + 3)]
        else:
            spellings = [(selector, xpath, cost)]
        for spelling in spellings:
            trial = Trial(*spelling, member.header, member.label or None, counterpart=member.counterpart)
            self.trials.setdefault((trial.selector, member.header, member.counterpart), trial)


def _holds_something(outline: Outline, element: Element) -> bool:
    return bool(outline.pieces[element] or outline.kids[element] or len(element.attrs))


def _members(outline: Outline, row: Element, head: Step | None) -> Iterator[Member]:
    """The row itself, and whatever else belongs to its record."""
    table = outline.reader.tables.around(row) if row.tag in ("tr", "td", "th") else None
    if table and row.tag != "tr" and not head and (cells := list(_cells_of_record(outline, table, row))):
        yield from cells
        return
    yield from _cells_by_header(table, row)
    if head:
        yield from (Member(sibling, path) for sibling, path in sibling_paths(row, head))


def _cells_by_header(table: TableGrid | None, row: Element) -> Iterator[Member]:
    cells = table.grid.get(row, []) if table else []
    if not (table and table.headers and cells and len(cells) >= len(table.headers) - 1):
        yield Member(row, HERE)
        return
    for position, cell in enumerate(cells):
        header = table.headers[position] if position < len(table.headers) else ""
        findable = header_key(header) and table.positions[header_key(header)] == position
        path = Path(f":scope > :nth-child({position + 1})", f"./*[{position + 1}]", 0.5 if findable else 2.5)
        yield Member(cell, path, header if findable else None)


def _cells_of_record(outline: Outline, table: TableGrid, cell: Element) -> Iterator[Member]:
    """For a cell that starts a record: its group in a folded table, or its column in a turned one."""
    line = table.grid.get(cell.parent, []) if isinstance(cell.parent, Element) else []
    position = line.index(cell) if cell in line else -1
    if (width := fold(table)) and position % width == 0:
        for number, (other, header) in enumerate(zip(line[position : position + width], table.headers, strict=False)):
            yield Member(other, Path("", f"following-sibling::*[{number}]", 0.5) if number else HERE, label=header)
    elif position > 0 and line is next(iter(table.grid.values())) and turning(outline, table):
        yield Member(cell, HERE, label=outline.text(line[0]))
        for cells in islice(table.grid.values(), 1, MOST_SECTIONS * 4):
            if len(set(cells)) == len(line) and (label := outline.text(cells[0])):
                named = f"//tr[*[1][normalize-space() = {literal(xpath_text(cells[0]))}]]"
                these = f"{named}/ancestor::table[1]/descendant::tr[1]/*[position() > 1]"
                pair = Counterpart(these, f"{named}/*[position() > 1]")
                yield Member(cells[position], HERE._replace(cost=0.5), label=label, counterpart=pair)


def group_headings(outline: Outline, rows: list[Element]) -> Iterator[Trial]:
    """The headings that stand over groups of rows, and so hold a value of each row."""
    records, tried = set(rows), set[str]()
    for row in spread(rows, 8):
        for depth, level in enumerate(islice((row, *row.ancestors), HEADING_LEVELS)):
            before = (node for node in islice(level.previous_siblings, 400) if isinstance(node, Element))
            for other in before if level in outline.mass and level is not outline.body else ():
                step = (
                    _heading_step(outline, other, row)
                    if other not in records and 0 < outline.mass[other] < 90
                    else None
                )
                xpath = f"{'../' * depth}preceding-sibling::{step}[1]"
                if step and xpath not in tried and len(tried) < MOST_HEADINGS:
                    tried.add(xpath)
                    if _is_over_groups(xpath, rows):
                        yield Trial(xpath, xpath, 3.0 + depth, shared=True)


def _is_over_groups(xpath: str, rows: list[Element]) -> bool:
    """What comes once for each row, or only after the first, belongs to the row before."""
    headings = [row.xpath_one(xpath) for row in rows[:200]]
    return headings[0] is not None and len(set(headings)) <= 0.75 * len(headings)


def _heading_step(outline: Outline, element: Element, row: Element) -> str | None:
    if element.tag in HEADINGS or element.tag in ("caption", "dt", "summary", "legend", "header", "time"):
        return element.tag
    if element.tag == "tr" and len(outline.kids[element]) == 1:
        return "tr[count(*) = 1]"
    names = [step for step in named_steps(element) if step.cost < 2 and not row.matches(step.css)]
    return names[0].xpath if names and outline.pieces[element] <= 3 else None
