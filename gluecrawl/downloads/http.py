"""The download handler for plain HTTP: guarded, bounded, and sparing with files that will not be read."""

import asyncio
import socket
from contextlib import suppress
from functools import lru_cache
from typing import cast
from weakref import WeakKeyDictionary

import aiohttp
from scrapy import Request
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Headers, Response
from yarl import URL

from gluecrawl.crawling.reading import PDF, is_readable
from gluecrawl.crawling.visitor import home_of
from gluecrawl.downloads import network
from gluecrawl.downloads.access import Access
from gluecrawl.downloads.connector import PeerResponse, new_connector
from gluecrawl.downloads.failures import DownloadFailure, too_large

UNTYPED = ("", "application/octet-stream", "binary/octet-stream")
SNIFF_BYTES = 512
is_private = lru_cache(1024)(network.is_private)
access_ended = object()  # a signal, with `access`: a process that serves many runs has finished with that one


class Jar(aiohttp.CookieJar):
    def __init__(self) -> None:
        super().__init__(unsafe=True, quote_cookie=False)


# Scrapy makes a handler for each scheme, and a cookie that is set over http also goes over https.
jars: WeakKeyDictionary[Access, Jar] = WeakKeyDictionary()


class HttpHandler(BaseDownloadHandler):
    """Reads these meta keys: access, trusted, download_timeout and whole (read the body whatever its type).

    Sets private: whether a private address answered.
    """

    lazy = True

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._max_bytes = crawler.settings.getint("DOWNLOAD_MAXSIZE")
        self._sessions: dict[tuple[Access, bool], aiohttp.ClientSession] = {}
        crawler.signals.connect(self._release, access_ended)

    async def download_request(self, request: Request) -> Response:
        meta = request.meta
        seconds = meta["download_timeout"]
        try:
            async with asyncio.timeout(seconds):
                return await self._download(request, meta["access"], meta["trusted"])
        except TimeoutError:
            raise DownloadFailure(f"no whole answer within {seconds:g} seconds", retry=True) from None
        except (aiohttp.ClientError, OSError, ValueError) as error:
            raise _failure(error) from None

    async def close(self) -> None:
        while self._sessions:
            await self._sessions.popitem()[1].close()

    async def _release(self, access: Access) -> None:
        for guarded in (False, True):
            if session := self._sessions.pop((access, guarded), None):
                await session.close()

    async def _download(self, request: Request, access: Access, trusted: bool) -> Response:
        url = URL(request.url, encoded=True)
        proxy = request.meta.get("proxy") or access.proxy_for(home_of(request.url))
        if proxy:
            request.meta["private"] = await check_behind_proxy(url.host or "", trusted)
        async with self._session(access, guarded=not (trusted or proxy)).request(
            request.method,
            url,
            data=request.body or None,
            headers=[(name.decode(), value.decode()) for name, values in request.headers.items() for value in values],
            allow_redirects=False,
            proxy=proxy,
            ssl=access.tls if proxy or url.scheme == "https" else True,  # plain http need not load certificates
        ) as answer:
            if not proxy:
                peer = cast(PeerResponse, answer).peer
                request.meta["private"] = trusted and bool(peer) and is_private(peer)
            headers = Headers(answer.raw_headers)
            body = await self._body(answer, headers, request.meta["whole"]) if answer.status < 300 else b""
            response = Response(request.url, answer.status, body=body, request=request)
            response.headers = headers  # the constructor would copy them
            return response

    async def _body(self, answer: aiohttp.ClientResponse, headers: Headers, whole: bool) -> bytes:
        body = b""
        content_type = answer.headers.get("Content-Type", "").partition(";")[0].strip().lower()
        if not whole and content_type in UNTYPED:
            while len(body) < SNIFF_BYTES and (chunk := await answer.content.read(SNIFF_BYTES)):
                body += chunk
            headers["Content-Type"] = content_type = _sniff(body, content_type)
        if not (whole or is_readable(content_type)):
            return b""
        if (answer.content_length or 0) > self._max_bytes:
            raise too_large(self._max_bytes)
        chunks, size = [body], len(body)
        while chunk := await answer.content.readany():  # decompressed, a bounded piece at a time
            chunks.append(chunk)
            size += len(chunk)
            if size > self._max_bytes:
                raise too_large(self._max_bytes)
        return b"".join(chunks)

    def _session(self, access: Access, guarded: bool) -> aiohttp.ClientSession:
        """Guarded requests have their own connections, so they never reuse one that a trusted request opened."""
        if (access, guarded) not in self._sessions:
            self._sessions[access, guarded] = aiohttp.ClientSession(
                connector=new_connector(guarded),
                cookie_jar=jars.setdefault(access, Jar()),
                timeout=aiohttp.ClientTimeout(),
                response_class=PeerResponse,
                max_line_size=65536,
                max_field_size=65536,
            )
        return self._sessions[access, guarded]


async def check_behind_proxy(host: str, trusted: bool) -> bool:
    """Whether the host is private. The proxy does the connecting, and may know names that we do not."""
    with suppress(socket.gaierror):
        addresses = await network.resolve(host)
        if not trusted:
            network.check(host, addresses)
        return trusted and all(map(is_private, addresses))
    return False


def _sniff(start: bytes, declared: str) -> str:
    if start.startswith(b"%PDF-"):
        return PDF
    if declared or b"\0" in start:
        return "application/octet-stream"
    return "text/html" if b"<" in start else "text/plain"


def _failure(error: Exception) -> DownloadFailure:
    """In our own words, since aiohttp's may quote a proxy's password."""
    cause = getattr(error, "os_error", error)
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        reason = getattr(error.certificate_error, "verify_message", "")
        return DownloadFailure(f"its TLS certificate cannot be verified ({reason})", cause="certificate")
    if isinstance(cause, network.PrivateAddressError):
        return DownloadFailure(str(cause), lost=False)
    if isinstance(error, aiohttp.ClientSSLError):
        return DownloadFailure("the TLS handshake failed; the site may only speak http")
    if isinstance(error, aiohttp.ClientHttpProxyError):
        return DownloadFailure(f"the proxy answered HTTP {error.status}", retry=error.status >= 500)
    if isinstance(error, aiohttp.ClientProxyConnectionError):
        return DownloadFailure("the proxy cannot be reached", retry=True)
    if isinstance(cause, socket.gaierror):
        return DownloadFailure("its host name cannot be resolved", retry=cause.errno == socket.EAI_AGAIN)
    if isinstance(error, aiohttp.ClientConnectorError):
        refused = isinstance(cause, ConnectionRefusedError)
        return DownloadFailure("the connection was refused" if refused else "its host cannot be reached", retry=True)
    if isinstance(error, ValueError):
        return DownloadFailure("its address or one of the headers cannot be sent")
    if isinstance(error, aiohttp.ClientResponseError | aiohttp.ClientPayloadError):
        return DownloadFailure("the answer was broken or cut short", retry=True)
    return DownloadFailure("the connection was dropped", retry=True)
