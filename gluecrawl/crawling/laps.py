"""A listing that moves while it is read gives some rows twice and others never, so it is read again."""

from typing import Literal

from gluecrawl.health import Trail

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
        self._seen: set[int] = set()
        self._last: list[int] = []
        self._order = 0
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

    def rule(self, trail: Trail, may_repeat: bool, in_turn: bool = True) -> Ruling:
        """At the listing's end: keep this lap alone, merge the laps, read it again, or give up.

        Rows that are added only push others on, so nothing is lost if the pages were fetched `in_turn`.
        """
        # Where equal rows share a page, many more will meet across pages.
        by_chance = self.repeats <= 3 * self.twins * trail.pages
        is_counted = self.linked and 0 < trail.total <= trail.rows and not trail.rough
        doubtful = 0 if by_chance or is_counted else self.shuffled if self.linked else self.repeats
        has_grown = not trail.lap and (trail.rose or (self.pushed and not in_turn and not is_counted))
        if not (doubtful or trail.fell or has_grown):
            return "keep"
        if self._before and self._before[0] == self._order:  # the site always shows it so
            is_short = self.linked and trail.total and not trail.rough
            return "moving" if self.shuffled > (0 if is_short else max(1, _FEW * self.shown)) and doubtful else "keep"
        if trail.fell or trail.rose or (self._before and self._before[1] != self.shown):
            self.merged.clear()  # some of those records may be gone
        elif trail.lap and len(self.merged) == (trail.total if trail.total and not trail.rough else self.shown):
            return "merge"
        laps = max(2, min(MOST_LAPS, MOST_PAGES_AGAIN // trail.pages))
        is_hopeless = trail.lap >= 3 and (trail.fell or trail.total > 1.1 * self.shown)
        return "again" if may_repeat and trail.lap < laps and not is_hopeless else "moving"
