"""Asks the mapper for the same columns again, with the known rows as evidence, and takes only what is sure."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial

from gluecrawl.errors import MappingError
from gluecrawl.extract.config import Column
from gluecrawl.health import shapes
from gluecrawl.mapper.candidates import Field, RecordSet
from gluecrawl.mapper.choosing.choice import Choice
from gluecrawl.mapper.choosing.columns import choose_fields
from gluecrawl.mapper.choosing.evidence import ACCEPTED, SURE
from gluecrawl.mapper.choosing.list_features import Glance
from gluecrawl.mapper.choosing.lists import best_of, look_into
from gluecrawl.mapper.goal.goals import read_goal
from gluecrawl.mapper.heal.evidence import MUCH_ALIKE, Evidence
from gluecrawl.mapper.heal.known import ADVICE, USUALLY_FILLED, Known
from gluecrawl.mapper.heal.readings import ColumnReading, read
from gluecrawl.mapper.mapper import Mapper
from gluecrawl.mapper.verifying.doubts import CLOSE
from gluecrawl.pages.page import Page

_EVIDENT = 0.9  # the mapper's chance
_FEW_ROWS = 5
_BY_CHANCE = 0.2  # that none of a page's rows has an optional value


class Remapping:
    def __init__(
        self, columns: Sequence[Column], known: Known, pages: Sequence[Page], weigh: Callable[[RecordSet], Evidence]
    ) -> None:
        self.columns, self.known, self.pages, self.evidence = columns, known, pages, cache(weigh)
        goal = read_goal(known.wanted(columns))
        goal.asks = [
            replace(ask, known=known.shown_on(pages[0], column), recall=partial(self._recall, column))
            for ask, column in zip(goal.asks, columns, strict=True)
        ]
        self.mapper = Mapper(goal)
        self.proposals = self.mapper.proposals(pages)
        self._choices: dict[RecordSet, Choice] = {}

    def ranked(self, glances: list[Glance]) -> list[RecordSet]:
        """Those of these lists that the mapper finds worth a look, its choice first."""
        choices = look_into(glances, self.mapper.goal, self._choice, self.mapper.rankers) if glances else []
        best = best_of(choices, self.mapper.rankers)
        return [choice.records for choice in sorted(choices, key=lambda choice: (choice is not best, -choice.worth))]

    def columns_in(self, records: RecordSet) -> dict[str, Column]:
        """Raises MappingError for a column that is not found for sure."""
        evidence, taken = self.evidence(records), dict[str, ColumnReading]()
        # The settled ones first: what they take is no rival to the others.
        for column in sorted(self.columns, key=lambda column: not evidence.fitting(column).is_settled):
            fitting = evidence.fitting(column)
            if fitting.is_outbid:
                # Yesterday's price may be today's old one, or the lower price after it may be for members only.
                raise MappingError(f"Two prices stand where column '{column.name}' was. Pick one with --example.")
            free = [r for r in fitting.readings if fitting.is_settled or not any(map(r.is_same, taken.values()))]
            if chosen := free and self._chosen(column, free, evidence):
                # Of selectors that read the same here, the one most like the old is the safest on other pages.
                twins = (
                    r for r in (chosen, *free) if r.cells == chosen.cells or (fitting.is_settled and r.is_same(chosen))
                )
                taken[column.name] = max(twins, key=partial(_kinship, column))
            elif _is_missed(column, evidence, bool(free)):
                raise unfound(column)
        return {name: reading.column for name, reading in taken.items()}

    def _recall(self, column: Column, records: RecordSet) -> dict[Field, float]:
        if not records.fields:
            return {}
        fitting = self.evidence(records).fitting(column)
        return dict.fromkeys((reading.field for reading in fitting.readings), float(fitting.is_settled))

    def _choice(self, records: RecordSet) -> Choice:
        if records not in self._choices:
            self._choices[records] = choose_fields(records, self.mapper.goal, self.mapper.context(records, self.pages))
        return self._choices[records]

    def _chosen(self, column: Column, readings: list[ColumnReading], evidence: Evidence) -> ColumnReading | None:
        is_settled = evidence.fitting(column).is_settled
        if is_settled and len(readings) == 1:
            return readings[0]
        choice, by_field = self._choice(evidence.records), {r.field: r for r in reversed(readings)}
        pick, others = choice.picks.get(column.name), choice.runners_up[column.name]
        if is_settled:
            return next((by_field[one.field] for one in (pick, *others) if one and one.field in by_field), readings[0])
        # Nothing proves it, so the mapper's choice must be what the old selector reads, or what looks most alike.
        named, old = by_field.get(pick.field) if pick else None, read(column, evidence.records)
        if named and old and named.cells == old.cells and column.name not in evidence.suspects:
            return named
        if _has_own_tag(column, named) if named else evidence.sound:
            readings = [reading for reading in readings if _has_own_tag(column, reading)] or readings
            by_field = {field: reading for field, reading in by_field.items() if reading in readings}
        elif (
            len(evidence.rows) < _FEW_ROWS and not (evidence.recognised or evidence.sound) and _has_telling_tag(column)
        ):
            return None  # another kind of element, in a few new rows, may look right by chance
        closest = readings[0]
        is_alone = all(map(closest.is_same, readings))
        # Texts are often about as alike as each other, and then the mapper knows best. Of two prices it does not.
        is_evident = pick and pick.chance >= _EVIDENT and not shapes.are_figures(self.known.values(column))
        if pick and named and (is_evident or named.is_same(closest)):
            rivals = (by_field.get(other.field) for other in others if other.chance > CLOSE * pick.chance)
            is_plain = pick.features["points"] >= (ACCEPTED if is_alone and not evidence.recognised else SURE)
            # Nothing may name a price on the new page, but each row's is still about what it was.
            has_moved = is_alone and not named.is_bare_count and evidence.stays_near(column, named)
            if (is_plain or has_moved) and all(rival is None or rival.is_same(named) for rival in rivals):
                return named
        # In known rows the value may be gone, with a neighbour left. The judge can tell if the markup has stayed.
        is_telling = not closest.is_bare_count and (evidence.sound or not evidence.recognised)
        return closest if is_alone and is_telling and evidence.likeness(column, closest) >= MUCH_ALIKE else None


def unfound(column: Column) -> MappingError:
    return MappingError(f"Nothing on the page is clearly what column '{column.name}' held. {ADVICE}")


def _is_missed(column: Column, evidence: Evidence, has_lookalikes: bool) -> bool:
    """An optional column stays as it is, if these records may well have no value for it."""
    if not evidence.known.values(column):
        return False
    if column.fill >= USUALLY_FILLED or any(row and row.get(column.name) is not None for row in evidence.rows):
        return True
    if evidence.recognised:
        return False
    old = read(column, evidence.records)
    return bool(old and old.filled) or has_lookalikes or (1 - column.fill) ** len(evidence.rows) < _BY_CHANCE


def last_tag(selector: str | None) -> str | None:
    match = re.search(r"(?:^|[ >/:])([a-z][a-z1-6]*)(?:[.#\[][^ >]*)?$", (selector or "").partition("::")[0])
    return match[1] if match else None


def _has_telling_tag(column: Column) -> bool:
    return last_tag(column.selector) not in (None, "div", "span")


def _has_own_tag(column: Column, reading: ColumnReading) -> bool:
    """Whether it reads the kind of element that the column did, if that says anything."""
    return _has_telling_tag(column) and all(_kinship(column, reading))


def _kinship(column: Column, reading: ColumnReading) -> tuple[bool, bool]:
    tags = {element.tag for element in reading.field.elements[:3] if element is not None}
    return _ending(reading.column) == _ending(column), last_tag(column.selector) in tags


def _ending(column: Column) -> tuple[str | None, ...]:
    selector = column.selector or ""
    return selector.partition("::")[2] or selector.partition("/@")[2], column.pattern, column.header
