"""Runs trial selectors on sample records, and turns those that find something into candidate fields."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import compress, islice
from typing import Any

from msgspec import structs
from turbohtml import Element

from gluecrawl.extract.cells import Locator
from gluecrawl.extract.selectors import element_behind, is_xpath
from gluecrawl.mapper.candidates import Field, RecordSet
from gluecrawl.mapper.fields.attributes import Attribute, completes, is_icon, link_words, propose_attributes
from gluecrawl.mapper.fields.icons import filled_icons
from gluecrawl.mapper.fields.labelled_parts import as_part, splits_at
from gluecrawl.mapper.fields.labels import address_hints, hints_of, labels_of, usual
from gluecrawl.mapper.fields.merging import merge_equal
from gluecrawl.mapper.fields.parts import is_line, propose_parts, templated_parts, title_parts
from gluecrawl.mapper.fields.paths import Trial
from gluecrawl.mapper.fields.traits import STRUCK, traits_of
from gluecrawl.mapper.fields.trimming import trimmings
from gluecrawl.mapper.language.shapes import compiled, shapes_of
from gluecrawl.mapper.markup import children, look, role, styling
from gluecrawl.mapper.outline import Outline
from gluecrawl.mapper.tallies import Labels, commonest, mean, spread, weighted

Matches = list[list[Any]]  # for each sample record, what a selector found
WHOLE_CELL = re.compile(r":scope > :nth-child\(\d+\)")
EVIDENCE_SAMPLES = 5
RARE_COST = 3.5
LONGEST_VALUE = 20_000
MOST_TEXT_NODES = 4
# These say nothing of an attribute.
TRAITS_OF_TEXT = ("composite", "fragment", "padded", "cut", "uneven", "caption", "lines")
FOLDER = re.compile(r"(?:(?:\w+:)?//[^/]+)?/?([^?]*\?\w*|[^/]*/(?=.)|)")


def _place(match: Any) -> Any:
    """Equal texts in different elements are different matches."""
    return match if type(match) is Element else (match, element_behind(match))


def _is_date_tile(element: Element, text: str) -> bool:
    """A day, a month and a year that only their style parts, so that the text runs together: "May112026"."""
    if len(text) > 24 or "date" in shapes_of(text) or len(parts := children(element)) < 2:
        return False
    return "date" in shapes_of(" ".join(part.text.strip() for part in parts))


def _has_blocks(outline: Outline, match: Any) -> bool:
    blocks = match.select("p, div, li, tr, dt, dd") if outline.pieces[match] > 2 else ()
    return len({outline.core(block) for block in blocks if outline.mass[block]}) > 2


class FieldFinder:
    def __init__(self, records: RecordSet, outlines: list[Outline], captions: set[str]) -> None:
        self.records = records
        self.captions = captions
        self.rows = [
            (outline, row) for outline, sample in zip(outlines, records.samples, strict=True) for row in sample.records
        ]
        self._seen: set[tuple[Any, ...]] = set()
        self._evidence: dict[Any, tuple[Labels, Labels, Labels]] = {}

    def find(self, trials: list[Trial]) -> list[Field]:
        return merge_equal(
            [field for trial in sorted(trials, key=lambda trial: trial.cost) for field in self._fields(trial)]
        )

    def _is_new(self, *key: Any) -> bool:
        size = len(self._seen)
        self._seen.add(key)
        return len(self._seen) > size

    def _matches(self, locator: Locator) -> Matches:
        return [found for sample in self.records.samples for found in sample.reader.matches(locator, sample.records)]

    def _texts(self, locator: Locator, matches: Matches) -> list[Any]:
        texts: list[Any] = []
        for sample in self.records.samples:
            texts += sample.reader.texts_of(
                locator, sample.records, matches[len(texts) : len(texts) + len(sample.records)]
            )
        return texts

    def _fields(self, trial: Trial) -> Iterator[Field]:
        locator = Locator(selector=trial.selector, header=trial.header, counterpart=trial.counterpart)
        matches = self._matches(locator)
        places = (tuple(map(_place, row[:30])) for row in matches)
        # One record's quirk, found only by its position.
        is_quirk = not trial.label and trial.cost > RARE_COST and len(matches) > 8 and sum(map(bool, matches)) == 1
        if not any(matches) or is_quirk or not self._is_new(trial.label, *places):
            return
        masses = [[outline.mass.get(m, 1) for m in row] for (outline, _), row in zip(self.rows, matches, strict=True)]
        too_long = any(row and row[0] > LONGEST_VALUE for row in masses)
        first = self._described(
            trial, locator, matches, [None] * len(matches) if too_long else self._texts(locator, matches)
        )
        base = first
        if any(any(row) and not row[0] for row in masses):  # the text is that of the first match that has any
            filled = [list(compress(row, sizes)) for row, sizes in zip(matches, masses, strict=True)]
            base = self._described(trial, locator, filled, first.values)
        elements = [row[0] for row in matches if row and isinstance(row[0], Element)]
        if base.filled or (trial.header and WHOLE_CELL.fullmatch(trial.selector)):
            yield base
        if base.filled:
            yield from self._parts(trial, base, matches)
            if any(len(element) > 1 or children(element) for element in elements):
                yield from self._trimmed(base, elements)
        for attribute in propose_attributes(spread(elements, 8)):
            yield from self._attribute(trial, first, matches, attribute)
        if not is_xpath(trial.selector) and (icons := filled_icons(spread(elements, 12))):
            yield self._rating(first, icons)
        if not is_xpath(trial.selector) and base.filled and elements and _is_date_tile(elements[0], base.filled[0]):
            locator = structs.replace(locator, selector=f"{trial.selector} > *", join=" ")
            traits = base.traits | {"composite": 0.0}
            yield replace(base, locator=locator, values=self.records.read(locator), traits=traits, plural=None)
        mixed_content = spread([element for element in elements if len(element) > 1 and children(element)], 6)
        text_nodes = max((len(element.xpath("text()[normalize-space()]")) for element in mixed_content), default=0)
        for position in range(1, min(text_nodes, MOST_TEXT_NODES) + 1):
            selector = f"{trial.xpath}/text()[normalize-space()][{position}]"
            yield from self._fields(trial._replace(selector=selector, cost=trial.cost + 2))

    def _described(self, trial: Trial, locator: Locator, matches: Matches, values: list[str | None]) -> Field:
        """A field, with the evidence around its first match in each record."""
        first = [(outline, row[0], record) for (outline, record), row in zip(self.rows, matches, strict=True) if row]
        sample = spread(first, EVIDENCE_SAMPLES)
        labels, hints, each = zip(*(self._evidence_at(*place) for place in sample), strict=True)
        elements = [element_behind(row[0]) if row else None for row in matches]
        names = {name: None for own in each for name in own}
        traits = {name: sum([own.get(name, 0.0) for own in each]) / len(each) for name in names}
        traits |= {
            "place": each[0]["place"],
            "composite": (traits.get("composite", 0.0) + max(own.get("composite", 0.0) for own in each)) / 2,
            "mixed": 1 - commonest([look(element) for element in elements if element is not None] or [""])[1],
            "restyled": 1 - commonest([styling(element) for element in elements if element is not None] or [""])[1],
            "caption": mean(f"{value}:" in self.captions for value in values if value),
            "several": mean(len(row) > 1 for row in matches if row),
            "shared": trial.shared,
            "positional": bool(re.search(r"(?:-of-type(?:\(\d+\))?|\[\d+\])$", trial.selector)) and not trial.label,
            "uneven": 1 - commonest([outline.pieces[match] for outline, match, _ in first])[1],
        }
        if traits["positional"]:  # where a record lacks the value, a position finds its neighbour
            roles = [role(element) for element in elements if element is not None]
            traits["mixed"] = max(traits["mixed"], min(1.0, 1.5 * (1 - commonest(roles or [""])[1])))
        field = Field(locator, values, "text", usual(list(labels)), traits, elements, trial.cost, usual(list(hints)))
        if _are_lists(matches):
            field.plural = locator
        if label := trial.label or trial.header:
            is_whole = trial.label or WHOLE_CELL.fullmatch(trial.selector)
            for name in (label, *label.split("/")):
                field.labels[name.strip()] = (1.0 if is_whole else 0.9) * (1.0 if name == label else 0.9)
            traits["mixed"] *= not is_whole
        links = [element.closest("a[href]") for element in spread(elements, 8) if element is not None]
        first_outline = first[0][0]
        if links and all(links) and first_outline.pieces.get(links[0], 0) < 4:
            field.hints = address_hints([link.attr("href") or "" for link in links if link]) | field.hints
        return field

    def _evidence_at(self, outline: Outline, match: Any, record: Element) -> tuple[Labels, Labels, Labels]:
        key = match, element_behind(match), record
        if key not in self._evidence:
            self._evidence[key] = (
                labels_of(outline, match, record, self.captions),
                hints_of(outline, match, record, self.captions),
                traits_of(outline, match, record),
            )
        return self._evidence[key]

    def _parts(self, trial: Trial, base: Field, matches: Matches) -> Iterator[Field]:
        """Parts of a match's text. Among several matches the pattern picks one, so a label finds its value."""
        texts = [
            [
                (match, text)
                for match in row[:30]
                if outline.pieces[match] < 9
                and (text := " ".join(match.split()) if isinstance(match, str) else outline.text(match))
            ]
            for (outline, _), row in zip(self.rows, matches, strict=True)
        ]
        parts = propose_parts(spread([[text for _, text in row] for row in texts if row], 12))
        if trial.selector == "title":
            parts += title_parts(base.filled)
        elif not any(part.is_whole_value for part in parts):
            parts += templated_parts(base.filled)
        # In the text of a box of blocks, a value that has no shape to end by would run on into the next block.
        if any(_has_blocks(outline, row[0][0]) for (outline, _), row in zip(self.rows, texts, strict=True) if row):
            parts = [part for part in parts if not (part.is_open or part.runs_on)]
        if any(outline.pieces[row[0][0]] > 2 for (outline, _), row in zip(self.rows, texts, strict=True) if row):
            parts = [part for part in parts if not part.is_for_plain_text]
        if any(row and getattr(row[0], "tag", "") == "tr" for row in matches):  # the next cell's word is no unit
            parts = [part for part in parts if not (part.label or "").endswith(" count")]
        for part in parts:
            search = compiled(part.pattern).search
            picked = [next(([match] for match, text in row if search(text)), []) for row in texts]
            places = [_place(row[0]) if row else None for row in picked]
            if not any(picked) or not self._is_new(part, *places):
                continue
            locator = structs.replace(base.locator, pattern=part.pattern)
            values = self._texts(locator, matches)
            if values == base.values:
                continue
            has_own_piece = splits_at(next(filter(None, picked))[0], part)
            found = as_part(self._described(trial, locator, picked, values), part, has_own_piece)
            if part.label:  # in a wrapper's text, the last value would run on into the blocks after it
                found.cost += 2 * any(e and e.select_one("p, div, li, tr") is not None for e in found.elements)
            in_same_element = sum(a is b is not None for a, b in zip(found.elements, base.elements, strict=True))
            if part.is_whole_value and in_same_element >= 0.9 * len(base.filled):
                base.traits["padded"] = 3.0 if trial.selector == "title" else 1.0 if part.label else 1.5
            elif found.trait("listed") and not base.trait("linked") and in_same_element >= 0.9 * len(base.filled):
                base.traits["composite"] = max(base.trait("composite"), 0.5 * mean(map(is_line, base.filled)))
            yield found

    def _trimmed(self, base: Field, elements: list[Element]) -> Iterator[Field]:
        for change in trimmings(base, elements, self.captions):
            locator = structs.replace(base.locator, **change)
            traits = base.traits | {"composite": max(0.0, base.trait("composite") - 0.35), "uneven": 0.0}
            values = self.records.read(locator)
            if change.get("without") == STRUCK or sum(map(bool, values)) == len(base.filled):
                yield replace(base, locator=locator, values=values, traits=traits, cost=base.cost + 1)
                base.traits["padded"] = 1.0

    def _rating(self, box: Field, icons: str) -> Field:
        locator = structs.replace(box.locator, selector=f"{box.locator.selector} > {icons}", counted=True)
        labels, traits = weighted(box.labels, 0.8) | {"rating": 1.0}, {"place": box.trait("place") + 0.5, "icon": 1.0}
        return Field(locator, self.records.read(locator), "text", labels, traits, cost=box.cost + 1)

    def _attribute(self, trial: Trial, shown: Field, matches: Matches, attribute: Attribute) -> Iterator[Field]:
        name = attribute.name
        selector = f"{trial.selector}/@{name}" if is_xpath(trial.selector) else f"{trial.selector}::attr({name})"
        link = attribute.kind != "text" and name not in ("href", "src")
        locator = structs.replace(shown.locator, selector=selector, pattern=attribute.pattern, link=link)
        traits = {key: value for key, value in shown.traits.items() if key not in TRAITS_OF_TEXT}
        is_second_best = shown.filled or (name == "content" and not self.records.single)
        traits["attribute"] = attribute.indirection * (1.0 if is_second_best else 0.5)
        if name == "class" or attribute.kind == "image":
            traits["mixed"] = 0.0
        labels = weighted(shown.labels, attribute.shares_labels) | ({attribute.label: 0.9} if attribute.label else {})
        values, cost = self._texts(locator, matches), shown.cost + 1.5
        found = Field(locator, values, attribute.kind, labels, traits, shown.elements, cost, dict(shown.hints))
        found.plural = locator if shown.plural else None
        if attribute.kind == "link":
            found.labels |= link_words(shown)
        elif attribute.kind == "text" and completes(found, shown):
            locator.fallback = shown.locator  # many sites set the attribute only where they cut the text
            found = replace(found, values=self.records.read(locator), labels=dict(shown.labels))
            traits["attribute"], shown.traits["cut"] = 0.0, 1.0
        elif (trial.header or trial.label) and not self.records.single and is_icon(found, shown):
            found.labels |= {trial.header or trial.label or "": 1.0}
            traits |= {
                "icon": 1.0,
                "attribute": 0.2 * bool(attribute.pattern),
                "small": 0.0,
                "hidden": 0.0,
                "mixed": 0.0,
            }
        if found.filled:
            yield found
        for part in templated_parts(found.filled) if name in ("alt", "title", "aria-label") else ():
            within = structs.replace(locator, pattern=part.pattern, fallback=None)
            copy = replace(found, locator=within, values=self._texts(within, matches), plural=None)
            yield as_part(replace(copy, traits={"composite": 0.0, "uneven": 0.0} | traits), part, False)


def _are_lists(matches: Matches) -> bool:
    """Whether the several matches in a record are the items of one list, as tags are."""
    several = [row for row in matches if len(row) > 1]
    if not several or not all(isinstance(match, Element) for row in several for match in row):
        return False
    # What is the same in every record, such as "View profile", is a menu.
    second, share = commonest([row[1].text.strip() if len(row) > 1 else None for row in matches if row])
    is_menu = len(matches) > 2 and share > 0.8 and bool(second)
    return not is_menu and all(len(set(map(_setting, row[:30]))) == 1 for row in spread(several, 6))


def _setting(item: Element) -> tuple[Any, ...]:
    holder = item.parent
    if (
        isinstance(holder, Element)
        and len(children(holder)) == 1
        and holder.text.strip(" \t\r\n,;|") == item.text.strip()
    ):
        holder = holder.parent
    # A caption between two items starts another list: "Director: A | Stars: B, C".
    captions = sum(node.text.rstrip().endswith(":") for node in islice(item.previous_siblings, 60))
    return look(item), FOLDER.findall(item.attr("href") or "")[0], holder, captions
