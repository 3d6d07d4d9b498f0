"""How the rows of two scrapes compare: by which columns, and by which key."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, combinations
from typing import Any

from msgspec import json

from gluecrawl.columns import RESERVED_NAMES, ColumnType
from gluecrawl.errors import UsageError
from gluecrawl.exports.data import decoded, named_columns
from gluecrawl.store import items
from gluecrawl.store.database import Database, id_range
from gluecrawl.store.runs import PAGE_LIMIT, Run

Row = dict[str, Any]
SAMPLE_ROWS = 2000
DISTINCT = 0.9  # the share of rows that a key must tell apart
LASTING = 0.8  # a key must find nearly as many rows again as the best one does
PAIRED_COLUMNS = 6
IDENTIFIER = re.compile(r"(^|[\W_])(id|sku|isbn|ean|upc|gtin|asin|mpn|doi|ref|reference)($|[\W_\d])", re.IGNORECASE)
PICTURE = re.compile(r"image|img|photo|picture|thumb|logo|icon|cover|avatar", re.IGNORECASE)


class RowComparison:
    source = "items"

    def __init__(self, db: Database, old: Run, new: Run, key: Sequence[str]) -> None:
        self._db, self._old, self._new = db, old, new
        shared = [column for column in new.columns if column in old.columns]
        self.columns = [name for name, _ in shared]
        if not shared:
            raise UsageError("The two runs have no column in common. Run the job again, and compare the next two.")
        self.notes: list[str] = []
        if others := sorted({name for name, _ in old.columns + new.columns} - set(self.columns)):
            self.notes.append(f"Not compared, as the runs do not both have them with one type: {', '.join(others)}.")
        given = named_columns(key, self.columns, " of both runs")
        self.key = given or infer_key(shared, self._sample(old), self._sample(new))
        if not self.key and old.item_count and new.item_count:
            self.notes.append("No column tells the rows apart, so a changed row is removed and added. Give --key.")

    def digest_of(self, data: str) -> int:
        return hash(repr(_cells(json.decode(data), self.columns)))

    def key_of(self, data: str) -> str | None:
        return key_of(json.decode(data), self.key)

    def drop_unknown(self) -> None:
        """A row that a limited run lacks may only have moved past the limit."""
        db, old, new = self._db, self._old, self._new
        if new.stop_reason == PAGE_LIMIT:
            db.execute("UPDATE differences SET kind = 'unknown' WHERE kind = 'removed'")
        else:
            self._drop_from_pages("removed", "old", new, "(state = 'lost' OR state = 'skipped' AND error != '')")
        self._drop_from_pages("added", "new", old, "state = 'lost'")
        if old.stop_reason == PAGE_LIMIT and new.page_count > old.page_count:
            db.execute(
                "UPDATE differences SET kind = 'unknown' WHERE kind = 'added' AND NOT EXISTS ("
                "SELECT 1 FROM items JOIN visits AS here ON here.id = visit "
                "JOIN visits AS there ON there.run = ? AND there.key = here.key WHERE items.id = new)",
                [old.number],
            )
        if old.stop_reason == PAGE_LIMIT and db.value("SELECT 1 FROM differences WHERE kind = 'added'"):
            db.create_function("moved_up", 2, self._moved_up())
            db.execute(
                "UPDATE differences SET kind = 'unknown' WHERE kind = 'added' AND "
                "(SELECT moved_up(visit, position) FROM items WHERE id = new)"
            )

    def _moved_up(self) -> Callable[[int, int], bool]:
        """Where a listing has lost rows, those after the last one that both runs have lay behind the old limit."""
        before = {identity for _, _, identity in self._listed(self._old)}
        after, tails = set[int](), dict[int, list[tuple[int, int]]]()
        for listing, place, identity in self._listed(self._new):
            after.add(identity)
            if identity in before:
                tails[listing] = []
            elif listing in tails:
                tails[listing].append(place)
        shrunk = {listing for listing, _, identity in self._listed(self._old) if identity not in after}
        moved = {place for listing in shrunk for place in tails.get(listing, ())}
        return lambda visit, position: (visit, position) in moved

    def _listed(self, run: Run) -> Iterator[tuple[int, tuple[int, int], int]]:
        """Each row before any filter, with numbers for the start URL that led to it and for the row itself."""
        ids, starts = id_range(run.number), dict[int, int]()
        sql = "SELECT id, parent, json_extract(task, '$.url') FROM visits WHERE id BETWEEN ? AND ? ORDER BY id"
        for visit, parent, url in self._db.execute(sql, ids):
            starts[visit] = starts.get(parent) or hash(url)
        table = "items" if run.extracted_count is None else "extracted"
        sql = f"SELECT visit, position, data FROM {table} WHERE id BETWEEN ? AND ? ORDER BY id"
        for visit, position, data in self._db.execute(sql, ids):
            yield starts.get(visit, 0), (visit, position), hash(self.key_of(data) or self.digest_of(data))

    def _drop_from_pages(self, kind: str, side: str, other: Run, unread: str) -> None:
        """Rows of the listing pages that the other run tried, but did not get."""
        self._db.execute(
            "UPDATE differences SET kind = 'unknown' WHERE kind = ? AND "
            f"(SELECT key FROM items JOIN visits ON visits.id = visit WHERE items.id = {side}) IN "
            f"(SELECT key FROM visits WHERE id BETWEEN ? AND ? AND {unread})",
            (kind, *id_range(other.number)),
        )

    def _sample(self, run: Run) -> list[Row]:
        return [json.decode(text) for text in dict.fromkeys(items.texts(self._db, run, limit=SAMPLE_ROWS))]


class ChunkComparison(RowComparison):
    def __init__(self, db: Database, old: Run, new: Run, unknown_pages: set[str]) -> None:
        super().__init__(db, old, new, ["id"])
        self._unknown_pages = unknown_pages

    def drop_unknown(self) -> None:
        self._db.create_function("is_unknown", 1, self._unknown_pages.__contains__)
        self._db.execute(
            "UPDATE differences SET kind = 'unknown' WHERE kind != 'changed' AND "
            "(SELECT is_unknown(json_extract(data, '$.url')) FROM items WHERE id = coalesce(old, new))"
        )


def infer_key(columns: Sequence[tuple[str, ColumnType]], old: list[Row], new: list[Row]) -> list[str]:
    """The likeliest columns that tell rows apart and last from one run to the next. A link with a token does not."""
    found_again: list[tuple[list[str], int]] = []
    for key in _candidates(columns):
        before, after = ({key_of(row, key) for row in rows} - {None} for rows in (old, new))
        if len(before) >= DISTINCT * len(old) and len(after) >= DISTINCT * len(new):
            found_again.append((key, len(before & after)))
    return _lasting(found_again)


def strict_key(
    columns: Sequence[tuple[str, ColumnType]],
    rows: Callable[[], Iterable[str]],
    earlier: Callable[[], Iterable[str]] = tuple,
    preferred: Sequence[str] = (),
) -> list[str]:
    """The likeliest columns that every row has, that tell all different rows apart, and that find the earlier ones.

    The rows are too many to hold, so they are read anew for each key.
    """
    names = [name for name, _ in columns if name not in RESERVED_NAMES]
    different, before = len(set(_hashes(rows(), names))), sum(1 for _ in earlier())
    gappy = {name for row in decoded(rows()) if None in row.values() for name in names if row[name] is None}
    filled = [(name, kind) for name, kind in columns if name in names and name not in gappy]
    found_again: list[tuple[list[str], int]] = []
    for key in chain([list(preferred)] if preferred and set(preferred) <= set(names) else [], _candidates(filled)):
        if len(keys := set(_hashes(rows(), key))) == different:
            keys.difference_update(_hashes(earlier(), key))
            found_again.append((key, different - len(keys)))
            if found_again[-1][1] >= LASTING * min(different, before):
                break
        keys.clear()  # before the next is made
    return _lasting(found_again)


def _hashes(texts: Iterable[str], key: Sequence[str]) -> Iterator[int]:
    return (hash(key_of(row, key)) for row in decoded(texts))


def _lasting(found_again: list[tuple[list[str], int]]) -> list[str]:
    most = max((number for _, number in found_again), default=0)
    return next((key for key, number in found_again if number >= LASTING * most), [])


def _candidates(columns: Sequence[tuple[str, ColumnType]]) -> Iterator[list[str]]:
    """Best first. Prices and counts are never keys, though they may differ in every row."""
    identifiers = [name for name, kind in columns if kind != "array" and IDENTIFIER.search(name)]
    links = [name for name, kind in columns if kind == "url" and not PICTURE.search(name)]
    texts, dates = ([name for name, kind in columns if kind == wanted] for wanted in ("text", "date"))
    names = list(dict.fromkeys(identifiers + links + texts + dates))
    yield from ([name] for name in names)
    yield from map(list, combinations(names[:PAIRED_COLUMNS], 2))
    if len(names) > 2:
        yield names


def _cells(row: Row, names: Sequence[str]) -> list[Any]:
    """5 and 5.0 are one number."""
    return [int(cell) if type(cell) is float and cell.is_integer() else cell for cell in map(row.get, names)]


def key_of(row: Row, names: Sequence[str]) -> str | None:
    cells = _cells(row, names)
    return repr(cells) if cells.count(None) < len(cells) else None
