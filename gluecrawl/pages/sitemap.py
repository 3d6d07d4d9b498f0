"""Sitemaps, as sitemaps.org defines them: XML, an index of sitemaps, a feed, or plain lines; gzipped or not."""

import zlib
from typing import NamedTuple

from gluecrawl.pages.xml import based, parse_xml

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
    root = parse_xml(body)
    if root is not None and root.tag.endswith(("rss", "RDF", "feed")):
        links = (link for record in root.iter("{*}item", "{*}entry") for link in record.iterfind("{*}link"))
        own = (link for link in links if link.get("rel", "alternate") == "alternate")
        return Sitemap([based(link, link.get("href") or link.text or "") for link in own], [])
    if root is None or not root.tag.endswith(("urlset", "sitemapindex")):
        raise ValueError("it is not a sitemap")
    pages, sitemaps = ([loc.text or "" for loc in root.iterfind(f"{{*}}{tag}/{{*}}loc")] for tag in ("url", "sitemap"))
    return Sitemap(pages, sitemaps)


def _unzip(body: bytes) -> bytes:
    unzip = zlib.decompressobj(wbits=31)
    try:
        body = unzip.decompress(body, MAX_BYTES + 1)
    except zlib.error as error:
        raise ValueError("its compression is broken") from error
    if not unzip.eof:
        raise ValueError(f"it is cut short, or over {MAX_BYTES:,} bytes")
    return body
