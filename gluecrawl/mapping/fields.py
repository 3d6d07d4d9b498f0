"""Runs trial selectors on sample records, and turns those that find something into candidate fields."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from statistics import fmean
from typing import Any

from msgspec import structs
from turbohtml import Element

from gluecrawl.extraction.cells import Locator
from gluecrawl.extraction.selectors import element_behind, is_xpath
from gluecrawl.mapping.candidates import Field, Kind, Labels, RecordSet, commonest, merge_equal, spread
from gluecrawl.mapping.labels import address_labels, labels_of, usual_labels
from gluecrawl.mapping.markup import look
from gluecrawl.mapping.outline import Outline
from gluecrawl.mapping.parts import propose_parts
from gluecrawl.mapping.paths import Trial
from gluecrawl.mapping.traits import STRUCK, traits_of
from gluecrawl.mapping.vocabulary import meanings_of

Matches = list[list[Any]]  # for each sample record, what a selector found
TEXT_ATTRIBUTES = frozenset({"title", "alt", "datetime", "content", "aria-label", "value"})
LINK_ATTRIBUTES = re.compile(r"href|data-(?:\w+-)?(?:href|url|link|permalink)")
RATING_CLASS = r"(?i)(?:stars?|rating|rated?)[\s_-]*(\d+(?:[.,]\d)?|zero|one|two|three|four|five)\b"
BACKGROUND = r"""url\(\s*['"]?([^'")]+)"""
EVIDENCE_SAMPLES = 5
LONGEST_VALUE = 20_000


class FieldFinder:
    def __init__(self, records: RecordSet, outlines: list[Outline], captions: set[str]) -> None:
        self.records = records
        self.captions = captions
        self.rows = [
            (outline, row) for outline, sample in zip(outlines, records.samples, strict=True) for row in sample.records
        ]
        self._parted: set[tuple[Any, ...]] = set()

    def find(self, trials: list[Trial]) -> list[Field]:
        fields: list[Field] = []
        seen = set()
        for trial in sorted(trials, key=lambda trial: trial.cost):
            locator = Locator(selector=trial.selector, header=trial.header)
            matches = self._matches(locator)
            key = trial.label, *map(tuple, matches)
            if any(matches) and key not in seen:
                seen.add(key)
                fields += self._fields(trial, locator, matches)
        return merge_equal(fields)

    def _matches(self, locator: Locator) -> Matches:
        return [found for sample in self.records.samples for found in sample.reader.matches(locator, sample.records)]

    def _texts(self, locator: Locator, matches: Matches, *, every: bool = False) -> list[Any]:
        texts: list[Any] = []
        for sample in self.records.samples:
            own = matches[len(texts) : len(texts) + len(sample.records)]
            texts += sample.reader.texts_of(locator, sample.records, own, every=every)
        return texts

    def _fields(self, trial: Trial, locator: Locator, matches: Matches) -> Iterator[Field]:
        base = self._described(trial, locator, matches)
        elements = [row[0] for row in matches if row and isinstance(row[0], Element)]
        if base.filled:
            yield base
            yield from self._parts(base, matches)
            yield from self._trimmed(base, elements)
        if elements:
            yield from self._attributes(trial, base, matches, elements)
        own_texts = max(
            (len(e.xpath("text()[normalize-space()]")) for e in spread(elements, 6) if e.select_one("*") is not None),
            default=0,
        )
        for position in range(1, min(own_texts, 4) + 1):
            piece = trial._replace(selector=f"{trial.xpath}/text()[normalize-space()][{position}]", cost=trial.cost + 2)
            piece_locator = Locator(selector=piece.selector, header=piece.header)
            yield from self._fields(piece, piece_locator, self._matches(piece_locator))

    def _described(self, trial: Trial, locator: Locator, matches: Matches) -> Field:
        """The field for the matches' text, with the evidence around them."""
        first = [(outline, row, found[0]) for (outline, row), found in zip(self.rows, matches, strict=True) if found]
        too_long = any(outline.mass.get(match, 0) > LONGEST_VALUE for outline, _, match in first)
        values = [None] * len(matches) if too_long else self._texts(locator, matches)
        sample = spread(first, EVIDENCE_SAMPLES)
        labels = usual_labels([labels_of(outline, match, row, self.captions) for outline, row, match in sample])
        each = [traits_of(outline, match, row) for outline, row, match in sample]
        traits = {name: fmean(own.get(name, 0.0) for own in each) for name in {name for own in each for name in own}}
        elements = [element_behind(found[0]) if found else None for found in matches]
        if first:
            traits["place"] = each[0]["place"]
            traits["mixed"] = (
                1 - commonest([_setting(element) for element in elements if element is not None] or [""])[1]
            )
            traits["several"] = fmean(len(found) > 1 for found in matches if found)
            traits["shared"] = trial.shared
        if label := trial.label or trial.header:
            whole = trial.label or re.search(r"(?:child\(\d+\)|\*\[\d+\])$", trial.selector)
            labels[label], traits["mixed"] = (1.0 if whole else 0.9), (0.0 if whole else traits.get("mixed", 0.0))
        links = [
            link.attr("href") or ""
            for _, _, match in sample
            if isinstance(match, Element) and (link := match.closest("a[href]"))
        ]
        if links and len(links) == len(sample):
            labels = address_labels(links) | labels
        return Field(locator, values, "text", labels, traits, elements, trial.cost)

    def _derived(
        self, base: Field, matches: Matches | None, labels: Labels, traits: Labels, kind: Kind = "text", **changes: Any
    ) -> Field:
        locator = structs.replace(base.locator, **changes)
        values = self._texts(locator, self._matches(locator) if matches is None else matches)
        return replace(
            base,
            locator=locator,
            values=values,
            kind=kind,
            labels=labels,
            traits=base.traits | traits,
            cost=base.cost + 1.5,
        )

    def _parts(self, base: Field, matches: Matches) -> Iterator[Field]:
        if base.length > 400 or base.trait("composite") > 0.9:
            return
        texts = [found for found in self._texts(base.locator, matches, every=True) if found]
        key = tuple(map(tuple, texts))
        if key in self._parted:
            return
        self._parted.add(key)
        several = base.trait("several") > 0
        for part in propose_parts(spread(texts, 12)):
            # Among several matches, the evidence around the first says nothing about the one that the pattern picks.
            inherited = 0.4 if several and part.label else 0.9 if part.is_whole_value or not several else 0.6
            labels = {label: weight * inherited for label, weight in base.labels.items()} | (
                {part.label: 1.0} if part.label else {}
            )
            traits = {"part": float(not part.is_whole_value), "bare": float(part.is_whole_value), "composite": 0.0}
            if part.label:
                traits |= {"mixed": 0.0, "several": 0.0, "fragment": 0.0}
            found = self._derived(base, matches, labels, traits, pattern=part.pattern)
            if found.filled:
                if part.label and several:
                    found.cost -= 1
                if part.is_whole_value and found.fill >= 0.9 * base.fill and not several:
                    base.traits["padded"] = 1.0
                yield found

    def _trimmed(self, base: Field, elements: list[Element]) -> Iterator[Field]:
        """The text without a struck price, or without a link or badge that ends it in each record."""
        if any(element.select_one(STRUCK) is not None for element in elements):
            base.traits["padded"] = 1.0
            yield self._derived(base, None, dict(base.labels), {"composite": 0.0, "padded": 0.0}, without=STRUCK)
        lasts = [
            last
            for element in elements
            for last in element.select("a, button")[-1:]
            if last.text.strip() in self.captions
        ]
        if base.length > 50 and 2 * len(lasts) > len(elements):
            tail = commonest([last.text.strip() for last in lasts])[0]
            yield self._derived(
                base, None, dict(base.labels), {"bare": 1.0}, pattern=rf"^(.*?)\s*(?:{re.escape(tail)})?$"
            )

    def _attributes(self, trial: Trial, base: Field, matches: Matches, elements: list[Element]) -> Iterator[Field]:
        def read(name: str, labels: Labels, traits: Labels, kind: Kind = "text", **changes: Any) -> Field:
            selector = f"{trial.selector}/@{name}" if is_xpath(trial.selector) else f"{trial.selector}::attr({name})"
            traits = {"composite": 0.0, "fragment": 0.0, "padded": 0.0} | traits
            return self._derived(base, matches, base.labels | labels, traits, kind, selector=selector, **changes)

        sample = spread(elements, 8)
        if any(element.tag == "img" for element in sample):
            yield read("src", {}, {}, "image")
        for name in Counter(name for element in sample for name in element.attrs):
            value = next(filter(None, (element.attr(name) for element in sample)), "")
            if not value or not re.fullmatch(r"[a-z][\w-]*", name):
                continue
            if name == "href" and value.startswith(("mailto:", "tel:")):
                yield read(name, {value.partition(":")[0]: 1.0}, {"attribute": 0.5}, pattern=r"^(?:mailto|tel):([^?]+)")
            elif LINK_ATTRIBUTES.fullmatch(name):
                yield self._link(
                    read(name, {}, {"attribute": float(name != "href")}, "link", link=name != "href"), base
                )
            elif name == "style" and "url(" in value:
                yield read(name, {}, {}, "image", pattern=BACKGROUND, link=True)
            elif name == "class" and re.search(RATING_CLASS, value):
                yield read(name, {"rating": 1.0}, {"mixed": 0.0}, pattern=RATING_CLASS)
            elif name == "content" and value.startswith(("http://", "https://")):
                yield read(name, {}, {"hidden": 0.0}, "image" if "image" in base.meanings else "link", link=True)
            elif name in TEXT_ATTRIBUTES or (
                name.startswith("data-")
                and meanings_of(name[5:])
                and len(value) < 200
                and value[0] not in "{[/"
                and "://" not in value
            ):
                is_data = name.startswith("data-")
                found = read(name, {name[5:]: 0.8} if is_data else {}, {"attribute": 1.0})
                if is_data or name == "alt":
                    found.labels = {
                        label: weight * (1 if label == name[5:] else 0.5) for label, weight in found.labels.items()
                    }
                if found.filled and _completes(found, base):
                    found.traits["attribute"] = 0.0
                    found.locator.fallback = base.locator if found.fill < base.fill else None
                    found = replace(
                        found, values=[full or shown for full, shown in zip(found.values, base.values, strict=True)]
                    )
                    base.traits["cut"] = 1.0
                if found.filled:
                    yield found
                    if name in ("title", "aria-label") and found.length < 60 and found.variety:
                        yield from self._parts(found, matches)

    def _link(self, link: Field, text: Field) -> Field:
        if link.filled:
            words = Counter(
                word for value in text.filled if len(value) < 50 for word in set(re.findall(r"[^\W\d]{3,}", value))
            )
            shared = {
                word: 0.9 * count / len(link.filled)
                for word, count in words.items()
                if 2 * count > len(link.filled) > 1
            }
            link.labels |= shared | ({text.filled[0]: 0.9} if len(text.filled) == 1 else {})
        return link


def _setting(element: Element) -> str:
    return look(element)


def _completes(full: Field, shown: Field) -> bool:
    """Whether an attribute holds in full what the text shows cut short."""
    pairs = [(long, short) for long, short in zip(full.values, shown.values, strict=True) if long and short]
    starts = [long.startswith(short.rstrip(".… ")[:-1]) for long, short in pairs]
    cut = any(short.endswith(("...", "…")) and long != short for long, short in pairs)
    return cut and sum(starts) >= 0.8 * len(pairs)
