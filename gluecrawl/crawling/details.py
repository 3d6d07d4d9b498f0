"""Detail pages that are not their row's own. Their cells would look right, and be another record's."""

from collections import Counter
from collections.abc import Iterator

import msgspec

from gluecrawl.crawling.plan import Plan
from gluecrawl.crawling.request import Outcome, Request, Role
from gluecrawl.health import identity
from gluecrawl.pages.urls import split


def drop_stand_ins(plan: Plan) -> None:
    """A record that redirects elsewhere has been withdrawn. One that shows another in its own place is a fault."""
    progress = plan.progress
    with plan.db.transaction():
        for visit, page in list(_stand_ins(plan)):
            if page.landed != page.asked:
                outcome = Outcome(page.asked, 302, error=f"it redirects to {page.landed}, which is not its own page")
                progress.absent_details.add(outcome)
            else:
                shown = f"{page.heading!r}, not {page.name!r}"
                outcome = Outcome(page.asked, 200, error=f"it shows {shown}")
                progress.profile.note("other record", page.asked, shown)
            plan.frontier.settle(visit, "gone", page.asked, outcome.status, outcome.error)
            plan.run.detail_count -= 1
        plan.save()


def _stand_ins(plan: Plan) -> Iterator[tuple[int, identity.Suspect]]:
    profiles = [plan.progress.profile, *([plan.earlier.progress.profile] if plan.earlier else [])]
    named = max(profile.named / max(profile.named + profile.unnamed, 1) for profile in profiles)
    found = plan.frontier.doubtful_details()
    shown = {visit: msgspec.json.decode(shows) if shows else (None, True) for visit, _, _, _, shows in found}
    headings = Counter(heading for heading, _ in shown.values() if heading)
    landings = Counter(landed for _, landed in {(split(asked)[1], landed) for _, asked, landed, _, _ in found})
    names = {tuple(identity.words_of(name)) for name in plan.frontier.row_names()} if headings else set()
    for visit, asked, landed, name, _ in found:
        heading, mentioned = shown[visit]
        taken = heading is not None and tuple(identity.words_of(heading)) in names
        page = identity.Suspect(
            asked, landed, name, heading, mentioned, headings[heading] > 1 or landings[landed] > 1, taken
        )
        if (asked != landed and _is_known_elsewhere(plan, visit, landed)) or identity.is_another_record(page, named):
            yield visit, page


def _is_known_elsewhere(plan: Plan, visit: int, url: str) -> bool:
    """As another row's page, a listing or the home page."""
    roles: tuple[Role, ...] = ("detail", "listing")
    others = {plan.frontier.find(plan.key(Request(url, role=role, paged=True))) for role in roles}
    return bool(others - {None, visit}) or split(url)[1:] == ("/", "")
