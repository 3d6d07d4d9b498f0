"""Describes each record set for the trees: at a glance, and again once its fields are chosen."""

from bisect import bisect_left
from collections.abc import Iterable
from functools import cached_property
from itertools import islice
from math import log, prod
from statistics import median
from typing import Any
from urllib.parse import unquote

from turbohtml import Element

from gluecrawl.mapper.candidates import RecordSet
from gluecrawl.mapper.choosing.choice import Choice, Features
from gluecrawl.mapper.goal.goals import Goal
from gluecrawl.mapper.language.meanings import meanings_of
from gluecrawl.mapper.language.shapes import MONEY, compiled
from gluecrawl.mapper.language.words import same_word, squeezed, stems
from gluecrawl.mapper.markup import look, names_of
from gluecrawl.mapper.outline import Outline
from gluecrawl.mapper.tallies import mean, spread

SAMPLE = 5
LONGEST_HEADING = 120
# Each of these is also given as its distance from the best of the page's sets.
COMPARED_AT_A_GLANCE = ("quality", "share", "heading named", "scope met", "columns named", "subject in markup", "known")
# Of the chosen fields, the least and the mean of each is given.
OF_FIELDS = ("points", "lead", "label", "signs", "flaws", "odds", "known", "agreed")
COMPARED_WHEN_CHOSEN = ("glance", "mean chance", "found", "expected", "answer", "yield")


class Glance:
    """What can be told of a record set without looking for its fields, which is slow."""

    def __init__(self, records: RecordSet, outline: Outline, headings: list[Element]) -> None:
        self.records, self.outline = records, outline
        self.rows: list[Any] = records.rows if records.data is None else []
        self.members = frozenset(self.rows)
        self.above = frozenset(above for row in self.rows for above in row.ancestors)
        self.sample = spread(self.rows, SAMPLE)
        self.headings = self._headings(headings)
        self.around = {word for box in self._boxes() for name in names_of(box) for word in stems(name)}
        self.inside = self._labels()

    def _boxes(self) -> list[Element]:
        return [box for box in islice(self.rows[0].ancestors, 5) if isinstance(box, Element)] if self.rows else []

    def _headings(self, headings: list[Element]) -> list[set[str]]:
        """The words over the first, a middle and the last record: a list that spans sections has several."""
        if self.records.section:
            return [set(stems(self.records.heading))]
        outline, found = self.outline, []
        for row in spread(self.rows, 3):
            end = bisect_left(headings, outline.place.get(row, 0), key=outline.place.__getitem__)
            before = (headings[number] for number in range(end - 1, max(-1, end - 300), -1))
            outside = (one for one in before if one not in self.members and self.members.isdisjoint(one.ancestors))
            found.append({word for one in islice(outside, 1) for word in stems(outline.text(one))})
        # A box may open with its name in any element.
        for box in self._boxes()[:3]:
            opening = next(box.stripped_strings, "")
            if opening != next(self.rows[0].stripped_strings, ""):
                own = set(stems(opening[:LONGEST_HEADING]))
                rows = zip(found, spread(self.rows, 3), strict=True)
                return [words | own if box in row.ancestors else words for words, row in rows]
        return found

    def _labels(self) -> set[str]:
        """Names in the records' markup, their short texts, and their table's headers."""
        if not self.rows:
            return {key for row in self.records.samples[0].records[:2] if isinstance(row, dict) for key in row}
        row = self.sample[len(self.sample) // 2]
        table = row.closest("table")
        header = table.select_one("tr") if table is not None else None
        texts = [text for one in (row, header) if one is not None for text in islice(one.stripped_strings, 30)]
        return {name for one in (row, *row.select("*")[:60]) for name in names_of(one)} | {
            text for text in texts if len(text) < 30
        }

    @cached_property
    def texts(self) -> list[str]:
        """Each record's text and addresses, squeezed."""
        if not self.rows:
            return [squeezed(str(row)[:5000]) for row in self.records.samples[0].records]
        return [squeezed(row_text(row, self.members, self.outline)) for row in self.rows]

    def count_holding(self, values: Iterable[str]) -> int:
        """How many records show one of these values, each another. A short one would be found by chance."""
        sought = [text for text in map(_sought, values) if len(text) > 5]
        shown = [found for text in self.texts if (found := {one for one in sought if one in text})]
        return min(len(shown), len(set().union(*shown)))

    def sample_rows_with(self, examples: list[str]) -> None:
        """Fields are tried on a sample of a long list, which must then have the records that the user quoted."""
        sample = self.records.samples[0]
        if "fields" not in vars(self.records) and len(sample.records) < len(self.rows):
            for text in map(_sought, examples):
                holders = [row for row, own in zip(self.rows, self.texts, strict=True) if text in own]
                kept = {*sample.records, *holders[:2]}
                sample.records = [row for row in self.rows if row in kept]

    @cached_property
    def structure(self) -> Features:
        records, outline, rows, sample = self.records, self.outline, self.rows, self.sample
        features = records.traits | {"quality": records.quality, "count": records.count, "in data": not rows}
        if not rows:
            return features
        texts = [row.text[:600] for row in sample]
        return features | {
            "mass": median(outline.mass.get(row, 0) for row in sample),
            "fewest pieces": min(outline.pieces.get(row, 0) for row in rows),
            "aside": mean(row in outline.aside for row in rows),
            "start": outline.place.get(rows[0], 0) / len(outline.place),
            "parents": len({row.parent for row in rows}),
            "looks": len(set(map(look, rows))),
            "of siblings": len(rows) / (sum(len(outline.kids.get(box, ())) for box in {r.parent for r in rows}) or 1),
            "links": median(len(row.select("a[href]")) for row in sample),
            "pictured": mean(row.select_one("img") is not None for row in sample),
            "titled": mean(row.select_one("h2, h3, h4, h5") is not None for row in sample),
            "priced": mean(bool(compiled(MONEY).search(text)) for text in texts),
            f"tag {rows[0].tag}": 1.0,
        }

    def answer_to(self, goal: Goal) -> Features:
        own, inside = set(stems(self.records.selector)), {word for label in self.inside for word in stems(label)}
        meant = {key for label in self.inside for key, firmness in meanings_of(label).items() if firmness > 0.6}
        named = [(ask.concept and ask.concept.key in meant) or _met(ask.words, inside) > 0.5 for ask in goal.asks]
        known = [list(map(_sought, ask.known[:8])) for ask in goal.asks if ask.known]
        texts = self.texts if known else []
        return {
            "scope": len(goal.scope),
            "narrowed": goal.is_narrowed,
            "heading named": mean([_met(words, goal.scope) for words in self.headings]),
            "scope met": mean([_met(goal.scope, words) for words in self.headings]),
            "scope in markup": _met(goal.scope, own | self.around),
            "scope in records": _met(goal.scope, inside),
            "shunned": max(_met(goal.shunned, words) for words in (*self.headings, own | self.around)),
            "subject in markup": _met(goal.subject[-1:], own) + _met(goal.subject[-1:], self.around | inside) / 2,
            "columns named": mean(map(bool, named)),
            "known": mean([any(v in text for v in values for text in texts) for values in known] or [-1]),
            "known first": mean([any(v in text for v in values for text in texts[:1]) for values in known] or [-1]),
        }


def _sought(value: str) -> str:
    text = squeezed(unquote(value))
    return text[-40:] if "/" in value else text[:40]


def row_text(row: Element, members: frozenset[Element], outline: Outline) -> str:
    """With what follows it up to the next record, since a record may have no wrapper."""
    parts = [row]
    for sibling in islice((node for node in row.next_siblings if isinstance(node, Element)), 5):
        if sibling in members or outline.mass.get(sibling, 0) > 2000:
            break
        parts.append(sibling)
    links = [link for part in parts for link in (part.closest("a[href]"), *part.select("a[href]")[:12]) if link]
    addresses = (unquote(outline.page.resolve(link.attr("href") or "") or "") for link in links)
    return " ".join([*(part.text[:5000] for part in parts), *addresses])


def glances_at(sets: list[RecordSet], outline: Outline) -> list[Glance]:
    found = outline.body.select("h1, h2, h3, h4, h5, h6, caption, legend, summary, [role=heading]")
    headings = [heading for heading in found if 0 < outline.mass.get(heading, 0) < LONGEST_HEADING]
    return [Glance(records, outline, headings) for records in sets]


def glance_features(glances: list[Glance], goal: Goal) -> list[Features]:
    described = [glance.structure | glance.answer_to(goal) for glance in glances]
    for rank, (glance, features) in enumerate(zip(glances, described, strict=True)):
        features |= {"rank": rank, "sets": len(glances)}
        for other, theirs in zip(glances, described, strict=True):
            if relation := _relation(glance, other):
                quality = other.records.quality / (glance.records.quality or 0.001)
                features[relation] = max(features.get(relation, 0.0), quality)
                gain = theirs["scope met"] - features["scope met"]
                features[f"{relation} scope"] = max(features.get(f"{relation} scope", -1.0), gain)
    return _compared(described, COMPARED_AT_A_GLANCE)


def _relation(one: Glance, other: Glance) -> str | None:
    if one is other or not one.rows or not other.rows:
        return None
    if one.members < other.members:
        return "wider"
    if one.members > other.members:
        return "narrower"
    middle, theirs = one.rows[len(one.rows) // 2], other.rows[len(other.rows) // 2]
    return "inner" if middle in other.above else "outer" if theirs in one.above else "apart"


def column_features(choice: Choice) -> Features:
    """How well the chosen fields answer what was asked."""
    picks, asked = list(choice.picks.values()), max(len(choice.asks), 4 * choice.open_ended, 1)
    if not picks:
        return {"single": choice.records.single}
    chances, fills = [pick.chance for pick in picks], [pick.field.fill for pick in picks]
    fullness = list(_fullness(choice))
    expected = sum(pick.chance * pick.field.fill for pick in picks) / asked
    seconds = [
        own[0].chance / choice.picks[name].chance
        for name, own in choice.runners_up.items()
        if own and name in choice.picks
    ]
    return {
        "single": choice.records.single,
        "open": choice.open_ended,
        "columns": len(picks),
        "pages": len(choice.records.samples),
        "fields": len(choice.records.fields),
        "found": len(picks) / asked,
        "pinned": mean(bool(ask.known) for ask in choice.asks if ask.name in choice.picks),
        "mean chance": sum(chances) / asked,
        "typical chance": mean(chances),
        "least chance": min(chances),
        "joint chance": prod(chances),
        **{f"least {name}": min(pick.features.get(name, 0.0) for pick in picks) for name in OF_FIELDS},
        **{f"mean {name}": mean(pick.features.get(name, 0.0) for pick in picks) for name in OF_FIELDS},
        "most cost": max(pick.field.cost for pick in picks),
        "closest second": max(seconds, default=0.0),
        "mean fill": mean(fills),
        "least fill": min(fills),
        "best fill": max(fills),
        "thin rows": mean(0 < own < 0.6 * max(fullness) for own in fullness),
        "empty rows": mean(own == 0 for own in fullness),
        "variety": max(pick.field.variety for pick in picks),
        "several": mean(pick.field.trait("several") for pick in picks),
        "shared": mean(pick.field.trait("shared") for pick in picks),
        "mixed": max(pick.field.trait("mixed") for pick in picks),
        "expected": expected,
        "answer": expected * choice.records.quality**0.6,
        "yield": (expected * choice.records.count) ** 0.5,
    }


def choice_features(choices: list[Choice], glances: list[Glance]) -> list[Features]:
    """Adds how each choice compares with the others. Where one list holds another, the rows between them decide."""
    described = [choice.features | column_features(choice) for choice in choices]
    for choice, glance, features in zip(choices, glances, described, strict=True):
        features["examples"] = mean([ask.name in choice.picks for ask in choice.asks if ask.example] or [-1])
        features["examples together"] = _together(choice)
        for other, seen, theirs in zip(choices, glances, described, strict=True):
            if relation := _relation(glance, seen):
                gain = theirs.get("expected", 0.0) / (features.get("expected") or 0.001)
                features[f"{relation} answers"] = max(features.get(f"{relation} answers", 0.0), gain)
            if relation in ("wider", "narrower"):
                wide, narrow = (other, glance) if relation == "wider" else (choice, seen)
                for name, amount in _added(wide, narrow).items():
                    features[f"{relation} {name}"] = max(features.get(f"{relation} {name}", 0.0), amount)
    return [features | {"points": _points(features)} for features in _compared(described, COMPARED_WHEN_CHOSEN)]


def _together(choice: Choice) -> float:
    """The greatest share of the examples that one record has. People tend to quote a single row."""
    quoted = [(squeezed(ask.example)[:30], choice.picks.get(ask.name)) for ask in choice.asks if ask.example]
    found = [[text in squeezed(value or "") for value in pick.field.values] for text, pick in quoted if pick]
    return max(map(sum, zip(*found, strict=True)), default=0) / len(quoted) if quoted else -1.0


def _points(features: Features) -> float:
    """Where the trees start: about 1 for the list that is the best on every count."""
    answer, cells, glance = (log(max(features[f"{name} of best"], 0.02)) for name in ("answer", "yield", "glance"))
    if features["narrowed"]:  # the goal's words for the place outweigh its size
        is_named = features.get("section") and features["heading named"] >= 0.5 and features["scope met of best"] == 1
        return 1 + 0.3 * (answer + glance) + 0.7 * bool(is_named)
    return 1 + 0.6 * answer + 0.4 * cells + 0.3 * glance


def _fullness(choice: Choice) -> Iterable[float]:
    return (mean(map(bool, cells)) for cells in zip(*(p.field.values for p in choice.picks.values()), strict=True))


def _added(wide: Choice, narrow: Glance) -> Features:
    """How full the rows are that only the wider list has, and whether they stand among the others."""
    fullness = dict(zip(wide.records.samples[0].records, _fullness(wide), strict=False))
    added = {row: own for row, own in fullness.items() if row not in narrow.members}
    usual = mean([own for row, own in fullness.items() if row in narrow.members] or [1]) or 1
    homes = {row.parent for row in narrow.rows}
    full = mean(list(added.values()) or [0]) / usual
    return {
        "adds full": full,
        "adds thin": 2 - full,
        "adds siblings": full * mean([row.parent in homes for row in added]),
        "adds share": 1 - narrow.records.count / wide.records.count,
    }


def unlikeness(one: Choice, other: Choice) -> float:
    """From 0, for two choices that give the same cells, to 1."""
    cells = [{(name, v) for name, pick in c.picks.items() for v in pick.field.filled} for c in (one, other)]
    rows = [set(c.records.rows if c.records.data is None else ()) for c in (one, other)]
    return 1 - max(2 * len(a & b) / (len(a) + len(b) or 1) for a, b in (cells, rows))


def _compared(described: list[Features], names: tuple[str, ...]) -> list[Features]:
    for name in names:
        best = max((features.get(name, 0.0) for features in described), default=0.0)
        for features in described:
            features[f"{name} of best"] = features.get(name, 0.0) / best if best > 0 else 1.0
    return described


def _met(words: Iterable[str], others: Iterable[str]) -> float:
    """The share of the words that are among the others."""
    return mean([word in others or any(same_word(word, o) for o in others if o[:3] == word[:3]) for word in words])
