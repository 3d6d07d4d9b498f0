"""Locks that end with their process, however it dies. Each is an exclusive lock on an empty SQLite file."""

import sqlite3
from contextlib import closing
from pathlib import Path


def _path(database: Path, name: str) -> Path:
    return database.with_name(f"{database.name}-locks") / name


def acquire(database: Path, name: str, wait: float) -> sqlite3.Connection | None:
    """The lock, held until it is closed, or None if another holds it."""
    path = _path(database, name)
    path.parent.mkdir(exist_ok=True)
    lock = sqlite3.connect(path, timeout=wait, isolation_level=None, check_same_thread=False)
    try:
        lock.execute("PRAGMA journal_mode = OFF")
        lock.execute("BEGIN EXCLUSIVE")
    except sqlite3.OperationalError as error:
        lock.close()
        if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
            raise
        return None
    return lock


def is_held(database: Path, name: str, wait: float = 0) -> bool:
    path = _path(database, name)
    if not path.exists():
        return False
    try:
        with closing(sqlite3.connect(path, timeout=wait)) as probe:
            probe.execute("PRAGMA schema_version")
    except sqlite3.OperationalError as error:
        return error.sqlite_errorcode == sqlite3.SQLITE_BUSY
    return False


def is_any_held(database: Path) -> bool:
    """Whether some Gluecrawl process is at work on the database. A server holds its lock even while idle."""
    return any(is_held(database, path.name) for path in _path(database, "x").parent.glob("*") if path.name != "service")


def remove(database: Path, name: str) -> None:
    for each in (name, claim_of(name)):
        _path(database, each).unlink(missing_ok=True)


def claim_of(name: str) -> str:
    """The lock of whoever is about to start a process that will take the lock `name`."""
    return f"{name}.claim"
