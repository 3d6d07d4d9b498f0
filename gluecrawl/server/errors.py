"""Refusals: the status and code that an error has, in the API and the dashboard alike."""

import sqlite3
from typing import Any

from starlette.exceptions import HTTPException

from gluecrawl.errors import GluecrawlError, UnknownError, UsageError


class RefusalError(GluecrawlError):
    def __init__(self, status: int, code: str, message: str, **extras: Any) -> None:
        super().__init__(message)
        self.status, self.code, self.extras = status, code, extras


def as_refusal(error: Exception) -> RefusalError:
    match error:
        case RefusalError():
            return error
        case UnknownError():
            return RefusalError(404, "not_found", str(error))
        case UsageError():
            return RefusalError(422, "invalid_request", str(error))
        case GluecrawlError():
            return RefusalError(409, "conflict", str(error))
        case HTTPException(status_code=405):
            return RefusalError(405, "method_not_allowed", "This path does not take that method. See /openapi.json.")
        case HTTPException():
            return RefusalError(404, "not_found", "There is no such path. See /openapi.json.")
        case sqlite3.DatabaseError():
            return RefusalError(502, "enqueue_failed", f"The database could not be used: {error}. Nothing was changed.")
    return RefusalError(500, "internal_error", "Gluecrawl has a fault. The server's log has the details.")
