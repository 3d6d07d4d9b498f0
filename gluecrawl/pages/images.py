"""The real address of an image that scripts load late."""

import re

from turbohtml import Element

_LAZY_SOURCES = (
    "data-src",
    "data-lazy-src",
    "data-original",
    "data-lazy",
    "data-original-src",
    "data-lazyload",
    "data-echo",
)
_SOURCE_SETS = ("data-srcset", "data-lazy-srcset", "srcset")
_NO_FILE = re.compile(r"(?:data|about|blob):|#?$", re.I)
_PLACEHOLDER = re.compile(
    r"[/_-](?:blank|spacer|pixel|1x1|transparent|placeholder|loading|loader|spinner|lazy(?:load)?)"
    r"\.(?:gif|png|svg|jpe?g|webp)(?:$|\?)",
    re.I,
)
_IMAGE_FILE = re.compile(r"\S+\.(?:jpe?g|png|gif|webp|avif|svg)(?:\?\S*)?", re.I)
# An address may hold commas: only white space, or a comma at its very end, ends it.
_CANDIDATE = re.compile(r"[\s,]*+(\S*[^\s,])(?:,+(?:\s|$)|\s*(\d+(?:\.\d+)?)?[^,]*)")


def image_address(element: Element) -> str | None:
    """The address as the page writes it, or None if the page gives nothing but a placeholder."""
    for name in _LAZY_SOURCES:
        if (address := _real(element.attr(name))) and ("/" in address or "." in address):
            return address
    return _real(element.attr("src")) or _largest(element) or _from_picture(element) or _from_any_data(element)


def _real(address: str | None) -> str | None:
    if address is None or _NO_FILE.match(address := address.strip()) or _PLACEHOLDER.search(f"/{address}"):
        return None
    return address


def _largest(element: Element) -> str | None:
    for name in _SOURCE_SETS:
        sized = [(float(size or 1), url) for url, size in _CANDIDATE.findall(element.attr(name) or "") if _real(url)]
        if sized:
            return str(max(sized)[1])
    return None


def _from_picture(element: Element) -> str | None:
    picture = element.closest("picture")
    return next(filter(None, map(_largest, picture.find_all("source", limit=10))), None) if picture else None


def _from_any_data(element: Element) -> str | None:
    values = (element.attr(name) or "" for name in element.attrs if name.startswith("data-"))
    return next((value for value in values if _IMAGE_FILE.fullmatch(value) and _real(value)), None)
