"""Step two of mapping: gives each wanted column the field of a record set that the trees find likeliest."""

from dataclasses import replace
from itertools import combinations, groupby
from math import inf
from operator import eq

from msgspec import structs

from gluecrawl.mapper.candidates import Field, RecordSet
from gluecrawl.mapper.choosing.choice import Choice, Context, Pick
from gluecrawl.mapper.choosing.evidence import ACCEPTED, UNKNOWN_QUALIFIER, weigh_all
from gluecrawl.mapper.choosing.examples import doubt_about
from gluecrawl.mapper.choosing.field_features import Option, options_for
from gluecrawl.mapper.choosing.gaps import fill_gaps
from gluecrawl.mapper.choosing.naming import naming
from gluecrawl.mapper.choosing.open_goals import suggest_asks
from gluecrawl.mapper.choosing.overlap import disagree, overlap
from gluecrawl.mapper.choosing.rankers import LEAF_SCALE, Rankers, fitted_rankers
from gluecrawl.mapper.choosing.titles import mark_title
from gluecrawl.mapper.goal.ask import Ask
from gluecrawl.mapper.goal.goals import Goal
from gluecrawl.mapper.goal.names import make_ask
from gluecrawl.mapper.language.vocabulary import concepts, word_list
from gluecrawl.mapper.language.words import stems
from gluecrawl.mapper.tallies import mean

FOUND = 0.4  # under these odds against there being none, a field is not the column
FIRMLY_FOUND, AGAINST_THE_EVIDENCE = 4.0, -0.4  # at these odds, so few points will do
LIKELY = 0.5
TIE = 0.04
FAINT = 0.01  # a less likely value is not worth offering
MORE_FIRMLY = 0.3
MOST_RUNNERS_UP = 3


def context_of(records: RecordSet, topic: frozenset[str], english: bool) -> Context:
    labels = frozenset(word for field in records.fields for label in field.labels for word in stems(label))
    words = frozenset(
        word for field in records.fields if field.length < 80 for value in field.filled[:1] for word in stems(value)
    )
    return Context(topic | set(stems(records.selector)), labels, records.single, english, words)


def shortlist(records: RecordSet, goal: Goal, context: Context) -> tuple[list[Ask], Context, list[Option]]:
    # "event name" says what the rows are, as well as "of each event" does.
    named = {word for ask in goal.asks for word in ask.words} & word_list("records")
    context = replace(context, topic=context.topic | named)
    mark_title(records)
    asks = goal.asks + (suggest_asks(records, context, goal) if goal.open_ended else [])
    context = replace(context, wants_time=any(ask.concept is concepts()["time"] for ask in asks))
    if records.single and records.data is None and any(ask.wants_whole for ask in asks):
        context = replace(context, main_length=mean(len(page.main_text) for page in records.pages))
    return asks, context, options_for(asks, records, context)


def choose_fields(records: RecordSet, goal: Goal, context: Context, rankers: Rankers | None = None) -> Choice:
    asks, context, options = shortlist(records, goal, context)
    rivals = (list(own) for _, own in groupby(options, key=lambda option: option.ask))
    rated = [pair for own in rivals for pair in _rated(own, rankers or fitted_rankers())]
    rated.sort(key=lambda pair: (not pair[1].features["known"], -pair[0]))
    picks: dict[str, Pick] = {}
    for chance, option in rated:
        ask, field = option.ask, option.field
        if ask.name in picks or not _is_found(option):
            continue
        if not any(overlap(field, pick.field) for pick in picks.values()):
            picks[ask.name] = Pick(field, chance, features=option.features)
    _give_way(picks, [(chance, option) for chance, option in rated if _is_found(option)])
    _trade(picks, {(o.ask.name, o.field): Pick(o.field, chance, features=o.features) for chance, o in rated})
    for chance, option in rated:  # the user may well want a text and also a part of it
        if option.ask.example:
            picks.setdefault(option.ask.name, Pick(option.field, chance, features=option.features))
    if goal.open_ended:
        asks = [ask for ask in asks if ask.name in picks or ask.example]
    choice = Choice(records, asks, picks, context, goal.open_ended)
    for ask in asks:
        _settle(choice, ask, [(chance, option) for chance, option in rated if option.ask is ask])
    return choice


def _rated(options: list[Option], rankers: Rankers) -> list[tuple[float, Option]]:
    """One column's fields share its chance. Other ways to read the likeliest one's value take none of it away."""
    for option in options:
        tables = [table for key in option.keys if (table := rankers.signs.get(key))]
        option.features["signs"] = sum(table.get(sign, 0) for table in tables for sign in option.signs) / LEAF_SCALE
        option.features["odds"] = rankers.field.odds(option.features)
    best = max(options, key=lambda option: option.features["odds"])
    alike = sum(
        o.features["odds"] for o in options if overlap(o.field, best.field) or not disagree(o.field, best.field)
    )
    chance = alike / (1 + sum(option.features["odds"] for option in options))
    return [(chance * option.features["odds"] / best.features["odds"], option) for option in options]


def _is_found(option: Option) -> bool:
    """Whatever the trees think, good evidence will do, and none will not. Nor will another kind of price."""
    features = option.features
    if features["known"] or features.get("by qualifier", 0.0) <= UNKNOWN_QUALIFIER or "by former" in features:
        return bool(features["known"])
    is_plain = features["label"] > 0.7 or features.get("by own shared", 0.0) > 0  # such as a heading over the rows
    least = AGAINST_THE_EVIDENCE if features["odds"] >= FIRMLY_FOUND and option.ask.concept else 0.0
    return (is_plain and features["points"] >= ACCEPTED) or (features["odds"] >= FOUND and features["points"] > least)


def _give_way(picks: dict[str, Pick], found: list[tuple[float, Option]]) -> None:
    """A text that took in another column's value, as a whole post does its author, gives way to a part of itself."""
    for chance, wanted in found:
        holders = [name for name, pick in picks.items() if chance >= LIKELY and overlap(pick.field, wanted.field)]
        if (
            wanted.ask.name in picks
            or len(holders) != 1
            or (whole := picks[holders[0]].field).length <= wanted.field.length
        ):
            continue
        taken = [wanted.field, *(pick.field for pick in picks.values() if pick.field is not whole)]
        for own, rest in found:
            is_part = rest.ask.name == holders[0] and rest.features["odds"] >= 1 and overlap(rest.field, whole)
            if is_part and not any(overlap(rest.field, field) for field in taken):
                picks[holders[0]] = Pick(rest.field, own, features=rest.features)
                picks[wanted.ask.name] = Pick(wanted.field, chance, features=wanted.features)
                break


def _trade(picks: dict[str, Pick], rated: dict[tuple[str, Field], Pick]) -> None:
    """Two columns swap fields where the evidence suits that better: "name" and "headline" both want the heading."""
    for one, other in combinations(picks, 2):
        mine, theirs = picks[one], picks[other]
        if (first := rated.get((one, theirs.field))) and (second := rated.get((other, mine.field))):
            gain = sum(a.features["points"] - b.features["points"] for a, b in ((first, mine), (second, theirs)))
            if gain > TIE and min(first.chance, second.chance) > FAINT:
                picks[one], picks[other] = first, second


def _settle(choice: Choice, ask: Ask, rated: list[tuple[float, Option]]) -> None:
    """Fills the gaps of a column's field, and keeps the likeliest other values."""
    pick = choice.picks.get(ask.name)
    others = [other.field for other in choice.picks.values() if other is not pick]
    if pick and choice.records.single:
        _take_named_source(ask, pick, choice.context)
    if pick and not ask.recall and (pick.field.fill < 1 or pick.field.trait("higher")):
        strong = _accepted(ask, choice)
        if ask.concept is not concepts()["original_price"]:  # its gaps are the items that are not on sale
            fill_gaps(choice.records, ask, pick, [f for f in strong if not any(overlap(f, one) for one in others)])
    shown = [pick] if pick else []
    for chance, option in rated:
        is_wanted = chance > FAINT and len(shown) < MOST_RUNNERS_UP + bool(pick) and option.field.filled
        if is_wanted and all(disagree(option.field, one.field) for one in shown):
            shown.append(Pick(option.field, chance, features=option.features))
    choice.runners_up[ask.name] = shown[bool(pick) :]
    if pick and ask.example:
        rivals = [other.field for other in choice.runners_up[ask.name] if other.chance > pick.chance / 2]
        rivals += filter(None, [_twin(pick, [option for _, option in rated])])
        pick.doubt = doubt_about(ask, pick, max(o.features["known"] for _, o in rated), rivals)
    elif pick and pick.field.trait("shifts") and not ask.known and pick.features["label"] < 0.7:
        pick.doubt = "only its place tells it, and where a record lacks a fact, that place holds another"
    elif pick and pick.field.filled and not ask.known and not choice.records.single:
        free = [o for chance, o in rated if chance > pick.chance / 12 and o.field not in others]
        if twin := _twin(pick, free):
            pick.doubt = f"it reads {pick.field.filled[0][:60]!r}, but {twin.filled[0][:60]!r} fits as well"


def _take_named_source(ask: Ask, pick: Pick, context: Context) -> None:
    """On a few pages, the dates of publishing and of the last change may be equal. Later pages tell them apart."""
    field = pick.field
    if not field.sources or field.locator.selector != field.sources[0].locator.selector:
        return

    def meant(source: Field) -> float:
        named = naming(ask, source, context.topic)
        return min(named.label, 1.0) - named.contrary - named.rival / 2

    sound = (one for one in field.sources if one.cost < 5 and not any(map(one.trait, ("positional", "elsewhere"))))
    best = max(sound, key=meant, default=field.sources[0])
    if meant(best) > max(0.6, meant(field.sources[0]) + MORE_FIRMLY) and not field.sources[0].trait("heading"):
        locator = structs.replace(best.locator, fallback=best.locator.fallback or field.locator.fallback)
        pick.field = replace(field, locator=locator, elements=best.elements, plural=best.plural)


def _twin(pick: Pick, options: list[Option]) -> Field | None:
    """Another value that nothing but its place tells from the chosen one, such as a second bare date."""
    own = next((option.features["points"] for option in options if option.field is pick.field), inf)
    alike = (option.field for option in options if abs(option.features["points"] - own) < TIE)
    varied = (field for field in alike if field.variety or not pick.field.variety)  # else it is a caption
    others = (field for field in varied if field.fill > 0.5 and mean(map(eq, field.values, pick.field.values)) <= 0.5)
    return next((field for field in others if disagree(field, pick.field) and not overlap(field, pick.field)), None)


def main_link(choice: Choice) -> list[Field]:
    """The fields that may lead to each record's own page, the likeliest first."""
    return _accepted(make_ask("url"), choice)


def _accepted(ask: Ask, choice: Choice) -> list[Field]:
    return [one.field for one in weigh_all(ask, choice.records, choice.context) if one.points >= ACCEPTED]
