"""Picks the columns for a goal that lists none, such as "all the jobs"."""

import re

from gluecrawl.columns import MAX_COLUMNS
from gluecrawl.mapper.candidates import Field, RecordSet
from gluecrawl.mapper.choosing.choice import Context
from gluecrawl.mapper.choosing.evidence import SURE, weigh_all
from gluecrawl.mapper.goal.ask import Ask
from gluecrawl.mapper.goal.goals import Goal
from gluecrawl.mapper.goal.names import make_ask
from gluecrawl.mapper.language.meanings import IN_MARKUP, meanings_of
from gluecrawl.mapper.language.vocabulary import concepts

# Looked for on any page, because a shape or a place can show them without a label.
USUAL = (
    "title",
    "price",
    "original_price",
    "salary",
    "company",
    "date",
    "location",
    "rating",
    "availability",
    "description",
    "phone",
    "email",
)
NEVER_SUGGESTED = frozenset({"date_time", "currency", "rank"})  # they only repeat or number other columns
SURE_ON_A_WHOLE_PAGE = 0.75


def suggest_asks(records: RecordSet, context: Context, goal: Goal) -> list[Ask]:
    """The site's own headers or keys if it has them, or else every concept that some field clearly is."""
    names = [_column_name(name) for name in _own_names(records)]
    is_json = records.data is not None and records.data.script is None
    if len(set(names)) < 2:
        labelled = [
            field
            for field in records.fields
            if field.fill > 0.15 and not field.trait("hidden") and not field.trait("attribute")
        ]
        meant = [
            key
            for field in labelled
            for key, weight in field.firm_meanings.items()
            if weight >= (0.8 if records.single else 0.6)
        ]
        usual = [name for name in USUAL if not concepts()[name].about or concepts()[name].about & context.topic]
        names = [
            *usual,
            *(
                key
                for key in meant
                if key == "category"
                or not (concepts()[key].role != "text" or concepts()[key].vague or key in NEVER_SUGGESTED)
            ),
        ]
        names += [_column_name(label) for field in labelled for label in _captions(field) if not meanings_of(label)]
    if not is_json:
        names += ["url", "image"]
    if "salary" in names and "price" in names and not is_json:
        names.remove("price")
    found = []
    for name in dict.fromkeys(name for name in names if name and all(ask.name != name for ask in goal.asks)):
        ask = make_ask(name, goal.subject)
        points, field = next(((one.points, one.field) for one in weigh_all(ask, records, context)), (0, None))
        if field is None or (name == "title" and field.firm_meanings.get("author", 0) > 0.6):
            continue
        if points >= (SURE_ON_A_WHOLE_PAGE if records.single else SURE):
            found.append((field.kind != "text" and not is_json, name != "title", field.trait("place"), ask))
    return [entry[-1] for entry in sorted(found, key=lambda entry: entry[:3])][:MAX_COLUMNS]


def _own_names(records: RecordSet) -> list[str]:
    if records.data is not None and records.data.script is None:
        return [next(iter(field.labels), "") for field in records.fields if field.trait("nested") < 0.4]
    return [field.locator.header for field in records.fields if field.locator.header]


def _captions(field: Field) -> list[str]:
    """The short captions that introduce a short value."""
    is_value = (
        field.length < 60 and not field.trait("bare") and not field.trait("aside") and not field.trait("composite")
    )
    return [
        label
        for label, weight in field.labels.items()
        if is_value and weight == 1 and len(label.split()) < 4 and not label.startswith(IN_MARKUP)
    ]


def _column_name(label: str) -> str:
    return "_".join(re.findall(r"\w+", label.lower()))
