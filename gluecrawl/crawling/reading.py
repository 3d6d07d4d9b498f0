"""From an answer's body to rows or a page, plus new requests: a pure function of the answer and the context."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from hashlib import blake2b
from math import ceil
from typing import TYPE_CHECKING, Any

import msgspec
from w3lib.encoding import html_to_unicode

from gluecrawl import health
from gluecrawl.crawling.request import JobContext, Outcome, PageCopy, Reading, Request
from gluecrawl.health import identity
from gluecrawl.jobs.options import Options
from gluecrawl.pages.documents import PDF, WORD, pdf_text, text_links, word_html
from gluecrawl.pages.page import Page, kept_headers
from gluecrawl.pages.sitemap import read_sitemap
from gluecrawl.pages.urls import absolute_url, split
from gluecrawl.pages.walls import LOGIN_WALL, Wall, is_login_address

if TYPE_CHECKING:
    from gluecrawl.extract.config import Config

METADATA = ("title", "description", "language")
TEXT_TYPES = ("text/plain", "text/markdown", "text/x-markdown")
TEXTUAL = re.compile(r"text/|application/(.*\+)?(json|xml|javascript|yaml|toml|(x-)?ndjson|jsonl|csv)$")
LINK_QUERY = re.compile(r"\?[^)\s]*\)")
IMAGE = re.compile(r"!\[[^\]]{0,500}\]\([^)\s]*")
RETURN_PARAMETER = re.compile(
    r"[?&]\w*(?:next|return|redirect|back|continue|destination|came_from)\w*=(?:/|%2F|http)", re.I
)
encode = msgspec.json.Encoder().encode


def is_readable(content_type: str) -> bool:
    return content_type in (PDF, WORD) or bool(TEXTUAL.match(content_type))


class PageReader:
    def __init__(self, context: JobContext) -> None:
        self.context = context
        self.options = context.options

    @cached_property
    def config(self) -> "Config":
        from gluecrawl.extract.config import load_config

        return load_config(self.context.config or "")

    def renders(self, request: Request) -> bool:
        """Whether the request goes to the browser without trying plain HTTP first."""
        if request.role == "file" or request.method != "GET" or self.options.mode == "http":
            return False
        if request.role == "listing" and self.config.endpoint:
            return False
        by_config = request.role == "listing" and self.config.needs_browser
        return self.options.mode == "browser" or request.render or by_config or "#" in request.url

    def read_body(self, request: Request, outcome: Outcome, headers: dict[str, str], body: bytes) -> None:
        """Fill in the outcome's reading, where the page sends its visitor on to, or its error."""
        if request.role == "file":
            outcome.reading = Reading(body=body)
        elif request.role == "page" and "html" not in outcome.content_type:
            self._read_document(request, outcome, headers, body)
        elif outcome.content_type in (PDF, WORD) or not is_readable(outcome.content_type):
            outcome.error = f"it is a file ({outcome.content_type}), not a web page"
        else:
            _, text = html_to_unicode(headers.get("content-type"), body)
            page = Page(outcome.url, text, request=request.fetch, headers=kept_headers(headers))
            if "html" in outcome.content_type and (location := page.refreshes_to):
                outcome.status, outcome.location = 301, location
            else:
                self.read_page(request, outcome, page)

    def read_page(self, request: Request, outcome: Outcome, page: Page) -> None:
        if request.redirected and (request.start or request.role != "page") and is_sent_to_log_in(page):
            _lose(outcome, f"it redirects to {LOGIN_WALL}, {page.url.partition('?')[0]}", LOGIN_WALL)
        elif request.role == "sample":
            outcome.reading = Reading(sample=sample_of(page))
        elif request.role == "listing":
            self._read_listing(request, outcome, page)
        elif request.role == "detail":
            self._read_detail(request, outcome, page)
        elif wall := _wall(request, page):
            _lose(outcome, f"it is {wall}", wall)
        else:
            self._read_crawled(request, outcome, page)

    def _read_crawled(self, request: Request, outcome: Outcome, page: Page) -> None:
        links, metadata, shell = page.links, {name: getattr(page, name) for name in METADATA}, page.needs_browser
        canonical = page.canonical_url
        if self.options.content == "text":
            content = page.main_text if self.options.main_only else page.text
        else:
            content = page.main_markdown if self.options.main_only else page.take_markdown()
        record = page_record(self.options, request, outcome, content, metadata, links)
        if canonical not in (None, page.url):  # its links to itself must not tell it from its twin
            content = content.replace(f"({page.url}#", f"({canonical}#")
        outcome.reading = Reading(
            record=record,
            links=links,
            digest=content_digest(content),
            length=len(content),
            canonical=canonical,
            shell=shell,
        )

    def _read_document(self, request: Request, outcome: Outcome, headers: dict[str, str], body: bytes) -> None:
        content, links = None, []
        try:
            if outcome.content_type == WORD:
                return self._read_crawled(request, outcome, Page(outcome.url, word_html(body)))
            if outcome.content_type == PDF:
                content = pdf_text(body)
        except ValueError as error:
            outcome.error = str(error)
            return None
        if TEXTUAL.match(outcome.content_type):
            _, content = html_to_unicode(headers.get("content-type"), body)
            links = text_links(content, outcome.url) if outcome.content_type in TEXT_TYPES else []
        is_index = request.start and split(outcome.url)[1].endswith(".xml.gz")
        if request.start and outcome.content_type.endswith("xml"):  # a feed or a sitemap
            with suppress(ValueError):
                sitemap = read_sitemap(body)
                links = list(filter(None, (absolute_url(url, outcome.url) for url in sitemap.pages)))
                is_index = bool(sitemap.sitemaps)
        record = page_record(self.options, request, outcome, content, links=links)
        outcome.reading = Reading(
            record=record, links=links, digest=digest(content) if content else "", is_index=is_index
        )
        return None

    def _read_listing(self, request: Request, outcome: Outcome, page: Page) -> None:
        from gluecrawl.extract.paging.orders import other_orders

        config = self.config
        listing = config.read_listing(page)
        exploring = not request.paged and (config.follow_links or not request.start)
        wall = None if listing.rows else _wall(request, page)
        if reason := f"it is {wall}" if wall else request.paged and health.lost_reason(config, page, listing):
            return _lose(outcome, reason, wall)
        items, claim = [encode(row).decode() for row in listing.rows], listing.claim
        # Rows that do not differ from each other cannot tell one page from another.
        telling = len(set(items)) > max(len(items) // 2, 1)
        is_paged = items and (request.paged or listing.next or page.rendered)
        tokens, linked = identity.row_tokens(config, listing) if is_paged else ([], False)
        outcome.reading = Reading(
            items,
            links=page.links if config.follow_links else [],
            digest=digest("".join(items) + str(listing.detail_urls) + ("" if telling else page.text)) if items else "",
            detail_urls=listing.detail_urls,
            names=identity.row_names(config, listing) if listing.detail_urls else [],
            tokens=tokens,
            linked=linked,
            next=listing.next if items else None,
            orders=other_orders(page) if linked and claim.rows and not request.paged else [],
            last_page=claim.pages or (ceil(claim.rows / len(items)) if claim.rows and items else None),
            profile=None
            if exploring and not items
            else health.observe_listing(config, page, listing, not request.paged),
            shell=not items and not page.rendered and page.needs_browser,
        )
        return None

    def _awaits_scripts(self, page: Page, cells: dict[str, Any]) -> bool:
        """A cell that some sample pages lacked too is no sign of that, if the page has given others."""
        usual = (column.name for column in self.config.columns if column.source == "detail" and column.fill == 1)
        is_lacking = not cells or any(name not in cells for name in usual)
        return self.config.needs_browser or (is_lacking and page.needs_browser)

    def _read_detail(self, request: Request, outcome: Outcome, page: Page) -> None:
        detail = self.config.read_detail(page)
        if not page.needs_browser and (reason := health.detail_lost_reason(self.config, page, detail)):
            return _lose(outcome, reason, page.wall)
        cells = {name: cell for name, cell in detail.cells.items() if cell is not None}
        profile = health.observe_detail(self.config, page, detail, request.name)
        outcome.reading = Reading(
            [encode(cells).decode()],
            profile=profile,
            shows=(identity.heading_of(page), identity.mentions(request.name, page)) if profile.unnamed else None,
            shell=not page.rendered and len(cells) < len(detail.cells) and self._awaits_scripts(page, cells),
        )
        if self.config.children:
            from gluecrawl.extract.children import read_children

            found = read_children(self.config.children, page, is_first=not request.paged)
            outcome.reading.children = encode(found).decode()
            outcome.reading.shell |= not (page.rendered or found.rows) and (
                self.config.needs_browser or page.needs_browser
            )
        return None


def page_record(
    options: Options,
    request: Request,
    outcome: Outcome,
    content: str | None,
    metadata: dict[str, str | None] | None = None,
    links: Sequence[str] = (),
) -> bytes:
    """One page of a crawl, as it is stored and exported."""
    record: dict[str, Any] = {
        "url": outcome.url,
        "depth": request.depth,
        "status": outcome.status,
        "contentType": outcome.content_type or None,
    }
    if options.content != "urls":
        record[options.content] = content
    record["metadata"] = metadata or dict.fromkeys(METADATA)
    record["links"] = links
    if outcome.error:
        record["error"] = outcome.error
    return encode(record)


def _wall(request: Request, page: Page) -> Wall | None:
    """A site's own link to its login page leads to no wall."""
    asked_for = page.wall == LOGIN_WALL and not (request.redirected or request.paged) and is_login_address(page.url)
    return None if asked_for else page.wall


def is_sent_to_log_in(page: Page) -> bool:
    """For a page that a redirect led to. A login page may have a full menu and much to say, unlike a plain wall."""
    returns = RETURN_PARAMETER.search(page.url) is not None
    if page.json is not None or not (returns or is_login_address(page.url)):
        return False
    has_password = page.document.select_one('input[type="password" i]') is not None
    return has_password or (returns and is_login_address(page.url.partition("?")[0]))


def _lose(outcome: Outcome, reason: str, wall: Wall | None) -> None:
    outcome.error, outcome.cause, outcome.lost, outcome.retry = reason, wall, True, wall != LOGIN_WALL


def digest(text: str) -> str:
    return blake2b(text.encode(errors="replace"), digest_size=12).hexdigest()


def content_digest(content: str) -> str:
    """Links often echo the page's own query, so theirs do not count. Those of images do: they are content."""
    if "?" in content:
        content = LINK_QUERY.sub(")", content) + "".join(IMAGE.findall(content))
    return digest(content)


def sample_of(page: Page) -> PageCopy:
    return PageCopy(
        page.url, page.html, page.request, [sample_of(call) for call in page.json_calls], dict(page.headers)
    )


def page_of(sample: PageCopy, rendered: bool = False) -> Page:
    calls = [page_of(call) for call in sample.json_calls]
    return Page(
        sample.url, sample.text, request=sample.request, rendered=rendered, json_calls=calls, headers=sample.headers
    )
