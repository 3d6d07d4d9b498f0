"""What changed between a run and the good run before it, a page of it at a time."""

from collections.abc import Iterator
from contextlib import closing
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from gluecrawl.store import jobs, runs
from gluecrawl.store.database import connect
from gluecrawl.store.diff import Diff, Difference, diff
from gluecrawl.store.runs import Run

KINDS: tuple[Difference, ...] = ("changed", "added", "removed")
CHANGES_A_PAGE = 100
LINES_SHOWN = 6  # of a page that changed
KEPT = 8


class ShownChange(NamedTuple):
    kind: Difference
    cells: dict[str, Any]
    before: dict[str, Any]  # the old values of the cells that changed


class Changes(NamedTuple):
    since: Run
    key: list[str]
    notes: list[str]
    counts: dict[Difference, int]
    entries: list[ShownChange]


@lru_cache(KEPT)
def changes_of(path: Path, run_id: str, kinds: tuple[Difference, ...], start: int) -> Changes:
    with closing(connect(path)) as db:
        run = runs.get(db, run_id)
        job = jobs.get(db, run.job_id)
        with closing(diff(db, job, run)) as found:
            entries = [_of_page(entry) if job.kind == "crawl" else entry for entry in _entries(found, kinds, start)]
            return Changes(found.old, found.key, found.notes, found.counts, entries)


def _entries(found: Diff, kinds: tuple[Difference, ...], start: int) -> Iterator[ShownChange]:
    for kind in kinds:
        offset = max(start, 0)
        limit = max(start + CHANGES_A_PAGE - offset, 0)
        if kind == "changed":
            for change in found.changed(limit, offset):
                yield ShownChange(kind, change.new, {name: change.old.get(name) for name in change.columns})
        else:
            items = (found.added if kind == "added" else found.removed)(limit, offset)
            yield from (ShownChange(kind, item, {}) for item in items)
        start -= found.counts[kind]


def _of_page(entry: ShownChange) -> ShownChange:
    """The page's address and, in place of each text that changed, the first lines that did."""
    cells, before = {"url": entry.cells["url"]}, {}
    for name, old in entry.before.items():
        new = entry.cells.get(name)
        cells[name], before[name] = _lines_only_in(new, old), _lines_only_in(old, new)
    return ShownChange(entry.kind, cells, before)


def _lines_only_in(value: Any, other: Any) -> list[str]:
    shared = set(str(other or "").splitlines())
    return [line for line in str(value or "").splitlines() if line.strip() and line not in shared][:LINES_SHOWN]
