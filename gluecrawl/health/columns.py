"""Compares each column with what it held before."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from gluecrawl.health import gaps, shapes, shifts, sources, values
from gluecrawl.health.tally import Tally
from gluecrawl.health.usual import Usual

if TYPE_CHECKING:
    from gluecrawl.extract.config import Config


def column_drift(config: "Config", tally: Tally, history: Sequence[Tally]) -> dict[str, str]:
    """For each column that cannot be trusted, the reason."""
    columns = [column for column in config.columns if column.name in tally.columns]
    usual = {column.name: Usual(column, history) for column in columns}
    telling = [name for name in usual if shapes.variety(tally.columns[name].values) > 0.8]
    same_rows = any(usual[name].kept(tally.columns[name]) > 0.9 for name in telling)
    pairs = shifts.pair_rows(tally, history[0]) if history else {}
    found = {}
    for column in columns:
        now, before = tally.columns[column.name], usual[column.name]
        reasons = (
            *gaps.emptied(column, now, before),
            *gaps.renamed(column, now, before, tally, same_rows),
            *sources.misread(column, now, before),
            *sources.displaced(column, now, before, tally, same_rows),
            *sources.preceded(now, before),
            *(shifts.shifted(column, tally, history[0], pairs) if pairs else ()),
            *values.changed(column, now, before),
            *values.swapped(column.name, tally, usual),
        )
        if reasons:
            found[column.name] = f"Column '{column.name}' (selector {column.selector!r}) {reasons[0]}."
    return found
