"""`--only-new`: the keys of all rows that a job has delivered, and the rows of a run that are not among them."""

from functools import partial
from hashlib import blake2b

import msgspec

from gluecrawl.exports.data import named_columns
from gluecrawl.jobs.job import Job
from gluecrawl.store import items, runs
from gluecrawl.store.database import Database, id_range
from gluecrawl.store.diff_rows import key_of, strict_key
from gluecrawl.store.runs import Run
from gluecrawl.wording import counted

DELIVERED = "WHERE job_id = ? AND number != ? AND verdict IN ('ok', 'unsure') AND delivered"


def mark_new(db: Database, job: Job, run: Run) -> str:
    """Returns what to tell the user."""
    used: list[str] = msgspec.json.decode(db.value("SELECT seen_key FROM jobs WHERE id = ?", job.id))
    key, names = _key(db, job, run, used), [name for name, _ in run.columns]
    db.create_function("identity_of", 1, lambda data: _identity(data, key))
    if key != used:
        with db.transaction():
            if set(used) <= set(names):  # otherwise the column may only have been renamed
                db.execute("DELETE FROM seen WHERE job_id = ?", [job.id])
            db.execute("UPDATE runs SET is_seen = 0 WHERE job_id = ?", [job.id])
            db.update("jobs", job.id, seen_key=key)
    # Runs without the option count too, so each is entered only when a later one needs it.
    for earlier in runs.select(db, f"{DELIVERED} AND NOT is_seen", job.id, run.number):
        with db.transaction():
            db.execute(
                "INSERT OR IGNORE INTO seen SELECT ?, identity_of(data) FROM items WHERE id BETWEEN ? AND ?",
                (job.id, *id_range(earlier.number)),
            )
            db.update("runs", earlier.id, is_seen=True)
    with db.transaction():
        db.execute("DELETE FROM new_items WHERE id BETWEEN ? AND ?", id_range(run.number))
        new = db.execute(
            "INSERT INTO new_items SELECT id FROM items WHERE id BETWEEN ? AND ? "
            "AND NOT EXISTS (SELECT 1 FROM seen WHERE job_id = ? AND identity = identity_of(data))",
            (*id_range(run.number), job.id),
        )
        runs.update(db, run, new_count=new.rowcount)
    return f"New by {', '.join(key)}: {run.new_count:,} of {counted(run.item_count, 'row')}."


def _key(db: Database, job: Job, run: Run, used: list[str]) -> list[str]:
    names = [name for name, _ in run.columns]
    if run.options.key:
        return named_columns(run.options.key, names)
    last = runs.select(db, f"{DELIVERED} ORDER BY number DESC LIMIT 1", job.id, run.number)
    earlier = partial(items.texts, db, last[0]) if last else tuple
    return strict_key(run.columns, partial(items.texts, db, run), earlier, used) or names


def _identity(data: str, key: list[str]) -> bytes:
    """A row whose key is empty goes by all its cells."""
    return blake2b((key_of(msgspec.json.decode(data), key) or data).encode(), digest_size=16).digest()
