"""Structural evidence about a value: where it stands, and how it relates to the record's other values."""

import re
from collections import Counter
from statistics import fmean
from typing import Any
from urllib.parse import unquote, urldefrag

from turbohtml import Element, Text

from gluecrawl.extraction.selectors import element_behind
from gluecrawl.mapping.candidates import Field
from gluecrawl.mapping.outline import Outline
from gluecrawl.mapping.words import squeezed

STRUCK = 'del, s, strike, [style*="line-through"], .line-through'
HEADING_RANKS = {"h1": 1.0, "h2": 0.95, "h3": 0.9, "h4": 0.8, "h5": 0.7, "h6": 0.6, "dt": 0.5, "th": 0.5}
IN_SENTENCE = frozenset({"b", "strong", "em", "i", "mark", "u", "sup", "sub", "wbr", "code"})
MENU = re.compile(r"\bbtn\b|button")


def traits_of(outline: Outline, match: Any, record: Element) -> dict[str, float]:
    element = element_behind(match)
    if element is None or element not in outline.mass:
        return {"place": 0.0, "hidden": 1.0}
    wrapper = element
    while wrapper is not record and outline.mass.get(wrapper.parent) == outline.mass[element] > 0:
        wrapper = wrapper.parent
    traits = {"place": float(outline.place[wrapper] - outline.place.get(record, 0))}
    inner = [
        part
        for part in element.select("h1, h2, h3, h4, h5, h6, a[href], b, strong")[:4]
        if outline.mass.get(part) == outline.mass[element]
    ]

    def within(css: str) -> Element | None:
        """The element of this kind that holds the value, inside the record."""
        found = element.closest(css)
        outside = (
            found is not None and found is not record and outline.place.get(found, 0) < outline.place.get(record, 0)
        )
        return next((part for part in inner if part.matches(css)), None) if found is None or outside else found

    def share_of(holder: Element) -> float:
        size = len(match.strip()) if isinstance(match, str) else outline.mass[element]
        return min(1.0, 1.5 * size / outline.mass[holder]) if outline.mass.get(holder) else 1.0

    if heading := within(", ".join(HEADING_RANKS)):
        traits["heading"] = HEADING_RANKS[heading.tag] * share_of(heading)
    if link := within("a[href]"):
        traits["linked"] = max(0.5, share_of(link))
    traits["bold"] = within("b, strong") is not None
    traits["struck"] = within(STRUCK) is not None
    traits["button"] = within("button, label") is not None or bool(MENU.search(element.attr("class") or ""))
    traits["hidden"] = element in outline.hidden and record not in outline.hidden
    traits["aside"] = element in outline.aside and record not in outline.aside
    if isinstance(match, str):
        traits["fragment"] = any(
            kid.tag in IN_SENTENCE and not kid.text.rstrip().endswith(":") for kid in outline.kids[element]
        ) or (len(match) > 60 and outline.pieces[element] > 1 and element.tag == "p")
    else:
        traits["fragment"] = element.tag in IN_SENTENCE and _amid_words(element)
        traits["composite"] = min(1.0, (_separate_values(outline, element) - 1) / 4)
    return traits


def _amid_words(element: Element) -> bool:
    sides = (element.previous_sibling, element.next_sibling)
    return sum(len(side.data.split()) for side in sides if isinstance(side, Text)) > 2


def _separate_values(outline: Outline, element: Element) -> int:
    """How many values the element seems to hold. Words stressed or linked within a sentence are not separate."""
    kids = [kid for kid in outline.kids[element] if outline.mass[kid] > 2]
    if outline.pieces[element] > 40:
        return 1 if kids and fmean(kid.tag == "p" for kid in kids) > 0.6 else 9
    own = outline.mass[element] - sum(outline.mass[kid] for kid in outline.kids[element])
    if own > 2:
        kids = [kid for kid in kids if kid.tag not in IN_SENTENCE and (own < 50 or kid.tag not in ("a", "span"))]
    elif len(kids) > 1 and all(kid.tag == "p" and outline.mass[kid] > 50 and not kid.attr("class") for kid in kids):
        return 1
    return max(1, (own > 2) + sum(_separate_values(outline, kid) for kid in kids))


def relate(fields: list[Field], titles: list[str]) -> list[Field]:
    """Adds the evidence that comes from comparing a record's fields. `titles` are those of single-record pages."""
    links = [field for field in fields if field.kind == "link"]
    texts = [field for field in fields if field.kind == "text"]
    _mark_repeated_links(links)
    echoes = [field for field in links if field.variety > 0.8] + [
        f for f in texts if (f.locator.selector or "").endswith("attr(alt)")
    ]
    echo_texts = [
        squeezed(unquote(" ".join(values)))
        for values in zip(*([v or "" for v in f.values] for f in echoes[:6]), strict=True)
    ]
    for field in texts:
        if field.variety > 0.5 and 3 < field.length < 250:
            pairs = [
                (squeezed(value), other)
                for value, other in zip(field.values, map(squeezed, titles) if titles else echo_texts, strict=False)
                if value
            ]
            echo = [
                min(1.0, 2.5 * len(own) / len(other)) if titles else 1.0
                for own, other in pairs
                if len(own) > 2 and own[:30] in other
            ]
            field.traits["echoed"] = sum(echo) / len(field.filled)
        if field.length > 20:
            field.traits.setdefault("cut", 0.5 * fmean(value.endswith(("...", "…")) for value in field.filled))
    plain = sorted(
        (
            f
            for f in texts
            if f.fill > 0.5
            and f.variety > 0.3
            and f.share({"words"}) > 0.6
            and not f.trait("composite")
            and not f.trait("part")
            and not f.trait("attribute")
            and not f.trait("shared")
        ),
        key=lambda f: f.trait("place"),
    )
    for field in plain:
        field.traits["first"] = field.trait("place") == plain[0].trait("place")
        field.traits["longest"] = field.length / max(other.length for other in plain)
    return fields


def _mark_repeated_links(links: list[Field]) -> None:
    """A record's own address tends to be linked more than once: from its picture, its title and "more"."""
    per_record = [
        Counter(
            urldefrag(value).url
            for value, _ in {(link.values[n], link.elements[n]) for link in links if link.elements}
            if value
        )
        for n in range(len(links[0].values) if links else 0)
    ]
    for link in links:
        link.traits["repeated"] = fmean(
            counts[urldefrag(value).url] > 1 for value, counts in zip(link.values, per_record, strict=True) if value
        )
        link.traits["anchor"] = fmean(bool(re.search(r"#(?![/!])", value)) for value in link.filled)
