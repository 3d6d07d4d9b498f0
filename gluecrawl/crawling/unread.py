"""Pages that were not read, and what to tell the user about them."""

from msgspec import Struct

from gluecrawl.crawling.tasks import Cause, Outcome
from gluecrawl.wording import counted

BLOCKED = "The site blocks this request. If you have access, pass it with --header, --cookie, --auth or --login."
OVERLOADED = "Try again later, or with a lower --concurrency."
ADVICE: dict[Cause, str] = {
    "robots.txt": "If the site's owner allows it, use --ignore-robots.",
    "certificate": "If you trust its issuer, pass that certificate with --ca-bundle.",
    "a login page": BLOCKED,
    "a challenge page": BLOCKED,
    "an error page": OVERLOADED,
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
