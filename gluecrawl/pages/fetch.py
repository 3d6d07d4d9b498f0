"""A request as plain data, so that it can be stored, queued and sent to another machine."""

from msgspec import Struct
from msgspec.structs import replace

TOKEN = "GLUECRAWL_TOKEN"  # stands for an endpoint's token until the request is sent


class TokenPlace(Struct, frozen=True, forbid_unknown_fields=True):
    page: str
    pattern: str  # a regular expression for that page's HTML; its first group is the token


class Fetch(Struct, frozen=True, omit_defaults=True):
    url: str
    method: str = "GET"
    body: str = ""
    headers: tuple[tuple[str, str], ...] = ()
    token: TokenPlace | None = None

    def without(self, token: str) -> "Fetch":
        return replace(self, url=self.url.replace(token, TOKEN), body=self.body.replace(token, TOKEN))
