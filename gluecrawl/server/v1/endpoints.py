"""An endpoint is a plain function. Its signature says what it takes and gives, for both the router and OpenAPI."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, TypeVar, get_type_hints

from msgspec import Meta, Struct

from gluecrawl.server.limits import Limit

Handler = TypeVar("Handler", bound=Callable[..., Any])
Offset = Annotated[int, Meta(ge=0, le=2**53)]


class Paging(Struct):
    limit: Annotated[int, Meta(ge=1, le=100)] = 100
    offset: Offset = 0


@dataclass
class Endpoint:
    """The handler's parameters may be `service`, `query`, `body`, `sent` (the body's keys) and the path's names."""

    method: str
    path: str
    handler: Callable[..., Any]
    status: int = 200
    limit: Limit | None = None
    quick: bool = False  # it neither writes nor reads much, so it needs no thread
    gives: Any = None  # the shape of the JSON, where the handler makes its own response

    @cached_property
    def types(self) -> dict[str, Any]:
        return get_type_hints(self.handler)

    @cached_property
    def path_names(self) -> list[str]:
        return re.findall(r"{(\w+)}", self.path)


class Endpoints(list[Endpoint]):
    def __call__(self, method: str, path: str, **details: Any) -> Callable[[Handler], Handler]:
        def add(handler: Handler) -> Handler:
            self.append(Endpoint(method, path, handler, **details))
            return handler

        return add
