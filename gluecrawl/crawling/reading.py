"""From an answer's body to rows or a page, plus new requests: a pure function of the answer and the context."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any

import msgspec
from w3lib.encoding import html_to_unicode

from gluecrawl.crawling.barriers import is_sent_to_log_in, lose, wall_of
from gluecrawl.crawling.digests import content_digest, digest
from gluecrawl.crawling.request import JobContext, Outcome, PageCopy, Reading, Request
from gluecrawl.jobs.options import Options
from gluecrawl.pages.documents import PDF, WORD, pdf_text, text_links, word_html
from gluecrawl.pages.page import Page, kept_headers
from gluecrawl.pages.sitemap import read_sitemap
from gluecrawl.pages.urls import absolute_url, split
from gluecrawl.pages.walls import LOGIN_WALL

if TYPE_CHECKING:
    from gluecrawl.extract.config import Config

METADATA = ("title", "description", "language")
TEXT_TYPES = ("text/plain", "text/markdown", "text/x-markdown")
TEXTUAL = re.compile(r"text/|application/(.*\+)?(json|xml|javascript|yaml|toml|(x-)?ndjson|jsonl|csv)$")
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

    @cached_property
    def _row_readers(self) -> "dict[str, Callable[[Config, Request, Outcome, Page], None]]":
        from gluecrawl.crawling.row_reading import read_detail, read_listing  # a crawl starts sooner without them

        return {"listing": read_listing, "detail": read_detail}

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
            lose(outcome, f"it redirects to {LOGIN_WALL}, {page.url.partition('?')[0]}", LOGIN_WALL)
        elif request.role == "sample":
            outcome.reading = Reading(sample=sample_of(page))
        elif request.role in ("listing", "detail"):
            self._row_readers[request.role](self.config, request, outcome, page)
            if request.copied and outcome.reading:
                outcome.reading.sample = sample_of(page)
        elif wall := wall_of(request, page):
            lose(outcome, f"it is {wall}", wall)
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


def sample_of(page: Page) -> PageCopy:
    return PageCopy(
        page.url, page.html, page.request, [sample_of(call) for call in page.json_calls], dict(page.headers)
    )


def page_of(sample: PageCopy, rendered: bool = False) -> Page:
    calls = [page_of(call) for call in sample.json_calls]
    return Page(
        sample.url, sample.text, request=sample.request, rendered=rendered, json_calls=calls, headers=sample.headers
    )
