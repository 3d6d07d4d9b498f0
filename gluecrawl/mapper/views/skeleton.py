"""The skeleton: a list's records merged, with a numbered line for each part and a few of its values."""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property

from turbohtml import Element

from gluecrawl.extract.cells import Locator
from gluecrawl.extract.config import WHOLE_PAGE, Config
from gluecrawl.mapper.candidates import Field, RecordSet
from gluecrawl.mapper.fields.json_fields import page_json_fields
from gluecrawl.mapper.language.words import squeezed
from gluecrawl.mapper.outline import Outline
from gluecrawl.mapper.propose import propose_for, propose_single
from gluecrawl.mapper.tallies import spread
from gluecrawl.mapper.views.lines import NOISE, PROSE, Echo, Lines
from gluecrawl.mapper.views.quoting import line, quoted, quoted_value, share, unlike
from gluecrawl.mapper.views.tree import Node

LIST_ROOM, PAGE_ROOM, DATA_ROOM, FOUND_ROOM = 2800, 4400, 1400, 1200  # characters
MOST_RECORDS = 60
MOST_PAGES = 3
MOST_CONSTANTS = 2
LEAVES_THE_RECORD = re.compile(r"\.\./|(?:ancestor|following|preceding)[a-z-]*::")


class Skeleton:
    """`rows` is a config with no columns yet. Where not all lines fit, those that echo `columns` are shown.

    Of many records only some are merged, `including` these.
    """

    def __init__(
        self,
        rows: Config,
        outlines: Sequence[Outline],
        columns: Sequence[str] = (),
        including: Collection[Element] = (),
    ) -> None:
        self.rows = rows
        self.is_page = rows.row_selector in (WHOLE_PAGE, "@")
        self.outlines = list(outlines[:MOST_PAGES])
        self.records = [(outline, rows.records(outline.page)) for outline in self.outlines]
        self.echo = Echo(columns)
        found = [(outline, record) for outline, records in self.records for record in records if rows.data is None]
        elements = [(o, o.body if self.is_page else row) for o, row in found if self.is_page or row in o.mass]
        merged = dict.fromkeys([*spread(elements, MOST_RECORDS), *(pair for pair in elements if pair[1] in including)])
        self.lines = Lines(list(merged), self.echo, self.is_page)
        self.numbers = {node: number for number, node in enumerate(self.lines.nodes, 1)}

    def __getitem__(self, number: int) -> Node | Field:
        nodes = self.lines.nodes
        return nodes[number - 1] if 0 < number <= len(nodes) else self.extras[number]

    @cached_property
    def proposed(self) -> RecordSet:
        return propose_single(self.outlines) if self.is_page else propose_for(self.rows, self.outlines[0])

    @cached_property
    def extras(self) -> dict[int, Field]:
        """By number, the fields that no line of the tree gives: those in JSON, and those outside the record."""
        if self.rows.data is not None:
            fields = self.proposed.fields
        else:
            fields = list(self._page_data() if self.is_page else self._outside())
        return dict(enumerate(fields, len(self.lines.nodes) + 1))

    def _outside(self) -> Iterator[Field]:
        constants, inside = 0, {e for row in self.records[0][1][:MOST_RECORDS] for e in (row, *row.select("*"))}
        for found in self.proposed.fields:
            locator = found.locator
            is_outside = locator.counterpart or LEAVES_THE_RECORD.match(locator.selector or "")
            is_anothers = not inside.isdisjoint(found.elements)
            if is_outside and not (is_anothers or locator.pattern or locator.without):
                is_constant = not found.variety and found.fill > 0.9 and bool(found.trait("shared"))
                constants += is_constant
                if not is_constant or (found.length < 40 and constants <= MOST_CONSTANTS):
                    yield found

    def _page_data(self) -> Iterator[Field]:
        yield from page_json_fields(self.proposed)
        selectors = {"page title": "head > title"}
        for meta in self.outlines[0].page.document.select("head meta[content]"):
            for key in ("property", "name", "itemprop"):
                if re.fullmatch(r"[\w:.-]{2,40}", name := meta.attr(key) or "") and not NOISE.search(name):
                    selectors[name] = f'meta[{key}="{name}"]::attr(content)'
        for name, selector in selectors.items():
            if any(values := self.proposed.read(Locator(selector=selector))):
                yield Field(Locator(selector=selector), values, labels={name: 1.0}, traits={"nested": 0.5})

    def text(self) -> str:
        tree = self._drawn(self.lines.ranked, PAGE_ROOM if self.is_page else LIST_ROOM)
        extras = self._fitted_extras(DATA_ROOM + max(LIST_ROOM - sum(map(len, tree)), 0))
        count = len(self.lines.outlines) or sum(len(records) for _, records in self.records)
        between = ["In the page's data:" if self.is_page else "Outside the record:"] if tree and extras else []
        return "\n".join([f"{count} {'page' if self.is_page else 'record'}(s), merged:", *tree, *between, *extras])

    def find(self, text: str) -> str:
        """The lines that hold the text, in a value or in their markup."""
        key, said, nodes = squeezed(text), self.lines.said, list(self.lines.said)
        holders = [n for n in said if key in squeezed(" ".join([n.role.shown, said[n], *self.lines.texts[n]]))]
        outer = {above for node in holders for above in node.path[:-1]}
        # A label's value is on one of the next lines.
        near = [each for node in holders[:30] if node not in outer for each in nodes[nodes.index(node) :][:3]]
        extras = [n for n, found in self.extras.items() if key in squeezed(" ".join([*found.labels, *found.filled]))]
        return "\n".join([*self._drawn(near, FOUND_ROOM), *map(self._extra_line, extras[:8])])

    def _drawn(self, ranked: list[Node], room: int) -> list[str]:
        """As many lines as fit, under the boxes that hold them. A box with one thing to show shares its line."""
        kept: set[Node] = set()
        for node in dict.fromkeys(ranked):
            if (size := len(self.lines.said[node]) + len(node.role.shown) + 20) <= room:
                kept.add(node)
                room -= size
        needed = {above for node in kept for above in node.path}

        def draw(node: Node, boxes: list[Node], depth: int) -> Iterator[str]:
            kids = [kid for kid in node.kids if kid in needed]
            if len(kids) == 1 and node not in kept:
                yield from draw(kids[0], [*boxes, node], depth)
                return
            marked = [box for box in boxes if box.role.label or box.role.header]
            named = marked or [box for box in boxes if box.parent and (box.role.step.cost <= 1.5 or box.role.position)]
            is_shown = node in kept or bool(named) or not self.is_page or 0 < node.role.step.cost <= 1.5
            if is_shown:
                said = self.lines.said[node] if node in kept else share(len(node.parts), len(self.lines.outlines))
                yield " " * depth + line(self.numbers[node], *(box.role.shown for box in (*named[-1:], node)), said)
            for kid in kids:
                yield from draw(kid, [], depth + is_shown)

        return list(draw(self.lines.nodes[0], [], 0)) if kept else []

    def _fitted_extras(self, room: int) -> list[str]:
        def remoteness(number: int) -> tuple[bool, bool, float, bool]:
            found = self.extras[number]
            is_minor = found.trait("composite") > 0.5 or (found.kind == "text" and found.trait("attribute") > 0)
            return is_minor, not self.echo(*found.labels), found.trait("nested"), found.length > PROSE

        room = min(room, DATA_ROOM) if self.is_page and self.lines.nodes else room
        kept = {}
        for number in sorted(self.extras, key=remoteness):
            if len(said := self._extra_line(number)) <= room:
                kept[number] = said
                room -= len(said)
        return [kept[number] for number in sorted(kept)]

    def _extra_line(self, number: int) -> str:
        found = self.extras[number]
        if self.rows.data is not None or found.locator.data is not None:
            name = (found.locator.selector or "").rpartition(" | ")[2].replace('"', "")
        else:
            name = max(sorted(found.labels), key=lambda label: found.labels[label], default="")
        samples = unlike(list(dict.fromkeys(found.filled)), 1 if found.length > 24 and self.is_page else 2)
        fill = share(len(found.filled), len(found.values))
        return line(number, name and f"{quoted(name, 44)}:", fill, *map(quoted_value, samples))
