"""What the status and headers of an answer mean, before its body is read."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from http.client import responses

from gluecrawl.crawling.request import Outcome, Request
from gluecrawl.pages.urls import absolute_url, without_fragment

REDIRECTS = (301, 302, 303, 307, 308)
WALLS = (401, 403, 407, 451)
WORTH_RETRYING = (408, 429, 500, 502, 503, 504, 520, 521, 522, 523, 524)


def outcome_of(request: Request, url: str, status: int, headers: Mapping[str, str]) -> Outcome:
    """`headers` has lower-case names."""
    outcome = Outcome(url, status, headers.get("content-type", "").partition(";")[0].strip().lower())
    if 200 <= status < 300:
        outcome.etag = headers.get("etag")
        outcome.modified = _settled_time(headers)
    elif status in REDIRECTS and "location" in headers:
        if location := absolute_url(headers["location"], url):
            outcome.location = without_fragment(location)
        else:
            outcome.error = "it redirects to something that is not an http or https address"
    elif not (status == 304 and (request.etag or request.modified)):
        outcome.error = f"HTTP {status} {responses.get(status, '')}".strip()
        outcome.retry = status in WORTH_RETRYING
        outcome.lost = outcome.retry or status in WALLS or status >= 500
        outcome.retry_after = retry_after(headers)
    return outcome


def _settled_time(headers: Mapping[str, str]) -> str | None:
    """Last-Modified counts whole seconds, so a change later in the same second would pass for no change."""
    modified = headers.get("last-modified")
    return modified if modified != headers.get("date") else None


def retry_after(headers: Mapping[str, str]) -> float | None:
    text = headers.get("retry-after", "")
    with suppress(ValueError):
        return max(0.0, float(text))
    with suppress(ValueError, TypeError):
        # By the server's own clock, which may be off from ours.
        present = _moment(headers["date"]) if "date" in headers else datetime.now(UTC)
        return max(0.0, (_moment(text) - present).total_seconds())
    return None


def _moment(text: str) -> datetime:
    """HTTP's dates are in GMT, which the oldest of their forms does not say."""
    moment = parsedate_to_datetime(text)
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
