"""What can be exported. Records stay the JSON text that SQLite holds until a format needs their values."""

from collections.abc import Iterable, Iterator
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
