"""What a goal says of the record that each row belongs to, as a review belongs to its product."""

import re

from gluecrawl.mapper.goal.ask import Ask
from gluecrawl.mapper.language.vocabulary import word_list
from gluecrawl.mapper.language.words import stems

# What is said about a record, which has no name of its own; and what else is seldom found apart from a record.
REMARKS = frozenset(stems("review comment reply answer rating testimonial bid note"))
PARTS = REMARKS | frozenset(stems("variant variation offer episode track ingredient chapter attachment lesson"))
_OWNERS = frozenset(stems("parent page post thread question ticket issue bug task release podcast job business place"))
_AFTER = re.compile(
    r"(\b(?:each|every|all)\b.+?)\s+(?:of|on|in|for|from|under)\s+(?:each|every|all(?: the)?)\s+(\w+)(?:'s)?(?: page)?",
    re.I,
)
_BEFORE = re.compile(r"^(?:for|from|on) (?:each|every) (\w+)[,:]? (?=.*\b(?:each|every) (?!of )\w+)", re.I)
_OF_EACH = (
    re.compile(
        r"^(?:\w+ ){0,3}?(?P<parts>\w+s) (?:of|on|for) (?:each|every|all(?: the)?) (?P<owner>\w+)(?=:| with )", re.I
    ),
    re.compile(r"^(?:each|every) (?P<owner>\w+)'s (?P<parts>\w+s)(?=:|,? with )", re.I),
)


def without_parent(goal: str) -> tuple[str, str | None]:
    """From "each review of each product": "each review", and "product"."""
    for form in _OF_EACH:
        if (match := form.search(goal)) and not PARTS.isdisjoint(stems(match["parts"])):
            return f"all {match['parts']}{goal[match.end() :]}", "".join(stems(match["owner"])[:1])
    if match := _BEFORE.search(goal):
        return goal[match.end() :], "".join(stems(match[1])[:1])
    if match := _AFTER.search(goal):
        return _AFTER.sub(r"\1", goal), "".join(stems(match[2])[:1])
    return goal, None


def may_mean_the_same(noun: str, owner: str) -> bool:
    """People call one record by two names: "the issue subject of each ticket"."""
    kinds = word_list("records") | word_list("boxes") | word_list("unspecific") | _OWNERS
    return noun in kinds and owner not in ("topic", "thread")


def owner_in(ask: Ask, noun: str) -> str | None:
    """The other kind of record that a column is of: "product", alone or in "product name"."""
    word = ask.words[0] if ask.words else ""
    is_kind = word in (word_list("records") | _OWNERS) - {"person", "player"}
    return word if is_kind and not word.startswith(noun) else None
