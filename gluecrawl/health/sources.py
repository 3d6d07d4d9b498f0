"""Cells that look right, but come from another element than they did."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from gluecrawl.health import shapes
from gluecrawl.health.markup import names_old_value
from gluecrawl.health.profile import ColumnProfile, Profile
from gluecrawl.health.usual import Usual

if TYPE_CHECKING:
    from gluecrawl.extract.config import Column


def struck(column: "Column", now: ColumnProfile, usual: Usual) -> Iterator[str]:
    known = {mark for run in usual.runs for mark in run.struck}
    # A column that has read values, and never a struck one, is not meant to. Otherwise its name or values tell.
    may_be_meant = bool(known or not usual.marks) and (usual.has_values_of(now) or names_old_value(column))
    precedes = any(now.followers.get(mark) in usual.marks for mark in now.struck if mark not in usual.marks)
    if precedes or not (known.issuperset(now.struck) or may_be_meant):
        yield "now reads a struck-out value"


def unstruck(now: ColumnProfile, usual: Usual, profile: Profile) -> Iterator[str]:
    """A column that has read the list price all along is meant to, so a heal must not turn it to the other."""
    last = usual.runs[0] if usual.runs else now
    is_passed_over = not now.struck and not profile.parts.keys().isdisjoint(last.struck)
    if now.selector != last.selector and is_passed_over and not usual.has_values_of(now):
        yield "no longer reads the struck-out values that it did"


def badged(now: ColumnProfile, usual: Usual) -> Iterator[str]:
    """Where the cells took in a label before, it is part of the value."""
    if usual.parts and not any(run.badges for run in usual.runs):
        yield from (f"now takes in the new label {mark!r}" for mark in now.badges if not usual.knows(mark))


def rivalled(now: ColumnProfile, usual: Usual) -> Iterator[str]:
    alike = [run for run in usual.runs if run.selector == now.selector]
    is_new = now.rivalled and alike and not any(run.rivalled for run in alike)
    if is_new and (shapes.are_amounts(usual.values) or not usual.marks.issuperset(now.marks)):
        yield "now finds several values in a row, where there was one"


def preceded(now: ColumnProfile, usual: Usual) -> Iterator[str]:
    """A label that is put before the value in some rows takes its place there."""
    for mark, follower in now.followers.items() if usual.parts and usual.kept(now) < 1 else ():
        is_new = mark not in usual.marks and not usual.knows(mark)
        if is_new and follower in usual.marks and set(mark.split(".")[1:]).isdisjoint(follower.split(".")[1:]):
            yield f"now reads the new {mark!r}, which stands before {follower!r}"


def displaced(column: "Column", now: ColumnProfile, usual: Usual, profile: Profile, same_rows: bool) -> Iterator[str]:
    """The selector still finds something, but the value that it stood for is elsewhere in the row, or gone."""
    if not usual.runs or not now.values or usual.kept(now) >= 0.7:
        return
    counts = {run.matches for run in usual.runs if run.selector == now.selector}
    recounted = counts and now.matches not in counts and max(now.matches, *counts) > 1
    if recounted and (same_rows or shapes.differ(now.values, usual.values)):
        yield f"now finds {now.matches} values in a row, not {max(counts)}, and the first is like {now.values[0]!r}"
    if shapes.overlap(now.values, usual.values) >= 0.5:
        return
    if now.marks and usual.marks and usual.marks.isdisjoint(now.marks):
        if usual.parts.issuperset(now.marks):
            yield f"now reads {now.marks[0]!r}, which held something else"
        elif counts and not column.header and not usual.marks.isdisjoint(profile.parts):
            yield f"now reads {now.marks[0]!r}, though {min(usual.marks & profile.parts.keys())!r} is still there"


def out_of_place(column: "Column", now: ColumnProfile, history: Sequence[Profile]) -> Iterator[str]:
    """In a row with one element more or fewer than rows ever had, a selector that goes by place reads a neighbour."""
    runs = [run.columns[column.name] for run in history if column.name in run.columns]
    counts = {count for run in runs for count in run.peers}
    own = {value for run in runs for value in run.values}
    theirs = {value for run in history[:1] for other in run.columns.values() for value in other.values} - own
    for count, rows in now.peers.items() if len(counts) == 1 else ():
        for read, *beside in rows if count not in counts else ():
            if read not in own and (read in theirs or not own.isdisjoint(beside)):
                yield f"holds {read!r} in a row whose parts have moved by one place"


def slipped(look: ColumnProfile, first: ColumnProfile, whole: ColumnProfile) -> Iterator[str]:
    """On some pages the value is gone, and a loose selector reads the next element in its place."""
    if len(look.marks) != 1 or len(first.marks) != 1 or min(len(look.values), len(first.values)) < 3:
        return
    (now,), (was,) = look.marks, first.marks
    is_next = whole.followers.get(was) == now != was
    is_other = set(now.split(".")[1:]).isdisjoint(was.split(".")[1:]) and now != was
    if is_next or (is_other and shapes.likeness(look.values, first.values) < 0.5):
        yield f"reads {now!r}, where it read {was!r}"
