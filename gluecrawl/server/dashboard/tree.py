"""A crawl's pages as a tree of their paths, of a size that can be shown however many pages there are."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from urllib.parse import unquote

ALL_OPEN = 60  # pages; a larger tree is open only along one path
MOST_BRANCHES = 300
MOST_LEVELS = 12
STEP = re.compile(r"\w+://[^/?]*|/[^/?]*|.*")  # the host, a segment of the path, or the query

Listed = tuple[int, str, bool]  # a page's place in the run, its address, and whether it was read


@dataclass
class Branch:
    address: str
    label: str
    size: int
    place: int | None = None  # of the page at this very address
    read: bool = True
    closed: bool = False
    branches: list["Branch"] = field(default_factory=list)
    left_out: int = 0


def outline(pages: Sequence[Listed], opened: str) -> Branch:
    """The root, whose branches are the hosts. Those on the way to the address `opened` show what they hold."""
    root = Branch("", "", len(pages))
    _grow(root, pages, None if len(pages) <= ALL_OPEN else opened, 0)
    return root


def _grow(branch: Branch, pages: Sequence[Listed], opened: str | None, level: int) -> None:
    groups: dict[str, list[Listed]] = {}
    for page in pages:
        if step := _step(page[1], len(branch.address), level):
            groups.setdefault(step, []).append(page)
    way = _step(opened, len(branch.address), level) if opened and opened.startswith(branch.address) else None
    steps = sorted(groups)
    shown = sorted({*steps[:MOST_BRANCHES], *([way] if way in groups else [])})
    branch.left_out = len(steps) - len(shown)
    for step in shown:
        group, address = groups[step], branch.address + step
        child = Branch(address, unquote(step.partition("://")[2] if not level else step.lstrip("/")) or "/", len(group))
        own = next((page for page in group if page[1] in (address, f"{address}/")), None)
        inner = [page for page in group if page is not own]
        if own:
            child.place, child.read = own[0], own[2]
        if opened is None or step == way or len(groups) == 1:
            _grow(child, inner, opened, level + 1)
        else:
            child.closed = bool(inner)
        branch.branches.append(child)


def _step(url: str, start: int, level: int) -> str:
    found = STEP.match(url, start) if level < MOST_LEVELS else None
    return found[0] if found else url[start:]
