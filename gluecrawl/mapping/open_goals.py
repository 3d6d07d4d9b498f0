"""Picks the columns for a goal that lists none, such as "all the jobs"."""

import re

from gluecrawl.mapping.candidates import Ask, Context, RecordSet
from gluecrawl.mapping.evidence import SURE, score
from gluecrawl.mapping.goals import Goal, make_ask
from gluecrawl.mapping.vocabulary import concepts

# Looked for on any page, because a shape or a place can show them without a label.
USUAL = (
    "title",
    "price",
    "original_price",
    "salary",
    "date",
    "location",
    "rating",
    "availability",
    "description",
    "phone",
    "email",
)
MOST_COLUMNS = 30


def suggest_asks(records: RecordSet, context: Context, goal: Goal) -> list[Ask]:
    """A table's own headers, or else every concept that some field clearly is, in the page's order."""
    given = [field.locator.header for field in records.fields if field.locator.header]
    if records.data is not None and records.data.script is None:
        given = [next(iter(field.labels), "") for field in records.fields if field.trait("nested") < 0.4]
    elif records.single:
        given = [
            label
            for field in records.fields
            for label in field.labels
            if label.endswith(":") and field.labels[label] == 1
        ]
    names = ["_".join(re.findall(r"\w+", name.lower())) for name in given]
    if len(set(names)) < 2 or records.single:
        labelled = [
            key
            for field in records.fields
            for key, weight in field.meanings.items()
            if weight >= (0.9 if records.single else 0.65)
        ]
        names = [*USUAL, *names, *(key for key in labelled if concepts()[key].role in ("text", "prose"))]
    if records.data is None or records.data.script is not None:
        names += ["url", "image"]
    taken = {ask.name for ask in goal.asks}
    found = []
    for name in dict.fromkeys(name for name in names if name and name not in taken):
        ask = make_ask(name, goal.subject)
        points, field = max(
            ((score(ask, field, context), field) for field in records.fields), key=lambda e: e[0], default=(0, None)
        )
        if field is not None and points >= SURE:
            found.append((field.kind != "text", name != "title", field.trait("place"), ask))
    return [entry[-1] for entry in sorted(found, key=lambda entry: entry[:3])][:MOST_COLUMNS]
