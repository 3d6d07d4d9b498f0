"""Finds the labels within one text, where no markup sets them apart from the values."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice

from gluecrawl.mapper.language.meanings import is_term, meanings_of
from gluecrawl.mapper.language.shapes import shapes_of
from gluecrawl.mapper.language.vocabulary import word_list
from gluecrawl.mapper.language.words import stems

LONGEST_TEXT = 260
LABEL_END = re.compile(r"(?<=[^\W\d_]|[).#]) ?[:：](?!//)|(?<=\D\d\d):(?= )")
MARKS = "|·•;"


def labels_in(text: str, known: tuple[str, ...] = ()) -> list[str]:
    """What stands before each colon: all of it after a mark, or else the last words that make a term."""
    labels = []
    for colon in LABEL_END.finditer(text):
        before = re.split(f"[{MARKS}]", text[: colon.start()])[-1]
        words = before.split()
        if 0 < len(words) <= 4 and len(before) < 32 and not re.search(r"[:：,]|\d{3}|^\s*\d", before):
            labels.append(before.strip())
        elif words:
            ends = (" ".join(words[-size:]) for size in (3, 2, 1))
            terms = (
                end
                for end in ends
                if end in known
                or (end[0].isupper() and ":" not in end and max(meanings_of(end).values(), default=0) == 1)
            )
            # A label in sentence case is taken whole: "Shipping weight" is not "weight".
            phrase = re.findall(r"[^\s:：] ([A-Z][^\W\d]*(?: [a-z]+){1,2}\.?)$", before)
            labels += islice(chain(terms, [*phrase, words[-1]] if labels and ":" not in words[-1] else ()), 1)
    return labels


def long_labels(texts: list[list[str]]) -> tuple[str, ...]:
    """Labels of several words within a run of facts, told from the value before them by recurring: "Fuel Tank"."""
    counts = Counter(
        phrase
        for record in texts
        for phrase in {phrase for text in record[:30] if len(text) <= LONGEST_TEXT for phrase in _label_ends(text)}
    )
    return tuple(sorted(phrase for phrase, count in counts.items() if count >= max(2, 0.6 * len(texts))))


def _label_ends(text: str) -> Iterator[str]:
    for between in LABEL_END.split(text)[1:-1]:
        words = re.split(f"[{MARKS}]", between)[-1].split()[1:]  # the value has a word at least
        for end in (words[-3:], words[-2:]):
            if len(end) > 1 and end[0].isalpha() and end[0][0].isupper() and meanings_of(end[0]):
                yield " ".join(end)


def is_lead_in(lead: str, rest: str) -> bool:
    """Such as "Posted by" or "Case No.": it names a concept, and ends in a joining word or comes before a figure."""
    return (
        is_term(lead)
        and not re.search(r"\d", lead)
        and (
            stems(lead)[-1] in word_list("joining")
            or not shapes_of(rest).isdisjoint({"date", "number", "money", "code", "phone"})
        )
    )
