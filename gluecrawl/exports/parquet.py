"""Parquet. A column's type must be fixed before the first row, so rows are surveyed on their way to a spool file."""

from collections.abc import Callable, Iterator
from datetime import date, datetime
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pyarrow
from pyarrow.parquet import ParquetWriter

from gluecrawl.exports.data import Table, cell_kind, decoded_batches, json_text
from gluecrawl.exports.files import file_chunks

_BATCHES_IN_ROW_GROUP = 128
# The kinds of cell that each Parquet type holds exactly. The first type to hold a whole column is used.
_TYPES: list[tuple[set[str], Any, Callable[[Any], Any]]] = [
    ({"integer", "long"}, pyarrow.int64(), int),
    ({"integer", "float"}, pyarrow.float64(), float),
    ({"day"}, pyarrow.date32(), date.fromisoformat),
    ({"day", "time"}, pyarrow.timestamp("us"), datetime.fromisoformat),
    ({"zoned"}, pyarrow.timestamp("us", "UTC"), datetime.fromisoformat),
    ({"bool"}, pyarrow.bool_(), bool),
    ({"list"}, pyarrow.list_(pyarrow.string()), list),
]
_KIND_OF_EMPTY = {"number": "float", "date": "day", "array": "list"}


def parquet_chunks(table: Table) -> Iterator[bytes]:
    with TemporaryDirectory() as folder, Path(folder, "rows").open("w+", encoding="utf-8") as spool:
        kinds: dict[str, set[str]] = {name: set() for name, _ in table.columns}
        for batch in decoded_batches(table.rows):
            for name, declared in table.columns:
                kinds[name].update(cell_kind(row[name], declared) for row in batch if row[name] is not None)
            spool.writelines(json_text(row) + "\n" for row in batch)
        types = {name: _type(kinds[name] or {_KIND_OF_EMPTY.get(kind, "text")}) for name, kind in table.columns}
        schema = pyarrow.schema((name, arrow_type) for name, (arrow_type, _) in types.items())
        spool.seek(0)
        path = Path(folder, "rows.parquet")
        with ParquetWriter(path, schema) as writer:
            tables = (pyarrow.table(_columns(batch, types), schema) for batch in decoded_batches(spool))
            while group := list(islice(tables, _BATCHES_IN_ROW_GROUP)):
                writer.write_table(pyarrow.concat_tables(group))
        yield from file_chunks(path)


def _type(kinds: set[str]) -> tuple[Any, Callable[[Any], Any]]:
    fitting = ((arrow_type, convert) for held, arrow_type, convert in _TYPES if kinds <= held)
    return next(fitting, (pyarrow.string(), lambda cell: cell if isinstance(cell, str) else json_text(cell)))


def _columns(rows: list[dict[str, Any]], types: dict[str, tuple[Any, Callable[[Any], Any]]]) -> dict[str, list[Any]]:
    return {
        name: [None if row[name] is None else convert(row[name]) for row in rows]
        for name, (_, convert) in types.items()
    }
