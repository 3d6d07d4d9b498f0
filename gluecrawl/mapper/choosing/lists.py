"""Picks the record set: the likeliest at a glance are looked into, and the best answer among them is taken."""

from collections.abc import Callable, Iterable

from gluecrawl.mapper.candidates import RecordSet
from gluecrawl.mapper.choosing.choice import Choice, Features
from gluecrawl.mapper.choosing.list_features import Glance, choice_features, glance_features, unlikeness
from gluecrawl.mapper.choosing.rankers import Rankers
from gluecrawl.mapper.goal.goals import Goal
from gluecrawl.mapper.records.selectors import BY_POSITION

MOST_LOOKED_INTO = 5
MOST_WORK = 9000  # elements in the sets that are looked into, which bounds the time that a page takes
WORTH_A_LOOK = 0.35  # a set's chance at a glance, as a share of the best answer so far
LEAST_QUALITY = 0.07
UNLIKE = 0.15


def look_into(
    glances: list[Glance], goal: Goal, choose_fields: Callable[[RecordSet], Choice], rankers: Rankers
) -> list[Choice]:
    """A choice of fields in each set that may be the one, with its features."""
    described = glance_features(glances, goal)
    for features in described:
        features["glance"] = rankers.glance.chance(features)
    choices: list[Choice] = []
    seen, work, best = [], 0, 0.0
    for features, glance in sorted(zip(described, glances, strict=True), key=lambda pair: -pair[0]["glance"]):
        size = sum(len(row.select("*")) + 1 for row in glance.records.samples[0].records) if glance.rows else 0
        if len(choices) == MOST_LOOKED_INTO or features["glance"] < WORTH_A_LOOK * best:
            break
        if best and work + size > MOST_WORK:
            continue
        work += size
        choice = choose_fields(glance.records)
        choice.features = features
        choices.append(choice)
        seen.append(glance)
        answered = sum(pick.chance for pick in choice.picks.values()) / (len(choice.asks) or 1)
        best = max(best, features["glance"] * answered**2)
    for choice, features in zip(choices, choice_features(choices, seen), strict=True):
        choice.features = features
    lists = [choice for choice in choices if choice.picks and _is_a_list(choice, goal)]
    if goal.is_narrowed:
        return lists
    return [one for one in lists if not any(_is_cut_from(one, it) or _repeats(one, it) for it in lists)] or lists


def _repeats(padded: Choice, plain: Choice) -> bool:
    """Whether a list is another one, and a box that shows some of its records again."""
    own, other = padded.records, plain.records
    copies = round(own.traits.get("copied", 0.0) * own.count)
    return copies > 0 and other.count == own.count - copies and other.data is None and set(other.rows) < set(own.rows)


def _is_cut_from(part: Choice, whole: Choice) -> bool:
    """Whether nothing but its place on the page, not even a heading, sets some of a list apart from the rest."""
    own, wider = part.records, whole.records
    is_unnamed = own.traits.get("cost", 0.0) >= BY_POSITION and own.heading == wider.heading
    is_alike = part.features.get("wider adds full", 0.0) > 0.9 and wider.traits.get("likeness", 0.0) > 0.9
    return is_unnamed and is_alike and wider.traits["sections"] == 1 and set(own.rows) < set(wider.rows)


def _is_a_list(choice: Choice, goal: Goal) -> bool:
    """A few links in a corner are no records, unless the user pointed to them or they have all that is wanted."""
    is_whole = len(choice.picks) == len(choice.asks) > 1 and choice.records.has_figures
    return choice.records.quality >= LEAST_QUALITY or goal.is_narrowed or choice.features["pinned"] > 0 or is_whole


def held_examples(choices: list[Choice]) -> set[str]:
    """The columns whose examples are in a list that has most of the other columns too, as a menu has not."""
    others = [sum(ask.name in choice.picks for ask in choice.asks if not ask.example) for choice in choices]
    credible = [choice for choice, own in zip(choices, others, strict=True) if 2 * own > max(others) or not any(others)]
    return {ask.name for choice in credible for ask in choice.asks if ask.example and ask.name in choice.picks}


def best_of(choices: list[Choice], rankers: Rankers) -> Choice | None:
    if not choices:
        return None
    for choice in choices:
        choice.worth = rankers.listing.chance(choice.features)
    # A list that has none of the examples is not the one that the user was looking at.
    holders = [choice for choice in choices if choice.features["examples"]]
    best, *others = sorted(holders or choices, key=lambda choice: -choice.worth)
    best.features |= rivalry(best.worth, ((other.worth, unlikeness(best, other)) for other in others))
    for other in others:
        if all(unlikeness(other, shown) > UNLIKE for shown in (best, *best.rivals)):
            best.rivals.append(other)
    return best


def rivalry(worth: float, others: Iterable[tuple[float, float]]) -> Features:
    """From the worth of the best list, and each other's worth and how unlike the best it is."""
    return {"worth": worth, "rival": max((own / worth * min(1.0, 3 * unlike) for own, unlike in others), default=0.0)}
