"""Rows that still show what a column held in the last run, while the column now gives something else."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from gluecrawl.health import shapes
from gluecrawl.health.profile import Profile
from gluecrawl.health.usual import typed_values

if TYPE_CHECKING:
    from gluecrawl.extract.config import Column


def pair_rows(profile: Profile, last: Profile) -> dict[int, int]:
    """For the first rows that the last run had too, their places then and now: by a key, or else by their length."""
    lengths = enumerate(zip(map(len, profile.texts), map(len, last.texts), strict=False))
    pairs = {at: at for at, (length, was) in lengths if length == was}
    for name, column in profile.columns.items():
        cells = last.columns[name].first_cells if name in last.columns else []
        if len(set(cells)) == len(cells) and not shapes.are_amounts(cells):
            pairs |= {at: cells.index(cell) for at, cell in enumerate(column.first_cells) if cell and cell in cells}
    return {at: was for at, was in pairs.items() if at < len(profile.texts) and was < len(last.texts)}


def shifted(column: "Column", profile: Profile, last: Profile, pairs: dict[int, int]) -> Iterator[str]:
    if column.name not in last.columns or not last.columns[column.name].first_cells:
        return
    cells, before = profile.columns[column.name].first_cells, last.columns[column.name].first_cells
    changed = {at: was for at, was in pairs.items() if before[was] is not None and cells[at] != before[was]}
    same = {at for at, was in changed.items() if profile.texts[at].replace(" ", "") == last.texts[was].replace(" ", "")}
    passed_over = {
        at: was
        for at, was in changed.items()
        if (count := _count(column, before[was], last.texts[was]))
        and (at in same or count <= _count(column, before[was], profile.texts[at]))
    }
    repeats, faults = Counter(cells[at] for at in passed_over), []
    for at, was in passed_over.items():
        old, new = before[was], cells[at]
        if at in same:
            faults += [old, old]  # nothing that a reader sees has changed, so one such row is enough
        elif new is None or (shapes.are_amounts([old]) and not shapes.are_figures([new])):
            faults += [old] * (not shapes.are_amounts([old]))  # what is sold out may keep its price, struck out
        elif _count(column, new, last.texts[was]) or (repeats[new] > 1 and _is_label(new, old)):
            faults.append(old)  # a value that is new to the row may rightly push the old one on, as a latest post does
    if len(faults) > 1:
        yield f"no longer reads values such as {faults[0]!r}, which are still in the rows"


def _is_label(new: Any, old: Any) -> bool:
    return not shapes.are_figures([new]) and str(old) not in str(new)


def _count(column: "Column", value: Any, text: str) -> int:
    if column.type == "number":
        return typed_values(column, re.findall(r"\d(?:[\d.,]*\d)?", text)).count(value)
    wanted = str(value).replace(" ", "")
    return "".join(text.split()).count(wanted) if len(wanted.encode()) > 3 else 0  # a short one recurs by chance
