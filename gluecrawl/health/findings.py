"""What the judge finds. Each finding has a cause that keeps its name from run to run, so a person can accept it."""

from collections.abc import Mapping
from typing import Literal

from msgspec import Struct

# Jobs store these names, so a released one never changes.
Cause = Literal[
    # The config no longer fits the site. These are healed, or the run is stale.
    "no-rows",
    "rows-changed",
    "column-changed",
    "pager-changed",
    # Part of the result is missing or in doubt. The run is partial, unless the cause has been accepted.
    "lost-listing",
    "lost-details",
    "lost-pages",
    "lost-sitemap",
    "page-limit",
    "cut-off",
    "dead-end",
    "pager-gone",
    "login-teaser",
    "thin-page",
    "skipped-page",
    "other-rows",
    "stated-total",
    "moving-listing",
    "empty-cells",
    "unread-cells",
    "other-unit",
    "other-values",
    "absent-details",
    "blank-details",
    "other-record",
    "collapse",
    "holding-page",
]
_DRIFT: tuple[Cause, ...] = ("no-rows", "rows-changed", "column-changed", "pager-changed")
_MUCH_WORSE = 2
_TRIFLE = 0.02


class Finding(Struct, frozen=True):
    cause: Cause
    text: str  # a sentence for the user
    size: float = 1.0  # how much is amiss for each part that is sound: see `odds`
    subject: str = ""  # what tells two faults of one cause apart, such as a column's name

    @property
    def key(self) -> str:
        return f"{self.cause} {self.subject}".rstrip()

    @property
    def is_drift(self) -> bool:
        return self.cause in _DRIFT


def odds(amiss: float, whole: float) -> float:
    """Unlike a share, this goes on doubling when most is already amiss."""
    return round(amiss / max(whole - amiss, 1), 4)


class Findings(Struct):
    faults: list[Finding] = []
    notes: list[str] = []

    @property
    def drift(self) -> list[str]:
        return [fault.text for fault in self.faults if fault.is_drift]

    @property
    def shortfall(self) -> list[str]:
        return [fault.text for fault in self.faults if not fault.is_drift]

    @property
    def columns(self) -> list[str]:
        """The names of those that drifted."""
        return [fault.subject for fault in self.faults if fault.cause == "column-changed"]

    @property
    def causes(self) -> dict[str, float]:
        """What there is to accept: each shortfall's key, with its size."""
        return {fault.key: fault.size for fault in sorted(self.faults, key=lambda f: f.size) if not fault.is_drift}

    def excusing(self, accepted: Mapping[str, float]) -> "Findings":
        """A fault that was accepted becomes a note, unless it has grown much worse."""
        found = Findings(notes=list(self.notes))
        for fault in self.faults:
            if fault.key in accepted and fault.size <= _MUCH_WORSE * accepted[fault.key] + _TRIFLE:
                found.notes.append(f"Accepted before: {fault.text}")
            else:
                found.faults.append(fault)
        return found
