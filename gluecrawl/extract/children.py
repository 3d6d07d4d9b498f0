"""Child rows, such as reviews: reading them from their record's page, and finding the rest of them."""

import re
from hashlib import blake2b
from typing import Any

from msgspec import Struct
from turbohtml import Element

from gluecrawl.columns import Row
from gluecrawl.extract.config import Children
from gluecrawl.extract.paging.addresses import positions
from gluecrawl.extract.paging.evidence import ways_forward
from gluecrawl.pages.fetch import Fetch
from gluecrawl.pages.page import Page
from gluecrawl.pages.urls import split, without_fragment

BESIDE = "aside, nav, body > footer, .widget, .sidebar, #sidebar"  # where a site shows the latest of all its records
_MOST_LINKS = 3000


class ChildPage(Struct, omit_defaults=True):
    rows: list[Row] = []
    tokens: list[str] = []  # equal for a child that two pages show
    further: list[Fetch] = []  # pages with more of them
    shows_some: bool = False  # the further page is a list of them all
    stated: int | None = None  # how many the record says that it has


def read_children(children: Children, page: Page, is_first: bool) -> ChildPage:
    """`is_first`: the page is the record's own."""
    listing = children.rows.read_listing(page)
    own = [pair for pair in zip(listing.rows, listing.records, strict=True) if not _is_beside(pair[1])]
    rows = [row for row, _ in own]
    further = [listing.next] if listing.next and stays_with(page.url, listing.next, children.noun) else []
    if not further and rows and page.json is None:
        further = _own_pages(page, children.noun)
    whole = _link_to_all(page, children.noun) if is_first and not further and page.json is None else None
    return ChildPage(
        rows,
        [_token(record) for _, record in own],
        [whole] if whole else further if rows else [],
        whole is not None,
        stated_count(page, children.noun) if children.counted and is_first else None,
    )


def stays_with(url: str, following: Fetch, noun: str) -> bool:
    """Whether a way forward leads to more children. On a record's page, "next" often leads to the next record."""
    (host, path, query), (next_host, next_path, next_query) = split(url), split(following.url)
    if host != next_host or (path, query) == (next_path, next_query):
        return bool(following.body)
    own = {pair for pair in query.split("&") if pair and not positions(f"http://h/?{pair}") and "page" not in pair}
    stem = re.sub(r"(?:/[a-z-]*page[-/]?\d+)?(?:\.\w+)?/?$", "", path)
    is_below = re.match(rf"{re.escape(stem)}(?![\w-])", next_path) and own <= set(next_query.split("&"))
    return bool(is_below or re.search(_forms(noun), next_path.replace(stem, "") + next_query, re.I))


def _link_to_all(page: Page, noun: str) -> Fetch | None:
    """A record's page may show only the first few, and "See all 25 reviews"."""
    says_all = re.compile(rf"\b(?:all|more|other)\s+(?:\S+\s+){{0,2}}{_forms(noun)}\b", re.I)
    for link in page.document.select("a[href]")[:_MOST_LINKS]:
        if len(text := link.text.strip()) < 60 and says_all.search(text) and not link.closest("nav, footer, aside"):
            url = page.resolve(link.attr("href") or "")
            fetch = Fetch(without_fragment(url)) if url else None
            # The whole shop's reviews are at an address that has nothing of the record's.
            if fetch and stays_with(page.url, fetch, noun) and _shares_name(page.url, fetch.url):
                return fetch
    return None


def stated_count(page: Page, noun: str) -> int | None:
    forms = _forms(noun)
    match = re.search(
        rf"(?<![\d.,])(\d[\d,]{{0,8}}) (?:customer |user )?{forms}\b|\b{forms} ?\((\d+)\)", page.text, re.I
    )
    return int((match[1] or match[2]).replace(",", "")) if match else None


def _own_pages(page: Page, noun: str) -> list[Fetch]:
    """Most records have too few children for a pager, so the mapper may never have seen it."""
    ways = [way.fetch for way in ways_forward(page) if way.fetch and stays_with(page.url, way.fetch, noun)]
    # Comments may start on their last page, so the earlier ones count too.
    numbered = [Fetch(url) for url in page.links if any(positions(url).values())]
    return ways[:1] or [
        fetch for fetch in numbered if stays_with(page.url, fetch, "") and _is_older(page.url, fetch.url)
    ]


def _is_older(url: str, other: str) -> bool:
    here, there = positions(url), positions(other)
    return any(number and number < (here.get(name) or 10**9) for name, number in there.items())


def _shares_name(url: str, other: str) -> bool:
    _, path, query = split(url)
    words = re.findall(r"[^\W_]+", f"{path.rstrip('/').rpartition('/')[2].partition('.')[0]} {query}")
    return not set(words).isdisjoint(re.findall(r"[^\W_]+", " ".join(split(other)[1:])))


def _is_beside(record: Any) -> bool:
    return isinstance(record, Element) and record.closest(BESIDE) is not None


def _forms(noun: str) -> str:
    return rf"{re.escape(noun.removesuffix('y'))}(?:y|ies|e?s)?" if noun else "(?!)"


def _token(record: Any) -> str:
    text = f"{record.attr('id')} {' '.join(record.text.split())}" if isinstance(record, Element) else repr(record)
    return blake2b(text.encode(errors="replace"), digest_size=8).hexdigest()
