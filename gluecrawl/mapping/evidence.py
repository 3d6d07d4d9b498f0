"""Weighs the evidence that a candidate field is a wanted column. Every weight is in this file."""

from collections.abc import Iterator
from statistics import fmean

from gluecrawl.mapping.candidates import Ask, Context, Field, spread
from gluecrawl.mapping.vocabulary import Concept, concepts, holds_value, meanings_of, word_list
from gluecrawl.mapping.words import same_word, squeezed, stems

ACCEPTED = 0.35  # under this, the site is taken to lack the column
SURE = 0.55  # under this, the choice is marked as doubtful

LABEL = 0.9
KIN_LABEL = 0.55
PROVING_SHAPE = 0.6
TYPICAL_VALUE = 0.65
FITTING_SHAPE = 0.08
WRONG_SHAPE = -0.75
OTHER_MEANING = -0.45
CONTRARY_WORD = -0.5
QUALIFIER = 0.5
UNMET_QUALIFIER = {"on the page": -0.12, "nowhere": -0.75}
SAME_IN_EVERY_ROW = -0.4
NAME_BESIDE_TITLE = 0.4
SELECTOR_COST = -0.006

# Traits (see traits.py and fields.py) for any column, and then for each role.
TRAITS = {
    "mixed": -0.6, "composite": -0.7, "fragment": -0.35, "hidden": -0.15, "aside": -0.4, "attribute": -0.14, "part": -0.16,
    "bare": 0.03, "padded": -0.1, "cut": -0.25, "several": -0.08, "shared": -0.08, "button": -0.15, "struck": -0.7, "nested": -0.3,
}  # fmt: skip
ROLE_TRAITS = {
    "title": {
        "heading": 0.45,
        "linked": 0.22,
        "bold": 0.1,
        "echoed": 0.3,
        "first": 0.16,
        "part": -0.25,
        "shared": -0.5,
        "button": -0.2,
    },
    "link": {"titled": 0.5, "repeated": 0.15, "heading": 0.1, "anchor": -0.15, "button": 0.15, "shared": -0.5},
    "image": {"linked": 0.1, "small": -0.4, "shared": -0.5},
    "prose": {
        "longest": 0.15,
        "heading": -0.5,
        "linked": -0.15,
        "composite": 0.15,
        "part": -0.2,
        "cut": 0.15,
        "echoed": -0.25,
    },
    "text": {},
}
KINDS = {"link": "link", "image": "image"}


def score(ask: Ask, field: Field, context: Context) -> float:
    """About 1 for a sure match. See ACCEPTED and SURE."""
    return sum(weight for _, weight in explain(ask, field, context))


def explain(ask: Ask, field: Field, context: Context) -> Iterator[tuple[str, float]]:
    role = ask.concept.role if ask.concept else "text"
    if field.kind != KINDS.get(role, "text") and not (field.kind == "link" and ask.concept is concepts()["website"]):
        yield "kind", -9.0
        return
    label = _label(ask, field)
    support = dict(_support(ask, field, context, label))
    if ask.names_record:
        as_title = dict(_role(concepts()["title"], field, context)) | {
            "label": LABEL * max(label, 0.6 * field.meanings.get("title", 0))
        }
        support = max(support, as_title, key=lambda found: sum(found.values()))
    # Sparse fields are real (a sale price), so gaps weaken the evidence rather than count against it.
    presence = 0.55 + 0.45 * field.fill if role != "title" else 0.2 + 0.8 * field.fill
    yield from ((name, weight * presence if weight > 0 else weight) for name, weight in support.items())
    whole = ask.concept is not None and (ask.concept.entry.get("whole") or ask.concept.key == "date_time")
    for name, weight in TRAITS.items():
        if name in field.traits and not (name == "several" and wants_several(ask)):
            struck_is_wanted = name == "struck" and ask.concept is concepts()["original_price"]
            yield (
                name,
                (0.8 if struck_is_wanted else 0.0 if whole and name == "composite" and field.length < 100 else weight)
                * field.traits[name],
            )
    yield "selector", SELECTOR_COST * field.cost
    yield (
        "order",
        -0.0003 * min(field.trait("place"), 100) if not context.single else -0.00008 * min(field.trait("place"), 1500),
    )


def wants_several(ask: Ask) -> bool:
    return ask.type == "array" or (ask.concept is not None and ask.concept.entry.get("type") == "array")


def _support(ask: Ask, field: Field, context: Context, label: float) -> Iterator[tuple[str, float]]:
    concept = ask.concept
    yield "label", LABEL * label
    if ask.type in ("number", "date"):
        yield "type", WRONG_SHAPE * (1 - field.share({"digits", "stars", "date"})) * ("rating" not in field.meanings)
    if len(field.filled) > 1 and field.variety == 0:
        excused = label > 0.6 or (concept is not None and concept.entry.get("alike"))
        is_caption = any(stems(field.filled[0]) == stems(other) for other in (ask.name, *field.labels)) or _names(
            ask, field.filled[0]
        )
        yield (
            "constant",
            SAME_IN_EVERY_ROW
            * (
                2.5 if is_caption and not (concept and holds_value(concept, field.filled[0])) else 0.3 if excused else 1
            ),
        )
    if concept is None:
        return
    if field.kind == "text":
        yield from _shape(concept, field, context, label)
    yield from _role(concept, field, context)
    related = {concept.key, *concept.kin} | {
        key for key, other in concepts().items() if concept.key in other.kin and concept.role == "text"
    }
    if field.kind != "text":
        related |= {"title", "image", "url", "description"}
    rival = max(
        (
            weight
            for key, weight in field.meanings.items()
            if key not in related and not _is_said(ask, key) and _could_be(key, field)
        ),
        default=0.0,
    )
    yield "rival", OTHER_MEANING * max(0.0, rival - label)
    contrary = concept.against - set(ask.words)
    yield (
        "against",
        CONTRARY_WORD
        * max((weight for text, weight in field.labels.items() if not contrary.isdisjoint(stems(text))), default=0.0),
    )
    if ask.qualifiers:
        met = fmean(_word_in_labels(word, field) for word in ask.qualifiers)
        known = (
            not context.english
            or any(word in context.topic or word in context.labels for word in ask.qualifiers)
            or concept.role == "title"
        )
        yield "qualifier", QUALIFIER * met if met else UNMET_QUALIFIER["on the page" if known else "nowhere"]


def _names(ask: Ask, text: str) -> bool:
    return ask.concept is not None and meanings_of(text).get(ask.concept.key, 0) > 0.8


def _is_said(ask: Ask, key: str) -> bool:
    return any(key in meanings_of(word) for word in ask.qualifiers)


def _could_be(key: str, field: Field) -> bool:
    """A label speaks against other columns only if the values suit it."""
    concept = concepts()[key]
    return field.kind != "text" or (concept.role not in KINDS and (not concept.fits or field.share(concept.fits) > 0.5))


def _label(ask: Ask, field: Field) -> float:
    """How firmly the field's labels name the column: in its own words, or in others for the same concept."""
    best = 0.0
    for text, weight in field.labels.items():
        found = stems(text)
        if (
            weight > best
            and found
            and (_spells(ask.words, found) or all(any(same_word(word, other) for other in found) for word in ask.words))
        ):
            extra = [
                w for w in found if w not in word_list("filler") and not any(same_word(word, w) for word in ask.words)
            ]
            if ask.concept is None or ask.qualifiers or not extra or _spells(ask.words, found):
                best = max(
                    best,
                    weight
                    * (1.1 if _spells(ask.words, found) else 1.05 if not extra else 0.8 if len(extra) < 3 else 0.5),
                )
    if ask.concept is None:
        return best or 0.5 * fmean(_word_in_labels(word, field) for word in ask.words or ("",)) * bool(
            _word_in_labels(ask.words[-1] if ask.words else "", field)
        )
    kin = max((field.meanings.get(key, 0.0) for key in ask.concept.kin), default=0.0)
    return max(best, field.meanings.get(ask.concept.key, 0.0), KIN_LABEL * kin)


def _spells(words: tuple[str, ...], found: tuple[str, ...]) -> bool:
    """The same letters however they are spaced, or the name's initials: GF for goals for."""
    return "".join(words) == "".join(found) or (len(words) > 1 and found == ("".join(word[0] for word in words),))


def _word_in_labels(word: str, field: Field) -> float:
    return max(
        (weight for text, weight in field.labels.items() if any(same_word(word, found) for found in stems(text))),
        default=0.0,
    )


def _shape(concept: Concept, field: Field, context: Context, label: float) -> Iterator[tuple[str, float]]:
    typical = fmean(holds_value(concept, value) for value in spread(field.filled, 10)) if concept.values else 0.0
    proven = field.share(concept.proves)
    if concept.key == "date_time":
        proven = (proven * 2 + field.share({"moment"})) / 2.5
    elif concept.key == "salary" and concept.about.isdisjoint(context.topic):
        proven /= 2
    # A whole page has many values of any shape, so there a shape says less.
    yield "shape", min(0.75, PROVING_SHAPE * proven + TYPICAL_VALUE * typical) * (0.85 if context.single else 1)
    if concept.fits:
        fitting = min(1.0, field.share(concept.fits) + typical)
        yield "fit", FITTING_SHAPE * fitting + WRONG_SHAPE * max(0.0, 0.7 - fitting) / 0.7
    if not label and not context.single and not concept.about.isdisjoint(context.topic) and field.variety > 0.2:
        yield "beside", NAME_BESIDE_TITLE * field.share({"name"}) ** 0.5 * field.trait("beside")


def _role(concept: Concept, field: Field, context: Context) -> Iterator[tuple[str, float]]:
    for name, weight in ROLE_TRAITS[concept.role].items():
        if name in field.traits:
            yield f"{concept.role} {name}", weight * field.traits[name]
    if concept.role == "title":
        yield "varied", 0.25 * field.variety - 0.6 * (field.variety < 0.3)
        yield (
            "wordy",
            -0.7 * max(0.0, 0.8 - field.share({"words"}))
            - 0.4 * (field.length > 180)
            + 0.12 * min(1.0, field.length / 30),
        )
    elif concept.role == "link":
        yield "varied", 0.75 * field.variety - 0.3
    elif concept.role == "image":
        yield "varied", 0.4 * field.variety + 0.25
    elif concept.role == "prose":
        yield "long", 0.45 * field.share({"prose"}) * field.variety**0.5 + 0.1 * min(1.0, field.length / 200)


def matches_example(example: str, field: Field) -> bool:
    wanted = squeezed(example) or example
    return any(
        value == example
        or (field.kind == "text" and squeezed(value) == wanted)
        or (field.kind != "text" and example.startswith("/") and value.endswith(example))
        for value in field.filled
    )
