"""Cuts a goal wherever a list may part its items, and takes the words of asking off each piece."""

import re
import unicodedata
from collections.abc import Iterator
from typing import Literal, NamedTuple, cast

from gluecrawl.mapper.goal.talk import FAREWELL, LABEL, without_talk
from gluecrawl.mapper.language.meanings import named_concepts, other_senses
from gluecrawl.mapper.language.words import stems

# What stands before a piece: a colon, "with", the end of a sentence, or what parts two items of a list.
Joint = Literal["colon", "with", "stop", "list"]
BULLET = re.compile(r"(?:^|(?<=[\s:]))(?:[*•]|\d\d?[.)]|\(\d\d?\))\s+(?=\D)|^\s*-\s*", re.M)
JOINTS = re.compile(
    r"\([^()]*\)|\"[^\"]*\"|“[^”]*”"  # these stay whole
    r"|(?P<colon>:(?!//)| [-–—]+ |—| ?[-=]> ?| (?:namely|i\.e\.|such as|giving|specifically|like(?<=s like))(?= ))"
    r"|(?P<with> (?:(?:along |together )?with|including|incl\.?|w/|showing|containing|mit|avec|con)(?= )"
    r"(?! (?:the )?(?:vat|tax|currency|units?)\b))"
    r"|(?P<stop>(?:(?<!\bno)(?<!\bmin)(?<!\bmax)(?<!\best)(?<!cl)(?<!\bsq)(?<!avg)(?<!\.\w)"
    r"(?<!approx)(?<!\bref)(?<!\btel)\.|[?!])(?= ))"
    r"|(?P<list>[,+](?!\d\d\d\b|$)|[;|、·]| (?:and|&|/|plus|as well as|und|et|y)(?= ))"
)
SHARED_NOUN = re.compile(
    r"(?:^|(?<=, |: )|(?<=and |its |the )|(?<=with )|(?<=their ))"
    r"(\w+) and (\w+) (count|date|time|link|pdf|score|team)s\b"
)


class Piece(NamedTuple):
    joint: Joint
    text: str
    is_asked_for: bool  # words such as "I need" stood before it


def on_one_line(goal: str) -> str:
    """In lower case, and with commas where lines, bullets or slashes part the items."""
    text = BULLET.sub("\n", unicodedata.normalize("NFKC", goal).lower().replace("’", "'").replace("\t", "\n"))
    text = " ".join(re.sub(r"(?<=[^\s,;:.])[^\S\n]*\n\s*", ", ", text.strip()).split())
    if text.count(" - ") > 1:
        text = text.replace(" - ", ", ")
    text = re.sub(r"(?<!\S)[^\s/:]+/[^/,:]+/[^,:]+", lambda chain: chain[0].replace("/", ", "), text)
    text = re.sub(r"\b(of|for) every(?:one|body)\b", r"\1 each person", text)
    return FAREWELL.sub("", LABEL.sub("", text).rstrip(" .?!"))


def pieces_of(text: str) -> list[Piece]:
    text = re.sub(r"\b(?:date|day) (?:and|&) time\b", "date time", text)
    pieces: list[Piece] = []
    carried: Joint | None = None  # by a piece that was all talk: "Fields:"
    is_asked_for = False
    for joint, words in _cut(SHARED_NOUN.sub(_with_own_nouns, text)):
        joint = carried if carried and joint == "list" else joint
        bare = without_talk(words, opens=joint == "stop")
        is_asked_for |= words.removesuffix(bare).strip() not in ("", "and", "also", "just", "only", "maybe")
        if bare:
            pieces.append(Piece(joint, bare, is_asked_for))
            is_asked_for = False
        carried = None if bare else joint
    return pieces


def _cut(text: str) -> Iterator[tuple[Joint, str]]:
    joint: Joint = "stop"
    start = 0
    for match in JOINTS.finditer(text):
        if match.lastgroup:
            yield joint, text[start : match.start()].strip()
            joint, start = cast(Joint, match.lastgroup), match.end()
    yield joint, text[start:].strip()


def _with_own_nouns(match: re.Match[str]) -> str:
    """In "thread and post counts" both are counts. In "title and view counts" only one is."""
    first, second, noun = match.groups()
    named = [concept for _, concept in named_concepts(stems(first))]
    if noun == "count":
        is_shared = any("count" in concept.fits for concept in (*named, *other_senses(stems(first))))
    else:
        is_shared = all(concept.key in ("start_date", "end_date") for concept in named)
    return f"{first} {noun} and {second} {noun}" if is_shared else match[0]
