"""Makes a person's corrections again on a new mapping. They are read from the config's versions."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise

from msgspec.structs import replace

from gluecrawl.columns import Wanted
from gluecrawl.errors import MappingError, UsageError
from gluecrawl.extract.config import Column, Config
from gluecrawl.mapper import corrections
from gluecrawl.mapper.live.sampling import Site
from gluecrawl.mapper.live.site import first_listing, repin, verify_config
from gluecrawl.mapper.verifying.doubts import settled
from gluecrawl.pages.page import Page


@dataclass
class Corrections:
    held: Config  # the config in use, which has them all
    wanted: Wanted
    examples: dict[str, str]
    rows: bool = False
    pager: bool = False
    columns: set[str] = field(default_factory=set)  # pointed, typed or added
    names: dict[str, str | None] = field(default_factory=dict)  # the mapper's name -> the person's, or None if dropped

    def excusing(self, wanted: Wanted) -> Wanted:
        """The mapper need not find what a person has had to point at, or has dropped."""
        known = self.columns | self.names.keys()
        return replace(
            wanted, columns=tuple(replace(c, optional=c.optional or c.name in known) for c in wanted.columns)
        )

    def applied_to(self, config: Config, start: Page, site: Site) -> tuple[Config, list[str]]:
        """And what became of them. One that no longer holds on the site is a doubt."""
        kept, lost = [], []
        for name, new_name in self.names.items():
            with suppress(UsageError):  # the new mapping has no such column
                config = corrections.renamed(config, name, new_name) if new_name else corrections.without(config, name)
                kept.append(new_name or name)
        parts = ["the rows"] * self.rows + [c.name for c in self.held.columns if c.name in self.columns]
        for part in [*parts, *["the pager"] * self.pager]:
            if again := next(filter(None, self._ways(part, config, start, site)), None):
                config = again
                kept.append(part)
            else:
                lost.append(f"Could not keep the correction of {part}: it no longer holds on the site.")
        changes = [f"Kept the corrections of {', '.join(dict.fromkeys(kept))}."] if kept else []
        return replace(config, doubts=[*config.doubts, *lost]), changes + lost

    def _ways(self, part: str, config: Config, start: Page, site: Site) -> Iterator[Config | None]:
        held = self.held
        if part == "the rows":
            with suppress(MappingError):
                own = {column.name: column for column in held.columns}
                wanted = replace(held, columns=[own.get(c.name) or Column(c.name, c.type) for c in config.columns])
                moved = corrections.in_list(wanted, replace(held, columns=[]), first_listing(held, start, site))
                yield _verified(replace(moved, count=held.count), start, site)
        elif part == "the pager":
            with suppress(MappingError):
                paged = replace(config, pager=held.pager)
                if held.pager is None or paged.read_listing(first_listing(paged, start, site)).next:
                    yield _verified(paged, start, site)
        else:
            column = next(column for column in held.columns if column.name == part)
            if column.type == "date" and self.wanted.date_order and column.format:
                column = replace(column, format=replace(column.format, date_order=self.wanted.date_order))
            if column.source == "detail" or _has_same_records(config, held, start, site):
                linked = replace(config, detail_link=config.detail_link or held.detail_link)
                yield _verified(corrections.with_column(settled(linked, ()), column), start, site)
            typed = corrections.with_column(config, Column(part, column.type))
            for example in filter(None, [self.examples.get(part), *column.samples[:1]]):
                with suppress(MappingError):
                    yield repin(typed, {part: example}, start, site, column.source == "detail")


def corrections_in(history: Sequence[tuple[str, Config]], examples: dict[str, str], wanted: Wanted) -> Corrections:
    """`history` has each version's reason and config, oldest first. `examples` are those that were ever given."""
    made = Corrections(history[-1][1], wanted, examples, columns=set(examples))
    if history[0][0] != "mapped":  # a person made the first version
        history = [("", Config(row_selector="", columns=[])), *history]
    for (_, before), (reason, after) in pairwise(history):
        if reason != "corrected":
            continue
        is_moved = not after.has_rows_of(before)
        made.rows |= is_moved
        made.pager |= after.pager != before.pager and not is_moved
        old, new = ({column.name: _reading(column) for column in each.columns} for each in (before, after))
        added = {name: reading for name, reading in new.items() if name not in old}
        for name in old.keys() - new.keys():
            new_name = next((each for each, reading in added.items() if reading.selector == old[name].selector), None)
            first = next((first for first, since in made.names.items() if since == name), name)
            made.names[first] = new_name
            if new_name and added[new_name] == old[name] and name not in made.columns:
                del new[new_name]
        made.columns |= {name for name, reading in new.items() if reading.selector and reading != old.get(name)}
    made.columns -= wanted.examples.keys()  # a new example outranks an old correction
    return made


def _reading(column: Column) -> Column:
    return replace(column, name="", fill=0.0, samples=[], doubt=None, format=None)


def _has_same_records(config: Config, held: Config, start: Page, site: Site) -> bool:
    with suppress(MappingError):
        page = first_listing(config, start, site)
        return config.has_rows_of(held) or (
            config.data == held.data and config.row_records(page) == held.row_records(page)
        )
    return False


def _verified(config: Config, start: Page, site: Site) -> Config | None:
    with suppress(MappingError):
        return verify_config(config, start, site)
    return None
