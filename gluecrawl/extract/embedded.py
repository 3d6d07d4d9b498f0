"""JSON inside a page: JSON-LD, framework state and values assigned in scripts."""

import json
from typing import Any

from msgspec import Struct

from gluecrawl.extract.dialects import Dialect, unpack
from gluecrawl.extract.selectors import compile_selector
from gluecrawl.pages.page import Page


class Data(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """Where JSON is. With no `script`, it is the whole answer."""

    script: str | None = None  # selects elements or attributes; the JSON is a list with one value for each
    after: str | None = None  # the text that comes before the value, in a script that holds other code too
    dialect: Dialect | None = None  # how a framework has packed it

    def load(self, page: Page) -> Any:
        if self.script is None:
            return page.json
        find, attribute = compile_selector(self.script)
        texts = (
            found if isinstance(found, str) else found.attr(attribute) if attribute else found.text
            for found in find(page.document)
        )
        parts = list(filter(None, (text.partition(self.after)[2] if self.after else text for text in texts if text)))
        values = unpack(self.dialect, parts) if self.dialect else map(parse_json, parts)
        return [value for value in values if value is not None]


def parse_json(text: str) -> Any:
    """The JSON or JavaScript literal that the text starts with, or None."""
    text = text.lstrip()
    if not text.startswith(("{", "[")):
        return None
    try:
        return json.JSONDecoder(strict=False).raw_decode(text)[0]
    except RecursionError:
        return None
    except ValueError:
        import chompjs

        try:
            return chompjs.parse_js_object(text)
        except (ValueError, RecursionError):
            return None
