"""Who is signed in. Sessions live in memory, so stopping the server signs everyone out."""

import secrets
import threading
import time
from dataclasses import dataclass, field

from gluecrawl.jobs.job import Job, Origin
from gluecrawl.store import keys
from gluecrawl.store.database import Database

SESSION_SECONDS = 14 * 86400
MOST_SESSIONS = 100  # for each key


def new_token() -> str:
    return secrets.token_urlsafe(24)


def same_token(given: str, token: str) -> bool:
    return secrets.compare_digest(given.encode(), token.encode())


@dataclass
class User:
    key_id: str | None  # None for the local user, who came by the one-time link
    token: str = field(default_factory=new_token)
    csrf: str = field(default_factory=new_token)
    expires: float = field(default_factory=lambda: time.time() + SESSION_SECONDS)
    notes: list[str] = field(default_factory=list)  # for the next page that they see
    secret: tuple[str, str] | None = None  # what it is, and its text: shown once, likewise

    @property
    def origin(self) -> Origin:
        return "api" if self.key_id else "local"

    def may_steer(self, job: Job) -> bool:
        """A local job reaches private addresses with its owner's secrets. A key may repeat it, and no more."""
        return self.origin == "local" or job.origin != "local"


class Sessions:
    def __init__(self) -> None:
        self.link_token: str | None = new_token()
        self._users: dict[str, User] = {}
        self._lock = threading.Lock()

    def by_link(self, token: str) -> User | None:
        with self._lock:
            if not (self.link_token and same_token(token, self.link_token)):
                return None
            self.link_token = None
        return self._open(None)

    def by_key(self, db: Database, key: str) -> User | None:
        key_id = keys.identify(db, key)
        return self._open(key_id) if key_id else None

    def find(self, db: Database, token: str) -> User | None:
        user = self._users.get(token)
        if user is None or user.expires < time.time():
            return None
        return user if user.key_id is None or any(key.id == user.key_id for key in keys.list_keys(db)) else None

    def close(self, user: User) -> None:
        with self._lock:
            self._users.pop(user.token, None)

    def _open(self, key_id: str | None) -> User:
        user = User(key_id)
        with self._lock:
            self._users[user.token] = user
            for oldest in [other for other in self._users.values() if other.key_id == key_id][:-MOST_SESSIONS]:
                del self._users[oldest.token]
        return user
