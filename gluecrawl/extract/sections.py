"""Keeps the rows that stand under one heading, where a page has several lists of one template."""

import re

from msgspec import Struct
from turbohtml import Document, Element

from gluecrawl.extract.selectors import compile_selector
from gluecrawl.extract.tables import header_key
from gluecrawl.pages.text import inline_text

COUNT = re.compile(r"[(\[]\s*\d[\d,.]*(?: \w+)?\s*[)\]]")  # "Open roles (12)"


class Section(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    heading: str  # its text
    selector: str = "h1, h2"  # finds it, and the headings that end its section
    also: tuple[str, ...] = ()  # the headings of further sections

    def keep(self, rows: list[Element], document: Document) -> list[Element]:
        members, wanted = set(rows), set(map(heading_key, (self.heading, *self.also)))
        # A record's own title may be a heading of the same kind.
        headings = {
            found
            for found in compile_selector(self.selector).find(document)
            if type(found) is Element and found not in members and members.isdisjoint(found.ancestors)
        }
        kept: list[Element] = []
        opened: Element | None = None
        box: Element | None = None
        for element in document.select("*"):
            if element in headings:
                opened, box = element if heading_key(inline_text(element)) in wanted else None, None
            elif opened is not None and element in members:
                # No heading follows the last section, so it ends with the box that holds its heading and first row.
                box = _common_ancestor(opened, element) if box is None else box
                if any(above == box for above in element.ancestors):
                    kept.append(element)
        return kept


def heading_key(text: str) -> str:
    return header_key(COUNT.sub("", text))


def _common_ancestor(one: Element, other: Element) -> Element | None:
    above = set(one.ancestors)
    return next((box for box in other.ancestors if box in above and isinstance(box, Element)), None)
