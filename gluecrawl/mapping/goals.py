"""Reads a goal or a list of column names into the columns to look for."""

import re
from dataclasses import dataclass, field, replace
from functools import lru_cache

from gluecrawl.columns import MAX_COLUMNS, ColumnType, Wanted
from gluecrawl.errors import UsageError
from gluecrawl.mapping.candidates import Ask
from gluecrawl.mapping.vocabulary import Concept, Phrase, concepts, named_concepts, word_list
from gluecrawl.mapping.wording import column_name, take_apart
from gluecrawl.mapping.words import stems

LONGEST_GOAL = 2000
ADVERTS_TOO = re.compile(r"(?<!no )(?<!not )(?<!without )(?<!excluding )\b(?:sponsored|promoted|ads|adverts)\b")
COUNT = re.compile(r"(?:how many|number of|num|count of|no of) .*|.* count")


@dataclass
class Goal:
    text: str = ""  # as it was typed
    asks: list[Ask] = field(default_factory=list)
    subject: Phrase = ()  # stems: what each row is
    notes: list[str] = field(default_factory=list)
    keep_adverts: bool = False
    wants_related: bool = False  # "the related products"
    says_many: bool = False  # "each product", "the jobs"
    open_ended: bool = False  # no columns were listed, so the mapper picks them


def read_goal(wanted: Wanted) -> Goal:
    text = wanted.goal or ""
    if len(text) > LONGEST_GOAL:
        raise UsageError(f"A goal can be at most {LONGEST_GOAL} characters long. Name the columns with --columns.")
    wording = take_apart(text)
    subject = tuple(word for word in stems(wording.subject) if word not in word_list("small"))
    if wanted.columns:
        said = wording.phrases if len(wording.phrases) == len(wanted.columns) else [""] * len(wanted.columns)
        asks = [make_ask(c.name, subject, phrase, c.type) for c, phrase in zip(wanted.columns, said, strict=True)]
    else:
        named = {_singular_name(column_name(phrase)): phrase for phrase in wording.phrases[:MAX_COLUMNS]}
        asks = [make_ask(name, subject, phrase) for name, phrase in named.items() if name]
    asks = [_as_position(ask) if any(other.words == ("name",) for other in asks) else ask for ask in asks]
    pinned = [make_ask(name, subject) for name in wanted.examples if all(ask.name != name for ask in asks)]
    return Goal(
        text,
        [replace(ask, example=wanted.examples.get(ask.name)) for ask in (*asks, *pinned)],
        subject,
        notes=[f'Gluecrawl does not {what}, so "{words}" was not applied.' for what, words in wording.left_undone],
        keep_adverts=bool(ADVERTS_TOO.search(text.lower())),
        wants_related=not word_list("related").isdisjoint(set(subject) - {"recently", "also", "trending"}),
        says_many=bool(re.search(r"\b(?:each|every|all)\b", text.lower()) or re.search(r"[^s]s$", wording.subject)),
        open_ended=not asks,
    )


def _as_position(ask: Ask) -> Ask:
    """Beside a name, a job title is that person's position, and not the title of the record."""
    return replace(ask, concept=concepts()["position"], qualifiers=()) if ask.words == ("job", "title") else ask


def _singular_name(name: str) -> str:
    """A goal of "names and prices" gives each row one name and one price."""
    return name[:-1] if name.endswith("s") and name[:-1] in word_list("one_a_row") else name


@lru_cache(maxsize=256)
def make_ask(name: str, subject: Phrase = (), phrase: str = "", type: ColumnType | None = None) -> Ask:
    """`phrase` is how the goal puts it, which can explain a name that the vocabulary lacks."""
    words, said = stems(name), stems(column_name(phrase))
    concept, used = _concept(words)
    if concept is None and (set(said) & set(words) or len(said) == 1) and not set(words) <= set(subject):
        concept, used = _concept(said)[0], words
    if concept and COUNT.fullmatch(phrase or " ".join(words)) and not concept.fits & {"count", "number", "digits"}:
        concept = None  # "how many places" is no place
    if type == "url" and (concept is None or concept.role not in ("link", "image")):
        concept, used = (concept, used) if concept is concepts()["website"] else (concepts()["url"], ())
    telling = tuple(word for word in words if word not in word_list("small") | word_list("counting")) or words
    idle = {
        *used,
        *subject,
        *word_list("general"),
        *word_list("harmless"),
        *word_list("records"),
        *word_list("unspecific"),
    }
    idle |= set(words[words.index("per") :]) if "per" in words else set()  # the unit of "price per night"
    noun = next((word for word in reversed(words) if word not in ("name", "title")), None)
    is_record = (noun,) == subject[-1:] or (noun in word_list("records") and not name.endswith("s"))
    return Ask(
        name,
        phrase or " ".join(name.replace("_", " ").split()),
        concept,
        telling,
        qualifiers=tuple(word for word in telling if concept and word not in idle),
        names_record=is_record and (concept is None or concept.role == "text"),
        type=type,
        subject=subject,
        cues=tuple(word for word in stems(phrase or name) if word not in word_list("small") | {"link", "url"}),
    )


def _concept(words: Phrase) -> tuple[Concept | None, Phrase]:
    """The concept of a name's head noun, and the words that name it."""
    found = named_concepts(words)
    if not found:
        return None, ()
    (first_words, first), (last_words, last) = found[0], found[-1]
    if last_words == ("poster",) and len(words) > 1 and words[0] not in ("movie", "film"):  # "last poster"
        return concepts()["author"], last_words
    if words[0] in word_list("counting") and len(words) > 1 and first.key in ("id", "price"):  # "number of replies"
        return (last, last_words) if len(found) > 1 else (None, ())
    if len(found) > 1 and last_words in (("name",), ("text",)):  # "company name"
        owner_words, owner = found[-2]
        if owner.role == "text" and "count" not in owner.fits:
            return owner, owner_words
    if "of" in words and words.index("of") > words.index(first_words[0]):  # "date of sale"
        return first, first_words
    return last, last_words
