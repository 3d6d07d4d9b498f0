"""/v1/jobs/{job}/diff"""

from collections.abc import Iterator
from contextlib import closing
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct
from starlette.responses import Response

from gluecrawl.exports.data import batches
from gluecrawl.jobs.job import Job
from gluecrawl.jobs.options import Positive
from gluecrawl.server import rights
from gluecrawl.server.errors import RefusalError
from gluecrawl.server.routing import Endpoints
from gluecrawl.server.service import Service
from gluecrawl.server.streaming import streamed
from gluecrawl.server.v1.answering import Offset
from gluecrawl.store.database import Database
from gluecrawl.store.diff import NothingToCompareError, diff

endpoint = Endpoints()


class DiffQuery(Struct):
    old: Annotated[str, Meta(description="a run's id (default: the good run before the new one)")] = ""
    new: Annotated[str, Meta(description="a run's id (default: the latest good run)")] = ""
    key: Annotated[str, Meta(description="the columns that tell rows apart, with commas between")] = ""
    limit: Annotated[Positive | None, Meta(description="most entries of each list (default: all)")] = None
    offset: Offset = 0


class DiffHead(Struct):
    old_run_id: str
    new_run_id: str
    key: list[str]
    notes: list[str]
    counts: dict[Any, int]


class DiffRecord(DiffHead):
    added: list[dict[str, Any]]
    removed: list[dict[str, Any]]
    changed: list[dict[str, Any]]


@endpoint("GET", "/jobs/{job}/diff", gives=DiffRecord)
def get_diff(service: Service, job: Job, query: DiffQuery) -> Response:
    """List what was added, removed and changed between two good runs."""

    def chunks(db: Database) -> Iterator[bytes]:
        new, old = (rights.find_run(db, id) if id else None for id in (query.new, query.old))
        with closing(diff(db, job, new, old, [query.key] if query.key else [])) as found:
            head = DiffHead(found.old.id, found.new.id, found.key, found.notes, found.counts)
            lists = found.json_chunks(query.limit or -1, query.offset)
            yield msgspec.json.encode(head).removesuffix(b"}") + b"," + next(lists).removeprefix(b"{")
            yield from ("".join(batch).encode() for batch in batches(map(bytes.decode, lists)))

    try:
        return streamed(service, chunks)
    except NothingToCompareError as error:
        raise RefusalError(409, "nothing_to_compare", str(error)) from None
