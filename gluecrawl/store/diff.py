"""What was added, removed and changed between two good runs. The matching is done on disk, in temporary tables."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from typing import Any, Literal, get_args

from msgspec import Struct, json
from msgspec.structs import replace

from gluecrawl.errors import GluecrawlError, UsageError
from gluecrawl.exports.data import Pages, Table, as_table, decoded, json_text
from gluecrawl.jobs.job import Job
from gluecrawl.store import runs
from gluecrawl.store.database import Database, connect, id_range
from gluecrawl.store.diff_pages import PageComparison
from gluecrawl.store.diff_rows import ChunkComparison, RowComparison
from gluecrawl.store.runs import Run
from gluecrawl.wording import counted

Difference = Literal["added", "removed", "changed"]
Item = dict[str, Any]

# Items that both runs have cancel out, one for one. Of identical items, the last are the ones left over.
LEFT_OVER = """
CREATE TEMP TABLE left_over AS
SELECT side, items.id, key_of(data) AS key FROM (
    SELECT side, id, surplus, row_number() OVER (PARTITION BY digest ORDER BY id DESC) AS place
    FROM digests CROSS JOIN surpluses USING (digest) WHERE side * surplus > 0
) AS unmatched JOIN items USING (id) WHERE place <= abs(surplus)
"""
# A key pairs its items in order, but only if both runs have as many left: otherwise it would be a guess.
PAIRS = """
CREATE TEMP TABLE differences AS
WITH placed AS (
    SELECT side, id, key, row_number() OVER (PARTITION BY key, side ORDER BY id) AS place,
        key IS NOT NULL AND sum(side) OVER (PARTITION BY key) = 0 AS paired
    FROM left_over
)
SELECT 'changed' AS kind, max(iif(side < 0, id, NULL)) AS old, max(iif(side > 0, id, NULL)) AS new
FROM placed WHERE paired GROUP BY key, place
UNION ALL
SELECT iif(side > 0, 'added', 'removed'), iif(side < 0, id, NULL), iif(side > 0, id, NULL) FROM placed WHERE NOT paired
"""


class NothingToCompareError(GluecrawlError):
    """The job does not have two good runs that asked for the same thing."""


class Change(Struct):
    key: Item
    columns: list[str]  # those whose values differ
    old: Item
    new: Item


class Diff:
    """It has a connection of its own, which sees the runs even if they are pruned meanwhile. Close it."""

    def __init__(self, db: Database, job: Job, old: Run, new: Run, key: Sequence[str]) -> None:
        self.old, self.new = old, new
        self._db = db
        db.execute("BEGIN")
        for run in (old, new):
            runs.get(db, run.id)  # from here on it cannot vanish
        self._comparison: PageComparison | RowComparison
        if job.kind == "scrape":
            self._comparison, noun = RowComparison(db, old, new, key), "row"
        elif new.has_chunks:
            self._comparison, noun = ChunkComparison(db, old, new, _unknown_pages(db, job, old, new)), "chunk"
        else:
            self._comparison, noun = PageComparison(db, old, new), "page"
        self.key, self.notes = self._comparison.key, self._comparison.notes
        self._match()
        self._comparison.drop_unknown()
        tally = dict(db.execute("SELECT kind, count(*) FROM differences GROUP BY kind"))
        self.counts: dict[Difference, int] = {kind: tally.get(kind, 0) for kind in get_args(Difference)}
        if unknown := tally.get("unknown"):
            some = counted(unknown, noun)
            self.notes.append(f"Left out {some} that only one run has: a lost page or a limit hid them from the other.")

    def added(self, limit: int = -1, offset: int = 0) -> Iterator[Item]:
        return (new for _, new in self._items("added", limit, offset))

    def removed(self, limit: int = -1, offset: int = 0) -> Iterator[Item]:
        return (old for old, _ in self._items("removed", limit, offset))

    def changed(self, limit: int = -1, offset: int = 0) -> Iterator[Change]:
        for old, new in self._items("changed", limit, offset):
            columns = [name for name in self._comparison.columns if old.get(name) != new.get(name)]
            yield Change({name: new[name] for name in self.key}, columns, old, new)

    def unknown(self) -> Iterator[Item]:
        """What only one run has, though it may have been there all along."""
        return (old or new for old, new in self._items("unknown", -1, 0))

    def table(self, name: str, kinds: Sequence[Difference]) -> Table:
        """A row for each difference: its kind, the row or page, and for a changed one the values that it had."""
        is_pages = isinstance(self._comparison, PageComparison)

        def flat(texts: Iterable[str]) -> Table:
            if is_pages:
                return as_table(Pages(self.new.options.content, 0, True, texts, self.new.columns))
            return Table(name, self.new.columns, texts)

        def rows() -> Iterator[str]:
            names = [name for name, _ in flat([]).columns]
            for kind in kinds:
                for pair in self._items(kind, -1, 0):
                    old, new = decoded(flat(map(json_text, pair)).rows)
                    was = {
                        name: old[name] for name in names if kind == "changed" and old.get(name, new[name]) != new[name]
                    }
                    cells = old if kind == "removed" else new
                    yield json_text(
                        {
                            "_change": kind,
                            **{name: cells.get(name) for name in names},
                            "_old": json_text(was) if was else None,
                        }
                    )

        return Table(name, [("_change", "text"), *flat([]).columns, ("_old", "text")], rows())

    def json_chunks(self, limit: int = -1, offset: int = 0) -> Iterator[bytes]:
        """{"added": [...], "removed": [...], "changed": [...]}, an entry a line."""
        parts = (("{", "added", self.added), ("],\n", "removed", self.removed), ("],\n", "changed", self.changed))
        for opening, kind, entries in parts:
            yield f'{opening}"{kind}": ['.encode()
            for index, entry in enumerate(entries(limit, offset)):
                yield (b",\n" if index else b"\n") + json.encode(entry)
        yield b"]}\n"

    def close(self) -> None:
        self._db.close()

    def _match(self) -> None:
        db, comparison = self._db, self._comparison
        db.create_function("digest_of", 1, comparison.digest_of)
        db.create_function("key_of", 1, comparison.key_of)
        db.execute("CREATE TEMP TABLE digests (side INTEGER, id INTEGER, digest INTEGER)")
        for side, run in ((-1, self.old), (1, self.new)):
            db.execute(
                f"INSERT INTO digests SELECT ?, items.id, digest_of(data) FROM {comparison.source} "
                "WHERE items.id BETWEEN ? AND ?",
                (side, *id_range(run.number)),
            )
        db.execute("CREATE TEMP TABLE surpluses (digest INTEGER PRIMARY KEY, surplus INTEGER)")
        db.execute("INSERT INTO surpluses SELECT digest, sum(side) FROM digests GROUP BY digest HAVING sum(side)")
        db.execute(LEFT_OVER)
        db.execute(PAIRS)
        db.execute("CREATE INDEX differences_in_order ON differences (kind, new, old)")

    def _items(self, kind: str, limit: int, offset: int) -> Iterator[tuple[Item, Item]]:
        rows = self._db.execute(
            "SELECT (SELECT data FROM items WHERE id = old), (SELECT data FROM items WHERE id = new) "
            "FROM differences WHERE kind = ? ORDER BY new, old LIMIT ? OFFSET ?",
            (kind, limit, offset),
        )
        return ((json.decode(old or "{}"), json.decode(new or "{}")) for old, new in rows)


def _unknown_pages(db: Database, job: Job, old: Run, new: Run) -> set[str]:
    """Chunks have no links to tell that by, so the pages that they were cut from are compared."""
    with closing(connect(db.path)) as own:
        own.execute("CREATE TEMP VIEW items AS SELECT * FROM extracted")  # it hides the table of that name
        pages = Diff(own, job, replace(old, columns=[]), replace(new, columns=[]), ())
        return {page["url"] for page in pages.unknown()}


def diff(db: Database, job: Job, new: Run | None = None, old: Run | None = None, key: Sequence[str] = ()) -> Diff:
    """By default, between the latest good run and the good run before it that asked for the same thing."""
    for run in filter(None, (old, new)):
        if run.job_id != job.id or run.verdict != "ok":
            raise UsageError(f"{run.id[:8]} is not a good run of {job.name}. `gluecrawl runs` lists them.")
    finished = "WHERE job_id = ? AND state = 'finished' ORDER BY number DESC LIMIT 1"
    passed_over = [] if new else [run for run in runs.select(db, finished, job.id) if run.verdict != "ok"]
    new = new or next(iter(runs.good_runs(db, job)), None)
    old = old or next(iter(runs.good_runs(db, job, like=new)), None)
    if not (old and new):
        raise NothingToCompareError(
            f"The job {job.name} does not have two good runs with the same options to compare yet. Run it again."
        )
    if old.shape != new.shape:
        raise UsageError("Those runs asked for different things (other URLs, columns or scope). Choose two alike.")
    if key and job.kind == "crawl":
        raise UsageError("The pages of a crawl are told apart by their URLs. Leave the key out.")
    own = connect(db.path)
    try:
        found = Diff(own, job, old, new, key or new.options.key or job.options.key)
    except BaseException:
        own.close()
        raise
    found.notes += [f"The latest run is {run.verdict}, so this compares two earlier ones." for run in passed_over]
    return found


def has_changes(db: Database, job: Job, run: Run) -> bool:
    """Whether a good run differs from the one before it. The first run does not."""
    if run.verdict != "ok":
        return False
    try:
        with closing(diff(db, job, run)) as found:
            return any(found.counts.values())
    except NothingToCompareError:
        return False
    except UsageError:  # the key, or every column, is gone: that is a change too
        return True
