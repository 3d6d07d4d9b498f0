"""The lists that clicks could stand in, and the rows that a click could leave out."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from msgspec.structs import replace
from turbohtml import Element

from gluecrawl.errors import MappingError
from gluecrawl.extract.config import WHOLE_PAGE, Config
from gluecrawl.extract.paging.controls import ancestors
from gluecrawl.mapper import corrections
from gluecrawl.mapper.answers.rows import rows_for, skipping, whole_page
from gluecrawl.mapper.clicks.samples import Click, SamplePages
from gluecrawl.mapper.markup import named_steps, tag_step
from gluecrawl.mapper.views.page_map import PageMap

MOST_OFFERED = 6
STURDY = 9  # the cost of a name that is generated


class RowChoice(NamedTuple):
    rows: Config
    records: list[Element]  # those that it takes, or those that it leaves out


def record_of(click: Click, config: Config) -> Element | None:
    records = set(config.records(click.page)) if config.data is None and config.row_selector else set()
    return next((box for box in click.path if box in records), None)


def lists_holding(clicks: Sequence[Click], samples: SamplePages) -> list[RowChoice]:
    """The likeliest first. Each has every click in a row of its own. The whole page, as one record, comes last."""
    page = samples.shown[0]
    page_map = PageMap([samples.outline(each) for each in samples.shown])
    listed = {id: rows for id, rows in page_map.lists.items() if rows.data is None}
    own = [[id for id, rows in listed.items() if record_of(click, rows) is not None] for click in clicks]
    candidates = [*(listed[id] for id in own[-1]), *_siblings(clicks[-1])]
    with suppress(MappingError):
        candidates += [rows_for([ids[0] for ids in own], page_map)] if clicks[1:] and all(own) else []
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


def _names(element: Element) -> list[str]:
    """CSS for it, the sturdiest first and the bare tag last."""
    named = [step.css for step in named_steps(element, ids=True) if step.cost < STURDY]
    return [*named[:4], tag_step(element.tag).css]


def moved_to(rows: Config, config: Config, samples: SamplePages) -> Config:
    page = samples.shown[0]
    moved = corrections.in_list(config, rows, page)
    if config.data is not None and samples.data:  # its pager was that of the JSON
        moved = replace(moved, endpoint=None, pager=None)
    return replace(moved, needs_browser=page.rendered)


def ways_to_skip(clicks: Sequence[Click], config: Config, samples: SamplePages) -> list[RowChoice]:
    """Tests that leave out the clicked rows, those that leave out fewest others first."""
    strays = [row for click in clicks if (row := record_of(click, config)) is not None]
    if not strays or config.row_selector == WHOLE_PAGE:
        return []
    records = [row for page in samples.shown for row in config.row_records(page)]
    others = [row for row in records if row not in strays]
    found: dict[tuple[Element, ...], tuple[bool, RowChoice]] = {}
    for test in dict.fromkeys(_tests(strays[-1], others)):
        left_out = [row for row in records if row.matches(test)]
        if set(strays) <= set(left_out) and len(left_out) < len(records) and tuple(left_out) not in found:
            with suppress(MappingError):
                found[tuple(left_out)] = test.endswith("-child"), RowChoice(skipping(config, test), left_out)
    if strays[1:] and not found:
        return ways_to_skip(clicks[-1:], config, samples)
    # A name of the row's own marks its kind, so it goes first unless it takes most rows with it.
    ranked = sorted(found.values(), key=lambda pair: (2 * len(pair[1].records) > len(records), pair[0]))
    return [choice for _, choice in ranked[:MOST_OFFERED]]


def _tests(stray: Element, others: list[Element]) -> Iterator[str]:
    def inside(row: Element) -> list[str]:
        return [css for part in row.select("*")[:60] for css in _names(part)]

    usual = set.intersection(*(set(inside(row)) for row in others[len(others) // 2 :][:2])) if others else set()
    yield from _names(stray)
    yield from (f"{css} *" for box in ancestors(stray, 3) for css in _names(box)[:-1])
    marks = [f":has({css})" for css in inside(stray)] + [f":not(:has({css}))" for css in sorted(usual)]
    yield from sorted(marks, key=lambda test: sum(row.matches(test) for row in others[:100]))
    yield from (":first-child", ":last-child")
