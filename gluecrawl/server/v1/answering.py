"""From a request to its handler, and from what that returns or raises to an answer."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct
from starlette.datastructures import QueryParams
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from gluecrawl.errors import UsageError
from gluecrawl.server import rights
from gluecrawl.server.errors import as_refusal
from gluecrawl.server.forms import Form, read_form
from gluecrawl.server.limits import read_body
from gluecrawl.server.routing import Endpoint, HandlerPool
from gluecrawl.server.service import Service
from gluecrawl.store import webhooks
from gluecrawl.store.database import Database

Offset = Annotated[int, Meta(ge=0, le=2**53)]
FINDERS: dict[str, Callable[[Database, str], Any]] = {
    "job": rights.find_job,
    "run": rights.find_run,
    "webhook": webhooks.get,
}


class Window(Struct):
    limit: Annotated[int, Meta(ge=1, le=100)] = 100
    offset: Offset = 0


class Answerer:
    """A handler's parameters may be `service`, `key_id`, `query`, `body`, `sent` (its keys) and the path's names."""

    def __init__(self, service: Service, pool: HandlerPool) -> None:
        self._service, self._pool = service, pool

    async def answer(self, endpoint: Endpoint, request: Request) -> Response:
        body = await read_body(request) if "body" in endpoint.types else b""
        return await self._pool.call(endpoint, request.scope["user"], partial(self._call, endpoint, request, body))

    def _call(self, endpoint: Endpoint, request: Request, body: bytes) -> Response:
        arguments: dict[str, Any] = {"service": self._service, "key_id": request.scope["user"]}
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
