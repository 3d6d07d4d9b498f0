"""Pages without rows: rightly empty, or something else in the listing's place."""

import re
from collections import Counter
from typing import TYPE_CHECKING, Any

from turbohtml import Element

from gluecrawl.extraction.health.markup import mark
from gluecrawl.pages.page import Page
from gluecrawl.pages.text import inline_text
from gluecrawl.pages.visible import own_content

if TYPE_CHECKING:
    from gluecrawl.extraction.config import Config, Detail, Listing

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
_SHORT = 400


def _own_text(page: Page) -> str:
    return inline_text(own_content(page.document)).replace("’", "'").lower()


def says_nothing_found(page: Page) -> bool:
    return bool(re.search(_NOTHING_FOUND, _own_text(page)[:5000]))


def says_empty(config: "Config", page: Page) -> bool:
    """Whether a page without rows shows that it has none to give."""
    if config.data is not None and (data := config.data.load(page)) is not None:
        import jmespath

        if jmespath.search(config.row_selector, data) == []:
            return True
    return page.json is None and says_nothing_found(page)


def holds_records(config: "Config", page: Page) -> bool:
    """Whether a page has a list of some kind, or one of the values that the config was made on."""
    if page.json is not None:
        return _holds_objects(page.json)
    content = own_content(page.document)
    text = inline_text(content)
    if sum(len(sample) > 7 and sample in text for column in config.columns for sample in set(column.samples)) > 1:
        return True
    items = (element for element in content.select("*") if _is_item(element))
    return max(Counter((item.parent, mark(item)) for item in items).values(), default=0) > 2


def _is_item(element: Element) -> bool:
    return (
        element.select_one(":scope > :nth-child(2), :scope > * > :nth-child(2)") is not None
        and element.select_one("input[type=checkbox], input[type=radio], select") is None
        and len(element.text.strip()) > 5
    )


def _holds_objects(data: Any, depth: int = 6) -> bool:
    if isinstance(data, dict):
        return depth > 0 and any(_holds_objects(value, depth - 1) for value in data.values())
    return isinstance(data, list) and any(isinstance(item, dict) for item in data)


def lost_reason(config: "Config", page: Page, listing: "Listing") -> str | None:
    """Why a later page that answered 200 is no page of the listing. None if it has rows or may be past the end."""
    if listing.rows or says_empty(config, page):
        return None
    if page.json is not None:
        failed = isinstance(page.json, dict) and any(page.json.get(key) for key in ("error", "errors", "message"))
        return "it is an error message" if failed else None
    if page.wall:
        return f"it is {page.wall}"
    if config.data is not None and config.data.load(page) is None:
        return "it does not hold the listing's data"
    text = _own_text(page)
    if len(text) < _SHORT and re.search(_TROUBLE, text):
        return "it is an error page"
    if _is_blank(page):
        return "it is blank"
    from gluecrawl.extraction.paging.evidence import ways_forward

    numbered_on = any("next number" in way.signs for way in ways_forward(page))
    return "it has no rows, though more pages follow it" if numbered_on and not holds_records(config, page) else None


def detail_lost_reason(config: "Config", page: Page, detail: "Detail") -> str | None:
    if page.json is not None:
        return None
    if page.wall:
        return f"it is {page.wall}"
    if detail.unparsed or any(cell is not None for cell in detail.cells.values()):
        return None
    if _is_blank(page):
        return "it is blank"
    text = _own_text(page)
    return "it is an error page" if len(text) < _SHORT and re.search(_TROUBLE, text) else None


def _is_blank(page: Page) -> bool:
    """An empty list, or a shell for scripts to fill, still has its elements."""
    return page.document.select_one("body *, script") is None
