"""Compares each column with what it held before."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from gluecrawl.health import gaps, shapes, shifts, sources, values
from gluecrawl.health.profile import Profile
from gluecrawl.health.usual import Usual

if TYPE_CHECKING:
    from gluecrawl.extract.config import Config


def column_drift(config: "Config", profile: Profile, history: Sequence[Profile]) -> dict[str, str]:
    """For each column that cannot be trusted, the reason."""
    columns = [column for column in config.columns if column.name in profile.columns]
    usual = {column.name: Usual(column, history) for column in columns}
    telling = [name for name in usual if shapes.variety(profile.columns[name].values) > 0.8]
    same_rows = any(usual[name].kept(profile.columns[name]) > 0.9 for name in telling)
    pairs = shifts.pair_rows(profile, history[0]) if history else {}
    found = {}
    for column in columns:
        now, before = profile.columns[column.name], usual[column.name]
        reasons = (
            *gaps.emptied(column, now, before),
            *gaps.renamed(column, now, before, profile, same_rows),
            *sources.struck(column, now, before),
            *sources.unstruck(now, before, profile),
            *sources.rivalled(now, before),
            *sources.badged(now, before),
            *values.in_another_unit(column, now, before),
            *sources.displaced(column, now, before, profile, same_rows),
            *sources.preceded(now, before),
            *(shifts.shifted(column, profile, history[0], pairs) if pairs else ()),
            *values.changed(column, now, before),
            *values.swapped(column.name, profile, usual),
        )
        if reasons:
            found[column.name] = f"Column '{column.name}' (selector {column.selector!r}) {reasons[0]}."
    return found
