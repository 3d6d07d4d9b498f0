"""Lays records over each other, so that the parts that play one role in each become one node of a tree."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice, pairwise

from turbohtml import Element, Text

from gluecrawl.extract.tables import header_key
from gluecrawl.mapper.language.meanings import is_term
from gluecrawl.mapper.markup import Step, literal, named_steps, tag_step
from gluecrawl.mapper.outline import Outline
from gluecrawl.mapper.views.quoting import quoted

Part = Element | Text
DEEPEST = 60
MOST_ALIKE = 60  # siblings that only their position tells apart
LONGEST_LABEL = 40
MOST_LABELLED_PIECES = 12  # a larger box only happens to start with a label
TEXT = Step("", "text()[normalize-space()]", 2.0)
BY_POSITION, BY_LABEL = 3.0, 0.5  # costs, as in Step


@dataclass(frozen=True)
class Role:
    """How a part is found among its siblings. A step with no CSS can be written only in XPath."""

    shown: str
    step: Step
    like: Step = field(compare=False)  # finds the siblings of its kind too
    position: int = 0
    label: str | None = None
    header: str | None = None


@dataclass(eq=False)
class Node:
    role: Role
    parent: "Node | None" = None
    parts: dict[int, Part] = field(default_factory=dict)  # by the number of the record
    kids: list["Node"] = field(default_factory=list)

    @property
    def path(self) -> list["Node"]:
        """From below the record down to this node."""
        return [*self.parent.path, self] if self.parent else []

    def walk(self) -> Iterator["Node"]:
        yield self
        for kid in self.kids:
            yield from kid.walk()


def merge(records: list[tuple[Outline, Element]]) -> Node:
    here = Step(":scope", ".", 0.0)
    root = Node(Role("(the record)", here, here), parts={number: row for number, (_, row) in enumerate(records)})
    _grow(root, [outline for outline, _ in records], 0)
    return root


def _grow(node: Node, outlines: list[Outline], depth: int) -> None:
    parents = {number: part for number, part in node.parts.items() if isinstance(part, Element)}
    families = {number: _parts_of(outlines[number], parent) for number, parent in parents.items()}
    roles = _roles(families, outlines)
    if node.parent is None:
        for number, row in parents.items():
            if cells := _cells(outlines[number], row):
                roles[number] = cells
    kids: dict[Role, Node] = {}
    for number, pairs in roles.items():
        at = 0
        for part, role in pairs:
            if role not in kids:  # a part that earlier records lack goes where this record has it
                kids[role] = Node(role, node)
                node.kids.insert(at, kids[role])
            kids[role].parts.setdefault(number, part)
            at = node.kids.index(kids[role]) + 1
    for kid in node.kids if depth < DEEPEST else ():
        _grow(kid, outlines, depth + 1)


def _parts_of(outline: Outline, parent: Element) -> list[Part]:
    """The child elements, and the bare text between them."""
    read = set(outline.kids.get(parent, ()))
    is_mixed = any(outline.mass[kid] or kid.tag == "br" for kid in read)
    return [
        part
        for part in parent.children
        if (isinstance(part, Element) and part in read and part.tag not in ("br", "hr", "input", "source"))
        or (isinstance(part, Text) and is_mixed and _spaced(part.data))
    ]


def _cells(outline: Outline, row: Element) -> list[tuple[Part, Role]]:
    """A table row's cells by their headers, which holds where a span shifts them."""
    table = outline.reader.tables.around(row) if row.tag == "tr" else None
    cells = table.grid.get(row, []) if table else []
    if table is None or not table.headers or len(cells) < len(table.headers) - 1:
        return []
    found: list[tuple[Part, Role]] = []
    for place, cell in enumerate(cells):
        header = table.headers[place] if place < len(table.headers) else ""
        is_findable = bool(header_key(header)) and table.positions[header_key(header)] == place
        step = Step(f":nth-child({place + 1})", f"*[{place + 1}]", BY_LABEL if is_findable else BY_POSITION)
        shown = f"td[{place + 1}] under {quoted(header, 30)}" if header else f"td[{place + 1}]"
        found.append((cell, Role(shown, step, step, header=header if is_findable else None)))
    return found


def _roles(families: dict[int, list[Part]], outlines: list[Outline]) -> dict[int, list[tuple[Part, Role]]]:
    own = {part: _steps(part) for family in families.values() for part in family}
    tallies = [Counter(step for part in family for step in own[part]) for family in families.values()]
    in_records = Counter(step for tally in tallies for step in tally)
    repeats = {step: max(tally[step] for tally in tallies) for step in in_records}
    in_all = Counter(step for steps in own.values() for step in steps)

    def best(part: Part) -> Step:
        *named, bare = own[part]
        # A class that differs from record to record would split one role into many.
        usual = [step for step in named if in_records[step] >= min(2, len(families)) and not _is_bare(step)]
        is_only_box = repeats[bare] == 1 and isinstance(part, Element) and part.select_one("*") is not None
        if shared := [step for step in usual if in_all[step] == in_all[bare] and repeats[bare] == 1]:
            return shared[0]
        if is_only_box or (repeats[bare] == 1 and not usual):
            return bare

        def flaws(step: Step) -> tuple[bool, bool, bool, int]:
            tells_apart = repeats[step] == 1 and 3 * in_records[step] >= len(families)
            return not tells_apart, step.cost > 2, step.cost > 5, -in_records[step]

        return min(usual or named or [bare], key=flaws)

    chosen = {part: best(part) for part in own}
    labels = {
        part: label
        for number, family in families.items()
        for part, label in _labels(outlines[number], family).items()
        if repeats[chosen[part]] > 1
    }
    labels = _trusted(labels, len(families))
    roles: dict[int, list[tuple[Part, Role]]] = {}
    for number, family in families.items():
        seen = Counter[Step]()
        captions = {part for part, after in pairwise(family) if after in labels and labels[after][0] == "after"}
        roles[number] = []
        for part in family:
            seen.update(own[part])
            step = chosen[part]
            like = step if repeats[step] > 1 else max([step, *own[part][:-1]], key=lambda each: repeats[each])
            if part in captions:  # its text stands in the role of its value
                continue
            if part in labels:
                roles[number].append((part, _labelled(step, *labels[part])))
            elif seen[step] <= MOST_ALIKE:
                roles[number].append((part, _placed(step, like, seen[step] if repeats[step] > 1 else 0)))
    return roles


def _steps(part: Part) -> list[Step]:
    """The sturdiest first, and the bare tag last."""
    if isinstance(part, Text):
        return [TEXT]
    bare = tag_step(part.tag)
    named = [step for step in named_steps(part, ids=True) if step.cost < 9][:8]
    if not named and part.attr("class") is None:
        named = [Step(f"{bare.css}:not([class])", f"{bare.xpath}[not(@class)]", bare.cost + 0.5)]
    return [*named, bare]


def _is_bare(step: Step) -> bool:
    return step.css.endswith(":not([class])")


def _placed(step: Step, like: Step, position: int) -> Role:
    shown = "text" if step is TEXT else step.css.removesuffix(":not([class])")[:50]
    if not position:
        return Role(shown, step, like)
    css = f"{step.css}:nth-of-type({position})" if step.css == step.xpath else ""
    return Role(f"{shown}[{position}]", Step(css, f"{step.xpath}[{position}]", step.cost + BY_POSITION), like, position)


def _labelled(step: Step, where: str, label: str) -> Role:
    text, shown = literal(label), _placed(step, step, 0).shown
    if where == "after" and step is TEXT:
        xpath = f"*[normalize-space() = {text}]/following-sibling::node()[normalize-space()][1][self::text()]"
    elif where == "after":
        xpath = f"*[normalize-space() = {text}]/following-sibling::*[1]"
    elif where == "starting":
        xpath = f"{step.xpath}[starts-with(normalize-space(), {text})]"
    else:
        xpath = f"{step.xpath}[.//text()[normalize-space() = {text}]]"
    found = Step("", xpath, BY_LABEL)
    return Role(f"{shown} {where} {quoted(label, 30)}", found, found if where == "after" else step, label=label)


def _labels(outline: Outline, family: list[Part]) -> dict[Part, tuple[str, str]]:
    """For the parts that a label marks: where it stands, and its text. It holds where some parts are absent."""
    found: dict[Part, tuple[str, str]] = {}
    for before, part in zip([None, *family], family, strict=False):
        texts = [part.data] if isinstance(part, Text) else list(islice(filter(str.strip, part.strings), 5))
        if (
            isinstance(before, Element)
            and _is_caption(before)
            and not (isinstance(part, Element) and _is_caption(part))
        ):
            found[part] = "after", _spaced(before.text)
        elif isinstance(part, Element) and outline.pieces[part] > MOST_LABELLED_PIECES:
            continue
        elif start := re.match(r"[^\d:：]{2,30}[:：](?!//)(?=\s*\S)", _spaced(texts[0]) if texts else ""):
            found[part] = "starting", start[0]
        elif isinstance(part, Element) and texts:
            inner = (*outline.kids[part][:1], *part.select(":scope > * > :first-child")[:1])
            captions = [_spaced(each.text) for each in inner if _is_caption(each)]
            words = [_spaced(text) for text in texts[:2] if _could_label(text) and 1 < len(texts) < 5]
            has_figure = any(character.isdigit() for text in texts for character in text)
            marks = [word for word in captions if word in map(_spaced, texts[:1])]
            if marks := marks or [word for word in words if has_figure or is_term(word)]:
                found[part] = "with", marks[0]
    twice = {label for label, count in Counter(found.values()).items() if count > 1}
    return {part: label for part, label in found.items() if label not in twice}


def _trusted(labels: dict[Part, tuple[str, str]], records: int) -> dict[Part, tuple[str, str]]:
    """Labels recur from record to record. What mostly does not is a value that looks like one."""
    counts = Counter(labels.values())
    by_place: dict[str, list[int]] = defaultdict(list)
    for (where, _), count in counts.items():
        by_place[where].append(count)
    sound = {where for where, each in by_place.items() if 2 * sum(each) >= records * len(each) or records < 2}

    def is_label(where: str, text: str) -> bool:
        count = counts[where, text]
        # One title in many starts with a word and a colon.
        is_chance = where == "starting" and count == 1 and records > 3 and not is_term(text)
        return where in sound or 3 * count > max(records, 3) or (text.endswith(":") and not is_chance)

    return {part: label for part, label in labels.items() if is_label(*label)}


def _is_caption(element: Element) -> bool:
    if element.select_one("div, p, li, a[href]:not(th *, dt *)") is not None or not _could_label(element.text):
        return False
    is_marked = element.tag in ("dt", "th", "label") or re.search(r"label(?![\w-])", element.attr("class") or "")
    return bool(is_marked) or element.text.strip().endswith((":", "："))


def _could_label(text: str) -> bool:
    text = text.strip()
    return 1 < len(text) <= LONGEST_LABEL and any(map(str.isalpha, text)) and not re.search(r"^\d|\d{3}|\s\d+$", text)


def _spaced(text: str) -> str:
    """As XPath's normalize-space gives it, which leaves a no-break space alone."""
    return re.sub(r"[ \t\r\n]+", " ", text).strip(" ")
