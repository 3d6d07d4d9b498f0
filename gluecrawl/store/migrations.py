"""The schema's history. A released migration never changes: add another, and raise `database.SCHEMA_VERSION`."""

import sqlite3
from importlib.resources import files

from sqlite_utils import Database, Migrations

migrations = Migrations("gluecrawl")


@migrations()
def first_schema(db: Database) -> None:
    db.executescript(files(__package__).joinpath("schema.sql").read_text())


def migrate(connection: sqlite3.Connection) -> None:
    migrations.apply(Database(connection, execute_plugins=False))
