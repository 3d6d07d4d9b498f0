"""Reads a label, a class or a column name for the concepts that it names."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from gluecrawl.mapper.language.vocabulary import Concept, Phrase, concepts, phrase_index, word_list
from gluecrawl.mapper.language.words import stems

LONGEST_PHRASE = 4
IN_MARKUP = "."  # starts a label that is a class or an id, and not text that people read


class _Part(NamedTuple):
    words: Phrase
    keys: list[str]
    sureness: float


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
        if part not in ranked:
            firmness = 0.3
        elif len(ranked) == 1 and (in_markup or not narrowed):
            firmness = 1.0
        else:
            firmness = as_head if part == ranked[-1] else as_modifier
        for key in part.keys:
            found[key] = max(found.get(key, 0.0), firmness * part.sureness * (0.6 if len(parts) > 4 else 1.0))
    return found


def is_term(text: str) -> bool:
    """Whether a text is little more than the name of a concept, as a caption is."""
    return (
        len(text.split()) <= 3
        and not re.search(r"\d{3}|^\d", text)
        and max(meanings_of(text).values(), default=0) >= 0.85
    )


def number_forms(caption: str) -> list[str]:
    """A caption for something that a record may have several of varies: "Director:", "Directors:"."""
    match = re.fullmatch(r"(.*[a-z]{2}(?:[a-df-rt-xz]|(?<!i)e))s?(\W*)", caption)
    if not match or not any(concepts()[key].several for key in meanings_of(caption)):
        return [caption]
    return [f"{match[1]}{match[2]}", f"{match[1]}s{match[2]}"]


def named_concepts(words: Phrase) -> list[tuple[Phrase, Concept]]:
    """The concepts in a column name, in order."""
    return [(phrase, concepts()[keys[0]]) for phrase, keys in _scan(words, phrase_index("names", "abroad")) if keys]


def other_senses(words: Phrase) -> list[Concept]:
    """The concepts that a column name sometimes means: a "room" is a place as well as a count."""
    return [concepts()[key] for key in phrase_index("sometimes").get(words, [])]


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


def _known_parts(words: Phrase, in_markup: bool) -> list[_Part]:
    scanned = _scan(words, phrase_index("names", "abroad", "signs"))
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


@cache
def _compound_parts() -> dict[str, list[str]]:
    return {"".join(phrase): keys for phrase, keys in phrase_index("names", "abroad", "signs").items()}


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
