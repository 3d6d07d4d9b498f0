"""From a request to its handler, for the API and the dashboard alike. A handler is a plain function in a table."""

import re
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, TypeVar, get_type_hints

import anyio.to_thread
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from gluecrawl.server.limits import Limit, Limiter

Handler = TypeVar("Handler", bound=Callable[..., Any])
WRITERS = 16


@dataclass
class Endpoint:
    method: str
    path: str
    handler: Callable[..., Any]
    limit: Limit | None = None
    quick: bool = False  # it neither writes nor reads much, so it needs no thread
    status: int = 200
    gives: Any = None  # for OpenAPI: the shape of the JSON, where the handler makes its own response
    public: bool = False  # a page that needs no signing in
    embedded: bool = False  # a page may load it as a part of itself

    @cached_property
    def types(self) -> dict[str, Any]:
        return get_type_hints(self.handler)

    @cached_property
    def path_names(self) -> list[str]:
        return re.findall(r"{(\w+)}", self.path)


class Endpoints(list[Endpoint]):
    """Called, it is the decorator that adds a handler."""

    def __call__(self, method: str, path: str, **details: Any) -> Callable[[Handler], Handler]:
        def add(handler: Handler) -> Handler:
            self.append(Endpoint(method, path, handler, **details))
            return handler

        return add


def routes(endpoints: Iterable[Endpoint], answer: Callable[[Endpoint, Request], Awaitable[Response]]) -> list[Route]:
    """One for each path, so that a wrong method is told all the right ones."""

    async def choose(methods: dict[str, Endpoint], request: Request) -> Response:
        return await answer(methods["GET" if request.method == "HEAD" else request.method], request)

    by_path: defaultdict[str, dict[str, Endpoint]] = defaultdict(dict)
    for endpoint in endpoints:
        by_path[endpoint.path][endpoint.method] = endpoint
    return [Route(path, partial(choose, methods), methods=list(methods)) for path, methods in by_path.items()]


class HandlerPool:
    """Calls handlers within a key's rate limits, and off the event loop."""

    def __init__(self, rate_factor: float) -> None:
        self._limiter = Limiter(rate_factor)
        # Writers may wait long for the database or the mapper. They have threads of their own, so no reader waits.
        self._writers = anyio.CapacityLimiter(WRITERS)

    async def call(self, endpoint: Endpoint, key: str | None, handler: Callable[[], Response]) -> Response:
        with self._limiter.counting(key or "", endpoint.limit if key else None):
            if endpoint.quick:
                return handler()
            return await anyio.to_thread.run_sync(handler, limiter=None if endpoint.method == "GET" else self._writers)
