"""Cutting a page down to its main content."""

from collections import defaultdict
from itertools import pairwise

from turbohtml import Document, Element

from gluecrawl.pages.content.blocks import Box, read_boxes
from gluecrawl.pages.content.evidence import article_signs
from gluecrawl.pages.content.model import BlockScorer, fitted_model
from gluecrawl.pages.content.names import CLUTTER
from gluecrawl.pages.text import BLOCK_TAGS
from gluecrawl.pages.visible import visible_body

# A tag that was never closed can swallow the content, hence the :not.
CONTROLS = """button:not([aria-expanded]),
    :is(nav, footer, dialog, [role=navigation], [role=contentinfo], [role=menu], [role=dialog]):not(:has(main, h1))"""
_SUBHEADINGS = ("h2", "h3", "h4", "h5", "h6")
_SHORT_PAGE = 1500  # characters


def main_content(document: Document, rendered: bool, *, illustrated: bool, model: BlockScorer | None = None) -> Element:
    """A private copy. `illustrated` adds what a reader wants beside the running text: the headline and figures."""
    body = visible_body(document, rendered).remove(CONTROLS)
    boxes = read_boxes(body)
    if not boxes:
        return body
    # A short page gives the model little to go on, and leaves little room for clutter within its <main>.
    if boxes[0].size < _SHORT_PAGE and (marked := body.select_one("main, [role=main]")) and marked.text.strip():
        return marked.remove("aside")
    chances = (model or fitted_model()).chances(boxes, article_signs(document))
    blocks = [box for box in boxes if box.text]
    kept = _likely(chances)
    if body.select_one("pre, code"):
        _fill_gaps(blocks, kept)
    _keep_wholes(blocks, kept)
    if illustrated or boxes[0].size < _SHORT_PAGE:
        _keep_illustrations(blocks, kept)
    _prune(boxes, kept)
    del boxes[0].parent  # it is its own parent, and that cycle would hold the tree until the next collection
    return body


def _likely(chances: dict[Box, float]) -> set[Box]:
    """Where no block is sure, the bar drops: the best of a doubtful page beats nothing."""
    expected = sum(chance * len(block.text) for block, chance in chances.items())
    sureness = sum(chance * chance * len(block.text) for block, chance in chances.items()) / (expected or 1)
    bar = min(0.5, sureness * 0.6)
    return {block for block, chance in chances.items() if chance > bar}


def _fill_gaps(blocks: list[Box], kept: set[Box]) -> None:
    """In a manual, terse lines and tables in the content's box are content too, unless their names say otherwise."""
    extent = _extent(blocks, kept)
    around_first = {blocks[extent.start].element, *blocks[extent.start].element.ancestors}
    holder = blocks[extent.stop]
    while holder.element not in around_first:
        holder = holder.parent
    if holder.parent is not holder:
        within = {holder.element, *holder.element.iter_elements(BLOCK_TAGS)}
        gaps = [block for block in blocks[extent.start :] if block.element in within]
    else:
        gaps = blocks[extent]
    kept.update(block for block in gaps if not block.families & CLUTTER)


def _extent(blocks: list[Box], kept: set[Box]) -> slice:
    places = [index for index, block in enumerate(blocks) if block in kept] or [0]
    return slice(places[0], places[-1])


def _keep_wholes(blocks: list[Box], kept: set[Box]) -> None:
    """Leave no holes: a list or table that is mostly kept, and the heading or code beside kept text, are kept."""
    items = defaultdict(list)
    for block in blocks:
        if block.tag in ("li", "tr", "dt", "dd"):
            items[block.parent].append(block)
    for siblings in items.values():
        if 2 * sum(len(item.text) for item in siblings if item in kept) > sum(len(item.text) for item in siblings):
            kept.update(siblings)
    for block, following in pairwise(blocks):
        if block in kept and following.tag == "pre":
            kept.add(following)
    for following, block in pairwise(reversed(blocks)):
        if following in kept and block.tag in _SUBHEADINGS and not block.own_linked:
            kept.add(block)


def _keep_illustrations(blocks: list[Box], kept: set[Box]) -> None:
    extent = _extent(blocks, kept)
    headlines = [block for block in blocks[: extent.start + 1] if block.tag == "h1" and not block.own_linked]
    kept.update(headlines[-1:])
    kept.update(block for block in blocks[extent] if block.tag in ("figcaption", "caption", "h1"))


def _prune(boxes: list[Box], kept: set[Box]) -> None:
    share = dict.fromkeys(boxes, 0)  # characters kept within each box
    for box in boxes[:0:-1]:
        share[box.parent] += (size := share[box] + (len(box.text) if box in kept else 0))
        share[box] = size
    standing = {box.element for box in boxes if share[box]}
    for box in boxes:
        if not share[box] and box.parent is not box:
            if share[box.parent] or box.parent is boxes[0]:
                box.element.extract()
        elif box not in kept and (box.text or share[box] < box.size / 2):
            _strip_container(box.element, standing)


def _strip_container(element: Element, standing: set[Element]) -> None:
    """Drop the loose text and images of a box that is only there for the boxes within it."""
    for child in list(element):
        if child not in standing and not (
            type(child) is Element and any(map(standing.__contains__, child.iter_elements(BLOCK_TAGS)))
        ):
            child.extract()
