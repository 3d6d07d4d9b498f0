"""The runs that a worker is serving. Each has its own downloader, and so its own secrets, connections and cookies."""

import asyncio
import logging
import socket
from typing import Any

from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey
from scrapy.crawler import Crawler

from gluecrawl.crawling.request import JobContext, Outcome
from gluecrawl.downloads import http
from gluecrawl.downloads.cluster.cookies import ReportingJar
from gluecrawl.downloads.cluster.link import BEAT, Link, RedisError, run_key
from gluecrawl.downloads.cluster.messages import Message, Reply, Seal
from gluecrawl.downloads.downloader import LocalDownloader
from gluecrawl.errors import GluecrawlError
from gluecrawl.jobs.spec import failure

logger = logging.getLogger(__name__)


class RunGoneError(Exception):
    """The run is not connected, or Redis has forgotten it. If it lives, it will post its requests again."""


class RemoteRun:
    def __init__(self, crawler: Crawler, link: Link, run: str, private_key: X25519PrivateKey) -> None:
        self._crawler, self._link, self._key, self._private_key = crawler, link, run_key(run), private_key
        self.gone = False
        self._turn = asyncio.Lock()
        self._seal: Seal | None = None
        self._downloader: LocalDownloader | None = None
        self._context_number = -1
        self._jar = ReportingJar()

    async def serve(self, sealed: bytes, given_up: str | None) -> bytes:
        """A message's reply. With `given_up`, that is the page's error, and it is not fetched."""
        async with self._turn:
            seal = self._seal = self._seal or await self._get_key()
        message = seal.open(sealed, Message)
        try:
            async with self._turn:
                downloader = await self._downloader_for(message, seal)
            self._jar.catch_up(message.cookies)
            lost = Outcome(message.request.url, error=given_up, lost=True)
            outcome = lost if given_up else await downloader.send(message.request)
            return seal.close(Reply(message.number, outcome, self._jar.take_news()))
        except (RunGoneError, RedisError):
            raise
        except Exception as error:
            if not isinstance(error, GluecrawlError):
                logger.exception("Serving %s failed", message.request.url)
            return seal.close(Reply(message.number, f"On the worker {socket.gethostname()}: {failure(error).error}"))

    async def close(self) -> None:
        if self._downloader:
            await self._downloader.close()
            await self._crawler.signals.send_catch_log_async(http.access_ended, access=self._downloader.access)

    async def _get_key(self) -> Seal:
        """A run hands its key to a new worker at its next beat."""
        self.gone = self.gone or self._key not in await self._link.present()
        if self.gone:
            raise RunGoneError
        while not (handed := await self._field(self._private_key.public_key().public_bytes_raw().hex())):
            await asyncio.sleep(BEAT / 5)
        return Seal.from_run(handed, self._private_key)

    async def _downloader_for(self, message: Message, seal: Seal) -> LocalDownloader:
        if self._downloader and message.context <= self._context_number:
            return self._downloader
        if not (sealed := await self._field(str(message.context))):
            raise RunGoneError
        context = seal.open(sealed, JobContext)
        if self._downloader:
            self._downloader.use(context)
        else:
            self._downloader = LocalDownloader(self._crawler, context)
            http.jars[self._downloader.access] = self._jar
        self._context_number = message.context
        return self._downloader

    async def _field(self, name: str) -> Any:
        return await self._link.redis.hget(self._key, name)
