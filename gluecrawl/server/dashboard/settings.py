"""API keys and webhooks."""

from collections.abc import Collection
from typing import NamedTuple

from starlette.responses import Response

from gluecrawl.errors import UsageError
from gluecrawl.server import webhook_setup
from gluecrawl.server.dashboard.calls import Call
from gluecrawl.server.errors import RefusalError
from gluecrawl.server.limits import WEBHOOK_WRITES
from gluecrawl.server.routing import Endpoints
from gluecrawl.store import keys, webhooks
from gluecrawl.store.events import EventType
from gluecrawl.store.webhooks import Webhook

endpoint = Endpoints()
DELIVERIES_A_PAGE = 50
# To a workflow, a run that finds no rows has completed, and only its job has failed. A person wants to hear of both.
TROUBLE: tuple[EventType, ...] = ("run.failed", "job.failed")
OCCASIONS: dict[EventType, str] = {
    "run.failed": "A run fails",
    "job.failed": "A job breaks",
    "run.completed": "A run completes",
    "run.changed": "The rows or pages have changed",
    "job.healed": "A job heals itself",
    "job.ready": "A job becomes ready",
}


class Checkbox(NamedTuple):
    label: str
    events: tuple[EventType, ...]
    ticked: bool


def _boxes(chosen: Collection[EventType]) -> list[Checkbox]:
    boxes = [Checkbox(label, (event,), event in chosen) for event, label in OCCASIONS.items()]
    trouble, others = boxes[: len(TROUBLE)], boxes[len(TROUBLE) :]
    if len({box.ticked for box in trouble}) > 1:  # a program chose so, and saving must not undo it
        return boxes
    return [Checkbox("A run fails, or a job breaks", TROUBLE, trouble[0].ticked), *others]


def _ticked(call: Call) -> list[str]:
    if events := " ".join(call.form.getlist("events")).split():
        return events
    raise UsageError("Tick at least one box under “Send it when”.")


@endpoint("GET", "/settings")
def show_settings(call: Call) -> Response:
    db = call.db
    return call.page(
        "settings",
        keys=keys.list_keys(db) if call.user.origin == "local" else None,
        webhooks=[(webhook, webhooks.last_tried(db, webhook)) for webhook in webhooks.list_webhooks(db)],
        boxes=_boxes(TROUBLE),
    )


@endpoint("POST", "/keys")
def create_key(call: Call) -> Response:
    _check_local(call)
    call.user.secret = "Your new API key", keys.create(call.db, call.text("name"))
    return call.go("/settings")


@endpoint("POST", "/keys/{key}/revoke")
def revoke_key(call: Call) -> Response:
    _check_local(call)
    return call.go("/settings", keys.revoke(call.db, call.request.path_params["key"]))


@endpoint("POST", "/webhooks", limit=WEBHOOK_WRITES)
def create_webhook(call: Call) -> Response:
    webhook = webhook_setup.create(call.db, call.user.key_id, call.text("url"), _ticked(call))
    call.user.secret = "The secret that signs this webhook's deliveries", webhook.secret
    return call.go(f"/webhooks/{webhook.id}")


@endpoint("GET", "/webhooks/{webhook}")
def show_webhook(call: Call) -> Response:
    webhook = _webhook(call)
    paging = call.paging(webhooks.log_length(call.db, webhook), DELIVERIES_A_PAGE)
    log = webhooks.log(call.db, webhook, paging.size, paging.start)
    live = any(delivery.status == "pending" for delivery in log)
    return call.page("webhook", webhook=webhook, log=log, paging=paging, boxes=_boxes(webhook.events), live=live)


@endpoint("POST", "/webhooks/{webhook}", limit=WEBHOOK_WRITES)
def change_webhook(call: Call) -> Response:
    events, enabled = _ticked(call), bool(call.text("enabled"))
    webhook = webhook_setup.change(call.db, call.user.key_id, _webhook(call), call.text("url"), events, enabled)
    return call.go(f"/webhooks/{webhook.id}", "Saved the webhook.")


@endpoint("POST", "/webhooks/{webhook}/test", limit=WEBHOOK_WRITES)
def test_webhook(call: Call) -> Response:
    return call.go(f"/webhooks/{webhooks.send_test(call.db, _webhook(call)).webhook_id}")


@endpoint("POST", "/webhooks/{webhook}/delete", limit=WEBHOOK_WRITES)
def delete_webhook(call: Call) -> Response:
    webhooks.delete(call.db, _webhook(call))
    return call.go("/settings", "Deleted the webhook.")


def _webhook(call: Call) -> Webhook:
    return webhooks.get(call.db, call.request.path_params["webhook"])


def _check_local(call: Call) -> None:
    if call.user.origin != "local":
        raise RefusalError(403, "not_local", "A key cannot manage keys. Use `gluecrawl keys` on the server.")
