"""Says what is doubtful about a mapping, and keeps the likeliest alternatives so that a person can take one."""

from collections.abc import Collection
from dataclasses import replace

from msgspec import structs

from gluecrawl.columns import Wanted
from gluecrawl.extract.config import Alternative, Config, Rows, Source
from gluecrawl.mapper.candidates import RecordSet
from gluecrawl.mapper.choosing.choice import Choice, Pick
from gluecrawl.mapper.choosing.columns import LIKELY
from gluecrawl.mapper.choosing.evidence import is_captioned
from gluecrawl.mapper.choosing.list_features import column_features, unlikeness
from gluecrawl.mapper.choosing.rankers import Rankers
from gluecrawl.mapper.goal.ask import Ask
from gluecrawl.mapper.verifying.verify import draft_column, draft_config
from gluecrawl.wording import counted, printable

SURE_MAPPING = {False: 0.7, True: 0.8}  # by whether a whole page is the record
TRIED_ON_SEVERAL = 0.1  # the chance is fitted mostly to mappings from one page, which may not hold on the next
SURE_COLUMN = 0.7  # in an unsure mapping, which columns to ask about
CLOSE = 0.5  # a rival's chance, as a share of the chosen one's
TIED = 0.85  # and where a list with other rows altogether is always asked about
MOST_LISTS = 3
# How each kind of doubt starts.
NOT_FOUND = "Could not find {!r}."
WRONG_COLUMN = "The column {!r} may be wrong"
RIVAL_LIST = "Another list on the page fits nearly as well"
WRONG_LIST = "These may not be the rows you want"


def add_doubts(config: Config, listing: Choice, detail: Choice | None, wanted: Wanted, rankers: Rankers | None) -> None:
    """`detail` is the choice on the records' own pages, if any were read.

    With no `rankers` the rows are taken as given, and only the doubts that stand in any case are added.
    """
    choices: dict[Source, Choice] = {"listing": listing, "detail": detail} if detail else {"listing": listing}
    for source, choice in choices.items():
        names = {column.name for column in config.columns if column.source == source and column.selector}
        used = replace(choice, picks={name: pick for name, pick in choice.picks.items() if name in names})
        used = _without_plain_facts(used)
        chance = rankers.mapping.chance(used.features | column_features(used)) if rankers and used.picks else 1.0
        _doubt_choice(config, used, source, chance >= sure_from(used.records))
    optional = {column.name for column in wanted.columns if column.optional}
    for ask in listing.asks:
        if ask.name in config.missing and ask.name not in optional:
            offers = [offer for source, choice in choices.items() for offer in _other_values(ask, choice, source)]
            _add(config, NOT_FOUND.format(ask.name), offers)


def sure_from(records: RecordSet) -> float:
    """The chance of being right under which a person is asked."""
    return SURE_MAPPING[records.single] - TRIED_ON_SEVERAL * (len(records.samples) > 1)


def _without_plain_facts(choice: Choice) -> Choice:
    """What several records' pages caption with the column's very name needs no second look."""
    if not choice.records.single or len(choice.records.samples) == 1:
        return choice
    picked = ((ask, pick) for ask in choice.asks if (pick := choice.picks.get(ask.name)))
    picks = {ask.name: p for ask, p in picked if p.doubt or p.chance < LIKELY or not is_captioned(ask, p.field)}
    return replace(choice, picks=picks)


def settled(config: Config, names: Collection[str]) -> Config:
    """The config without its doubts about these columns, nor about its list: a person has pointed into that."""
    starts = RIVAL_LIST, WRONG_LIST, *(form.format(name) for name in names for form in (NOT_FOUND, WRONG_COLUMN))
    for number in reversed(range(len(config.doubts))):
        if config.doubts[number].startswith(starts):
            config = config.taking(Alternative(doubt=number, shows="", examples={}, columns=[]))
    return config


def _doubt_choice(config: Config, choice: Choice, source: Source, is_sure: bool) -> None:
    reasons = {name: pick.doubt or (None if is_sure else _reason(choice, name)) for name, pick in choice.picks.items()}
    is_rivalled = any(rival.worth > CLOSE * choice.worth for rival in choice.rivals)
    weakest = min(choice.picks, key=lambda name: choice.picks[name].chance, default="")
    if not is_sure and choice.records.single and not any(reasons.values()):
        reasons[weakest] = _thin(choice.picks[weakest])
    is_tied = any(rival.worth > TIED * choice.worth and unlikeness(rival, choice) == 1 for rival in choice.rivals)
    is_to_blame = not choice.records.single and (is_rivalled or choice.worth < CLOSE or not any(reasons.values()))
    if is_tied or (is_to_blame and not is_sure):
        why = RIVAL_LIST if is_rivalled else WRONG_LIST
        offers = [_other_list(rival) for rival in choice.rivals[:MOST_LISTS]]
        _add(config, f"{why}. Gluecrawl took {_rows_shown(choice)}.", offers)
    columns = {column.name: column for column in config.columns}
    for ask in choice.asks:
        if reason := reasons.get(ask.name):
            columns[ask.name].doubt = reason
            _add(config, f"{WRONG_COLUMN.format(ask.name)}: {reason}.", _other_values(ask, choice, source))


def _reason(choice: Choice, name: str) -> str | None:
    pick = choice.picks[name]
    for other in (other for other in choice.runners_up.get(name, ()) if other.chance > CLOSE * pick.chance):
        for own, theirs in zip(pick.field.values, other.field.values, strict=True):
            if theirs and own != theirs:
                return f"it reads {_quoted(own) if own else 'nothing'} where {_quoted(theirs)} fits nearly as well"
    return _thin(pick) if pick.chance < SURE_COLUMN else None


def _thin(pick: Pick) -> str:
    return f"it reads {_values(pick)}, and little on the page confirms that"


def _add(config: Config, doubt: str, offers: list[Alternative]) -> None:
    config.alternatives += [structs.replace(offer, doubt=len(config.doubts)) for offer in offers]
    config.doubts.append(doubt)


def _other_values(ask: Ask, choice: Choice, source: Source) -> list[Alternative]:
    return [
        Alternative(
            shows=_values(pick, 3) + " (on each record's own page)" * (source == "detail"),
            examples={ask.name: _example(pick, choice.picks.get(ask.name))},
            columns=[draft_column(ask, pick, choice.records, source)],
        )
        for pick in choice.runners_up.get(ask.name, ())
    ]


def _other_list(choice: Choice) -> Alternative:
    draft = draft_config(choice)
    return Alternative(
        shows=_rows_shown(choice),
        examples={name: _example(pick) for name, pick in choice.picks.items() if pick.field.filled},
        columns=[column for column in draft.columns if column.selector],
        rows=Rows(draft.row_selector, draft.section, draft.data),
    )


def _example(pick: Pick, held: Pick | None = None) -> str:
    """A value that tells this field from the one that is held. The start of a long one is enough."""
    own = (value for value in pick.field.filled if held is None or value not in held.field.filled)
    value = next(own, pick.field.filled[0])
    return printable(value[:100] if pick.field.kind == "text" else value)


def _rows_shown(choice: Choice) -> str:
    picks = [pick for ask in choice.asks if (pick := choice.picks.get(ask.name))]
    key = max(picks, key=lambda pick: (pick.field.kind == "text", pick.field.fill * pick.field.variety > 0.7))
    heading = f" under {choice.records.heading[:60]!r}" if choice.records.heading else ""
    return f"{counted(choice.records.count, 'row')}{heading}, starting with {_values(key)}"


def _values(pick: Pick, most: int = 1) -> str:
    return ", ".join(map(_quoted, pick.field.samples[:most])) or "nothing"


def _quoted(value: str) -> str:
    """The end of an address is what tells it from another."""
    return repr(value if len(value) <= 60 else f"…{value[-60:]}" if value.startswith("http") else f"{value[:60]}…")
