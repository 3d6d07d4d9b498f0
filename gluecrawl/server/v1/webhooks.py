"""/v1/webhooks"""

from typing import Annotated

from msgspec import Meta, Struct

from gluecrawl.server import records, webhook_setup
from gluecrawl.server.limits import WEBHOOK_WRITES
from gluecrawl.server.records import delivery_record, webhook_record
from gluecrawl.server.routing import Endpoints
from gluecrawl.server.service import Service
from gluecrawl.server.v1.answering import Window
from gluecrawl.store import webhooks
from gluecrawl.store.events import EventType
from gluecrawl.store.webhooks import Webhook

endpoint = Endpoints()
Events = Annotated[list[EventType], Meta(min_length=1)]


class NewWebhook(Struct):
    url: Annotated[str, Meta(examples=["https://flows.example/hook"])]
    events: Events


class WebhookChange(Struct):
    url: str | None = None
    events: Events | None = None
    enabled: bool | None = None


class WebhookList(Struct):
    data: list[records.WebhookRecord]


class DeliveryList(Struct):
    data: list[records.DeliveryRecord]
    total: int
    limit: int
    offset: int


@endpoint("GET", "/webhooks", quick=True)
def list_webhooks(service: Service) -> WebhookList:
    """List all the webhooks."""
    return WebhookList([webhook_record(service.db, webhook) for webhook in webhooks.list_webhooks(service.db)])


@endpoint("POST", "/webhooks", status=201, limit=WEBHOOK_WRITES)
def create_webhook(service: Service, key_id: str, body: NewWebhook) -> records.WebhookRecord:
    """Create a webhook. No other answer holds its secret."""
    webhook = webhook_setup.create(service.db, key_id, body.url, body.events)
    record = webhook_record(service.db, webhook)
    record.secret = webhook.secret
    return record


@endpoint("GET", "/webhooks/{webhook}", quick=True)
def get_webhook(service: Service, webhook: Webhook) -> records.WebhookRecord:
    """Get a webhook."""
    return webhook_record(service.db, webhook)


@endpoint("PATCH", "/webhooks/{webhook}", limit=WEBHOOK_WRITES)
def change_webhook(service: Service, key_id: str, webhook: Webhook, body: WebhookChange) -> records.WebhookRecord:
    """Change a webhook. Its id and secret stay."""
    changed = webhook_setup.change(service.db, key_id, webhook, body.url, body.events, body.enabled)
    return webhook_record(service.db, changed)


@endpoint("DELETE", "/webhooks/{webhook}", status=204, limit=WEBHOOK_WRITES)
def delete_webhook(service: Service, webhook: Webhook) -> None:
    """Delete a webhook with its deliveries."""
    webhooks.delete(service.db, webhook)


@endpoint("POST", "/webhooks/{webhook}/test", status=202, limit=WEBHOOK_WRITES)
def test_webhook(service: Service, webhook: Webhook) -> records.DeliveryRecord:
    """Queue a webhook.test event. The delivery log shows how it went."""
    return delivery_record(webhooks.send_test(service.db, webhook))


@endpoint("GET", "/webhooks/{webhook}/deliveries", quick=True)
def list_deliveries(service: Service, webhook: Webhook, query: Window) -> DeliveryList:
    """List a webhook's deliveries, newest first."""
    found = [delivery_record(delivery) for delivery in webhooks.log(service.db, webhook, query.limit, query.offset)]
    return DeliveryList(found, webhooks.log_length(service.db, webhook), query.limit, query.offset)
