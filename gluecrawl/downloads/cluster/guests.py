"""The runs that a worker is serving. Each has its own sender, and so its own secrets, connections and cookies."""

import asyncio
import logging
import socket
from typing import Any

from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey
from scrapy.crawler import Crawler

from gluecrawl.crawling.tasks import Brief, Outcome
from gluecrawl.downloads import http
from gluecrawl.downloads.cluster.cookies import ReportingJar
from gluecrawl.downloads.cluster.link import BEAT, Link, RedisError, run_key
from gluecrawl.downloads.cluster.messages import Parcel, Reply, Seal
from gluecrawl.downloads.sender import Sender
from gluecrawl.errors import GluecrawlError
from gluecrawl.jobs.orders import failure

logger = logging.getLogger(__name__)


class RunGoneError(Exception):
    """The run is not connected, or Redis has forgotten it. If it lives, it will post its tasks again."""


class Guest:
    def __init__(self, crawler: Crawler, link: Link, run: str, private_key: X25519PrivateKey) -> None:
        self._crawler, self._link, self._key, self._private_key = crawler, link, run_key(run), private_key
        self.gone = False
        self._turn = asyncio.Lock()
        self._seal: Seal | None = None
        self._sender: Sender | None = None
        self._brief_number = -1
        self._jar = ReportingJar()

    async def serve(self, sealed: bytes, given_up: str | None) -> bytes:
        """A parcel's reply. With `given_up`, that is the page's error, and it is not fetched."""
        async with self._turn:
            seal = self._seal = self._seal or await self._get_key()
        parcel = seal.open(sealed, Parcel)
        try:
            async with self._turn:
                sender = await self._sender_for(parcel, seal)
            self._jar.catch_up(parcel.cookies)
            lost = Outcome(parcel.task.fetch.url, error=given_up, lost=True)
            outcome = lost if given_up else await sender.send(parcel.task)
            return seal.close(Reply(parcel.number, outcome, self._jar.take_news()))
        except (RunGoneError, RedisError):
            raise
        except Exception as error:
            if not isinstance(error, GluecrawlError):
                logger.exception("Serving %s failed", parcel.task.fetch.url)
            return seal.close(Reply(parcel.number, f"On the worker {socket.gethostname()}: {failure(error).error}"))

    async def close(self) -> None:
        if self._sender:
            await self._sender.close()
            await self._crawler.signals.send_catch_log_async(http.access_ended, access=self._sender.access)

    async def _get_key(self) -> Seal:
        """A run hands its key to a new worker at its next beat."""
        self.gone = self.gone or self._key not in await self._link.present()
        if self.gone:
            raise RunGoneError
        while not (handed := await self._field(self._private_key.public_key().public_bytes_raw().hex())):
            await asyncio.sleep(BEAT / 5)
        return Seal.from_run(handed, self._private_key)

    async def _sender_for(self, parcel: Parcel, seal: Seal) -> Sender:
        if self._sender and parcel.brief <= self._brief_number:
            return self._sender
        if not (sealed := await self._field(str(parcel.brief))):
            raise RunGoneError
        brief = seal.open(sealed, Brief)
        if self._sender:
            self._sender.use(brief)
        else:
            self._sender = Sender(self._crawler, brief)
            http.jars[self._sender.access] = self._jar
        self._brief_number = parcel.brief
        return self._sender

    async def _field(self, name: str) -> Any:
        return await self._link.redis.hget(self._key, name)
