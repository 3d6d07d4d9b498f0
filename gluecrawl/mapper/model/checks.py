"""Decides how far a model's answer is believed. It is checked against the page, never taken on trust."""

from dataclasses import replace

from gluecrawl.mapper.candidates import Field
from gluecrawl.mapper.choosing.choice import Choice, Pick
from gluecrawl.mapper.choosing.evidence import ACCEPTED, SURE, explain, score
from gluecrawl.mapper.choosing.overlap import overlap
from gluecrawl.mapper.goal.ask import Ask
from gluecrawl.mapper.goal.names import make_ask
from gluecrawl.mapper.language.vocabulary import concepts

Answers = dict[str, Field | None]  # by column name; None: the model found no such field

MOST_AGAINST = 0.4  # evidence against a field, on the scale of evidence.py
MARGIN = 0.15  # a field that scores this much under the built-in pick verifies worse
LEAST_AGREEMENT = 2 / 3
DECOYS = ("blood_type", "moon_phase")
BY_THE_MODEL = "the model chose this value, and little on the page confirms it"


def decoy_for(asks: list[Ask]) -> list[Ask]:
    """A column that no page has. A model that fills it guesses."""
    return [make_ask(name) for name in DECOYS if all(name != ask.name for ask in asks)][:1]


def is_credible(answers: Answers, decoys: list[Ask], choice: Choice) -> bool:
    """Whether the model left the decoy empty, and found most of the columns that the page makes plain."""
    plain = [
        ask for ask in choice.asks if ask.name in answers and (pick := choice.picks.get(ask.name)) and not pick.doubt
    ]
    found = sum(_fits(ask, answers[ask.name], choice) for ask in plain)
    return not any(answers[decoy.name] for decoy in decoys) and found >= LEAST_AGREEMENT * len(plain)


def _fits(ask: Ask, field: Field | None, choice: Choice) -> bool:
    return field is not None and (
        overlap(field, choice.picks[ask.name].field) or score(ask, field, choice.context) >= SURE
    )


def verified(ask: Ask, field: Field, choice: Choice) -> Pick | None:
    """The field as a pick, unless the page speaks against it: the wrong shape, another label, a constant."""
    if ask.concept is None and field.kind != "text" and ask.type in (None, "text"):
        ask = replace(ask, concept=concepts()["url" if field.kind == "link" else "image"])
    if sum(weight for _, weight in explain(ask, field, choice.context) if weight < 0) <= -MOST_AGAINST:
        return None
    return Pick(field, max(ACCEPTED, score(ask, field, choice.context)), BY_THE_MODEL)


def revised(choice: Choice, answers: Answers) -> Choice:
    """The choice with those of the model's corrections that verify as well as what they replace."""
    picks, changes = dict(choice.picks), {}
    for ask in choice.asks:
        held, field = picks.get(ask.name), answers.get(ask.name)
        if held is None or ask.name not in answers or (field is not None and field.values == held.field.values):
            continue
        offered = verified(ask, field, choice) if field else None
        if offered and held.doubt and offered.score >= held.score - MARGIN and offered.field.fill >= held.field.fill:
            changes[ask.name] = replace(offered, doubt=f"the model chose this over {held.field.samples[0][:60]!r}")
        elif offered and not overlap(offered.field, held.field):
            picks[ask.name] = replace(held, doubt=f"the model would take {offered.field.samples[0][:60]!r} instead")
    return with_picks(replace(choice, picks=picks), changes)


def with_picks(choice: Choice, changes: dict[str, Pick]) -> Choice:
    """The choice with these picks, bar those that would give two columns one value. Two columns may swap."""
    picks = choice.picks | changes
    free = {
        name: change
        for name, change in changes.items()
        if not any(overlap(change.field, pick.field) for other, pick in picks.items() if other != name)
    }
    return replace(choice, picks=picks) if len(free) == len(changes) else with_picks(choice, free)
