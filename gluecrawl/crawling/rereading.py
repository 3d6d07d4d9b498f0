"""Keeps each listing's laps, and at its end settles which rows stand or whether to read it again."""

from itertools import compress, count

import msgspec
from msgspec.structs import replace

from gluecrawl.crawling.laps import Lap
from gluecrawl.crawling.plan import Plan
from gluecrawl.crawling.request import Reading, Request
from gluecrawl.health.trail import Trail
from gluecrawl.store import items
from gluecrawl.wording import counted


class Rereading:
    def __init__(self, plan: Plan, is_pooled: bool) -> None:
        self._plan, self._is_pooled = plan, is_pooled
        self._laps: dict[int, Lap] = {}  # of the listings that are under way, by their first visit

    def lap_of(self, trail: Trail) -> Lap:
        if trail.start not in self._laps:
            self._laps[trail.start] = Lap()
        return self._laps[trail.start]

    def note_staged(self, trail: Trail, reading: Reading, kept: list[bool] | None, ids: range) -> None:
        """`ids` are those of the items that a later lap has made of the `kept` rows."""
        lap, keys = self.lap_of(trail), self._record_keys(reading)
        lap.ids += ids
        # Pooled rows are staged once in any case, so for them only the number of records counts.
        staged = keys if self._is_pooled or not kept else compress(keys, kept)
        lap.merged.update(zip(staged, count(ids.start), strict=False))

    def end(self, request: Request, trail: Trail, may_repeat: bool) -> Request | None:
        """Returns the first request of another lap, if the listing needs one."""
        lap, progress = self._laps.pop(trail.start, None) or Lap(), self._plan.progress
        first = msgspec.json.decode(self._plan.frontier.request(trail.start or request.id), type=Request)
        may_repeat = may_repeat and not first.paged
        ruling = lap.rule(trail, may_repeat)
        order = lap.next_order(trail) if ruling == "moving" and may_repeat and not self._is_pooled else None
        if ruling == "again" or order:
            self._laps[trail.start] = Lap(lap)
            return replace(first, url=order or first.url, trail=Trail(trail.start, trail.lap + 1, trail.whole))
        is_merged = ruling == "merge" or (ruling == "moving" and len(lap.merged) > len(lap.ids))
        if trail.lap:
            self._supersede(trail, list(lap.merged.values()) if is_merged else lap.ids)
        if ruling == "merge":
            trail.rows = len(lap.merged)
        elif ruling == "moving":
            self._note_moving(first.url, trail, lap)
            trail.whole = False
        elif not lap.linked:
            progress.overlap += lap.repeats
        trail.end(first.url, progress.profile)
        return None

    def leave(self, trail: Trail) -> None:
        """A listing whose end was not reached. Its first lap has the most rows."""
        lap = self._laps.pop(trail.start, None)
        if trail.lap:
            self._supersede(trail, None)
        if trail.lap or (lap and lap.rule(trail, may_repeat=False) == "moving" and lap.linked):
            self._note_moving(trail.last_url, trail, lap or Lap())

    def _record_keys(self, reading: Reading) -> list[str]:
        """What stays the same for a record from one lap to the next, though its price may change."""
        if key := self._plan.typed_key:
            rows = list(map(msgspec.json.decode, reading.items))
            if all(row.get(name) is not None for row in rows for name in key):
                return [repr([row[name] for name in key]) for row in rows]
        return reading.tokens if reading.linked else list(map(str.__add__, reading.items, reading.tokens))

    def _supersede(self, trail: Trail, kept: list[int] | None) -> None:
        if not self._is_pooled:
            items.supersede(self._plan.db, self._plan.run, trail.start, kept)
            self._plan.progress.superseded = True

    def _note_moving(self, url: str, trail: Trail, lap: Lap) -> None:
        how = f"showed {counted(lap.repeats, 'row')} twice" if lap.repeats else "changed its count"
        remark = f"{how}, so others may be missing, and was read {counted(trail.lap + 1, 'time')}"
        missing = (trail.total or lap.shown) - max(len(lap.merged), lap.shown - lap.repeats)
        self._plan.progress.profile.note("moving", url, remark, max(missing, 1))
