"""The parts of a run that reads several sites. A part is a run that no list shows, and that goes with its whole."""

import uuid
from collections.abc import Sequence
from hashlib import sha256

import msgspec

from gluecrawl.store import items, runs
from gluecrawl.store.database import Database, id_range, now
from gluecrawl.store.runs import Run


def begin(db: Database, whole: Run, urls: Sequence[str]) -> Run:
    """The part for these start URLs. That of a run which resumes goes on too."""
    shape = sha256(msgspec.json.encode([whole.shape, urls])).hexdigest()
    for part in runs.select(db, "WHERE part_of = ? AND shape = ?", whole.number, shape):
        items.restore_extracted(db, part)
        return part
    id, time = str(uuid.uuid4()), now()
    own = {"id": id, "state": "part", "part_of": whole.number, "shape": shape, "created_at": time, "started_at": time}
    db.insert("runs", job_id=whole.job_id, options=whole.options, **own)
    return runs.get(db, id)


def gather(db: Database, whole: Run, parts: Sequence[Run]) -> None:
    """Give the run its parts' visits and rows, one after another. Each row gets all the run's columns."""
    first, last = id_range(whole.number)
    blank = dict.fromkeys(name for name, _ in whole.columns)
    visits = rows = pages = 0
    with db.transaction():
        for table in ("visits", "items"):
            db.execute(f"DELETE FROM {table} WHERE id BETWEEN ? AND ?", (first, last))
        for part in parts:
            shift = first + visits - id_range(part.number)[0]
            visits += db.execute(
                "INSERT INTO visits (id, key, role, task, parent, state, url, status, error) "
                "SELECT id + ?1, run || ' ' || key, role, task, parent + ?1, state, url, status, error FROM visits "
                "WHERE id BETWEEN ?2 AND ?3",
                (shift, *id_range(part.number)),
            ).rowcount
            filled = (
                (
                    id,
                    visit + shift,
                    page + pages,
                    place,
                    msgspec.json.encode(blank | msgspec.json.decode(data)).decode(),
                )
                for id, (data, visit, page, place) in enumerate(items.located(db, part), first + rows)
            )
            db.executemany("INSERT INTO items (id, visit, page, position, data) VALUES (?, ?, ?, ?, ?)", filled)
            rows, pages = rows + part.item_count, pages + part.page_count
        details, lost = sum(part.detail_count for part in parts), sum(part.lost_count for part in parts)
        runs.update(db, whole, item_count=rows, page_count=pages, detail_count=details, lost_count=lost)
