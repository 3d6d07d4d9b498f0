"""Pages that answer 200 but stand in place of the content: challenges, logins, errors and other gates.

A wall both announces itself and has little else to say. A manual's page about errors does only the first.
"""

import re
from functools import lru_cache
from typing import Literal

from turbohtml import Document, Element

from gluecrawl.pages.money import SYMBOL
from gluecrawl.pages.text import inline_text, says_more_than
from gluecrawl.pages.visible import own_content
from gluecrawl.pages.wall_phrases import APOLOGY, HEADLINE, PLEA

Wall = Literal["a challenge page", "a login page", "an error page", "an age check", "a consent page", "a waiting room"]
LOGIN_WALL: Wall = "a login page"
_WALLS: dict[str, Wall] = {
    "challenge": "a challenge page",
    "login": LOGIN_WALL,
    "error": "an error page",
    "age": "an age check",
    "consent": "a consent page",
    "queue": "a waiting room",
}
_PASSWORD = 'input[type="password" i]'
_TITLE_PARTS = re.compile(r"\s[-|–—·•»/]\s|[:!|]\s|\.\s(?<!\d\.\s)")
_PRICE = re.compile(rf"{SYMBOL}\s?\d|\d\s?{SYMBOL}")
_LOGIN_ADDRESS = re.compile(
    r"(?<![a-z])(log|sign)[-_]?(in|on)(?![a-z])|/(anmelden|connexion|acceso|accedi|auth)\b", re.I
)
_FEW_BLOCKS = 6
# In characters:
_LONGEST_HEADLINE = 80
_LONGEST_WALL = 1200
_LONGEST_BARE_PAGE = 250
_LONGEST_BESIDE_FORM = 60


def find_wall(document: Document, title: str) -> Wall | None:
    heading = document.select_one("h1") or document.select_one("h2")
    announced = _announced(title) or (_announced(heading.text) if heading else None)
    if not announced and not document.select_one(_PASSWORD) and _has_many_blocks(document):
        return None
    content = own_content(document)
    if says_more_than(_LONGEST_WALL, content):
        return None
    text = inline_text(content).replace("’", "'")
    if len(text) > _LONGEST_WALL or _PRICE.search(text) or _teaches(content, text):
        return None
    return _WALLS.get(_confirmed(announced, content, text) or "")


def is_login_address(url: str) -> bool:
    """Whoever asks for such a page and gets a login form has got what they asked for."""
    return _LOGIN_ADDRESS.search(url.split("/", 3)[-1]) is not None


def _confirmed(announced: str | None, content: Element, text: str) -> str | None:
    bare = len(text) <= _LONGEST_BARE_PAGE and len(content.select("li:not(:has(a)), tr, dt, article, h3")) < 3
    password = content.select_one(_PASSWORD)
    if password and (announced == "login" or _is_all_form(password, content, text)):
        return "login"
    if announced == "login":
        if bare and (content.select_one("form, button") or re.search(APOLOGY, text)):
            return "login"
    elif announced in ("age", "consent"):
        # The same words head a notice that lies over many a page, which is then no wall: it has content of its own.
        if content.select_one("button, input") and not content.select_one("dialog, [role$=dialog], h1 ~ * h1, li, tr"):
            return announced if len(content.select("h1, h2, h3")) <= 1 and len(content.select("p")) <= 3 else None
    elif announced and (bare or re.search(APOLOGY, text)):
        return announced
    plea = re.search(PLEA, text) if bare else None
    return plea.lastgroup if plea else None


def _announced(headline: str) -> str | None:
    parts = _TITLE_PARTS.split(" ".join(headline.replace("’", "'").split()))
    return next(filter(None, (_kind_of(part) for part in parts if len(part) <= _LONGEST_HEADLINE)), None)


@lru_cache(64)  # a heading repeats the title, and each title the site's name
def _kind_of(headline: str) -> str | None:
    match = re.fullmatch(HEADLINE, headline)
    return match.lastgroup if match else None


def _has_many_blocks(document: Document) -> bool:
    """The quick way out for ordinary pages."""
    return len(document.find_all(["p", "td", "dt", "pre", "h3"], limit=_FEW_BLOCKS)) == _FEW_BLOCKS


def _teaches(content: Element, text: str) -> bool:
    """Code samples mark a manual's page. A wall has no code but the id of the refused request."""
    return content.select_one("p code, pre code, dt code") is not None and not re.search(PLEA, text)


def _is_all_form(password: Element, content: Element, text: str) -> bool:
    """A sign-up form, which asks for a new password, keeps nobody out."""
    if password.attr("autocomplete") == "new-password" or len(content.select(_PASSWORD)) > 1:
        return False
    form = password.closest("form")
    beside = len(text) - (len(inline_text(form)) if form else 0)
    return beside <= _LONGEST_BESIDE_FORM and len(text) <= _LONGEST_BARE_PAGE and not content.select_one("li + li")
