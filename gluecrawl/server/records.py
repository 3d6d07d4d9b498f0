"""Jobs, runs and webhooks as callers see them. A field with no value is left out, never sent as null."""

from typing import Any, Literal

import msgspec
from msgspec import Struct

from gluecrawl.columns import ColumnType
from gluecrawl.jobs import job as model
from gluecrawl.jobs.options import Kind
from gluecrawl.server.rights import visible
from gluecrawl.store import configs, runs, schedules, webhooks
from gluecrawl.store.database import Database
from gluecrawl.store.events import EventType

RunStatus = Literal["pending", "scraping", "completed", "failed"]


class ApiRecord(Struct, kw_only=True, omit_defaults=True):
    pass


class ColumnRecord(ApiRecord):
    name: str
    type: ColumnType


class Columns(ApiRecord):
    listing: list[ColumnRecord]
    detail: list[ColumnRecord]


class Input(ApiRecord):
    type: Literal["goal", "columns"]
    value: str | list[ColumnRecord]


class Usage(ApiRecord):
    pages: int
    input_tokens: int
    output_tokens: int


class JobRecord(ApiRecord, kw_only=True):
    id: str
    name: str
    kind: Kind
    origin: model.Origin
    url: str
    url_count: int
    status: model.Status
    error: str | None = None
    input: Input | None = None
    goal: str | None = None  # beside an input of columns
    max_pages: int | None = None
    options: dict[str, Any]
    columns: Columns | None = None
    config_version: int | None = None
    doubts: list[str] = []
    notes: list[str] = []
    schedule: dict[str, Any] | None = None
    usage: Usage
    created_at: str
    updated_at: str


class RunRecord(ApiRecord, kw_only=True):
    id: str
    job_id: str
    status: RunStatus
    verdict: runs.Verdict | None = None
    stop_reason: str | None = None
    error: str | None = None
    doubts: list[str] = []
    notes: list[str] = []
    max_pages: int | None = None
    item_count: int
    new_count: int | None = None
    page_count: int
    lost_count: int
    config_version: int | None = None
    usage: Usage
    created_at: str
    started_at: str | None = None
    completed_at: str | None = None


class DeliveryRecord(ApiRecord, kw_only=True):
    id: str
    type: str
    api_version: str
    created_at: str
    data: dict[str, Any]
    delivery_status: webhooks.DeliveryStatus
    attempts: int
    attempted_at: str | None = None
    next_attempt_at: str | None = None
    finished_at: str | None = None
    response_status: int | None = None
    delivery_error: str | None = None


class WebhookRecord(ApiRecord, kw_only=True):
    id: str
    url: str
    events: list[EventType]
    enabled: bool
    created_at: str
    updated_at: str
    secret: str | None = None
    last_delivery: DeliveryRecord | None = None


class _MappedColumn(Struct):
    name: str
    type: ColumnType
    source: str = "listing"


class _Config(Struct):
    """The little that is shown of a mapper config, read without loading the extraction code."""

    columns: list[_MappedColumn]
    notes: list[str] = []


def job_status(db: Database, job: model.Job) -> model.Status:
    """A job whose first run was cancelled can be run, and a caller must not wait for its mapping."""
    latest = runs.list_runs(db, job, 1) if job.status == "in_progress" else []
    return "ready" if latest and latest[0].stop_reason == "cancelled" else job.status


def job_record(db: Database, job: model.Job) -> JobRecord:
    pages = db.value(
        "SELECT coalesce(sum(page_count + detail_count), 0) FROM runs WHERE job_id = ? AND part_of IS NULL", job.id
    )
    record = JobRecord(
        **_shared_fields(job, JobRecord, "options", "status"),
        status=job_status(db, job),
        goal=job.target.goal if job.target.columns else None,
        kind=job.kind,
        url=job.target.urls[0],
        url_count=len(job.target.urls),
        max_pages=job.options.max_pages,
        options=visible(job.options),
        usage=Usage(pages, job.input_tokens, job.output_tokens),
    )
    if job.target.columns:
        record.input = Input("columns", [ColumnRecord(column.name, column.type) for column in job.target.columns])
    elif job.target.goal:
        record.input = Input("goal", job.target.goal)
    if entry := schedules.get(db, job):
        fields = msgspec.structs.asdict(entry.schedule) | {"next_run_at": entry.next_run_at}
        record.schedule = {name: value for name, value in fields.items() if value is not None}
    if job.config_version:
        config = msgspec.json.decode(configs.get(db, job).config, type=_Config)
        record.columns = Columns([], [])
        for column in config.columns:
            group = record.columns.detail if column.source == "detail" else record.columns.listing
            group.append(ColumnRecord(column.name, column.type))
        record.notes, record.doubts = config.notes, configs.open_doubts(db, job)
    return record


def is_under_way(run: runs.Run) -> bool:
    """Whether to wait for it. Nothing is bound to resume an interrupted run that is not in the queue."""
    return run.queued if run.state == "interrupted" else run.state != "finished"


def run_status(run: runs.Run) -> RunStatus:
    if is_under_way(run):
        return "pending" if run.state == "pending" else "scraping"
    return "completed" if run.completed else "failed"


def run_record(run: runs.Run) -> RunRecord:
    record = RunRecord(
        **_shared_fields(run, RunRecord),
        status=run_status(run),
        max_pages=run.options.max_pages,
        usage=Usage(run.page_count + run.detail_count, run.input_tokens, run.output_tokens),
        completed_at=run.finished_at,
    )
    if record.status == "failed" and not record.error:
        record.error = run.problem or "The run was interrupted. Run the job again to resume."
    return record


def delivery_record(delivery: webhooks.Delivery) -> DeliveryRecord:
    return DeliveryRecord(
        **msgspec.structs.asdict(delivery.event),
        **_shared_fields(delivery, DeliveryRecord),
        delivery_status=delivery.status,
        next_attempt_at=delivery.due_at,
        delivery_error=delivery.error,
    )


def webhook_record(db: Database, webhook: webhooks.Webhook) -> WebhookRecord:
    last = next(map(delivery_record, webhooks.log(db, webhook, 1)), None)
    return WebhookRecord(**_shared_fields(webhook, WebhookRecord, "secret"), last_delivery=last)


def _shared_fields(stored: Struct, record: type[ApiRecord], *but: str) -> dict[str, Any]:
    names = set(stored.__struct_fields__).intersection(record.__struct_fields__).difference(but)
    return {name: getattr(stored, name) for name in names}
