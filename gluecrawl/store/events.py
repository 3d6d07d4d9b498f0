"""Events for webhooks. Each is written in the transaction of the change that causes it."""

from typing import Any

from gluecrawl.store.database import Database


def emit(db: Database, type: str, **data: Any) -> None:
    pass
