"""Proposes what to leave out of a text: a struck price, a badge, a footnote's mark, a closing "read more"."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from turbohtml import Element, Text

from gluecrawl.mapper.candidates import Field
from gluecrawl.mapper.fields.traits import STRUCK, is_stressed
from gluecrawl.mapper.language.shapes import MONEY, compiled
from gluecrawl.mapper.language.vocabulary import word_list
from gluecrawl.mapper.language.words import stems
from gluecrawl.mapper.markup import children, named_steps, sturdy_step
from gluecrawl.mapper.tallies import commonest

LONGEST_BADGE = 60


def trimmings(field: Field, elements: list[Element], captions: set[str]) -> Iterator[dict[str, Any]]:
    """Changes to the field's locator."""
    if any(element.select_one(STRUCK) is not None for element in elements):
        yield {"without": STRUCK}
    elif references := {sturdy_step(mark).css for one in elements for mark in one.select("sup") if _is_reference(mark)}:
        yield {"without": ", ".join(sorted(references))}
    elif badges := _badges(elements):
        yield {"without": ", ".join(badges)}
    if any(map(_has_footnote_mark, elements)):  # not by leaving out <sup>, which on another row may hold the cents
        yield {"pattern": r"^(.+?) ?(?:\^\d|\^?[*†])?$"}
    tails = [
        text
        for element in elements
        for last in element.select("a, button")[-1:]
        if (text := last.text.strip()) in captions
    ]
    if field.length > 50 and 2 * len(tails) > len(elements):
        yield {"pattern": rf"^(.*?)\s*(?:{re.escape(commonest(tails)[0])})?$"}


def _is_reference(mark: Element) -> bool:
    return bool(re.fullmatch(r"\[[\w ]{1,20}\]", mark.text.strip()))


def _has_footnote_mark(element: Element) -> bool:
    is_marked = any(re.fullmatch(r"[\d*†]", raised.text.strip()) for raised in element.select("sup"))
    return is_marked and compiled(MONEY).fullmatch(element.text.strip()[:-1].strip()) is not None


def _badges(elements: list[Element]) -> list[str]:
    """CSS for what only some of the elements add to their text, and that says the same each time or is an aside."""
    texts: dict[str, list[str]] = defaultdict(list)
    in_sentence = set()
    for element in elements if len(elements) > 3 else ():
        while len(inner := children(element)) == 1 and inner[0].text.strip() == element.text.strip():
            element = inner[0]
        for kid in inner if len(inner) < 4 else ():
            text = kid.text.strip()
            if text and not is_stressed(kid) and (steps := named_steps(kid)) and steps[0].cost < 4:
                texts[steps[0].css].append(text)
                if _runs_on(kid):
                    in_sentence.add(steps[0].css)
    return [
        css
        for css, found in texts.items()
        if css not in in_sentence and len(found) < 0.6 * len(elements) and _is_badge(found)
    ]


def _runs_on(element: Element) -> bool:
    """Whether it is a word that the text goes on from, as in "<span>Oak</span> Table", and nothing calls it a badge."""
    following = element.next_sibling
    is_named = not word_list("badges").isdisjoint(stems(f"{element.attr('class') or ''} {element.text}"))
    is_word = element.text.strip()[0].isalpha()
    return is_word and not is_named and isinstance(following, Text) and bool(following.data.strip())


def _is_badge(texts: list[str]) -> bool:
    is_aside = all(text[0] == "(" and len(text) < LONGEST_BADGE for text in texts)
    return len(texts) > 1 and (
        is_aside or (len(set(texts)) == 1 and len(texts[0]) < 20 and texts[0].replace(" ", "").isalpha())
    )
