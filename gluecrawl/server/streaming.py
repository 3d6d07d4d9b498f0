"""Answers that can be of any size, sent as they are read."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing
from typing import Any
from urllib.parse import quote

from starlette.responses import StreamingResponse

from gluecrawl.exports.write import MEDIA_TYPES, known_format, stream
from gluecrawl.jobs.job import Job
from gluecrawl.jobs.options import parse_options
from gluecrawl.server.service import Service
from gluecrawl.store.database import Database, connect
from gluecrawl.store.publishing import data_of, export_options
from gluecrawl.store.runs import Run


def streamed(
    service: Service, chunks: Callable[[Database], Iterable[bytes]], media_type: str = "application/json"
) -> StreamingResponse:
    """The first chunk is made here, so that a refusal is still an error and not half an answer."""

    def read() -> Iterator[bytes]:
        # An open cursor holds its connection to one snapshot, which other requests must not share.
        with closing(connect(service.path)) as db:
            rest = iter(chunks(db))
            first = next(rest, b"")
            yield b""
            yield first
            yield from rest

    body = read()
    next(body)
    return StreamingResponse(body, media_type=media_type)


def as_file(response: StreamingResponse, name: str) -> StreamingResponse:
    escaped = quote(name)
    named = f'filename="{name}"' if escaped == name else f"filename*=utf-8''{escaped}"
    response.headers["Content-Disposition"] = f"attachment; {named}"
    response.headers["X-Content-Type-Options"] = "nosniff"
    return response


def download(service: Service, job: Job, run: Run, format: str, values: Mapping[str, Any]) -> StreamingResponse:
    """The run's rows or pages as a file. `values` are options of the output group, such as excel."""
    format = known_format(format, job.kind)
    options = parse_options(values, job.kind)
    response = streamed(
        service,
        lambda db: stream(data_of(db, job, run, options.with_source), format, export_options(options)),
        MEDIA_TYPES[format],
    )
    response.headers["X-Gluecrawl-Verdict"] = run.verdict or "unfinished"
    return as_file(response, f"gluecrawl-run-{run.id}.{format}")
