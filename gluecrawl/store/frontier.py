"""A run's requests, in the order in which they were found, and what became of each."""

from collections.abc import Iterator
from typing import Literal

from gluecrawl.store.database import Database, id_range
from gluecrawl.store.runs import Run

VisitState = Literal["read", "gone", "lost", "skipped"]


class Frontier:
    def __init__(self, db: Database, run: Run) -> None:
        self.db = db
        self.number = run.number
        self.first, self.last = id_range(run.number)
        self._newest: int = (
            db.value("SELECT max(id) FROM visits WHERE id BETWEEN ? AND ?", self.first, self.last) or self.first
        )

    def __len__(self) -> int:
        return self._newest - self.first

    def add(self, key: str, role: str, request: str, parent: int | None = None) -> int:
        """The visit with this key, which is added unless the run already has it."""
        sql = "INSERT OR IGNORE INTO visits (id, key, role, task, parent) VALUES (?, ?, ?, ?, ?)"
        if self.db.execute(sql, (self._newest + 1, key, role, request, parent)).rowcount:
            self._newest += 1
            return self._newest
        return self.find(key) or 0

    def find(self, key: str) -> int | None:
        found: int | None = self.db.value("SELECT id FROM visits WHERE run = ? AND key = ?", self.number, key)
        return found

    def read_at(self, key: str) -> str | None:
        sql = "SELECT url FROM visits WHERE run = ? AND key = ? AND state = 'read'"
        url: str | None = self.db.value(sql, self.number, key)
        return url

    def request(self, visit: int) -> str:
        return str(self.db.value("SELECT task FROM visits WHERE id = ?", visit))

    def way_on(self, key: str) -> tuple[bool, str | None]:
        """Whether a listing ended at this page; and if it went on to a page with rows, that one's address."""
        found = self.db.execute(
            "SELECT here.next IS NULL, (SELECT json_extract(task, '$.url') FROM visits WHERE id = here.next AND "
            "state = 'read' AND json_extract(task, '$.paged')) FROM visits AS here "
            "WHERE run = ? AND key = ? AND state = 'read'",
            (self.number, key),
        ).fetchone()
        return (bool(found[0]), found[1]) if found else (False, None)

    def breaks(self) -> list[tuple[int, str, str]]:
        """Where listings are unfinished: the last page read, with its id and JSON, and the JSON of the next."""
        sql = (
            "SELECT here.id, here.task, there.task FROM visits AS here JOIN visits AS there ON there.id = here.next "
            "WHERE here.id BETWEEN ? AND ? AND there.state = 'pending' AND there.parent = here.id "
            "AND here.state = 'read' AND (json_extract(there.task, '$.paged') OR json_extract(there.task, '$.trail'))"
        )
        return self.db.execute(sql, (self.first, self.last)).fetchall()

    def pending(self, after: int, limit: int, role: str | None = None) -> list[tuple[int, str, str]]:
        """Each with its id, key and JSON."""
        if after >= self._newest:
            return []
        rows = self.db.execute(
            "SELECT id, key, task FROM visits WHERE id > ?1 AND id <= ?2 AND state = 'pending' "
            "AND (?3 IS NULL OR role = ?3) ORDER BY id LIMIT ?4",
            (max(after, self.first), self.last, role, limit),
        )
        return rows.fetchall()

    def found_since(self, visit: int) -> list[tuple[int, int, str]]:
        """The requests that came after this one: each with its id, its parent's and its JSON."""
        sql = "SELECT id, parent, task FROM visits WHERE id > ? AND id <= ? AND parent IS NOT NULL ORDER BY id"
        return self.db.execute(sql, (visit, self.last)).fetchall()

    def change(self, visit: int, request: str) -> None:
        self.db.execute("UPDATE visits SET task = ? WHERE id = ?", (request, visit))

    def settle(
        self,
        visit: int,
        state: VisitState,
        url: str,
        status: int,
        error: str | None,
        next: int | None = None,
        cells: str | None = None,
        shows: str | None = None,
    ) -> None:
        self.db.execute(
            "UPDATE visits SET state = ?, url = ?, status = ?, error = ?, next = ?, cells = ?, shows = ? WHERE id = ?",
            (state, url, status, error, next, cells, shows, visit),
        )

    def claim(self, key: str) -> bool:
        """True the first time that the run meets this key."""
        return bool(self.db.execute("INSERT OR IGNORE INTO claims VALUES (?, ?)", (self.number, key)).rowcount)

    def is_claimed(self, key: str) -> bool:
        return bool(self.db.value("SELECT 1 FROM claims WHERE run = ? AND key = ?", self.number, key))

    def count_starts(self) -> int:
        sql = "SELECT count(*) FROM visits WHERE id BETWEEN ? AND ? AND parent IS NULL"
        return int(self.db.value(sql, self.first, self.last))

    def listing_chains(self) -> Iterator[tuple[int, int | None]]:
        """Each listing visit, with the visit that holds its next page."""
        sql = "SELECT id, next FROM visits WHERE id BETWEEN ? AND ? AND role = 'listing' ORDER BY id"
        return self.db.execute(sql, (self.first, self.last))

    def doubtful_details(self) -> list[tuple[int, str, str, str, str | None]]:
        """Those that were redirected or do not name their row: the address asked, the landing, the name, `shows`."""
        sql = (
            "SELECT id, json_extract(task, '$.url') AS asked, url, coalesce(json_extract(task, '$.name'), ''), shows "
            "FROM visits WHERE id BETWEEN ? AND ? AND role = 'detail' AND state = 'read' "
            "AND (asked != url OR shows IS NOT NULL)"
        )
        return self.db.execute(sql, (self.first, self.last)).fetchall()

    def detail_cells(self, earlier: Run | None) -> Iterator[tuple[int, str, str | None]]:
        """Each detail page that gave cells: its visit, those cells, and what it gave in the earlier run."""
        sql = (
            "SELECT id, cells, (SELECT cells FROM visits WHERE run = ? AND key = here.key) FROM visits AS here "
            "WHERE id BETWEEN ? AND ? AND state = 'read' AND cells IS NOT NULL ORDER BY id"
        )
        return self.db.execute(sql, (earlier and earlier.number, self.first, self.last))

    def row_names(self) -> Iterator[str]:
        sql = "SELECT json_extract(task, '$.name') AS name FROM visits WHERE id BETWEEN ? AND ? AND name IS NOT NULL"
        return (name for (name,) in self.db.execute(sql, (self.first, self.last)))

    def cut_off_from(self, earlier: Run) -> list[tuple[str, str, int]]:
        """The pages through which an earlier run found others that this one has not, and which now lead to nothing.

        Each with its address, its state, and how many lay behind it; the most first.
        """
        sql = """
            WITH RECURSIVE vanished AS MATERIALIZED (
                SELECT id, parent FROM visits AS old WHERE id BETWEEN ?1 AND ?2 AND state = 'read'
                AND NOT EXISTS (SELECT 1 FROM visits WHERE run = ?3 AND key = old.key)
            ), behind (id, hub) AS (
                SELECT id, parent FROM vanished WHERE parent NOT IN (SELECT id FROM vanished)
                UNION ALL SELECT vanished.id, hub FROM behind JOIN vanished ON vanished.parent = behind.id
            )
            SELECT here.url, here.state, count(*) AS pages FROM behind
            JOIN visits AS old ON old.id = hub JOIN visits AS here ON here.run = ?3 AND here.key = old.key
            WHERE here.state != 'pending' AND here.id NOT IN (
                SELECT parent FROM visits WHERE id BETWEEN ?4 AND ?5 AND parent IS NOT NULL
            ) GROUP BY hub ORDER BY pages DESC"""
        return self.db.execute(sql, (*id_range(earlier.number), self.number, self.first, self.last)).fetchall()

    def close(self) -> None:
        """Drop what only an unfinished run needs."""
        self.db.execute("DELETE FROM claims WHERE run = ?", [self.number])
        self.db.execute("DELETE FROM visits WHERE id BETWEEN ? AND ? AND state = 'pending'", (self.first, self.last))
