"""The schema's history. A released script never changes: add another to SCRIPTS."""

import sqlite3
from collections.abc import Callable
from functools import partial
from typing import Any

# Each migration's name, and its script. The number of them is the schema's version.
SCRIPTS = {"first_schema": "schema.sql", "second_schema": "schema_2.sql"}
SCHEMA_VERSION = len(SCRIPTS)


def script(name: str) -> str:
    from importlib.resources import files

    return files(__package__).joinpath(SCRIPTS[name]).read_text()


def migrate(connection: sqlite3.Connection) -> None:
    """Apply those that the database lacks, each in a transaction."""
    from sqlite_utils import Database, Migrations

    def apply(name: str, db: Database) -> None:
        db.executescript(script(name))

    migrations = Migrations("gluecrawl")
    for name in SCRIPTS:
        step: Callable[..., Any] = partial(apply, name)
        migrations(name=name)(step)
    migrations.apply(Database(connection, execute_plugins=False))
