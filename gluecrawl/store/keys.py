"""API keys. Each is long and random, so a plain hash of it is safe to store."""

import secrets
from hashlib import sha256

from msgspec import Struct

from gluecrawl.errors import UnknownError, UsageError
from gluecrawl.store import webhooks
from gluecrawl.store.database import Database, now
from gluecrawl.wording import counted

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
    db.insert("keys", id=key[:ID_LENGTH], name=name.strip(), digest=digest(key), created_at=now())
    return key


def list_keys(db: Database) -> list[Key]:
    return db.records(Key, "keys", "ORDER BY rowid")


def identify(db: Database, key: str) -> str | None:
    """The id of this key, if it is a good one."""
    id: str | None = db.value("SELECT id FROM keys WHERE digest = ?", digest(key))
    return id


def revoke(db: Database, reference: str) -> str:
    """By its id, its name or the key itself. Its sign-ins end and its webhooks stop. Returns what to tell the user."""
    with db.transaction():
        rest = "WHERE ?1 IN (id, nullif(name, '')) OR digest = ?2"
        found = db.records(Key, "keys", rest, reference.strip(), digest(reference))
        if not found:
            raise UnknownError("There is no such key. `gluecrawl keys list` shows their ids.")
        if len(found) > 1:
            raise UsageError(f"Several keys have that name. Give one id: {', '.join(key.id for key in found)}.")
        key = found[0]
        stopped = [webhook for webhook in webhooks.list_webhooks(db) if webhook.key_id == key.id and webhook.enabled]
        for webhook in stopped:
            webhooks.update(db, webhook, enabled=False)
        db.execute("DELETE FROM keys WHERE id = ?", [key.id])
    also = f", and switched off {counted(len(stopped), 'webhook')} that it set" if stopped else ""
    return f"Revoked the key {key.id}{also}."


def digest(token: str) -> str:
    return sha256(token.strip().encode()).hexdigest()
