"""Reading pages on a second core, once a run is busy enough to gain by it.

Parsing holds the interpreter's lock, so it takes a process. A fork has everything imported already, and a bare
socket costs a tenth of what an executor's queues and threads do, which matters at a third of a millisecond a page.
"""

import asyncio
import gc
import os
import signal
import socket
import struct
import sys
import warnings
from collections import deque
from contextlib import suppress
from time import perf_counter
from typing import NoReturn

import msgspec

from gluecrawl.crawling.reading import PageReader
from gluecrawl.crawling.request import Outcome, Request

WARM_UP_PAGES = 12
BUSY_SHARE = 0.1  # of the time since the first page, spent reading
FEWEST_QUEUED, MOST_QUEUED = 3, 12  # with a full queue the first core would wait, so it reads a page itself
LENGTH = struct.Struct("!I")
CAN_FORK = sys.platform == "linux" and len(os.sched_getaffinity(0)) > 1

encode = msgspec.msgpack.Encoder().encode
decode_question = msgspec.msgpack.Decoder(tuple[Request, Outcome, dict[str, str], bytes]).decode
decode_answer = msgspec.msgpack.Decoder(Outcome | None).decode


class TwoCoreReader:
    def __init__(self, reader: PageReader, wanted: bool) -> None:
        self.reader = reader
        self._wanted = wanted and CAN_FORK
        self._helper: _Helper | None = None
        self._queue_size = min(max(FEWEST_QUEUED, reader.options.concurrency * 3 // 4), MOST_QUEUED)
        self._looking = asyncio.Lock()
        self._pages = 0
        self._first = self._busy = 0.0

    async def read_body(self, request: Request, outcome: Outcome, headers: dict[str, str], body: bytes) -> Outcome:
        """As `PageReader.read_body`, but use the outcome that is returned."""
        helper = self._helper
        question = request, outcome, headers, body
        if helper and not helper.has_room:
            async with self._looking:  # one page at a time, so that the queue is filled up between them
                await asyncio.sleep(0)  # answers may have come meanwhile
        # With no answer, the page is read here after all, where an error has its traceback.
        if helper and helper.has_room and (answer := await helper.ask(encode(question))):
            return answer
        started = perf_counter()
        self.reader.read_body(request, outcome, headers, body)
        if helper is None and self._wanted and self._is_busy(started):
            self._helper = _Helper(self.reader, self._queue_size)
            await self._helper.connect()
        return outcome

    def close(self) -> None:
        self._wanted = False
        if self._helper:
            self._helper.close()

    def _is_busy(self, started: float) -> bool:
        ended = perf_counter()
        self._first = self._first or started
        self._pages += 1
        self._busy += ended - started
        return self._pages >= WARM_UP_PAGES and self._busy > BUSY_SHARE * (ended - self._first)


class _Helper(asyncio.Protocol):
    def __init__(self, reader: PageReader, queue_size: int) -> None:
        self._queue_size = queue_size
        self._transport: asyncio.WriteTransport | None = None
        self._waiting: deque[asyncio.Future[Outcome | None]] = deque()
        self._received = bytearray()
        self._socket, theirs = socket.socketpair()
        self._pid: int | None = None
        with theirs, suppress(OSError), warnings.catch_warnings():
            # Python warns of forks beside threads. Ours wait for DNS, and the child takes none of their locks.
            warnings.simplefilter("ignore", DeprecationWarning)
            self._pid = os.fork()
            if not self._pid:
                _serve(theirs, reader)

    async def connect(self) -> None:
        await asyncio.get_running_loop().create_unix_connection(lambda: self, sock=self._socket)

    @property
    def has_room(self) -> bool:
        return self._transport is not None and len(self._waiting) < self._queue_size

    def ask(self, question: bytes) -> asyncio.Future[Outcome | None]:
        assert self._transport
        self._waiting.append(asyncio.get_running_loop().create_future())
        self._transport.write(LENGTH.pack(len(question)) + question)
        return self._waiting[-1]

    def close(self) -> None:
        if self._transport:
            self._transport.abort()
        if pid := self._pid:
            self._pid = None
            with suppress(ProcessLookupError, ChildProcessError):
                os.kill(pid, signal.SIGKILL)
                os.waitpid(pid, 0)

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = transport  # type: ignore[assignment]

    def data_received(self, data: bytes) -> None:
        self._received += data
        while len(self._received) >= LENGTH.size:
            end = LENGTH.size + LENGTH.unpack_from(self._received)[0]
            if len(self._received) < end:
                return
            self._answer(decode_answer(self._received[LENGTH.size : end]))
            del self._received[:end]

    def connection_lost(self, error: Exception | None) -> None:
        self._transport = None
        while self._waiting:
            self._answer(None)

    def _answer(self, outcome: Outcome | None) -> None:
        if not (waiting := self._waiting.popleft()).cancelled():
            waiting.set_result(outcome)


def _serve(link: socket.socket, reader: PageReader) -> NoReturn:
    """The child's whole life. It ends when the socket closes, so it cannot outlive the run."""
    try:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        gc.freeze()  # nothing of the parent's may be finalised here
        os.closerange(0, link.fileno())
        os.closerange(link.fileno() + 1, os.sysconf("SC_OPEN_MAX"))
        questions = link.makefile("rb")
        while head := questions.read(LENGTH.size):
            request, outcome, headers, body = decode_question(questions.read(LENGTH.unpack(head)[0]))
            try:
                reader.read_body(request, outcome, headers, body)
                answer = encode(outcome)
            except Exception:
                answer = encode(None)
            link.sendall(LENGTH.pack(len(answer)) + answer)
    finally:
        os._exit(0)
