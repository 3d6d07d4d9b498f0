"""The columns that clicks on values could mean. Each reads the very elements that were clicked, or their JSON."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from copy import deepcopy
from itertools import permutations
from typing import Any, NamedTuple

from msgspec.structs import replace
from turbohtml import Element

from gluecrawl.columns import ColumnType
from gluecrawl.errors import MappingError
from gluecrawl.extract.cells import Locator
from gluecrawl.extract.config import Column, Config, Source
from gluecrawl.extract.selectors import element_behind, is_xpath
from gluecrawl.mapper.answers.draft import column_at
from gluecrawl.mapper.answers.forms import ColumnAnswer
from gluecrawl.mapper.answers.rows import whole_page
from gluecrawl.mapper.answers.sturdy import is_brittle, locate
from gluecrawl.mapper.clicks.in_json import fields_behind
from gluecrawl.mapper.clicks.lists import record_of
from gluecrawl.mapper.clicks.places import beside, by_names, from_the_end
from gluecrawl.mapper.clicks.samples import Click, SamplePages
from gluecrawl.mapper.language.meanings import meanings_of
from gluecrawl.mapper.language.vocabulary import concepts
from gluecrawl.mapper.verifying.formats import infer_type
from gluecrawl.mapper.views.lines import NOISE, RATED, TELLING
from gluecrawl.mapper.views.skeleton import Skeleton
from gluecrawl.mapper.views.tree import Node
from gluecrawl.pages.page import Page

MOST_OFFERED = 7
MOST_RECORDS = 300
FARTHEST = 3  # levels of the tree between a click and what it may mean
LABEL = re.compile(r"[^\d:：]{2,40}[:：]\s*(?!//)(?=\S)")
KINDS = {"text": "Text", "link": "Link", "image": "Picture", "href": "Link", "src": "Picture"}
PART, ALL, COUNT = "Part of the text", "All of these", "Number of icons"


class Asked(NamedTuple):
    """The column that the clicks are for."""

    name: str
    type: ColumnType | None = None  # that it has now
    declared: ColumnType | None = None  # that the person chose
    part: str = ""  # of a clicked text, where only that is wanted


class Candidate(NamedTuple):
    locator: Locator
    kind: str
    cost: float  # how unlikely it is to be meant
    several: bool = False

    @property
    def whole(self) -> Locator:
        """Reads all that the column would."""
        return replace(self.locator, join=", ") if self.several else self.locator


class ValueChoice(NamedTuple):
    column: Column
    kind: str
    texts: list[str | None]  # of each sample record
    clicked: str | None  # what it reads where the last click was


def columns_for(clicks: Sequence[Click], config: Config, samples: SamplePages, asked: Asked) -> list[ValueChoice]:
    """The likeliest first, each with other values. The clicks are all on listings, or all on detail pages."""
    source: Source = "detail" if clicks[-1].page in samples.details else "listing"
    pages = samples.details if source == "detail" else samples.listings(config)
    rows = whole_page(pages[0]) if source == "detail" else replace(config, columns=[])
    records = [record for click in clicks if (record := record_of(click, rows)) is not None]
    finder = _Finder(Skeleton(rows, list(map(samples.outline, pages)), [asked.name], records))
    candidates: list[tuple[Candidate, str | None]]
    if rows.data is not None:
        found = fields_behind(clicks[-1], finder.skeleton.proposed)
        candidates = [(Candidate(each.locator, KINDS[each.kind], each.cost), each.clicked) for each in found]
    else:
        candidates = [(each, finder.text_at(each.whole, clicks[-1])) for each in finder.fitting(clicks)]
    if asked.part:
        wholes = [(each, text) for each, last in candidates[:12] for text in (last, *finder.texts(each.locator))]
        holding = {repr(each): (each, text) for each, text in reversed(wholes) if asked.part in (text or "")}
        cuts = (cut for each, text in reversed(holding.values()) for cut in finder.parts(each, text, asked.part))
        candidates = [(cut, asked.part) for cut in cuts]
    wanted_kind = _wanted_kind(asked, clicks[-1].element)
    choices: dict[tuple[str | None, ...], ValueChoice] = {}
    for candidate, clicked in sorted(candidates, key=lambda pair: pair[0].cost + _misfit(pair[0].kind, wanted_kind)):
        texts = finder.texts(candidate.whole)
        if len(choices) < MOST_OFFERED and tuple(texts) not in choices and clicked:
            type = _type(candidate, list(filter(None, texts)), asked, pages[0])
            given = ColumnAnswer(name=asked.name, type=type, detail=source == "detail")
            column = column_at(deepcopy(candidate.locator), candidate.several, given, finder.skeleton, asked.declared)
            choices[tuple(texts)] = ValueChoice(
                column, candidate.kind, finder.texts(candidate._replace(locator=column).whole), clicked
            )
    return list(choices.values())


def _wanted_kind(asked: Asked, element: Element) -> str:
    meanings, type = meanings_of(asked.name.replace("_", " ")), asked.declared or asked.type
    is_picture = element.tag == "img" and not RATED.search(f"{asked.name} {element.attr('class')}")
    if "image" in meanings or (is_picture and "url" not in meanings and (type == "url" or not meanings)):
        return KINDS["image"]
    if "url" in meanings or type == "url":
        return KINDS["link"]
    is_plural = asked.name.endswith("s") and any(concepts()[key].several for key in meanings if key in concepts())
    return ALL if type == "array" or is_plural else KINDS["text"]


def _misfit(kind: str, wanted: str) -> float:
    addresses = KINDS["link"], KINDS["image"]
    return -1 if kind == wanted == ALL else 10 * (kind != wanted and (kind in addresses or wanted in addresses))


def _type(candidate: Candidate, texts: list[str], asked: Asked, page: Page) -> ColumnType:
    if candidate.several:
        return "text" if asked.type == "text" and candidate.kind == ALL else "array"
    if candidate.kind in (KINDS["link"], KINDS["image"]):
        return "url"
    return asked.type or infer_type(texts, page.language)


class _Finder:
    def __init__(self, skeleton: Skeleton) -> None:
        self.skeleton = skeleton
        self.pages = {outline.page: (outline, records[:MOST_RECORDS]) for outline, records in skeleton.records}
        parts = ((part, node) for node in skeleton.lines.nodes for part in node.parts.values())
        self.nodes = {part: node for part, node in parts if isinstance(part, Element)}

    def texts(self, locator: Locator) -> list[str | None]:
        return [text for outline, records in self.pages.values() for text in outline.reader.texts(locator, records)]

    def fitting(self, clicks: Sequence[Click]) -> list[Candidate]:
        """Those that read every click. Where rows differ, one place stands in for another."""
        own = [sorted(self._near(click), key=lambda each: each.cost) for click in clicks]

        def fits(each: Candidate) -> bool:
            found = [self._reach(each.whole, click) for click in clicks]
            return all(reach is not None and reach[0] <= max(each.cost, 0) + 1 for reach in found)

        if len(clicks) == 1:
            return own[0]
        joined = []
        for kind in dict.fromkeys(each.kind for each in own[0]):
            best = [each for found in own[-4:] for each in [each for each in found if each.kind == kind][:1]]
            for parts in permutations({repr(each.locator): each for each in best}.values()):
                joined.append(parts[0]._replace(locator=_chained(parts), cost=max(p.cost for p in parts) + 0.3))
        return list(filter(fits, [*(each for found in own for each in found), *joined])) or own[-1]

    def text_at(self, locator: Locator, click: Click) -> str | None:
        reach = self._reach(locator, click)
        return reach[1] if reach else None

    def parts(self, whole: Candidate, text: str | None, part: str) -> Iterator[Candidate]:
        """Patterns that cut the part out of this text, by the words around it or by its shape."""
        before, found, after = (text or "").partition(part)
        if not found or whole.several or (whole.locator.pattern and text != part):
            return
        if text == part:
            yield whole
            return
        start, end = _loose(before.split()[-1:]) or "^", _loose(after.split()[:1]) or "$"
        shape = rf"({_loose(part.split())})" if re.search(r"\d", part) else "(.+?)"
        patterns = (
            rf"{start}\s*{shape}\s*{end}",
            rf"^{_loose(before.split())}\s*(.+?)\s*{_loose(after.split())}$",
            rf"{start}\s*(.+?)\s*{end}",
            rf"{re.escape(before.strip()[-1:]) or '^'}\s*(.+?)\s*{re.escape(after.strip()[:1]) or '$'}",
        )
        for pattern in patterns:
            if (match := re.search(pattern, text or "")) and match[1] == part:
                locator = replace(whole.locator, pattern=pattern, fallback=None)
                texts = self.texts(locator)
                yield Candidate(locator, PART, whole.cost + texts.count(None) / len(texts))

    def _near(self, click: Click) -> Iterator[Candidate]:
        for each in (*self._of_lines(click), *self._proposed(), *self._of_places(click)):
            if reach := self._reach(each.whole, click):
                is_fixed = each.kind not in (KINDS["text"], PART) and len(set(self.texts(each.locator))) == 1
                yield each._replace(cost=each.cost + reach[0] + 2 * is_fixed)

    def _of_lines(self, click: Click) -> Iterator[Candidate]:
        """From the nodes of the skeleton at, around and within the click."""
        around = [self.nodes[box] for box in click.path if box in self.nodes]
        inner = [self.nodes[part] for part in click.element.select("*")[:12] if part in self.nodes]
        links = [self.nodes[box] for box in click.path if box in self.nodes and box.tag == "a"]
        texts = [kid for node in around[:1] for kid in node.kids if "text()" in kid.role.like.xpath[:6]]
        for node in dict.fromkeys([*around[: FARTHEST + 1], *links, *inner, *texts]):
            with suppress(MappingError):
                yield from self._of_node(node, cost=0.6 * (node in texts))
        yield from self._counts(click)

    def _of_node(self, node: Node, cost: float) -> Iterator[Candidate]:
        number = self.skeleton.numbers[node]
        locator = locate(str(number), self.skeleton)[0]
        yield Candidate(locator, KINDS["text"], cost)
        labels = {match[0] if (match := LABEL.match(text)) else None for text in self.texts(locator) if text}
        if len(labels) == 1 and (label := labels.pop()) and (node.role.label or len(node.parts) > 1):
            yield Candidate(replace(locator, pattern=rf"^{re.escape(label.strip())}\s*(.+)"), PART, cost - 0.3)
        if any(box.role.position or box.role.like != box.role.step for box in node.path[-3:]):
            yield Candidate(locate(f"{number}*", self.skeleton)[0], ALL, cost + 0.9, several=True)
        elements = [part for part in node.parts.values() if isinstance(part, Element)][:8]
        names = ["src"] * any(each.tag == "img" for each in elements) + [name for e in elements for name in e.attrs]
        for name in dict.fromkeys(names):
            is_icon = name in ("class", "style") and not self.skeleton.lines.texts[node]
            if (is_icon or TELLING.fullmatch(name)) and not NOISE.search(name):
                kind = KINDS.get(name, f"Its {name}")
                locator = locate(f"{number}@{name}", self.skeleton)[0]
                yield Candidate(locator, kind, 0 if name in KINDS else 1.4 if is_icon else 1.2)

    def _of_places(self, click: Click) -> Iterator[Candidate]:
        record, path = record_of(click, self.skeleton.rows), click.path
        if record is None:
            found = list(beside(click, self.pages[click.page][1]))
        else:
            down = path[: path.index(record)][::-1]
            found = [*by_names(down), *from_the_end(down)]
        name = {"a": "href", "img": "src"}.get(click.element.tag)
        for locator in found if not self.skeleton.is_page else ():
            selector = locator.selector or ""
            cost = 0.7 + 0.1 * is_brittle(selector)
            yield Candidate(locator, KINDS["text"], cost)
            if name:
                ending = f"/@{name}" if is_xpath(selector) else f"::attr({name})"
                yield Candidate(Locator(selector=selector + ending), KINDS[name], cost)

    def _counts(self, click: Click) -> Iterator[Candidate]:
        """In a row of icons, how many are like the first."""
        for box in click.path[:FARTHEST]:
            icons = box.select(":scope > *")
            is_row = len(icons) > 2 and len({icon.tag for icon in icons}) == 1 and not re.search(r"\w", box.text)
            name = "src" if is_row and icons[0].tag == "img" else "class"
            if is_row and box in self.nodes and re.fullmatch(r"[\w ./:-]*", mark := icons[0].attr(name) or ""):
                locator = locate(str(self.skeleton.numbers[self.nodes[box]]), self.skeleton)[0]
                tail = f'/*[@{name}="{mark}"]' if is_xpath(locator.selector or "") else f' > [{name}="{mark}"]'
                counted = Locator(selector=f"{locator.selector}{tail}", header=locator.header, counted=True)
                looks = {icon.attr(name) for row in self.nodes[box].parts.values() for icon in _children(row)}
                yield Candidate(counted, COUNT, 0.5 if len(looks) <= 2 else 5)  # a third look may be half a star

    def _proposed(self) -> Iterator[Candidate]:
        for found in self.skeleton.proposed.fields:
            is_part = found.kind == "text" and bool(found.locator.pattern or found.locator.without)
            cost = (
                0.2 + 0.4 * is_part + 0.9 * (found.kind == "text" and found.trait("attribute") > 0) + found.cost / 100
            )
            yield Candidate(found.locator, PART if is_part else KINDS[found.kind], cost)

    def _reach(self, locator: Locator, click: Click) -> tuple[float, str] | None:
        """How far what the locator reads is from the click, and its text, in the record where it is nearest."""
        outline, records = self.pages[click.page]
        own = record_of(click, self.skeleton.rows)
        records = records if own is None else [own]
        reaches = []
        each: Locator | None = locator
        while each is not None and records:
            matches = outline.reader.matches(each, records)
            texts = outline.reader.texts_of(each, records, matches)
            for row, text in zip(matches, texts, strict=True):
                distances = [d for match in row[:30] if (d := _distance(click, match, each)) is not None]
                # Of several matches only the first is read, which need not be the one that was clicked.
                if text and distances and (each.counted or each.join or _distance(click, row[0], each) is not None):
                    reaches.append((min(distances), text))
            records, each = [r for r, text in zip(records, texts, strict=True) if not text], each.fallback
        return min(reaches, default=None)


def _children(part: Any) -> list[Element]:
    return part.select(":scope > *") if isinstance(part, Element) else []


def _distance(click: Click, match: Any, locator: Locator) -> float | None:
    element, clicked, path = element_behind(match), click.element, click.path
    if element is None:
        return None
    if element == clicked or (locator.counted and element.parent in path[:FARTHEST]):
        return 0
    is_text = not re.search(r"::attr\(|/@", locator.selector or "")
    is_same_text = element.text.split() == clicked.text.split()
    if element in path[: FARTHEST + 1] or (element in path and element.tag == "a"):
        if is_text and (isinstance(match, str) or not clicked.text.strip()):
            return None if isinstance(match, str) or path.index(element) > 1 else 4  # a neighbour's text
        is_stress = clicked.tag in ("b", "strong", "em", "mark") and element.matches("a, h1, h2, h3, h4")
        return -0.1 if is_stress else path.index(element) * (0.1 if is_same_text or not is_text else 1)
    if clicked in list(element.ancestors)[:FARTHEST]:
        return 0.1 if is_same_text or not is_text else 1.5
    return None


def _chained(candidates: Sequence[Candidate]) -> Locator:
    first, *rest = candidates
    return replace(first.locator, fallback=_chained(rest) if rest else None)


def _loose(words: list[str]) -> str:
    """A pattern for these words, with any numbers in the place of theirs."""
    pieces = (re.split(r"\d(?:[\d.,]*\d)?", word) for word in words)
    return r"\s*".join(r"\d(?:[\d.,]*\d)?".join(map(re.escape, each)) for each in pieces)
