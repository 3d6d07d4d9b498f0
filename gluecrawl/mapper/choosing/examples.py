"""Pins a column to the field that gives a value which the user saw on the page."""

import re
from collections.abc import Iterator
from dataclasses import replace

from msgspec import structs

from gluecrawl.mapper.candidates import Field, RecordSet
from gluecrawl.mapper.choosing.choice import Context, Pick
from gluecrawl.mapper.choosing.evidence import ACCEPTED, WRONG_KIND, flaws, score
from gluecrawl.mapper.goal.ask import Ask
from gluecrawl.mapper.language.shapes import MONEY, NUMBER, compiled

MOST_HOLDERS = 8


def pinned(ask: Ask, records: RecordSet, context: Context) -> Pick | None:
    example = " ".join((ask.example or "").split())
    exact = [field for field in records.fields if any(_is_example(example, value, field) for value in field.filled)]
    fitting = exact or list(_cut_out(example, records))

    def merit(field: Field) -> float:
        points = score(ask, field, context)
        return (flaws(field) if points == WRONG_KIND else points) + field.fill

    if not fitting:
        return None
    best = max(fitting, key=merit)
    if exact and not (best.trait("part") and best.share({"words"})):
        return Pick(best, 1.0)
    return Pick(best, ACCEPTED, "the example is a part of a longer text, and other records may put it differently")


def _is_example(example: str, value: str, field: Field) -> bool:
    if field.kind != "text":
        return value == example or ("/" in example and value.endswith(example))
    if value.casefold() == example.casefold():
        return True
    # People leave out the currency, and type a plain space for a narrow one.
    amount = compiled(NUMBER).search(value) if compiled(MONEY).fullmatch(value) else None
    return amount is not None and example.replace(" ", "") in (amount[0].replace(" ", ""), value.replace(" ", ""))


def _cut_out(example: str, records: RecordSet) -> Iterator[Field]:
    """Where the example is a part of a longer text: the part that stands between the same marks in each record."""
    whole_words = re.compile(rf"(?<!\w){re.escape(example)}(?!\w)")
    holders = [
        (field, match)
        for field in records.fields
        if field.kind == "text" and not field.locator.pattern and example
        if (match := next(filter(None, map(whole_words.search, field.filled)), None))
    ]
    for field, match in sorted(holders, key=lambda holder: holder[0].length)[:MOST_HOLDERS]:
        before, after = match.string[: match.start()], match.string[match.end() :]
        openings = [re.escape(mark[0]) for form in (r"\S+\s*$", r"[^\w\s]+\s*$") if (mark := re.search(form, before))]
        closings = [re.escape(mark[0]) for form in (r"\s*\S+", r"\s*[^\w\s]+") if (mark := re.match(form, after))]
        body = NUMBER if compiled(NUMBER).fullmatch(example) else ".+?"
        for opening in openings or ["^"]:
            for closing in closings or ["$"]:
                locator = structs.replace(field.locator, pattern=f"{opening}({body}){closing}")
                values = records.read(locator)
                if example in values and (len(values) < 3 or sum(map(bool, values)) > 1):
                    yield replace(field, locator=locator, values=values)
