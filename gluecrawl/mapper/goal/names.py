"""Works out what a column's name may mean: its concept, the words that narrow it, and its other readings."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from gluecrawl.columns import ColumnType
from gluecrawl.mapper.goal.ask import Ask
from gluecrawl.mapper.goal.phrases import column_name
from gluecrawl.mapper.language.meanings import named_concepts, other_senses
from gluecrawl.mapper.language.vocabulary import Concept, Phrase, concepts, word_list
from gluecrawl.mapper.language.words import stems

COUNT = re.compile(r"(?:how many|number of|num|count of|no of) .*|.* count")


@lru_cache(maxsize=256)
def make_ask(name: str, subject: Phrase = (), phrase: str = "", type: ColumnType | None = None) -> Ask:
    """`phrase` is how the goal puts it, which can explain a name that the vocabulary lacks."""
    words, said = stems(name), stems(column_name(phrase))
    concept, used = _concept(tuple(word for word in words if word != "the"))
    if concept is None and (set(said) & set(words) or len(said) == 1) and not set(words) <= set(subject):
        concept, used = _concept(said)[0], words
    senses = other_senses(used or words)
    counted = next((sense for sense in senses if "count" in sense.fits), None)
    is_count = bool(COUNT.fullmatch(phrase or " ".join(words)))
    if is_count or name.endswith("s"):  # "threads" is how many
        concept, used, senses = counted or concept, used or (words if counted else ()), []
    if concept and is_count and concept.fits.isdisjoint({"count"} if concept.vague else {"count", "number", "digits"}):
        concept = None  # "how many places" is no place
    if type == "url" and (concept is None or concept.role not in ("link", "image")):
        concept, used = (concept, used) if concept is concepts()["website"] else (concepts()["url"], ())
    telling = tuple(word for word in words if word not in word_list("small") | word_list("counting")) or words
    idle = {*used, *subject}.union(*map(word_list, ("general", "harmless", "making", "records", "unspecific")))
    idle |= set(words[words.index("per") :]) if "per" in words else set()  # the unit of "price per night"
    idle |= {word for word in words if concept and _concept((word,))[0] is concept}  # "poster image"
    narrowing = tuple(word for word in telling if word not in idle)
    ask = Ask(
        name,
        phrase or " ".join(name.replace("_", " ").split()),
        concept,
        telling,
        qualifiers=narrowing if concept else (),
        asides=tuple(word for word in telling if concept and word not in (*used, *narrowing)),
        is_count=is_count,
        type=type,
        subject=subject,
        cues=tuple(word for word in stems(phrase or name) if word not in word_list("small") | {"link", "url"}),
    )
    alike = [replace(ask, concept=sense) for sense in senses]
    return replace(ask, others=(*alike, *_other_readings(ask, words, used)))


def told_apart(asks: list[Ask]) -> list[Ask]:
    """Of two names for one concept, one with a second sense has that: "MSRP" beside "price"."""
    if any(ask.words[-1:] == ("name",) for ask in asks):  # beside a name, a title may be a person's
        asks = [_also_a_position(ask) if ask.words == ("title",) else ask for ask in asks]
    plain = [ask.concept for ask in asks if not ask.qualifiers and not other_senses(ask.words)]
    return [
        replace(ask, concept=senses[0], others=())
        if ask.concept and ask.concept in plain and not ask.qualifiers and (senses := other_senses(ask.words))
        else ask
        for ask in asks
    ]


def _also_a_position(ask: Ask) -> Ask:
    return replace(ask, others=(*ask.others, replace(ask, concept=concepts()["position"], others=())))


def _other_readings(ask: Ask, words: Phrase, used: Phrase) -> Iterator[Ask]:
    concept = ask.concept
    if concept and concept.role not in ("link", "image"):  # word for word: "places to stay" is no place
        yield replace(ask, concept=None, qualifiers=(), is_literal=True)
    noun = next((word for word in reversed(words) if word not in ("name", "title")), None)
    is_record = (noun,) == ask.subject[-1:] or (noun in word_list("records") and not ask.name.endswith("s"))
    is_record |= concept is not None and not concept.heads.isdisjoint(ask.subject)
    if is_record and (concept is None or concept.role == "text"):  # "album" in a list of albums
        yield replace(ask, concept=concepts()["title"], qualifiers=())
    head = _concept(words[-1:])[0]
    if len(used) > 1 and head and head is not concept and head.role == "text":  # "last post date" is a date
        yield replace(
            ask,
            concept=concepts()["date"] if head.key == "time" and concept and "date" in concept.fits else head,
            qualifiers=words[:1],
            is_strict=True,
        )
    if concept and concept.narrows:
        yield replace(ask, concept=concepts()[concept.narrows[0]], qualifiers=(concept.narrows[1],), is_strict=True)
    if words[-1:] and words[-1] in word_list("documents") and ask.type in (None, "text"):  # "agenda", "minutes PDF"
        narrowest = tuple(word for word in words if word in word_list("documents"))[:1]
        yield replace(ask, concept=concepts()["url"], qualifiers=narrowest, is_strict=True)


def _concept(words: Phrase) -> tuple[Concept | None, Phrase]:
    """The concept of a name's head noun, and the words that name it."""
    found = named_concepts(words)
    if not found:
        return (concepts()["date"], words) if len(words) == 1 and words[0] in word_list("making") else (None, ())
    (first_words, first), (last_words, last) = found[0], found[-1]
    if last_words == ("poster",) and len(words) > 1 and words[0] not in ("movie", "film"):  # "last poster"
        return concepts()["author"], last_words
    if last.role == "image" and words[-1] not in (*last_words, *word_list("general")):  # "photo credit"
        return None, ()
    if last.key == "time" and not word_list("making").isdisjoint(words):  # "time asked" has its day too
        return concepts()["date"], last_words
    if words[0] in word_list("counting") and len(words) > 1 and first.key in ("id", "price"):  # "number of replies"
        return (last, last_words) if len(found) > 1 else (None, ())
    if len(found) > 1 and last_words in (("name",), ("text",)):  # "company name"
        owner_words, owner = found[-2]
        if owner.role == "text" and "count" not in owner.fits:
            return owner, owner_words
    if "of" in words and words.index("of") > words.index(first_words[0]):  # "date of sale"
        return first, first_words
    return last, last_words
