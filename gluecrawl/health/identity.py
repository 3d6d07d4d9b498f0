"""What tells one row from another, and whether a detail page is about the row that led to it."""

import re
import unicodedata
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any
from zlib import crc32

from msgspec import Struct
from turbohtml import Element

from gluecrawl.health import shapes
from gluecrawl.health.profile import LONGEST_VALUE
from gluecrawl.pages.page import Page

if TYPE_CHECKING:
    from gluecrawl.extract.config import Config, Listing

_WORD = re.compile(r"[\u3040-\ud7af]|[^\W_\u3040-\ud7af]+")  # in scripts with no spaces, each character
_IDS = ("id", "url", "slug", "sku", "uuid")
_AT_TIMES = 0.25
_MOSTLY = 0.6
_NEARLY_ALWAYS = 0.8
_ALL_BUT_A_FEW = 0.9


def row_tokens(config: "Config", listing: "Listing") -> tuple[list[str], bool]:
    """What goes with each row's cells to identify it, and whether that is a link or an id that is the row's own."""
    for tokens in _links(config, listing):
        if len(set(tokens)) == len(listing.rows) and None not in tokens:
            return tokens, True
    texts = (record.text if isinstance(record, Element) else str(record) for record in listing.records)
    return [str(crc32(text.encode(errors="replace"))) for text in texts], False


def _links(config: "Config", listing: "Listing") -> Iterator[list[Any]]:
    yield listing.detail_urls
    for column in config.columns:
        if column.type == "url" and column.source == "listing":
            yield [row[column.name] for row in listing.rows]
    records = listing.records
    if isinstance(records[0], dict):
        for key in (key for key in _IDS if key in records[0]):
            yield [str(record.get(key)) if isinstance(record, dict) else None for record in records]
    elif isinstance(records[0], Element) and (records[0].attr("href") or records[0].select_one("a[href]") is not None):
        links = (record if record.tag == "a" else record.select_one("a[href]") for record in records)
        yield [None if link is None else link.attr("href") for link in links]


def row_names(config: "Config", listing: "Listing") -> list[str]:
    """The first text that differs from row to row, or else each row's heading or link."""
    for column in config.columns:
        if column.type == "text" and column.source == "listing":
            names = [(row[column.name] or "")[:LONGEST_VALUE] for row in listing.rows]
            if 2 * len(set(names)) > len(names) and shapes.kind(names[0]) == "words":
                return names
    if not isinstance(listing.records[0], Element):
        return []
    heads = (record.select_one("h1, h2, h3, h4") or record.select_one("a:not(:has(img))") for record in listing.records)
    names = ["" if head is None else " ".join(head.text.split())[:LONGEST_VALUE] for head in heads]
    return names if 2 * len(set(names)) > len(names) else []


def words_of(text: str) -> list[str]:
    words = _WORD.findall(text.lower() if text.isascii() else unicodedata.normalize("NFKC", text).casefold())
    is_shortened = len(text) == LONGEST_VALUE or text.endswith(("…", "..."))
    return words[:-1] if is_shortened and len(words) > 1 else words


def heading_of(page: Page) -> str:
    """A site's name often has the first h1, so the last one is taken."""
    headings = page.document.select("h1") or page.document.select("h2")[:1]
    return " ".join((headings[-1].text if headings else page.title or "").split())[:LONGEST_VALUE]


def heads(name: str, page: Page) -> bool:
    """Whether the page's heading or title is this name, with more words or, as for a variant, with fewer."""
    heading = heading_of(page)
    if heading == name:
        return True
    wanted, shown = set(words_of(name)), set(words_of(heading))
    if wanted <= shown or (len(shown) > 1 and shown <= wanted):
        return True
    others = [page.title or "", *(each.text for each in page.document.select("h1")[:2])]
    return any(wanted <= set(words_of(text)) for text in others)


def mentions(name: str, page: Page) -> bool:
    text = " ".join((page.document.select_one("body") or page.document).stripped_strings)
    return name in text or f" {' '.join(words_of(name))} " in f" {' '.join(words_of(text))} "


class Suspect(Struct):
    """A detail page that was redirected, or whose heading does not name its row."""

    asked: str
    landed: str
    name: str  # of the row; empty if it has none
    heading: str | None  # None if it does name the row, or there is no name
    mentioned: bool  # the name is somewhere else on the page
    shared: bool  # another row's page has the same heading, or landed at the same address
    taken: bool  # the heading is another row's name


def is_another_record(page: Suspect, named: float) -> bool:
    """A teaser's words may rightly differ from its page's. `named` is the share of pages where they agree."""
    redirected = page.asked != page.landed
    renumbered = redirected and _differ_by_number(page.asked, page.landed)
    if page.heading is None:
        return not page.name and (renumbered or (redirected and page.shared))
    if not page.mentioned and page.shared and (redirected or named >= _AT_TIMES):
        return True
    if (page.taken and (named >= _AT_TIMES or not page.mentioned)) or (renumbered and named >= _MOSTLY):
        return True
    # A page may well name the record that it stands in for: "X is sold out. You may like Y."
    wanted = set(words_of(page.name))
    if 2 * len(wanted.intersection(words_of(page.heading))) < len(wanted) and named >= (
        _MOSTLY if page.shared else _ALL_BUT_A_FEW
    ):
        return True
    return not page.mentioned and named >= (_MOSTLY if redirected else _NEARLY_ALWAYS)


def _differ_by_number(asked: str, landed: str) -> bool:
    return re.sub(r"\d+", "9", asked) == re.sub(r"\d+", "9", landed)
