"""Picks the record set: the one that is the best list, and the best answer to what was asked."""

from statistics import fmean

from gluecrawl.mapping.candidates import Choice, RecordSet
from gluecrawl.mapping.choose import choose_fields, context_of
from gluecrawl.mapping.goals import Goal
from gluecrawl.mapping.markup import look
from gluecrawl.mapping.words import stems

USUAL_COLUMNS = 4  # what a goal that lists none is taken to want
BEST_MATCH = 1.0  # more evidence than this does not make a record set better
NAMED_AS_ASKED = 1.2  # "review" in the markup of a list, when reviews are wanted
# What it takes to displace a likelier set.
CLEAR_GAIN = 1.07
GAIN_TO_LOSE_RECORDS = 1.35
GAIN_TO_MEND = 0.9  # by adding records, or by dropping what is not one


def choose(sets: list[RecordSet], goal: Goal, topic: frozenset[str], english: bool) -> Choice | None:
    """The best choice in any of the sets, which come likeliest first."""
    best = None
    for records in sets:
        if best and not _may_displace(records, best):
            continue
        choice = choose_fields(records, goal, context_of(records, topic, english))
        if worth(choice) > (worth(best) * _gain_needed(choice, best) if best else 0.0):
            best = choice
    return best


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
    is_answered = 2 * len(held.picks) > len(held.asks) and not any(ask.example for ask in held.asks)
    if is_answered and records.quality < 0.25 * held.records.quality:
        return False
    is_nested = _is_within(records, held.records) or _is_within(held.records, records)
    return _standing(records, held) * BEST_MATCH > worth(held) * (GAIN_TO_MEND if is_nested else CLEAR_GAIN)


def _gain_needed(choice: Choice, held: Choice) -> float:
    if _is_within(choice.records, held.records):
        return GAIN_TO_LOSE_RECORDS if _adds_records(held, choice.records) else GAIN_TO_MEND
    if _is_within(held.records, choice.records):
        return GAIN_TO_MEND + 0.07 if _adds_records(choice, held.records) else GAIN_TO_LOSE_RECORDS
    return CLEAR_GAIN


def _is_within(records: RecordSet, other: RecordSet) -> bool:
    is_html = records.data is None and other.data is None and records.count < other.count
    return is_html and all(row.matches(other.selector) for row in records.samples[0].records)


def _adds_records(wider: Choice, narrower: RecordSet) -> bool:
    """Whether the rows that only the wider set has are records too: as full as the rest, or at home among them."""
    rows = wider.records.samples[0].records
    fullness = (
        {
            row: fmean(bool(pick.field.values[number]) for pick in wider.picks.values())
            for number, row in enumerate(rows)
        }
        if wider.picks
        else {}
    )
    shared = [row for row in fullness if row.matches(narrower.selector)]
    added = [row for row in fullness if row not in shared]
    if not shared or not added:
        return bool(fullness)
    usual, homes = fmean(fullness[row] for row in shared), {look(row.parent) for row in shared}
    return fmean(fullness[row] >= usual * (0.45 if look(row.parent) in homes else 0.8) for row in added) > 0.5
