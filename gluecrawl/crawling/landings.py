"""Redirects that lead from a listing to other rows of the same look."""

from gluecrawl.crawling.plan import Plan
from gluecrawl.crawling.request import Request
from gluecrawl.extract.paging.addresses import positions
from gluecrawl.pages.urls import split
from gluecrawl.store import items


def wrong_landing(plan: Plan, request: Request, landed: str, rows: list[str]) -> str | None:
    """Why the page that a request landed on cannot stand for the one that was asked for."""
    if landed == request.url:
        return None
    if request.start and _has_given_way(plan, request, landed, rows):
        return f"it now redirects to {landed}, which has other rows"
    if request.paged and _has_left_listing(plan, request.url, landed, rows):
        return f"it redirects to {landed}, which is no page of this listing"
    return None


def _has_given_way(plan: Plan, request: Request, landed: str, rows: list[str]) -> bool:
    """A listing that is withdrawn often redirects to the page above it."""
    if not (plan.earlier and _is_above(landed, request.url)):
        return False
    return plan.earlier.read_at(request.key) not in (None, landed) and not plan.earlier.had_most_of(rows)


def _has_left_listing(plan: Plan, asked: str, landed: str, rows: list[str]) -> bool:
    """Whether a redirect has dropped the page's number, and led to rows that the run has not seen."""
    if not rows or positions(landed) or not positions(asked):
        return False
    return split(landed)[1] != split(asked)[1] and not items.count_known(plan.db, plan.run, rows)


def _is_above(landed: str, asked: str) -> bool:
    above, path = split(landed)[1].rstrip("/"), split(asked)[1].rstrip("/")
    return path.startswith(f"{above}/") and not split(landed)[2]
