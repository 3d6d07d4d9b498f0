"""One fetched page, parsed once."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache, cached_property, partial
from typing import Any

import turbohtml

from gluecrawl.errors import UsageError
from gluecrawl.pages.assembly import assemble
from gluecrawl.pages.data import csv_as_html, parse_json_body
from gluecrawl.pages.fetch import Fetch
from gluecrawl.pages.render import to_markdown, to_text
from gluecrawl.pages.shells import is_shell
from gluecrawl.pages.urls import absolute_url, has_hash_route, without_fragment
from gluecrawl.pages.visible import visible_body
from gluecrawl.pages.walls import Wall, find_wall
from gluecrawl.pages.xml import xml_as_html, xml_root

_PIECE = re.compile(r"\s*+<(?:div|li|tr|tbody|article|section|a|ul|ol|figure)[\s>]")
_TABLE_ROWS = re.compile(r"\s*+<(?:tr|tbody)[\s>]")
_REFRESH = re.compile(r"""\s*+(\d{1,9})[\d.]*+[\s;,]++(?:url\s*=\s*)?["']?([^"']+)""", re.I)
_LINK_HEADER = re.compile(r"<([^<>]*)>([^<]*)")
_REL = r"""(?i);\s*rel\s*=\s*(?:"[^"]*?(?<![\w-]))?%s(?![\w-])"""
_LINK_ATTRIBUTES = {"a": "href", "area": "href", "frame": "src", "iframe": "src"}


def kept_headers(headers: Mapping[str, str]) -> dict[str, str]:
    """Those that say something of the page. Others, such as cookies, must not travel with it."""
    return {name: headers[name] for name in ("content-type", "link", "refresh") if name in headers}


class Page:
    def __init__(
        self,
        url: str,
        html: str,
        *,
        request: Fetch | None = None,
        rendered: bool = False,
        json_calls: Sequence["Page"] = (),
        headers: Mapping[str, str] | None = None,
    ) -> None:
        if not isinstance(html, str):
            raise UsageError(f"A Page takes its HTML as str, not {type(html).__name__}. Decode it first.")
        self.url = url
        self.html = html
        self.request = request or Fetch(url)
        self.rendered = rendered
        self.json_calls = json_calls  # the JSON answers that a browser saw while it rendered this page
        self.headers = headers or {}  # by lower-case name

    @cached_property
    def document(self) -> turbohtml.Document:
        """The tree that a visitor sees."""
        html = self.html.removeprefix("\ufeff")
        if self.is_xml:
            html = xml_as_html(html)
        elif self._is_csv:
            html = csv_as_html(html)
        elif _TABLE_ROWS.match(html):  # outside a table, their tags would be dropped
            html = f"<table>{html}"
        return assemble(turbohtml.parse(html, allow_declarative_shadow_roots=False))

    @cached_property
    def is_xml(self) -> bool:
        return xml_root(self.html, self._media_type) is not None

    @property
    def _media_type(self) -> str:
        return self.headers.get("content-type", "").partition(";")[0].strip().lower()

    @property
    def _is_csv(self) -> bool:
        is_named = self._media_type == "text/plain" and self.url.partition("?")[0].lower().endswith((".csv", ".tsv"))
        return is_named or self._media_type.endswith(("/csv", "/tab-separated-values"))

    @property
    def is_fragment(self) -> bool:
        """Whether it is a piece of HTML for a script to put into a page, such as the rows behind "Load more"."""
        return _PIECE.match(self.html) is not None and "<body" not in self.html

    @property
    def is_closed(self) -> bool:
        """Whether the text reaches the end of its outermost element or value, and so was not cut off."""
        if self.is_fragment:
            return self.html.rstrip().endswith(">")
        root = xml_root(self.html, "xml") if self.is_xml else "html"
        return self.html.rfind(f"</{root}") >= 0 or self.json is not None or self._is_csv

    @cached_property
    def json(self) -> Any:
        """The parsed body if it is JSON, else None."""
        return parse_json_body(self.html)

    @cached_property
    def base_url(self) -> str:
        base = self.document.select_one("base[href]")
        return (base and absolute_url(base.attr("href") or "", self.url)) or self.url

    @cached_property
    def _addresses(self) -> Callable[[str], str | None]:
        """`resolve` for the links and the markdown, which meet the same addresses."""
        return cache(partial(absolute_url, base=self.base_url))

    def resolve(self, href: str) -> str | None:
        """The absolute http(s) address of a link on this page, or None."""
        return absolute_url(href, self.base_url)

    @cached_property
    def links(self) -> list[str]:
        """Where the page's links, frames and meta refresh lead, in document order and each once."""
        hrefs = [link.attr(_LINK_ATTRIBUTES[link.tag]) for link in self.document.iter_elements(_LINK_ATTRIBUTES)]
        if self.document.select_one('meta[http-equiv*="refresh" i]') and (refresh := self.document.meta_refresh()):
            hrefs.insert(0, refresh[1])
        distinct = {without_fragment(href): None for href in hrefs if href is not None}
        return list(dict.fromkeys(filter(None, map(self._addresses, distinct))))

    @cached_property
    def canonical_url(self) -> str | None:
        link = self.document.select_one('head > link[rel~="canonical" i][href]')
        url = self.resolve(link.attr("href") or "") if link else self._in_link_header("canonical")
        return without_fragment(url) if url else None

    @cached_property
    def refreshes_to(self) -> str | None:
        """Where a refresh sends a visitor before the page can be read. One that ends an idle session does not count."""
        meta = self.document.select_one('meta[http-equiv="refresh" i]:not(noscript *)')
        order = self.headers.get("refresh") or (meta and meta.attr("content"))
        refresh = _REFRESH.match(order) if order else None
        url = refresh and self.resolve(refresh[2])
        if not (refresh and url) or without_fragment(url) == self.url:
            return None
        seconds = int(refresh[1])
        return without_fragment(url) if seconds <= 1 or (seconds <= 15 and len(self.text) < 500) else None

    @property
    def next_in_header(self) -> str | None:
        """The next page by the answer's Link header."""
        return self._in_link_header("next")

    def _in_link_header(self, relation: str) -> str | None:
        links = _LINK_HEADER.findall(self.headers.get("link", ""))
        return next((absolute_url(url, self.url) for url, rest in links if re.search(_REL % relation, rest)), None)

    @cached_property
    def title(self) -> str | None:
        title = self.document.select_one("title:not(svg *)")
        return (title and " ".join(title.text.split())) or self._meta('meta[property="og:title"]')

    @cached_property
    def description(self) -> str | None:
        return self._meta('meta[name="description" i]') or self._meta('meta[property="og:description"]')

    @cached_property
    def language(self) -> str | None:
        root = self.document.root
        declared = root and (root.attr("lang") or root.attr("xml:lang") or "").strip()
        return declared or self._meta('meta[http-equiv="content-language" i]')

    def _meta(self, selector: str) -> str | None:
        meta = self.document.select_one(selector)
        return (meta and " ".join((meta.attr("content") or "").split())) or None

    @cached_property
    def markdown(self) -> str:
        return to_markdown(visible_body(self.document, self.rendered), self._addresses)

    def take_markdown(self) -> str:
        """`markdown` for a last reader: it uses the tree up, so whatever is asked later parses the page again."""
        resolve, body = self._addresses, visible_body(self.document, self.rendered, take=True)
        del self.document
        return to_markdown(body, resolve)

    @cached_property
    def text(self) -> str:
        return to_text(visible_body(self.document, self.rendered))

    @cached_property
    def main_markdown(self) -> str:
        return to_markdown(self._main_content(illustrated=True), self._addresses)

    @cached_property
    def main_text(self) -> str:
        return to_text(self._main_content(illustrated=False))

    def _main_content(self, illustrated: bool) -> turbohtml.Element:
        from gluecrawl.pages.content.main import main_content

        return main_content(self.document, self.rendered, illustrated=illustrated)

    @cached_property
    def needs_browser(self) -> bool:
        """Whether the HTML is a shell that scripts fill."""
        if self.rendered or not self.document.select_one("script"):
            return False
        return self.json is None and (has_hash_route(self.url) or is_shell(self.document))

    @cached_property
    def wall(self) -> Wall | None:
        """What stands in place of the content, if anything does."""
        return find_wall(self.document, self.title or "") if self.json is None and not self.is_xml else None
