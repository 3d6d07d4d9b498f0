"""Step two of mapping: the built-in chooser matches wanted columns to the candidate fields of a record set."""

from dataclasses import replace
from itertools import combinations
from statistics import fmean

from gluecrawl.mapper.candidates import Field, RecordSet
from gluecrawl.mapper.choosing.choice import Choice, Context, Pick
from gluecrawl.mapper.choosing.evidence import ACCEPTED, SURE, explain, score
from gluecrawl.mapper.choosing.examples import pinned
from gluecrawl.mapper.choosing.gaps import fill_gaps, widen
from gluecrawl.mapper.choosing.open_goals import suggest_asks
from gluecrawl.mapper.choosing.overlap import overlap
from gluecrawl.mapper.choosing.titles import mark_title
from gluecrawl.mapper.goal.ask import Ask
from gluecrawl.mapper.goal.goals import Goal
from gluecrawl.mapper.goal.names import make_ask
from gluecrawl.mapper.language.vocabulary import concepts, word_list
from gluecrawl.mapper.language.words import squeezed, stems

CLOSE_CALL = 0.04


def context_of(records: RecordSet, topic: frozenset[str], english: bool) -> Context:
    labels = frozenset(word for field in records.fields for label in field.labels for word in stems(label))
    words = frozenset(
        word for field in records.fields if field.length < 80 for value in field.filled[:1] for word in stems(value)
    )
    return Context(topic | set(stems(records.selector)), labels, records.single, english, words)


def choose_fields(records: RecordSet, goal: Goal, context: Context) -> Choice:
    # "event name" says what the rows are, as well as "of each event" does.
    named = {word for ask in goal.asks for word in ask.words} & word_list("records")
    context = replace(context, topic=context.topic | named)
    mark_title(records, context)
    asks = goal.asks + (suggest_asks(records, context, goal) if goal.open_ended else [])
    context = replace(context, asked=frozenset(ask.concept.key for ask in asks if ask.concept))
    picks = {ask.name: pick for ask in asks if ask.example and (pick := pinned(ask, records, context))}
    scored = [(score(ask, field, context), ask, field) for ask in asks if not ask.example for field in records.fields]
    scored = sorted((entry for entry in scored if entry[0] >= ACCEPTED), key=lambda entry: -entry[0])
    for points, ask, field in scored:
        if ask.name not in picks and not any(overlap(field, pick.field) for pick in picks.values()):
            picks[ask.name] = Pick(field, points)
    _make_room(scored, picks)
    _trade(picks, {(ask.name, field): points for points, ask, field in scored})
    for ask in asks:
        if ask.name in picks and not ask.example:
            others = [pick.field for name, pick in picks.items() if name != ask.name]
            rivals = [
                Pick(f, points)
                for points, own, f in scored
                if own is ask and not any(overlap(f, other) for other in others)
            ]
            picks[ask.name].doubt = _doubt(ask, picks[ask.name], rivals, context)
            if ask.concept is not concepts()["original_price"]:  # its gaps are the items that are not on sale
                widen(picks[ask.name], rivals)
                fill_gaps(records, ask, picks[ask.name], rivals)
    if goal.open_ended:
        asks = [ask for ask in asks if ask.name in picks or ask.example]
    return Choice(records, asks, picks, context, goal.open_ended)


def _trade(picks: dict[str, Pick], scores: dict[tuple[str, Field], float]) -> None:
    """Two columns swap fields where that suits them better together: "name" and "headline" both want the heading."""
    for one, other in combinations(picks, 2):
        mine, theirs = picks[one], picks[other]
        first, second = scores.get((one, theirs.field)), scores.get((other, mine.field))
        if first and second and first + second > mine.score + theirs.score + 0.001:
            picks[one], picks[other] = Pick(theirs.field, first), Pick(mine.field, second)


def _make_room(scored: list[tuple[float, Ask, Field]], picks: dict[str, Pick]) -> None:
    """A column gives up its field to one that is sure of it and has no other, if it has a good second choice."""
    for points, ask, field in scored:
        if ask.name in picks or points < SURE:
            continue
        holders = [name for name, pick in picks.items() if overlap(field, pick.field)]
        if not holders:  # an earlier move freed it
            picks[ask.name] = Pick(field, points)
        if len(holders) != 1:
            continue
        taken = [field, *(pick.field for name, pick in picks.items() if name not in holders)]
        for second, holder, other in scored:
            if holder.name in holders and second >= SURE and not any(overlap(other, one) for one in taken):
                if points + second > picks[holder.name].score + ACCEPTED / 2:
                    picks[holder.name], picks[ask.name] = Pick(other, second), Pick(field, points)
                break


def _doubt(ask: Ask, pick: Pick, rivals: list[Pick], context: Context) -> str | None:
    if dict(explain(ask, pick.field, context)).get("qualifier", 0) < 0:
        return f"nothing on the page marks this value as {' '.join(ask.qualifiers)!r}"
    if pick.score < SURE:
        return "little on the page says that this is the right value"
    for rival in rivals:
        if rival.score > pick.score - CLOSE_CALL and _disagree(pick.field, rival.field):
            return f"another value fits as well, such as {rival.field.filled[0][:60]!r}"
    return None


def _disagree(one: Field, other: Field) -> bool:
    pairs = [(squeezed(a), squeezed(b)) for a, b in zip(one.values, other.values, strict=True) if a and b]
    return bool(pairs) and fmean(a not in b and b not in a for a, b in pairs) > 0.5


def main_link(choice: Choice) -> list[Field]:
    """The fields that may lead to each record's own page, the likeliest first."""
    ask = make_ask("url")
    scored = [(score(ask, field, choice.context), field) for field in choice.records.fields if field.kind == "link"]
    return [field for points, field in sorted(scored, key=lambda entry: -entry[0]) if points >= ACCEPTED]
