"""From a request to its handler, and from what that returns or raises to an answer."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import anyio.to_thread
import msgspec
from starlette.datastructures import QueryParams
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from gluecrawl.errors import UsageError
from gluecrawl.server import rights
from gluecrawl.server.errors import as_refusal
from gluecrawl.server.forms import Form, read_form
from gluecrawl.server.limits import Limiter, read_body
from gluecrawl.server.service import Service
from gluecrawl.server.v1.endpoints import Endpoint
from gluecrawl.store import webhooks
from gluecrawl.store.database import Database

WRITERS = 16
FINDERS: dict[str, Callable[[Database, str], Any]] = {
    "job": rights.find_job,
    "run": rights.find_run,
    "webhook": webhooks.get,
}


class Answerer:
    def __init__(self, service: Service, rate_factor: float) -> None:
        self._service = service
        self._limiter = Limiter(rate_factor)
        # Writers may wait long for the database. They have threads of their own, so that readers never wait for them.
        self._writers = anyio.CapacityLimiter(WRITERS)

    async def answer(self, methods: Mapping[str, Endpoint], request: Request) -> Response:
        endpoint = methods["GET" if request.method == "HEAD" else request.method]
        with self._limiter.counting(request.scope["user"], endpoint.limit):
            body = await read_body(request) if "body" in endpoint.types else b""
            call = partial(self._call, endpoint, request, body)
            if endpoint.quick:
                return call()
            return await anyio.to_thread.run_sync(call, limiter=None if endpoint.method == "GET" else self._writers)

    def _call(self, endpoint: Endpoint, request: Request, body: bytes) -> Response:
        arguments: dict[str, Any] = {"service": self._service}
        for name, text in request.path_params.items():
            arguments[name] = FINDERS[name](self._service.db, text) if name in FINDERS else text
        try:
            if query_type := endpoint.types.get("query"):
                arguments["query"] = _read_query(request.query_params, query_type)
            if body_type := endpoint.types.get("body"):
                fields = _fields(body)
                arguments |= {"body": _read_fields(fields, body_type), "sent": list(fields)}
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise UsageError(f"The request cannot be used: {error!s:.300}. See /openapi.json.") from None
        given = endpoint.handler(**{name: value for name, value in arguments.items() if name in endpoint.types})
        if given is None:
            return Response(status_code=endpoint.status)
        return given if isinstance(given, Response) else json_response(given, endpoint.status)


def _read_query(query: QueryParams, query_type: type[msgspec.Struct]) -> Any:
    """A name that is repeated stands for a list with commas, so that no value is dropped."""
    return msgspec.convert({name: ",".join(query.getlist(name)) for name in query}, query_type, strict=False)


def _fields(body: bytes) -> dict[str, Any]:
    """No body is an empty one, and null is no value. Windows tools may start a file with a byte-order mark."""
    fields = msgspec.json.decode(body.decode("utf-8-sig").strip() or "{}", type=dict[str, Any])
    return {name: value for name, value in fields.items() if value is not None}


def _read_fields(fields: dict[str, Any], body_type: type[msgspec.Struct]) -> Any:
    return read_form(fields, body_type) if issubclass(body_type, Form) else msgspec.convert(fields, body_type)


def json_response(value: Any, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, media_type="application/json")


def error_response(error: Exception) -> Response:
    refusal = as_refusal(error)
    response = json_response(
        {"error": {"code": refusal.code, "message": str(refusal), **refusal.extras}}, refusal.status
    )
    if isinstance(error, HTTPException):
        response.headers.update(error.headers or {})
    elif refusal.status == 429:
        response.headers["Retry-After"] = str(refusal.extras["retry_after"])
    elif refusal.status == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    return response
