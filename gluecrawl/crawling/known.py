"""What `--only-new` need not fetch, because the last good run has it, and carrying those rows forward."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from functools import cached_property, partial
from itertools import chain, groupby, pairwise
from typing import Any, NamedTuple

import msgspec

from gluecrawl.columns import Row
from gluecrawl.crawling.plan import Plan
from gluecrawl.exports.data import decoded
from gluecrawl.health.trail import Trail
from gluecrawl.store import items, runs
from gluecrawl.store.database import id_range
from gluecrawl.store.diff_rows import IDENTIFIER, key_of, strict_key
from gluecrawl.store.runs import Run

LEAST_STEPS = 5  # different dates or ids. Fewer may fall in order by chance
MOST_PINNED = 5


class _Stored(NamedTuple):
    data: str
    visit: int
    detail: str | None  # the key of its detail page


class KnownRows:
    def __init__(self, plan: Plan, earlier: Run) -> None:
        self._plan, self._db, self._earlier = plan, plan.db, earlier
        self._checked = self._new = 0  # of this run's rows

    def reuse_detail(self, visit: int, key: str) -> None:
        """Settle this detail page with what it gave before, if it is known."""
        found = self._db.execute(
            "SELECT state, json_extract(task, '$.url'), status, error, cells FROM visits "
            "WHERE run = ? AND key = ? AND (state = 'read' OR state = 'gone' AND status != 200)",
            (self._earlier.number, key),
        ).fetchone()
        if found:
            state, url, status, error, cells = found
            self._plan.frontier.settle(visit, state, url, status, error, cells=cells)
            self._plan.progress.reused_details = True

    def has_caught_up(self, visit: int, trail: Trail) -> bool:
        """Whether no new row can lie beyond this page, which has just been staged."""
        if not self._ages:
            return False
        run = self._plan.run
        staged = [(row.visit, self._places.get(self._identity(row))) for row in self._stored(run, self._checked)]
        self._checked, self._new = run.item_count, self._new + sum(place is None for _, place in staged)
        page = [place for of_visit, place in staged if of_visit == visit]
        places = [place for place in page if place is not None]
        return (
            0 < len(places) == len(page)
            and places == sorted(places)
            and places[0] < run.item_count  # or the site is sorted in another way now
            and places[-1] in self._ages
            and self._ages[places[-1]] < max(self._ages.values())  # rows of one date may be in any order
            and trail.total <= self._earlier.extracted + self._new  # or one has been put in further down
        )

    def carry_forward(self) -> None:
        """Add the earlier rows that were not read again, with their visits, since the earlier run may be pruned."""
        plan, run = self._plan, self._plan.run
        read = set(map(self._identity, self._stored(run)))
        unread = (row for row in self._stored(self._earlier) if self._identity(row) not in read)
        pages_read = run.page_count
        with self._db.transaction():
            for visit, group in groupby(unread, lambda row: row.visit):
                rows = list(group)
                url = self._db.value("SELECT url FROM visits WHERE id = ?", visit)
                copy = plan.frontier.add(f"carried {url}", "carried", "{}", plan.frontier.first + 1)
                plan.frontier.settle(copy, "read", url, 200, None)
                run.page_count += 1
                details = [self._carried_detail(row.detail, copy) if row.detail else None for row in rows]
                items.stage(self._db, run, copy, [row.data for row in rows], details)
            run.page_count = pages_read
            plan.save()

    def _carried_detail(self, key: str, parent: int) -> int | None:
        sql = "SELECT task FROM visits WHERE run = ? AND key = ? AND state = 'read'"
        if task := self._db.value(sql, self._earlier.number, key):
            self.reuse_detail(visit := self._plan.frontier.add(key, "detail", task, parent), key)
            return visit
        return None

    def _stored(self, run: Run, offset: int = 0) -> Iterator[_Stored]:
        """As they were extracted."""
        table, (first, last) = "items" if run.extracted_count is None else "extracted", id_range(run.number)
        sql = (
            f"SELECT data, visit, key FROM {table} AS found LEFT JOIN visits ON visits.id = detail "
            "WHERE found.id BETWEEN ? AND ? ORDER BY found.id"
        )
        return map(_Stored._make, self._db.execute(sql, (first + offset, last)))

    def _identity(self, row: _Stored) -> int:
        """What a listing page shows of it: its detail page, or else its key."""
        return hash(row.detail or key_of(msgspec.json.decode(row.data), self._key))

    @cached_property
    def _key(self) -> list[str]:
        listed = [(c.name, c.type) for c in self._plan.reader.config.columns if c.source == "listing"]
        rows = partial(items.as_extracted, self._db, self._earlier)
        return strict_key(listed, rows, preferred=self._plan.typed_key) or [name for name, _ in listed]

    @cached_property
    def _places(self) -> dict[int, int]:
        return {self._identity(row): place for place, row in enumerate(self._stored(self._earlier))}

    @cached_property
    def _ages(self) -> dict[int, Any]:
        """The date or id at each place of the earlier run, if it had every row and they show the newest first."""
        earlier, limit = self._earlier, self._plan.options.max_pages
        is_limit_raised = earlier.stop_reason != runs.RAN_OUT and limit != earlier.options.max_pages
        if earlier.lost_count or earlier.causes or is_limit_raised:
            return {}
        columns = self._plan.reader.config.columns
        tomorrow = (datetime.now(UTC) + timedelta(days=2)).date().isoformat()
        rows = partial(items.as_extracted, self._db, earlier)
        ids = (_falling([_number(r, c.name) for r in decoded(rows())]) for c in columns if IDENTIFIER.search(c.name))
        dates = (_falling([row[c.name] for row in decoded(rows())]) for c in columns if c.type == "date")
        # Dates to come are those of events or deadlines, among which a new row may go anywhere.
        past = (ages for ages in dates if ages and max(ages.values()) < tomorrow)
        return next(filter(None, chain(ids, past)), {})


def _number(row: Row, name: str) -> int | None:
    text = str(row[name]).removeprefix("#")
    return int(text) if text.isdecimal() else None


def _falling(values: Sequence[Any]) -> dict[int, Any]:
    """Each by its place, if none rises after the few that may be pinned to the top."""
    for pinned in range(MOST_PINNED + 1):
        rest = values[pinned:]
        if None not in rest and len(set(rest)) >= LEAST_STEPS + pinned and all(a >= b for a, b in pairwise(rest)):
            return dict(enumerate(rest, pinned))
    return {}
