"""What can be exported. Records stay the JSON text that SQLite holds until a format needs their values."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import Any, Literal

from msgspec import Struct, json

from gluecrawl.columns import ColumnType
from gluecrawl.errors import UsageError

Content = Literal["markdown", "text", "urls"]
_BATCH_CHARACTERS = 1 << 16


class ExportOptions(Struct, frozen=True):
    format: str | None = None  # by the file's extension if not given
    excel: bool = False  # start CSV with a byte-order mark
    separator: str = ","
    append: bool = False
    key: tuple[str, ...] = ()  # what a database's rows are updated by


class Table(Struct):
    name: str
    columns: list[tuple[str, ColumnType]]
    rows: Iterable[str]  # each a JSON object with exactly those columns, in order


class Pages(Struct):
    content: Content
    total: int
    success: bool
    pages: Iterable[str]  # each a JSON object; its text is under the key that `content` names
    added: list[tuple[str, ColumnType]] = []  # the keys that pipelines gave them


def batches(records: Iterable[str]) -> Iterator[list[str]]:
    """Batches are cut by size, not count, because a page can be a thousand times the size of a row."""
    batch: list[str] = []
    size = 0
    for record in records:
        batch.append(record)
        if (size := size + len(record)) >= _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def decoded_batches(records: Iterable[str]) -> Iterator[list[dict[str, Any]]]:
    return (json.decode(f"[{','.join(batch)}]") for batch in batches(records))


def decoded(records: Iterable[str]) -> Iterator[dict[str, Any]]:
    return map(json.decode, records)


def json_text(value: object) -> str:
    return json.encode(value).decode()


def as_table(data: Table | Pages) -> Table:
    """Pages as flat rows, for the formats that have columns."""
    if isinstance(data, Table):
        return data
    text = [] if data.content == "urls" else [data.content]
    names = ["url", "depth", "status", "contentType", "title", "description", "language", *text, "links", "error"]
    names += [name for name, _ in data.added if name not in names]
    types: dict[str, ColumnType] = {"url": "url", "depth": "number", "status": "number", "links": "array"}
    types |= data.added
    flat = ((page.get("metadata") or {}) | page for page in decoded(data.pages))
    rows = (json_text({name: page.get(name) for name in names}) for page in flat)
    return Table("pages", [(name, types.get(name, "text")) for name in names], rows)


def with_fields(data: Table | Pages, fields: dict[str, str]) -> Table:
    """Only these columns, in this order, each under its header. As in Scrapy, one that the rows lack is empty."""
    table = as_table(data)
    types = dict(table.columns)
    if types.keys().isdisjoint(fields):
        raise UsageError(
            f"None of the fields to export ({', '.join(fields)}) is a column ({', '.join(types)}). "
            "Change FEED_EXPORT_FIELDS, or the feed's fields."
        )
    rows = (json_text({header: row.get(name) for name, header in fields.items()}) for row in decoded(table.rows))
    return Table(table.name, [(header, types.get(name, "text")) for name, header in fields.items()], rows)


def named_columns(typed: Sequence[str], names: Sequence[str], of: str = "") -> list[str]:
    """The columns of a key as a person types it: in any case, and perhaps with commas."""
    known = {name.lower(): name for name in names} | {name: name for name in names}
    parts = [part.strip() for text in typed for part in ([text] if text in known else text.split(","))]
    for part in parts:
        if part not in known and part.lower() not in known:
            raise UsageError(f"The key {part!r} is not a column{of}. Use: {', '.join(names)}.")
    return [known.get(part) or known[part.lower()] for part in parts]


@contextmanager
def spooled(table: Table) -> Iterator[Callable[[], Iterator[str]]]:
    """A way to read the rows more than once, without holding them in memory."""
    from tempfile import TemporaryFile

    def rows() -> Iterator[str]:
        file.seek(0)
        return (line[:-1] for line in file)

    with TemporaryFile("w+", encoding="utf-8", newline="\n") as file:
        file.writelines(f"{row}\n" for row in table.rows)
        yield rows


def cell_kind(cell: Any, declared: ColumnType) -> str:
    """What a typed format needs to hold this cell exactly."""
    if type(cell) is int:
        return "integer" if abs(cell) <= 2**53 else "long" if abs(cell) < 2**63 else "text"
    if isinstance(cell, list) and not all(isinstance(part, str) for part in cell):
        return "text"
    if not isinstance(cell, str):
        return type(cell).__name__
    if declared != "date":
        return "text"
    try:
        return "zoned" if datetime.fromisoformat(cell).tzinfo else "day" if len(cell) == 10 else "time"
    except ValueError:
        return "text"
