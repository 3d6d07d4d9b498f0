"""From a request to its handler, past the guards, and from an error to a page that says what to do."""

import logging
from functools import partial
from pathlib import Path

from starlette.datastructures import QueryParams
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Mount, Router
from starlette.staticfiles import StaticFiles

from gluecrawl.errors import UnknownError
from gluecrawl.server.dashboard import clicks, guard, job_form, jobs, picker, runs, settings, sign_in
from gluecrawl.server.dashboard.advice import plain
from gluecrawl.server.dashboard.calls import Call
from gluecrawl.server.dashboard.sessions import Sessions
from gluecrawl.server.errors import as_refusal
from gluecrawl.server.limits import read_body
from gluecrawl.server.routing import Endpoint, HandlerPool, routes
from gluecrawl.server.service import Service

logger = logging.getLogger(__name__)
ENDPOINTS = [each for pages in (clicks, job_form, jobs, picker, runs, settings, sign_in) for each in pages.endpoint]


class Dashboard:
    def __init__(self, service: Service, pool: HandlerPool) -> None:
        self._service, self._pool = service, pool
        self._sessions = Sessions()
        static = Mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
        self.router = Router([static, *routes([*ENDPOINTS, Endpoint("GET", "/{rest:path}", _not_found)], self._answer)])

    async def _answer(self, endpoint: Endpoint, request: Request) -> Response:
        call = Call(self._service, self._sessions, request)
        try:
            response = await self._serve(endpoint, call)
        except Exception as error:
            response = _refuse(call, error)
        for name, value in guard.HEADERS.items():
            response.headers.setdefault(name, value)
        return response

    async def _serve(self, endpoint: Endpoint, call: Call) -> Response:
        request = call.request
        guard.check_host(request)
        if not endpoint.embedded:
            guard.check_not_embedded(request)
        call.signed_in = self._sessions.find(call.db, request.cookies.get(sign_in.cookie_name(request), ""))
        key_id = None if endpoint.public else call.user.key_id
        if endpoint.method == "POST":
            call.form = QueryParams(await read_body(request))
            guard.check_form(request, None if endpoint.public else call.user, call.text("csrf"))
        return await self._pool.call(endpoint, key_id, partial(endpoint.handler, call))


def _not_found(_: Call) -> Response:
    raise UnknownError("There is no page at this address.")


def _refuse(call: Call, error: Exception) -> Response:
    refusal = as_refusal(error)
    if refusal.status == 500:
        logger.error("The dashboard met a fault", exc_info=error)
    problem = plain(str(refusal), in_picker="/check" in call.request.headers.get("referer", ""))
    if call.scripted or refusal.code == "foreign_host":
        return PlainTextResponse(problem, refusal.status)
    if refusal.status == 401:
        return call.page("sign_in", 401, problem=None if refusal.code == "signed_out" else str(refusal))
    return call.page("error", refusal.status, problem=problem, missing=refusal.status == 404)
