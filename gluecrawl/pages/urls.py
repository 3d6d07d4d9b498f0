"""Addresses, read by the rules that browsers follow (the WHATWG URL standard)."""

from functools import lru_cache

import can_ada

PADDING = " \t\r\n\xa0\u202f\u3000\u200b\u200e\u200f\ufeff"  # what copying and pasting leaves around a URL
_WEB_SCHEMES = ("http://", "https://")
_HASH_ROUTES = ("/", "!")
_parse_base = lru_cache(16)(can_ada.parse)  # all the links of a page have the same one


def absolute_url(href: str, base: str | None = None) -> str | None:
    """The normalised http(s) address that `href` stands for, or None if it is broken or has another scheme."""
    try:
        url = (_parse_base(base) + href if base else can_ada.parse(href)).href
    except (ValueError, TypeError):  # TypeError: a lone surrogate
        return None
    return url if url.startswith(_WEB_SCHEMES) else None


def has_hash_route(url: str) -> bool:
    """Whether the fragment names a view of a scripted app (#/x, #!x) rather than a place on the page."""
    route = url.partition("#")[2]
    return len(route) > 1 and route.startswith(_HASH_ROUTES)


def without_fragment(url: str) -> str:
    """The address of the page itself. A hash route is a page of its own, so it stays."""
    return url if "#" not in url or has_hash_route(url) else url.partition("#")[0]


@lru_cache(256)  # each step of a request asks for some part of its address
def split(url: str) -> tuple[str, str, str]:
    """The host with its port, the path and the query. All are empty if it is no address."""
    try:
        parts = can_ada.parse(url)
    except (ValueError, TypeError):
        return "", "", ""
    return parts.host, parts.pathname, parts.search[1:]


def host_of(url: str) -> str:
    return split(url)[0]


def hostname_of(url: str) -> str:
    """The host without its port, and an IPv6 address without its brackets."""
    host = host_of(url)
    return host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]


def home_of(url: str) -> str:
    """The scheme and host."""
    return f"{url.partition(':')[0]}://{host_of(url)}"
