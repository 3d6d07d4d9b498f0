"""What changed between a run and the good run before it, cut down to what a page can show."""

from collections.abc import Iterator
from contextlib import closing
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from gluecrawl.store import jobs, runs
from gluecrawl.store.database import connect
from gluecrawl.store.diff import Diff, Difference, diff
from gluecrawl.store.runs import Run

SHOWN = 200  # of each kind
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
def changes_of(path: Path, run_id: str) -> Changes:
    with closing(connect(path)) as db:
        run = runs.get(db, run_id)
        job = jobs.get(db, run.job_id)
        with closing(diff(db, job, run)) as found:
            entries = [_of_page(entry) if job.kind == "crawl" else entry for entry in _entries(found)]
            return Changes(found.old, found.key, found.notes, found.counts, entries)


def _entries(found: Diff) -> Iterator[ShownChange]:
    for change in found.changed(SHOWN):
        yield ShownChange("changed", change.new, {name: change.old.get(name) for name in change.columns})
    yield from (ShownChange("added", item, {}) for item in found.added(SHOWN))
    yield from (ShownChange("removed", item, {}) for item in found.removed(SHOWN))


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
