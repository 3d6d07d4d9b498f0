"""The job's site as the mapper sees it: blocking calls from the mapper's thread, under the run's own rules."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from threading import Thread
from typing import TypeVar

from msgspec.structs import replace

from gluecrawl.crawling import searches
from gluecrawl.crawling.progress import Unread
from gluecrawl.crawling.reading import page_of
from gluecrawl.crawling.request import Outcome, Request
from gluecrawl.crawling.session import Session
from gluecrawl.errors import MappingError, StartPageError
from gluecrawl.jobs.scope import Scope
from gluecrawl.mapper.model.client import named_model
from gluecrawl.mapper.tallies import spread
from gluecrawl.pages.fetch import Fetch
from gluecrawl.pages.page import Page
from gluecrawl.pages.urls import host_of

STARTS_TO_TRY = 5
Answer = TypeVar("Answer")


class LiveSite:
    start: Page
    other_starts: Sequence[str]

    def __init__(self, session: Session) -> None:
        self.session = session
        self.model = named_model(session.options.model)
        # What a search found is on its own pages, and not behind the links to the rest of the site.
        self.max_depth = 0 if session.options.inputs else session.options.max_depth
        self._scope = Scope(session.options, map(host_of, session.job.target.urls))
        self._loop = asyncio.get_running_loop()
        self._trusted = session.job.origin == "local"

    @property
    def can_render(self) -> bool:
        return self.session.options.mode != "http" and self.session.downloader.can_render()

    def in_scope(self, url: str) -> bool:
        return self._scope.allows(url)

    def get(self, fetches: Sequence[Fetch], *, render: bool = False) -> list[Page | None]:
        return [_page(outcome) for outcome in self.outcomes([Request.of(f, "sample", render=render) for f in fetches])]

    def outcomes(self, requests: Sequence[Request]) -> list[Outcome]:
        async def visit_all() -> list[Outcome]:
            return await asyncio.gather(*map(self._visit, requests))

        return asyncio.run_coroutine_threadsafe(visit_all(), self._loop).result()

    async def work(self, function: Callable[[], Answer]) -> Answer:
        """Read a start page, then call the function in a thread, and record the tokens that it uses."""
        await self._open()
        try:
            return await asyncio.wrap_future(_in_daemon_thread(function))
        except MappingError:
            await self._check_rendering()
            raise
        finally:
            self._record_usage()

    async def _check_rendering(self) -> None:
        """If a shell could not be rendered, that is why it could not be mapped."""
        if self.start.needs_browser and self.session.options.mode != "http":
            outcome = await self._visit(Request.of(self.start.request, "sample", start=True, render=True))
            if outcome.lost:
                unread = Unread()
                unread.add(outcome)
                raise StartPageError(unread.explain()) from None

    async def _open(self) -> None:
        urls, unread = self.session.job.target.urls, Unread()
        if self.session.options.inputs:
            urls = await self._with_results(urls)
        for index, url in enumerate(urls[:STARTS_TO_TRY]):
            outcome = await self._visit_start(url)
            if (page := _page(outcome)) and not page.wall:
                self.start, self.other_starts = page, urls[index + 1 :]
                self._scope.hosts.add(host_of(page.url))
                self._trusted = outcome.private
                return
            walled = replace(outcome, error=f"it is {page.wall}", cause=page.wall) if page else None
            unread.add(walled or replace(outcome, url=url))
        raise StartPageError(unread.explain())

    async def _with_results(self, urls: tuple[str, ...]) -> tuple[str, ...]:
        sampled = list(dict.fromkeys([*urls[:STARTS_TO_TRY], *spread(list(urls), searches.SAMPLED)]))
        outcomes = await asyncio.gather(*map(self._visit_start, sampled))
        pages = {page: url for url, page in zip(sampled, map(_page, outcomes), strict=True) if page and not page.wall}
        fullest = [pages[page] for page in searches.fullest_first(pages, self.session.options.example)]
        # A URL with no other beside it could be replaced by its JSON endpoint, which later inputs cannot fill.
        return (*fullest, *fullest[: len(fullest) == 1]) or urls

    async def _visit_start(self, url: str) -> Outcome:
        return await self._visit(Request(url, role="sample", start=True))

    async def _visit(self, request: Request) -> Outcome:
        typed = request.url in self.session.job.target.urls
        if not typed and self._scope.excludes(request.url):
            return Outcome(request.url, skipped="excluded")
        # Choosing among several start pages, and mapping one, ask for the same pages.
        kept = self.session.samples.get(request.fetch) if typed and self.session.phase == "Mapping" else None
        if kept and request.role == "sample" and not (request.render or kept.rendered):
            return kept
        trusted = self.session.job.origin == "local" if typed else self._trusted
        request = replace(request, trusted=trusted)
        outcome = await self.session.fetcher.fetch(request, lambda url: typed or not self._scope.excludes(url))
        if request.role == "sample" and not request.token:  # its next address may hold the token itself
            self.session.samples[request.fetch] = outcome
        return outcome

    def _record_usage(self) -> None:
        db, session = self.session.db, self.session
        owners = [("jobs", session.job.id), *([("runs", session.run.id)] if session.run else [])]
        tokens = (self.model.input_tokens, self.model.output_tokens) if self.model else (0, 0)
        for table, id in owners if any(tokens) else []:
            db.execute(
                f"UPDATE {table} SET input_tokens = input_tokens + ?, output_tokens = output_tokens + ? WHERE id = ?",
                (*tokens, id),
            )


def _in_daemon_thread(function: Callable[[], Answer]) -> Future[Answer]:
    """An executor's thread would keep an interrupted process alive, waiting for a page that never comes."""
    future: Future[Answer] = Future()

    def call() -> None:
        try:
            future.set_result(function())
        except Exception as error:
            future.set_exception(error)

    future.set_running_or_notify_cancel()
    Thread(target=call, daemon=True).start()
    return future


def _page(outcome: Outcome) -> Page | None:
    return page_of(outcome.reading.sample, outcome.rendered) if outcome.reading and outcome.reading.sample else None
