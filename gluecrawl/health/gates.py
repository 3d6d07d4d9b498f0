"""What a page says around its rows, and whether that keeps the rest of them for those who log in."""

import re
from zlib import crc32

from turbohtml import Element

from gluecrawl.health.emptiness import NOT_CONTENT
from gluecrawl.pages.page import Page

_PLEA = (
    r"(?:session|login|subscription|trial) (?:has |is )?(?:expired|timed out|ended)|(?:been|are) (?:logged|signed) out"
    r"|(?:(?:log|sign) ?(?:in|up)|subscribe|register|upgrade|create an? (?:free )?account)(?: \w+){0,3} (?:to "
    r"(?:see|view|read|unlock|access|show|browse) (?:all|everything|(?:\d+ )?more"
    r"|the (?:rest|full|complete|remaining))\b"
    r"|to continue (?:read|brows|view)ing|for full access)"
    r"|sitzung (?:ist )?abgelaufen|session a expiré|sesión ha (?:caducado|expirado)|sessione (?:è )?scaduta"
)
# Words from both of these are no plea by themselves, but they are where the listing's first page had none.
_MEMBERS = (
    r"\b(?:log(?:ged)?[ -]?in|sign(?:ed)?[ -]?(?:in|up)|member|subscri|regist|upgrade|premium|account|guest|session"
    r"|anmeld|angemeldet|einlogg|mitglied|connect[eé]|abonn|inicia\w* sesión|suscri|accedi|inloggen)|melden sie sich"
)
_WITHHELD = (
    r"\b(?:see|view|unlock|access|continue|preview|remaining|rest|hidden|limit\w*|expired|visible|again"
    r"|sehen|weitere|voir|suite|ver|vedere|bekijken|zien)\b"
)
_SET_APART = f"{NOT_CONTENT}, dialog, [role$=dialog], [aria-hidden=true], [class*=modal], [class*=popup], .hidden"
_BLOCKS = "p, h1, h2, h3, h4, [role=alert], div:not(:has(div, p, li, tr))"
LINK = "a link to log in"
_LONGEST = 400
_MOST_BLOCKS = 300
_MOST_KEPT = 20
_TEASER = re.compile(
    r"\b(?:(?:log|sign) ?(?:in|up)|subscribe|register|become a member)\b.{0,30}? to (?:continue|keep|read|see|unlock)"
    r" (?:reading|more|on\b|the (?:rest|full|whole))",
    re.I,
)
_LOADING = re.compile(r"(?:loading|please wait|wird geladen|chargement|cargando)(?: \w+)?(?:…|\.{3})|\{\{.*\}\}", re.I)
_LAST_WORDS = 100


def notices(page: Page, records: list[Element]) -> list[str]:
    """The blocks of text apart from the rows, in lower case."""
    from gluecrawl.extract.paging.controls import outermost

    if page.json is not None:
        return []
    rows, blocks = set(records), outermost(page.document.select(_BLOCKS), _MOST_BLOCKS)
    around = (each for each in blocks if rows.isdisjoint((each, *each.ancestors)) and not each.closest(_SET_APART))
    return [" ".join(element.text[:_LONGEST].lower().split()) for element in around]


def checksums(notices: list[str]) -> list[int]:
    """Of the sentences, whatever their numbers. A pager has too few words to be one."""
    sentences = (words for notice in notices if len(words := re.findall(r"[^\W\d]+", notice)) > 4)
    return sorted({crc32(" ".join(words).encode(errors="replace")) for words in sentences})[:_MOST_KEPT]


def gates(page: Page, records: list[Element], notices: list[str]) -> list[str]:
    """What a page shows of a login: a plea in quotes, other words about it, a form or a link."""
    if page.json is not None:
        return []
    found = [repr(plea) for plea in re.findall(_PLEA, " | ".join(notices))]
    hints = (notice for notice in notices if re.search(_MEMBERS, notice) and re.search(_WITHHELD, notice))
    found += [f"the words {re.sub(r'[0-9]+', 'N', hint)[:80]!r}" for hint in hints][:3]
    found += ["a login form"] * (page.document.select_one('input[type="password" i]') is not None)
    link = page.document.select_one(
        'a:is([href*="/login" i], [href*="/signin" i], [href*="/sign_in"], [href*="/sign-in"])'
    )
    return found + [LINK] * (link is not None and set(records).isdisjoint(link.ancestors))


def withholding(text: str) -> str | None:
    """The words with which a value stands in for a text that is yet to load, or ends one that is for members."""
    found = _TEASER.search(text[-_LAST_WORDS:]) or _LOADING.fullmatch(text)
    return found[0] if found else None
