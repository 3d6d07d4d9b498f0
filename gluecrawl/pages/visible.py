"""A private copy of a page's body, holding only what a reader can get to see."""

import re
from copy import copy

from turbohtml import Axis, Document, Element

from gluecrawl.pages.images import image_address
from gluecrawl.pages.text import BLOCK_TAGS, UNSEEN_TAGS, is_hidden

_UNSEEN = (UNSEEN_TAGS - {"annotation"}) | {"noscript", "select", "textarea", "svg", "video", "audio"}
_COLLAPSED_NAME = re.compile(r"accordion|collaps|answer|faq|spoiler|(?<![a-z])tabs?(?![a-z])|tab(?:pane|content)", re.I)
_ASKS_FOR_SCRIPTS = re.compile(r"javascript|\bjs\b|browser", re.I)
_LONGEST_NOTICE = 400
_CHROME = "nav, footer, aside, body > header, [role=navigation], [role=banner], [role=contentinfo]"


def visible_body(document: Document, rendered: bool = False, take: bool = False) -> Element:
    """`take` spares the copy, and leaves the document without its body."""
    original = document.select_one("body")
    if original is None:  # a frameset
        return Element("body")
    body = original.extract() if take else copy(original)
    for element in list(body.iter_elements(_UNSEEN)):
        if element.tag != "noscript" or rendered or not _stands_in_for_content(element):
            element.extract()
    styled = body.select("[hidden], [style]")
    if hidden := list(filter(is_hidden, styled)):
        _drop_hidden(body, hidden)
    for element in styled:
        if "line-through" in (element.attr("style") or "").lower():
            _strike_out(element)
    return body


def _strike_out(element: Element) -> None:
    """Markdown can strike out only the text within a block."""
    if element.closest("del, s, strike"):
        return
    for block in (element, *element.iter_elements(BLOCK_TAGS)):
        if not any(block.iter_elements(BLOCK_TAGS)):
            block.wrap_children(Element("del"))


def _stands_in_for_content(noscript: Element) -> bool:
    """Some sites put their real text or images in <noscript>; most put a notice or a tracking pixel."""
    text = noscript.text.strip()
    if text:
        return len(text) > _LONGEST_NOTICE or not _ASKS_FOR_SCRIPTS.search(text)
    image = noscript.select_one('img[alt]:not([alt=""])')
    twins = (noscript.find(axis=axis) for axis in (Axis.PREVIOUS_SIBLINGS, Axis.NEXT_SIBLINGS))
    return bool(image) and not any(twin and twin.tag == "img" and image_address(twin) for twin in twins)


def _drop_hidden(body: Element, hidden: list[Element]) -> None:
    """Keep what one click opens, and a wrapper that hides the whole page until it has loaded."""
    opened = {name for control in body.select("[aria-controls]") for name in _controlled(control)}
    most_of_page = max(len(body.text) * 0.7, _LONGEST_NOTICE)
    for element in hidden:
        collapsed = (
            element.attr("id") in opened
            or element.attr("role") == "tabpanel"
            or _COLLAPSED_NAME.search(f"{element.attr('class')} {element.attr('id')}")
        )
        if not collapsed and len(element.text) < most_of_page:
            element.extract()


def _controlled(control: Element) -> list[str]:
    opens_popup = control.attr("aria-haspopup") not in (None, "false")
    return [] if opens_popup else (control.attr("aria-controls") or "").split()


def own_content(document: Document) -> Element:
    """The visible body without the parts that every page of the site shares."""
    return visible_body(document, rendered=True).remove(_CHROME)
