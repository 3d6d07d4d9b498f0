"""What is usual for a column: by earlier good runs or, before the first, by the config's samples; or by other pages."""

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from gluecrawl.health import shapes
from gluecrawl.health.profile import FIRST_VALUES, ColumnProfile, Profile
from gluecrawl.health.units import units_in

if TYPE_CHECKING:
    from gluecrawl.extract.config import Column


class Usual:
    def __init__(self, column: "Column", history: Sequence[Profile], sibling: ColumnProfile | None = None) -> None:
        """With `sibling`, other pages of the same run take the place of the earlier runs."""
        earlier = [run.columns[column.name] for run in history if column.name in run.columns]
        self.runs = [sibling] if sibling else earlier
        # Those of the first pages, since a unit that was accepted on some pages is not thereby right on all.
        self.units = self.runs[0].first_look.units if self.runs else []
        if column.type == "number" and not self.runs:
            self.units = units_in(column.samples)
        self.values = [value for run in self.runs[:3] for value in run.values] or typed_values(column, column.samples)
        self.marks = {mark for run in self.runs for mark in run.marks}
        figures = [(run.cells, run.filled, run.unparsed) for run in self.runs]
        figures += [run.first for run in self.runs if column.source == "listing"]
        self.fill = min((filled / cells for cells, filled, _ in figures if cells), default=column.fill)
        self.unparsed = max((unparsed / filled for _, filled, unparsed in figures if filled), default=0.0)
        self.parts = {part for run in history for part in run.parts}
        self.blanks = max((run.blanks / run.pages for run in history), default=0.0)  # a page
        self.row_selector = history[0].selector if history else None
        self.cells = max((run.cells for run in self.runs), default=0)

    def knows(self, part: str) -> bool:
        """Whether the rows have had this kind of element, if with fewer classes."""
        tag, *classes = part.split(".")
        return any(".".join([tag, *classes[:count]]) in self.parts for count in range(bool(classes), len(classes) + 1))

    def has_values_of(self, now: ColumnProfile) -> bool:
        return max(shapes.overlap(now.values, self.values), shapes.overlap(self.values, now.values)) >= 0.5

    def kept(self, now: ColumnProfile) -> float:
        """The share of the first rows whose value is what it was in the last run."""
        pairs = list(zip(now.values[:FIRST_VALUES], self.runs[0].values, strict=False)) if self.runs else []
        return sum(new == old for new, old in pairs) / len(pairs) if pairs else 0.0


def typed_values(column: "Column", texts: Sequence[str]) -> list[Any]:
    from gluecrawl.extract.values import converter

    convert, values = converter(column.type, column.format), []
    for text in texts:
        with suppress(ValueError):
            values.append(convert(text))
    return values
