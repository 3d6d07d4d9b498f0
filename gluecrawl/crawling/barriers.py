"""Pages that answer, but keep a request from what it asked for."""

import re

from gluecrawl.crawling.request import Outcome, Request
from gluecrawl.pages.page import Page
from gluecrawl.pages.walls import LOGIN_WALL, Wall, is_login_address

RETURN_PARAMETER = re.compile(
    r"[?&]\w*(?:next|return|redirect|back|continue|destination|came_from)\w*=(?:/|%2F|http)", re.I
)


def wall_of(request: Request, page: Page) -> Wall | None:
    """A site's own link to its login page leads to no wall."""
    asked_for = page.wall == LOGIN_WALL and not (request.redirected or request.paged) and is_login_address(page.url)
    return None if asked_for else page.wall


def is_sent_to_log_in(page: Page) -> bool:
    """For a page that a redirect led to. A login page may have a full menu and much to say, unlike a plain wall."""
    returns = RETURN_PARAMETER.search(page.url) is not None
    if page.json is not None or not (returns or is_login_address(page.url)):
        return False
    has_password = page.document.select_one('input[type="password" i]') is not None
    return has_password or (returns and is_login_address(page.url.partition("?")[0]))


def lose(outcome: Outcome, reason: str, wall: Wall | None) -> None:
    outcome.error, outcome.cause, outcome.lost, outcome.retry = reason, wall, True, wall != LOGIN_WALL
