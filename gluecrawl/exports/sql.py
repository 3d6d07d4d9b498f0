"""Rows into a table of the user's database, through SQLAlchemy: added or updated by their key, never deleted."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import sqlalchemy as sa

from gluecrawl.columns import ColumnType, Row
from gluecrawl.errors import GluecrawlError, MissingExtraError, UsageError
from gluecrawl.exports.data import Table, cell_kind, decoded_batches, json_text, named_columns, spooled
from gluecrawl.jobs.destinations import masked, reason

CONNECT_SECONDS = 10
LOCK_SECONDS = 60
STAGING = "gluecrawl_staging"
# The first type to hold every kind of cell in a column is used. SQLite would turn a date or JSON into a number.
_TYPES: list[tuple[set[str], Any]] = [
    ({"integer", "long", "float"}, sa.Numeric().with_variant(sa.Double(), "mysql", "mariadb")),
    ({"day"}, sa.Date().with_variant(sa.Text(), "sqlite")),
    ({"day", "time"}, sa.DateTime().with_variant(sa.Text(), "sqlite")),
    ({"zoned"}, sa.DateTime(timezone=True).with_variant(sa.Text(), "sqlite")),
    ({"list"}, sa.JSON().with_variant(sa.Text(), "sqlite")),
]
_KIND_OF_EMPTY = {"number": "float", "array": "list"}


class _Paired(NamedTuple):
    """A column of the rows, and the table's column that takes it."""

    name: str
    column: sa.Column[Any]


class SqlTable:
    def __init__(self, url: str) -> None:
        self._url, self._shown = url, masked(url)
        try:
            parsed = sa.make_url(url)
        except (sa.exc.ArgumentError, ValueError):
            raise UsageError(
                f"{self._shown} is not a database URL. Write postgresql://USER:PASSWORD@HOST/DATABASE?table=NAME."
            ) from None
        schema, _, self._name = "".join(parsed.normalized_query.get("table", ())[:1]).rpartition(".")
        self._schema = schema or None
        if not self._name:
            raise UsageError(f"{self._shown} names no table. Add {'&' if parsed.query else '?'}table=NAME to it.")
        if parsed.get_backend_name() == "sqlite" and (parsed.host or parsed.database in (None, "", ":memory:")):
            raise UsageError(f"{self._shown} names no file. Write sqlite:///FILE?table=NAME, with three slashes.")
        self._engine = self._engine_for(parsed.difference_update_query(["table"]))

    def check(self, names: Sequence[str] = (), key: Sequence[str] = ()) -> None:
        """Whether rows with these columns could be written. Nothing is changed."""
        named_columns(key if names else (), names)
        with self._transaction() as connection:
            if (table := self._existing(connection)) is not None:
                columns = [paired.column for paired in self._paired(table, names)] or list(table.columns)[-1:]
                connection.execute(table.insert().from_select(columns, sa.select(*columns).where(sa.false())))
            elif connection.dialect.name in ("postgresql", "sqlite"):  # no other can take a CREATE back
                sa.Table(self._name, sa.MetaData(self._schema), sa.Column("id", sa.Text())).create(connection)
            connection.rollback()

    def upsert(self, data: Table, key: Sequence[str], guess_key: Callable[[Table], list[str]]) -> list[str]:
        """In one transaction. Returns the key: the given one, else the table's primary key, else a guess."""
        names = [name for name, _ in data.columns]
        key = named_columns(key, names)
        with spooled(data) as rows, self._transaction() as connection:
            if next(rows(), None) is None:  # with no rows, neither types nor a key can be told
                if self._existing(connection) is None and (key := key or guess_key(Table("", data.columns, []))):
                    self._create(connection, data.columns, [], key)
                return key
            table = self._existing(connection)
            if table is not None and not key:
                own = [name for name, column in self._paired(table, names) if column.primary_key]
                key = own if len(own) == len(table.primary_key) else []
            if not (key := key or guess_key(Table(data.name, data.columns, rows()))):
                raise self._refusal("no column tells the rows apart", "Name the columns that do with --key")
            if table is None:
                self._create(connection, data.columns, rows(), key)
                table = self._existing(connection)
            assert table is not None
            self._merge(connection, table, self._paired(table, names), key, rows())
        return key

    def _engine_for(self, url: sa.URL) -> sa.Engine:
        if url.drivername.lower() in ("postgres", "postgresql"):
            url = url.set(drivername="postgresql+psycopg")
        if url.drivername == "postgresql+psycopg":
            url = url.update_query_dict({"connect_timeout": str(CONNECT_SECONDS), **url.query})
        try:
            return sa.create_engine(url, poolclass=sa.NullPool, hide_parameters=True)
        except ImportError as error:
            if url.drivername == "postgresql+psycopg":
                raise UsageError(str(MissingExtraError("PostgreSQL", "sql"))) from None
            raise UsageError(f"{self._shown} needs the driver {error.name}. Install it with pip.") from None
        except (sa.exc.ArgumentError, ValueError) as error:
            raise UsageError(f"Cannot use {self._shown}: {reason(error, self._url)}. Correct the URL.") from None

    @contextmanager
    def _transaction(self) -> Iterator[sa.Connection]:
        try:
            with self._engine.connect() as connection:
                if connection.dialect.name == "sqlite":  # its driver would begin only after the table is made
                    connection.exec_driver_sql(f"PRAGMA busy_timeout = {LOCK_SECONDS * 1000}")
                    connection.exec_driver_sql("BEGIN IMMEDIATE")
                elif connection.dialect.name == "postgresql":  # jobs that share the table take turns
                    connection.exec_driver_sql(f"SET LOCAL lock_timeout = '{LOCK_SECONDS}s'")
                    connection.execute(sa.select(sa.func.pg_advisory_xact_lock(sa.func.hashtext(self._name))))
                yield connection
                connection.commit()
        except sa.exc.SQLAlchemyError as error:
            said = reason(getattr(error, "orig", None) or error, self._url)
            raise self._refusal(said, "Check the URL, the database and the user's rights") from None

    def _refusal(self, cause: str, step: str) -> GluecrawlError:
        return GluecrawlError(f"Cannot write to {self._shown}: {cause}. {step}.")

    def _existing(self, connection: sa.Connection) -> sa.Table | None:
        try:
            return sa.Table(self._name, sa.MetaData(self._schema), autoload_with=connection, resolve_fks=False)
        except sa.exc.NoSuchTableError:
            return None

    def _create(
        self, connection: sa.Connection, columns: list[tuple[str, ColumnType]], rows: Iterable[str], key: Sequence[str]
    ) -> None:
        kinds: dict[str, set[str]] = {name: set() for name, _ in columns}
        for batch in decoded_batches(rows):
            for name, declared in columns:
                kinds[name].update(cell_kind(row[name], declared) for row in batch if row[name] is not None)

        def column(name: str, declared: ColumnType) -> sa.Column[Any]:
            found = kinds[name] or {_KIND_OF_EMPTY.get(declared, "text")}
            text = sa.Text().with_variant(sa.String(255), "mysql", "mariadb") if name in key else sa.Text()
            fitting = (type_ for held, type_ in _TYPES if found <= held and not (name in key and "list" in held))
            return sa.Column(name, next(fitting, text), primary_key=name in key, autoincrement=False)

        sa.Table(self._name, sa.MetaData(self._schema), *(column(*each) for each in columns)).create(connection)

    def _paired(self, table: sa.Table, names: Sequence[str]) -> list[_Paired]:
        longest = self._engine.dialect.max_identifier_length  # PostgreSQL cuts a longer name short
        by_name = {column.name.lower(): column for column in table.columns}
        found = {name: by_name.get(name.encode()[:longest].decode(errors="ignore").lower()) for name in names}
        if missing := [name for name, column in found.items() if column is None]:
            raise self._refusal(f"the table has no column {', '.join(missing)}", "Add that, or name another table")
        return [_Paired(name, column) for name, column in found.items() if column is not None]

    def _merge(
        self, connection: sa.Connection, table: sa.Table, pairs: list[_Paired], key: Sequence[str], rows: Iterable[str]
    ) -> None:
        """By way of a temporary table, which needs neither a unique index nor one database's own syntax."""
        fields = [sa.Column(f"c{number}", column.type) for number, (_, column) in enumerate(pairs)]
        staging = sa.Table(STAGING, sa.MetaData(), *fields, prefixes=["TEMPORARY"])
        staging.create(connection)
        # Without types, the database itself reads dates and JSON from their text.
        load = sa.table(STAGING, *(sa.column(field.name) for field in fields)).insert()
        load = load.values({field.name: sa.bindparam(field.name, type_=sa.types.NullType()) for field in fields})
        seen: dict[int, int] = {}
        for batch in decoded_batches(rows):
            cells = [
                {field.name: self._cell(row[name], column) for field, (name, column) in zip(fields, pairs, strict=True)}
                for row in batch
                if self._is_first(row, key, seen)
            ]
            if cells:
                connection.execute(load, cells)
        both = [(column, field, name in key) for field, (name, column) in zip(fields, pairs, strict=True)]
        same = sa.and_(*(column == field for column, field, is_key in both if is_key))
        if changes := {column: field for column, field, is_key in both if not is_key}:
            connection.execute(table.update().where(same).values(changes))
        first_key = next(column for column, _, is_key in both if is_key)
        lacking = sa.select(*fields).select_from(staging.outerjoin(table, same)).where(first_key.is_(None))
        connection.execute(table.insert().from_select([column for column, _, _ in both], lacking))
        staging.drop(connection)

    def _is_first(self, row: Row, key: Sequence[str], seen: dict[int, int]) -> bool:
        """A row that is repeated is written once. Two that differ under one key would lose one of them."""
        cells = [row[name] for name in key]
        if None in cells:
            raise self._refusal(f"a row has no {key[cells.index(None)]}, its key", "Give a --key that every row has")
        identity = hash(json_text(cells))
        content = hash(json_text([cell for name, cell in row.items() if name not in ("_url", "_page", "_position")]))
        if identity not in seen:
            seen[identity] = content
            return True
        if seen[identity] != content:
            shared = ", ".join(f"{name} {json_text(row[name]):.80}" for name in key)
            raise self._refusal(f"two different rows have the {shared}", "Give a --key that tells them apart")
        return False

    def _cell(self, cell: Any, column: sa.Column[Any]) -> Any:
        kind = column.type
        if cell is None or (isinstance(cell, list) and isinstance(kind, sa.ARRAY)):
            return cell
        is_rounded = isinstance(kind, sa.Integer) and isinstance(cell, float) and not cell.is_integer()
        is_cut = isinstance(kind, sa.Date) and isinstance(cell, str) and len(cell) > len("2027-01-31")
        if (is_rounded or is_cut) and self._engine.dialect.name != "sqlite":
            raise self._refusal(f"the column {column.name} would lose part of {cell!r:.80}", "Give it a wider type")
        if isinstance(cell, list | dict) or isinstance(kind, sa.JSON):
            return json_text(cell)
        if isinstance(cell, str):
            return cell.replace("\0", "\ufffd")  # PostgreSQL has no way to hold it
        return json_text(cell) if isinstance(kind, sa.String) else cell
