"""Events for webhooks. Each is written in the transaction of the change that causes it, by whichever process."""

import uuid
from typing import Any, Literal

from msgspec import Struct

from gluecrawl.store.database import Database, now

EventType = Literal["run.completed", "run.failed", "run.changed", "job.ready", "job.failed", "job.healed"]
TEST = "webhook.test"
MOST_KEPT = 10_000  # deliveries of one webhook, which pile up while no server runs


class Event(Struct):
    id: str
    type: str
    api_version: str
    created_at: str
    data: dict[str, Any]


def emit(db: Database, type: str, **data: Any) -> None:
    listeners = db.execute(
        "SELECT webhooks.id FROM webhooks, json_each(events) WHERE enabled AND value = ?", [type]
    ).fetchall()
    send(db, [id for (id,) in listeners], type, **data)
    if type == "run.completed":
        emit(db, "run.changed", **data)


def send(db: Database, webhook_ids: list[str], type: str, **data: Any) -> None:
    data = {name: value for name, value in data.items() if value is not None}
    event = Event(f"evt_{uuid.uuid4().hex}", type, "1", now(), data)
    # A diff can take long, and the caller holds the write lock. The sender works it out later.
    status = "undecided" if type == "run.changed" else "pending"
    for id in webhook_ids:
        db.insert("deliveries", webhook_id=id, event=event, status=status, due_at=event.created_at)
        db.execute(
            "DELETE FROM deliveries WHERE webhook_id = ?1 AND number <= "
            "(SELECT number FROM deliveries WHERE webhook_id = ?1 ORDER BY number DESC LIMIT 1 OFFSET ?2)",
            (id, MOST_KEPT),
        )
