"""Saves a copy of a job's listing and detail pages, with the files that make them look like the site."""

import time
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from typing import get_args

from msgspec.structs import replace
from w3lib.encoding import html_to_unicode

from gluecrawl.columns import Wanted
from gluecrawl.crawling.live_site import LiveSite
from gluecrawl.crawling.request import Outcome, Request
from gluecrawl.errors import MappingError, UsageError
from gluecrawl.extract.config import WHOLE_PAGE, Column, Config, dump_config
from gluecrawl.mapper.corrections import record_link
from gluecrawl.mapper.goal.goals import read_goal
from gluecrawl.mapper.live.details import detail_pages
from gluecrawl.mapper.live.sampling import fetch_pages
from gluecrawl.mapper.live.site import first_listing, map_site
from gluecrawl.mapper.verifying.doubts import NOT_FOUND
from gluecrawl.pages.inert import FileKind, file_name, localise_css, make_inert
from gluecrawl.pages.page import Page
from gluecrawl.store import snapshots
from gluecrawl.store.snapshots import File, Role
from gluecrawl.wording import counted

MOST_FILES: dict[FileKind, int] = {"style": 60, "picture": 150, "font": 20, "decoration": 40}
MOST_DETAILS = 3
MAX_PAGE_LENGTH = 10_000_000
MAX_FILE_BYTES = 3 << 20
MAX_TOTAL_BYTES = 20 << 20
FILES_SECONDS = 20
FILES_AT_ONCE = 8


def save_snapshot(site: LiveSite, config: Config | None, wanted: Wanted) -> list[str]:
    shown = config or _draft(site, wanted)
    pages = _pages(site, shown)
    if any(len(page.html) > MAX_PAGE_LENGTH for page in pages.values()):
        raise UsageError("The page is too large to copy. Correct the job with `gluecrawl remap --example`.")
    files = _Downloads(site)
    for page in pages.values():
        make_inert(Page(page.url, page.html), files.want)
    files.fetch()
    snapshots.save(site.session.db, site.session.job, pages, files.saved, None if config else dump_config(shown))
    lacking = sum(file_name(url) not in files.names for url in files.wanted["style"])
    return [f"The copy lacks {counted(lacking, 'style sheet')}, so it may not look like the site."] if lacking else []


def _draft(site: LiveSite, wanted: Wanted) -> Config:
    """For a job whose mapping was refused: what can be found, so that a person need only point at the rest."""
    columns = tuple(replace(column, optional=True) for column in wanted.columns)
    for asked in dict.fromkeys([columns, tuple(replace(column, type="text") for column in columns)]):
        with suppress(MappingError):
            draft = map_site(site.start, replace(wanted, columns=asked, examples={}), site, None, site.other_starts)
            break
    else:
        asks = read_goal(wanted).asks
        draft = Config(row_selector=WHOLE_PAGE, columns=[Column(ask.name, ask.type or "text") for ask in asks])
    needed = [column.name for column in wanted.columns if not column.optional and column.name in draft.missing]
    return replace(draft, doubts=list(dict.fromkeys([*draft.doubts, *map(NOT_FOUND.format, needed)])))


def _pages(site: LiveSite, config: Config) -> dict[Role, Page]:
    """Where the config finds no rows, the start page: a person can still point to values on it."""
    listings, shown = list[Page](), site.start
    with suppress(MappingError):
        first = first_listing(config, site.start, site)
        following = config.read_listing(first).next
        listings = [first, *fetch_pages(site, [following] if following else [], first)]
    is_json = bool(listings) and listings[0].json is not None
    shown = listings[0] if listings and not is_json else shown
    if not shown.rendered and (shown.needs_browser or config.endpoint) and site.can_render:
        shown = site.get([shown.request], render=True)[0] or shown
    later = [page for page in listings[1:] if not is_json and page.rendered == shown.rendered and page.json is None]
    link = record_link(config, listings[0], shown) if listings else None
    details = detail_pages(config, link, listings[0], site, limit=MOST_DETAILS) if link else []
    data = listings if is_json or (config.data is not None and shown not in listings) else []
    roles = {"listing": [shown, *later], "data": data, "detail": details}
    return {role + str(n) * (n > 1): page for role, pages in roles.items() for n, page in enumerate(pages, 1)}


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
