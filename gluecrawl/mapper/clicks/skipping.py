"""The rows that a click on one that is no record could leave out."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from msgspec.structs import replace
from turbohtml import Element, convert

from gluecrawl.extract.config import WHOLE_PAGE, Config
from gluecrawl.extract.paging.controls import ancestors
from gluecrawl.extract.selectors import compile_selector, is_xpath
from gluecrawl.mapper.answers.rows import skipping
from gluecrawl.mapper.clicks.in_json import record_behind
from gluecrawl.mapper.clicks.lists import MOST_OFFERED, record_of, steps_for
from gluecrawl.mapper.clicks.samples import Click, SamplePages
from gluecrawl.mapper.markup import Step, literal

LONGEST_MARK = 40  # characters
MOST_COMPARED = 100
OWN, INNER, BY_TEXT, BY_PLACE = range(4)  # the sturdiest kind of test first


class Test(NamedTuple):
    """True of the rows to leave out."""

    kind: int
    query: str  # an XPath predicate, or a JMESPath condition
    css: str = ""
    said: str = ""


class Skip(NamedTuple):
    config: Config
    left_out: list[Any]
    said: str


def ways_to_skip(clicks: Sequence[Click], config: Config, samples: SamplePages) -> list[Skip]:
    """Each leaves out all the clicked rows. The likeliest first."""
    records = [row for page in samples.listings(config) for row in config.row_records(page)]
    found = (record_of(click, config) if config.data is None else record_behind(click, records) for click in clicks)
    strays = [row for row in found if row is not None]
    if not strays or config.row_selector in (WHOLE_PAGE, "@"):
        return []
    others = [row for row in records if row not in strays][:MOST_COMPARED]
    tests = _tests(strays[-1], clicks[-1].element, others) if config.data is None else _json_tests(strays[-1])
    ways: dict[tuple[bool, ...], tuple[Test, list[Any]]] = {}
    for test in sorted(dict.fromkeys(tests), key=lambda test: test.kind):
        fits = tuple(_fits(test, row) for row in records)
        left_out = [row for row, is_out in zip(records, fits, strict=True) if is_out]
        if all(stray in left_out for stray in strays) and not all(fits):
            ways.setdefault(fits, (test, left_out))
    if strays[1:] and not ways:  # the person has thought again
        return ways_to_skip(clicks[-1:], config, samples)
    ranked = sorted(ways.values(), key=lambda way: (2 * len(way[1]) > len(records), way[0].kind, len(way[1])))
    offered = [*ranked[:MOST_OFFERED], *(way for way in ranked[MOST_OFFERED:] if way[0].kind == BY_TEXT)]
    return [Skip(_without(config, test), left_out, test.said) for test, left_out in offered]


def _fits(test: Test, row: Any) -> bool:
    if not isinstance(row, Element):
        return test in _json_tests(row)
    return row.matches(test.css) if test.css else bool(compile_selector(f"self::*[{test.query}]").find(row))


def _without(config: Config, test: Test) -> Config:
    rows = config.row_selector
    if config.data is not None:
        return replace(config, row_selector=f"{rows} | [?!({test.query})]")
    if test.css and not is_xpath(rows):
        return skipping(config, test.css)
    path = rows if is_xpath(rows) else convert.css_to_xpath(rows)
    return replace(config, row_selector=f"({path})[not({test.query})]")


def _tests(stray: Element, clicked: Element, others: list[Element]) -> Iterator[Test]:
    def inside(row: Element) -> dict[Step, None]:
        return dict.fromkeys(step for part in row.select("*")[:80] for step in steps_for(part))

    yield from (Test(OWN, f"self::{step.xpath}", step.css) for step in steps_for(stray))
    boxes = (step for box in ancestors(stray, 5) for step in steps_for(box)[:-1])
    yield from (Test(OWN, f"ancestor::{step.xpath}", f"{step.css} *") for step in boxes)
    yield from (Test(INNER, f".//{step.xpath}", f":has({step.css})") for step in inside(stray))
    usual = Counter(step for row in others[:: len(others) // 12 + 1] for step in inside(row))
    yield from (Test(INNER, f"not(.//{step.xpath})", f":not(:has({step.css}))") for step, _ in usual.most_common())
    if 0 < len(mark := " ".join(next(clicked.stripped_strings, "").split())) <= LONGEST_MARK:
        yield Test(BY_TEXT, f".//text()[normalize-space() = {literal(mark)}]", said=f"with “{mark}”")
    yield Test(BY_PLACE, "not(preceding-sibling::*[1])", ":first-child", "by coming first")
    yield Test(BY_PLACE, "not(following-sibling::*[1])", ":last-child", "by coming last")


def _json_tests(record: Any) -> Iterator[Test]:
    for key, value in record.items() if isinstance(record, dict) else ():
        is_word = isinstance(value, str) and len(value) <= LONGEST_MARK and "`" not in value
        if is_word or value is None or isinstance(value, bool):
            query = f"{json.dumps(key)} == `{json.dumps(value)}`"
            yield Test(BY_TEXT if is_word else OWN, query, said=f"with {key} {json.dumps(value, ensure_ascii=False)}")
