"""A request and what came of it, as plain data: both can be stored, or sent between machines."""

from collections.abc import Awaitable, Callable
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from gluecrawl.health.profile import Profile
from gluecrawl.health.trail import Trail
from gluecrawl.jobs.job import Origin
from gluecrawl.jobs.options import Options
from gluecrawl.pages.fetch import Fetch
from gluecrawl.pages.walls import Wall

# page: of a crawl.  listing, detail: of a scrape.  sample: a page's text, for the mapper.  file: raw bytes.
Role = Literal["page", "listing", "detail", "sample", "file"]
# Why a page was not read, where its status does not tell and something is decided by it.
Cause = Wall | Literal["robots.txt", "certificate", "no browser"]


class JobContext(Struct, frozen=True):
    """All that is needed to carry out the requests of a run. References to secrets are not yet filled in."""

    origin: Origin
    options: Options
    homes: tuple[str, ...]  # the scheme and host of each start URL: the only places that get the job's secrets
    config: str | None = None


class Request(Fetch, frozen=True, omit_defaults=True, kw_only=True):
    """What to fetch, and what for. It is the same from the frontier to the downloader, on this machine or another."""

    role: Role
    id: int = 0  # its place in the frontier, once it has been read from there
    key: str = ""  # with the id: equal for requests that are for one page
    depth: int = 0
    start: bool = False
    paged: bool = False  # reached through the pager
    trail: Trail | None = None  # the listing up to here
    name: str = ""  # of the row that a detail page is for
    redirected: bool = False
    trusted: bool = False  # may go to a private address: the local user typed it, or a private site led to it
    render: bool = False  # a sample that is wanted from the browser
    copied: bool = False  # the text of a listing or detail page is wanted too
    room: int | None = None  # how many pages the limit still allows
    max_bytes: int = 0  # a larger limit than the usual one
    etag: str | None = None
    modified: str | None = None

    @classmethod
    def of(cls, fetch: Fetch, role: Role, **details: Any) -> "Request":
        return cls(fetch.url, fetch.method, fetch.body, fetch.headers, fetch.token, role=role, **details)

    @property
    def fetch(self) -> Fetch:
        """The part that the site sees."""
        return Fetch(self.url, self.method, self.body, self.headers, self.token)

    @property
    def lap(self) -> int:
        return self.trail.lap if self.trail else 0

    def turned_to(self, fetch: Fetch, outcome: "Outcome", trail: Trail | None = None) -> "Request":
        """For another page of this listing. `outcome` is this request's."""
        return Request.of(fetch, "listing", depth=self.depth, paged=True, trusted=outcome.private, trail=trail)

    def to(self, url: str) -> "Request":
        """As a plain GET of another address."""
        return replace(self, url=url, method="GET", body="", headers=())


class PageCopy(Struct, omit_defaults=True):
    url: str
    text: str
    request: Fetch
    json_calls: list["PageCopy"] = []
    headers: dict[str, str] = {}


class Reading(Struct, omit_defaults=True):
    items: list[str] = []  # as JSON: the rows of a listing, or the cells of a detail page
    record: bytes = b""  # a crawled page as JSON. It is large, so it stays in UTF-8 all the way to the database
    links: list[str] = []
    digest: str = ""  # equal for pages with the same content
    is_index: bool = False  # of a crawl's start page: a sitemap whose pages take more than this reading to find
    length: int = 0  # of a crawled page's content
    canonical: str | None = None  # of a crawled page: the address that it gives as its own
    detail_urls: list[str | None] = []
    names: list[str] = []  # of the rows, if they have detail pages
    tokens: list[str] = []  # with its cells, each row's identity; empty for a listing of one page
    linked: bool = False  # the tokens are the rows' own links or ids
    shows: tuple[str, bool] | None = None  # a heading that is not the row's name, and whether the page has that at all
    next: Fetch | None = None
    orders: list[str] = []  # of a counted listing's first page: the same rows, sorted in other ways
    last_page: int | None = None  # by the site's own count
    profile: Profile | None = None
    shell: bool = False  # scripts would have filled the page, but it was not rendered
    cut_short: bool = False  # the page limit ended "load more" or scrolling
    loads: int = 0  # further pages that "load more" or scrolling brought
    unfinished: str | None = None  # why the rest of the list could not be loaded
    children: str = ""  # of a detail page: its ChildPage, as JSON
    sample: PageCopy | None = None
    body: bytes = b""


class Outcome(Struct, omit_defaults=True):
    url: str
    status: int = 0  # 0: nothing answered
    content_type: str = ""
    reading: Reading | None = None
    error: str | None = None
    cause: Cause | None = None
    lost: bool = False  # the page may well be there, but we did not get it. A 404 is an error, but not lost.
    retry: bool = False
    retry_after: float | None = None
    location: str | None = None
    skipped: str | None = None  # why it was not fetched; empty if the run already has it
    private: bool = False  # a private address answered
    rendered: bool = False
    seconds: float = 0
    held_bytes: int = 0  # of a response that is kept for spider middlewares
    etag: str | None = None
    modified: str | None = None


Answered = tuple[Request, Outcome]
Send = Callable[[Request], Awaitable[Outcome]]
