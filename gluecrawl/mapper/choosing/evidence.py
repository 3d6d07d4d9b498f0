"""Weighs the evidence that a field is a wanted column. The sum is where the trees start, and they read each part."""

from collections.abc import Iterator
from functools import lru_cache
from operator import itemgetter
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from gluecrawl.mapper.candidates import Field, RecordSet
from gluecrawl.mapper.choosing.choice import Context
from gluecrawl.mapper.choosing.naming import Naming, literal, names_the_doer, naming
from gluecrawl.mapper.fields.parts import RANGE
from gluecrawl.mapper.goal.ask import Ask
from gluecrawl.mapper.language.meanings import IN_MARKUP, meanings_of
from gluecrawl.mapper.language.shapes import compiled
from gluecrawl.mapper.language.vocabulary import Concept, concepts, synonyms, word_list
from gluecrawl.mapper.language.words import same_word, stems

ACCEPTED = 0.35  # the points of a field that may well be the column
SURE = 0.55  # and of one that plainly is
WRONG_KIND = -9.0
UNNAMED = Naming(0.0)

LABEL = 0.9
OWN_WORD = 0.02  # settles which of two title columns gets which field
OWN_CAPTION = 0.14  # the very name, where another caption has a synonym
ASIDE_WORD = 0.35
PROVING_SHAPE = 0.6
TYPICAL_VALUE = 0.65
FITTING_SHAPE = 0.08
WRONG_SHAPE = -0.95
SHIFTING = -1.5  # a position that holds something else in some records
OTHER_MEANING = -0.5
CONTRARY_WORD = -0.5
FIRM_CONTRARY_WORD = -0.5  # on top, in a caption such as "Last post by"
FORMER_PRICE = -1.1
WORD_FOR_WORD = -0.4  # values that suit the concept come first
QUALIFIER = 0.5
CUED_LINK = 0.7
UNMET_QUALIFIER = -0.12
UNKNOWN_QUALIFIER = -1.3  # the word is nowhere on the page
SAME_IN_EVERY_ROW = -0.4
NAME_BESIDE_TITLE = 0.4
PERSON = 0.55
AMONG_A_WHOLE_PAGE = -0.07  # the more candidates, the likelier a chance match
RAGGED = -0.6  # it starts with the mark that ends its caption
WHOLE_TEXT = 1.6  # it is as long as the main text of the page
UNMARKED_PRICE = -0.3  # nothing says that it is a former one
SELECTOR_COST = -0.005

# Weights for traits (see fields/traits.py, relations.py and amounts.py): for any column, then for a role or concept.
TRAITS = {
    "mixed": -0.6,
    "composite": -0.7,
    "fragment": -0.35,
    "hidden": -0.15,
    "aside": -0.3,
    "far": -0.2,
    "elsewhere": -0.6,
    "restyled": -0.3,
    "uneven": -0.12,
    "attribute": -0.25,
    "part": -0.16,
    "bare": 0.03,
    "padded": -0.1,
    "cut": -0.25,
    "several": -0.08,
    "shared": -0.08,
    "button": -0.15,
    "struck": -0.7,
    "caption": -1.2,  # after a caption with no value comes the next caption
    "nested": -0.3,
    "shifts": -0.3,
}
OWN_TRAITS = {
    "title": {
        "heading": 0.45,
        "linked": 0.22,
        "echoed": 0.3,
        "first": 0.1,
        "lead": 0.25,
        "addressed": 0.4,
        "part": -0.25,
        "shared": -0.5,
        "bare": -0.1,
    },
    "link": {"titled": 0.5, "repeated": 0.15, "heading": 0.1, "shared": -0.5},
    "image": {"linked": 0.1, "shared": -0.5, "first": 0.12},
    "prose": {
        "longest": 0.15,
        "heading": -0.5,
        "linked": -0.15,
        "composite": 0.3,
        "part": -0.2,
        "cut": 0.15,
        "echoed": -0.25,
        "uneven": 0.12,
    },
    "price": {"higher": -0.3, "lower": 0.05, "amounts": -0.5, "extra": -0.8, "composite": -0.8},
    "original_price": {"struck": 1.4, "higher": 0.5, "lower": -0.5, "amounts": -0.5},
    "category": {"shared": 0.5},
    "rank": {"counting": 0.55},
    "post_number": {"counting": 0.55},
    "website": {"external": 0.6},
    "address": {"composite": 0.6},
    "date_time": {"composite": 0.5},
}
# Factors for those weights where the page is one record: its title is in the page's title, and links nowhere.
ON_ITS_OWN_PAGE = {("title", "echoed"): 1.6, ("title", "linked"): -0.3, ("text", "higher"): 0.5}
RARE_SHAPES = frozenset({"economy", "engine", "isbn13", "certificate", "version", "power", "hex"})

Evidence = Iterator[tuple[str, float]]


class Weighed(NamedTuple):
    points: float  # about 1 for a plain match. See ACCEPTED and SURE
    field: Field
    reading: Ask  # the sense of the column's name that suits the field best
    named: Naming
    evidence: list[tuple[str, float]]


_weighed: WeakKeyDictionary[RecordSet, dict[Any, list[Weighed]]] = WeakKeyDictionary()


def weigh_all(ask: Ask, records: RecordSet, context: Context) -> list[Weighed]:
    """The fields that the column could be at all, the best first. This is the slow part of choosing, so it is kept."""
    kept, key = (
        _weighed.setdefault(records, {}),
        (ask.name, ask.phrase, ask.subject, ask.concept, ask.type or "text", context),
    )
    if key not in kept:
        weighed = (weigh(ask, field, context) for field in records.fields)
        kept[key] = sorted((one for one in weighed if one.points > WRONG_KIND / 2), key=lambda one: -one.points)
    return kept[key]


def weigh(ask: Ask, field: Field, context: Context) -> Weighed:
    best = Weighed(WRONG_KIND, field, ask, UNNAMED, [])
    for reading in ask.readings:
        if field.kind in reading.kinds and not (reading.is_literal and not _is_spelled(reading, field, context)):
            named = naming(reading, field, context.topic)
            if not (reading.is_strict and named.qualifier < 0.5):
                best = max(best, _weigh(reading, field, context, named), key=itemgetter(0))
    return best


def score(ask: Ask, field: Field, context: Context) -> float:
    return weigh(ask, field, context).points


def flaws(field: Field) -> float:
    """What counts against a field, whichever column it is for."""
    return sum(TRAITS.get(name, 0.0) * amount for name, amount in field.traits.items()) + SELECTOR_COST * field.cost


def _weigh(ask: Ask, field: Field, context: Context, named: Naming) -> Weighed:
    is_key = ask.concept is not None and ask.concept.role in ("title", "link") and not ask.qualifiers
    # Sparse fields are real (a sale price), so gaps weaken the evidence rather than count against it.
    presence = 0.2 + 0.8 * field.fill if is_key else 0.55 + 0.45 * field.fill
    support = _support(ask, field, context, named)
    evidence = [(name, weight * presence if weight > 0 else weight) for name, weight in support if weight]
    evidence += [(name, TRAITS[name] * amount) for name, amount in field.traits.items() if amount and name in TRAITS]
    if ask.wants_several:
        is_run_together = not field.plural and any(e and e.tag in ("ul", "ol") for e in field.elements[:5])
        evidence.append(("run together", -0.3 * is_run_together))
        evidence.append(("array", (0.25 + 0.07 * (field.length < 25)) * bool(field.plural)))
    lateness = (0.00004 if context.single else 0.0004) * min(field.trait("place"), 1500 if context.single else 100)
    points = sum(weight for _, weight in evidence) + SELECTOR_COST * field.cost - lateness
    return Weighed(points, field, ask, named, evidence)


def _support(ask: Ask, field: Field, context: Context, named: Naming) -> Evidence:
    concept = ask.concept
    # Any link may have "link" in its class, and any picture "img".
    yield "label", LABEL * named.label * (0.3 if field.kind != "text" and field.elements and not context.single else 1)
    if ask.qualifiers:
        yield "qualifier", QUALIFIER * named.qualifier or _unmet(ask, context)
    if context.single:
        yield "crowd", AMONG_A_WHOLE_PAGE
    if not field.filled:
        return
    yield "ragged", RAGGED * (field.filled[0][0] in ":|,;")
    if ask.type in ("number", "date") and "rating" not in field.meanings:
        yield "type", WRONG_SHAPE * (1 - field.share({"digits", "date", "stars"}))
    if not (named.qualifier or {"min", "max"}.isdisjoint(form for word in ask.qualifiers for form in synonyms(word))):
        yield "type", 2 * WRONG_SHAPE * bool(compiled(RANGE).search(field.filled[0][:80]))
    if ask.is_count and concept is None:
        yield "type", WRONG_SHAPE * (1 - field.share({"count", "quantity"}) + field.share({"percent"}))
    if ask.is_literal:  # its concept says that the value is no paragraph
        yield "literal", WORD_FOR_WORD * (len(ask.words) == 1)
        yield "fit", WRONG_SHAPE * field.share({"prose"}) * (field.length > 150)
    if named.is_the_caption:
        yield "caption", -1.0
    elif len(field.filled) > 1 and field.variety == 0 and not field.trait("addressed"):
        yield "constant", _sameness(concept, field, context, named)
    if ask.wants_whole and context.main_length:
        likeness = min(field.length, context.main_length) / max(field.length, context.main_length)
        yield "whole", WHOLE_TEXT * likeness**2
    if concept is not None:
        yield from _wording(ask, concept, field, context, named)
        yield from _shape(concept, field, context, named) if field.kind == "text" else ()
        yield from _role(concept, field, named, context.single)


def _sameness(concept: Concept | None, field: Field, context: Context, named: Naming) -> float:
    """What it costs a field to have one value in every record."""
    shaped = concept is not None and (
        (field.typical(concept) > 0 and not field.trait("linked"))
        or (field.share(concept.proves) > 0 and not context.single)
    )
    shaped &= len(field.filled) < 8 or concept is None or concept.alike or "date" in concept.fits
    excused = shaped or named.label > (0.75 if context.single else 0.45 if concept and concept.alike else 0.6)
    return SAME_IN_EVERY_ROW * (2 if field.trait("shared") else 0.3 if excused else 1)


def _wording(ask: Ask, concept: Concept, field: Field, context: Context, named: Naming) -> Evidence:
    """What the labels say besides naming the concept."""
    yield "rival", OTHER_MEANING * max(0.0, named.rival - 0.85 * named.label) * (1 - field.typical(concept))
    yield (
        "against",
        CONTRARY_WORD * named.contrary * (_price_doubt(field, context) if concept.key == "price" else 1),
    )
    yield "firmly against", FIRM_CONTRARY_WORD * (named.contrary >= 0.9 and concept.key != "price")
    if concept.key == "price":
        yield "former", FORMER_PRICE * _is_former(field)
    elif concept.key == "original_price" and not (named.label or field.trait("struck") or field.trait("higher")):
        yield "unmarked", UNMARKED_PRICE
    yield "aside word", ASIDE_WORD * named.aside * (field.kind == "text")
    yield (
        "own word",
        OWN_WORD * named.has_own_word * (concept.role == "title") + OWN_CAPTION * is_captioned(ask, field),
    )


def _is_spelled(ask: Ask, field: Field, context: Context) -> bool:
    """A name of one word is taken against its concept only where a list's own header or caption spells it."""
    return literal(ask, field) > 0 if len(ask.words) > 1 else not context.single and is_captioned(ask, field)


def is_captioned(ask: Ask, field: Field) -> bool:
    firm = (text for text, weight in field.labels.items() if weight == 1 and not text.startswith(IN_MARKUP))
    return field.kind == "text" and any(own == ask.words or names_the_doer(ask.words, own) for own in map(stems, firm))


def _price_doubt(field: Field, context: Context) -> float:
    """A "regular price" with no lower one beside it is the price."""
    return 0.3 if not context.single and not field.trait("higher") and "original_price" in field.meanings else 1.0


def _is_former(field: Field) -> bool:
    """An "old price" is never the price, even where it is the only one left."""
    return any(
        weight >= 0.65 and "original_price" in meanings_of(text) and not word_list("former").isdisjoint(stems(text))
        for text, weight in field.labels.items()
    )


@lru_cache(maxsize=256)
def _unmet(ask: Ask, context: Context) -> float:
    """In "notice type" the first word only says what the records are. In "member price" it asks for another price."""
    concept, words = ask.concept, {form for word in ask.qualifiers for form in synonyms(word)}
    if concept is None or concept.role == "title":
        return UNMET_QUALIFIER
    if any(same_word(word, other) for word in words for other in context.labels):
        return (4 if concept.role == "link" else 2) * UNMET_QUALIFIER
    if not context.english:
        return UNMET_QUALIFIER
    is_loose = (concept.vague or concept.key in ("date", "description")) and not any(map(meanings_of, ask.qualifiers))
    return UNMET_QUALIFIER if is_loose or not words.isdisjoint(context.topic | context.words) else UNKNOWN_QUALIFIER


def _shape(concept: Concept, field: Field, context: Context, named: Naming) -> Evidence:
    # Where a label says what the value is, a typical word in it is no reason to take only a part.
    typical, proven = (
        field.typical(concept) * (1 - 0.7 * field.trait("part") * (named.label > 0.8)),
        field.share(concept.proves),
    )
    if concept.key == "date_time":
        proven = (2 * proven + field.share({"moment"})) / 2.5
    elif concept.about and concept.about.isdisjoint(context.topic):
        proven = max(proven / 2, field.share({"pay"} & concept.proves))  # an amount is a salary only among jobs
    # A whole page has many values of any shape, so there a shape says less.
    is_common = context.single and concept.proves.isdisjoint(RARE_SHAPES)
    yield "shape", min(0.75, PROVING_SHAPE * proven + TYPICAL_VALUE * typical) * (0.85 if is_common else 1)
    if concept.fits and concept.role != "title":
        fitting = min(1.0, field.share(concept.fits) + typical)
        yield "fit", FITTING_SHAPE * fitting + WRONG_SHAPE * max(0.0, 0.7 - fitting) / 0.7
    if not concept.fits.isdisjoint({"count", "number"}) and "year" not in concept.fits and len(field.filled) > 2:
        yield "impure", -0.7 * (field.share({"year"}) == 1 and (named.label < 0.9 or bool(field.locator.pattern)))
    if concept.key == "rating" and named.label < 0.9:  # the count beside the stars
        yield "impure", WRONG_SHAPE * (field.firm_meanings.get("reviews", 0.0) > 0.8 and field.share({"count"}) == 1)
    if named.label < 0.5 and proven > 0.5 and field.trait("positional"):
        yield "shifting", SHIFTING * (1 - field.share(concept.proves))
    if "date" in concept.fits:
        yield "impure", -0.18 * field.share({"labelled date"})
    if "date" in concept.fits and concept.key not in ("date_time", "time"):  # the hour may have a column of its own
        yield "with its hour", (-0.3 if context.wants_time else 0.03) * field.share({"moment"})
    if concept.role == "text" and concept.fits <= {"short", "name", "words"}:
        yield "impure", -0.3 * field.share({"dated"}) * bool(concept.fits)
    if "name" in concept.fits:
        yield "name", 0.08 * field.share({"name"}) + 0.03 * field.trait("linked")
        if concept.key == "author" and not named.label and not context.single:
            yield "person", PERSON * field.typical(concepts()["person"])
        if not named.label and not concept.about.isdisjoint(context.topic):
            yield "beside", NAME_BESIDE_TITLE * field.share({"name"}) ** 0.5 * field.trait("beside")


def _role(concept: Concept, field: Field, named: Naming, single: bool) -> Evidence:
    for name, weight in (OWN_TRAITS.get(concept.key) or OWN_TRAITS.get(concept.role, {})).items():
        if amount := field.trait(name):
            is_reweighed = single and not (name == "linked" and field.trait("heading"))
            yield f"own {name}", weight * amount * (ON_ITS_OWN_PAGE.get((concept.role, name), 1) if is_reweighed else 1)
    if concept.role == "title":
        variety = max(field.variety, field.trait("addressed"))
        yield "varied", 0.25 * variety**2 - 0.6 * (variety < 0.15)
        yield (
            "wordy",
            -0.7 * max(0.0, 0.8 - field.share({"words"}))
            - 0.4 * (field.length > 180)
            - 0.2 * field.trait("stopped")
            - 0.2 * field.share({"street"}) * bool(field.locator.pattern)
            + 0.18 * min(1.0, field.length / 30),
        )
    elif concept.role == "link":
        yield "varied", 0.75 * field.variety - 0.3
        yield "cued", CUED_LINK * named.cue
    elif concept.role == "image":
        yield "varied", 0.4 * field.variety + 0.25
    elif concept.role == "prose":
        yield "long", 0.45 * field.share({"prose"}) * field.variety**0.5 + 0.1 * min(1.0, field.length / 200)
