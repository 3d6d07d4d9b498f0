"""The text formats other than CSV: JSON, JSON Lines, XML, plain text and one markdown file."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from gluecrawl.exports.data import Pages, Table, as_table, batches, decoded, decoded_batches, json_text

_XML_NAME = re.compile(r"(?!xml)[A-Z_][\w.-]*", re.I | re.A)
_XML_ESCAPES = (
    dict.fromkeys({*range(32), 0xFFFE, 0xFFFF} - {9, 10}, "\ufffd")  # XML has no way to write these
    | {ord(character): f"&#{ord(character)};" for character in '\r"'}
    | {ord("&"): "&amp;", ord("<"): "&lt;", ord(">"): "&gt;"}
)


def jsonl_chunks(data: Table | Pages) -> Iterator[bytes]:
    for batch in batches(data.rows if isinstance(data, Table) else data.pages):
        yield ("\n".join(batch) + "\n").encode()


def json_chunks(data: Table | Pages) -> Iterator[bytes]:
    if isinstance(data, Table):
        yield from _json_list(data.rows)
    elif data.content == "markdown":
        yield f'{{"success": {json_text(data.success)}, "totalCrawled": {data.total}, "pages": '.encode()
        yield from _json_list(data.pages)
        yield b"}"
    else:
        yield from _json_list(json_text(_essentials(page, data)) for page in decoded(data.pages))
    yield b"\n"


def _json_list(records: Iterable[str]) -> Iterator[bytes]:
    yield b"["
    comma = ""
    for batch in batches(records):
        yield (comma + "\n" + ",\n".join(batch)).encode()
        comma = ","
    yield b"\n]" if comma else b"]"


def _essentials(page: dict[str, Any], data: Pages) -> dict[str, Any]:
    keys = [*(["url", "text"] if data.content == "text" else ["url"]), *(name for name, _ in data.added)]
    return {key: page.get(key) for key in ([*keys, "status", "error"] if page.get("error") else keys)}


def xml_chunks(data: Table | Pages) -> Iterator[bytes]:
    table = as_table(data)
    tags = [_xml_tags(name) for name, _ in table.columns]
    yield b'<?xml version="1.0" encoding="utf-8"?>\n<items>\n'
    for batch in decoded_batches(table.rows):
        yield "".join(_xml_item(row.values(), tags) for row in batch).encode()
    yield b"</items>\n"


def _xml_tags(name: str) -> tuple[str, str]:
    if _XML_NAME.fullmatch(name):
        return f"<{name}>", f"</{name}>"
    return f'<field name="{_xml_value(name)}">', "</field>"


def _xml_item(cells: Iterable[Any], tags: list[tuple[str, str]]) -> str:
    fields = (start + _xml_value(cell) + end for cell, (start, end) in zip(cells, tags, strict=True))
    return f"<item>{''.join(fields)}</item>\n"


def _xml_value(cell: object) -> str:
    if isinstance(cell, list):
        return "".join(f"<value>{_xml_value(value)}</value>" for value in cell)
    return "" if cell is None else (json_text(cell) if isinstance(cell, dict) else str(cell)).translate(_XML_ESCAPES)


def txt_chunks(data: Pages) -> Iterator[bytes]:
    for page in decoded(data.pages):
        if data.content != "urls":
            yield f"Page {page['url']}\n\n{_body(page, data)}\n\n".encode()
        else:
            yield f"Page {page['url']}\n{_body(page, data)}".rstrip("\n").encode() + b"\n"


def md_chunks(data: Pages) -> Iterator[bytes]:
    for number, page in enumerate(decoded(data.pages)):
        rule = "---\n\n" if number else ""
        yield f"{rule}Page <{page['url']}>\n\n{_body(page, data)}\n\n".encode()


def _body(page: dict[str, Any], data: Pages) -> str:
    return f"Error: {page['error']}" if page.get("error") else page.get(data.content) or ""
