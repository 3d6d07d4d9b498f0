"""Answers that are data and no web page: JSON in its usual wrappings, and CSV."""

import csv
import json
import re
from html import escape
from io import StringIO
from typing import Any

# Servers put a guard before JSON so that it cannot be loaded as a script, or a call around it so that it can.
_JSON_START = re.compile(
    r"[\ufeff\s]*+(?:\)\]\}',?|(?:for ?\(;;\)|while ?\(1\));|(?:/\*\*/ ?)?(?P<call>[\w$.]++\())?\s*+(?=[\[{])"
)


def parse_json_body(text: str) -> Any:
    """None if the text is not JSON. Lines that are each an object give a list."""
    start = _JSON_START.match(text)
    if start is None:
        return None
    body = text[start.end() :]
    try:
        try:
            return json.loads(body.rstrip("; \r\n").removesuffix(")") if start["call"] else body)
        except json.JSONDecodeError as error:
            if error.msg != "Extra data" or body[0] != "{":
                return None
            return [json.loads(line) for line in body.split("\n") if line.strip()]
    except (ValueError, RecursionError):
        return None


def csv_as_html(text: str) -> str:
    """A table whose header is the first line that is as wide as most. The separator is the one that parts most."""

    def split(separator: str, text: str) -> list[list[str]]:
        try:
            return [row for row in csv.reader(StringIO(text, newline=""), delimiter=separator) if "".join(row).strip()]
        except csv.Error:  # a cell of over 128 kB
            return []

    def width(separator: str) -> int:
        widths = [len(row) for row in split(separator, text[:20_000])]
        return max(widths, key=widths.count, default=0)

    # The comma comes last, as a decimal comma can part a row as often as its separator does.
    separator = max("\t;,", key=width)
    rows, usual = split(separator, text), width(separator)
    start = next((n for n, row in enumerate(rows) if len(row) >= usual and 2 * sum(map(bool, row)) > usual), 0)
    first, second = (*rows[start : start + 2], [], [])[:2]
    is_grouping = not all(first[1:]) and all(second) and not re.search(r"\d", "".join(second))
    start += is_grouping  # a line that names groups of columns, above the header
    tags = ("th", *["td"] * len(rows))
    lines = ("".join(f"<{tag}>{escape(cell)}" for cell in row) for tag, row in zip(tags, rows[start:], strict=False))
    return f"<table><tr>{'<tr>'.join(lines)}</table>"
