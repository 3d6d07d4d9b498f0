"""How the first guess is spread around each block. Content comes in runs and shares a container; so does boilerplate.

The trees in model.json read these numbers by position: after a change here, fit the model again.
"""

import re
from collections.abc import Iterator

from msgspec import Struct
from turbohtml import Document

from gluecrawl.pages.content.blocks import Box
from gluecrawl.pages.content.guess import SENTENCE_ENDS
from gluecrawl.pages.content.names import CLUTTER, NameFamily

_KINDS = {"p": 0, "pre": 1, "blockquote": 1, "tr": 2, "td": 2, "dd": 3, "dt": 3, "li": 4, "figcaption": 6, "h1": 9}
_KINDS |= {"h2": 8, "h3": 8, "h4": 7, "h5": 7, "h6": 7}
_OTHER_KIND = 5
_PARTS_OF_PROSE = frozenset({"ul", "ol", "li", "blockquote", "table", "tbody"})
_CHROME, _CREDITS, _BODY, _MAIN = map(int, (NameFamily.CHROME, NameFamily.CREDITS, NameFamily.BODY, NameFamily.MAIN))
_ARTICLE_META = 'meta[property="og:type"][content=article], meta[property="article:published_time"]'
_ARTICLE_TYPE = re.compile(r'Article"|BlogPosting')
_CORE_SHARE = 0.7
_HOPELESS = 0.05


class _Place(Struct, gc=False):
    in_core: bool  # within the smallest box that holds most of the likely content
    group: Box  # the nearest box with several blocks
    section: Box  # the nearest box with a good share of the likely content
    fork: Box  # the nearest box that also holds the heart, the box with the most paragraphs of its own
    branch: Box  # the child of the fork that leads here


def article_signs(document: Document) -> int:
    data = document.select('script[type="application/ld+json"]')
    return min(len(document.select(_ARTICLE_META)), 2) + any(_ARTICLE_TYPE.search(script.text) for script in data)


def gather(boxes: list[Box], chances: list[float], signs: int) -> Iterator[tuple[Box, tuple[float, ...]]]:
    """Each block with its evidence. Blocks with no hope, such as those of a menu, are passed over to save time."""
    blocks = [box for box in boxes if box.text]
    masses = [
        chance * chance * len(block.text) * (0.2 if block.families & CLUTTER else 1)
        for block, chance in zip(blocks, chances, strict=True)
    ]
    alike, held, kin = _share_out(boxes, blocks, masses)
    body, heart = boxes[0], max(held, key=held.__getitem__)
    total = body.good
    steps = _steps_above(heart)
    places = _places(boxes, steps)
    inside = [index for index, block in enumerate(blocks) if places[block].fork is heart]
    page = (signs, total, total / body.size, held[heart] / total, sum(block.tag in ("h2", "h3") for block in blocks))
    near = [0.0, *chances, 0.0]
    seen: set[str] = set()
    before = 0.0
    for index, block in enumerate(blocks):
        text, families = block.text, block.families
        place = places[block]
        in_core, fork = place.in_core, place.fork
        before += masses[index]
        if chances[index] < _HOPELESS and fork is not heart and (families & _CHROME or not in_core):
            continue
        group, section, branch = place.group, place.section, place.branch
        outer = places[group.parent].group
        # fmt: off
        yield block, (
            chances[index], near[index], near[index + 2], before / total,
            len(text), block.own_linked / len(text), text[-1] in SENTENCE_ENDS, text in seen,
            _KINDS.get(block.tag, _OTHER_KIND),
            block.mood, block.mood - section.mood, block.mood - heart.mood,
            families & CLUTTER > 0, families & _CREDITS, families & _BODY, families & _MAIN,
            alike[block.name] / total, kin.get(block.parent.name, 0) / total, block.parent.name == heart.name,
            group.good / total, group.good / group.size, group.linked / group.size, outer.good / outer.size,
            in_core, section.good / total, steps[fork], fork.good / total,
            branch.good / branch.size, branch.good / heart.good, branch.linked / branch.size,
            index - inside[-1], *page,
        )
        # fmt: on
        seen.add(text)


def _share_out(
    boxes: list[Box], blocks: list[Box], masses: list[float]
) -> tuple[dict[str, float], dict[Box, float], dict[str, float]]:
    """Sets `good`, and sums it by each block's name, by the box that holds the block, and by that box's name."""
    body = boxes[0]
    alike: dict[str, float] = {}
    held: dict[Box, float] = {}
    kin: dict[str, float] = {}
    for block, mass in zip(blocks, masses, strict=True):
        block.good = mass
        alike[block.name] = alike.get(block.name, 0) + mass
        holder = block if block.tag in ("div", "td") and len(block.text) > 600 else block.parent
        while holder is not body and (holder.block_count == 1 or holder.tag in _PARTS_OF_PROSE):
            holder = holder.parent
        held[holder] = held.get(holder, 0) + mass
    for holder, mass in held.items():
        kin[holder.name] = kin.get(holder.name, 0) + mass
    for box in boxes[:0:-1]:
        box.parent.good += box.good
    return alike, held, kin


def _steps_above(box: Box) -> dict[Box, int]:
    """The box and its ancestors. A wrapper that adds no text is no step."""
    steps = {box: 0}
    while box.parent is not box:
        steps[box.parent] = steps[box] + (box.parent.size > box.size)
        box = box.parent
    return steps


def _places(boxes: list[Box], forks: dict[Box, int]) -> dict[Box, _Place]:
    body = boxes[0]
    core = next(box for box in reversed(boxes) if box.good >= body.good * _CORE_SHARE)
    places = {body: _Place(core is body, body, body, body, body)}
    for box in boxes[1:]:
        place = places[box.parent]
        several, branches = box.block_count > 1, place.branch is place.fork
        if several or branches or box is core:  # most boxes just share their parent's place
            place = _Place(
                place.in_core or box is core,
                box if several else place.group,
                box if several and box.good > body.good * 0.2 else place.section,
                box if box in forks else place.fork,
                box if branches else place.branch,
            )
        places[box] = place
    return places
