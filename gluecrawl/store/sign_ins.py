"""Sign-ins to the dashboard, and the link that opens one. Like keys, their tokens are stored as hashes."""

import secrets
from datetime import UTC, datetime, timedelta

from msgspec import Struct

from gluecrawl.store.database import Database, now, timestamp
from gluecrawl.store.keys import digest

LIFETIME = timedelta(days=14)
MOST_SIGN_INS = 100  # for each key


class SignIn(Struct):
    key_id: str | None  # None for the local user, who came by the link


def new_link(db: Database, address: str) -> str:
    """It takes the place of any link that has not been used."""
    token = secrets.token_urlsafe(24)
    with db.transaction():
        db.execute("DELETE FROM dashboard")
        db.insert("dashboard", address=address, link_digest=digest(token), created_at=now())
    return f"{address}/enter?token={token}"


def last_address(db: Database) -> str | None:
    address: str | None = db.value("SELECT address FROM dashboard")
    return address


def use_link(db: Database, token: str) -> bool:
    """True once."""
    if not db.value("SELECT 1 FROM dashboard WHERE link_digest = ? AND created_at > ?", digest(token), _oldest()):
        return False  # with no write, so that a stranger cannot keep the database busy
    return bool(db.execute("UPDATE dashboard SET link_digest = NULL WHERE link_digest = ?", [digest(token)]).rowcount)


def begin(db: Database, key_id: str | None) -> str:
    """The token for the browser to keep."""
    token = secrets.token_urlsafe(24)
    with db.transaction():
        db.insert("sign_ins", digest=digest(token), key_id=key_id, created_at=now())
        db.execute(
            "DELETE FROM sign_ins WHERE created_at <= ? OR rowid IN "
            "(SELECT rowid FROM sign_ins WHERE key_id IS ? ORDER BY rowid DESC LIMIT -1 OFFSET ?)",
            (_oldest(), key_id, MOST_SIGN_INS),
        )
    return token


def find(db: Database, token: str) -> SignIn | None:
    found = db.records(SignIn, "sign_ins", "WHERE digest = ? AND created_at > ?", digest(token), _oldest())
    return found[0] if found else None


def end(db: Database, token: str) -> None:
    db.execute("DELETE FROM sign_ins WHERE digest = ?", [digest(token)])


def end_all(db: Database) -> int:
    with db.transaction():
        db.execute("UPDATE dashboard SET link_digest = NULL")
        return db.execute("DELETE FROM sign_ins").rowcount


def _oldest() -> str:
    return timestamp(datetime.now(UTC) - LIFETIME)
