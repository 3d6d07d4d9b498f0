"""What is proposed (record sets and their fields), what is asked for, and what is chosen."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from turbohtml import Element

from gluecrawl.columns import ColumnType
from gluecrawl.extraction.cells import Locator, Reader
from gluecrawl.extraction.embedded import Data
from gluecrawl.mapping.shapes import shapes_of
from gluecrawl.mapping.vocabulary import Concept, meanings_of

Kind = Literal["text", "link", "image"]
Labels = dict[str, float]  # words that the page puts on a value -> how firmly, from 0 to 1
SHAPE_SAMPLES = 16


@dataclass(eq=False)
class Field:
    """One way to read a value from each sample record."""

    locator: Locator
    values: list[str | None]
    kind: Kind = "text"
    labels: Labels = field(default_factory=dict)
    traits: dict[str, float] = field(default_factory=dict)  # structural evidence, named as in evidence.py
    elements: list[Element | None] = field(default_factory=list)
    cost: float = 0.0  # how likely the selector is to break in a redesign
    id: str = ""

    @cached_property
    def filled(self) -> list[str]:
        return [value for value in self.values if value]

    @cached_property
    def samples(self) -> list[str]:
        return list(dict.fromkeys(self.filled))[:3]

    @cached_property
    def fill(self) -> float:
        return len(self.filled) / len(self.values)

    @cached_property
    def variety(self) -> float:
        """0 if every value is the same, 1 if all differ."""
        return (len(set(self.filled)) - 1) / (len(self.filled) - 1) if len(self.filled) > 1 else 1.0

    @cached_property
    def length(self) -> float:
        return sum(map(len, self.filled)) / len(self.filled)

    @cached_property
    def shapes(self) -> list[frozenset[str]]:
        return [shapes_of(value) for value in spread(self.filled, SHAPE_SAMPLES)]

    @cached_property
    def meanings(self) -> dict[str, float]:
        """The concepts that the labels name, and how firmly."""
        found: dict[str, float] = {}
        for label, weight in self.labels.items():
            for concept, coverage in meanings_of(label).items():
                found[concept] = max(found.get(concept, 0.0), weight * coverage)
        return found

    def share(self, shapes: frozenset[str] | set[str]) -> float:
        """The share of values that have one of these shapes."""
        return sum(not shapes.isdisjoint(own) for own in self.shapes) / len(self.shapes)

    def trait(self, name: str) -> float:
        return self.traits.get(name, 0.0)


@dataclass(eq=False)
class Sample:
    """Some records of one page."""

    reader: Reader
    records: list[Any]


@dataclass(eq=False)
class RecordSet:
    selector: str
    samples: list[Sample]
    count: int  # records on the first page
    quality: float  # how much this looks like the page's main list, from 0 to about 1
    data: Data | None = None
    single: bool = False  # each page is one record
    find_fields: Callable[[], list[Field]] = list  # put off, because most sets are never looked into
    id: str = ""

    @cached_property
    def fields(self) -> list[Field]:
        fields = sorted(self.find_fields(), key=lambda found: found.trait("place"))
        for number, found in enumerate(fields, 1):
            found.id = f"f{number}"
        return fields

    def read(self, locator: Locator, *, every: bool = False) -> list[Any]:
        """The locator's text in each sample record."""
        return [text for sample in self.samples for text in sample.reader.texts(locator, sample.records, every=every)]


@dataclass(frozen=True, eq=False)
class Ask:
    """A wanted column."""

    name: str
    phrase: str  # how the goal puts it, or the name in plain words
    concept: Concept | None
    words: tuple[str, ...]  # the name's stems
    qualifiers: tuple[str, ...]  # the stems that narrow the concept: "agenda" in "agenda link"
    names_record: bool = False  # it is what each record is: "album" in a list of albums
    type: ColumnType | None = None  # None: infer it
    example: str | None = None


@dataclass(frozen=True)
class Context:
    """What is known beyond the field itself."""

    topic: frozenset[str]  # stems from the goal's subject, and the page's address and headings
    labels: frozenset[str]  # stems of every label in the record set
    single: bool
    english: bool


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


def spread(items: list[Any], limit: int) -> list[Any]:
    """At most `limit` items, from all over the list."""
    if len(items) <= limit:
        return items
    return [items[round(step * (len(items) - 1) / (limit - 1))] for step in range(limit)]


def commonest(items: list[Any]) -> tuple[Any, float]:
    """The most frequent item and its share."""
    item, count = Counter(items).most_common(1)[0]
    return item, count / len(items)


def merge_equal(fields: list[Field]) -> list[Field]:
    """Fields with the same values become one, with the sturdiest selector and the evidence of all."""
    merged: dict[tuple[Any, ...], Field] = {}
    for candidate in sorted(fields, key=lambda candidate: candidate.cost):
        if not candidate.filled:
            continue
        # Equal constants or small numbers in different places are a coincidence, not one field.
        telling = len(set(candidate.filled)) > 2 or (candidate.length > 6 and candidate.variety > 0)
        place = None if telling else candidate.traits.get("place")
        kept = merged.setdefault((candidate.kind, place, *candidate.values), candidate)
        for label, weight in candidate.labels.items():
            kept.labels[label] = max(kept.labels.get(label, 0.0), weight)
        for name in kept.traits.keys() | candidate.traits.keys():
            kept.traits[name] = (min if name in FLAWS else max)(kept.trait(name), candidate.trait(name))
    return list(merged.values())


# A merged field has one of these only if each of its sources has it.
FLAWS = frozenset(
    {"mixed", "composite", "hidden", "attribute", "part", "fragment", "several", "aside", "shared", "place"}
)
