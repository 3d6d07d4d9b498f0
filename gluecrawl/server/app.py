"""The web application: /v1, two open endpoints beside it, and the dashboard at every other path."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from starlette.applications import Starlette
from starlette.routing import Mount
from starlette.types import ASGIApp

from gluecrawl.server.courier import Courier
from gluecrawl.server.service import Service


def create_app(service: Service, dashboard: ASGIApp, rate_factor: float = 1) -> Starlette:
    @asynccontextmanager
    async def background_work(_: Starlette) -> AsyncIterator[None]:
        service.queue.start()
        sending = asyncio.create_task(Courier(service).work())
        yield
        sending.cancel()
        with suppress(asyncio.CancelledError):
            await sending
        service.queue.stop()

    return Starlette(routes=[Mount("", dashboard)], lifespan=background_work)
