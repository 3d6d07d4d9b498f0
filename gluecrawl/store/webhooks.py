"""Webhooks, and the deliveries of events to them."""

import secrets
from datetime import UTC, datetime, timedelta
from typing import Any, Literal

from msgspec import Struct

from gluecrawl.errors import UnknownError
from gluecrawl.store.database import Database, now, timestamp
from gluecrawl.store.events import TEST, Event, EventType, send

RETRY_PAUSES = (10, 30, 120, 600)  # seconds
LOG_LENGTH = 500  # finished deliveries kept for each webhook

DeliveryStatus = Literal["undecided", "pending", "delivered", "failed"]


class Webhook(Struct):
    id: str
    url: str
    events: list[EventType]
    enabled: bool
    secret: str
    key_id: str | None  # the key that set it
    created_at: str
    updated_at: str


class Delivery(Struct):
    number: int
    webhook_id: str
    event: Event
    status: DeliveryStatus
    attempts: int
    due_at: str | None
    attempted_at: str | None
    finished_at: str | None
    response_status: int | None
    error: str | None

    @property
    def standing(self) -> str:
        return "retrying" if self.status == "pending" and self.error else self.status


def list_webhooks(db: Database) -> list[Webhook]:
    """Newest first."""
    return db.records(Webhook, "webhooks", "ORDER BY rowid DESC")


def get(db: Database, id: str) -> Webhook:
    if found := db.records(Webhook, "webhooks", "WHERE id = ?", id):
        return found[0]
    raise UnknownError(f"There is no webhook {id!r:.80}.")


def create(db: Database, url: str, events: list[EventType], key_id: str | None = None) -> Webhook:
    id, secret, time = f"wh_{secrets.token_hex(10)}", f"whsec_{secrets.token_hex(24)}", now()
    db.insert("webhooks", id=id, url=url, events=events, secret=secret, key_id=key_id, created_at=time, updated_at=time)
    return get(db, id)


def update(db: Database, webhook: Webhook, **changes: Any) -> Webhook:
    with db.transaction():
        db.update("webhooks", webhook.id, updated_at=now(), **changes)
        if changes.get("enabled") is False:
            db.execute("DELETE FROM deliveries WHERE webhook_id = ? AND status = 'undecided'", [webhook.id])
            db.execute(
                "UPDATE deliveries SET status = 'failed', due_at = NULL, finished_at = ?, "
                "error = 'The webhook was disabled.' WHERE webhook_id = ? AND status = 'pending'",
                (now(), webhook.id),
            )
        return get(db, webhook.id)


def delete(db: Database, webhook: Webhook) -> None:
    db.execute("DELETE FROM webhooks WHERE id = ?", [webhook.id])


def send_test(db: Database, webhook: Webhook) -> Delivery:
    with db.transaction():
        send(db, [get(db, webhook.id).id], TEST)
        return log(db, webhook, 1)[0]


def log(db: Database, webhook: Webhook, limit: int = -1, offset: int = 0) -> list[Delivery]:
    """Newest first."""
    rest = "WHERE webhook_id = ? AND status != 'undecided' ORDER BY number DESC LIMIT ? OFFSET ?"
    return db.records(Delivery, "deliveries", rest, webhook.id, limit, offset)


def last_tried(db: Database, webhook: Webhook) -> Delivery | None:
    rest = "WHERE webhook_id = ? AND attempts ORDER BY attempted_at DESC LIMIT 1"
    return next(iter(db.records(Delivery, "deliveries", rest, webhook.id)), None)


def log_length(db: Database, webhook: Webhook) -> int:
    return int(db.value("SELECT count(*) FROM deliveries WHERE webhook_id = ? AND status != 'undecided'", webhook.id))


def due(db: Database, webhook: Webhook, limit: int) -> list[Delivery]:
    rest = "WHERE status = 'pending' AND webhook_id = ? AND due_at <= ? ORDER BY due_at, number LIMIT ?"
    return db.records(Delivery, "deliveries", rest, webhook.id, now(), limit)


def undecided(db: Database) -> Event | None:
    """The oldest run.changed that may or may not be true."""
    found = db.records(Delivery, "deliveries", "WHERE status = 'undecided' ORDER BY number LIMIT 1")
    return found[0].event if found else None


def decide(db: Database, event: Event, happened: bool) -> None:
    action = "UPDATE deliveries SET status = 'pending'" if happened else "DELETE FROM deliveries"
    db.execute(f"{action} WHERE status = 'undecided' AND json_extract(event, '$.id') = ?", [event.id])


def record_attempt(
    db: Database, delivery: Delivery, started_at: str, response_status: int | None, error: str | None
) -> None:
    status, due_at, finished_at = "failed" if error else "delivered", None, None
    if error and delivery.attempts < len(RETRY_PAUSES):
        status, due_at = "pending", timestamp(datetime.now(UTC) + timedelta(seconds=RETRY_PAUSES[delivery.attempts]))
    else:
        finished_at = now()
    with db.transaction():
        db.execute(
            "UPDATE deliveries SET attempts = attempts + 1, status = ?, due_at = ?, attempted_at = ?, finished_at = ?, "
            "response_status = ?, error = ? WHERE number = ? AND status = 'pending'",
            (status, due_at, started_at, finished_at, response_status, error, delivery.number),
        )
        db.execute(
            "DELETE FROM deliveries WHERE number IN (SELECT number FROM deliveries "
            "WHERE webhook_id = ? AND finished_at IS NOT NULL ORDER BY number DESC LIMIT -1 OFFSET ?)",
            (delivery.webhook_id, LOG_LENGTH),
        )
