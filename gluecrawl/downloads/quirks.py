"""What servers get wrong or write oddly, which curl and browsers read and aiohttp would refuse or misread."""

import codecs
import re
import sys
import zlib
from typing import Any

import brotli
from aiohttp import ClientRequest
from aiohttp.client_proto import ResponseHandler

from gluecrawl.downloads.failures import DownloadFailure, too_large

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

MOST_HEAD_BYTES = 256 * 1024  # as in Chromium
_NAME = rb"[-!#$%&'*+.^_`|~0-9A-Za-z]+"
_CONTROLS = rb"\x00-\x08\x0a-\x1f\x7f"
_HEAD_END = re.compile(rb"\n\r?\n")
_CLEAN_HEAD = re.compile(rb"HTTP/1\.[01] \d{3}[^\n]*\n(?:%b:[^%b]*+\r\n)*+\r\n" % (_NAME, _CONTROLS))
_FRAMING = re.compile(rb"\n(?:content-length|(content-encoding)|transfer-encoding):( *(?:\d+|chunked)\r)?")
_ENCODINGS = ("gzip", "deflate", "br", "zstd")
_PART_STARTS = {"gzip": b"\x1f\x8b", "zstd": b"\x28\xb5\x2f\xfd"}
_MOST_PARTS = 1000  # each takes a copy of the rest
_NO_ENCODING = ("", "identity", "none", "binary", "8bit", "7bit", "text")


class VerbatimRequest(ClientRequest):
    def update_cookies(self, cookies: Any) -> None:
        """The jar's cookies join those of the header, which aiohttp would parse and write anew."""
        if cookies:
            given = filter(None, map(str.strip, self.headers.get("Cookie", "").split(";")))
            kept = [pair for pair in given if pair.partition("=")[0] not in cookies]
            self.headers["Cookie"] = "; ".join([*kept, *(f"{name}={c.coded_value}" for name, c in cookies.items())])


class TolerantProtocol(ResponseHandler):
    """Tidies the head of each answer before aiohttp's parser sees it."""

    _head: bytes | None = None  # what has come of the head, until it is whole

    def set_response_params(self, **parameters: Any) -> None:
        self._head = b""
        super().set_response_params(**parameters)

    def data_received(self, data: bytes) -> None:
        while self._head is not None and data:
            data, searched = self._head + data, max(len(self._head) - 2, 0)
            end = _HEAD_END.search(data, searched)
            if end is None:
                self._head = data if len(data) <= MOST_HEAD_BYTES and b"HTTP/".startswith(data.lstrip()[:5]) else None
                return super().data_received(data) if self._head is None else None
            head, data = tidy_head(data[: end.end()]), data[end.end() :]
            if head[9:10] != b"1" or head[9:12] == b"101":
                self._head = None
                return super().data_received(head + data)
            self._head = b""  # it was only a hint, and the answer follows
            super().data_received(head)
        return super().data_received(data) if self._head is None else None


def tidy_head(head: bytes) -> bytes:
    framing = _FRAMING.findall(head.lower())
    lengths = [plain for is_encoding, plain in framing if not is_encoding]
    if len(lengths) < 2 and all(lengths) and len(framing) - len(lengths) < 2 and _CLEAN_HEAD.fullmatch(head):
        return head
    status, *lines = re.split(rb"\r?\n", re.sub(rb"\r?\n[ \t]+", b" ", head.strip()))
    listed: dict[bytes, list[bytes]] = {b"content-length": [], b"content-encoding": [], b"transfer-encoding": []}
    kept = [status]
    for name, colon, value in (line.partition(b":") for line in lines):
        if (name := name.strip()).lower() in listed:
            listed[name.lower()] += filter(None, map(bytes.strip, value.lower().split(b",")))
        elif colon and re.fullmatch(_NAME, name):
            kept.append(name + b":" + re.sub(b"[%b]" % _CONTROLS, b" ", value))
    lengths, encodings, transfers = listed.values()
    if encodings := encodings + [name for name in transfers if name not in (b"chunked", b"identity")]:
        kept.append(b"Content-Encoding: " + b", ".join(encodings))
    if b"chunked" in transfers:
        kept.append(b"Transfer-Encoding: chunked")
    else:  # lengths that differ are still refused, since either may be the wrong one
        kept += [b"Content-Length: " + length for length in dict.fromkeys(lengths) if length.isdigit()]
    return b"\r\n".join([*kept, b"", b""])


def encodings_of(header: str) -> list[str]:
    """Those of a Content-Encoding, the outermost first. A charset there means none."""
    if not header:
        return []
    names = (name.strip().lower().removeprefix("x-") for name in reversed(header.split(",")))
    return [name for name in names if name not in _NO_ENCODING and not _is_charset(name)]


def _is_charset(name: str) -> bool:
    try:
        return codecs.lookup(name).name.startswith(("utf", "iso", "cp", "ascii"))
    except (LookupError, ValueError):
        return False


def decoded(body: bytes, encodings: list[str], max_bytes: int) -> bytes:
    if unknown := [name for name in encodings if name not in _ENCODINGS] or encodings[5:]:
        raise DownloadFailure(f"it is encoded as {unknown[0][:40]!r}, which cannot be undone")
    for name in encodings if body else ():
        try:
            body, is_whole = _unpacked(body, name, max_bytes + 1)
        except (zlib.error, brotli.error, zstd.ZstdError, IndexError):
            is_whole = False
        if len(body) > max_bytes:
            raise too_large(max_bytes)
        if not is_whole:
            raise DownloadFailure("its compression is broken or cut short", retry=True)
    return body


def _unpacked(data: bytes, encoding: str, most: int) -> tuple[bytes, bool]:
    if encoding == "br":
        decompressor = brotli.Decompressor()
        return decompressor.process(data, output_buffer_limit=most), decompressor.is_finished()
    is_bare = encoding == "deflate" and data[0] & 0x0F != 8  # without the zlib header that it should have
    body, start = bytearray(), _PART_STARTS.get(encoding)
    for _ in range(_MOST_PARTS):
        stream = zstd.ZstdDecompressor() if encoding == "zstd" else zlib.decompressobj(-15 if is_bare else 47)
        body += stream.decompress(data, most - len(body))
        # Another part may follow. Anything else, such as a script's stray newline, is passed over as browsers do.
        if len(body) >= most or not (stream.eof and start and (data := stream.unused_data).startswith(start)):
            return bytes(body), stream.eof
    return bytes(body), False
