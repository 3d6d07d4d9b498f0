"""What a skeleton says of each node of the merged records, and which nodes matter most when not all fit."""

import re
from collections.abc import Sequence
from functools import cached_property

from turbohtml import Element, Text

from gluecrawl.mapper.fields.traits import STRUCK
from gluecrawl.mapper.language.meanings import meanings_of
from gluecrawl.mapper.language.words import squeezed, stems
from gluecrawl.mapper.outline import Outline
from gluecrawl.mapper.views.quoting import line, quoted, quoted_value, share, unlike
from gluecrawl.mapper.views.tree import TEXT, Node, merge
from gluecrawl.pages.images import image_address

SHORT = 40  # a box with no more text than this may be one value, such as a price in pieces
PROSE = 250
LONGEST = 50_000
MOST_ATTRIBUTES = 4
TELLING = re.compile(r"href|src|alt|title|datetime|content|aria-label|value|data-[\w-]{1,24}")
# Secrets of the session, and what only the page's own scripts have a use for.
NOISE = re.compile(
    r"(?i)token|nonce|csrf|verif|^data-.*(?:src|lazy|track|analytic|test)|^data-(?:v-|qa|cy|react|g[at])"
)
RATED = re.compile(r"(?i)star|rating")


class Echo:
    """Whether a text or a name in the markup speaks of a wanted column."""

    def __init__(self, columns: Sequence[str]) -> None:
        names = [name.replace("_", " ") for name in columns]
        self.words = {stem for name in names for stem in stems(name)}
        self.concepts = {key for name in names for key in meanings_of(name)}

    def __call__(self, *texts: str) -> bool:
        return any(self.words.intersection(stems(t)) or self.concepts.intersection(meanings_of(t)) for t in texts)


class Lines:
    def __init__(self, records: list[tuple[Outline, Element]], echo: Echo, is_page: bool) -> None:
        self.outlines = [outline for outline, _ in records]
        self.echo = echo
        self.is_page = is_page
        self.nodes = list(merge(records).walk()) if records else []
        self.lengths = {node: self._length(node) for node in self.nodes}
        self.texts = {node: self._texts(node) for node in self.nodes}
        self.said: dict[Node, str] = {}
        self._shows_text: set[Node] = set()
        for node in self.nodes:
            if words := [*self._text_words(node), *self._attribute_words(node)]:
                self.said[node] = line(*self._marks(node), *words)
            elif (node.role.header or node.role.label) and not node.kids:
                self.said[node] = "(empty)"

    def _length(self, node: Node) -> int:
        parts = node.parts.items()
        return max(len(p.data.strip()) if isinstance(p, Text) else self.outlines[n].mass[p] for n, p in parts)

    def _texts(self, node: Node) -> list[str]:
        parts = node.parts.items() if self.lengths[node] < LONGEST else ()
        texts = (part.data.strip() if isinstance(part, Text) else self.outlines[n].text(part) for n, part in parts)
        return [text for text in texts if text]

    def _marks(self, node: Node) -> list[str]:
        number, first = next(iter(node.parts.items()))
        holder = first if isinstance(first, Element) else first.parent
        is_struck = isinstance(holder, Element) and holder.closest(STRUCK) is not None
        filled = len(self.texts[node]) if node in self._shows_text else len(node.parts)
        is_hidden = holder in self.outlines[number].hidden
        return [share(filled, len(self.outlines)), "(struck)" * is_struck, "(hidden)" * is_hidden]

    def _text_words(self, node: Node) -> list[str]:
        texts, length = self.texts[node], self.lengths[node]
        holders = [kid for kid in node.kids if self.lengths[kid]]
        is_whole = len(holders) > 1 and length <= SHORT
        if not texts or not (_has_own_text(node) or is_whole or self._is_body(node)):
            return []
        distinct = list(dict.fromkeys(texts))
        is_mark = len(distinct) == 1 and not squeezed(distinct[0])  # a separator, a currency sign
        above = node.parent if node.parent in self._shows_text else None
        if is_mark or (above and list(map(squeezed, self.texts[above])) == list(map(squeezed, texts))):
            return []
        self._shows_text.add(node)
        most = 3 if length <= 24 else 2 if length < PROSE or len(self.outlines) > 3 else 1
        samples = [quoted(text, 72 if len(holders) > 1 else 48) for text in unlike(distinct, most)]
        return [*samples, "(always)" * (len(distinct) == 1 < len(texts)), f"({length} chars)" * (length > PROSE)]

    def _is_body(self, node: Node) -> bool:
        """The box of a text in paragraphs."""
        paragraphs = sum(kid.role.like.xpath.partition("[")[0] == "p" for kid in node.kids)
        return self.lengths[node] > PROSE and paragraphs > 1 and node.parent is not None

    def _attribute_words(self, node: Node) -> list[str]:
        elements = [part for part in node.parts.values() if isinstance(part, Element)]
        if not elements:
            return []
        first, texts, said = elements[0], set(map(squeezed, self.texts[node])), []
        names = ["src"] * (first.tag == "img") + [name for element in elements[:8] for name in element.attrs]
        for name in dict.fromkeys(names):
            is_rating = name in ("class", "style") and not texts and RATED.search(first.attr("class") or "")
            is_picture = name == "style" and "url(" in (first.attr("style") or "")
            if not (is_rating or is_picture or TELLING.fullmatch(name)) or NOISE.search(name):
                continue
            values = (image_address(e) if name == "src" and e.tag == "img" else e.attr(name) for e in elements)
            distinct = list(dict.fromkeys(value for value in values if value and value.strip("# ")))
            if all(squeezed(value) in texts for value in distinct):
                continue
            is_constant = len(distinct) == 1 < len(elements) == len(self.outlines)
            is_bulky = name.startswith("data-") and (len(distinct[0]) > 60 or self.is_page)
            if not (is_constant or is_bulky) or self.echo(name):
                shown = unlike(distinct, 1 if len(distinct[0]) > 20 and not is_rating else 2)
                said.append(line(f"@{name}", *(quoted_value(value, 40) for value in shown)))
        return said[:MOST_ATTRIBUTES]

    @cached_property
    def ranked(self) -> list[Node]:
        """The nodes with something to say, those most likely to be wanted first."""
        title, merit, echo = self._title_place(), {}, 0.0
        for place, node in enumerate(self.said):
            texts, path = self.texts[node], node.path
            is_short = bool(texts) and len(texts[0]) < 60
            echoes = self.echo(*(box.role.shown for box in path[-3:]), *texts[:is_short])
            echo = 3.0 if echoes else echo / 2  # a label's value follows it
            points = echo + 2 * len(node.parts) / len(self.outlines) + bool(texts)
            points += 0.5 * any(box.role.label for box in path) - 1.5 * (len(set(texts)) == 1 < len(texts))
            points -= 2 * any(box.role.position > 3 and box.role.like.css not in ("td", "div") for box in path[-4:])
            points -= 2 * any(self.lengths[box] > PROSE and box in self._shows_text for box in path[-3:-1])
            if self.is_page:
                number, part = next(iter(node.parts.items()))
                distance = place - title if place >= title else 3 * (title - place)
                points += 4 / (1 + distance / 20) + 0.7 * (is_short and any(map(str.isdigit, texts[0])))
                points += 3 * self._is_body(node) - 2.5 * (part.parent in self.outlines[number].aside)
            merit[node] = points
        return sorted(merit, key=lambda node: -merit[node])

    def _title_place(self) -> int:
        """The line of the page's own heading. What the page is about stands near it."""
        if not (self.is_page and self.said):
            return 0
        title = squeezed(self.outlines[0].page.title or "")

        def likeness(node: Node) -> tuple[bool, bool, int]:
            text = squeezed(self.texts[node][0]) if node in self._shows_text else ""
            is_in_title = len(text) > 3 and text in title
            is_h1 = bool(text) and any(box.role.like.xpath.startswith("h1") for box in node.path[-3:])
            return is_h1 and is_in_title, is_h1 or is_in_title, len(text) * is_in_title

        return list(self.said).index(max(self.said, key=likeness))


def _has_own_text(node: Node) -> bool:
    if node.role.like is TEXT or node.role.shown.startswith("text "):
        return True
    parts = (part for part in node.parts.values() if isinstance(part, Element))
    return any(isinstance(kid, Text) and kid.data.strip() for part in parts for kid in part.children)
