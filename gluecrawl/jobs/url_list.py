"""Start URLs as people type them or save them in a file."""

import re
import sys
from functools import cache
from io import BytesIO

from gluecrawl.environment import typed_path
from gluecrawl.errors import UsageError
from gluecrawl.pages.urls import PADDING, absolute_url

_SCHEME = re.compile(r"([a-z][a-z0-9+.-]*):(?!\d+(?:[/?#]|$))", re.I)  # "host:8080" has no scheme
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")
_PLAIN_HTTP_HOST = re.compile(r"(?:.+\.)?localhost|[\d.]+|\[.*\]")
_HOST = re.compile(r"(?:[\w-]+\.)*[\w-]+\.?|\[.*\]")
_AUTHORITY = re.compile(r"(?:[^/?#]*@)?(?P<host>\[.*?\]|[^/?#:]*)(?::(?P<port>\d+))?")
_LARGEST_FILE = 100 << 20


@cache  # several jobs may be run on one standard input
def _standard_input() -> bytes:
    return sys.stdin.buffer.read(_LARGEST_FILE + 1)


def read_text(source: str) -> tuple[str, str]:
    """What to call a file ("-" is stdin), and its text."""
    from w3lib.encoding import html_to_unicode

    name = "standard input" if source == "-" else source
    try:
        with BytesIO(_standard_input()) if source == "-" else typed_path(source).open("rb") as file:
            data = file.read(_LARGEST_FILE + 1)
    except OSError as error:
        raise UsageError(f"Cannot read {name}: {error.strerror}. Give a text or CSV file.") from error
    if len(data) > _LARGEST_FILE:
        raise UsageError(f"{name} is over {_LARGEST_FILE >> 20} MB. Split it into smaller lists.")
    text = html_to_unicode(None, data)[1]
    if "\0" in text:
        raise UsageError(f"{name} is not a text file. Save it as CSV or plain text, in UTF-8.")
    return name, text


def read_urls(source: str) -> list[str]:
    """The URLs in a text or CSV file, in order and each once."""
    from gluecrawl.jobs.url_table import url_cells

    name, text = read_text(source)
    try:
        urls = {_listed_url(line, cell): None for line, cell in url_cells(text)}
    except UsageError as error:
        raise UsageError(f"{name}, {error}") from error
    if not urls:
        raise UsageError(f"{name} holds no URLs. Put one on each line, or in a CSV column named url.")
    return list(urls)


def _listed_url(line: int, cell: str) -> str:
    if "\ufffd" in cell:
        raise UsageError(f"line {line}: {cell!r} is not in UTF-8. Save the file again as UTF-8.")
    try:
        return clean_url(cell)
    except UsageError as error:
        raise UsageError(f"line {line}: {error}") from error


def clean_url(text: str) -> str:
    """The address that `text` stands for, normalised as a link on a page would be."""
    typed = text.strip(PADDING)
    if typed[:1] + typed[-1:] in ("<>", '""', "''", "“”"):
        typed = typed[1:-1]
    if _CONTROL.search(typed):
        raise UsageError(f"{text!r} is not a URL: it holds a line break or another control character.")
    if scheme := _SCHEME.match(typed):
        if scheme[1].lower() not in ("http", "https"):
            raise UsageError(f"Cannot fetch {typed!r}: give a URL that starts with http:// or https://.")
    else:
        typed = _with_scheme(typed.removeprefix("//"))
    url = absolute_url(typed)
    host = _authority(url.partition("//")[2])[0] if url else ""
    if not url or not _HOST.fullmatch(host) or host in ("http", "https"):
        raise UsageError(f"{text!r} is not a URL. Give one such as https://example.com/products.")
    return url


def _with_scheme(typed: str) -> str:
    host, port = _authority(typed)
    if not host or "@" in typed.partition("/")[0]:  # a path on this machine, or an e-mail address
        return ""
    plain = port != "443" if port else _PLAIN_HTTP_HOST.fullmatch(host.lower())
    return f"{'http' if plain else 'https'}://{typed}"


def _authority(address: str) -> tuple[str, str | None]:
    match = _AUTHORITY.match(address)
    return (match["host"], match["port"]) if match else ("", None)
