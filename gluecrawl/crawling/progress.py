"""What a run knows so far, beside its frontier and items. It is saved with every batch, so a run can resume."""

from typing import Literal

import msgspec
from msgspec import Struct, field

from gluecrawl.crawling.request import Cause, Outcome, Request
from gluecrawl.health.profile import Profile
from gluecrawl.store.database import Database
from gluecrawl.store.runs import Run
from gluecrawl.version import __version__
from gluecrawl.wording import counted

READINGS = 2
BLOCKED = "The site blocks this request. If you have access, use --login-url, --login, --cookie, --header or --auth."
OVERLOADED = "Try again later, or with a lower --concurrency."
GATED = "Answer it once with `gluecrawl login`, and pass the saved file with --login."
ADVICE: dict[Cause, str] = {
    "robots.txt": "If the site's owner allows it, use --ignore-robots.",
    "certificate": "If you trust its issuer, pass that certificate with --ca-bundle.",
    "no browser": "",
    "a login page": BLOCKED,
    "a challenge page": BLOCKED,
    "an error page": OVERLOADED,
    "a waiting room": "Try again later.",
    "an age check": GATED,
    "a consent page": GATED,
}


class Unread(Struct):
    """Pages of one sort: how many, and the first of them."""

    count: int = 0
    url: str = ""
    status: int = 0
    reason: str = ""
    cause: Cause | None = None

    def add(self, outcome: Outcome, reason: str | None = None) -> None:
        if not self.count:
            self.url, self.status, self.cause = outcome.url, outcome.status, outcome.cause
            self.reason = reason or outcome.error or f"it is {outcome.skipped}"
        self.count += 1

    def explain(self) -> str:
        return f"Cannot read {self.url}: {self.reason.rstrip('.')}. {self.advice}".strip()

    def summary(self, noun: str) -> str:
        return f"{counted(self.count, noun)} could not be read, first {self.url}: {self.reason.rstrip('.')}."

    def gap(self, noun: str) -> str:
        return self.summary(noun) + ("" if self._has_own_advice else " Run the job again later.")

    @property
    def advice(self) -> str:
        if self.cause:
            return ADVICE[self.cause]
        if self.status in (401, 403):
            return BLOCKED
        if self.status >= 500 or self.status == 429:
            return OVERLOADED
        return "" if self._has_own_advice else "Check the URL, or try again later."

    @property
    def _has_own_advice(self) -> bool:
        """A bare reason is a clause. One with a full stop goes on to say what to do."""
        return self.reason.endswith(".")


class Healing(Struct):
    """A config that is being tried. It becomes a version of the job only if the whole run bears it out."""

    config: str
    drift: list[str]  # empty if the site is as it was, and the run has only settled how its numbers are written
    changes: list[str]


class LooseEnd(Struct):
    """Where a listing ended, and the requests that will show whether it should have."""

    url: str
    headline: str  # of its last page with rows
    kind: Literal["last page", "empty page", "only page"] = "last page"
    requests: list[Request] = []


class Progress(Struct):
    release: str = __version__
    readings: int = 1  # the format of those that the run keeps
    cookies: list[tuple[str, bytes]] = []  # that sites have set, each with its address; kept until the run ends
    landed_hosts: list[str] = []
    redirected: bool = False
    depth_cut: bool = False
    expansion_cut: bool = False
    explored: int = 0  # pages of a scrape that held no rows and were read for their links
    shells: int = 0
    overlap: int = 0  # rows that an earlier page had too, and that were kept
    reused_details: bool = False  # some were not fetched, as the last good run had them
    caught_up: bool = False  # the reading stopped at a page of known rows
    superseded: bool = False  # some staged rows have been read again
    open_ends: list[LooseEnd] = []
    lengths: dict[int, int] = {}  # how many of a crawl's pages have content of each length, in powers of two
    echoes: int = 0  # pages of a crawl with the same content as the page before
    gone: int = 0
    skipped: dict[str, int] = {}
    notes: list[str] = []
    lost: Unread = field(default_factory=Unread)
    lost_sitemaps: Unread = field(default_factory=Unread)
    unread_starts: Unread = field(default_factory=Unread)
    missing_listings: Unread = field(default_factory=Unread)
    lost_details: Unread = field(default_factory=Unread)
    absent_details: Unread = field(default_factory=Unread)
    profile: Profile = field(default_factory=Profile, name="tally")
    healed: Healing | None = None

    def skip(self, reason: str) -> None:
        self.skipped[reason] = self.skipped.get(reason, 0) + 1


def load_progress(db: Database, run: Run) -> Progress | None:
    text = db.value("SELECT progress FROM runs WHERE number = ?", run.number)
    return msgspec.json.decode(text, type=Progress) if text else None
