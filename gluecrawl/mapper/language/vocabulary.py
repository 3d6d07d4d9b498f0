"""What column names mean, and the words that pages use for them. The words are in vocabulary.toml."""

import tomllib
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from importlib.resources import files
from typing import Any

from gluecrawl.mapper.language.words import stems

Phrase = tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Concept:
    """The keys are explained at the top of vocabulary.toml."""

    key: str
    entry: dict[str, Any]

    def _set(self, key: str) -> frozenset[str]:
        return frozenset(self.entry.get(key, "").split())

    @cached_property
    def role(self) -> str:
        return str(self.entry.get("role", "text"))

    @property
    def narrows(self) -> list[str]:
        return str(self.entry.get("narrows", "")).split()

    @property
    def type(self) -> str | None:
        return self.entry.get("type")

    @property
    def alike(self) -> bool:
        return bool(self.entry.get("alike"))

    @property
    def several(self) -> bool:
        return bool(self.entry.get("several"))

    @property
    def vague(self) -> bool:
        return bool(self.entry.get("vague"))

    @cached_property
    def proves(self) -> frozenset[str]:
        return self._set("proves")

    @cached_property
    def fits(self) -> frozenset[str]:
        return self._set("fits") | self.proves if self.entry.get("fits") != "anything" else frozenset()

    @cached_property
    def kin(self) -> frozenset[str]:
        return self._set("kin")

    @cached_property
    def within(self) -> frozenset[str]:
        return self._set("within")

    @cached_property
    def against(self) -> frozenset[str]:
        return frozenset(stems(self.entry.get("against", "")))

    @cached_property
    def about(self) -> frozenset[str]:
        return frozenset(stems(self.entry.get("about", "")))

    @cached_property
    def heads(self) -> frozenset[str]:
        return frozenset(stems(self.entry.get("heads", "")))

    @cached_property
    def endings(self) -> tuple[str, ...]:
        return stems(self.entry.get("endings", ""))

    @cached_property
    def values(self) -> frozenset[Phrase]:
        own = frozenset(_phrases(self.entry.get("values", "")))
        return own.union(*(concepts()[key].values for key in self._set("covers")))


@cache
def _vocabulary() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("vocabulary.toml").read_text(encoding="utf-8"))


@cache
def concepts() -> dict[str, Concept]:
    return {key: Concept(key, entry) for key, entry in _vocabulary().items() if key != "words"}


@cache
def word_list(name: str) -> frozenset[str]:
    return frozenset(stems(_vocabulary()["words"][name]))


@cache
def _glossary() -> dict[str, str]:
    return tomllib.loads(files(__package__).joinpath("glossary.toml").read_text(encoding="utf-8"))


@lru_cache(maxsize=1024)
def synonyms(word: str) -> frozenset[str]:
    """The word, its translations, and others that narrow a column's name in the same way."""
    groups = (stems(group) for group in _vocabulary()["words"]["synonyms"])
    return frozenset({word, *stems(_glossary().get(word, ""))}).union(*(group for group in groups if word in group))


def _phrases(text: str) -> list[Phrase]:
    return [phrase for part in text.split(",") if (phrase := stems(part))]


@cache
def phrase_index(*keys: str) -> dict[Phrase, list[str]]:
    index: dict[Phrase, list[str]] = {}
    for key in keys:
        for concept in concepts().values():
            for phrase in _phrases(concept.entry.get(key, "")):
                index.setdefault(phrase, []).append(concept.key)
    return index


def holds_value(concept: Concept, text: str) -> bool:
    """Whether a short text is one of the concept's typical values, such as "In stock"."""
    words = stems(text) if len(text) < 60 else ()
    hits = sum(
        size
        for start in range(len(words))
        for size in (1, 2, 3)
        if start + size <= len(words) and words[start : start + size] in concept.values
    )
    hits += sum(word.endswith(concept.endings) for word in words)
    return hits > 0 and (3 if text.split()[-1][0].isupper() else 2) * hits >= len(words)
