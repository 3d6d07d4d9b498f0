"""The text that a reader sees in an element, on one line."""

import re

from turbohtml import Element, Text

from gluecrawl.pages.money import currency_signs, has_currency

_BLOCKS = """address article aside blockquote body caption center dd details dialog div dl dt fieldset figcaption figure
footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav ol p pre section summary table tbody td tfoot th
thead tr ul"""
# Elements whose content is code, or a fallback that no current browser shows.
_UNSEEN = "script style template title desc iframe noembed noframes datalist rp annotation"
BLOCK_TAGS = frozenset(_BLOCKS.split())
UNSEEN_TAGS = frozenset(_UNSEEN.split())
_SPACED_TAGS = BLOCK_TAGS | {"br", "button", "option"}
CENTS_TAGS = frozenset({"span", "sup", "sub", "small", "div", "em", "i", "b", "strong"})
_SKIPPED_TAGS = UNSEEN_TAGS | {"noscript"}
PERMALINK_MARKS = frozenset("¶#§🔗\u200b\uf0c1")

_HIDING_STYLE = re.compile(
    r"[;\s/](?:display\s*:\s*none|(?:content-)?visibility\s*:\s*(?:hidden|collapse)"
    r"|(?:left|top|text-indent)\s*:\s*-9{4,}px|(?P<text_only>font-size\s*:\s*0[a-z%]*\s*(?:[;!]|$)))"
)
_RAISED_SUFFIX = re.compile(r"st|nd|rd|th|e|er|re|ère|ème|nde?|[oaºª]|tm|sm|mc|md", re.I)
_CENTS_CLASS = re.compile(r"(?<![a-z])cents?\b|decimal|fraction|penn(?:y|ies)|pence", re.I)
_LOOKS_RAISED = re.compile(r"sup\b|super|align[-:] ?(?:text-)?top|self-start|small|text-(?:xs|sm)\b", re.I)
_CENTS = re.compile(r"\s*\d\d\s*(\D{0,4}?)\s*")
_EXPONENT_START = re.compile(r"[-+−–(]?\w")
_ONE_TERM = re.compile(r"[-+−–]?[\w.,]+|\(.*\)")
_WHOLE_AMOUNT = re.compile(r"(?<![\d.,])\d+(?:[.,]\d{3})*(?P<mark>[.,])?(?P<gap>\s*)\Z")
_LONGEST_PRICE, _MOST_PRICE_PARTS = 40, 12  # characters, and child nodes


def inline_text(element: Element) -> str:
    """Hidden descendants are left out. The element itself was asked for, so it is read even if hidden."""
    if len(element) == 1 and type(only := element[0]) is Text:
        text = only.data
    else:
        parts: list[str] = []
        _collect(element, parts)
        text = "".join(parts)
    # Soft hyphens and spaces of no width only say where a line may break.
    return " ".join((text if text.isascii() else text.replace("\xad", "").replace("\u200b", "")).split())


def says_more_than(characters: int, element: Element) -> bool:
    """A quick look, for whole pages: if it is true, then `inline_text` is longer than that."""

    def ink(part: Element) -> int:
        return len("".join(part.text.replace("\xad", "").replace("\u200b", "").split()))

    if (spare := ink(element) - characters) <= 0:
        return False
    spare -= len(element.select('a[href*="#"]'))  # each may be the mark of a heading
    unseen = (*filter(is_hidden, element.select("[hidden], [style]")), *element.iter_elements(_SKIPPED_TAGS))
    return spare > sum(map(ink, unseen))


def _collect(element: Element, parts: list[str]) -> None:
    for child in element:
        if type(child) is Text:
            parts.append(child.data)
        elif type(child) is Element and (tag := child.tag) not in _SKIPPED_TAGS and not is_hidden(child):
            if tag in CENTS_TAGS and _ends_in_digit(parts) and (mark := cents_mark(child)):
                parts[:] = ["".join(parts).rstrip(), mark, child.text.strip(), " " * (tag in _SPACED_TAGS)]
                continue
            if tag in _SPACED_TAGS:
                before = after = " "
            elif tag in ("sup", "sub"):
                before, after = script_marks(child)
            elif tag == "a" and _marks_a_heading(child):
                continue
            else:
                _collect(child, parts)
                continue
            parts.append(before)
            _collect(child, parts)
            parts.append(after)


def _marks_a_heading(link: Element) -> bool:
    """The ¶ that links to a heading is no part of it. Elsewhere a # may be: "#12"."""
    is_mark = link.text.strip() in PERMALINK_MARKS and "#" in (link.attr("href") or "")
    return is_mark and link.closest("h1, h2, h3, h4, h5, h6, dt, caption, figcaption") is not None


def _ends_in_digit(parts: list[str]) -> bool:
    return bool(parts) and (parts[-1].rstrip() or "".join(parts[-4:]).rstrip())[-1:].isdigit()


def is_hidden(element: Element) -> bool:
    if element.attr("hidden") not in (None, "until-found"):
        return True
    style = element.attr("style")
    hiding = _HIDING_STYLE.search(f";{style.lower()}") if style else None
    # A font of no size also closes the gaps between children, which have sizes of their own.
    return hiding is not None and not (hiding["text_only"] and any(element.iter_elements()))


def script_marks(element: Element) -> tuple[str, str]:
    """What to write around a <sup> or <sub> so that it cannot be read as part of the number before it."""
    text = element.text.strip()
    if element.tag == "sub":
        before = element.previous_sibling
        return ("_" if before and before.text[-1:].isdigit() and text[:1].isdigit() else ""), ""
    if not _EXPONENT_START.match(text) or _RAISED_SUFFIX.fullmatch(text):  # 1st, ®, [3], *
        return "", ""
    if (mark := cents_mark(element)) is not None:
        return mark, ""
    return ("^", "") if _ONE_TERM.fullmatch(text) else ("^(", ")")


def cents_mark(element: Element) -> str | None:
    """The decimal mark that a price lacks before this element, if it holds the cents; "" if the price has its mark."""
    cents, parent = _CENTS.fullmatch(element.text) if len(element) < 4 else None, element.parent
    if not cents or type(parent) is not Element or len(parent) > _MOST_PRICE_PARTS:
        return None
    if len(" ".join(parent.text.split())) > _LONGEST_PRICE or (cents[1] and not currency_signs().match(cents[1])):
        return None
    earlier = [node for node in element.previous_siblings if type(node) in (Text, Element)]
    amount = _WHOLE_AMOUNT.search("".join(node.text for node in reversed(earlier)))
    if amount is None or amount["mark"]:
        return "" if amount and (amount.start() == 0 or _is_price(parent)) else None
    looks = f"{element.tag} {element.attr('class')} {element.attr('style')}"
    is_apart = amount["gap"] or element.tag in _SPACED_TAGS or cents[0][0].isspace()
    if not _CENTS_CLASS.search(looks) and (not _is_price(parent) or (is_apart and not _LOOKS_RAISED.search(looks))):
        return None
    return "," if "." in amount[0] else "."


def _is_price(element: Element) -> bool:
    """The currency may stand in the next element out, or be drawn by a style sheet."""
    return any(
        len(text := " ".join(around.text.split())) <= _LONGEST_PRICE
        and (has_currency(text) or "price" in (around.attr("class") or "").lower())
        for around in (element, element.parent)
        if type(around) is Element and len(around) <= _MOST_PRICE_PARTS
    )
