"""Sitemaps, as sitemaps.org defines them: XML, an index of other sitemaps, or plain lines; gzipped or not."""

import zlib
from typing import NamedTuple

from lxml import etree

MAX_BYTES = 50 * 1024 * 1024


class Sitemap(NamedTuple):
    pages: list[str]
    sitemaps: list[str]


def read_sitemap(body: bytes) -> Sitemap:
    """Raises ValueError if it is no sitemap."""
    if body.startswith(b"\x1f\x8b"):
        body = _unzip(body)
    body = body.removeprefix(b"\xef\xbb\xbf").strip()
    if not body.startswith(b"<"):
        return Sitemap(body.decode(errors="replace").split(), [])
    root = etree.fromstring(body, etree.XMLParser(recover=True, resolve_entities=False, no_network=True))
    if root is None or not root.tag.endswith(("urlset", "sitemapindex")):
        raise ValueError("it is not a sitemap")
    pages, sitemaps = ([loc.text or "" for loc in root.iterfind(f"{{*}}{tag}/{{*}}loc")] for tag in ("url", "sitemap"))
    return Sitemap(pages, sitemaps)


def _unzip(body: bytes) -> bytes:
    unzip = zlib.decompressobj(wbits=31)
    try:
        body = unzip.decompress(body, MAX_BYTES)
    except zlib.error as error:
        raise ValueError("its compression is broken") from error
    if not unzip.eof:
        raise ValueError(f"it is cut short, or over {MAX_BYTES:,} bytes")
    return body
