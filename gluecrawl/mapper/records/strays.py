"""Leaves out of a row selector what stands among the records and is not one: header rows, adverts, pagers."""

from functools import lru_cache

from turbohtml import Element

from gluecrawl.mapper.language.vocabulary import word_list
from gluecrawl.mapper.language.words import stems
from gluecrawl.mapper.markup import Step, look, named_steps, tag_step
from gluecrawl.mapper.outline import Outline
from gluecrawl.mapper.records.headers import is_caption_row
from gluecrawl.mapper.records.leads import TITLE_LINK
from gluecrawl.mapper.tallies import commonest, spread

TABLE_TESTS = (":has(td)", ":not(:has(th))", ":not(:has([colspan]))", ":has(> :nth-child(2))", ":not(:first-child)")


def find_strays(outline: Outline, rows: list[Element], keep_adverts: bool) -> list[Element]:
    adverts = {row for row in rows if not keep_adverts and _is_advert(row.attr("class") or "")}
    are_few = 2 * len(adverts) < len(rows)  # where most are "ads", they are the records: classified advertisements
    strays = (adverts if are_few else set()) | _unlike_the_rest(outline, rows)
    strays |= _banners(outline, rows)
    boxed = {row for row in rows if row.parent in outline.aside}
    strays |= boxed if 2 * len(boxed) < len(rows) else set()
    return [row for row in rows if row in strays or _is_header(outline, row) or _is_total(outline, row)]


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
    """Table rows of one cell among rows of several, and a first row of captions in any markup."""
    cells = {row: len(outline.kids[row]) for row in rows if row.tag == "tr"}
    is_grid = 2 * sum(count > 2 for count in cells.values()) > len(rows)
    banners = {row for row, count in cells.items() if is_grid and count == 1}
    is_headed = len(rows) > 3 and is_caption_row(outline, rows[0]) and not is_caption_row(outline, rows[len(rows) // 2])
    return banners | set(rows[:is_headed])


def _is_total(outline: Outline, row: Element) -> bool:
    if row.tag != "tr" or not isinstance(row.parent, Element) or row not in outline.kids[row.parent][-2:]:
        return False
    words = stems(next(row.stripped_strings, ""))
    return bool(words) and word_list("total").issuperset(words)


def _is_header(outline: Outline, row: Element) -> bool:
    table = outline.reader.tables.around(row) if row.tag == "tr" else None
    if table is None:
        return False
    is_banner = len(table.headers) > 1 and len(outline.kids[row]) == 1 and len(table.grid.get(row, ())) > 1
    return is_banner or row in table.header_rows or row.select_one(":scope > td") is None or row.matches("tfoot > tr")


def excluding(wanted: list[Element], strays: list[Element]) -> str | None:
    """CSS to add to the row selector so that it keeps all of `wanted` and none of `strays`.

    The tests that are least likely to drop a record of a later page come first.
    """
    if not wanted:
        return None
    inside = sorted(
        {step for part in wanted[0].select("*")[:80] for step in _steps(part)}, key=lambda step: (step.cost, step.css)
    )
    tests = [
        *(f":not({step.css[len(row.tag) :]})" for row in strays[:4] for step in named_steps(row) if step.cost < 4),
        *(f":not({step.css} *)" for row in strays[:: len(strays) // 3 + 1] for step in _boxes(row, wanted[0])),
        *(TABLE_TESTS if wanted[0].tag == "tr" else ()),
        *(f":has({step.css})" for step in inside if step.cost < 9),
        *(f":not(:has({step.css}))" for row in strays[:4] for part in row.select("*")[:20] for step in _steps(part)),
    ]
    chosen = ""
    for test in dict.fromkeys(tests):
        left = [row for row in strays if row.matches(test)]
        if len(left) < len(strays) and all(row.matches(test) for row in wanted):
            chosen, strays = chosen + test, left
            if not left:
                return chosen
    return None


def _boxes(stray: Element, record: Element) -> list[Step]:
    """Tests for what holds the stray and not the record, the outermost first."""
    shared = set(record.ancestors)
    boxes = [box for box in stray.ancestors if isinstance(box, Element) and box not in shared]
    return [step for box in reversed(boxes) for step in named_steps(box, ids=True) if step.cost < 2]


def _steps(element: Element) -> list[Step]:
    return [*named_steps(element)[:2], tag_step(element.tag)]
