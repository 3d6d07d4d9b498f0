"""Compares the words of a wanted column with the labels of a field."""

from functools import lru_cache
from typing import NamedTuple

from gluecrawl.mapper.candidates import Field
from gluecrawl.mapper.goal.ask import Ask
from gluecrawl.mapper.language.meanings import IN_MARKUP, meanings_of, named_concepts, other_senses
from gluecrawl.mapper.language.vocabulary import Concept, concepts, synonyms, word_list
from gluecrawl.mapper.language.words import same_word, stems
from gluecrawl.mapper.tallies import Labels

KIN = 0.5  # what a label for a related concept is worth


class Naming(NamedTuple):
    """Each from 0 to about 1."""

    label: float  # the labels name the column
    qualifier: float = 0.0  # they have the words that narrow it
    cue: float = 0.0  # a link shows the words that the goal used for it
    rival: float = 0.0  # they name something else
    contrary: float = 0.0  # they have a word such as "old" before "price"
    is_the_caption: bool = False  # the text is the column's label, and not its value
    aside: float = 0.0  # a caption has the name's other words
    has_own_word: bool = False  # a label has the column's very word, and not only a synonym


def naming(ask: Ask, field: Field, topic: frozenset[str]) -> Naming:
    label, concept = literal(ask, field), ask.concept
    is_caption = field.variety < 0.2 or len(field.filled) == 1
    is_caption = (
        is_caption
        and bool(field.filled)
        and _is_caption(ask, field.filled[0])
        and not (concept and field.typical(concept))
    )
    if concept is None:
        return Naming(label, is_the_caption=is_caption)
    kin = max((field.meanings.get(key, 0.0) for key in concept.kin), default=0.0)
    if concept.about and concept.about.isdisjoint(topic):  # "by" names a brand in a shop, but not in a forum
        kin *= 0.4
    if concept.key == "title" and concepts()["salary"].about.isdisjoint(topic):  # "Position" is only a job's title
        kin = 0.0
    label = max(label, field.meanings.get(concept.key, 0.0), KIN * kin, _of_subject(ask, concept, field))
    return Naming(
        label,
        qualifier=_having(ask.qualifiers, field.all_labels),
        cue=_having(ask.cues, field.labels)
        if field.kind == "link" and all(_having((cue,), field.labels) > 0.8 for cue in ask.cues)
        else 0.0,
        rival=_rival(ask, concept, field),
        contrary=_contrary(ask, concept, field, label),
        is_the_caption=is_caption,
        aside=_having(ask.asides, {text: firm for text, firm in field.labels.items() if text[:1] != IN_MARKUP}),
        has_own_word=_having(ask.words, field.labels) > 0.7,
    )


def _is_caption(ask: Ask, text: str) -> bool:
    is_bare_term = (
        len(text) < 30 and max(meanings_of(text).values(), default=0) == 1 and not any(map(str.isdigit, text))
    )
    is_own = ask.concept is not None and is_bare_term and ask.concept.key in meanings_of(text)
    # A category may well be called "Reviews", but a name is never "Date".
    is_name = ask.concept is not None and "name" in ask.concept.fits
    return text.endswith(":") or stems(text[:60]) == ask.words or is_own or (is_bare_term and is_name)


def literal(ask: Ask, field: Field) -> float:
    """How firmly a label has the column's own words."""
    best = max((weight * _wording(ask, text) for text, weight in field.all_labels.items()), default=0.0)
    if not best and ask.concept is None and len(ask.words) > 1 and not ask.is_literal:
        return 0.9 * _having(ask.words, field.all_labels)
    return best


@lru_cache(maxsize=16384)
def _wording(ask: Ask, label: str) -> float:
    found = stems(label)
    if _spells(ask.words, found) or names_the_doer(ask.words, found):
        return 1.1
    if not ask.words or not all(_has(word, label) for word in ask.words):
        return 0.0
    said = {form for word in ask.words for form in synonyms(word)}
    others = [other for other in found if not any(same_word(form, other) or _shortens(form, other) for form in said)]
    extra = sum(not _is_idle(other, ask) for other in others)
    # With a concept, other words are the vocabulary's business: "subtitle" holds "title", and is something else.
    if ask.concept and not ask.qualifiers and (extra or not _may_mean(ask.concept, label, ask)):
        return 0.0
    if extra and ask.concept is None and any(_shortens(word, other) for word in ask.words for other in found):
        return 0.0
    return 1.05 if not extra else 0.75 if extra < 3 else 0.45


def _may_mean(concept: Concept, label: str, ask: Ask) -> bool:
    return concept.key in meanings_of(label) or concept in other_senses(ask.words)


@lru_cache(maxsize=16384)
def _has(word: str, label: str) -> bool:
    found = stems(label)
    if not label.startswith(IN_MARKUP) and any(_shortens(word, other) for other in found):
        return True
    # A word of the vocabulary is no compound: a "discount" is not a count.
    parts = [other for other in (*found, "".join(found[:2])) if not (other.endswith(word) and named_concepts((other,)))]
    return word in found or any(same_word(form, other) for other in parts for form in synonyms(word))


def _shortens(word: str, short: str) -> bool:
    """As "Obs." does "observation"."""
    return 2 < len(short) < min(5, len(word) - 3) and word.startswith(short)


def _is_idle(word: str, ask: Ask) -> bool:
    return (
        word in word_list("filler")
        or word in (*ask.subject, "name")
        or (word in ("count", "number") and (ask.concept is None or "count" in ask.concept.fits))
    )


def _spells(words: tuple[str, ...], found: tuple[str, ...]) -> bool:
    """The same letters however they are spaced, or the name's initials: GF for goals for."""
    return bool(found) and (
        "".join(words) == "".join(found) or (len(words) > 1 and found == ("".join(w[0] for w in words),))
    )


def names_the_doer(words: tuple[str, ...], found: tuple[str, ...]) -> bool:
    """As "Reported by" does the reporter, and "Assigned to" the assignee."""
    if len(words) != 1 or len(found) != 2 or found[1] not in ("by", "to"):
        return False
    return words[0].endswith(("er", "or") if found[1] == "by" else "ee") and found[0] == f"{words[0][:-2]}ed"


def _of_subject(ask: Ask, concept: Concept, field: Field) -> float:
    """In a list of forums, "forum-title" and "Forum" label the title."""
    if concept.role != "title" or not ask.subject:
        return 0.0
    best = 0.0
    for text, weight in field.labels.items():
        found = stems(text)
        if ask.subject[-1] in found:
            rest = " ".join(word for word in found if word not in ask.subject)
            is_header = weight > 0.85 and not (field.trait("bare") and ":" in (field.locator.pattern or ""))
            best = max(best, weight * (meanings_of(rest).get("title", 0.0) if rest else 0.8 * is_header))
    return best


def _having(words: tuple[str, ...], labels: Labels) -> float:
    firmness = [max((weight for text, weight in labels.items() if _has(word, text)), default=0.0) for word in words]
    return sum(firmness) / (len(words) or 1)


def _rival(ask: Ask, concept: Concept, field: Field) -> float:
    proven = field.share(concept.proves)

    def competes(other: Concept) -> bool:
        """A label speaks against this column only if the values suit what it names."""
        if other is concept or other.key in concept.kin | concept.within or other.key in ask.mentioned:
            return False
        if field.kind != "text":
            return "name" in other.fits or other.key in ("category", "tags", "comments", "last_post")
        if other.role in ("link", "image") or (
            other.role == "prose" and (concept.role == "prose" or field.share({"prose"}) < 0.3)
        ):
            return False
        return (field.share(other.fits) if other.fits else 1 - proven * (other.role == "title")) > max(
            0.5, proven - 0.1
        )

    return max(
        (
            weight * (0.5 if concepts()[key].vague else 1)
            for key, weight in field.firm_meanings.items()
            if weight > 0.3 and competes(concepts()[key])
        ),
        default=0.0,
    )


def _contrary(ask: Ask, concept: Concept, field: Field, label: float) -> float:
    """A contrary word counts in full within the supporting label, and less in one on a wrapper."""
    if field.trait("titled") > 0.9:  # "Comments" may link to the same page as the title
        return 0.0
    words = ask.contrary
    own_label = {field.filled[0].partition(":")[0]: 1.0} if field.share({"labelled date"}) > 0.5 else {}
    found = [
        weight * (1.0 if concept.key in meanings_of(text) or field.kind != "text" else 0.0 if label > 0.95 else 0.7)
        for text, weight in (field.labels | own_label).items()
        if words and not words.isdisjoint(stems(text))
    ]
    return max(found, default=0.0)
