"""Sends the events that wait in the database to their webhooks, signed, at least once each."""

import asyncio
import hmac
import logging
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable

import aiohttp
import msgspec

from gluecrawl.downloads.connector import GuardedConnector
from gluecrawl.downloads.proxies import usual_proxy
from gluecrawl.errors import UsageError
from gluecrawl.server.errors import RefusalError
from gluecrawl.server.service import Service
from gluecrawl.server.webhook_setup import check_target
from gluecrawl.store import jobs, runs, webhooks
from gluecrawl.store.database import now
from gluecrawl.store.diff import has_changes
from gluecrawl.store.events import Event
from gluecrawl.store.webhooks import Delivery, Webhook
from gluecrawl.version import __version__

logger = logging.getLogger(__name__)
LOOK_SECONDS = 0.25
FAULT_SECONDS = 5
ATTEMPT_SECONDS = 10
AT_ONCE = 8  # for each webhook, so that a slow one holds up no other


def signature(secret: str, body: bytes, seconds: int) -> str:
    return f"t={seconds},v1={hmac.new(secret.encode(), b'%d.%b' % (seconds, body), 'sha256').hexdigest()}"


class WebhookSender:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._under_way: defaultdict[str, set[int]] = defaultdict(set)

    async def work(self) -> None:
        """Until it is cancelled. What is cut off then is sent again at the next start."""
        async with (
            aiohttp.ClientSession(connector=GuardedConnector(), cookie_jar=aiohttp.DummyCookieJar()) as self._client,
            aiohttp.ClientSession(cookie_jar=aiohttp.DummyCookieJar()) as self._to_proxy,
            asyncio.TaskGroup() as self._tasks,
        ):
            self._tasks.create_task(_keep_doing(self._send_due))
            self._tasks.create_task(_keep_doing(self._decide_changes))

    async def _decide_changes(self) -> None:
        while event := webhooks.undecided(self._service.db):
            await asyncio.to_thread(self._decide, event)

    def _decide(self, event: Event) -> None:
        db = self._service.db
        found = runs.select(db, "WHERE id = ?", event.data["run_id"])  # it may have been deleted since
        webhooks.decide(db, event, any(has_changes(db, jobs.get(db, run.job_id), run) for run in found))

    async def _send_due(self) -> None:
        db = self._service.db
        for webhook in webhooks.list_webhooks(db):
            under_way = self._under_way[webhook.id]
            for delivery in webhooks.due(db, webhook, AT_ONCE):
                if delivery.number not in under_way and len(under_way) < AT_ONCE:
                    under_way.add(delivery.number)
                    self._tasks.create_task(self._attempt(webhook, delivery))

    async def _attempt(self, webhook: Webhook, delivery: Delivery) -> None:
        try:
            started_at = now()
            status, error = await self._post(webhook, msgspec.json.encode(delivery.event))
            await asyncio.to_thread(
                lambda: webhooks.record_attempt(self._service.db, delivery, started_at, status, error)
            )
        except Exception:
            await _report_fault()
        self._under_way[webhook.id].discard(delivery.number)

    async def _post(self, webhook: Webhook, body: bytes) -> tuple[int | None, str | None]:
        """The status of the answer, and what was wrong."""
        headers = {
            "Content-Type": "application/json",
            "User-Agent": f"Gluecrawl/{__version__}",
            "X-Gluecrawl-Signature": signature(webhook.secret, body, int(time.time())),
        }
        try:
            async with asyncio.timeout(ATTEMPT_SECONDS):
                await check_target(webhook.url)  # the operator may have withdrawn an allowance since
                proxy = usual_proxy(webhook.url)  # the operator's own, which may well be on a private address
                post = (self._to_proxy if proxy else self._client).post
                async with post(webhook.url, data=body, headers=headers, proxy=proxy, allow_redirects=False) as answer:
                    status = answer.status
        except TimeoutError:
            return None, f"No answer within {ATTEMPT_SECONDS} seconds."
        except (aiohttp.ClientHttpProxyError, aiohttp.ClientProxyConnectionError):  # theirs may quote its password
            return None, "The proxy cannot be reached, or refused the request."
        except (RefusalError, UsageError, aiohttp.ClientError, OSError, ValueError) as error:
            return None, f"{error!s:.300}" or type(error).__name__
        advice = " Redirects are not followed: give the final URL." * (300 <= status < 400)
        return status, None if 200 <= status < 300 else f"The receiver answered {status}.{advice}"


async def _keep_doing(step: Callable[[], Awaitable[None]]) -> None:
    while True:
        try:
            await step()
        except Exception:
            await _report_fault()
        await asyncio.sleep(LOOK_SECONDS)


async def _report_fault() -> None:
    logger.exception("Sending webhooks met a fault, and will try again")
    await asyncio.sleep(FAULT_SECONDS)
