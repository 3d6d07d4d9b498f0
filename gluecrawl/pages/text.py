"""The text that a reader sees in an element, on one line."""

import re
from unicodedata import category

from turbohtml import Element, Text

_BLOCKS = """address article aside blockquote body caption center dd details dialog div dl dt fieldset figcaption figure
footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav ol p pre section summary table tbody td tfoot th
thead tr ul"""
# Elements whose content is code, or a fallback that no current browser shows.
_UNSEEN = "script style template title desc iframe noembed noframes datalist rp annotation"
BLOCK_TAGS = frozenset(_BLOCKS.split())
UNSEEN_TAGS = frozenset(_UNSEEN.split())
_SPACED_TAGS = BLOCK_TAGS | {"br", "button", "option"}
_SKIPPED_TAGS = UNSEEN_TAGS | {"noscript"}

_HIDING_STYLE = re.compile(r"(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*hidden)", re.I)
_RAISED_SUFFIX = re.compile(r"st|nd|rd|th|e|er|re|ère|ème|nde?|[oaºª]|tm|sm|mc|md", re.I)
_CENTS_CLASS = re.compile(r"(?<![a-z])cents?\b|decimal|fraction", re.I)
_EXPONENT_START = re.compile(r"[-+−–(]?\w")
_ONE_TERM = re.compile(r"[-+−–]?[\w.,]+|\(.*\)")
_WHOLE_AMOUNT = re.compile(r"(?<![\d.,])\d+(?:[.,]\d{3})*(?P<mark>[.,])?\Z")
_LONGEST_PRICE, _MOST_PRICE_PARTS = 30, 12  # characters, and child nodes


def inline_text(element: Element) -> str:
    """Hidden descendants are left out. The element itself was asked for, so it is read even if hidden."""
    if len(element) == 1 and type(only := element[0]) is Text:
        return " ".join(only.data.split())
    parts: list[str] = []
    _collect(element, parts)
    return " ".join("".join(parts).split())


def _collect(element: Element, parts: list[str]) -> None:
    for child in element:
        if type(child) is Text:
            parts.append(child.data)
        elif type(child) is Element and (tag := child.tag) not in _SKIPPED_TAGS and not is_hidden(child):
            if tag in _SPACED_TAGS:
                before = after = " "
            elif tag in ("sup", "sub"):
                before, after = script_marks(child)
            elif tag == "span" and parts and parts[-1][-1:].isdigit() and _is_cents(child):
                before, after = script_marks(child)  # raised by a style sheet
            else:
                _collect(child, parts)
                continue
            parts.append(before)
            _collect(child, parts)
            parts.append(after)


def _is_cents(element: Element) -> bool:
    return _CENTS_CLASS.search(element.attr("class") or "") is not None and len(element.text.strip()) == 2


def is_hidden(element: Element) -> bool:
    if element.attr("hidden") not in (None, "until-found"):
        return True
    style = element.attr("style")
    return style is not None and _HIDING_STYLE.search(style) is not None


def script_marks(element: Element) -> tuple[str, str]:
    """What to write around a <sup> or <sub> so that it cannot be read as part of the number before it."""
    text = element.text.strip()
    if element.tag == "sub":
        before = element.previous_sibling
        return ("_" if before and before.text[-1:].isdigit() and text[:1].isdigit() else ""), ""
    if not _EXPONENT_START.match(text) or _RAISED_SUFFIX.fullmatch(text):  # 1st, ®, [3], *
        return "", ""
    if len(text) == 2 and text.isdecimal() and (mark := _mark_before_cents(element)) is not None:
        return mark, ""
    return ("^", "") if _ONE_TERM.fullmatch(text) else ("^(", ")")


def _mark_before_cents(raised: Element) -> str | None:
    """The decimal mark that a price lacks before its raised cents. None if they may be a power or a footnote."""
    parent, before = raised.parent, raised.previous_sibling
    if not (parent and before) or len(parent) > _MOST_PRICE_PARTS:
        return None
    whole = " ".join(parent.text.split())
    amount = _WHOLE_AMOUNT.search(before.text[-_LONGEST_PRICE:]) if len(whole) <= _LONGEST_PRICE else None
    if amount is None or amount["mark"]:
        return "" if amount else None
    if not any(category(char) == "Sc" for char in whole):
        return None
    return "," if "." in amount[0] else "."
