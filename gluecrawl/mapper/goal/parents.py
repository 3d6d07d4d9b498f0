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


def without_parent(goal: str) -> tuple[str, str | None]:
    """From "each review of each product": "each review", and "product"."""
    if match := _BEFORE.search(goal):
        return goal[match.end() :], "".join(stems(match[1])[:1])
    if match := _AFTER.search(goal):
        return _AFTER.sub(r"\1", goal), "".join(stems(match[2])[:1])
    return goal, None


def owner_in(ask: Ask, noun: str) -> str | None:
    """The other kind of record that a column is of: "product", alone or in "product name"."""
    word = ask.words[0] if ask.words else ""
    is_kind = word in (word_list("records") | _OWNERS) - {"person", "player"}
    return word if is_kind and not word.startswith(noun) else None
