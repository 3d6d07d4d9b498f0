"""What the chooser gives back: a field for each wanted column, in one record set."""

import dataclasses
from dataclasses import dataclass

from gluecrawl.mapper.candidates import Field, RecordSet
from gluecrawl.mapper.goal.ask import Ask

Features = dict[str, float]  # what the trees read, by name; one that is left out is 0


@dataclass(frozen=True)
class Context:
    """What is known beyond the field itself."""

    topic: frozenset[str]  # stems from the goal's subject, and the page's address and headings
    labels: frozenset[str]  # stems of every label in the record set
    single: bool
    english: bool
    words: frozenset[str] = frozenset()  # stems of the first record's short values
    main_length: float = 0.0  # of the main text of pages that are each one record, if a column asks for that
    wants_time: bool = False  # the hour has a column of its own


@dataclass
class Pick:
    field: Field
    chance: float  # that the field is the column, if the records are the right ones
    doubt: str | None = None  # one that stands whatever the chance of the whole mapping
    features: Features = dataclasses.field(default_factory=dict)


@dataclass
class Choice:
    records: RecordSet
    asks: list[Ask]
    picks: dict[str, Pick]  # by column name; a column that was not found is absent
    context: Context
    open_ended: bool = False  # the mapper picked the columns
    runners_up: dict[str, list[Pick]] = dataclasses.field(default_factory=dict)  # each column's other values
    features: Features = dataclasses.field(default_factory=dict)
    worth: float = 1.0  # how much of the wanted cells it is expected to give, from 0 to 1
    rivals: list["Choice"] = dataclasses.field(default_factory=list)  # other lists on the page, likeliest first

    @property
    def has_most_columns(self) -> bool:
        return 2 * len(self.picks) > len(self.asks)
