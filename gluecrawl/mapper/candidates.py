"""What is proposed: record sets, and their candidate fields."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from turbohtml import Element

from gluecrawl.extract.cells import Locator, Reader
from gluecrawl.extract.embedded import Data
from gluecrawl.extract.sections import Section
from gluecrawl.mapper.language.meanings import meanings_of
from gluecrawl.mapper.language.shapes import shapes_of
from gluecrawl.mapper.language.vocabulary import Concept, holds_value
from gluecrawl.mapper.tallies import Labels, mean, spread, strongest, weighted
from gluecrawl.pages.page import Page

Kind = Literal["text", "link", "image"]
SHAPE_SAMPLES = 16


@dataclass(eq=False)
class Field:
    """One way to read a value from each sample record."""

    locator: Locator
    values: list[str | None]
    kind: Kind = "text"
    labels: Labels = field(default_factory=dict)
    traits: dict[str, float] = field(default_factory=dict)  # structural evidence, named as in choosing/evidence.py
    elements: list[Element | None] = field(default_factory=list)
    cost: float = 0.0  # how likely the selector is to break in a redesign
    hints: Labels = field(default_factory=dict)  # like labels, but they may be about a neighbour
    plural: Locator | None = None  # finds all the items of the list that this value is the first of
    sources: tuple["Field", ...] = ()  # the fields with these values that were merged into it, the sturdiest first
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
        return sum(map(len, self.filled)) / (len(self.filled) or 1)

    @cached_property
    def shapes(self) -> list[frozenset[str]]:
        return [shapes_of(value) for value in spread(self.filled, SHAPE_SAMPLES)]

    @cached_property
    def all_labels(self) -> Labels:
        return strongest(self.labels, self.hints)

    @cached_property
    def meanings(self) -> dict[str, float]:
        """The concepts that the labels and hints name, and how firmly."""
        return strongest(
            self.firm_meanings, *(weighted(meanings_of(hint), weight) for hint, weight in self.hints.items())
        )

    @cached_property
    def firm_meanings(self) -> dict[str, float]:
        return strongest(*(weighted(meanings_of(label), weight) for label, weight in self.labels.items()))

    def typical(self, concept: Concept) -> float:
        """The share of values that are typical of the concept, such as "In stock"."""
        if not (concept.values or concept.endings) or not 0 < self.length < 60:
            return 0.0
        return mean(holds_value(concept, value) for value in spread(self.filled, 10))

    def share(self, shapes: frozenset[str] | set[str]) -> float:
        """The share of values that have one of these shapes."""
        return mean([not shapes.isdisjoint(own) for own in self.shapes])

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
    section: Section | None = None  # only the rows under this heading count
    heading: str = ""  # the text that stands over all the rows
    rows: list[Any] = field(default_factory=list)  # the first page's records; of very many, the first and the last
    traits: dict[str, float] = field(default_factory=dict)  # evidence about the list as a whole
    id: str = ""

    @cached_property
    def fields(self) -> list[Field]:
        fields = sorted(self.find_fields(), key=lambda found: found.trait("place"))
        for number, found in enumerate(fields, 1):
            found.id = f"f{number}"
        return fields

    @property
    def has_figures(self) -> bool:
        """Whether records hold amounts, dates or codes, which menus and lists of categories do not."""
        figures = {"money", "date", "number", "code", "phone", "email"}
        return any(
            f.fill > 0.5 and f.variety > 0 and not f.trait("attribute") and f.share(figures) > 0.7
            for f in self.fields
            if f.kind == "text"
        )

    @property
    def leads_on(self) -> bool:
        """Whether each record links to a page of its own."""
        return any(found.kind == "link" and found.variety > 0.7 and found.fill > 0.7 for found in self.fields)

    @property
    def pages(self) -> list[Page]:
        return [sample.reader.page for sample in self.samples]

    def read(self, locator: Locator, *, every: bool = False) -> list[Any]:
        """The locator's text in each sample record."""
        return [text for sample in self.samples for text in sample.reader.texts(locator, sample.records, every=every)]
