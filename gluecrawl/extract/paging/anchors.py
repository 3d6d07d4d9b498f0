"""CSS selectors for a pager's parts that hold on every page, not only on this one."""

import re
from collections.abc import Iterator

from turbohtml import Element

from gluecrawl.extract.paging import words
from gluecrawl.extract.paging.controls import ancestors

_PLAIN_NAME = re.compile(r"[A-Za-z][A-Za-z_-]*\d?")
# These say where in the pager an element stands today.
_STATE = re.compile(r"active|current|selected|first|last|odd|even|enabled|disabled|hidden|visible|^(?:is|has)-", re.I)


def steps(element: Element) -> list[str]:
    """Ways to name one element without its context, the most telling first. The last is its bare tag."""
    tag = element.tag if _PLAIN_NAME.fullmatch(element.tag) else "*"
    classes = [name for name in (element.attr("class") or "").split() if not _STATE.search(name)]
    found = [f"{tag}.{name}" for name in classes if _PLAIN_NAME.fullmatch(name)]
    for name in ("id", "data-testid", "name"):
        if _PLAIN_NAME.fullmatch(value := element.attr(name) or ""):
            found.append(f"{tag}#{value}" if name == "id" else f'{tag}[{name}="{value}"]')
    telling = re.compile(f"{words.NEXT_NAME.pattern}|more|{words.PAGER_NAME.pattern}|count|total|result", re.I)
    return [*sorted(found, key=lambda step: not telling.search(step))[:3], tag]


def selectors(element: Element) -> Iterator[str]:
    """Selectors that match the element: by its own names, then under a named ancestor, then by its tag."""
    *own, tag = steps(element)
    yield from own
    for ancestor in ancestors(element, 5):
        for outer in steps(ancestor)[:-1]:
            yield from (f"{outer} {inner}" for inner in (*own[:1], tag))
    yield tag
