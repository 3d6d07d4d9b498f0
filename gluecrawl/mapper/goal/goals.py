"""Reads a goal or a list of column names into the columns to look for."""

import re
from dataclasses import dataclass, field, replace

from gluecrawl.columns import MAX_COLUMNS, Wanted
from gluecrawl.errors import UsageError
from gluecrawl.mapper.goal.ask import Ask
from gluecrawl.mapper.goal.names import make_ask, told_apart
from gluecrawl.mapper.goal.phrases import column_name
from gluecrawl.mapper.goal.roles import run_together
from gluecrawl.mapper.goal.wording import take_apart
from gluecrawl.mapper.language.vocabulary import Phrase, word_list
from gluecrawl.mapper.language.words import stems

LONGEST_GOAL = 2000
ADVERTS_TOO = re.compile(r"(?<!no )(?<!not )(?<!without )(?<!excluding )\b(?:sponsored|promoted|ads|adverts)\b")


@dataclass
class Goal:
    text: str = ""  # as it was typed
    asks: list[Ask] = field(default_factory=list)
    subject: Phrase = ()  # stems: what each row is
    scope: frozenset[str] = frozenset()  # stems that may say which of a page's lists is meant
    shunned: frozenset[str] = frozenset()  # and which is not: "(not the carousels)"
    is_narrowed: bool = False  # it points to one part of the page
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
    notes = [f'Gluecrawl does not {what}, so "{words}" was not applied.' for what, words in wording.left_undone]
    notes += [f'The goal\'s "{remark}" was taken to name no column.' for remark in wording.remarks]
    if wanted.columns:
        _check_commas([column.name for column in wanted.columns])
        said = _phrases_for([column.name for column in wanted.columns], wording.phrases)
        asks = [make_ask(c.name, subject, phrase, c.type) for c, phrase in zip(wanted.columns, said, strict=True)]
        notes += _unused([column.name for column in wanted.columns], wording.phrases, said)
    else:
        named = {_singular_name(column_name(phrase)): phrase for phrase in wording.phrases[:MAX_COLUMNS]}
        named |= {name: name for name in wanted.also}
        asks = [make_ask(name, subject, phrase) for name, phrase in named.items() if name]
    asks = told_apart(asks)
    pinned = [make_ask(name, subject) for name in wanted.examples if all(ask.name != name for ask in asks)]
    values = {name: [example] for name, example in wanted.examples.items()}
    idle = word_list("small") | {"only", "this", "under", "from", "section", "list", "page"}
    return Goal(
        text,
        [
            replace(ask, example=wanted.examples.get(ask.name), known=tuple(values.get(ask.name, ())))
            for ask in (*asks, *pinned)
        ],
        subject,
        scope=frozenset(stems(f"{wording.subject} {wording.place}")) - idle,
        shunned=frozenset(stems(wording.shunned)) - idle - set(subject),
        is_narrowed=bool(wording.place or wording.shunned),
        notes=notes,
        keep_adverts=bool(ADVERTS_TOO.search(text.lower())),
        wants_related=not word_list("related").isdisjoint(set(subject) - {"recently", "also", "trending"}),
        says_many=bool(re.search(r"\b(?:each|every|all)\b", text.lower()) or re.search(r"[^s]s$", wording.subject)),
        open_ended=not asks,
    )


def _check_commas(names: list[str]) -> None:
    """Without them, "name price" would be one column of prices."""
    parts = run_together(names[0].lower()) if len(names) == 1 else []
    if len(parts) > 2 or (len(parts) == 2 and parts[0] in ("name", "title")):
        raise UsageError(f"{names[0]!r} reads as several columns. Put commas between them, or _ within one name.")


def _phrases_for(names: list[str], phrases: list[str]) -> list[str]:
    """How the goal puts each column. It may leave the first unsaid, as "the jobs with their pay" does."""
    unsaid = len(names) - len(phrases)
    shared = sum(not set(stems(name)).isdisjoint(stems(own)) for name, own in zip(names[1:], phrases, strict=False))
    line_up = unsaid == 0 or (unsaid == 1 and 2 * shared >= len(phrases))
    return [""] * unsaid + phrases if line_up else [""] * len(names)


def _unused(names: list[str], phrases: list[str], said: list[str]) -> list[str]:
    """What to say of the goal's values that are not among the named columns."""
    known = {stem for name in names for stem in stems(name)}
    others = [phrase for phrase in phrases if known.isdisjoint(stems(phrase))]
    return [
        f'The goal\'s "{phrase}" was taken to describe the column {names[said.index(phrase)]}.'
        if phrase in said
        else f'The goal\'s "{phrase}" is not among the named columns, so it has none. Add it to them if you want it.'
        for phrase in others
    ]


def _singular_name(name: str) -> str:
    """A goal of "names and prices" gives each row one name and one price."""
    return name[:-1] if name.endswith("s") and name[:-1] in word_list("one_a_row") else name
