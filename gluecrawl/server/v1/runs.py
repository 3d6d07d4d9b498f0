"""/v1/runs"""

from collections.abc import Iterator
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct
from starlette.responses import Response

from gluecrawl.exports.data import batches
from gluecrawl.jobs.options import Options
from gluecrawl.server import records, rights
from gluecrawl.server.errors import RefusalError
from gluecrawl.server.records import run_record, run_status
from gluecrawl.server.routing import Endpoints
from gluecrawl.server.service import Service
from gluecrawl.server.streaming import download, streamed
from gluecrawl.server.v1.answering import Offset
from gluecrawl.store import items
from gluecrawl.store.database import Database
from gluecrawl.store.runs import Run

endpoint = Endpoints()
FileOptions = msgspec.defstruct(
    "FileOptions",
    [(name, Options.__annotations__[name], getattr(Options(), name)) for name in ("excel", "separator", "with_source")],
    omit_defaults=True,
)


class ItemWindow(Struct):
    limit: Annotated[int, Meta(ge=1, le=500)] = 100
    offset: Offset = 0


class Item(Struct):
    data: dict[str, Any]
    page_number: int
    item_index: int


class ItemList(Struct):
    total: int
    limit: int
    offset: int
    status: records.RunStatus
    items: list[Item]


class FailedPage(Struct):
    url: str
    status: int
    error: str
    lost: bool


class FailedPageList(Struct):
    data: list[FailedPage]


@endpoint("GET", "/runs/{run}", quick=True)
def get_run(run: Run) -> records.RunRecord:
    """Get a run."""
    return run_record(run)


@endpoint("POST", "/runs/{run}/cancel")
def cancel_run(service: Service, run: Run) -> records.RunRecord:
    """Cancel a run. It ends as failed: at once if it is pending, else within a second or so."""
    if run.state == "finished" and not run.cancelled:
        raise RefusalError(409, "run_finished", "The run has already ended.")
    return run_record(service.cancel(run))


@endpoint("GET", "/runs/{run}/items", quick=True, gives=ItemList)
def list_items(service: Service, run: Run, query: ItemWindow) -> Response:
    """List the rows of a scrape or the pages of a crawl; of an unfinished run, those so far."""

    def chunks(db: Database) -> Iterator[bytes]:
        # Items are stored as JSON, and go out without being decoded.
        head = ItemList(run.output_count, query.limit, query.offset, run_status(run), [])
        yield msgspec.json.encode(head).removesuffix(b"]}")
        placed = items.placed(db, run, query.offset, min(query.limit, run.output_count - query.offset), as_output=True)
        texts = (f'{{"data":{data},"page_number":{page},"item_index":{index}}}' for data, page, index, _ in placed)
        for number, batch in enumerate(batches(texts)):
            yield ("," * bool(number) + ",".join(batch)).encode()
        yield b"]}"

    if run.columns:
        return Response(b"".join(chunks(service.db)), media_type="application/json")
    return streamed(service, chunks)  # whole pages can be large


@endpoint("GET", "/runs/{run}/items/{format}")
def download_items(service: Service, run: Run, format: str, query: FileOptions) -> Response:  # type: ignore[valid-type]
    """Download all the items as csv, tsv, json, jsonl, xml, xlsx or parquet; pages also as txt or md."""
    return download(service, rights.find_job(service.db, run.job_id), run, format, msgspec.to_builtins(query))


@endpoint("GET", "/runs/{run}/failures")
def list_failures(service: Service, run: Run) -> FailedPageList:
    """List the first 1,000 pages that could not be read, with the reasons."""
    return FailedPageList([FailedPage(*failure) for failure in items.failures(service.db, run, 1000)])
