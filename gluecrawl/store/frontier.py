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
    ) -> None:
        self.db.execute(
            "UPDATE visits SET state = ?, url = ?, status = ?, error = ?, next = ?, cells = ? WHERE id = ?",
            (state, url, status, error, next, cells, visit),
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

    def redirected_details(self) -> list[tuple[int, str, str]]:
        """Each with the address that was asked for, and the one where it landed."""
        sql = (
            "SELECT id, json_extract(task, '$.url') AS asked, url FROM visits "
            "WHERE id BETWEEN ? AND ? AND role = 'detail' AND state = 'read' AND asked != url"
        )
        return self.db.execute(sql, (self.first, self.last)).fetchall()

    def close(self) -> None:
        """Drop what only an unfinished run needs."""
        self.db.execute("DELETE FROM claims WHERE run = ?", [self.number])
        self.db.execute("DELETE FROM visits WHERE id BETWEEN ? AND ? AND state = 'pending'", (self.first, self.last))
