"""Finding a site's sitemaps and gathering their addresses."""

from collections import deque

from gluecrawl.crawling.fetcher import Fetcher
from gluecrawl.crawling.progress import Progress
from gluecrawl.crawling.request import Outcome, Request
from gluecrawl.pages.sitemap import MAX_BYTES, read_sitemap
from gluecrawl.pages.urls import absolute_url, home_of, without_fragment

MAX_SITEMAPS = 500
MAX_URLS = 1_000_000


async def sitemap_urls(fetcher: Fetcher, start: Outcome, progress: Progress) -> list[str]:
    """The pages that the sitemaps of the start page's host list, or the start page itself if it is one.

    Those that cannot be read go into `progress`.
    """
    home = home_of(start.url)
    rules = await fetcher.robots(Request(start.url, role="file", trusted=start.private))
    named = [] if isinstance(rules, Outcome) else _addresses(home, list(rules.sitemaps))
    if start.reading and start.reading.is_index:
        named = [start.url]
    queue = deque((url, start.private) for url in named or [f"{home}/sitemap.xml"])
    seen: set[str] = set()
    pages: list[str] = []
    while queue:
        url, trusted = queue.popleft()
        if url in seen:
            continue
        if len(seen) >= MAX_SITEMAPS or len(pages) >= MAX_URLS:
            progress.notes.append(f"Only the first {len(seen)} sitemaps of {home} were read.")
            break
        seen.add(url)
        outcome = await fetcher.fetch(Request(url, role="file", trusted=trusted, max_bytes=MAX_BYTES))
        try:
            if outcome.reading is None:
                raise ValueError(outcome.error or outcome.skipped)
            sitemap = read_sitemap(outcome.reading.body)
        except ValueError as error:
            progress.notes.append(f"The sitemap {url} was not read: {error}.")
            is_guess = not named and len(seen) == 1  # some servers answer 403 for any file that they lack
            if outcome.retry or (outcome.lost and not is_guess):
                progress.lost_sitemaps.add(outcome)
            continue
        pages += _addresses(url, sitemap.pages)
        queue.extend((child, outcome.private) for child in _addresses(url, sitemap.sitemaps))
    return pages


def _addresses(base: str, texts: list[str]) -> list[str]:
    urls = (absolute_url(text, base) for text in texts if text.strip().startswith(("http", "/")))
    return [without_fragment(url) for url in urls if url]
