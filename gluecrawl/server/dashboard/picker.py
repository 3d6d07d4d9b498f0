"""Check and correct: the saved copy of a job's pages beside its rows. Every correction is an action."""

from typing import Any, get_args
from urllib.parse import urlencode

from msgspec.structs import replace
from starlette.responses import HTMLResponse, Response

from gluecrawl.columns import ColumnType, DateOrder, Row, WantedColumn, parse_columns
from gluecrawl.errors import UnknownError, UsageError
from gluecrawl.extract.cells import Reader
from gluecrawl.extract.config import WHOLE_PAGE, Config, Source, dump_config
from gluecrawl.extract.paging import next_fetch
from gluecrawl.jobs.spec import Action, plan_remap
from gluecrawl.pages.page import Page
from gluecrawl.server.dashboard import guard, marking
from gluecrawl.server.dashboard.calls import Call
from gluecrawl.server.dashboard.copies import as_shown, config_of, copy_of, job_to_correct, state_of
from gluecrawl.server.dashboard.runs import is_acceptable
from gluecrawl.server.limits import NEW_RUNS
from gluecrawl.server.routing import Endpoints
from gluecrawl.store import configs, jobs, locks, runs, snapshots
from gluecrawl.store.database import seconds_since

endpoint = Endpoints()
ROWS_SHOWN = 100
FRESH_SECONDS = 3600
TABS = {
    "listing": "Listing",
    "listing2": "Page 2",
    "detail": "Detail page",
    "detail2": "Detail 2",
    "detail3": "Detail 3",
}


@endpoint("GET", "/jobs/{job}/check")
def check(call: Call) -> Response:
    job, config, copy = job_to_correct(call), config_of(call), copy_of(call)
    if config is None or copy is None:
        return call.page("copying", job=job, live=locks.is_held(call.db.path, job.id))
    source = call.text("source") if call.text("source") in TABS.keys() & copy.pages.keys() else "listing"
    listings = copy.samples.listings(config)
    listing = listings[-1] if source == "listing2" else listings[0]
    children = config.children if source.startswith("detail") else None
    read, listing = (children.rows, copy.pages[source]) if children else (config, listing)
    rows = read.rows(listing)
    is_listed = read.data is None and read.row_selector != WHOLE_PAGE
    on_details = _add_details(rows, read, listing, copy.samples.details)
    latest = next(iter(runs.list_runs(call.db, job, 1)), None)
    steps = configs.lineage(call.db, job)[-2:]
    return call.page(
        "check",
        job=job,
        config=config,
        columns=read.columns,
        children=children,
        state=state_of(call),
        source=source,
        tabs={role: label for role, label in TABS.items() if role in copy.pages},
        shown=copy.pages[source],
        saved_at=copy.time,
        is_old=seconds_since(copy.time) > FRESH_SECONDS,
        row_count=len(rows),
        rows=rows[:ROWS_SHOWN],
        places=[copy.places.get(row) for row in read.row_records(listing)] if is_listed else [],
        on_details=on_details,
        following=next_fetch(config.pager, listing, len(rows)),
        undoable=steps if steps[1:] and steps[1].reason == "corrected" else None,
        acceptable=latest and is_acceptable(call, latest),
    )


@endpoint("GET", "/jobs/{job}/copy/{source}")
def show_copy(call: Call) -> Response:
    db, job, role = call.db, job_to_correct(call), call.request.path_params["source"]
    page = snapshots.page(db, job, role) if role in TABS else None  # of its own, since marking changes it
    if page is None:
        raise UnknownError("No copy of that page is saved. Reload the page.")
    source: Source = "detail" if role.startswith("detail") else "listing"
    data = snapshots.page(db, job, "data")
    html = marking.marked_html(page, source, config_of(call), data, snapshots.file_names(db, job))
    return HTMLResponse(html, headers={"Content-Security-Policy": guard.COPY_POLICY})


@endpoint("GET", "/jobs/{job}/copy/files/{name}", embedded=True)
def show_file(call: Call) -> Response:
    file = snapshots.file(call.db, job_to_correct(call), call.request.path_params["name"])
    if file is None:
        return Response(status_code=404)
    headers = {"Content-Security-Policy": "sandbox; default-src 'none'; style-src 'unsafe-inline'"}
    return Response(file.body, media_type=file.content_type, headers=headers)


@endpoint("POST", "/jobs/{job}/copy", limit=NEW_RUNS)
def save_copy(call: Call) -> Response:
    return _run(call, "snapshot")


@endpoint("POST", "/jobs/{job}/pin", limit=NEW_RUNS)
def pin(call: Call) -> Response:
    """A value that was typed, for those who do not click."""
    job, config = job_to_correct(call), config_of(call)
    name, value = call.form.get("column") or call.text("new_name"), call.text("value")
    if not (name and value) or "=" in name:
        raise UsageError("Give a value as the page shows it, and a name for the column with no = in it.")
    others = [column.name for column in config.columns if column.name != call.form.get("column")] if config else []
    parse_columns(map(WantedColumn, [*others, name]))
    options, action = plan_remap(job, {"example": {name: value}})
    if action.name == "pin":
        action = Action("pin", {"on_detail": call.text("source").startswith("detail")})
    return _back(call, call.service.run_action(job, options, action))


@endpoint("POST", "/jobs/{job}/column", limit=NEW_RUNS)
def change_column(call: Call) -> Response:
    config, name, new_name = config_of(call), call.form.get("name", ""), call.text("new_name")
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


@endpoint("POST", "/jobs/{job}/pager/drop", limit=NEW_RUNS)
def drop_pager(call: Call) -> Response:
    config = replace(as_shown(call)[1], pager=None, count=None)
    return _run(call, "verify", config=dump_config(config), change="The list has no next page.")


@endpoint("POST", "/jobs/{job}/doubt", limit=NEW_RUNS)
def answer_doubt(call: Call) -> Response:
    """With one of its alternatives, or else by keeping what the mapper chose."""
    config, number = as_shown(call)[1], call.number("alternative", 0)
    if 0 < number <= len(config.alternatives):
        taken = config.alternatives[number - 1]
        return _run(call, "correct", config=dump_config(config.taking(taken)), change=f"Chose {taken.shows}.")
    jobs.accept_doubts(call.db, call.job, config.doubts[call.number("doubt", 0) :][:1])
    return _back(call, [])


@endpoint("POST", "/jobs/{job}/restore")
def restore(call: Call) -> Response:
    job, version = job_to_correct(call), call.number("version", 0)
    call.service.restore(job, version)
    note = f"Went back to config version {version}."
    return _back(call, [note]) if call.text("source") else call.go(f"/jobs/{job.id}", note)


def _run(call: Call, action: str, **arguments: Any) -> Response:
    job = job_to_correct(call)
    options, _ = plan_remap(job, {})
    return _back(call, call.service.run_action(job, options, Action(action, arguments)))


def _back(call: Call, notes: list[str]) -> Response:
    return call.go(f"/jobs/{call.job.id}/check?{urlencode({'source': call.text('source')})}", *notes)


def _add_details(rows: list[Row], config: Config, listing: Page, details: list[Page]) -> dict[int, Page]:
    """Fill in the rows that the saved detail pages belong to, and return those by their places."""
    links = Reader(listing).texts(config.detail_link, config.row_records(listing)) if config.detail_link else []
    found = {links.index(page.request.url): page for page in details if page.request.url in links}
    for place, page in found.items():
        rows[place] |= config.read_detail(page).cells
    return found
