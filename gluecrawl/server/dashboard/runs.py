"""A run: its rows or pages, the pages that failed, its columns' fill rates, and what changed."""

from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from starlette.responses import Response

from gluecrawl.crawling.progress import load_progress
from gluecrawl.errors import GluecrawlError, UsageError
from gluecrawl.server.dashboard.calls import Call
from gluecrawl.server.dashboard.changes import changes_of
from gluecrawl.server.dashboard.markdown import render_markdown
from gluecrawl.server.dashboard.tree import outline
from gluecrawl.server.records import is_under_way, run_record
from gluecrawl.server.routing import Endpoints
from gluecrawl.server.streaming import download, streamed
from gluecrawl.store import browsing, items, lifecycle, runs
from gluecrawl.store.database import Database, connect, id_range
from gluecrawl.store.diff import NothingToCompareError, diff
from gluecrawl.store.runs import Run

endpoint = Endpoints()
ROWS_A_PAGE = 50
FAILURES_A_PAGE = 100
MAX_SEARCH_LENGTH = 200
KEPT_ORDERS = 16  # each takes four bytes a row


@endpoint("GET", "/runs/{run}")
def show_run(call: Call) -> Response:
    return _show_pages(call) if call.job.kind == "crawl" and not call.run.has_chunks else _show_rows(call)


def _show_rows(call: Call) -> Response:
    sort = call.request.query_params.get("sort")
    sort = sort if sort in dict(call.run.columns) else None
    descending = bool(call.text("down"))
    places = _places(call, sort, descending)
    paging = call.paging(len(places), ROWS_A_PAGE)
    rows = browsing.items_at(call.db, call.run, places[paging.start : paging.stop])
    return _page(call, "run_rows", rows=rows, paging=paging, sort=sort, descending=descending)


def _show_pages(call: Call) -> Response:
    places = _places(call)
    addresses = browsing.addresses(call.db, call.run)
    chosen = call.number("item", places[0] if places else 0)
    record = next(iter(browsing.items_at(call.db, call.run, [chosen])), None) if places else None
    pages = [(place, *addresses[place]) for place in places if place < len(addresses)]
    tree = outline(pages, call.text("open") or (record["url"] if record else ""))
    content = render_markdown(record.get("markdown") or "") if record else ""
    return _page(call, "run_pages", tree=tree, found=len(places), chosen=chosen, record=record, content=content)


@endpoint("GET", "/runs/{run}/changes")
def show_changes(call: Call) -> Response:
    changes, reason = None, "Only a run that ends ok is compared with the one before it."
    try:
        changes = changes_of(call.service.path, call.run.id) if call.run.verdict == "ok" else None
    except NothingToCompareError:
        reason = "No good run of this kind came before it. Run the job again, and its changes appear here."
    except UsageError as error:
        reason = str(error)
    return _page(call, "run_changes", changes=changes, reason=reason)


@endpoint("GET", "/runs/{run}/changes.json")
def download_changes(call: Call) -> Response:
    job, run = call.job, call.run

    def chunks(db: Database) -> Iterator[bytes]:
        with closing(diff(db, job, run)) as found:
            yield from found.json_chunks()

    response = streamed(call.service, chunks)
    response.headers["Content-Disposition"] = f'attachment; filename="gluecrawl-changes-{run.id}.json"'
    return response


@endpoint("GET", "/runs/{run}/failures")
def show_failures(call: Call) -> Response:
    paging = call.paging(_failure_count(call), FAILURES_A_PAGE)
    failures = items.failures(call.db, call.run, paging.stop)[paging.start :]
    return _page(call, "run_failures", failures=failures, paging=paging)


@endpoint("GET", "/runs/{run}/columns")
def show_columns(call: Call) -> Response:
    return _page(call, "run_columns")


@endpoint("GET", "/runs/{run}/download/{format}")
def download_run(call: Call) -> Response:
    return download(call.service, call.job, call.run, call.request.path_params["format"], as_output=False)


@endpoint("POST", "/runs/{run}/cancel")
def cancel(call: Call) -> Response:
    return call.go(f"/runs/{call.service.cancel(call.run).id}")


def _page(call: Call, template: str, **context: Any) -> Response:
    run = call.run
    return call.page(
        template,
        job=call.job,
        run=run,
        progress=load_progress(call.db, run),
        failure_count=_failure_count(call),
        search=call.text("q"),
        live=is_under_way(run),
        error=run.problem or run_record(run).error,
        acceptable=is_acceptable(call, run),
        **context,
    )


def is_acceptable(call: Call, run: Run) -> bool:
    with suppress(GluecrawlError):
        return run.verdict != "ok" and lifecycle.acceptable_run(call.db, call.job).id == run.id
    return False


def _failure_count(call: Call) -> int:
    sql = "SELECT count(*) FROM visits WHERE id BETWEEN ? AND ? AND state IN ('lost', 'gone')"
    return int(call.db.value(sql, *id_range(call.run.number)))


def _places(call: Call, sort: str | None = None, descending: bool = False) -> Sequence[int]:
    run, search = call.run, " ".join(call.text("q").replace("\0", " ").split())[:MAX_SEARCH_LENGTH]
    if not search and sort is None:
        return range(run.item_count)
    if run.state != "finished":
        return browsing.places(call.db, run, search, sort, descending)
    return _kept_places(call.service.path, run.id, search, sort, descending)


@lru_cache(KEPT_ORDERS)
def _kept_places(path: Path, run_id: str, search: str, sort: str | None, descending: bool) -> Sequence[int]:
    """A finished run never changes, so only the first page of a search or an order has to read all its rows."""
    with closing(connect(path)) as db:
        return browsing.places(db, runs.get(db, run_id), search, sort, descending)
