"""Leaves out of a row selector what stands among the records and is not one: header rows, adverts, pagers."""

from turbohtml import Element

from gluecrawl.mapping.markup import Step, named_steps, tag_step
from gluecrawl.mapping.outline import Outline
from gluecrawl.mapping.vocabulary import word_list
from gluecrawl.mapping.words import stems

TABLE_TESTS = (":has(td)", ":not(:has(th))", ":not(:has([colspan]))", ":not(:first-child)")


def find_strays(outline: Outline, rows: list[Element], keep_adverts: bool) -> list[Element]:
    adverts = {
        row for row in rows if not keep_adverts and not word_list("advert").isdisjoint(stems(row.attr("class") or ""))
    }
    are_few = 2 * len(adverts) < len(rows)  # where most are "ads", they are the records: classified advertisements
    return [row for row in rows if (are_few and row in adverts) or _is_header(outline, row)]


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


def _steps(element: Element) -> list[Step]:
    return [*named_steps(element)[:2], tag_step(element.tag)]
