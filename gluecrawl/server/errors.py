"""Refusals that have a code of their own in the API."""

from typing import Any

from gluecrawl.errors import GluecrawlError


class RefusalError(GluecrawlError):
    def __init__(self, status: int, code: str, message: str, **extras: Any) -> None:
        super().__init__(message)
        self.status, self.code, self.extras = status, code, extras
