"""Cutting a page's markdown into chunks for a search index.

Each section starts a chunk, so an edit changes no chunk outside its own section. A section that is too long is cut at
the coarsest place that fits: between blocks, then list items, table rows or lines of code, then sentences, then words.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256
from typing import NamedTuple

import msgspec
from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

_BLOCKS = MarkdownIt("commonmark", {"html": False}).enable("table").disable("inline")
_INLINE = MarkdownIt("commonmark", {"html": False})
_CUTS = [re.compile(cut) for cut in (r"(?<=\n)", r"(?<=[.!?] )|(?<=[。！？])", r"(?<=\s)")]
_CONTAINERS = ("bullet_list", "ordered_list", "list_item", "blockquote")


class Chunk(msgspec.Struct):
    url: str
    id: str  # the same for the same place on the same page, whatever it says
    headings: list[str]
    markdown: str
    hash: str


class _Piece(NamedTuple):
    """Text that stays together. A cut table repeats its header, and a cut code block its fences."""

    text: str
    opening: str = ""  # goes before it if it starts a chunk
    closing: str = ""  # goes after it if it ends one


def chunks_of(url: str, markdown: str, limit: int) -> Iterator[Chunk]:
    markdown = re.sub(r"\r\n?", "\n", markdown)
    lines = [f"{line}\n" for line in markdown.split("\n")]
    places: Counter[tuple[str, ...]] = Counter()
    for headings, blocks, end in _sections(SyntaxTreeNode(_BLOCKS.parse(markdown)).children, len(lines)):
        section = places[headings] = places[headings] + 1
        for part, text in enumerate(_packed(_pieces(lines, blocks, _start(blocks[0]), end, limit), limit)):
            id = sha256(msgspec.json.encode([url, headings, section, part])).hexdigest()[:24]
            yield Chunk(url, id, list(headings), text, sha256(text.encode()).hexdigest())


def _sections(blocks: list[SyntaxTreeNode], end: int) -> Iterator[tuple[tuple[str, ...], list[SyntaxTreeNode], int]]:
    """A heading with no text of its own stays with the subheading that follows it."""
    path: dict[str, str] = {}  # by tag: h1 sorts before h2
    section: list[SyntaxTreeNode] = []
    for block in blocks:
        if block.type == "heading":
            if section and not (section[-1].type == "heading" and section[-1].tag < block.tag):
                yield tuple(path.values()), section, _start(block)
                section = []
            path = {tag: title for tag, title in path.items() if tag < block.tag} | {block.tag: _title(block)}
        section.append(block)
    if section:
        yield tuple(path.values()), section, end


def _title(heading: SyntaxTreeNode) -> str:
    tokens = _INLINE.parseInline(heading.children[0].content)[0].children or []
    return "".join(token.content for token in tokens if token.type in ("text", "code_inline")).strip()


def _start(block: SyntaxTreeNode) -> int:
    return block.map[0] if block.map else 0


def _pieces(lines: list[str], blocks: Sequence[SyntaxTreeNode], start: int, end: int, limit: int) -> Iterator[_Piece]:
    """Every line from `start` to `end` goes with one of the blocks, so none is lost."""
    starts = [start, *map(_start, blocks[1:])]
    for block, first, last in zip(blocks, starts, [*starts[1:], end], strict=True):
        own = lines[first:last]
        if len(text := "".join(own)) <= limit or len(text.rstrip()) <= limit:
            yield _Piece(text)
        elif block.type in _CONTAINERS and block.children:
            yield from _pieces(lines, block.children, first, last, limit)
        elif block.type in ("table", "fence") and block.map and block.map[1] - block.map[0] > 2:
            top, bottom = block.map
            yield from map(_Piece, _cut("".join(lines[first:top]), limit))
            yield from (_rows if block.type == "table" else _code)(lines[top:bottom], limit)
            yield from map(_Piece, _cut("".join(lines[bottom:last]), limit))
        else:
            yield from map(_Piece, _cut(text, limit))


def _rows(table: list[str], limit: int) -> Iterator[_Piece]:
    header = "".join(table[:2])
    for number, row in enumerate(table[2:]):
        if len(header + row.rstrip()) <= limit:
            yield _Piece(row, header) if number else _Piece(header + row)
        else:
            yield from map(_Piece, _cut(row if number else header + row, limit))


def _code(block: list[str], limit: int) -> Iterator[_Piece]:
    opening, closing = block[0], block[-1]
    room = limit - len(opening) - len(closing)
    if room < limit // 2 or closing.strip(" >\n`~"):  # the fences would crowd the code out, or it has no closing one
        yield from map(_Piece, _cut("".join(block), limit))
        return
    parts = [
        part[at : at + room] for line in block[1:-1] for part in _cut(line, room) for at in range(0, len(part), room)
    ]
    for number, part in enumerate(parts):
        fence = closing if part.endswith("\n") else f"\n{closing}"
        is_first, is_last = number == 0, number == len(parts) - 1
        yield _Piece(opening * is_first + part + fence * is_last, opening * (not is_first), fence * (not is_last))


def _cut(text: str, limit: int, level: int = 0) -> Iterator[str]:
    if len(text.rstrip()) <= limit:
        yield text
    elif level == len(_CUTS):
        yield from (text[at : at + limit] for at in range(0, len(text), limit))
    else:
        for part in _CUTS[level].split(text):
            yield from _cut(part, limit, level + 1)


def _packed(pieces: Iterable[_Piece], limit: int) -> Iterator[str]:
    text = closing = ""
    for piece in pieces:
        if text.strip() and len(text) + len(added := (piece.text + piece.closing).rstrip()) > limit and added:
            yield (text + closing).rstrip()
            text = ""
        text = (text if text.strip() else piece.opening) + piece.text
        closing = piece.closing
    if text.strip():
        yield text.rstrip()
