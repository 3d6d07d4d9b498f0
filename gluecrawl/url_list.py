"""Start URLs as people type them or save them in a file."""

import re

from gluecrawl.errors import UsageError
from gluecrawl.pages.urls import absolute_url

_SCHEME = re.compile(r"([a-z][a-z0-9+.-]*):(?!\d+(?:[/?#]|$))", re.I)  # "host:8080" has no scheme
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")
_PLAIN_HTTP_HOST = re.compile(r"(?:.+\.)?localhost|[\d.]+|\[.*\]")
_HOST = re.compile(r"(?:[\w-]+\.)*[\w-]+\.?|\[.*\]")
_AUTHORITY = re.compile(r"(?:[^/?#]*@)?(?P<host>\[.*?\]|[^/?#:]*)(?::(?P<port>\d+))?")
_PADDING = " \t\r\n\xa0\u200b\u200e\u200f\ufeff"


def clean_url(text: str) -> str:
    """The address that `text` stands for, normalised as a link on a page would be."""
    typed = text.strip(_PADDING)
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
