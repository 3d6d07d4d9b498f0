"""Feeds and other XML as pages. Each element becomes HTML with its name as class, so that it maps like any page."""

import re
from contextlib import suppress
from html import escape, unescape
from typing import TYPE_CHECKING
from urllib.parse import urljoin

import turbohtml

from gluecrawl.pages.images import image_address
from gluecrawl.pages.text import inline_text

if TYPE_CHECKING:
    from lxml.etree import _Element as XmlElement

FEED_ENTRIES = ("div.channel > div.item", "div.RDF > div.item", "div.feed > div.entry")  # as `xml_as_html` writes them
_ROOT = re.compile(
    r"\ufeff?\s*+(?P<declared><\?xml\s)?(?:(?<=xml\s)[^>]*>)?(?:\s+|<\?[^>]*>|<!--.*?-->|<!DOCTYPE[^[>]*(?:\[.*?\]\s*)?>)*+"
    r"<(?P<name>[\w:.-]+)",
    re.S,
)
_KNOWN_ROOTS = ("rss", "feed", "rdf:RDF", "urlset", "sitemapindex")
_HTML_ROOTS = ("html", "head", "body", "div", "table", "ul", "p", "meta")
_AMPERSAND = re.compile(r"<!\[CDATA\[.*?\]\]>|&(?:#?\w+;)?", re.S)
_MARKUP = re.compile(r"</\w+>|<(?:br|img|p)\b[^>]*>")
_ADDRESS = re.compile(r"https?://\S+")
_PICTURE = re.compile(r"^image|thumbnail|\.(?:jpe?g|png|webp|gif|avif)(?:$|\?)", re.I)
_DATES = {"pubDate", "published", "updated", "date", "lastmod", "issued", "modified"}
_PLAIN_NAMES = {"pubDate": "published", "lastmod": "updated", "encoded": "content"}
_PLUMBING = {"isPermaLink", "type", "rel", "space", "lang", "base", "about", "schemaLocation", "medium", "scheme"}


def xml_root(text: str, content_type: str = "") -> str | None:
    """The name of the outermost element, if the text is XML and not HTML."""
    root = _ROOT.match(text, 0, 5000)
    if root is None or root["name"].lower().rpartition(":")[2] in _HTML_ROOTS:
        return None
    return root["name"] if root["declared"] or root["name"] in _KNOWN_ROOTS or content_type.endswith("xml") else None


def parse_xml(source: str | bytes) -> "XmlElement | None":
    """Feeds often have a bare & or an entity of HTML, which a parser that only recovers would drop."""
    from lxml import etree

    def parse(source: str | bytes, recover: bool) -> "XmlElement | None":
        encoding = "utf-8" if isinstance(source, str) else None  # whatever it declares
        parser = etree.XMLParser(recover=recover, resolve_entities=False, remove_comments=True, encoding=encoding)
        return etree.fromstring(
            (source.encode(errors="replace") if isinstance(source, str) else source).strip(), parser
        )

    try:
        return parse(source, recover=False)
    except etree.XMLSyntaxError:
        text = source if isinstance(source, str) else source.decode(errors="replace")
        mended = _AMPERSAND.sub(lambda found: escape(unescape(found[0])) if found[0][0] == "&" else found[0], text)
        return parse(mended, recover=True) if text.strip() else None


def xml_as_html(text: str) -> str:
    root = parse_xml(text)
    if root is None:
        return ""
    title = root.findtext("{*}title") or root.findtext("{*}channel/{*}title") or ""
    language = root.get("{http://www.w3.org/XML/1998/namespace}lang") or root.findtext("{*}channel/{*}language") or ""
    # Feeds name their next page as HTML does in its head.
    links = (link for link in root.xpath("*[@rel='next'] | */*[@rel='next'][local-name(..) = 'channel']"))
    pager = "".join(f'<nav><a rel="next" href="{escape(link.get("href", ""))}">Next</a></nav>' for link in links)
    return f'<html lang="{escape(language)}"><title>{escape(title)}</title><body><main>{_as_html(root)}</main>{pager}'


def based(element: "XmlElement", address: str) -> str:
    """An address under the xml:base attributes around its element. It may still be relative to the document."""
    with suppress(ValueError):
        return urljoin(element.base or "", address.strip())
    return address


def _name(qualified: str) -> str:
    return qualified.rpartition("}")[2].rpartition(":")[2]


def _as_html(element: "XmlElement") -> str:
    name, rel = _name(element.tag), element.get("rel", "alternate")
    children = [child for child in element if isinstance(child.tag, str)]
    attributes = {_name(key): value for key, value in element.items() if _name(key) not in _PLUMBING}
    is_prose = element.get("type") == "xhtml" or any((part or "").strip() for part in element.xpath("text()"))
    if name == "link" and rel != "alternate":
        name = f"{rel}-link" if rel in ("enclosure", "related") else ""
    if not name:
        return ""
    if children and not is_prose:
        own = "".join(_value(key, value) for key, value in attributes.items())
        return f'<div class="{escape(name)}">{own}{"".join(map(_as_html, children))}</div>'
    text = (" " if element.get("type") == "xhtml" else "").join(element.itertext()).strip()
    main = next((key for key in ("href", "url", "term", "src") if key in attributes), "")
    if not text and not main and len(attributes) > 1:  # a record that is all attributes
        return f'<div class="{escape(name)}">{"".join(_value(key, value) for key, value in attributes.items())}</div>'
    value = text or attributes.pop(main or next(iter(attributes), ""), "")
    if name == "link" and value:
        value = based(element, value)
    kind = element.get("type") or element.get("medium") or name
    label = f"{element.prefix}-{name}" if element.prefix in ("media", "itunes", "atom") else name
    return _value(label, value, kind) + "".join(_value(f"{name}-{key}", value) for key, value in attributes.items())


def _value(name: str, text: str, kind: str = "") -> str:
    plain = _PLAIN_NAMES.get(name) or (kind[:5] if kind.startswith(("audio", "video")) else "")
    named = f'class="{escape(name)} {plain}"'
    if _ADDRESS.fullmatch(text) or (name == "link" and text):
        if name != "link" and (_PICTURE.search(kind) or _PICTURE.search(text)):
            return f'<img {named} src="{escape(text)}">'
        # An id is often an address too, but it is not the record's link.
        if name not in ("guid", "id"):
            return f'<p><a {named} href="{escape(text)}">{escape(text)}</a></p>'
    picture = ""
    if kind == "html" or _MARKUP.search(text):  # a description is one value, however many paragraphs it has
        fragment = turbohtml.parse_fragment(text)
        address = next(filter(None, map(image_address, fragment.select('img:not([width="1"])'))), None)
        text, picture = inline_text(fragment), f'<img class="image" src="{escape(address)}">' if address else ""
    elif "&" in text:
        text = re.sub(r"&#?\w+;", lambda entity: unescape(entity[0]), text)  # escaped twice, or inside CDATA
    if name in _DATES:
        return f"<p><time {named}>{escape(text)}</time></p>"
    tag = "h3" if name == "title" else "p"
    return f"<{tag} {named}>{escape(text)}</{tag}>{picture}"
