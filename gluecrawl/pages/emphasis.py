"""Bold and italic for pages where turbohtml gives up on them.

One emphasis that it is unsure of, such as any with a curly apostrophe, makes it write every emphasis on the page as
HTML. These converters use HTML only where asterisks would not be read as emphasis.
"""

import re
from collections.abc import Callable

from turbohtml import Element, Node

_BOLD, _ITALIC, _STRUCK = ("b", "strong"), ("i", "em"), ("s", "del", "strike")
_WRITTEN_AS_HTML = re.compile("</(?:strong|em)>")


def gave_up(markdown: str) -> bool:
    return _WRITTEN_AS_HTML.search(markdown) is not None


def _converter(tags: tuple[str, ...], mark: str) -> Callable[[Element, str], str]:
    selector = ", ".join(tags)

    def convert(element: Element, content: str) -> str:
        text, inner = element.text, content.strip()
        if not inner or "\n" in inner or (element.parent and element.parent.closest(selector)):
            return inner
        previous = element.previous_sibling
        opens = text[:1].isspace() or not (_glued(inner[0], _edge(previous, -1)) or _has_tag(previous, tags))
        closes = text[-1:].isspace() or not _glued(inner[-1], _edge(element.next_sibling, 0))
        start, end = (mark, mark) if opens and closes else (f"<{tags[1]}>", f"</{tags[1]}>")
        return f"{start}{inner}{end}"

    return convert


def _edge(node: Node | None, end: int) -> str:
    return text[end] if node and (text := node.text) else " "


def _glued(inside: str, outside: str) -> bool:
    """A mark between punctuation within and a letter without neither opens nor closes."""
    return not inside.isalnum() and outside.isalnum()


def _has_tag(node: Node | None, tags: tuple[str, ...]) -> bool:
    return type(node) is Element and node.tag in tags and bool(node.text[-1:].strip())


CONVERTERS = {
    tag: _converter(tags, mark) for tags, mark in ((_BOLD, "**"), (_ITALIC, "*"), (_STRUCK, "~~")) for tag in tags
}
