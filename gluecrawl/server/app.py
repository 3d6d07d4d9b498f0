"""The web application: /v1, two open endpoints beside it, and the dashboard at every other path."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route

from gluecrawl.server.dashboard.app import Dashboard
from gluecrawl.server.routing import HandlerPool
from gluecrawl.server.service import Service
from gluecrawl.server.v1.answering import json_response
from gluecrawl.server.v1.api import ENDPOINTS, create_api, refuse
from gluecrawl.server.v1.openapi import document
from gluecrawl.server.webhook_sender import WebhookSender
from gluecrawl.version import __version__


def create_app(service: Service, rate_factor: float = 1) -> Starlette:
    @asynccontextmanager
    async def background_work(_: Starlette) -> AsyncIterator[None]:
        service.queue.start()
        sending = asyncio.create_task(WebhookSender(service).work())
        yield
        sending.cancel()
        with suppress(asyncio.CancelledError):
            await sending
        service.queue.stop()

    async def health(_: Request) -> Response:
        waiting = service.db.value("SELECT count(*) FROM runs WHERE state != 'finished' AND queued")
        return json_response({"status": "ok", "version": __version__, "unfinished_runs": waiting})

    described = json_response(document(ENDPOINTS))
    pool = HandlerPool(rate_factor)  # one for both, so that a key has one allowance
    routes = [
        Mount("/v1", create_api(service, pool)),
        Route("/health", health),
        Route("/openapi.json", described, methods=["GET"]),
        Mount("", Dashboard(service, pool).router),
    ]
    # A path with a line break in it matches no mount, and must not get the framework's own 404.
    return Starlette(routes=routes, lifespan=background_work, exception_handlers={404: refuse})
