"""Pages whose HTML is an empty shell that scripts fill."""

import re

from turbohtml import Document, Element

from gluecrawl.pages.text import inline_text, says_more_than
from gluecrawl.pages.visible import own_content

_SCRIPTS = 'script:not([type]), script[type=""], script[type*="script" i], script[type="module"]'
_APP_ROOTS = "#root, #app, #__next, #__nuxt, #___gatsby, app-root, [ng-view], [ui-view], main, [role=main]"
_LIST_SLOTS = "ul, ol, tbody, table"
_SLOTS = f"div[id], section[id], article, p[id], span[id], div[class], {_LIST_SLOTS}, {_APP_ROOTS}"
# Writing a tracker's tag or the footer's year does not count.
_WRITES_HTML = re.compile(
    r"(?:innerHTML|innerText|textContent|insertAdjacent|insertRow|replaceChildren|document\.write|"
    r"\.(?:append|appendChild|html)\()(?!.{0,30}(?:<scr|\bscript\b|new Date))"
)
_QUOTED = re.compile(r"""['"`][#.]?([\w-]+)(?=['"` ])""")
_WAITING = re.compile(r"(?:loading|please wait|lade|chargement|cargando)\b.{0,25}", re.I)
_HOLDS_RECORDS = re.compile(r"results|products|items|list|grid|posts|cards|rows|feed\b|catalog|^content ", re.I)
_UNFILLED_TEMPLATE = re.compile(r"\{\{[^{}]{1,60}\}\}")
_NO_TEXT, _LITTLE_TEXT, _SOME_TEXT = 30, 300, 1000  # characters of the page's own text


def is_shell(document: Document) -> bool:
    """The less text a page has, the weaker the sign of scripted content that is enough."""
    if _has_prose(document) or not (scripts := document.select(_SCRIPTS)):
        return False
    content = own_content(document)
    if says_more_than(_SOME_TEXT * 3, content) or (size := len(inline_text(content))) > _SOME_TEXT * 3:
        return False
    slots = [slot for slot in content.select(_SLOTS) if _is_empty(slot)]
    if any(slot.matches(_APP_ROOTS) for slot in slots):
        return True
    if size > _SOME_TEXT:
        return False
    code = "\n".join(script.text for script in scripts)
    loads_code = any(script.attr("src") for script in scripts)
    writes = _WRITES_HTML.search(code) is not None
    if size <= _LITTLE_TEXT:
        if writes or (loads_code and any(slot.attr("id") or slot.matches(_LIST_SLOTS) for slot in slots)):
            return True
        if size <= _NO_TEXT and loads_code and not content.select_one("a[href], img, p"):
            return True
    if _has_unfilled_template(content) or ((loads_code or writes) and any(map(_awaits_records, slots))):
        return True
    targets = {name for script in scripts if _WRITES_HTML.search(script.text) for name in _QUOTED.findall(script.text)}
    return any(_is_named(slot, targets) for slot in slots if slot.tag != "span")


def _has_prose(document: Document) -> bool:
    """The quick way out for ordinary pages."""
    size = 0
    for paragraph in document.iter_elements(("p", "pre", "tr")):
        if (size := size + len(paragraph.text.strip())) > _SOME_TEXT * 3:
            return True
    return False


def _is_empty(slot: Element) -> bool:
    text = slot.text.strip()
    return (not text or _WAITING.fullmatch(text) is not None) and not slot.select_one("img, input, a[href], video")


def _awaits_records(slot: Element) -> bool:
    names = f"{slot.attr('id')} {slot.attr('class') if slot.matches(_LIST_SLOTS) else ''}"
    return bool(slot.text.strip() or slot.tag == "tbody" or _HOLDS_RECORDS.search(names))


def _is_named(slot: Element, names: set[str]) -> bool:
    return not names.isdisjoint([slot.attr("id"), *(slot.attr("class") or "").split()])


def _has_unfilled_template(content: Element) -> bool:
    return not content.select_one("code, pre") and _UNFILLED_TEMPLATE.search(content.text) is not None
