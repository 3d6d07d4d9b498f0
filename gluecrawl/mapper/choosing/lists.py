"""Picks the record set: the one that is the best list, and the best answer to what was asked."""

from statistics import fmean
from typing import Literal

from gluecrawl.mapper.candidates import RecordSet
from gluecrawl.mapper.choosing.choice import Choice
from gluecrawl.mapper.choosing.columns import choose_fields, context_of
from gluecrawl.mapper.goal.goals import Goal
from gluecrawl.mapper.language.words import stems
from gluecrawl.mapper.markup import look

USUAL_COLUMNS = 4  # what a goal that lists none is taken to want
BEST_MATCH = 1.0  # more evidence than this does not make a record set better
NAMED_AS_ASKED = 1.2  # "review" in the markup of a list, when reviews are wanted
MOST_WORK = 12_000  # elements in the sets that are looked into, which bounds the time that a page takes
CLOSE_RIVAL = 0.93
# What it takes to displace a likelier set.
CLEAR_GAIN = 1.07
# And where one set holds the other, by what the wider one adds. Losing a record is the worst mistake.
Added = Literal["siblings", "records", "strays"]
GAINS_TO_WIDEN: dict[Added, float] = {"siblings": 0.65, "records": 0.97, "strays": 1.35}
GAINS_TO_NARROW: dict[Added, float] = {"siblings": 1.55, "records": 1.35, "strays": 0.87}


def choose(sets: list[RecordSet], goal: Goal, topic: frozenset[str], english: bool) -> Choice | None:
    """The best choice in any of the sets, which come likeliest first."""
    best, tried, work = None, [], 0
    for records in sets:
        size = _size(records)
        if best and (work + size > MOST_WORK or not _may_displace(records, best)):
            continue
        work += size
        choice = choose_fields(records, goal, context_of(records, topic, english))
        if worth(choice) > (worth(best) * _gain_needed(choice, best) if best else 0.0):
            best = choice
        tried.append(choice)
    if best:
        _doubt_if_rivalled(best, tried)
    return best


def _doubt_if_rivalled(best: Choice, tried: list[Choice]) -> None:
    """Only the user knows which of two like lists on one page is meant."""
    name = next(ask.name for ask in best.asks if ask.name in best.picks)
    pick = best.picks[name]
    for other in tried:
        values = other.picks[name].field.filled if name in other.picks else []
        is_close = worth(other) > CLOSE_RIVAL * worth(best) and len(other.picks) >= len(best.picks)
        if is_close and values and _is_apart(other.records, best.records):
            pick.doubt = f"another list on the page fits as well, the one with {values[0][:60]!r}"
            return


def _is_apart(records: RecordSet, other: RecordSet) -> bool:
    if records.data is not None or other.data is not None:
        return False
    rows = records.samples[0].records
    return all(row.closest(other.selector) is None and row.select_one(other.selector) is None for row in rows)


def worth(choice: Choice) -> float:
    """How good the rows would be: as a list, and as an answer to what was asked."""
    if not choice.picks:
        return 0.0
    pinned = all(ask.name in choice.picks for ask in choice.asks if ask.example)
    matches = [
        min(BEST_MATCH, 0.35 + 0.65 * pick.score) * (0.5 + 0.5 * pick.field.fill) for pick in choice.picks.values()
    ]
    wanted = max(len(choice.asks), USUAL_COLUMNS * choice.open_ended)
    return _standing(choice.records, choice) * sum(matches) / wanted * (1.0 if pinned else 0.3)


def is_named_as_asked(records: RecordSet, choice: Choice) -> bool:
    subject = choice.asks[0].subject[-1:] if choice.asks else ()
    return records.data is None and not set(subject).isdisjoint(stems(records.selector.partition(":")[0]))


def _standing(records: RecordSet, choice: Choice) -> float:
    return float(records.quality**0.6) * (NAMED_AS_ASKED if is_named_as_asked(records, choice) else 1.0)


def _may_displace(records: RecordSet, held: Choice) -> bool:
    """Finding fields is slow, so a set that cannot win is not looked into."""
    is_answered = held.has_most_columns and not any(ask.example for ask in held.asks)
    if is_answered and records.quality < 0.25 * held.records.quality:
        return False
    return _standing(records, held) * BEST_MATCH > worth(held) * _least_gain(records, held.records)


def _least_gain(records: RecordSet, held: RecordSet) -> float:
    if _is_within(held, records):
        return min(GAINS_TO_WIDEN.values())
    if _is_within(records, held):
        return min(GAINS_TO_NARROW.values())
    return CLOSE_RIVAL if _is_apart(records, held) else CLEAR_GAIN


def _size(records: RecordSet) -> int:
    return 0 if records.data is not None else sum(len(row.select("*")) + 1 for row in records.samples[0].records)


def _gain_needed(choice: Choice, held: Choice) -> float:
    if _is_within(choice.records, held.records):
        return GAINS_TO_NARROW[_added(held, choice.records)]
    if _is_within(held.records, choice.records):
        return GAINS_TO_WIDEN[_added(choice, held.records)]
    return CLEAR_GAIN


def _is_within(records: RecordSet, other: RecordSet) -> bool:
    is_html = records.data is None and other.data is None and records.count < other.count
    return is_html and all(row.matches(other.selector) for row in records.samples[0].records)


def _added(wider: Choice, narrower: RecordSet) -> Added:
    """What the rows are that only the wider set has, judged by how full they are and where they stand."""
    rows, fields = wider.records.samples[0].records, [pick.field for pick in wider.picks.values()]
    if not fields:
        return "strays"
    fullness = {row: fmean(bool(field.values[number]) for field in fields) for number, row in enumerate(rows)}
    shared = [row for row in rows if row.matches(narrower.selector)]
    added = [row for row in rows if row not in shared]
    if not shared or not added:
        return "records"
    usual, homes = fmean(fullness[row] for row in shared), {row.parent for row in shared}
    if all(row.parent in homes and fullness[row] >= 0.75 * usual for row in added):
        return "siblings"
    looks = set(map(look, homes))
    full = fmean(fullness[row] >= usual * (0.45 if look(row.parent) in looks else 0.8) for row in added)
    return "records" if full > 0.5 else "strays"
