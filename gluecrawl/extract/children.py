"""Child rows, such as reviews: reading them from their record's page, and finding the rest of them."""

import re
from hashlib import blake2b
from itertools import islice
from typing import Any

from msgspec import Struct
from turbohtml import Element

from gluecrawl.columns import Row
from gluecrawl.extract.config import Children
from gluecrawl.extract.paging.addresses import positions
from gluecrawl.extract.paging.evidence import ENOUGH, HINT, ways_forward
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
    has_button: bool = False  # for more of them, which only a script can work


def read_children(children: Children, page: Page, is_first: bool) -> ChildPage:
    """`is_first`: the page is the record's own."""
    listing = children.rows.read_listing(page)
    own = [pair for pair in zip(listing.rows, listing.records, strict=True) if not _is_beside(pair[1])]
    rows = [row for row, _ in own]
    stays = listing.next and (
        stays_with(page.url, listing.next, children.noun) or (not is_first and _counts_on(page.url, listing.next.url))
    )
    further = [listing.next] if listing.next and stays else []
    records = [record for _, record in own]
    if not further and rows and page.json is None:
        further = _own_pages(page, children.noun, records)
    may_link = not further and page.json is None and (is_first or rows)
    whole = link_to_more(page, children.noun, records) if may_link else None
    return ChildPage(
        rows,
        list(map(_token, records)),
        [whole] if whole else further if rows else [],
        whole is not None,
        stated_count(page, children.noun) if children.counted and is_first else None,
        not (whole or further) and _has_button(page, records, children.noun),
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


def _counts_on(url: str, following: str) -> bool:
    """Whether only the last number differs, as it does between further pages, whatever their parameter is called."""
    return re.sub(r"\d+(?=\D*$)", "", url) == re.sub(r"\d+(?=\D*$)", "", following)


def link_to_more(page: Page, noun: str, shown: list[Any]) -> Fetch | None:
    """A record's page may show the first few and "See all 25 reviews", or none and a tab for "Reviews (25)"."""
    for link in page.document.select("a[href]")[:_MOST_LINKS]:
        if len(text := link.text.strip()) < 60 and _promises_more(text, noun, len(shown)):
            url = page.resolve(link.attr("href") or "")
            if not url or link.closest("footer, aside") or not stays_with(page.url, Fetch(url), noun):
                continue
            # The whole shop's reviews are at an address that has nothing of the record's, not even an id.
            if _shares_name(page.url, url) or (_has_id(url) and _is_near(link, shown)):
                return Fetch(without_fragment(url))
    return None


def _promises_more(text: str, noun: str, shown: int) -> bool:
    forms = _forms(noun)
    if _says_more(text, noun):
        return True
    tab = re.fullmatch(rf"(?:read |see |view )?(\d*) ?(?:customer |user )?{forms} ?\(?(\d*)\)?", text, re.I)
    return bool(tab) and (int(count[:9]) > shown if tab and (count := tab[1] or tab[2]) else not shown)


def _says_more(text: str, noun: str) -> bool:
    return bool(
        re.search(rf"\b(?:all|more|other|older|earlier|further)\s+(?:\S+\s+){{0,2}}{_forms(noun)}\b", text, re.I)
    )


def _has_button(page: Page, shown: list[Any], noun: str) -> bool:
    """Not one that only unfolds those that the page has hidden, nor one in a child, which unfolds its text."""
    if not shown or not isinstance(shown[-1], Element) or shown[-1].closest("[hidden], .hidden, .collapse"):
        return False
    return any(
        _is_near(button, shown) and (_says_more(text, noun) or text.lower().startswith("load more"))
        for button in page.document.select("button:not([disabled], [hidden]), a:is([href='#'], :not([href]))")
        if len(text := button.text.strip()) < 60 and set(shown).isdisjoint(button.ancestors)
    )


def _is_near(control: Element, shown: list[Any]) -> bool:
    last = shown[-1] if shown else None
    return isinstance(last, Element) and not set(islice(last.ancestors, 2)).isdisjoint(islice(control.ancestors, 4))


def _has_id(url: str) -> bool:
    _, path, query = split(url)
    return len(re.findall(r"\d+", f"{path} {query}")) > len(positions(url))


def stated_count(page: Page, noun: str) -> int | None:
    forms = _forms(noun)
    match = re.search(
        rf"(?<![\d.,])(\d[\d,]{{0,8}}) (?:customer |user )?{forms}\b|\b{forms} ?\((\d+)\)", page.text, re.I
    )
    return int((match[1] or match[2]).replace(",", "")) if match else None


def _own_pages(page: Page, noun: str, shown: list[Any]) -> list[Fetch]:
    """Most records have too few children for a pager, so the mapper may never have seen it."""
    ways = [
        way.fetch
        for way in ways_forward(page, HINT)
        if way.fetch
        if (way.score >= ENOUGH and stays_with(page.url, way.fetch, noun))
        or ("next number" in way.signs and _is_near(way.controls[0][0], shown))  # whatever its address
    ]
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
