"""Who is signed in, and what waits for the next page that they see."""

import secrets
from dataclasses import dataclass, field
from functools import lru_cache

from gluecrawl.jobs.job import Job, Origin
from gluecrawl.jobs.options import having
from gluecrawl.store import keys, sign_ins
from gluecrawl.store.database import Database

MOST_REMEMBERED = 1000


def same_token(given: str, token: str) -> bool:
    return secrets.compare_digest(given.encode(), token.encode())


@dataclass
class User:
    key_id: str | None  # None for the local user, who came by the one-time link
    token: str
    notes: list[str] = field(default_factory=list)  # for the next page that they see
    secret: tuple[str, str] | None = None  # what it is, and its text: shown once, likewise

    @property
    def csrf(self) -> str:
        """It follows from the token, so a form that is open outlasts a restart."""
        return keys.digest(f"form {self.token}")

    @property
    def origin(self) -> Origin:
        return "api" if self.key_id else "local"

    def may_steer(self, job: Job) -> bool:
        """A local job reaches private addresses with its owner's secrets. A key may repeat it, and no more."""
        return self.origin == "local" or job.origin != "local"

    def may_edit(self, job: Job) -> bool:
        """Nor may a key choose what goes to the owner's destinations."""
        return self.origin == "local" or (self.may_steer(job) and not having("local", job.options))


class Sessions:
    def __init__(self) -> None:
        self._user = lru_cache(MOST_REMEMBERED)(User)  # the same one each time, for the sake of its notes

    def by_link(self, db: Database, token: str) -> User | None:
        return self._user(None, sign_ins.begin(db, None)) if sign_ins.use_link(db, token) else None

    def by_key(self, db: Database, key: str) -> User | None:
        key_id = keys.identify(db, key)
        return self._user(key_id, sign_ins.begin(db, key_id)) if key_id else None

    def find(self, db: Database, token: str) -> User | None:
        found = sign_ins.find(db, token)
        return self._user(found.key_id, token) if found else None
