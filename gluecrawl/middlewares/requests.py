"""Gives the requests of the user's own code what the job's requests have: cookies, headers and the network guard."""

from functools import cached_property
from typing import Self, cast

from scrapy import Request
from scrapy.crawler import Crawler

from gluecrawl.crawling.request import JobContext
from gluecrawl.downloads.downloader import LocalDownloader, sending
from gluecrawl.downloads.failures import DownloadFailure
from gluecrawl.jobs.options import Options
from gluecrawl.spiders.gluecrawl import GluecrawlSpider

MOST_TURNS = 30


class JobRequestMiddleware:
    """The first downloader middleware."""

    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_request(self, request: Request) -> None:
        meta, ours = request.meta, sending.get()
        if ours and next(ours.turns) >= MOST_TURNS:
            raise DownloadFailure(f"middlewares have replaced its request {MOST_TURNS} times")
        if "access" in meta and not meta.get("add_secrets"):
            return
        session = cast(GluecrawlSpider, self.crawler.spider).session
        local = session.downloader if session and isinstance(session.downloader, LocalDownloader) else None
        downloader = ours.downloader if ours else local or self._without_job
        if ours:
            meta.update(ours.meta)
        elif "private" in meta:  # it was redirected
            meta["trusted"] = meta["trusted"] and meta["private"]
        else:  # before the run, the user wrote the address. Later it may come from a page
            is_theirs = not session or session.phase == "Starting" or downloader.access.is_home(request.url)
            meta["trusted"] = is_theirs and (not session or session.job.origin == "local")
        meta.update(access=downloader.access, watched=True, add_secrets=True)
        meta.setdefault("whole", True)
        meta.setdefault("download_timeout", downloader.reader.options.timeout)
        for name, value in downloader.headers.items():
            request.headers.setdefault(name, value)

    @cached_property
    def _without_job(self) -> LocalDownloader:
        return LocalDownloader(self.crawler, JobContext("local", Options(), ()))
