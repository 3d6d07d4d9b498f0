"""A listing that moves while it is read gives some rows twice and others never, so it is read again."""

from typing import Literal

from gluecrawl.health.trail import Trail

MOST_LAPS = 14
MOST_PAGES_AGAIN = 300  # a longer listing is read twice more, at most
_WINDOW = 50_000  # rows remembered; an order that moves shows within far fewer
_FEW = 0.02

Ruling = Literal["keep", "merge", "again", "moving"]


class Lap:
    """One reading of a listing: which rows came twice, and whether anything was lost by that."""

    def __init__(self, before: "Lap | None" = None) -> None:
        self.shown = self.repeats = 0
        self.shuffled = 0  # repeats that were neither pinned nor pushed on from the page before
        self.pushed = 0
        self.twins = 0  # equal rows on one page
        self.linked = True  # each row has a link or an id of its own, so that equal rows are one record
        self.ids: list[int] = []  # of the items that a later lap has staged
        self.merged: dict[str, int] = before.merged if before else {}  # the latest item for each record, of later laps
        self.orders: list[str] = before.orders if before else []  # other ways to sort it, yet to be tried
        self.sought: int = before.sought if before else 0  # the site's count, once other orders are read to reach it
        self._seen: set[int] = set()
        self._last: list[int] = []
        self._order = 0
        self._overlaps: set[int] = set()  # how many repeats the pages between the first and the latest had
        self._overlap: int | None = None
        self._before = (before._order, before.shown) if before else None

    def sift(self, rows: list[str], tokens: list[str], linked: bool) -> list[bool] | None:
        """Which of a page's rows to keep; None for all."""
        keys, last = list(map(hash, zip(rows, tokens, strict=True))), self._last
        distinct = set(keys)
        again = distinct & self._seen
        if len(self._seen) > _WINDOW:
            self._seen.clear()
        self._seen |= distinct
        self._last, self._order = keys, hash((self._order, *keys))
        if self._overlap is not None:
            self._overlaps.add(self._overlap)
        self._overlap = len(again) if last else None
        self.shown += len(keys)
        self.twins += len(keys) - len(distinct)
        self.linked &= linked
        if not again:
            return None
        moved = [key for at, key in enumerate(keys) if key in again and last[at : at + 1] != [key]]
        lead = next((at for at, key in enumerate(keys) if key not in again), len(keys))
        is_pushed = moved == last[-len(moved) :] and set(moved) <= set(keys[:lead])
        self.repeats += len(again)
        self.pushed += len(moved) if is_pushed else 0
        self.shuffled += 0 if is_pushed else len(moved)
        return [key not in again for key in keys] if self.linked else None

    def has_all(self, rows: list[str], tokens: list[str]) -> bool:
        return self._seen.issuperset(map(hash, zip(rows, tokens, strict=False)))

    @property
    def _is_regular(self) -> bool:
        """Whether the pages overlap by design: each has the pinned rows, or begins with the last of the one before."""
        if self.shuffled or len(self._overlaps) > 1:
            return False
        return (self._overlap or 0) <= min(self._overlaps) if self._overlaps else not self.pushed

    def next_order(self, trail: Trail) -> str | None:
        """Rows that one order never shows may be in another. The site's exact count tells when all are found."""
        if not (self.orders and self.linked and trail.total) or trail.rough or trail.rose or trail.fell:
            return None
        self.sought = self.sought or trail.total
        return self.orders.pop(0)

    def rule(self, trail: Trail, may_repeat: bool) -> Ruling:
        """At the listing's end: keep this lap alone, merge the laps, read it again, or give up."""
        if self.sought:
            return "merge" if len(self.merged) == self.sought == trail.total else "moving"
        # Where equal rows share a page, many more will meet across pages.
        by_chance = self.repeats <= 3 * self.twins * trail.pages
        is_counted = self.linked and 0 < trail.total <= trail.rows and not trail.rough
        is_doubtful = not (by_chance or is_counted or (self.linked and self._is_regular))
        if not (is_doubtful or trail.fell or (trail.rose and not trail.lap)):
            return "keep"
        if self._before and self._before[0] == self._order:  # the site always shows it so
            may_be_twins = not self.linked and (self._is_regular or self.repeats <= max(1, _FEW * self.shown))
            return "moving" if is_doubtful and not may_be_twins else "keep"
        # New rows only push the others on, which loses none now that no page is fetched ahead of its turn.
        if trail.lap and self.linked and self.pushed and not (self.shuffled or trail.fell):
            return "keep"
        if trail.fell or trail.rose or (self._before and self._before[1] != self.shown):
            self.merged.clear()  # some of those records may be gone
        elif trail.lap and len(self.merged) == (trail.total if trail.total and not trail.rough else self.shown):
            return "merge"
        laps = max(2, min(MOST_LAPS, MOST_PAGES_AGAIN // trail.pages))
        is_hopeless = trail.lap >= 3 and (trail.fell or trail.total > 1.1 * self.shown)
        return "again" if may_repeat and trail.lap < laps and not is_hopeless else "moving"
