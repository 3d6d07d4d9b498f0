"""What a run knows so far, beside its frontier and items. It is saved with every batch, so a run can resume."""

import msgspec
from msgspec import Struct, field

from gluecrawl import __version__
from gluecrawl.crawling.unread import Unread
from gluecrawl.health import Tally
from gluecrawl.store.database import Database
from gluecrawl.store.runs import Run


class Healing(Struct):
    """A config that is being tried. It becomes a version of the job only if the whole run bears it out."""

    config: str
    drift: list[str]
    changes: list[str]


class Progress(Struct):
    release: str = __version__
    landed_hosts: list[str] = []
    redirected: bool = False
    depth_cut: bool = False
    expansion_cut: bool = False
    explored: int = 0  # pages of a scrape that held no rows and were read for their links
    shells: int = 0
    pages_close: bool = False  # a listing page had its closing tag
    overlap: int = 0  # rows that were on the page before too
    gone: int = 0
    skipped: dict[str, int] = {}
    notes: list[str] = []
    lost: Unread = field(default_factory=Unread)
    lost_sitemaps: Unread = field(default_factory=Unread)
    unread_starts: Unread = field(default_factory=Unread)
    missing_listings: Unread = field(default_factory=Unread)
    dead_ends: Unread = field(default_factory=Unread)  # listings that ended on an empty, repeated or broken page
    lost_details: Unread = field(default_factory=Unread)
    absent_details: Unread = field(default_factory=Unread)
    tally: Tally = field(default_factory=Tally)
    healed: Healing | None = None

    def skip(self, reason: str) -> None:
        self.skipped[reason] = self.skipped.get(reason, 0) + 1


def load_progress(db: Database, run: Run) -> Progress | None:
    text = db.value("SELECT progress FROM runs WHERE number = ?", run.number)
    return msgspec.json.decode(text, type=Progress) if text else None
