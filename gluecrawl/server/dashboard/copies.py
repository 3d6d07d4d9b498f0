"""A job's saved pages and its config, as the screens that correct it need them."""

from contextlib import closing
from functools import cached_property, lru_cache
from pathlib import Path

import msgspec
from turbohtml import Element

from gluecrawl.errors import UnknownError, UsageError
from gluecrawl.extract.config import Config
from gluecrawl.jobs.job import Job
from gluecrawl.mapper.clicks.samples import Click, SamplePages
from gluecrawl.pages.page import Page
from gluecrawl.server.dashboard.calls import Call
from gluecrawl.server.errors import RefusalError
from gluecrawl.store import configs, jobs, snapshots
from gluecrawl.store.database import connect

KEPT = 2  # parsed pages are large


class SavedCopy:
    """A place is a page's role and an element's number in it, as in "listing:12"."""

    def __init__(self, pages: dict[str, Page], time: str) -> None:
        self.pages, self.time = pages, time
        self.samples = SamplePages(self._of("listing"), self._of("data"), self._of("detail"))

    def _of(self, kind: str) -> list[Page]:
        return [page for role, page in self.pages.items() if role.startswith(kind)]

    @cached_property
    def _clicks(self) -> dict[str, Click]:
        return {
            f"{role}:{number}": Click(page, element)
            for role, page in self.pages.items()
            if not role.startswith("data")
            for number, element in enumerate(page.document.iter_elements())
        }

    @cached_property
    def places(self) -> dict[Element, str]:
        return {click.element: place for place, click in self._clicks.items()}

    def clicks(self, places: list[str]) -> list[Click]:
        return [self._clicks[place] for place in places if place in self._clicks]


def job_to_correct(call: Call) -> Job:
    if call.job.kind != "scrape":
        raise UsageError("A crawl has no columns to check. Open one of its runs to see its pages.")
    if not call.user.may_steer(call.job):
        advice = "Sign in with the link that `gluecrawl serve` prints, or create a new job."
        raise RefusalError(
            403, "not_local", f"This job belongs to the local user, so a key cannot correct it. {advice}"
        )
    return call.job


def config_of(call: Call) -> Config | None:
    """The job's own, or else the draft that came with its copy, which may have no columns."""
    job = job_to_correct(call)
    if job.config_version:
        return configs.in_use(call.db, job)
    draft = snapshots.draft(call.db, job)
    return msgspec.json.decode(draft, type=Config) if draft else None


def copy_of(call: Call) -> SavedCopy | None:
    time = snapshots.times(call.db, job_to_correct(call)).get("listing")
    return _parsed(call.service.path, call.job.id, time) if time else None


def state_of(call: Call) -> str:
    """Clicks and numbered alternatives mean something only for one copy and one config."""
    job = job_to_correct(call)
    return f"{job.config_version} {len(job.accepted_doubts)} {snapshots.times(call.db, job).get('listing')}"


def as_shown(call: Call) -> tuple[SavedCopy, Config]:
    copy, config = copy_of(call), config_of(call)
    if copy is None or config is None or call.text("state") != state_of(call):
        raise UnknownError("The job or its copy has changed since this page was opened. Reload the page.")
    return copy, config


@lru_cache(KEPT)
def _parsed(path: Path, job_id: str, time: str) -> SavedCopy:
    with closing(connect(path)) as db:
        job = jobs.get(db, job_id)
        return SavedCopy(
            {role: page for role in snapshots.times(db, job) if (page := snapshots.page(db, job, role))}, time
        )
