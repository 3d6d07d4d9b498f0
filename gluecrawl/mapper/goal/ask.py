"""A wanted column, as the chooser sees it."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from gluecrawl.columns import ColumnType
from gluecrawl.mapper.candidates import Field, Kind, RecordSet
from gluecrawl.mapper.language.meanings import meanings_of
from gluecrawl.mapper.language.vocabulary import Concept, synonyms, word_list
from gluecrawl.mapper.language.words import same_word

WHOLE = re.compile(r"\b(?:full|whole|entire|complete) (?!name|price|time|address)|^(?:article )?(?:body|content)$")


@dataclass(frozen=True, eq=False)
class Ask:
    """A wanted column."""

    name: str
    phrase: str  # how the goal puts it, or the name in plain words
    concept: Concept | None
    words: tuple[str, ...]  # the name's stems
    qualifiers: tuple[str, ...]  # the stems that narrow the concept: "agenda" in "agenda link"
    asides: tuple[str, ...] = ()  # stems that a label need not have, though it may: "show" in "show time"
    type: ColumnType | None = None  # None: infer it
    example: str | None = None  # a value that the column must give
    known: tuple[str, ...] = ()  # texts that it has had, the example among them; some may be out of date
    recall: Callable[[RecordSet], dict[Field, float]] | None = None  # the fields that earlier rows allow, and how well
    subject: tuple[str, ...] = ()  # stems: what each row is
    cues: tuple[str, ...] = ()  # stems that the goal used for a link: "view" and "agenda"
    is_count: bool = False  # the name asks how many
    is_literal: bool = False  # only a label with all of its words will do
    is_strict: bool = False  # only a field that has its qualifiers will do
    others: tuple["Ask", ...] = ()  # what else the name may mean

    @property
    def readings(self) -> tuple["Ask", ...]:
        return self, *self.others

    @cached_property
    def kinds(self) -> tuple[Kind, ...]:
        if self.concept is None or self.concept.role not in ("link", "image"):
            return ("text", "link") if self.concept and self.concept.key == "website" else ("text",)
        return ("link",) if self.concept.role == "link" else ("image",)

    @cached_property
    def mentioned(self) -> frozenset[str]:
        """The concepts that its other words, and the goal's subject, name."""
        return frozenset(key for word in (*self.words, *self.subject) for key in meanings_of(word))

    @cached_property
    def contrary(self) -> frozenset[str]:
        """Words in a label that say that it is for something else."""
        said = {form for word in (*self.subject, *self.words, *self.qualifiers) for form in synonyms(word)}
        against = self.concept.against if self.concept else frozenset()
        if self.concept and "date" in self.concept.proves and not word_list("happenings").isdisjoint(self.subject):
            against |= word_list("making")
        elif self.concept and "date" in self.concept.proves and not word_list("making").isdisjoint(self.words):
            against |= {"start"}
        return frozenset(word for word in against if not any(same_word(word, own) for own in said))

    @cached_property
    def wants_whole(self) -> bool:
        """Whether it asks for all of a long text, and not for a teaser."""
        return bool(WHOLE.search(self.phrase))

    @property
    def wants_several(self) -> bool:
        return self.type == "array" or (self.concept is not None and self.concept.type == "array")
