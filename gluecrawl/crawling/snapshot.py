"""Saves a copy of a job's listing and of one detail page, with the files that make them look like the site."""

import time
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from typing import get_args

from w3lib.encoding import html_to_unicode

from gluecrawl.crawling.live_site import LiveSite
from gluecrawl.crawling.request import Outcome, Request
from gluecrawl.errors import MappingError, UsageError
from gluecrawl.extract.cells import Reader
from gluecrawl.extract.config import WHOLE_PAGE, Config
from gluecrawl.mapper.choosing.columns import main_link
from gluecrawl.mapper.goal.goals import Goal
from gluecrawl.mapper.live.sampling import fetch_pages
from gluecrawl.mapper.live.site import first_listing
from gluecrawl.mapper.mapper import Mapper
from gluecrawl.pages.fetch import Fetch
from gluecrawl.pages.inert import FileKind, file_name, localise_css, make_inert
from gluecrawl.pages.page import Page
from gluecrawl.store import snapshots
from gluecrawl.store.snapshots import File, Role
from gluecrawl.wording import counted

MOST_FILES: dict[FileKind, int] = {"style": 60, "picture": 150, "font": 20, "decoration": 40}
MAX_PAGE_LENGTH = 10_000_000
MAX_FILE_BYTES = 3 << 20
MAX_TOTAL_BYTES = 20 << 20
FILES_SECONDS = 20
FILES_AT_ONCE = 8


def save_snapshot(site: LiveSite, config: Config | None) -> list[str]:
    pages = _pages(site, config)
    if any(len(page.html) > MAX_PAGE_LENGTH for page in pages.values()):
        raise UsageError("The page is too large to copy. Correct the job with `gluecrawl remap --example`.")
    files = _Downloads(site)
    for page in pages.values():
        make_inert(Page(page.url, page.html), files.want)
    files.fetch()
    snapshots.save(site.session.db, site.session.job, pages, files.saved)
    lacking = sum(file_name(url) not in files.names for url in files.wanted["style"])
    return [f"The copy lacks {counted(lacking, 'style sheet')}, so it may not look like the site."] if lacking else []


def _pages(site: LiveSite, config: Config | None) -> dict[Role, Page]:
    """Where no config finds rows, the start page: a person can still point to values on it."""
    listing = None
    with suppress(MappingError):
        listing = first_listing(config, site.start, site) if config else None
    pages: dict[Role, Page] = {"listing": listing or site.start}
    if config and listing:
        if listing.json is not None:
            pages = {"listing": site.start, "data": listing}
        if detail := _detail_page(site, config, listing):
            pages["detail"] = detail
    shown = pages["listing"]
    if not shown.rendered and (shown.needs_browser or (config and config.endpoint)) and site.can_render:
        pages["listing"] = site.get([shown.request], render=True)[0] or shown
    return pages


def _detail_page(site: LiveSite, config: Config, listing: Page) -> Page | None:
    """That of the first row, or else the second: the two where the mapper always looks for an example."""
    link = config.detail_link
    if link is None and config.row_selector != WHOLE_PAGE:
        choice = Mapper(Goal(open_ended=True)).within(config, listing)
        link = next((field.locator for field in main_link(choice)), None)
    addresses = Reader(listing).texts(link, config.row_records(listing)) if link else []
    usable = [url for url in dict.fromkeys(addresses) if url and url != listing.url and site.in_scope(url)]
    return next((page for url in usable[:2] for page in fetch_pages(site, [Fetch(url)], listing)), None)


class _Downloads:
    def __init__(self, site: LiveSite) -> None:
        self._site = site
        self._deadline = time.monotonic() + FILES_SECONDS
        self._room = MAX_TOTAL_BYTES
        self._tried: set[str] = set()
        self.wanted: dict[FileKind, dict[str, None]] = {kind: {} for kind in get_args(FileKind)}
        self.saved: list[File] = []
        self.names: set[str] = set()

    def want(self, url: str, kind: FileKind) -> str:
        if len(self.wanted[kind]) < MOST_FILES[kind]:
            self.wanted[kind][url.partition("#")[0]] = None
        return file_name(url)

    def fetch(self) -> None:
        """The most needed kinds first, since time or room may run out. Style sheets bring further files."""
        pool = ThreadPoolExecutor(FILES_AT_ONCE)
        fetching: dict[Future[Outcome], tuple[str, FileKind]] = {}
        while True:
            for kind, urls in self.wanted.items():
                fetching |= {pool.submit(self._get, url): (url, kind) for url in urls if url not in self._tried}
                self._tried.update(urls)
            arrived, _ = wait(fetching, self._deadline - time.monotonic(), FIRST_COMPLETED)
            if not arrived:  # all are in, or time is up
                break
            for future in arrived:
                self._keep(*fetching.pop(future), future.result())
        pool.shutdown(wait=False, cancel_futures=True)

    def _get(self, url: str) -> Outcome:
        return self._site.outcomes([Request(url, role="file")])[0] if self._room > 0 else Outcome(url)

    def _keep(self, url: str, kind: FileKind, outcome: Outcome) -> None:
        body, content_type = outcome.reading.body if outcome.reading else b"", outcome.content_type
        if not body or len(body) > MAX_FILE_BYTES or "html" in content_type or file_name(url) in self.names:
            return
        if kind == "style":
            css = localise_css(html_to_unicode("text/css; charset=utf-8", body)[1], outcome.url, self.want)
            body, content_type = css.encode(), "text/css"
        elif content_type != "image/svg+xml":  # browsers tell every other kind of image and font by its bytes
            content_type = "application/octet-stream"
        self._room -= len(body)
        if self._room >= 0:
            self.saved.append(File(file_name(url), content_type, body))
            self.names.add(file_name(url))
