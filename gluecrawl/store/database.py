"""Opening the database, and the few things that every table needs."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from threading import Thread, current_thread, main_thread
from typing import Any, TypeVar
from weakref import WeakSet

import msgspec

from gluecrawl.environment import setting, typed_path
from gluecrawl.errors import GluecrawlError
from gluecrawl.exports.data import json_text
from gluecrawl.store import locks, migrations
from gluecrawl.store.migrations import SCHEMA_VERSION

OLDEST_SQLITE = (3, 33)  # for UPDATE … FROM
BUSY_SECONDS = 120
FIRST_BUSY_SECONDS = 10  # before a connection has written, when giving up loses nothing
RUN_SHIFT = 32
Record = TypeVar("Record", bound=msgspec.Struct)


class Database(sqlite3.Connection):
    path: Path
    _has_written = False

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Takes the write lock at once, so that it waits for other writers instead of failing half-way."""
        if self.in_transaction:
            yield
            return
        if self._has_written:
            self.execute("BEGIN IMMEDIATE")
        else:
            self._begin_first()
        with self:
            yield

    def _begin_first(self) -> None:
        """Our own work is waited for, as it will end. Another program may hold its lock for ever."""
        for tries_left in reversed(range(round(BUSY_SECONDS / FIRST_BUSY_SECONDS))):
            try:
                self.execute("BEGIN IMMEDIATE")
                break
            except sqlite3.OperationalError as error:
                if not (error.sqlite_errorcode == sqlite3.SQLITE_BUSY and tries_left and locks.is_any_held(self.path)):
                    raise
        self._has_written = True
        self.execute(f"PRAGMA busy_timeout = {BUSY_SECONDS * 1000}")

    @contextmanager
    def checkpointing(self) -> Iterator[None]:
        """While the block only reads, a thread folds the log into the file. Closing would have to wait for that."""

        def checkpoint() -> None:
            with suppress(sqlite3.Error), closing(sqlite3.connect(self.path)) as db:  # closing tries it again
                db.execute("PRAGMA wal_checkpoint(PASSIVE)")

        thread = Thread(target=checkpoint)
        thread.start()
        try:
            yield
        finally:
            thread.join()

    def value(self, sql: str, *parameters: Any) -> Any:
        row = self.execute(sql, parameters).fetchone()
        return row[0] if row else None

    def records(self, record: type[Record], table: str, rest: str = "", *parameters: Any) -> list[Record]:
        """Rows of a table as structs: a field that is no plain value is read from JSON."""
        names = record.__struct_fields__
        structured = _structured_fields(record)
        rows = self.execute(f"SELECT {', '.join(names)} FROM {table} {rest}", parameters)
        fields = [
            {n: msgspec.json.decode(v) if v and n in structured else v for n, v in zip(names, row, strict=True)}
            for row in rows
        ]
        return [msgspec.convert(values, record, strict=False) for values in fields]

    def insert(self, table: str, **values: Any) -> int:
        marks = ", ".join("?" * len(values))
        cursor = self.execute(f"INSERT INTO {table} ({', '.join(values)}) VALUES ({marks})", _cells(values))
        return cursor.lastrowid or 0

    def update(self, table: str, id: str, **values: Any) -> None:
        settings = ", ".join(f"{name} = ?" for name in values)
        self.execute(f"UPDATE {table} SET {settings} WHERE id = ?", [*_cells(values), id])


_main_connections: WeakSet[Database] = WeakSet()


def close_main_connections() -> None:
    """For a process that exits abruptly. The last one to close folds the log in, so the file can be copied alone."""
    for db in list(_main_connections):
        db.close()


def _cells(values: dict[str, Any]) -> list[Any]:
    return [v if v is None or isinstance(v, str | int | float | bytes) else json_text(v) for v in values.values()]


@cache
def _structured_fields(record: type[msgspec.Struct]) -> frozenset[str]:
    def structured(annotation: Any) -> bool:
        if getattr(annotation, "__origin__", None) in (list, tuple, dict):
            return True
        if isinstance(annotation, type):
            return issubclass(annotation, msgspec.Struct)
        return any(map(structured, getattr(annotation, "__args__", ())))

    return frozenset(field.name for field in msgspec.structs.fields(record) if structured(field.type))


def now() -> str:
    return timestamp(datetime.now(UTC))


def timestamp(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def seconds_since(time: str) -> float:
    return (datetime.now(UTC) - datetime.fromisoformat(time)).total_seconds()


def id_range(run_number: int) -> tuple[int, int]:
    """The first and last id that a run can have in visits, readings and items."""
    return run_number << RUN_SHIFT, ((run_number + 1) << RUN_SHIFT) - 1


def database_path(path: str | os.PathLike[str] | None = None) -> Path:
    if chosen := path or setting("GLUECRAWL_DB"):
        return typed_path(chosen).resolve()
    from platformdirs import user_data_path

    return user_data_path("gluecrawl") / "gluecrawl.db"


def connect(path: str | os.PathLike[str] | None = None) -> Database:
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        raise GluecrawlError(
            f"This Python has SQLite {sqlite3.sqlite_version}, and Gluecrawl needs "
            f"{'.'.join(map(str, OLDEST_SQLITE))} or later. Use a newer Python, or upgrade the system's SQLite."
        )
    file = database_path(path)
    try:
        if not file.exists():
            file.parent.mkdir(parents=True, exist_ok=True)
            file.touch(mode=0o600)  # jobs may hold secrets
        db = sqlite3.connect(
            file, timeout=FIRST_BUSY_SECONDS, isolation_level=None, check_same_thread=False, factory=Database
        )
        db.path = file
        if current_thread() is main_thread():
            _main_connections.add(db)
        db.execute("PRAGMA synchronous = NORMAL")
        db.execute("PRAGMA foreign_keys = ON")
        db.execute("PRAGMA wal_autocheckpoint = 4000")  # each checkpoint waits for the disk
        if db.value("PRAGMA user_version") != SCHEMA_VERSION:
            _upgrade(db)
    except (OSError, sqlite3.Error) as error:
        if trouble := _trouble(error):
            raise GluecrawlError(f"The database {file} {trouble}") from None
        raise GluecrawlError(f"Cannot open the database {file}: {error}. Name another with --db.") from None
    return db


def _upgrade(db: Database) -> None:
    lock = locks.acquire(db.path, "migrations", BUSY_SECONDS)
    if lock is None:
        raise GluecrawlError(f"Another process is still upgrading the database {db.path}. Try again.")
    with closing(lock):
        if db.value("PRAGMA user_version") > SCHEMA_VERSION:
            raise GluecrawlError(f"The database {db.path} was written by a newer Gluecrawl. Upgrade this one.")
        db.execute("PRAGMA page_size = 8192")  # fewer writes for a page of markdown
        db.execute("PRAGMA journal_mode = WAL")
        if not db.value("SELECT count(*) FROM sqlite_master"):
            _create(db)
        if db.value("PRAGMA user_version") != SCHEMA_VERSION:
            migrations.migrate(db)
            db.execute(f"PRAGMA user_version = {SCHEMA_VERSION}")


def _create(db: Database) -> None:
    """The migrations, without sqlite-utils, which takes ten times as long to import as this takes to run."""
    with db:
        scripts = "".join(map(migrations.script, migrations.SCRIPTS))
        db.executescript(f"BEGIN IMMEDIATE; {scripts} PRAGMA user_version = {SCHEMA_VERSION};")
        for name in migrations.SCRIPTS:
            db.insert("_sqlite_migrations", migration_set="gluecrawl", name=name, applied_at=now())


def _trouble(error: Exception) -> str | None:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    if code == sqlite3.SQLITE_BUSY:
        return "is locked by another program. Close that, or have it commit its changes, then try again."
    if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
        return (
            f"is damaged ({error}). Restore a backup, save what is left with the .recover command of sqlite3, "
            "or start another with --db."
        )
    return None


def explain(error: sqlite3.Error) -> GluecrawlError:
    if trouble := _trouble(error):
        return GluecrawlError(f"The database {trouble}")
    return GluecrawlError(
        f"The database could not be used: {error}. Check the free space and permissions of its folder, "
        "then run the job again: it resumes where it stopped."
    )
