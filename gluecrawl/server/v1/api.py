"""The /v1 application: every call needs a key, and every error has one shape."""

import sqlite3

from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from gluecrawl.errors import GluecrawlError
from gluecrawl.server.errors import RefusalError
from gluecrawl.server.routing import HandlerPool, routes
from gluecrawl.server.service import Service
from gluecrawl.server.v1 import diffs, jobs, runs, webhooks
from gluecrawl.server.v1.answering import Answerer, error_response
from gluecrawl.store import keys

ENDPOINTS = [*jobs.endpoint, *diffs.endpoint, *runs.endpoint, *webhooks.endpoint]
NO_KEY = "Send a good API key as `Authorization: Bearer KEY`. Make one with `gluecrawl keys create`."


def create_api(service: Service, pool: HandlerPool) -> Starlette:
    api = Starlette(
        routes=routes(ENDPOINTS, Answerer(service, pool).answer),
        middleware=[Middleware(KeyCheck, service)],
        exception_handlers=dict.fromkeys((GluecrawlError, HTTPException, sqlite3.DatabaseError, Exception), refuse),
    )
    api.router.redirect_slashes = False  # the redirect would be built from the caller's Host header
    return api


async def refuse(_: Request, error: Exception) -> Response:
    return error_response(error)


class KeyCheck:
    def __init__(self, app: ASGIApp, service: Service) -> None:
        self._app, self._service = app, service

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        scheme, _, key = Headers(scope=scope).get("authorization", "").partition(" ")
        scope["user"] = keys.identify(self._service.db, key) if scheme.lower() == "bearer" else None
        answer = self._app if scope["user"] else error_response(RefusalError(401, "invalid_api_key", NO_KEY))
        await answer(scope, receive, send)
