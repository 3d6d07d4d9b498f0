"""Describes, for the trees, each field that may be a wanted column. Lists and single records are described alike."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import pairwise
from statistics import pstdev

from gluecrawl.mapper.candidates import Field, RecordSet
from gluecrawl.mapper.choosing.choice import Context, Features
from gluecrawl.mapper.choosing.evidence import ACCEPTED, TRAITS, WRONG_KIND, Weighed, flaws, weigh, weigh_all
from gluecrawl.mapper.choosing.examples import fitting
from gluecrawl.mapper.choosing.overlap import overlap
from gluecrawl.mapper.goal.ask import Ask
from gluecrawl.mapper.language.meanings import IN_MARKUP
from gluecrawl.mapper.language.vocabulary import concepts, synonyms, word_list
from gluecrawl.mapper.language.words import digits, same_word, squeezed, stems
from gluecrawl.mapper.records.json_records import JSON_LD
from gluecrawl.mapper.tallies import mean
from gluecrawl.pages.urls import hostname_of

SHORTLIST = {False: 12, True: 30}  # fields for each column, by whether a whole page is the record
WEIGHED = {*TRAITS, "place"}  # these traits are no signs: they would count twice
SEPARATORS = ":|,;/·•–—-"


@dataclass
class Option:
    """A field as a candidate for one column."""

    ask: Ask
    field: Field
    features: Features
    keys: list[str]  # the column's words and concept
    signs: list[str]  # the field's words, shapes and traits


def options_for(asks: list[Ask], records: RecordSet, context: Context) -> list[Option]:
    """Each column's likeliest fields by the evidence of evidence.py, or those that give its known values."""
    firsts = Counter(map(_first_value, records.fields if records.single else ()))
    look = cache(lambda field: _Look(field, records, firsts))
    overlaps = cache(overlap)
    fits = {ask: fitting(ask, records) for ask in asks}
    ranked = {ask: _ranked(ask, fits[ask], records, context) for ask in asks}
    claims = _claims(ranked)
    claimed: dict[Field, list[tuple[Ask, Weighed]]] = {}
    for ask, own in ranked.items():
        for weighed in own:
            claimed.setdefault(weighed.field, []).append((ask, weighed))
    options = []
    for ask, own in ranked.items():
        others = [claim for other, claim in claims.items() if other is not ask]
        # In a wide table, comparing each cell with every other column's would take time by the square.
        near = others if len(others) < 12 else []
        plain = (one.field for one in own if "longest" in one.field.traits)
        spare = {look(field).gist for field in plain if not any(overlaps(field, claim.field) for claim in near)}
        # People tend to name columns in the order that the page has them.
        place = asks.index(ask)
        before, after = (
            next((claims[other].field for other in side if other in claims and other.kinds[0] == "text"), None)
            for side in (asks[:place][::-1], asks[place + 1 :])
        )
        for rank, weighed in enumerate(own):
            field, points = weighed.field, weighed.points
            taken = max((claim.points for claim in near if overlaps(field, claim.field)), default=0.0)
            wanted = max((rival.points for other, rival in claimed[field] if other is not ask), default=-1.0)
            features = look(field).features | _match(weighed, context)
            features |= {
                "rank": rank,
                "lead": points - (own[rank == 0].points if len(own) > 1 else 0.0),
                "best points": own[0].points,
                "fuller": field.fill - own[0].field.fill,
                "longer": field.length / (own[0].field.length or 1),
                "as the best": rank == 0 or overlaps(field, own[0].field),
                "claimed": ask in claims and claims[ask].field is field,
                "over claim": points - (claims[ask].points if ask in claims else 0.0),
                "taken": taken,
                "spare texts": len(spare),
                "over others": points - wanted,
                "from other columns": min((look(field).distance(claim.field) for claim in near), default=999),
                "after previous": look(field).offset(before),
                "after next": look(field).offset(after),
                "holds rival": sum(look(field).holds(one.field) for one in own[:5]),
                "in rival": sum(look(one.field).holds(field) for one in own[:5]),
                "same as rivals": sum(look(one.field).gist == look(field).gist for one in own[:8]),
                "known": fits[ask].get(field, 0.0),
                "first column": ask is asks[0],
            }
            options.append(Option(ask, field, features, _keys(weighed.reading), look(field).signs))
    return options


def _ranked(ask: Ask, fits: dict[Field, float], records: RecordSet, context: Context) -> list[Weighed]:
    if not (fits or ask.example):
        return _under_own_header(ask, weigh_all(ask, records, context))[: SHORTLIST[records.single]]
    weighed = (weigh(ask, field, context) for field in fits)
    # The user's value outweighs what the column's name seems to mean.
    likely = (one if one.points > WRONG_KIND / 2 else one._replace(points=flaws(one.field)) for one in weighed)
    return sorted(likely, key=lambda one: -one.points)[: SHORTLIST[records.single]]


def _under_own_header(ask: Ask, weighed: list[Weighed]) -> list[Weighed]:
    """Where a table has a header with the column's very name, no other header's cells are the column."""
    headed = (one.field for one in weighed if one.field.locator.header and one.field.filled)
    own = {field.locator.header for field in headed if stems(field.locator.header or "") == stems(ask.name)}
    return [one for one in weighed if not own or one.field.locator.header in (*own, None)]


def _claims(ranked: dict[Ask, list[Weighed]]) -> dict[Ask, Weighed]:
    """What each column would get if the strongest evidence went first."""
    claims: dict[Ask, Weighed] = {}
    strong = [(ask, one) for ask, own in ranked.items() for one in own if one.points >= ACCEPTED or ask.example]
    for ask, one in sorted(strong, key=lambda pair: -pair[1].points):
        if ask not in claims and not any(overlap(one.field, claim.field) for claim in claims.values()):
            claims[ask] = one
    return claims


def _match(weighed: Weighed, context: Context) -> Features:
    """How the field answers the column's name."""
    ask, field, concept = weighed.reading, weighed.field, weighed.reading.concept
    features: Features = {"points": weighed.points, "for": 0.0, "against": 0.0}
    for name, weight in weighed.evidence:
        if name not in field.traits:
            features[f"by {name}"] = features.get(f"by {name}", 0.0) + weight
        features["for" if weight > 0 else "against"] += weight
    labels = {word for label in field.all_labels for word in stems(label)}
    spelled = [weight * _spelling(ask.name, label) for label, weight in field.all_labels.items()]
    features |= {
        "spelled": max(spelled, default=0.0),
        "label": weighed.named.label,
        "qualifier": weighed.named.qualifier,
        "rival": weighed.named.rival,
        "words in labels": mean([word in labels for word in ask.words]),
        "words in values": mean([word in stems(value[:60]) for word in ask.words for value in field.samples]),
        "words on page": mean([word in context.labels or word in context.words for word in ask.words]),
        "qualifiers": len(ask.qualifiers),
        "no concept": concept is None,
        "english": context.english,
    }
    if concept:
        features |= {
            f"role {concept.role}": 1.0,
            "vague": concept.vague,
            "meant": field.firm_meanings.get(concept.key, 0.0),
            "proven": field.share(concept.proves) if concept.proves else -1.0,
            "fits": field.share(concept.fits) if concept.fits else -1.0,
            "on topic": not concept.about.isdisjoint(context.topic) if concept.about else 0.5,
        }
    return features


@lru_cache(maxsize=16384)
def _spelling(name: str, label: str) -> float:
    """How nearly a label is the column's name, word for word."""
    own, found = (set(stems(text)) - word_list("small") for text in (name, label))
    shared = sum(any(same_word(form, other) for form in synonyms(word) for other in found) for word in own)
    return shared / len(own) * (1 + min(1.0, shared / len(found))) / 2 if shared else 0.0


def _first_value(field: Field) -> str:
    return squeezed((field.values[0] or "")[:80])


def _keys(ask: Ask) -> list[str]:
    return list(dict.fromkeys(["", *stems(ask.name), *([f"={ask.concept.key}"] if ask.concept else ())]))


class _Look:
    """What a field is like, whichever column it is for."""

    def __init__(self, field: Field, records: RecordSet, firsts: Counter[str]) -> None:
        self.field, self.records = field, records
        # How many places give the same value, as a page's text, its metadata and its JSON-LD do.
        self.agreeing = firsts[_first_value(field)] if firsts and field.values[0] else 0
        self.element = next((element for element in field.elements if element is not None), None)
        shapes = Counter(shape for own in field.shapes for shape in own) if field.kind == "text" else {}
        self.shapes = {f"shape {shape}": count / len(field.shapes) for shape, count in shapes.items()}

    @cached_property
    def gist(self) -> str:
        """The same for one value however it is put: "4.5 stars" and "4.5"."""
        first = self.field.filled[0][:80] if self.field.filled else ""
        return (digits(first).rstrip("0") if len(first) < 25 else "") or squeezed(first)

    def holds(self, other: Field) -> bool:
        pair = next(((a, b) for a, b in zip(self.field.values, other.values, strict=True) if a and b), None)
        return pair is not None and len(pair[1]) < len(pair[0]) and pair[1] in pair[0]

    def offset(self, other: Field | None) -> float:
        return self.field.trait("place") - other.trait("place") if other and other.elements and self.element else 999

    def distance(self, other: Field) -> float:
        return abs(self.offset(other))

    @cached_property
    def features(self) -> Features:
        field, locator, fields = self.field, self.field.locator, self.records.fields
        captions = [weight for label, weight in field.labels.items() if not label.startswith(IN_MARKUP)]
        return {
            **field.traits,
            **self.shapes,
            "single": self.records.single,
            "samples": len(field.values),
            "fields": len(fields),
            "fill": field.fill,
            "variety": field.variety,
            "length": field.length,
            "length spread": pstdev(map(float, map(len, field.filled[:8]))) / field.length if field.filled else 0.0,
            "cost": field.cost,
            "flaws": flaws(field),
            "captioned": max(captions, default=0.0),
            "any meaning": max(field.firm_meanings.values(), default=0.0),
            "header": bool(locator.header),
            "pattern": bool(locator.pattern),
            "trimmed": bool(locator.without),
            "plural": bool(field.plural),
            "in data": not field.elements,
            "in meta": self.element is not None and self.element.tag == "meta",
            "lateness": field.trait("place") / (fields[-1].trait("place") or 1),
            "agreeing": self.agreeing,
            "labels": len(field.labels),
            "json-ld": (locator.data or self.records.data) == JSON_LD,
            **self._contents(),
        }

    def _contents(self) -> Features:
        field, page = self.field, self.records.pages[0]
        if not field.filled:
            return {}
        if field.kind != "text":
            return {"steps": field.filled[0].rstrip("/").count("/"), "query": "?" in field.filled[0]}
        first, host = squeezed(field.filled[0][:80]), hostname_of(page.url).split(".")
        numbers = [int(digits(value)[:12] or 0) for value in field.filled[:12]] if field.length < 30 else [0]
        return {
            "person": field.typical(concepts()["person"]),
            "names the site": any(len(name) > 2 and name in first for name in host[:-1] if name != "www"),
            "in page title": len(first) / len(title) if first in (title := squeezed(page.title or "") or " ") else 0.0,
            "in address": len(first) > 3 and first in squeezed(page.url),
            "magnitude": sorted(numbers)[len(numbers) // 2],
            "rising": mean((a < b) - (a > b) for a, b in pairwise(numbers)),
            "ragged": mean(value[0] in SEPARATORS or value[-1] in SEPARATORS for value in field.filled[:8]),
            "words": field.filled[0].count(" "),
            "digit share": len(digits(first)) / (len(first) or 1),
        }

    @cached_property
    def signs(self) -> list[str]:
        return list(dict.fromkeys(self._signs()))

    def _signs(self) -> Iterator[str]:
        field = self.field
        for label, weight in field.all_labels.items():
            yield from (word if weight > 0.75 else f"~{word}" for word in stems(label)[:6] if not word.isdigit())
        yield from (name for name, share in self.shapes.items() if share > 0.5)
        yield from (f"is {name}" for name, amount in field.traits.items() if amount > 0.5 and name not in WEIGHED)
        if self.element is not None:
            yield f"<{self.element.tag}"
            yield f"<<{getattr(self.element.parent, 'tag', '')}"
        if attribute := re.search(r"(?:::attr\(|/@)([\w-]+)\)?$", field.locator.selector or ""):
            yield f"@{attribute[1]}"
        if field.filled and (field.length < 40 or field.kind != "text"):  # a unit, or a step of an address
            first, last = (stems(value[-60:]) for value in (field.filled[0], field.filled[-1]))
            yield from (f'"{word}' for word in first if word in last and not word.isdigit())
        if field.locator.data == JSON_LD:
            yield "json-ld"
        if field.filled and field.kind == "text":
            yield "form " + re.sub(r"(\D)\1+", r"\1", _form(field.filled[0]))[:6]
            yield f"size {int(field.length).bit_length()}"


def _form(value: str) -> str:
    return "".join("9" if c.isdigit() else "A" if c.isupper() else "a" if c.isalpha() else c for c in value[:24])
