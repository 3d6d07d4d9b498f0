"""How a column goes on from one page to the next.

Rows that differ by nature begin anywhere on a page. What changes just where the page turns is the page's doing.
"""

from collections.abc import Sequence
from itertools import combinations, pairwise
from statistics import median
from typing import Any

from msgspec import Struct

from gluecrawl.health import shapes
from gluecrawl.health.excuses import excuses_in
from gluecrawl.health.profile import FIRST_ROWS, ColumnProfile

_ENOUGH = 5  # values on a page
_MONEY_LEAP, _OTHER_LEAP = 8, 30
_IN_ORDER = 0.85  # of all pairs; promoted rows stand out of turn


class Course(Struct, omit_defaults=True):
    """A column in one listing so far."""

    unsorted: bool = False  # its first page has several values, in no order
    last: Any = None
    low: float = 0
    high: float = 0
    middle: float = 0  # of the page before
    terms: list[str] = []
    tail: int = 0  # the latest rows, if they lack it
    late: int = 0  # the same, if they began to with a page and nothing says why

    @classmethod
    def of(cls, first: ColumnProfile) -> "Course":
        return cls(unsorted=_is_unsorted(first.values[:FIRST_ROWS]))

    def oddity(self, page: ColumnProfile, so_far: ColumnProfile) -> str | None:
        """A clause about a later page that breaks with those before it."""
        values = page.values
        new = [term for term, always in page.terms.items() if always and term not in self.terms]
        if new and len(values) > 2:
            return f"says {new[0]!r} in every row, and never did before"
        if len(values) < _ENOUGH:
            return None
        is_money = page.is_money
        is_new = self.unsorted and page.constant and values[0] != self.last and values[0] not in so_far.values
        # Counts do fall to nothing for good, as stock does.
        if is_new and (is_money or not shapes.are_figures(so_far.values)):
            return f"holds {values[0]!r} in every row"
        sizes = _sizes(values)
        if self.middle and len(sizes) >= _ENOUGH and (min(sizes) > 2 * self.high or 2 * max(sizes) < self.low):
            factor = max(median(sizes) / self.middle, self.middle / median(sizes))
            if factor >= (_MONEY_LEAP if is_money else _OTHER_LEAP) and (self.unsorted or _is_unsorted(values)):
                return f"holds numbers of another size, by a factor of {factor:.0f}"
        return None

    def follow(self, page: ColumnProfile, so_far: ColumnProfile) -> None:
        if sizes := _sizes([*page.values, page.last]):
            self.low, self.high, self.middle = min(self.low or sizes[0], *sizes), max(self.high, *sizes), median(sizes)
        if page.terms:
            self.terms = sorted({*self.terms, *page.terms})
        tail, late = self.tail, self.late
        has_dwindled = self.last in (0, 1) and not self.unsorted and self.high > 1  # as counts do, if sorted by them
        if page.tail < page.cells:
            self.tail, self.late = page.tail, 0
        elif tail or (not late and (has_dwindled or gives_reason(page))):
            self.tail += page.tail
        else:
            self.late += page.tail
        self.last = page.last
        so_far.tail, so_far.late = so_far.tail + self.tail - tail, so_far.late + self.late - late


def gives_reason(column: ColumnProfile) -> bool:
    """Whether the rows that lack a value say "sold out", or the like."""
    return any(excuses_in(text) for text in (*column.unparsed_samples, *column.stand_ins.values()) if len(text) < 40)


def _sizes(values: Sequence[Any]) -> list[float]:
    return [abs(value) for value in values if value and not isinstance(value, str)]


def _is_unsorted(values: Sequence[Any]) -> bool:
    changes = sum(after != before for before, after in pairwise(values))
    if changes < 2 or isinstance(values[0], str):
        return changes >= max(len(set(values)), 2)  # some value comes back
    rises = [later > earlier for earlier, later in combinations(values, 2) if later != earlier]
    return max(sum(rises), len(rises) - sum(rises)) <= _IN_ORDER * len(rises)
