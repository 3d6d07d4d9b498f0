"""Making the database."""

import json
import sqlite3
from contextlib import closing
from types import SimpleNamespace

from gluecrawl.jobs.job import describe
from gluecrawl.store import lifecycle
from gluecrawl.store.database import connect, now
from gluecrawl.store.migrations import SCHEMA_VERSION, migrate, script
from tests.support.site import links

SCHEMA = "SELECT name, sql FROM sqlite_master ORDER BY name"


def test_a_new_database_is_what_the_migrations_make(tmp_path):
    with closing(connect(tmp_path / "new.db")) as new, closing(sqlite3.connect(tmp_path / "migrated.db")) as migrated:
        migrate(migrated)
        assert new.execute(SCHEMA).fetchall() == migrated.execute(SCHEMA).fetchall()
        names = "SELECT migration_set, name FROM _sqlite_migrations"
        assert new.execute(names).fetchall() == migrated.execute(names).fetchall()


def test_a_file_with_other_tables_keeps_them(tmp_path):
    with closing(sqlite3.connect(tmp_path / "mine.db")) as mine:
        mine.executescript("CREATE TABLE notes (text); INSERT INTO notes VALUES ('kept')")
    with closing(connect(tmp_path / "mine.db")) as db:
        assert db.value("SELECT text FROM notes") == "kept"
        assert db.value("SELECT count(*) FROM jobs") == 0


def test_a_database_of_schema_1_opens_whole_and_its_interrupted_run_resumes(cli, site):
    site.pages = {"/b": links(text="The second page.")}
    target, options = describe("crawl", [site.url()])
    shape, time, first = lifecycle.shape_of(SimpleNamespace(target=target), options), now(), 1 << 32
    page = {"url": site.url(), "depth": 0, "status": 200, "markdown": "The first page.", "links": [site.url("/b")]}
    start = {"fetch": {"url": site.url()}, "role": "page", "start": True, "trusted": True}
    linked = {"fetch": {"url": site.url("/b")}, "role": "page", "depth": 1, "trusted": True}
    rows = {
        "_sqlite_migrations (migration_set, name, applied_at)": [("gluecrawl", "first_schema", time)],
        "jobs (id, name, named, origin, identity, target, options, created_at, updated_at)": [
            ("j", "old", 1, "local", "", json.dumps({"kind": "crawl", "urls": target.urls}), "{}", time, time)
        ],
        "runs (id, job_id, state, options, shape, item_count, page_count, created_at)": [
            ("12345678", "j", "running", "{}", shape, 1, 1, time)
        ],
        "visits (id, key, role, task, parent, state, url)": [
            (first + 1, site.url()[7:], "page", json.dumps(start), None, "read", site.url()),
            (first + 2, site.url("/b")[7:], "page", json.dumps(linked), first + 1, "pending", None),
        ],
        "items (id, visit, page, position, data)": [(first, first + 1, 1, 0, json.dumps(page))],
    }
    with closing(sqlite3.connect(cli.folder / "gluecrawl.db")) as old:
        old.executescript(script("first_schema") + "PRAGMA user_version = 1;")
        for table, values in rows.items():
            old.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(values[0]))})", values)
        old.commit()
    assert "Resumed" in cli("run", "old", "-o", "old.jsonl").stderr
    assert [(row["depth"], row["markdown"]) for row in cli.rows("old.jsonl")] == [
        (0, "The first page."),
        (1, "The second page."),
    ]
    assert site.requested == ["/b"]
    with closing(connect()) as db:
        assert db.value("PRAGMA user_version") == SCHEMA_VERSION == 2
