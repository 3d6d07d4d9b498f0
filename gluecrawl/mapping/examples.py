"""Pins a column to the field that gives a value which the user saw on the page."""

from gluecrawl.mapping.candidates import Ask, Context, Field, RecordSet
from gluecrawl.mapping.evidence import matches_example, score


def pinned_field(ask: Ask, records: RecordSet, context: Context) -> Field | None:
    fitting = [field for field in records.fields if matches_example(ask.example or "", field)]
    return max(fitting, key=lambda field: score(ask, field, context) + field.fill, default=None)
