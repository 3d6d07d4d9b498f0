"""Finds a lead item: a record that stands just before the list, in markup of its own."""

import re
from itertools import islice

from turbohtml import Element

from gluecrawl.mapper.markup import named_steps
from gluecrawl.mapper.outline import Outline
from gluecrawl.mapper.tallies import commonest, spread

TITLE_LINK = ":is(h1, h2, h3, h4) a[href], a[href]:has(h1, h2, h3, h4)"
LEVELS = 3


def lead_selector(outline: Outline, rows: list[Element]) -> str | None:
    """CSS for an element whose one heading links to an address like those of the rows, and that no row repeats."""
    addresses = {link.attr("href") or "" for row in rows for link in row.select("a[href]")}
    titles = [link for row in spread(rows, 10) if (link := row.select_one(TITLE_LINK) or row.select_one("a[href]"))]
    if len(titles) < 3:
        return None
    form, share = commonest([_form(link.attr("href") or "") for link in titles])
    for level in islice((rows[0], *rows[0].ancestors), LEVELS) if share > 0.7 else ():
        before = next((node for node in level.previous_siblings if outline.mass.get(node)), None)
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
