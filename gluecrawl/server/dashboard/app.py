"""From a request to its view, past the guards, and from an error to a page that says what to do."""

import logging
from functools import partial
from pathlib import Path

import anyio.to_thread
from starlette.datastructures import QueryParams
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Mount, Route, Router
from starlette.staticfiles import StaticFiles

from gluecrawl.errors import UnknownError
from gluecrawl.server.dashboard import guard, jobs, new_job, picker, runs, settings, sign_in  # noqa: F401
from gluecrawl.server.dashboard.calls import VIEWS, Call, View
from gluecrawl.server.dashboard.sessions import Sessions
from gluecrawl.server.errors import as_refusal
from gluecrawl.server.limits import Limiter, read_body
from gluecrawl.server.service import Service

logger = logging.getLogger(__name__)
THREADS = 16


class Dashboard:
    def __init__(self, service: Service, address: str, rate_factor: float) -> None:
        self._service = service
        self._sessions = Sessions()
        self._limiter = Limiter(rate_factor)
        self._threads = anyio.CapacityLimiter(THREADS)  # its own, so that slow actions never hold up the API
        reachable = address.replace("//0.0.0.0:", "//127.0.0.1:").replace("//[::]:", "//[::1]:")
        self.link = f"{reachable}/enter?token={self._sessions.link_token}"
        nowhere = View("GET", "/{rest:path}", _not_found, None, public=False, embedded=False)
        self.router = Router(
            [
                Mount("/static", StaticFiles(directory=Path(__file__).with_name("static"))),
                *(Route(v.path, partial(self._answer, v), methods=[v.method]) for v in (*VIEWS, nowhere)),
            ]
        )

    async def _answer(self, view: View, request: Request) -> Response:
        call = Call(self._service, self._sessions, request)
        try:
            response = await self._serve(view, call)
        except Exception as error:
            response = _refuse(call, error)
        for name, value in guard.HEADERS.items():
            response.headers.setdefault(name, value)
        return response

    async def _serve(self, view: View, call: Call) -> Response:
        request = call.request
        guard.check_host(request)
        if not view.embedded:
            guard.check_not_embedded(request)
        call.signed_in = self._sessions.find(call.db, request.cookies.get(sign_in.cookie_name(request), ""))
        key_id = None if view.public else call.user.key_id
        if view.method == "POST":
            call.form = QueryParams(await read_body(request))
            guard.check_form(request, None if view.public else call.user, call.text("csrf"))
        with self._limiter.counting(key_id or "", view.limit if key_id else None):
            return await anyio.to_thread.run_sync(view.handler, call, limiter=self._threads)


def _not_found(_: Call) -> Response:
    raise UnknownError("There is no page at this address.")


def _refuse(call: Call, error: Exception) -> Response:
    refusal = as_refusal(error)
    if refusal.status == 500:
        logger.error("The dashboard met a fault", exc_info=error)
    if call.scripted or refusal.code == "foreign_host":
        return PlainTextResponse(str(refusal), refusal.status)
    if refusal.status == 401:
        return call.page("sign_in", 401, problem=None if refusal.code == "signed_out" else str(refusal))
    return call.page("error", refusal.status, problem=str(refusal), missing=refusal.status == 404)
