"""A crawled page's markdown as HTML. Markup in it stays text, and showing it fetches nothing."""

from collections.abc import Sequence
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from gluecrawl.server.dashboard.templating import is_web_address

MAX_LENGTH = 300_000


def _image(renderer: Any, tokens: Sequence[Token], index: int, *_: Any) -> str:
    return str(Markup('<span class="image">{}</span>').format(tokens[index].content or "image"))


def _link(renderer: Any, tokens: Sequence[Token], index: int, *_: Any) -> str:
    address = tokens[index].attrs.get("href")
    link = Markup('<a href="{}" target="_blank" rel="noreferrer">')
    return str(link.format(address)) if is_web_address(address) else "<a>"


def _cell(renderer: Any, tokens: Sequence[Token], index: int, *_: Any) -> str:
    return f"<{tokens[index].tag}>"  # without the inline style that the page's policy forbids


_parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
for _name, _rule in {"image": _image, "link_open": _link, "th_open": _cell, "td_open": _cell}.items():
    _parser.add_render_rule(_name, _rule)


def render_markdown(text: str) -> Markup:
    rest = "<p><em>The page goes on. Download the run for all of it.</em></p>" if len(text) > MAX_LENGTH else ""
    return Markup(_parser.render(text[:MAX_LENGTH]) + rest)
