"""A request as plain data, so that it can be stored, queued and sent to another machine."""

from msgspec import Struct


class Fetch(Struct, frozen=True, omit_defaults=True):
    url: str
    method: str = "GET"
    body: str = ""
    headers: tuple[tuple[str, str], ...] = ()
