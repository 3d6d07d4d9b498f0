"""What the chooser gives back: a field for each wanted column, in one record set."""

from dataclasses import dataclass

from gluecrawl.mapper.candidates import Field, RecordSet
from gluecrawl.mapper.goal.ask import Ask


@dataclass(frozen=True)
class Context:
    """What is known beyond the field itself."""

    topic: frozenset[str]  # stems from the goal's subject, and the page's address and headings
    labels: frozenset[str]  # stems of every label in the record set
    single: bool
    english: bool
    words: frozenset[str] = frozenset()  # stems of the first record's short values
    asked: frozenset[str] = frozenset()  # the concepts of all the wanted columns


@dataclass
class Pick:
    field: Field
    score: float
    doubt: str | None = None


@dataclass
class Choice:
    records: RecordSet
    asks: list[Ask]
    picks: dict[str, Pick]  # by column name; a column that was not found is absent
    context: Context
    open_ended: bool = False  # the mapper picked the columns

    @property
    def has_most_columns(self) -> bool:
        return 2 * len(self.picks) > len(self.asks)
