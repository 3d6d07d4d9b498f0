"""API keys. Each is long and random, so a plain hash of it is safe to store."""

import secrets
from hashlib import sha256

from msgspec import Struct

from gluecrawl.errors import UnknownError, UsageError
from gluecrawl.store.database import Database, now

ID_LENGTH = 11
MAX_NAME_LENGTH = 100


class Key(Struct):
    id: str
    name: str
    created_at: str


def create(db: Database, name: str = "") -> str:
    """The key itself, which cannot be shown again."""
    if len(name) > MAX_NAME_LENGTH or not name.isprintable():
        raise UsageError(f"A key's name can have up to {MAX_NAME_LENGTH} printable characters.")
    key = f"gc_{secrets.token_hex(24)}"
    db.insert("keys", id=key[:ID_LENGTH], name=name.strip(), digest=_digest(key), created_at=now())
    return key


def list_keys(db: Database) -> list[Key]:
    return db.records(Key, "keys", "ORDER BY rowid")


def identify(db: Database, key: str) -> str | None:
    """The id of this key, if it is a good one."""
    id: str | None = db.value("SELECT id FROM keys WHERE digest = ?", _digest(key))
    return id


def revoke(db: Database, reference: str) -> Key:
    """By its id, its name or the key itself."""
    with db.transaction():
        rest = "WHERE ?1 IN (id, nullif(name, '')) OR digest = ?2"
        found = db.records(Key, "keys", rest, reference.strip(), _digest(reference))
        if not found:
            raise UnknownError("There is no such key. `gluecrawl keys list` shows their ids.")
        if len(found) > 1:
            raise UsageError(f"Several keys have that name. Give one id: {', '.join(key.id for key in found)}.")
        db.execute("DELETE FROM keys WHERE id = ?", [found[0].id])
    return found[0]


def _digest(key: str) -> str:
    return sha256(key.strip().encode()).hexdigest()
