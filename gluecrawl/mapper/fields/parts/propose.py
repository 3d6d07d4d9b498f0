"""Proposes parts of a text as fields: the value after a label, before a unit, or of a known shape."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import takewhile

from gluecrawl.mapper.fields.parts.by_label import (
    byline_parts,
    introduced_parts,
    labelled_parts,
)
from gluecrawl.mapper.fields.parts.by_shape import (
    CLOSING_COUNT,
    counted_parts,
    shaped_parts,
)
from gluecrawl.mapper.fields.parts.inline_labels import LONGEST_TEXT, long_labels
from gluecrawl.mapper.fields.parts.part import Part, escaped, remainder
from gluecrawl.mapper.language.shapes import compiled, shapes_of
from gluecrawl.mapper.language.vocabulary import concepts
from gluecrawl.mapper.language.words import stems

MOST_PARTS = 40
LEADING_CODE = r"([A-Z]{2,6}[ -]?\d{2,5}[A-Z]?)(?:[.:]| [-–—]) "
BRACKETED = r"[\[【〔]\s*([^\[\]【】〔〕]+?)\s*[\]】〕]"
SEPARATORS = ("|", "·", "•", "»", " - ", " – ", " — ", " / ", ", ", ": ", " at ", " @ ")


def propose_parts(texts: list[list[str]]) -> list[Part]:
    """`texts` holds, for each of some records, the text of every match of one selector."""
    known = long_labels(texts)
    counts = Counter(
        part
        for record in texts
        for part in dict.fromkeys(part for text in record[:30] for part in _parts_of(text, known))
    )
    needed = 1 if len(texts) == 1 else 2
    return [
        part
        for part, count in counts.items()
        if count >= (needed if part.label else max(needed, 0.5 * len(texts))) or (part.label and len(texts) < 4)
    ][:MOST_PARTS]


def without_affixes(titles: list[str]) -> Part | None:
    """For page titles: what lies between the words that they all start and end with, or before the site's name."""
    words = [title.split() for title in set(titles)]
    if len(words) == 1 and (site := re.fullmatch(r".{8,}( [-–—|·•»:]:? .{2,40})", titles[0])):
        return remainder(f"^(.+?)(?:{escaped(site[1])})?$")
    # Titles that all begin with "The" do so by chance.
    start = re.sub(r"(?i)(?:^| )(?:the|an?)$", "", " ".join(_shared_start(words)))
    end = " ".join(_shared_start([title[::-1] for title in words])[::-1])
    if len(words) < 2 or not (start or end):
        return None
    before = f"(?:{escaped(start)} )?" if start else ""
    after = f"(?: {escaped(end)})?" if end else ""
    return remainder(f"^{before}(.+?){after}$")


def _shared_start(titles: list[list[str]]) -> list[str]:
    return [words[0] for words in takewhile(lambda words: len(set(words)) == 1, zip(*titles, strict=False))]


@lru_cache(maxsize=8192)
def _parts_of(text: str, known: tuple[str, ...]) -> tuple[Part, ...]:
    if len(text) > LONGEST_TEXT:
        return ()
    parts = [*labelled_parts(text, known), *introduced_parts(text), *byline_parts(text), *_separated(text)]
    if compiled(r"[\d@]").search(text):
        parts += [*counted_parts(text), *shaped_parts(text)]
    return (*parts, *_unwrapped(text), *_led(text))


def _unwrapped(text: str) -> Iterator[Part]:
    """The text less the brackets or separators at its ends."""
    if re.fullmatch(r"(?!-\d)[:：|·•»,–—-]\s*[\w$£€(].*|.*\w\s*[:：|·•»,–—-]|\([^()]+\)", text):
        yield remainder(r"^\((.+)\)$" if text[0] == "(" else r"^[\s:：|·•»,–—-]*(.*?)[\s:：|·•»,–—-]{0,6}$")
    if re.fullmatch(BRACKETED, text):
        yield remainder(f"^{BRACKETED}$")


def _led(text: str) -> Iterator[Part]:
    """Texts whose first word is a value of its own, or says what the rest is."""
    if re.match(r"\d{1,3}\. [^\W\d]", text):  # 1. The Godfather
        yield Part(r"^(\d+)\. ", "rank")
        yield remainder(r"^(?:\d+\. )?(.+)")
    if re.match(LEADING_CODE, text):  # BIO 210. Genetics. 4 Credits.
        yield Part(f"^{LEADING_CODE}", "code", is_whole_value=True)
        yield remainder(rf"^(?:{LEADING_CODE.replace('(', '(?:', 1)})?(.+?)(?:{CLOSING_COUNT}|$)")
    if re.match(r"(?i:with|w/) [A-Z]", text) and len(text) < 120:
        yield remainder(r"^(?i:with|w/) (.+)", "support act", firmness=0.8)
    if len(text.split()) > 2 and stems(text.split()[0]) in concepts()["brand"].values:  # Canon EOS 90D
        yield Part(r"^(\S+) ")
    if re.match(r"(?:at|@) [A-Z]", text):
        yield remainder(r"^(?:at|@) (.+)")


def _separated(text: str) -> Iterator[Part]:
    bracketed = re.fullmatch(r"[^()]+ \(([^()]+)\)", text)
    is_dated = bracketed is not None and "date" in shapes_of(bracketed[1])  # two facts: Penguin (May 4, 2010)
    for separator in () if is_dated else SEPARATORS:
        count = text.count(separator)
        if 0 < count < 5 and len(text) < 160:
            mark = escaped(separator)
            yield Part(rf"^(.+?)(?:{mark}|$)", is_open=True)
            yield Part(rf"^.*{mark}(.+)", is_open=True)
            for skipped in range(1, count if separator != ", " else 0):
                yield Part(rf"^(?:.*?{mark}){{{skipped}}}(.+?){mark}", is_open=True)
            return
    if bracketed:
        yield Part(r"^(.+?)(?: \([^()]+\))?$", is_whole_value=is_dated, is_open=True)
        yield Part(r"\(([^()]+)\)$", is_whole_value=is_dated)
