"""The lists that clicks could stand in."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice, product
from typing import NamedTuple

from msgspec.structs import replace
from turbohtml import Element

from gluecrawl.errors import MappingError
from gluecrawl.extract.config import Config
from gluecrawl.mapper import corrections
from gluecrawl.mapper.answers.rows import rows_for, whole_page
from gluecrawl.mapper.clicks.samples import Click, SamplePages
from gluecrawl.mapper.markup import Step, named_steps, tag_step

MOST_OFFERED = 6
STURDY = 9  # the cost of a name that is generated


class RowChoice(NamedTuple):
    rows: Config
    records: list[Element]


def record_of(click: Click, config: Config) -> Element | None:
    records = set(config.records(click.page)) if config.data is None and config.row_selector else set()
    return next((box for box in click.path if box in records), None)


def lists_holding(clicks: Sequence[Click], samples: SamplePages) -> list[RowChoice]:
    """The likeliest first. Each has every click in a row of its own. The whole page, as one record, comes last."""
    page = samples.shown[0]
    page_map = samples.page_map
    listed = {id: rows for id, rows in page_map.lists.items() if rows.data is None}
    own = [[id for id, rows in listed.items() if record_of(click, rows) is not None] for click in clicks]
    candidates = [*(listed[id] for id in own[-1]), *_siblings(clicks[-1])]
    # For lists that are to be united: the likeliest two of each click, by id or by selector.
    named = [[*ids[:1], *(rows.row_selector for rows in _siblings(c))][:2] for ids, c in zip(own, clicks, strict=True)]
    for answers in islice(product(*named), MOST_OFFERED) if clicks[1:] else ():
        with suppress(MappingError):
            candidates.append(rows_for(list(answers), page_map))
    found: dict[tuple[Element, ...], Config] = {}
    for rows in candidates:
        records = {record_of(click, rows) for click in clicks}
        if None not in records and len(records) == len(clicks) and (first := rows.records(page)):
            found.setdefault(tuple(first), rows)
    if clicks[1:] and not found:  # the person has thought again
        return lists_holding(clicks[-1:], samples)
    choices = [RowChoice(rows, list(records)) for records, rows in found.items()][:MOST_OFFERED]
    return [*choices, RowChoice(whole_page(page), [samples.outline(page).body])]


def _siblings(click: Click) -> Iterator[Config]:
    """For a list that was not proposed: each box around the click, with its like siblings."""
    path = click.path[:-2]
    for box, parent in zip(path, click.path[1:], strict=False):
        alike = (css for css in _names(box) if len(parent.select(f":scope > {css}")) > 1)
        if css := next(alike, None):
            anchor = next((above for above in path[path.index(box) + 1 :] if _names(above)[1:]), None)
            start = f"{_names(anchor)[0]} " if anchor not in (None, parent) else ""
            yield Config(row_selector=f"{start}{_names(parent)[0]} > {css}", columns=[])


def steps_for(element: Element) -> list[Step]:
    """The sturdiest first, and the bare tag last."""
    named = [step for step in named_steps(element, ids=True) if step.cost < STURDY]
    return [*named[:4], tag_step(element.tag)]


def _names(element: Element) -> list[str]:
    return [step.css for step in steps_for(element)]


def moved_to(rows: Config, config: Config, samples: SamplePages) -> Config:
    page = samples.shown[0]
    moved = corrections.in_list(config, rows, page)
    if config.data is not None and samples.data:  # its pager was that of the JSON
        moved = replace(moved, endpoint=None, pager=None)
    return replace(moved, needs_browser=page.rendered)
