"""A run: its rows or pages, the pages that failed, its columns' fill rates, and what changed."""

from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from datetime import datetime
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from starlette.responses import Response

from gluecrawl.crawling.progress import load_progress
from gluecrawl.errors import GluecrawlError, UsageError
from gluecrawl.exports.write import MEDIA_TYPES, ExportOptions, known_format, stream
from gluecrawl.jobs.options import shown
from gluecrawl.server.dashboard.calls import Call
from gluecrawl.server.dashboard.changes import CHANGES_A_PAGE, KINDS, changes_of
from gluecrawl.server.dashboard.markdown import render_markdown
from gluecrawl.server.dashboard.tree import outline
from gluecrawl.server.records import is_under_way
from gluecrawl.server.routing import Endpoints
from gluecrawl.server.streaming import as_file, streamed
from gluecrawl.store import browsing, items, lifecycle, runs
from gluecrawl.store.database import Database, connect, id_range
from gluecrawl.store.diff import NothingToCompareError, diff
from gluecrawl.store.publishing import data_from
from gluecrawl.store.runs import Run

endpoint = Endpoints()
ROWS_A_PAGE = 50
FAILURES_A_PAGE = 100
MAX_SEARCH_LENGTH = 200
KEPT_ORDERS = 16  # each takes four bytes a row
FOR_EXCEL = ExportOptions(excel=True)  # a file from a browser is opened with a double click


class View(NamedTuple):
    """Which of a run's items a person has asked for, and in what order."""

    search: str = ""
    sort: str | None = None
    descending: bool = False
    only_new: bool = False


@endpoint("GET", "/runs/{run}")
def show_run(call: Call) -> Response:
    return _show_pages(call) if call.job.kind == "crawl" and not call.run.has_chunks else _show_rows(call)


def _show_rows(call: Call) -> Response:
    places = _places(call)
    paging = call.paging(len(places), ROWS_A_PAGE)
    rows = browsing.items_at(call.db, call.run, places[paging.start : paging.stop])
    return _page(call, "run_rows", rows=rows, paging=paging, found=len(places))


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
    reason = "Only a run that ends ok is compared with the one before it."
    try:
        if call.run.verdict == "ok":
            kinds = tuple(kind for kind in KINDS if kind == call.text("kind")) or KINDS
            changes_from = partial(changes_of, call.service.path, call.run.id, kinds)
            paging = call.paging(sum(changes_from(0).counts[kind] for kind in kinds), CHANGES_A_PAGE)
            return _page(call, "run_changes", changes=changes_from(paging.start), paging=paging, only=call.text("kind"))
    except NothingToCompareError:
        reason = "No good run with the same goal and options came before it. The next run will show its changes."
    except UsageError as error:
        reason = str(error)
    return _page(call, "run_changes", changes=None, reason=reason)


@endpoint("GET", "/runs/{run}/changes.{format}")
def download_changes(call: Call) -> Response:
    job, run, format = call.job, call.run, known_format(call.request.path_params["format"], "scrape")

    def chunks(db: Database) -> Iterator[bytes]:
        with closing(diff(db, job, run)) as found:
            yield from (
                found.json_chunks() if format == "json" else stream(found.table(job.name, KINDS), format, FOR_EXCEL)
            )

    return as_file(streamed(call.service, chunks, MEDIA_TYPES[format]), _file_name(call, format, "changes"))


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
    """What the page shows, in its order, but all of it."""
    job, run, view = call.job, call.run, _view(call)
    format, places = (
        known_format(call.request.path_params["format"], "scrape" if run.has_chunks else job.kind),
        _places(call),
    )

    def chunks(db: Database) -> Iterator[bytes]:
        chosen = items.texts(db, run) if view == View() else browsing.texts_at(db, run, places)
        return stream(data_from(job, run, chosen, len(places)), format, FOR_EXCEL)

    part = "search" if view.search else "new" if view.only_new else ""
    return as_file(streamed(call.service, chunks, MEDIA_TYPES[format]), _file_name(call, format, part))


def _file_name(call: Call, format: str, part: str) -> str:
    """By the server's clock. One that is not ok says so, as the file of a command does."""
    run = call.run
    time = datetime.fromisoformat(run.finished_at or run.created_at).astimezone()
    name = "-".join(filter(None, (call.job.name, f"{time:%Y-%m-%d-%H%M}", part)))
    return f"{name}.{format}" if run.verdict == "ok" else f"{name}.{run.verdict or 'unfinished'}.{format}"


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
        view=_view(call),
        destination=shown(run.options).get("output") if run.verdict and call.user.origin == "local" else None,
        latest=runs.list_runs(call.db, call.job, 1)[0],
        good=next(iter(runs.good_runs(call.db, call.job)), None),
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


def _view(call: Call) -> View:
    sort = call.request.query_params.get("sort")
    return View(
        search=" ".join(call.text("q").replace("\0", " ").split())[:MAX_SEARCH_LENGTH],
        sort=sort if sort in dict(call.run.columns) else None,
        descending=bool(call.text("down")),
        only_new=bool(call.text("new")) and call.run.new_count is not None,
    )


def _places(call: Call) -> Sequence[int]:
    run, view = call.run, _view(call)
    if view == View():
        return range(run.item_count)
    if run.state != "finished":
        return browsing.places(call.db, run, *view)
    return _kept_places(call.service.path, run.id, view)


@lru_cache(KEPT_ORDERS)
def _kept_places(path: Path, run_id: str, view: View) -> Sequence[int]:
    """A finished run never changes, so only the first page of a search or an order has to read all its rows."""
    with closing(connect(path)) as db:
        return browsing.places(db, runs.get(db, run_id), *view)
