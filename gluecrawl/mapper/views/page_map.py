"""The map: a page's lists and the links that may lead to its next page, each with an id."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

from turbohtml import Element

from gluecrawl.extract.config import Config
from gluecrawl.extract.paging import Pager, next_fetch
from gluecrawl.extract.paging.controls import hints, label
from gluecrawl.extract.paging.evidence import ways_forward
from gluecrawl.extract.paging.rules import Counter as CountedPages
from gluecrawl.mapper.candidates import RecordSet
from gluecrawl.mapper.language.words import squeezed
from gluecrawl.mapper.markup import named_steps, tag_step
from gluecrawl.mapper.outline import HEADINGS, Outline
from gluecrawl.mapper.pagination import propose_pagers
from gluecrawl.mapper.propose import propose_listings
from gluecrawl.mapper.views.quoting import line, quoted, quoted_value
from gluecrawl.pages.fetch import Fetch

LISTS_ROOM, OTHERS_ROOM, HEADINGS_ROOM = 2700, 900, 350  # characters
MOST_COMPARED = 50  # records of a list
MOST_MENUS = 3
MOST_AROUND = 4
MOST_WAYS = 4
USUAL_PAGE = 10  # rows, for asking a pager the way before the rows are chosen
FAINTEST_WAY = -3


class WayOn(NamedTuple):
    fetch: Fetch
    label: str
    pagers: list[Pager]  # none where only a person or a model would take it for the next page


class PageMap:
    """Of the first of the pages. The others have the same template, and only help to pick selectors."""

    def __init__(self, outlines: Sequence[Outline]) -> None:
        self.outlines = list(outlines)
        self.outline, self.page = outlines[0], outlines[0].page

    @cached_property
    def lists(self) -> dict[str, Config]:
        """By id, the likeliest first, each as a config with no columns."""
        return {f"r{number}": rows_of(records) for number, records in enumerate(propose_listings(self.outlines), 1)}

    @cached_property
    def ways(self) -> dict[str, WayOn]:
        seen = [way for way in ways_forward(self.page, FAINTEST_WAY) if way.fetch] if self.page.json is None else []
        labels = {way.fetch: " ".join([label(c), *hints(c)[:1]]) for way in seen for c, _ in way.controls[:1]}
        pagers: dict[Fetch, list[Pager]] = {}
        for pager in propose_pagers(self.page, USUAL_PAGE):
            if fetch := next_fetch(pager, self.page, USUAL_PAGE):
                pagers.setdefault(fetch, []).append(pager)
        fetches = list(dict.fromkeys([*pagers, *filter(None, labels)]))[:MOST_WAYS]
        return {
            f"p{n}": WayOn(fetch, labels.get(fetch, ""), pagers.get(fetch, [])) for n, fetch in enumerate(fetches, 1)
        }

    def text(self) -> str:
        lines, shown = self._list_lines(self._distinct(), LISTS_ROOM)
        ways = [line(id, _words_of(way), _destination(way.fetch)) for id, way in self.ways.items()]
        return "\n".join(
            [
                line("Page:", quoted_value(self.page.url, 70), self.page.title and quoted(self.page.title, 70)),
                *filter(None, [self._headings(shown)]),
                "Lists (id, size, selector, first and last record):",
                *(lines or ["none"]),
                *(["Links that may lead to the next page:", *ways] if ways else []),
            ]
        )

    def beside(self, rows: Config) -> str:
        """The lists that are neither parts of these rows nor boxes around them."""
        chosen = set(rows.records(self.page) if rows.data is None else ())
        around = {box for row in chosen for box in row.ancestors}

        def is_apart(record: Any) -> bool:
            return not isinstance(record, Element) or (
                record not in around and chosen.isdisjoint((record, *record.ancestors))
            )

        others = ((id, records) for id, records in self._distinct() if all(map(is_apart, records[:MOST_COMPARED])))
        return "\n".join(self._list_lines(others, OTHERS_ROOM)[0])

    def _list_lines(self, lists: Iterable[tuple[str, list[Any]]], room: int) -> tuple[list[str], set[Element]]:
        """In the page's order, and the rows in them."""
        menus = 0
        placed: list[tuple[int, str]] = []
        members: set[Element] = set()
        for id, records in lists:
            rows, is_html = self.lists[id], self.lists[id].data is None
            texts = [text for text in map(self._text_of, (*records[:3], *records[-3:])) if text]
            is_menu = is_html and 2 * sum(row in self.outline.aside for row in records) > len(records)
            is_hidden = is_html and 2 * sum(row in self.outline.hidden for row in records) > len(records)
            length = 44 if is_menu else 100 if len(placed) < 3 else 56
            heading = rows.section.heading if rows.section else self._heading_over(records[0]) if is_html else ""
            said = line(
                f"{id} ×{len(records)}",
                "JSON" * (not is_html),
                _shortened(rows.row_selector) * (not is_menu),
                heading and f"{'only ' * bool(rows.section)}under {quoted(heading, 36)}",
                "(aside)" * is_menu,
                "(hidden)" * is_hidden,
                quoted(texts[0], length),
                quoted(texts[-1], length // 2 + 10),
            )
            if len(said) <= room and (not is_menu or (menus := menus + 1) <= MOST_MENUS):
                room -= len(said)
                placed.append((self.outline.place.get(records[0], 0) if is_html else len(self.outline.place), said))
                members.update(records if is_html and not rows.section and len(records) > 3 else ())
        return [said for _, said in sorted(placed, key=lambda pair: pair[0])], members

    def _distinct(self) -> Iterator[tuple[str, list[Any]]]:
        """The lists with their records, bar those that show what another does, or are yet more boxes around it."""
        seen: set[tuple[int, str, str]] = set()
        wrapped: Counter[Element] = Counter()  # a likelier list's middle row, and how many lists hold it
        likeliest: set[Any] = set()
        inner = 0
        for id, rows in self.lists.items():
            records = rows.records(self.page)
            texts = [text for text in map(self._text_of, (*records[:3], *records[-3:])) if text]
            if not texts or (key := (len(records), texts[0], texts[-1])) in seen:
                continue
            seen.add(key)
            if rows.section and not likeliest.isdisjoint(records[0].ancestors):
                inner += 1  # parts of one record, under its title
                if inner > MOST_AROUND and len(likeliest) > MOST_AROUND and len(records) < MOST_AROUND:
                    continue
            own = set(records if rows.data is None and not rows.section else ())
            likeliest = likeliest or own
            held = [row for row in wrapped if not own.isdisjoint((row, *row.ancestors))]
            wrapped.update(held or (records[len(records) // 2 :][:1] if own else ()))
            if not held or min(wrapped[row] for row in held) <= MOST_AROUND:
                yield id, records

    def _text_of(self, record: Any) -> str:
        if not isinstance(record, Element):
            return json.dumps(record, ensure_ascii=False)[:2000].replace('"', "")
        picture = record.select_one("img[alt]")
        return self.outline.text(record) or (picture.attr("alt") or "" if picture is not None else "")

    @cached_property
    def _all_headings(self) -> list[Element]:
        return [each for each in self.outline.place if each.tag in HEADINGS | {"caption"} and self.outline.mass[each]]

    def _heading_over(self, row: Element) -> str:
        place = self.outline.place
        above = [heading for heading in self._all_headings if place[heading] < place.get(row, 0)]
        is_near = bool(above) and place[row] - place[above[-1]] < 80
        return self.outline.text(above[-1]) if is_near else ""

    def _headings(self, rows: set[Element]) -> str:
        """Those outside the lists. They show a section that no list covers."""
        outside = (h for h in self._all_headings if h not in self.outline.aside and rows.isdisjoint((h, *h.ancestors)))
        said = ""
        for text in dict.fromkeys(map(self.outline.text, islice(outside, 40))):
            said += f" {quoted(text, 32)}" * (len(said) < HEADINGS_ROOM)
        return said and f"Other headings:{said}"

    def find(self, text: str) -> str:
        """The boxes around each place where the text stands, and how many like each the page has."""
        key, outline = squeezed(text), self.outline
        holders = [e for e, mass in outline.mass.items() if 0 < mass < 50 * len(key) + 300 and key in squeezed(e.text)]
        innermost = [e for e in holders if not set(outline.kids[e]).intersection(holders)]
        lines = []
        for element in innermost[:3]:
            boxes = [box for box in (element, *element.ancestors) if box in outline.mass][:9]
            lines.append(" > ".join(map(self._counted, reversed(boxes))) + f" {quoted(outline.text(element))}")
            following = next((e for e in element.next_siblings if isinstance(e, Element) and outline.mass.get(e)), None)
            lines += [f"  then {self._counted(following)} {quoted(outline.text(following))}"] if following else []
        return "\n".join(lines)

    def _counted(self, element: Element) -> str:
        css = next(iter(named_steps(element, ids=True)), tag_step(element.tag)).css
        alike = sum(kid.matches(css) for kid in self.outline.kids.get(element.parent, ()))
        return css[:50] + f" ×{alike}" * (alike > 1)


def rows_of(records: RecordSet) -> Config:
    return Config(row_selector=records.selector, section=records.section, data=records.data, columns=[])


def _shortened(selector: str) -> str:
    """A selector is made of the page's names, which cannot hold a line break or start a sentence of their own."""
    plain = " ".join(selector.replace("<", "").split())
    return plain if len(plain) <= 64 else f"{plain[:20]}…{plain[-43:]}"


def _words_of(way: WayOn) -> str:
    is_guess = any(isinstance(pager, CountedPages) for pager in way.pagers)
    return "(a guess, as scripts work the pager; it will be tried)" if is_guess else way.label and quoted(way.label, 24)


def _destination(fetch: Fetch) -> str:
    return quoted_value(fetch.url, 80) if fetch.method == "GET" else "(sends a form)"
