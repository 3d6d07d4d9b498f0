"""What runs give: the rows of a scrape or the pages of a crawl, each kept as JSON text."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count, repeat
from typing import NamedTuple

import msgspec

from gluecrawl.columns import ColumnType
from gluecrawl.exports.data import json_text
from gluecrawl.store import runs
from gluecrawl.store.database import Database, id_range
from gluecrawl.store.runs import Run

JOIN_CHUNK = 20_000  # rows joined in one transaction, so that other jobs are not kept waiting
READ_CHUNK = 200
FIELDS = "id, visit, page, position, detail, data"


class Placed(NamedTuple):
    data: str
    page: int  # counts listing pages from 1
    position: int  # on that page, from 0
    url: str


class Staged(NamedTuple):
    data: str
    visit: int
    page: int
    position: int
    detail: int | None  # the visit whose cells it gets
    url: str


class Failure(NamedTuple):
    url: str
    status: int
    error: str
    lost: bool


def stage(db: Database, run: Run, visit: int, items: Sequence[str | bytes], details: Sequence[int | None] = ()) -> int:
    """Add a page's items after those that the run has, and return the id of the first."""
    first = id_range(run.number)[0] + run.item_count
    db.executemany(
        "INSERT INTO items (id, visit, page, position, detail, data) VALUES (?, ?, ?, ?, ?, CAST(? AS TEXT))",
        zip(count(first), repeat(visit), repeat(run.page_count), count(), details or repeat(None), items),
    )
    run.item_count += len(items)
    return first


def join_details(db: Database, run: Run) -> None:
    """Fill each row in from its detail page. Doing it twice does no harm."""
    start = id_range(run.number)[0]
    for first in range(start, start + run.item_count, JOIN_CHUNK):
        db.execute(
            "UPDATE items SET data = json_patch(data, visits.cells) FROM visits "
            "WHERE items.id BETWEEN ? AND ? AND visits.id = items.detail AND visits.cells IS NOT NULL",
            (first, first + JOIN_CHUNK - 1),
        )


def supersede(db: Database, run: Run, start: int, kept: Sequence[int] | None) -> None:
    """Of a listing that was read several times, `reorder` will keep only these items, or with None the first lap's."""
    db.execute(
        "WITH RECURSIVE listing (id) AS (SELECT ?1 UNION SELECT next FROM visits JOIN listing USING (id)) "
        "UPDATE items SET position = -1 WHERE id BETWEEN ?2 AND ?3 AND visit IN (SELECT id FROM listing JOIN visits "
        "USING (id) WHERE ?4 IS NOT NULL OR json_extract(task, '$.trail.lap')) "
        "AND id NOT IN (SELECT value FROM json_each(?4))",
        (start, *id_range(run.number), None if kept is None else json_text(kept)),
    )


def of_visit(db: Database, run: Run, visit: int) -> list[str]:
    sql = "SELECT data FROM items WHERE id BETWEEN ? AND ? AND visit = ?"
    return [data for (data,) in db.execute(sql, (*id_range(run.number), visit))]


def count_known(db: Database, run: Run, rows: Sequence[str]) -> int:
    sql = "SELECT count(DISTINCT data) FROM items WHERE id BETWEEN ? AND ? AND data IN (SELECT value FROM json_each(?))"
    return int(db.value(sql, *id_range(run.number), json_text(rows)))


def reorder(db: Database, run: Run, visits: Sequence[int]) -> None:
    """Number the items again, so that their pages come in the order of `visits`. Superseded ones go."""
    ids = id_range(run.number)
    db.execute("CREATE TEMP TABLE places (visit INTEGER PRIMARY KEY, place INTEGER)")
    db.executemany("INSERT INTO places VALUES (?, ?)", zip(visits, count()))
    db.execute(
        "CREATE TEMP TABLE moved AS SELECT ?1 - 1 + row_number() OVER (ORDER BY place, position), visit, "
        "dense_rank() OVER (ORDER BY place), position, detail, data "
        "FROM items JOIN places USING (visit) WHERE id BETWEEN ?1 AND ?2 AND position >= 0",
        ids,
    )
    with db.transaction():
        kept = db.execute("REPLACE INTO items (id, visit, page, position, detail, data) SELECT * FROM moved").rowcount
        db.execute("DELETE FROM items WHERE id BETWEEN ? AND ?", (ids[0] + kept, ids[1]))
        runs.update(db, run, item_count=kept)
    db.executescript("DROP TABLE places; DROP TABLE moved")


def _bounds(run: Run, offset: int, limit: int | None) -> tuple[int, int]:
    first, last = id_range(run.number)
    start = min(first + offset, last)
    return start, last if limit is None else min(start + limit - 1, last)


def _chosen(run: Run, offset: int, limit: int | None, as_output: bool) -> tuple[str, tuple[int, ...]]:
    """A run's output is all its items, or with --only-new the new ones."""
    if not as_output or run.new_count is None:
        return "WHERE items.id BETWEEN ? AND ? ORDER BY items.id", _bounds(run, offset, limit)
    new = "SELECT id FROM new_items WHERE id BETWEEN ? AND ? ORDER BY id LIMIT ? OFFSET ?"
    window = -1 if limit is None else max(limit, 0), min(offset, run.new_count)
    return f"WHERE items.id IN ({new}) ORDER BY items.id", (*id_range(run.number), *window)


def texts(db: Database, run: Run, offset: int = 0, limit: int | None = None, as_output: bool = False) -> Iterator[str]:
    chosen, parameters = _chosen(run, offset, limit, as_output)
    rows = db.execute(f"SELECT data FROM items {chosen}", parameters)
    return (data for (data,) in rows)


def placed(
    db: Database, run: Run, offset: int = 0, limit: int | None = None, as_output: bool = False
) -> Iterator[Placed]:
    """The items, each with where it came from."""
    chosen, parameters = _chosen(run, offset, limit, as_output)
    sql = f"SELECT data, page, position, url FROM items LEFT JOIN visits ON visits.id = visit {chosen}"
    return map(Placed._make, db.execute(sql, parameters))


def located(db: Database, run: Run) -> Iterator[tuple[str, int, int, int]]:
    """Each item with its visit, page and position."""
    sql = "SELECT data, visit, page, position FROM items WHERE id BETWEEN ? AND ? ORDER BY id"
    return db.execute(sql, id_range(run.number))


def staged(db: Database, run: Run, offset: int = 0) -> Iterator[Staged]:
    """No statement stays open between items, so the caller may write, or let others write."""
    sql = (
        "SELECT data, visit, page, position, detail, url FROM items JOIN visits ON visits.id = visit "
        "WHERE items.id BETWEEN ? AND ? ORDER BY items.id"
    )
    for first in range(offset, run.item_count, READ_CHUNK):
        yield from map(Staged._make, db.execute(sql, _bounds(run, first, READ_CHUNK)).fetchall())


def as_extracted(db: Database, run: Run, limit: int | None = None) -> Iterator[str]:
    """The items as the config read them, whatever was made of them afterwards."""
    table = "items" if run.extracted_count is None else "extracted"
    rows = db.execute(f"SELECT data FROM {table} WHERE id BETWEEN ? AND ? ORDER BY id", _bounds(run, 0, limit))
    return (data for (data,) in rows)


def substitute(
    db: Database, run: Run, items: Iterable[tuple[int, int, int, str]], columns: list[tuple[str, ColumnType]]
) -> None:
    """Give the run other items, each with its visit, page and position. Those that were extracted are set aside."""
    ids = id_range(run.number)
    with db.transaction():
        if run.extracted_count is None:
            db.execute(f"INSERT INTO extracted SELECT {FIELDS} FROM items WHERE id BETWEEN ? AND ?", ids)
        db.execute("DELETE FROM items WHERE id BETWEEN ? AND ?", ids)
        numbered = ((id, *item) for id, item in enumerate(items, ids[0]))
        added = db.executemany("INSERT INTO items (id, visit, page, position, data) VALUES (?, ?, ?, ?, ?)", numbered)
        runs.update(db, run, extracted_count=run.extracted, item_count=max(added.rowcount, 0), columns=columns)


def transform(
    db: Database, run: Run, function: Callable[[str], Iterable[str]], columns: list[tuple[str, ColumnType]]
) -> None:
    """Substitute for each item those that `function` makes of it."""
    rewrite(
        db,
        run,
        ((visit, page, position, made) for data, visit, page, position in located(db, run) for made in function(data)),
        columns,
    )


def rewrite(
    db: Database, run: Run, items: Iterable[tuple[int, int, int, str]], columns: list[tuple[str, ColumnType]]
) -> None:
    """As `substitute`, for items that are made from the run's own while those are read. Others may write meanwhile."""
    from tempfile import TemporaryFile

    with TemporaryFile() as file:
        file.writelines(msgspec.json.encode(item) + b"\n" for item in items)
        file.seek(0)
        substitute(db, run, map(msgspec.json.decode, file), columns)


def restore_extracted(db: Database, run: Run) -> None:
    """Undo `substitute`, for a run that resumes."""
    if run.extracted_count is not None:
        ids = id_range(run.number)
        with db.transaction():
            db.execute("DELETE FROM items WHERE id BETWEEN ? AND ?", ids)
            db.execute(f"INSERT INTO items ({FIELDS}) SELECT * FROM extracted WHERE id BETWEEN ? AND ?", ids)
            db.execute("DELETE FROM extracted WHERE id BETWEEN ? AND ?", ids)
            runs.update(db, run, item_count=run.extracted_count, extracted_count=None, columns=[])


def failures(db: Database, run: Run, limit: int = -1) -> list[Failure]:
    rows = db.execute(
        "SELECT url, status, error, state = 'lost' FROM visits "
        "WHERE id BETWEEN ? AND ? AND state IN ('lost', 'gone') ORDER BY id LIMIT ?",
        (*id_range(run.number), limit),
    )
    return [Failure(url, status, error, bool(lost)) for url, status, error, lost in rows]


def copy(db: Database, source: Run, run: Run) -> None:
    """Give `run` the visits and items of `source`."""
    shift = id_range(run.number)[0] - id_range(source.number)[0]
    db.execute(
        "INSERT INTO visits (id, key, role, task, parent, state, url, status, error) "
        "SELECT id + ?1, key, role, task, parent + ?1, state, url, status, error FROM visits "
        "WHERE id BETWEEN ?2 AND ?3",
        (shift, *id_range(source.number)),
    )
    for table in ("items", "extracted"):
        db.execute(
            f"INSERT INTO {table} (id, visit, page, position, data) "
            f"SELECT id + ?1, visit + ?1, page, position, data FROM {table} WHERE id BETWEEN ?2 AND ?3",
            (shift, *id_range(source.number)),
        )
