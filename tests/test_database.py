"""Making the database."""

import sqlite3
from contextlib import closing

from gluecrawl.store.database import connect
from gluecrawl.store.migrations import migrate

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
