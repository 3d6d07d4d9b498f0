"""Finds what stands among the records and is not one, such as a header, an advert or a pager, and the reverse."""

import re
from functools import lru_cache
from itertools import islice

from turbohtml import Element

from gluecrawl.extract.paging.numbered import page_number
from gluecrawl.extract.paging.words import BACK_OR_END, MORE, NEXT, OLDER, PAGE_WORD, words_of
from gluecrawl.mapper.language.vocabulary import word_list
from gluecrawl.mapper.language.words import stems
from gluecrawl.mapper.markup import look, named_steps
from gluecrawl.mapper.outline import Outline
from gluecrawl.mapper.records.selectors import steers_index
from gluecrawl.mapper.records.tables import is_caption_row
from gluecrawl.mapper.tallies import commonest, spread

TITLE_LINK = ":is(h1, h2, h3, h4) a[href], a[href]:has(h1, h2, h3, h4)"
LEAD_LEVELS = 3
UNFILLED = re.compile(r"\{\{.+?\}\}|\$\{.+?\}|<%.+?%>")
CLONE = re.compile(r"(?:\bcloned|--clone|slide-duplicate)(?:$|\s)")
MOCK_UP = re.compile(r"(?i)skeleton|placeholder")
TO_ALL = re.compile(r"(?i)(?:view|see|show|browse|shop) all(?: \w+){0,2}\W*")


def find_strays(outline: Outline, rows: list[Element], keep_adverts: bool) -> list[Element]:
    adverts = {row for row in rows if not keep_adverts and _is_advert(row.attr("class") or "")}
    are_few = 2 * len(adverts) < len(rows)  # where most are "ads", they are the records: classified advertisements
    strays = (adverts if are_few else set()) | _unlike_the_rest(outline, rows)
    strays |= _banners(outline, rows) | _copies(outline, rows)
    fillers = {row for row in rows if _is_filler(outline, row)}
    strays |= fillers if 2 * len(fillers) <= len(rows) else set()
    boxed = {row for row in rows if row.parent in outline.aside}
    strays |= boxed if 2 * len(boxed) < len(rows) else set()
    if len(rows) > 2 and not _steers(outline, rows[-3 if len(rows) > 4 else 1]):  # else records only look like pagers
        strays |= {row for row in (*rows[:6], *rows[-2:]) if _steers(outline, row)}
    return [row for row in rows if row in strays or _is_header(outline, row) or _is_total(outline, row)]


def _is_filler(outline: Outline, row: Element) -> bool:
    """It has a record's place and look: a template, a loading mock-up, a carousel's clone, a way to sign up."""
    classes = row.attr("class") or ""
    if CLONE.search(classes):
        return True
    if outline.mass[row] > 200:
        return False
    text = row.text.strip()
    is_template = 2 * sum(map(len, UNFILLED.findall(text))) > outline.mass[row]
    is_signup = row.select_one("input[type=email]") is not None and row.select_one(TITLE_LINK) is None
    is_mock_up = MOCK_UP.search(classes) is not None and not re.search(r"[^\W0]", re.sub("(?i)loading", "", text))
    return is_template or is_signup or is_mock_up or bool(TO_ALL.fullmatch(text))


def _copies(outline: Outline, rows: list[Element]) -> set[Element]:
    """The same list a second time, as for narrow screens. The one that is hidden gives way, or else the later."""
    first, second = rows[: len(rows) // 2], rows[len(rows) // 2 :]
    if not 1 < len(first) == len(second) or first[-1].parent == second[0].parent:
        return set()
    is_twice = all(outline.text(one) == outline.text(other) for one, other in zip(first, second, strict=True))
    is_varied = is_twice and outline.text(first[0]) != outline.text(first[1])
    return set(first if first[0] in outline.hidden else second) if is_varied else set()


def _steers(outline: Outline, row: Element) -> bool:
    """Whether all that the row shows is ways about the listing: to its other pages, its order, or the folder above."""
    links = [row] if row.tag == "a" else row.select("a[href]")
    if not links or outline.mass[row] > 150:
        return False
    if all(map(steers_index, links)):
        return True
    turning = [link for link in links if page_number(text := outline.text(link)) or _turns_page(text)]
    rest = PAGE_WORD.sub("", outline.text(row).lower())
    rest_size = len(re.findall(r"[^\W\d]", rest)) - sum(len(re.findall(r"[^\W\d]", link.text)) for link in links)
    return turning == links and rest_size < 12 and (len(links) > 1 or _turns_page(outline.text(links[0])))


def _turns_page(text: str) -> bool:
    said = words_of(text)
    is_worded = NEXT.fullmatch(said) or OLDER.fullmatch(said) or MORE.fullmatch(said) or BACK_OR_END.fullmatch(said)
    return bool(is_worded or (text and not said))  # an arrow, or dots


@lru_cache(maxsize=4096)
def _is_advert(classes: str) -> bool:
    """A post whose class is "tag-ad-networks" is only about adverts."""
    names = [name for name in classes.split() if not name.startswith(("tag-", "category-"))]
    return not word_list("advert").isdisjoint(stems(" ".join(names)))


def _unlike_the_rest(outline: Outline, rows: list[Element]) -> set[Element]:
    """Rows that share neither their class nor their inner parts with the great majority."""
    usual, share = commonest([look(row) for row in rows] or [""])
    if not 0.7 < share < 1:
        return set()
    like = spread([row for row in rows if look(row) == usual], 5)
    parts = set.intersection(*({look(part) for part in row.select("*")[:80]} for row in like))
    own = {row: {look(part) for part in row.select("*")[:80]} for row in rows if look(row) != usual}
    return {
        row
        for row, looks in own.items()
        if outline.pieces[row] and usual.partition(" ")[2] not in (row.attr("class") or "").split()
        if looks - parts and len(looks & parts) < 0.4 * len(parts) and row.select_one(TITLE_LINK) is None
    }


def _banners(outline: Outline, rows: list[Element]) -> set[Element]:
    """Table rows of one cell among rows of several, and rows of captions in any markup."""
    cells = {row: len(outline.kids[row]) for row in rows if row.tag == "tr"}
    is_grid = 2 * sum(count > 2 for count in cells.values()) > len(rows)
    banners = {row for row, count in cells.items() if is_grid and count == 1}
    is_headed = len(rows) > 3 and is_caption_row(outline, rows[0]) and not is_caption_row(outline, rows[len(rows) // 2])
    table = outline.reader.tables.around(rows[0]) if cells else None
    captions = [*rows[:is_headed], *(table.header_rows[:1] if table else ())]
    headers = {outline.mass[row]: outline.text(row) for row in captions}  # a long table may repeat its header
    return banners | {row for row in rows if outline.mass[row] in headers and outline.text(row) in headers.values()}


def _is_total(outline: Outline, row: Element) -> bool:
    if row.tag != "tr":
        return False
    words = stems(next(row.stripped_strings, ""))
    if row not in outline.kids[row.parent][-2:] and words != ("subtotal",):  # further up, Total may be a firm
        return False
    return bool(words) and word_list("total").issuperset(words)


def _is_header(outline: Outline, row: Element) -> bool:
    table = outline.reader.tables.around(row) if row.tag == "tr" else None
    if table is None:
        return False
    is_banner = len(table.headers) > 1 and len(outline.kids[row]) == 1 and len(table.grid.get(row, ())) > 1
    return is_banner or row in table.header_rows or row.select_one(":scope > td") is None or row.matches("tfoot > tr")


def lead_selector(outline: Outline, rows: list[Element]) -> str | None:
    """CSS for a record in markup of its own just before the rows: its one heading links as theirs do."""
    addresses = {link.attr("href") or "" for row in rows for link in row.select("a[href]")}
    titles = [link for row in spread(rows, 10) if (link := row.select_one(TITLE_LINK) or row.select_one("a[href]"))]
    if len(titles) < 3:
        return None
    form, share = commonest([_form(link.attr("href") or "") for link in titles])
    for level in islice((rows[0], *rows[0].ancestors), LEAD_LEVELS) if share > 0.7 else ():
        before = next((node for node in level.previous_siblings if outline.mass[node]), None)
        if not isinstance(before, Element) or before in outline.aside:
            continue
        own = {link.attr("href") or "" for link in before.select(TITLE_LINK)}
        is_record = outline.pieces[before] > 1 and outline.mass[before] < 8 * max(outline.mass[row] for row in rows)
        if is_record and len(own) == 1 and own.isdisjoint(addresses) and _form(own.pop()) == form:
            unique = (step.css for step in named_steps(before, ids=True) if outline.body.select(step.css) == [before])
            return next(unique, None)
    return None


def _form(address: str) -> tuple[str, int]:
    """The host and first folder, and the depth."""
    start = re.match(r"(?:(?:\w+:)?//[^/]+)?/?(?:[^/?\d]*[/?])?", address)
    return start[0] if start else "", address.rstrip("/").count("/")
