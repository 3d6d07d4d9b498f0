"""Pages without rows: rightly empty, or something else in the listing's place."""

import re
from itertools import islice
from typing import TYPE_CHECKING, Any

from turbohtml import Element, Text

from gluecrawl.health.excuses import says_withdrawn
from gluecrawl.health.markup import mark
from gluecrawl.health.profile import ALWAYS
from gluecrawl.pages.page import Page
from gluecrawl.pages.text import inline_text
from gluecrawl.pages.visible import own_content

if TYPE_CHECKING:
    from gluecrawl.extract.config import Config, Detail, Listing

_NOTHING_FOUND = (
    r"(?<![\d.,])\b(?:no|0|zero) (?:more |matching |further |open |current |upcoming |search )*"
    r"(?:results|matches|items|products|records|entries|jobs|listings|posts|events|vacancies|positions|openings)\b"
    r"|\bno (?:\w+ ){1,3}(?:found|match(?:ed|es|ing)?|available|to (?:show|display)|at (?:the moment|this time)|"
    r"right now)\b"
    r"|\bnothing (?:was )?(?:found|here|to show|match)|(?:n[o']t|unable to) (?:find|match|return) any|"
    r"end of (?:the )?(?:results|list)"
    r"|keine (?:\w+ )?(?:ergebnisse|treffer|produkte|artikel|einträge)|nichts gefunden|aucune? (?:résultat|"
    r"produit|article|offre|annonce)"
    r"|no se (?:han? )?encontr|(?:sin|no hay) (?:resultados|productos)|nenhum (?:resultado|produto|item)|"
    r"nessun (?:risultato|prodotto)"
    r"|geen (?:resultaten|producten)|inga (?:resultat|träffar)|brak (?:wyników|produktów)|nie znaleziono|"
    r"sonuç bulunamadı"
    r"|не найден|見つかりません|該当する.{0,12}ありません|没有找到|暂无(?:数据|结果)|결과가 없습니다"
)
_TROUBLE = (
    r"\berror\b|unavailable|try again|went wrong|timed? ?out|too many requests|maintenance|captcha|access denied"
    r"|(?:log|sign) ?in to|not a robot|overloaded|fehler|erreur|ошибка"
)
_NO_SUCH_PAGE = (
    r"\b404\b|\bpage\b.{0,40}(?:n[o']t|no longer) (?:be )?(?:found|exist|available)|n[o']t find (?:that|this|the) page"
)
_OF_A_BASKET = r" (?:in (?:your|the|my) (?:shopping )?(?:cart|basket|bag|wish)|to compare)"
_UNSEEN = "script, style, template, select, nav, [hidden], [style*='display:none'], [style*='display: none']"
NOT_CONTENT = f"{_UNSEEN}, footer, aside, svg, body > header"
_ITEMS = ":scope > :has(> :nth-child(2), > * > :nth-child(2)):not(:has([type=checkbox], [type=radio], select))"
_PROMINENT = "title, h1, h2, h1 + p, [role=alert], [class*=alert], [class*=notice]"
_SHORT = 400


def own_text(page: Page) -> str:
    return inline_text(own_content(page.document)).replace("’", "'").lower()


def denies(text: str) -> bool:
    return any(not re.match(_OF_A_BASKET, text[match.end() :]) for match in re.finditer(_NOTHING_FOUND, text))


def text_before(element: Element) -> str:
    """The last few lines that a reader sees above an element."""
    found = ""
    for node in islice(element.preceding, 600):
        if isinstance(node, Text) and node.data.strip() and not node.closest(_UNSEEN):
            found = f"{' '.join(node.data.split())} {found}"
            if len(found) > _SHORT / 2:
                break
    return found.replace("’", "'").lower()


def follows_denial(element: Element) -> bool:
    """Whether the page says, just above, that nothing was found: what comes then are recommendations."""
    return denies(text_before(element))


def denies_results(page: Page) -> bool:
    """For a page that no config reads yet."""
    return denies(own_text(page)[:5000]) if page.json is None else not _holds_objects(page.json)


def says_empty(config: "Config", page: Page) -> bool:
    """Whether a page without rows shows that it has none to give."""
    if config.data is not None and (data := config.data.load(page)) is not None:
        import jmespath

        if jmespath.search(config.row_selector, data) == []:
            return True
    text = own_text(page)[:5000] if page.json is None else ""
    return denies(text) and not re.search(_NO_SUCH_PAGE, text)


def lists_on(page: Page) -> dict[str, Element]:
    """The first item of each list in a page's own content, by the tags and classes of the list and its items."""
    groups: dict[tuple[Element, str], list[Element]] = {}
    for parent in page.document.select("body:has(> :nth-child(3)), body :has(> :nth-child(3))"):
        for item in () if parent.closest(NOT_CONTENT) else parent.select(_ITEMS):
            groups.setdefault((parent, mark(item)), []).append(item)
    full = ((parent, name, items) for (parent, name), items in groups.items() if len(items) > 2)
    return {f"{mark(parent)} {name}": items[0] for parent, name, items in full if len(items[0].text.strip()) > 5}


def unread_lists(config: "Config", page: Page) -> list[str]:
    """On a page without rows, the lists that could be the listing in a new form."""
    if page.json is not None:
        return ["JSON"] * _holds_objects(page.json)
    found = [name for name, first in lists_on(page).items() if not follows_denial(first)]
    text = own_text(page)
    samples = {sample.lower() for column in config.columns for sample in column.samples if len(sample) > 7}
    return found + ["known values"] * (sum(sample in text for sample in samples) > 1 and not denies(text))


def _holds_objects(data: Any, depth: int = 6) -> bool:
    if isinstance(data, dict):
        return depth > 0 and any(_holds_objects(value, depth - 1) for value in data.values())
    return isinstance(data, list) and any(isinstance(item, dict) for item in data)


def lost_reason(config: "Config", page: Page, listing: "Listing") -> str | None:
    """Why a later page that answered 200 is no page of the listing. None if it has rows or may be past the end."""
    if listing.rows:
        return None
    if page.json is not None:
        failed = isinstance(page.json, dict) and any(page.json.get(key) for key in ("error", "errors", "message"))
        return "it is an error message" if failed and not says_empty(config, page) else None
    if page.wall:
        return f"it is {page.wall}"
    if config.data is not None and config.data.load(page) is None:
        return "it does not hold the listing's data"
    text = own_text(page)
    if len(text) < _SHORT and re.search(_TROUBLE, text):
        return "it is an error page"
    if _is_blank(page):
        return "it is blank"
    if says_empty(config, page):
        return None
    from gluecrawl.extract.paging.evidence import ways_forward

    numbered_on = any("next number" in way.signs for way in ways_forward(page))
    return "it has no rows, though more pages follow it" if numbered_on else None


def detail_lost_reason(config: "Config", page: Page, detail: "Detail") -> str | None:
    if page.json is not None:
        return None
    if page.wall:
        return f"it is {page.wall}"
    if detail.unparsed or any(cell is not None for cell in detail.cells.values()):
        return None
    if _is_blank(page):
        return "it is blank"
    text = own_text(page)
    return "it is an error page" if len(text) < _SHORT and re.search(_TROUBLE, text) else None


def is_withdrawn(config: "Config", page: Page, detail: "Detail") -> bool:
    """A page that gives no value and says that its record has closed is as good as a 404."""
    if page.json is not None or detail.unparsed or any(cell is not None for cell in detail.cells.values()):
        return False
    if config.children or not any(column.source == "detail" and column.fill >= ALWAYS for column in config.columns):
        return False  # a page without a value is then an ordinary one, and may well tell of a road that is closed
    text = own_text(page)
    if len(text) > _SHORT:  # small print may have such words on any page
        text = " | ".join(element.text for element in page.document.select(_PROMINENT) if not element.closest(_UNSEEN))
    return says_withdrawn(text)


def _is_blank(page: Page) -> bool:
    """An empty list, or a shell for scripts to fill, still has its elements."""
    return page.document.select_one("body *, script") is None
