"""Jobs and runs put straight into the database, for tests of what is done with them afterwards."""

from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from gluecrawl.exports.data import json_text
from gluecrawl.jobs.job import describe
from gluecrawl.store import items, jobs, lifecycle, runs
from gluecrawl.store.database import connect, timestamp
from gluecrawl.store.frontier import Frontier


@pytest.fixture(name="db")
def db_fixture():
    with closing(connect()) as db:
        yield db


def ago(**span):
    return timestamp(datetime.now(UTC) - timedelta(**span))


def make_job(db, name="shop", **values):
    return jobs.create(db, *describe("scrape", ["http://127.0.0.1:9/"], "the products", values=values), name)


def store_run(db, job, rows, verdict="ok", days_ago=0, options=None, **types):
    """Columns are those of the first row. A number makes a number column, unless `types` says otherwise."""
    first = rows[0] if rows else {"name": ""}
    columns = [(n, types.get(n, "number" if isinstance(v, int | float) else "text")) for n, v in first.items()]
    with db.transaction():
        run = lifecycle.begin(db, job, options or job.options)
        frontier = Frontier(db, run)
        visit = frontier.add("127.0.0.1:9/", "listing", "{}")
        frontier.settle(visit, "read", job.target.urls[0], 200, None)
        run.page_count = 1
        items.stage(db, run, visit, [json_text(row) for row in rows])
        runs.update(db, run, columns=columns, item_count=len(rows), page_count=1)
        lifecycle.finish(db, job, run, verdict, runs.RAN_OUT, None if verdict == "ok" else "It went badly.")
        runs.update(db, run, started_at=ago(days=days_ago), finished_at=ago(days=days_ago))
    return run
