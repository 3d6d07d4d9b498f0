"""One pass over a page: how much text each element holds, and which parts are not its main content."""

import re
from collections import Counter
from functools import cached_property, lru_cache
from itertools import chain
from typing import Any

from turbohtml import Element, Text

from gluecrawl.extract.cells import Reader
from gluecrawl.extract.tables import refuse_wide_table
from gluecrawl.mapper.language.vocabulary import word_list
from gluecrawl.mapper.language.words import squeezed, stems
from gluecrawl.pages.page import Page
from gluecrawl.pages.text import inline_text

UNREAD = frozenset({"script", "style", "template", "svg", "select", "textarea", "iframe", "head", "datalist"})
HIDDEN = (
    '[hidden], [style*="display:none"], [style*="display: none"], dialog:not([open]), .sr-only, '
    ".visually-hidden, .screen-reader-text, [class$=invisible]"
)
ASIDE = (
    "nav, aside, footer, [role=navigation], [role=menu], [role=complementary], [role=contentinfo], "
    "[role=banner], [role=dialog], body > header"
)
FIRST_KIDS, LAST_KIDS = 1000, 200  # of a longer run of children, only these are looked at
LONGEST_NOTICE = 400  # a <noscript> with more text than this holds content, and not a plea for scripts
HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})


class TextCache(dict[Element, str]):
    def __missing__(self, element: Element) -> str:
        text = self[element] = inline_text(element)
        return text


class Kids(dict[Any, list[Element]]):
    def __missing__(self, _: Any) -> list[Element]:
        return []  # of what was not looked at


class Outline:
    def __init__(self, page: Page, wants_related: bool = False) -> None:
        self.page = page
        self.wants_related = wants_related
        self.text = TextCache().__getitem__
        self.reader = Reader(page, self.text)
        self.kids = Kids()  # in document order
        self.mass: Counter[Any] = Counter()  # characters of text
        self.pieces: Counter[Any] = Counter()  # text nodes and images
        self.place: Counter[Any] = Counter()
        self.is_sampled = False  # the middle of a very long list was left out
        self.body = page.document.select_one("body") or Element("body")
        refuse_wide_table(self.body)
        self._measure()

    def _measure(self) -> None:
        waiting = [self.body]
        while waiting:
            element = waiting.pop()
            kids, mass, pieces = [], 0, int(element.tag == "img")
            for node in element.children if len(element) < 3 * FIRST_KIDS else self._sampled(element):
                if type(node) is Text:
                    size = len(node.data.strip())
                    mass, pieces = mass + size, pieces + (size > 0)
                elif (
                    type(node) is Element
                    and (tag := node.tag) not in UNREAD
                    and (tag != "noscript" or stands_in(node, self.page))
                ):
                    kids.append(node)
            self.place[element] = len(self.kids)
            self.kids[element], self.mass[element], self.pieces[element] = kids, mass, pieces
            waiting.extend(reversed(kids))
        for element, kids in reversed(self.kids.items()):
            for kid in kids:
                self.mass[element] += self.mass[kid]
                self.pieces[element] += self.pieces[kid]

    def _sampled(self, parent: Element) -> list[Any]:
        self.is_sampled = True
        nodes = parent.children
        return [*nodes[: 2 * FIRST_KIDS], *nodes[-2 * LAST_KIDS :]]  # a line break may stand between each two

    @cached_property
    def adds_tbody(self) -> bool:
        """Whether the parser gave some table a <tbody> that the source lacks."""
        return any(body.source_line is None for body in self.body.select("tbody"))

    @cached_property
    def page_heading(self) -> Element:
        """The heading that the page's title repeats, or else the likeliest start of its content."""
        title, headings = squeezed(self.page.title or ""), self.select("h1") + self.select("h2")[:20]
        echoed = (h for h in headings if len(text := squeezed(self.text(h))) > 0.25 * len(title) and text[:30] in title)
        return next(chain(echoed, self.select("h1:not(header > *), main")[:1]), self.body)

    @cached_property
    def hidden(self) -> set[Element]:
        return self._with_descendants(set(self.body.select(HIDDEN)))

    @cached_property
    def aside(self) -> set[Element]:
        """Menus, footers, filters and boxes of related things. Where those boxes are wanted, all else."""
        if self.wants_related and (boxes := {element for element in self.kids if self._is_related(element)}):
            holders = {above for box in boxes for above in box.ancestors}
            return self.kids.keys() - holders - self._with_descendants(boxes)
        whole = self.mass[self.body]
        marked = set(self.body.select(ASIDE))
        for element, kids in self.kids.items():
            if (
                len(kids)
                and self.mass[element] < 0.6 * whole
                and (self._named_aside(element) or self._headed_aside(kids))
            ):
                marked.add(element)
        return self._with_descendants({element for element in marked if element.select_one("main") is None})

    @cached_property
    def main_content(self) -> int:
        """The content outside menus and the like."""
        outer = [element for element in self.aside if element.parent not in self.aside]
        whole = self.content(self.body)
        return max(whole // 4, whole - sum(map(self.content, outer)), 1)

    def select(self, css: str) -> list[Element]:
        """Those of the matches that were looked at."""
        return [element for element in self.page.document.select(css) if element in self.kids]

    def core(self, element: Element) -> Element:
        """The innermost element that holds all that this one shows."""
        pieces = self.pieces[element]
        inner = next((kid for kid in self.kids[element] if self.pieces[kid] == pieces), None)
        return element if inner is None else self.core(inner)

    def content(self, element: Element) -> int:
        """Characters of text, with each text node or image counted as five more."""
        return self.mass[element] + 5 * self.pieces[element]

    def _is_related(self, element: Element) -> bool:
        words = _name_words(f"{element.attr('class') or ''} {element.attr('id') or ''}")
        is_named = not words.isdisjoint(word_list("related"))
        return self.pieces[element] > 3 and (is_named or self._headed_aside(self.kids[element]))

    def _named_aside(self, element: Element) -> bool:
        words = _name_words(f"{element.attr('class') or ''} {element.attr('id') or ''}")
        if words.isdisjoint(word_list("controls")):
            return not words.isdisjoint(word_list("aside"))
        # A restaurant's "menu" and a "filter-results" box are content. Real ones are mostly links or choices.
        controls = sum(self.mass[control] for control in element.select("a, label, button"))
        return controls > 0.6 * self.mass[element] or not words.isdisjoint(word_list("aside"))

    def _headed_aside(self, kids: list[Element]) -> bool:
        return len(kids) > 1 and kids[0].tag in HEADINGS and self.mass[kids[0]] < 50 and self.is_aside_heading(kids[0])

    def is_aside_heading(self, heading: Element) -> bool:
        return heading.select_one("a") is None and not word_list("related").isdisjoint(stems(self.text(heading)))

    def _with_descendants(self, marked: set[Element]) -> set[Element]:
        for element, kids in self.kids.items():
            if element in marked:
                marked.update(kids)
        return marked

    @cached_property
    def topic(self) -> frozenset[str]:
        """The stems that say what the page is about."""
        headings = [self.text(heading) for heading in self.page.document.select("title, h1")[:4]]
        return frozenset(
            stems(" ".join([self.page.url, *headings, *(e.text for e in self.page.document.select("title")[:1])]))
        )


@lru_cache(maxsize=8192)
def _name_words(names: str) -> frozenset[str]:
    # "has-sidebar" and "tag-menu" describe the main content.
    plain = [name for name in names.split() if not re.search(r"(?:^|[-_])(?:has|with|no|tag|category)[-_]|[:\[]", name)]
    return frozenset(stems(" ".join(plain)))


def stands_in(noscript: Element, page: Page) -> bool:
    return not page.rendered and sum(map(len, noscript.text.split())) > LONGEST_NOTICE
