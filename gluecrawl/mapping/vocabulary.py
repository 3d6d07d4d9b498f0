"""What column names mean, and the words that pages use for them. The words are in vocabulary.toml."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from importlib.resources import files
from typing import Any, NamedTuple

from gluecrawl.mapping.words import stems

Phrase = tuple[str, ...]
LONGEST_PHRASE = 4
IN_MARKUP = "."  # starts a label that is a class or an id, and not text that people read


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


@lru_cache(maxsize=1024)
def synonyms(word: str) -> frozenset[str]:
    """The word, and others that narrow a column's name in the same way."""
    groups = (stems(group) for group in _vocabulary()["words"]["synonyms"])
    return frozenset({word}).union(*(group for group in groups if word in group))


def number_forms(caption: str) -> list[str]:
    """A caption for something that a record may have several of varies: "Director:", "Directors:"."""
    match = re.fullmatch(r"(.*[a-z]{2}(?:[a-df-rt-xz]|(?<!i)e))s?(\W*)", caption)
    if not match or not any(concepts()[key].several for key in meanings_of(caption)):
        return [caption]
    return [f"{match[1]}{match[2]}", f"{match[1]}s{match[2]}"]


def is_term(text: str) -> bool:
    """Whether a text is little more than the name of a concept, as a caption is."""
    return (
        len(text.split()) <= 3
        and not re.search(r"\d{3}|^\d", text)
        and max(meanings_of(text).values(), default=0) >= 0.85
    )


def _phrases(text: str) -> list[Phrase]:
    return [phrase for part in text.split(",") if (phrase := stems(part))]


@cache
def _index(*keys: str) -> dict[Phrase, list[str]]:
    index: dict[Phrase, list[str]] = {}
    for key in keys:
        for concept in concepts().values():
            for phrase in _phrases(concept.entry.get(key, "")):
                index.setdefault(phrase, []).append(concept.key)
    return index


@cache
def _compound_parts() -> dict[str, list[str]]:
    return {"".join(phrase): keys for phrase, keys in _index("names", "abroad", "signs").items()}


def _scan(words: Phrase, index: dict[Phrase, list[str]]) -> list[tuple[Phrase, list[str]]]:
    """Splits words into the longest known phrases, each with its concepts; an unknown word has none."""
    found, start = [], 0
    while start < len(words):
        sizes = range(min(LONGEST_PHRASE, len(words) - start), 1, -1)
        size = next((size for size in sizes if words[start : start + size] in index), 1)
        phrase = words[start : start + size]
        found.append((phrase, index.get(phrase, [])))
        start += size
    return found


def named_concepts(words: Phrase) -> list[tuple[Phrase, Concept]]:
    """The concepts in a column name, in order."""
    return [(phrase, concepts()[keys[0]]) for phrase, keys in _scan(words, _index("names", "abroad")) if keys]


def other_senses(words: Phrase) -> list[Concept]:
    """The concepts that a column name sometimes means: a "room" is a place as well as a count."""
    return [concepts()[key] for key in _index("sometimes").get(words, [])]


@lru_cache(maxsize=8192)
def meanings_of(label: str) -> dict[str, float]:
    """The concepts that a label names. Each is worth less when the label says other things too."""
    in_markup = label.startswith(IN_MARKUP)
    parts = _known_parts(stems(label), in_markup)
    # "author name" is an author, and "title link" a title: a general word yields to a particular one.
    particular = [part for part in parts if not (word_list("general") | word_list("filler")).issuperset(part.words)]
    particular += [part for part in parts[-1:] if part.words in (("type",), ("status",)) and not in_markup]
    ranked = particular if any(part.keys for part in particular) else parts
    narrowed = any(not part.keys and part.words[0] not in word_list("harmless") for part in parts)
    # A class may carry any prefix. In a caption, an unknown word changes the sense: "focal length".
    as_head, as_modifier = (0.85, 0.7) if in_markup or not narrowed else (0.65, 0.4)
    found: dict[str, float] = {}
    for part in parts:
        firmness = (
            0.3
            if part not in ranked
            else 1.0
            if len(ranked) == 1 and (in_markup or not narrowed)
            else as_head
            if part == ranked[-1]
            else as_modifier
        )
        for key in part.keys:
            found[key] = max(found.get(key, 0.0), firmness * part.sureness * (0.6 if len(parts) > 4 else 1.0))
    return found


class _Part(NamedTuple):
    words: Phrase
    keys: list[str]
    sureness: float


def _known_parts(words: Phrase, in_markup: bool) -> list[_Part]:
    scanned = _scan(words, _index("names", "abroad", "signs"))
    parts = []
    for position, (phrase, keys) in enumerate(scanned, 1):
        word = phrase[0] if len(phrase) == 1 else ""
        if word.isdigit() or (word in word_list("filler") and (not keys or position < len(scanned))):
            continue  # the first word of "post-title" is no concept
        if in_markup and word in word_list("presentational"):
            is_head = position == len(scanned) and word not in word_list("filler")
            is_alone = len(scanned) == 1 or (is_head and _only_say_whose(words[:-1]))
            parts.append(_Part(phrase, keys if is_alone or is_head else [], 0.8 if is_alone else 0.4))
        else:
            parts.append(_Part(phrase, keys or _in_compound(phrase[0]), 1.0 if keys else 0.85))
    return parts


def _only_say_whose(words: Phrase) -> bool:
    """As the first words of "field-event-type" do."""
    whose = word_list("records")
    return not whose.isdisjoint(words) and (whose | word_list("filler")).issuperset(words)


def _in_compound(word: str) -> list[str]:
    """The concepts of the longest known word at the end or start of a compound such as "postdate"."""
    parts = _compound_parts()
    unspaced = word >= "\u2e80"
    shortest, rest = (2, 1) if unspaced else (4, 3)
    if word in parts:
        return parts[word]
    for size in range(min(len(word) - rest, 16), shortest - 1, -1):
        for piece, other in ((word[-size:], word[:-size]), (word[:size], word[size:])):
            if (
                piece in parts
                and piece not in word_list("presentational")
                and (unspaced or size > 4 or other in parts or other in word_list("filler"))
            ):
                return parts[piece]
    return []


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
