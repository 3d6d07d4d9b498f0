"""The schema's history. A released migration never changes: add another, and raise `database.SCHEMA_VERSION`."""

import sqlite3

from sqlite_utils import Database, Migrations

from gluecrawl.store.database import first_schema_text

migrations = Migrations("gluecrawl")


@migrations()
def first_schema(db: Database) -> None:
    db.executescript(first_schema_text())


def migrate(connection: sqlite3.Connection) -> None:
    migrations.apply(Database(connection, execute_plugins=False))
