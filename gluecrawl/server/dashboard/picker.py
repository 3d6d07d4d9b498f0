"""Check and correct: the saved copy of a job's pages beside its rows. Every correction is an action."""

from typing import Any, get_args

from starlette.responses import HTMLResponse, Response

from gluecrawl.columns import ColumnType, DateOrder, Row, WantedColumn, parse_columns
from gluecrawl.errors import UnknownError, UsageError
from gluecrawl.extract.cells import Reader
from gluecrawl.extract.config import Config, Source, load_config
from gluecrawl.extract.paging import next_fetch
from gluecrawl.jobs.job import Job
from gluecrawl.jobs.spec import Action, plan_remap
from gluecrawl.pages.page import Page
from gluecrawl.server.dashboard import guard, marking
from gluecrawl.server.dashboard.calls import Call
from gluecrawl.server.errors import RefusalError
from gluecrawl.server.limits import NEW_RUNS
from gluecrawl.server.routing import Endpoints
from gluecrawl.store import configs, locks, snapshots

endpoint = Endpoints()
ROWS_SHOWN = 100


@endpoint("GET", "/jobs/{job}/check")
def check(call: Call) -> Response:
    db, job, config = call.db, _job(call), _config(call)
    saved = snapshots.times(db, job)
    source = _source(call) if "detail" in saved else "listing"
    listing, detail = snapshots.page_with_rows(db, job), snapshots.page(db, job, "detail")
    rows = config.rows(listing) if config and listing else []
    following = next_fetch(config.pager, listing, len(rows)) if config and listing else None
    return call.page(
        "check",
        job=job,
        config=config,
        source=source,
        saved=saved,
        shown=detail if source == "detail" else snapshots.page(db, job, "listing"),
        row_count=len(rows),
        rows=rows[:ROWS_SHOWN],
        detail_row=_add_detail(rows, config, listing, detail) if config and listing and detail else None,
        following=following,
        types=get_args(ColumnType),
        live=not saved and locks.is_held(db.path, job.id),
    )


@endpoint("GET", "/jobs/{job}/copy/{source}")
def show_copy(call: Call) -> Response:
    source: Source = "detail" if call.request.path_params["source"] == "detail" else "listing"
    db, job, page = call.db, _job(call), _saved_page(call, source)
    html = marking.marked_html(
        page, source, _config(call), snapshots.page(db, job, "data"), snapshots.file_names(db, job)
    )
    return HTMLResponse(html, headers={"Content-Security-Policy": guard.COPY_POLICY})


@endpoint("GET", "/jobs/{job}/copy/files/{name}", embedded=True)
def show_file(call: Call) -> Response:
    file = snapshots.file(call.db, _job(call), call.request.path_params["name"])
    if file is None:
        return Response(status_code=404)
    headers = {"Content-Security-Policy": "sandbox; default-src 'none'; style-src 'unsafe-inline'"}
    return Response(file.body, media_type=file.content_type, headers=headers)


@endpoint("GET", "/jobs/{job}/pick")
def offer(call: Call) -> Response:
    """The form for what was clicked, or for a value to type."""
    job, source, config = _job(call), _source(call), _config(call)
    clicked = marking.clicked(_saved_page(call, source), source, config, call.number("element", -1))
    names = [column.name for column in (config.columns if config else job.target.columns)]
    return call.page("pick", job=job, source=source, clicked=clicked, names=names)


@endpoint("POST", "/jobs/{job}/copy", limit=NEW_RUNS)
def save_copy(call: Call) -> Response:
    return _run(call, "snapshot")


@endpoint("POST", "/jobs/{job}/pin", limit=NEW_RUNS)
def pin(call: Call) -> Response:
    job, config = _job(call), _config(call)
    name, value = call.form.get("column") or call.text("new_name"), call.text("value")
    if not (name and value) or "=" in name:
        raise UsageError("Give a value as the page shows it, and a name for the column with no = in it.")
    others = [column.name for column in config.columns if column.name != call.form.get("column")] if config else []
    parse_columns(map(WantedColumn, [*others, name]))
    options, action = plan_remap(job, {"example": {name: value}})
    if action.name == "pin":
        action = Action("pin", {"on_detail": _source(call) == "detail"})
    return _back(call, call.service.run_action(job, options, action))


@endpoint("POST", "/jobs/{job}/column", limit=NEW_RUNS)
def change_column(call: Call) -> Response:
    config, name, new_name = _config(call), call.form.get("name", ""), call.text("new_name")
    type, _, order = call.text("type").partition(":")
    if type not in get_args(ColumnType) or order not in ("", *get_args(DateOrder)):
        raise UsageError(f"Choose one of the types {', '.join(get_args(ColumnType))}.")
    retyped = bool(order) or not (config and any((c.name, c.type) == (name, type) for c in config.columns))
    if new_name == name and not retyped:
        return _back(call, [])
    return _run(
        call, "change_column", column=name, new_name=new_name, type=type if retyped else None, date_order=order or None
    )


@endpoint("POST", "/jobs/{job}/column/drop", limit=NEW_RUNS)
def drop_column(call: Call) -> Response:
    return _run(call, "drop_column", column=call.form.get("name", ""))


@endpoint("POST", "/jobs/{job}/next", limit=NEW_RUNS)
def set_next_link(call: Call) -> Response:
    return _run(call, "set_next_link", url=call.text("url"))


def _run(call: Call, action: str, **arguments: Any) -> Response:
    job = _job(call)
    options, _ = plan_remap(job, {})
    return _back(call, call.service.run_action(job, options, Action(action, arguments)))


def _back(call: Call, notes: list[str]) -> Response:
    return call.go(f"/jobs/{call.job.id}/check?source={_source(call)}", *notes)


def _job(call: Call) -> Job:
    if call.job.kind != "scrape":
        raise UsageError("A crawl has no columns to check. Open one of its runs to see its pages.")
    if not call.user.may_steer(call.job):
        advice = "Sign in with the link that `gluecrawl serve` prints, or create a new job."
        raise RefusalError(
            403, "not_local", f"This job belongs to the local user, so a key cannot correct it. {advice}"
        )
    return call.job


def _source(call: Call) -> Source:
    return "detail" if call.text("source") == "detail" else "listing"


def _config(call: Call) -> Config | None:
    job = _job(call)
    return load_config(configs.get(call.db, job).config) if job.config_version else None


def _saved_page(call: Call, source: Source) -> Page:
    if page := snapshots.page(call.db, _job(call), source):
        return page
    raise UnknownError("No copy of that page is saved. Reload the page.")


def _add_detail(rows: list[Row], config: Config, listing: Page, detail: Page) -> int | None:
    """Fill in the row that the saved detail page belongs to, and return its place."""
    links = Reader(listing).texts(config.detail_link, config.row_records(listing)) if config.detail_link else []
    if detail.request.url not in links:
        return None
    place = links.index(detail.request.url)
    rows[place] |= config.read_detail(detail).cells
    return place
