"""Finds where a listing states its own size. A wrong total would mark good runs partial, so doubt gives none."""

import re
from collections.abc import Collection, Iterator
from copy import deepcopy
from typing import NamedTuple

from turbohtml import Element

from gluecrawl.extract.counts import Count, Figure, read_count, spaced_text, whole_number
from gluecrawl.extract.paging import json_hints, words
from gluecrawl.extract.paging.addresses import positions
from gluecrawl.extract.paging.anchors import selectors
from gluecrawl.extract.paging.controls import ancestors, names, outermost
from gluecrawl.pages.page import Page

_SHORTENED = r"\d{1,3}(?:[.,]\d\d?)?(?-i:[kKM])\b"
_N = _SHORTENED + r"|\d{1,3}(?:[.,' ’]\d{3})+(?!\d)|\d+"
_WHOLE = rf"(?<![\d.,$£€])({_N})(?![.,]?\d|\s?[%kKM]\b|\s?%)"
_OF = (
    r"(?:out of|of|von|sur|de|di|van|av|af|z|ze|из|з|от|από|dari|din|trên|من|از|מתוך|/)"
    r"(?: (?:about|over|approx\w*\.?|around|more than|a total of|insgesamt|über|environ|plus de|más de))?"
)
_FOUND = "results?|matches|hits|ergebnisse|treffer|résultats?|resultados?|risultati|resultaten|wyników|результат[а-я]*"
_THINGS = (
    "products|items|item\\(s\\)|jobs|listings|records|entries|books|properties|homes|vacancies|offers|ads|"
    "produkte|artikel|"
    "produits|articles|annonces|offres|productos|produtos|prodotti|articoli|producten|produktów|товар[а-я]*|sonuç|ürün"
)
_RANGE = rf"{_WHOLE} ?(?:[-–—~～]|to|bis|à|a|al|tot|по|до) ?{_WHOLE}\D{{0,20}}?(?<![^\W\d]){_OF} ?{_WHOLE}"
_SHOWN = rf"{_WHOLE}(?: [^\W\d]+)? {_OF} {_WHOLE}"
_PAGE_OF = rf"(?:{words.PAGE_WORD.pattern}):? ?{_WHOLE} ?(?:[页頁] ?)?{_OF} ?{_WHOLE}"
_PAGES = rf"[共全] ?{_WHOLE} ?(?:[页頁]|ページ)"
_RESULTS = (
    rf"{_WHOLE}\+? (?:[^\W\d]+ )?(?:{_FOUND})\b|{_WHOLE} (?:[^\W\d]+ ){{1,2}}(?:found|gefunden|trouvée?s|"
    rf"encontrad[oa]s)\b(?! (?!for|in|match|with|near|on|at|für|pour|para|en)[^\W\d])"
    rf"|\b(?:found|найдено|(?:total )?(?:{_FOUND}):|total (?:{_THINGS}):?) {_WHOLE}(?! ?[-–]| to )|"
    rf"[共全总] ?{_WHOLE} ?[件条條个]"
    rf"|{_WHOLE} ?件中|^{_WHOLE} ?[件건]$"
)
_HEDGE = (
    "showing|all|there (?:are|is)|we have|we found|browse|search|over|more than|about|around|approx\\w*|nearly|total|of"
)
_WORDS = r"(?:[^\W\d]+[ -])"
_ITEMS = (
    rf"^\W*(?:(?:{_HEDGE})\W+)*{_WHOLE}\+? {_WORDS}?(?:{_THINGS})"
    r"(?: (?:in )?total| available| listed| (?:in|for) \D+)?\W*$"
    rf"|^\W*{_WORDS}{{0,2}}(?:{_THINGS}|{_FOUND})(?: found| in total| total)?(?: ?[(\[]|:) ?{_WHOLE}\+?\W*$"
    rf"|^\W*(?:total|gesamt|insgesamt|totale|totaal|razem|всего)(?: [^\W\d]+)?:? {_WHOLE}(?: [^\W\d]+)?\W*$"
)
# Any noun will do in the page's own heading, or in an element that is named for holding a count.
_COUNTED = (
    rf"^\W*(?:(?:{_HEDGE})\W+)*{_WHOLE}\+?(?: [^\W\d]+){{1,3}}\W*$|^\D{{2,60}}[(\[]{_WHOLE}\+?(?: [^\W\d]+)?[)\]]$"
)
# So will any plural in a clause that does nothing but count.
_LEAD = (
    r"showing|displaying|listing|viewing|all|of|there are|we (?:have|found)|(?:browse|explore|search)(?: our)?"
    r"|currently|(?:your|the|this) \w+ (?:has|contains|returned|matched|found|gave)|a total of"
)
_TAIL = (
    r"(?:in )?total|available|listed|below|on offer|for sale|(?:to|for) (?:rent|let)|in stock|match(?:ing|ed|es)?\b.*"
    r"|(?:in|for|near|sorted|ordered) \D+|d['’e] ?\D+"
)
_PLURAL = (
    rf"(?:^|(?<=[·•|]))\W*(?:(?:{_LEAD})\W+)*{_WHOLE}\+? "
    rf"(?:{_WORDS}{{0,2}}[^\W\d]{{2,}}s(?: (?:{_TAIL}))?|(?:in )?total)"
    r"(?= ?[·•|]|, (?:sort|order|show|page|\d)|\W*$)"
)
_NO_RECORDS = (
    r"\b(?:second|minute|min|hour|hr|day|night|week|month|year|yr|point|pt|star|mile|page|byte|calorie|serving|time"
    r"|customer|client|reader|fan|student|employer|employee|partner|brand|store|location|countrie|language|categorie"
    r"|photo|image|picture|answer|response|reaction|commit|fork|contributor|branche|tag|avi|jour|an|año|día)s\b"
)
_COUNT_NAME = re.compile(r"(?<![a-z])(?:count|total)s?(?![a-z])")
_NO_ROWS = r"follow|subscri|member|user|view|visit|like|vote|rating|review|comment|repl|share|download|word|sold"
_NOT_A_TOTAL = r"per page|pro seite|par page|por página|/ ?page|\b(?:top|best|first|last|up to|show)\b"
_MUTE = "script, style, select, a, label, button, template, [hidden]"
_MENUS = "select, label, button, script, style"
_MOST_NUMBERS = 600
_ASIDE = re.compile(r"cart|basket|\bbag\b|facet|sidebar|footer|wishlist|compare|carousel|slide|review|comment")


class Statement(NamedTuple):
    kind: str  # "rows" or "pages"
    strength: int
    total: int
    element: Element
    match: re.Match[str]
    start: int = 1  # the first row or the page that is shown


def find_count(page: Page, row_count: int, rows: Collection[Element] = ()) -> Count | None:
    """None too for a page from the middle of a listing, as a run from there rightly gets fewer rows.

    It is quicker with the `rows`, as it need not read those.
    """
    if any((at or 0) > 1 for at in positions(page.url).values()):
        return None
    count = _json_count(page, row_count) if page.json is not None else _html_count(page, row_count, set(rows))
    return count if count.rows or count.pages else None


def _search(pattern: str, text: str) -> re.Match[str] | None:
    """Runs use this module too, so a pattern is compiled only when a text calls for it."""
    return re.search(pattern, text, re.I)


def _json_count(page: Page, row_count: int) -> Count:
    totals = json_hints.find_keys(page.json, json_hints.TOTAL_ROWS, int)
    rows = [path for path, total in totals.items() if total > row_count or (total == row_count and "total" in path)]
    pages = json_hints.find_keys(page.json, json_hints.TOTAL_PAGES, int)
    return Count(*(Figure(next(iter(paths))) if paths else None for paths in (rows, pages)))


def _html_count(page: Page, row_count: int, rows: set[Element]) -> Count:
    statements = [found for element in _short_blocks(page, rows) for found in _statements(element, row_count)]
    if any(statement.start > 1 for statement in statements):
        return Count()
    return Count(*(_figure([s for s in statements if s.kind == kind], page) for kind in ("rows", "pages")))


def _short_blocks(page: Page, rows: set[Element]) -> Iterator[Element]:
    """The elements around each number that are short enough to be one statement, the innermost first."""
    seen = set()
    holders = page.document.xpath("//body//*[text()[translate(., '0123456789', '') != .]]")
    within = {part for row in rows for part in (row, *row.select("*"))}
    apart = (h for h in (holders if isinstance(holders, list) else ()) if isinstance(h, Element) and h not in within)
    shown = [holder for holder in apart if not holder.closest(_MUTE)]
    for holder in outermost(shown, _MOST_NUMBERS):
        for element in () if _ASIDE.search(names(holder)) else (holder, *ancestors(holder, 2)):
            if element in seen:
                break
            seen.add(element)
            if len(element.text) > 2000:
                break
            yield element


def _statements(element: Element, row_count: int) -> Iterator[Statement]:
    # A total often shares its box with the menus for sorting and page size.
    text = spaced_text(deepcopy(element).remove(_MENUS) if element.select_one(_MENUS) is not None else element)
    if len(text) > 160 or text.isdecimal():
        return

    def numbers(match: re.Match[str]) -> list[int]:
        return [whole_number(group) or 0 for group in match.groups() if group]

    if match := _search(_PAGE_OF, text) or _search(_PAGES, text):
        *current, total = numbers(match)
        if (current or [1])[0] <= total and not _is_aside(element):
            yield Statement("pages", 1, total, element, match, *current)
    if match := _search(_RANGE, text):
        first, last, total = numbers(match)
        # A range that is as long as the listing can only be about the listing. Adverts and pinned rows blur it.
        if first <= last <= total and abs(last - first + 1 - row_count) <= row_count // 4:
            yield Statement("rows", 3, total, element, match, first)
    elif (match := _search(_SHOWN, text)) and not _search(_PAGE_OF, text) and numbers(match)[0] == row_count > 5:
        if numbers(match)[1] >= row_count:
            yield Statement("rows", 2, numbers(match)[1], element, match)
    elif (
        match := _search(_RESULTS, text)
        or _search(_ITEMS, text)
        or _named_count(element, text)
        or _plural(element, text)
    ):
        total = numbers(match)[0]
        clause = re.split("[·•|]", text[: match.end()])[-1] + re.split("[·•|]", text[match.end() :])[0]
        if total >= row_count and len(text) <= 100 and not _search(_NOT_A_TOTAL, clause) and not _is_aside(element):
            yield Statement(
                "rows", {_RESULTS: 1, _ITEMS: 0, _COUNTED: -1, _PLURAL: -2}[match.re.pattern], total, element, match
            )


def _named_count(element: Element, text: str) -> re.Match[str] | None:
    match = _search(_COUNTED, text)
    if match is None or element.closest("li, tr, article, nav"):  # a row's or a facet's own count
        return None
    if element.tag == "h1":
        return match if match[2] and not re.fullmatch(r"(?:19|20)\d\d", match[2]) else None
    return match if _COUNT_NAME.search(names(element)) and not _search(_NO_ROWS, text) else None


def _plural(element: Element, text: str) -> re.Match[str] | None:
    match = _search(_PLURAL, text)
    if match is None or _search(_NO_ROWS, match[0]) or _search(_NO_RECORDS, match[0]):
        return None
    if re.fullmatch(r"(?:19|20)\d\d", match[1]) or element.closest("li, tr, dl, article, nav, body > header, h1, h2"):
        return None
    return None if any(map(_is_one_of_many, (element, *ancestors(element, 4)))) else match


def _is_one_of_many(element: Element) -> bool:
    """As a row is, or one of a row of boasts."""
    kind = element.tag, element.attr("class")
    siblings = element.parent.select(":scope > *") if kind[1] and isinstance(element.parent, Element) else []
    return sum((each.tag, each.attr("class")) == kind for each in siblings) > 2


def _is_aside(element: Element) -> bool:
    return bool(element.closest("aside, footer") or _ASIDE.search(names(element, *ancestors(element, 3))))


def _figure(statements: list[Statement], page: Page) -> Figure | None:
    most = max((statement.strength for statement in statements), default=0)
    strongest = [statement for statement in statements if statement.strength == most]
    if len({statement.total for statement in strongest}) != 1:
        return None
    best = strongest[0]
    for selector in selectors(best.element):
        figure = Figure(selector, _pattern(best.match))
        if read_count(Count(figure), page).rows == best.total:
            return figure
    return None


def _pattern(match: re.Match[str]) -> str:
    """The statement's own words, with any numbers. The last number is the total."""
    *before, last = [re.escape(part).replace("\\ ", " ") for part in re.split(_N, match[0])]
    return r"\d[\d.,'’ ]*?".join(before) + r"(\d+(?:[.,]\d\d?)?[kKM]\b|\d+(?:[.,'’ ]\d{3})*)" + last
