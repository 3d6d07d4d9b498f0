"""Setting webhooks up, under the rules for their targets. These block: call them in a thread."""

import asyncio
from collections.abc import Iterable
from typing import Any, get_args

import msgspec
from yarl import URL

from gluecrawl.downloads import network
from gluecrawl.environment import whole_number
from gluecrawl.errors import UsageError
from gluecrawl.server.errors import RefusalError
from gluecrawl.store import webhooks
from gluecrawl.store.database import Database
from gluecrawl.store.events import EventType
from gluecrawl.store.webhooks import Webhook

MOST_WEBHOOKS = 5
MAX_URL_LENGTH = 2000


def create(db: Database, key_id: str | None, url: str, events: Iterable[str]) -> Webhook:
    """The URL is kept as it was spelt, because clients find their webhook by it."""
    wanted = _checked_events(events)
    asyncio.run(check_target(url.strip()))
    most = whole_number("GLUECRAWL_MAX_WEBHOOKS") or MOST_WEBHOOKS
    with db.transaction():
        if len(webhooks.list_webhooks(db)) >= most:
            advice = "Delete one, or have the operator raise GLUECRAWL_MAX_WEBHOOKS."
            raise RefusalError(409, "webhook_limit_reached", f"There can be {most} webhooks. {advice}", limit=most)
        return webhooks.create(db, url.strip(), wanted, key_id)


def change(
    db: Database,
    key_id: str | None,
    webhook: Webhook,
    url: str | None = None,
    events: Iterable[str] | None = None,
    enabled: bool | None = None,
) -> Webhook:
    """A key that gives it another address has set it. So has one that switches on a webhook which no key has set."""
    changes: dict[str, Any] = {} if enabled is None else {"enabled": enabled}
    if (url is not None and url.strip() != webhook.url) or (enabled and not (webhook.enabled or webhook.key_id)):
        changes["key_id"] = key_id
    if events is not None:
        changes["events"] = _checked_events(events)
    if url is not None:
        asyncio.run(check_target(url.strip()))
        changes["url"] = url.strip()
    return webhooks.update(db, webhook, **changes)


async def check_target(url: str) -> None:
    try:
        target = URL(url)  # the parser of the client that will send to it
        host = target.raw_host
        if not (host and target.scheme in ("http", "https") and url.isprintable() and len(url) <= MAX_URL_LENGTH):
            raise ValueError(url)
        addresses = await _addresses(host)
        network.check(host, addresses)
    except ValueError:
        raise _refused("That is not a URL that can be used. Give one such as https://example.com/hook.") from None
    except network.PrivateAddressError as error:
        raise _refused(str(error)) from None
    allowed = network.is_allowed(host) or (addresses and all(network.is_allowed(host, each) for each in addresses))
    if target.scheme != "https" and not allowed:
        raise _refused("A webhook's URL must be https. An operator can allow http for a host in GLUECRAWL_ALLOW_HOSTS.")


async def _addresses(host: str) -> list[str]:
    """A name may have no address yet. Each delivery checks those that it connects to."""
    try:
        return await network.resolve(host)
    except OSError:
        return []


def _checked_events(events: Iterable[str]) -> list[EventType]:
    try:
        if wanted := msgspec.convert(list(dict.fromkeys(events)), list[EventType]):
            return wanted
    except msgspec.ValidationError:
        pass
    raise UsageError(f"Choose one or more of these events: {', '.join(get_args(EventType))}.")


def _refused(message: str) -> RefusalError:
    return RefusalError(422, "invalid_webhook_url", message)
