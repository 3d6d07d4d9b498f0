"""The download handler for plain HTTP: guarded, bounded, and sparing with files that will not be read."""

import asyncio
import logging
import socket
from collections.abc import Iterable, Sized
from contextlib import suppress
from functools import lru_cache
from http.cookies import Morsel
from time import monotonic
from typing import Any, cast
from urllib.parse import quote_from_bytes
from weakref import WeakKeyDictionary

import aiohttp
import scrapy
from aiohttp._cookie_helpers import preserve_morsel_with_coded_value
from scrapy import signals
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest, StopDownload
from scrapy.http import Headers, Response
from scrapy.utils.python import global_object_name
from twisted.python.failure import Failure
from yarl import URL

from gluecrawl.crawling.reading import is_readable
from gluecrawl.downloads import network
from gluecrawl.downloads.access import Access
from gluecrawl.downloads.connector import PeerResponse, new_connector
from gluecrawl.downloads.failures import DownloadFailure, too_large
from gluecrawl.downloads.quirks import VerbatimRequest, decoded, encodings_of
from gluecrawl.pages.documents import PDF, WORD
from gluecrawl.pages.urls import home_of, hostname_of, split

UNTYPED = ("", "application/octet-stream", "binary/octet-stream")
SNIFF_BYTES = 512
NO_LIMIT = 2**40  # bytes, for DOWNLOAD_MAXSIZE = 0
logger = logging.getLogger(__name__)
is_private = lru_cache(1024)(network.is_private)
access_ended = object()  # a signal, with `access`: a process that serves many runs has finished with that one


class Jar(aiohttp.CookieJar):
    def __init__(self) -> None:
        super().__init__(unsafe=True, quote_cookie=False)

    def _build_morsel(self, cookie: Morsel[str]) -> Morsel[str]:
        """A value goes back as it came. aiohttp would either add quotes or strip them."""
        return preserve_morsel_with_coded_value(cookie)


# Scrapy makes a handler for each scheme, and a cookie that is set over http also goes over https.
jars: WeakKeyDictionary[Access, Jar] = WeakKeyDictionary()


class HttpHandler(BaseDownloadHandler):
    """Reads Scrapy's meta keys proxy, download_timeout and download_maxsize, and sets download_latency. Ours are:

    access, trusted: as the downloader has them.  whole: read the body whatever its type.
    watched: the user's code sees the response, so it gets its class, its signals and the body of an error.
    max_bytes: a larger limit than the usual one.  error_body: read the body of an error too.
    add_secrets: the headers lack the job's.  private (set here): whether a private address answered.
    """

    lazy = True

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._max_bytes = crawler.settings.getint("DOWNLOAD_MAXSIZE")
        self._warning_bytes = crawler.settings.getint("DOWNLOAD_WARNSIZE") or NO_LIMIT
        self._keeps_cookies = crawler.settings.getbool("COOKIES_ENABLED")
        self._stats = crawler.stats if crawler.settings.getbool("DOWNLOADER_STATS") else None
        self._sessions: dict[tuple[Access, bool], aiohttp.ClientSession] = {}
        crawler.signals.connect(self._release, access_ended)

    async def download_request(self, request: scrapy.Request) -> Response:
        meta = request.meta
        seconds = meta["download_timeout"]
        try:
            async with asyncio.timeout(seconds):
                return await self._download(request, meta["access"], meta["trusted"])
        except (aiohttp.ClientError, OSError, ValueError) as error:
            self._count(("exception_count", 1), (f"exception_type_count/{global_object_name(type(error))}", 1))
            raise _failure(error, seconds, hostname_of(request.url)) from None

    async def close(self) -> None:
        while self._sessions:
            await self._sessions.popitem()[1].close()

    async def _release(self, access: Access) -> None:
        for guarded in (False, True):
            if session := self._sessions.pop((access, guarded), None):
                await session.close()

    async def _download(self, request: scrapy.Request, access: Access, trusted: bool) -> Response:
        meta, url = request.meta, URL(request.url, encoded=True)
        proxy = meta["proxy"] if "proxy" in meta else access.proxy_for(home_of(request.url))
        if proxy:
            proxy = proxy if "://" in proxy else f"http://{proxy}"
            meta["private"] = await check_behind_proxy(hostname_of(request.url), trusted)
        headers = [(name.decode(), value.decode()) for name, values in dict.items(request.headers) for value in values]
        if meta.get("add_secrets"):
            headers += [pair for pair in access.secret_headers(request.url).items() if pair[0] not in request.headers]
        # Over plain http the proxy gets the request's own headers. In any other case the site would.
        for_proxy = [pair for pair in headers if pair[0] == "Proxy-Authorization"]
        if for_proxy and not (proxy and url.scheme == "http"):
            headers = [pair for pair in headers if pair not in for_proxy]
        session = self._session(access, guarded=not (trusted or proxy))
        if request.cookies:
            jars[access].update_cookies_from_headers(_as_set_cookies(request.cookies), url)
        sent = len(request.url) + len(request.body) + _length(headers)
        self._count(("request_count", 1), (f"request_method_count/{request.method}", 1), ("request_bytes", sent))
        started = monotonic()
        async with session.request(
            request.method,
            url,
            data=request.body or None,
            headers=headers,
            allow_redirects=False,
            proxy=proxy,
            proxy_headers=for_proxy if proxy and for_proxy else None,
            ssl=access.tls,
        ) as answer:
            meta["download_latency"] = monotonic() - started
            if not proxy:
                peer = cast(PeerResponse, answer).peer
                meta["private"] = trusted and bool(peer) and is_private(peer)
            response = await self._response(request, answer)
        got = len(response.body) + _length(answer.raw_headers)
        self._count(("response_count", 1), (f"response_status_count/{answer.status}", 1), ("response_bytes", got))
        return response

    async def _response(self, request: scrapy.Request, answer: aiohttp.ClientResponse) -> Response:
        headers = as_headers(answer.raw_headers)
        if not request.meta.get("watched"):
            body = (
                await self._body(request, answer, headers)
                if answer.status < 300 or "error_body" in request.meta
                else b""
            )
            response = Response(request.url, answer.status, body=body, request=request)
            response.headers = headers  # the constructor would copy them
            return response
        from scrapy.responsetypes import responsetypes

        headers.pop("Content-Encoding", None)  # it has been undone
        self._signal(signals.headers_received, request, headers=headers, body_length=answer.content_length)
        body = await self._body(request, answer, headers)
        kind = responsetypes.from_args(headers=headers, url=request.url, body=body)
        return kind(request.url, status=answer.status, headers=headers, body=body, request=request)

    async def _body(self, request: scrapy.Request, answer: aiohttp.ClientResponse, headers: Headers) -> bytes:
        meta, body = request.meta, b""
        whole, most = meta["whole"], meta.get("download_maxsize", self._max_bytes) or NO_LIMIT
        most, encodings = (
            max(most, meta.get("max_bytes", 0)),
            encodings_of(answer.headers.get("Content-Encoding", "")),
        )
        content_type = answer.headers.get("Content-Type", "").partition(";")[0].strip().lower()
        if not whole and content_type in UNTYPED and not encodings:
            while len(body) < SNIFF_BYTES and (chunk := await answer.content.read(SNIFF_BYTES)):
                body += chunk
            headers["Content-Type"] = content_type = _sniff(body, content_type, request.url)
        if not (whole or is_readable(content_type) or (encodings and content_type in UNTYPED)):
            return b""
        if (answer.content_length or 0) > most:
            raise too_large(most)
        chunks: list[bytes] = []
        size = 0
        while chunk := body or await answer.content.readany():
            chunks.append(chunk)
            body, size = b"", size + len(chunk)
            if size > most:
                raise too_large(most)
            if meta.get("watched"):
                self._signal(signals.bytes_received, request, data=chunk)
        if size > self._warning_bytes:
            logger.warning("%s is %d bytes, which is over DOWNLOAD_WARNSIZE", request.url, size)
        body = decoded(b"".join(chunks), encodings, most) if encodings else b"".join(chunks)
        if not whole and content_type in UNTYPED:
            headers["Content-Type"] = _sniff(body[:SNIFF_BYTES], content_type, request.url)
        return body

    def _signal(self, signal: object, request: scrapy.Request, **arguments: Any) -> None:
        """Half a page would give half its rows, so a download that is stopped is one that was dropped."""
        answers = self.crawler.signals.send_catch_log(signal, request=request, spider=self.crawler.spider, **arguments)
        if any(isinstance(answer, Failure) and isinstance(answer.value, StopDownload) for _, answer in answers):
            raise IgnoreRequest("Its download was stopped")

    def _count(self, *amounts: tuple[str, int]) -> None:
        """Here rather than in Scrapy's middleware, so that requests that skip the middlewares count too."""
        if self._stats:
            for name, amount in amounts:
                self._stats.inc_value(f"downloader/{name}", amount)

    def _session(self, access: Access, guarded: bool) -> aiohttp.ClientSession:
        """Guarded requests have their own connections, so they never reuse one that a trusted request opened."""
        if (access, guarded) not in self._sessions:
            jar = jars.setdefault(access, Jar())
            self._sessions[access, guarded] = aiohttp.ClientSession(
                connector=new_connector(guarded),
                cookie_jar=jar if self._keeps_cookies else aiohttp.DummyCookieJar(),
                timeout=aiohttp.ClientTimeout(),
                auto_decompress=False,
                request_class=VerbatimRequest,
                response_class=PeerResponse,
                max_line_size=65536,
                max_field_size=65536,
                max_headers=10_000,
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


def as_headers(pairs: Iterable[tuple[bytes, bytes]]) -> Headers:
    """As `Headers(pairs)`, in a third of the time: that one takes any type, and makes six calls for each pair."""
    headers, spellings = Headers(), dict[bytes, bytes]()
    for name, value in pairs:
        dict.setdefault(headers, spellings.setdefault(name.lower(), name), []).append(value)
    return headers


def header_texts(response: Response) -> dict[str, str]:
    return {
        name.decode().lower(): _text(b",".join(values) if name == b"Link" else values[-1])
        for name, values in dict.items(response.headers)
    }


def _text(value: bytes) -> str:
    """Bytes that are not UTF-8 are mostly in an address, which browsers send back as it came."""
    try:
        return value.decode()
    except UnicodeDecodeError:
        return quote_from_bytes(value, safe=bytes(range(32, 127)))


def _length(headers: Iterable[tuple[Sized, Sized]]) -> int:
    return sum([len(name) + len(value) + 4 for name, value in headers])


def _as_set_cookies(cookies: Any) -> list[str]:
    """The cookies of a scrapy.Request, which are a dict or a list of them."""
    if isinstance(cookies, dict):
        cookies = [{"name": name, "value": value} for name, value in cookies.items()]
    lines = []
    for cookie in cookies:
        parts = {key: part.decode() if isinstance(part, bytes) else part for key, part in cookie.items()}
        domain = f"; Domain={parts['domain']}" if parts.get("domain") else ""
        secure = "; Secure" if parts.get("secure") else ""
        lines.append(f"{parts['name']}={parts['value']}; Path={parts.get('path') or '/'}{domain}{secure}")
    return lines


def _sniff(start: bytes, declared: str, url: str) -> str:
    if start.startswith(b"%PDF-"):
        return PDF
    if start.startswith(b"PK") and split(url)[1].lower().endswith(".docx"):
        return WORD
    if b"\0" not in start and split(url)[1].lower().endswith((".md", ".markdown")):  # few servers know the type
        return "text/markdown"
    if declared or b"\0" in start:
        return "application/octet-stream"
    return "text/html" if b"<" in start else "text/plain"


def _failure(error: Exception, seconds: float, host: str) -> DownloadFailure:
    """In our own words, since aiohttp's may quote a proxy's password."""
    if isinstance(error, DownloadFailure):
        return error
    if isinstance(error, TimeoutError):
        return DownloadFailure(f"no whole answer within {seconds:g} seconds", retry=True)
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
        whose = "its host" if getattr(error, "host", host) == host else "the proxy's"
        return DownloadFailure(f"{whose} name cannot be resolved", retry=cause.errno == socket.EAI_AGAIN)
    if isinstance(error, aiohttp.ClientConnectorError):
        refused = isinstance(cause, ConnectionRefusedError)
        return DownloadFailure("the connection was refused" if refused else "its host cannot be reached", retry=True)
    if isinstance(error, ValueError):
        return DownloadFailure("its address or one of the headers cannot be sent")
    if isinstance(error, aiohttp.ClientResponseError | aiohttp.ClientPayloadError):
        return DownloadFailure("the answer was broken or cut short", retry=True)
    return DownloadFailure("the connection was dropped", retry=True)
