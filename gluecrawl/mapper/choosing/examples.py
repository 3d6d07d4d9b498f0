"""Finds the fields that give what is known of a column: a value that the user saw, or those of earlier rows."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from msgspec import structs

from gluecrawl.mapper.candidates import Field, RecordSet
from gluecrawl.mapper.choosing.choice import Pick
from gluecrawl.mapper.choosing.overlap import overlap
from gluecrawl.mapper.goal.ask import Ask
from gluecrawl.mapper.language.shapes import MONEY, NUMBER, compiled
from gluecrawl.mapper.language.words import squeezed

MOST_HOLDERS = 8
LONG_TEXT = 60  # characters: the start of a longer text stands for all of it
SHORTEST_START = 10
# How well a field fits an example.
EXACT, RESPELLED, START, CUT_OUT, NEAR = 1.0, 0.8, 0.6, 0.4, 0.2


def fitting(ask: Ask, records: RecordSet) -> dict[Field, float]:
    """The fields that give the column's known values, and how well."""
    if not ask.example:
        return ask.recall(records) if ask.recall else {}
    example = " ".join(ask.example.split())
    fields = [*records.fields, *_joined(example, records)]
    fits = {field: fit for field in fields if (fit := max((_fit(example, v, field) for v in field.filled), default=0))}
    if not any(fit > START and field.fill > 0.6 for field, fit in fits.items()):
        fits |= dict.fromkeys(_cut_out(example, records), CUT_OUT)
    return fits or {field: NEAR for field in fields if any(_is_near(example, value) for value in field.filled)}


def doubt_about(ask: Ask, pick: Pick, fit: float, rivals: list[Field]) -> str | None:
    """An example that fits several places is never bound in silence, unless the column's name settles it."""
    if fit == NEAR:
        return f"nothing reads as {(ask.example or '')[:60]!r} exactly, and this is the nearest"
    if any(not overlap(rival, pick.field) for rival in rivals):
        return f"its example, {(ask.example or '')[:60]!r}, fits more than one place on the page"
    return None


@lru_cache(maxsize=8192)
def _plain(value: str) -> str:
    """People leave out the currency, and type a plain space for a narrow one."""
    amount = compiled(NUMBER).search(value) if len(value) < 30 and compiled(MONEY).fullmatch(value) else None
    text = (amount[0] if amount else value).replace(" ", "")
    return text if compiled(NUMBER).fullmatch(text) else squeezed(text) or text


def _fit(example: str, value: str, field: Field) -> float:
    if field.kind != "text":
        return EXACT * (value == example or ("/" in example and value.endswith(example)))
    if value.casefold() == example.casefold():
        return EXACT
    own, seen = _plain(value), _plain(example)
    if own == seen:
        return RESPELLED
    return START * (len(value) > LONG_TEXT and len(seen) >= SHORTEST_START and own.startswith(seen))


def _is_near(example: str, value: str) -> bool:
    """One is most of the other. With figures alone, that would be another number."""
    short, long = sorted((squeezed(example), squeezed(value)), key=len)
    return not short.isdigit() and 2 * len(short) >= len(long) > 3 and short in long


def _joined(example: str, records: RecordSet) -> Iterator[Field]:
    """Where the example lists several authors or tags, each in an element of its own."""
    for field in records.fields if "," in example else ():
        if field.plural and any(example.startswith(f"{value},") for value in field.filled):
            locator = structs.replace(field.plural, join=", ")
            yield replace(field, locator=locator, values=records.read(locator))


def _cut_out(example: str, records: RecordSet) -> Iterator[Field]:
    """Where the example is a part of a longer text: the part that stands between the same marks in each record."""
    whole_words = re.compile(rf"(?<!\w)(?<!\d[.,]){re.escape(example)}(?![.,]\d|\w)")  # 3 is not in 3.5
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
                    yield replace(field, locator=locator, values=values, plural=None)
