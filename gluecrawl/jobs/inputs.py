"""Start URLs with {column} in them, filled in from each line of a table."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any
from urllib.parse import quote

from gluecrawl.columns import parse_columns
from gluecrawl.errors import UsageError
from gluecrawl.jobs.url_list import clean_url, read_text, read_urls
from gluecrawl.jobs.url_table import named_rows, same_name

Line = dict[str, str]
MAX_LINES = 100_000
# Not JSON, a GUID or a reference to the environment, which URLs hold too.
PLACEHOLDER = re.compile(r"(?<!\$)\{(?![\dA-Fa-f]{8}-)([^\W\d][\w .#-]*)\}")
FILE_KEYS = ("from", "from_")  # the second is for Python, where the first is a keyword


def placeholders(urls: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(name for url in urls if "{" in url for name in PLACEHOLDER.findall(url)))


def read_from(urls: Sequence[str], values: Mapping[str, Any]) -> tuple[list[str], dict[str, Any]]:
    """The URLs of the file that `from` names, and the other options. For URLs with {column}, its lines are inputs."""
    others = {name: value for name, value in values.items() if name not in FILE_KEYS}
    source = next((str(values[key]) for key in FILE_KEYS if values.get(key)), None)
    if source is None or not (names := placeholders(urls)):
        return read_urls(source) if source else [], others
    name, text = read_text(source)
    try:
        lines = named_rows(text, names)
        for number, line in lines:
            _check_line(urls, line, f"line {number}")
    except UsageError as error:
        raise UsageError(f"{name}, {error}") from None
    return [], others | {"inputs": [line for _, line in lines]}


def clean_template(text: str) -> str:
    """As `clean_url`, with the placeholders left as they are."""
    text = text.strip()
    if PLACEHOLDER.match(text):
        return text
    names = PLACEHOLDER.findall(text)
    address = clean_url(PLACEHOLDER.sub("placeholder0x", text))
    for name in names:
        address = address.replace("placeholder0x", f"{{{name}}}", 1)
    return address


def check_inputs(urls: Sequence[str], lines: Sequence[Line]) -> None:
    names = placeholders(urls)
    if names and not lines:
        raise UsageError(
            f"The URL has {{{names[0]}}}, so a scrape needs values for it: --from FILE.csv with a column {names[0]}, "
            "or the option inputs. If the braces are part of the address, write them as %7B and %7D."
        )
    if lines and not all(placeholders([url]) for url in urls):
        raise UsageError("With inputs, each start URL needs a {column} to fill, as in https://example.com/?q={word}.")
    if len(lines) > MAX_LINES:
        raise UsageError(f"A run takes at most {MAX_LINES:,} inputs. Split them up.")
    parse_columns([{"name": name} for name in input_names(lines)])
    for number, line in enumerate(lines, 1):
        _check_line(urls, line, f"Input {number}")


def input_names(lines: Sequence[Line]) -> list[str]:
    return list(dict.fromkeys(name for line in lines for name in line))


def start_lines(urls: Sequence[str], lines: Sequence[Line]) -> dict[str, list[Line]]:
    """Each start URL, in order, with the lines that lead to it. A line that is given twice counts once."""
    starts: dict[str, list[Line]] = {}
    for line in {tuple(line.items()): line for line in lines}.values():
        for template in urls:
            starts.setdefault(_filled(template, line), []).append(line)
    return starts


def start_urls(urls: Sequence[str], lines: Sequence[Line]) -> tuple[str, ...]:
    return tuple(start_lines(urls, lines) if lines and placeholders(urls[:1]) else urls)


def _filled(template: str, line: Line) -> str:
    """A value stays one value: & and / in it are escaped. Only one that starts the URL is taken as an address."""
    cells = {same_name(name): cell for name, cell in line.items()}

    def value(match: re.Match[str]) -> str:
        cell = cells[same_name(match[1])]
        if cell in (".", "..") and "?" not in template[: match.start()]:
            raise UsageError(f"{cell!r} cannot be part of a URL's path. Correct it.")
        return quote(cell, safe="", errors="replace") if match.start() else cell

    return clean_url(PLACEHOLDER.sub(value, template))


def _check_line(urls: Sequence[str], line: Line, place: str) -> None:
    cells, names = {same_name(name): cell for name, cell in line.items()}, placeholders(urls)
    if lacking := [name for name in names if same_name(name) not in cells]:
        raise UsageError(f"{place} has no {lacking[0]!r}, which the URL needs. It has: {', '.join(line)}.")
    if not any(cells[same_name(name)] for name in names):
        raise UsageError(f"{place}: its {names[0]} is empty. Fill it in, or remove the line.")
    for template in urls:
        try:
            address = _filled(template, line)
        except UsageError as error:
            raise UsageError(f"{place}: {error}") from None
        if "@" in address.split("/")[2] and PLACEHOLDER.match(template):
            raise UsageError(f"{place}: its URL holds a password, which would be copied to the rows. Use --auth.")
