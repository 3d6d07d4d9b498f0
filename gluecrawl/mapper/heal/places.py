"""Row selectors made from the old one, for where a list has stayed in its place and its rows have changed."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

from turbohtml import Element

from gluecrawl.extract.config import Config
from gluecrawl.extract.selectors import BRACKETED, is_xpath
from gluecrawl.health.outsiders import HIDDEN, SIDE_BOXES, outsiders
from gluecrawl.health.profile import ALWAYS
from gluecrawl.health.strays import without_part_tests
from gluecrawl.mapper.markup import named_steps
from gluecrawl.mapper.records.selectors import excluding
from gluecrawl.pages.page import Page

_LAST_STEP = re.compile(rf"(?P<box>[^,]*[.#][^,]*?) (?P<child>> )?(?P<tag>[a-z][\w-]*)(?:{BRACKETED}|[^\s>+~,\[(])*")


def _last_step(config: Config) -> re.Match[str] | None:
    return None if config.data or is_xpath(config.row_selector) else _LAST_STEP.fullmatch(config.row_selector)


def old_boxes(config: Config, page: Page) -> list[Element]:
    """What the row selector finds without its last step, if that has a name."""
    step = _last_step(config)
    with suppress(ValueError):  # the last space was within brackets
        return page.document.select(step["box"]) if step else []
    return []


def renamed(config: Config, page: Page) -> str | None:
    """The old box's children by the name that most of them have now."""
    step = _last_step(config)
    if not (step and step["child"]):
        return None
    children = [child for box in old_boxes(config, page) for child in box.select(f":scope > {step['tag']}")]
    names = Counter(name.css for child in children for name in named_steps(child) if name.cost < 9)
    return next((f"{step['box']} > {css}" for css, n in names.most_common(1) if 2 * n > len(children) > 1), None)


def narrowed(config: Config, pages: Sequence[Page]) -> str | None:
    """The config's rows less the outsiders among them, if something that those have tells them apart."""
    wanted: list[Element] = []
    unwanted: list[Element] = []
    usual = [column.name for column in config.columns if column.source == "listing" and column.fill >= ALWAYS]
    for page in pages:
        rows, cells = config.row_records(page), config.rows(page)
        gaps = [[at for at, row in enumerate(cells) if row[name] is None] for name in usual]
        unwanted += outsiders(rows, gaps) if rows else []
        wanted += (row for row in rows if row not in unwanted)
    if not unwanted or is_xpath(config.row_selector):
        return config.row_selector
    selector = f":is({config.row_selector})" if "," in config.row_selector else config.row_selector
    for test in (f":not({box} *)" for box in (*SIDE_BOXES, *HIDDEN)):
        if all(row.matches(test) for row in wanted) and not all(row.matches(test) for row in unwanted):
            selector, unwanted = selector + test, [row for row in unwanted if row.matches(test)]
    tests = excluding(wanted, unwanted) if unwanted else ""
    # A test for what a row must hold would drop the first one that is sold out.
    return None if tests is None or re.search(r"(?<!:not\():has\(", tests) else selector + tests


def widened(config: Config, page: Page, missed: list[Element]) -> str | None:
    """The config's rows and the like items that it misses, if a class tells just those."""
    rows = config.row_records(page)
    if missed and (wider := without_part_tests(config.row_selector)) != config.row_selector:
        found, wanted = page.document.select(wider), [*rows, *missed]
        others = [item for item in found if item not in wanted]
        if set(found).issuperset(wanted) and (test := excluding(wanted, others) if others else "") is not None:
            return wider + test
    parts = [part for item in missed[:1] for part in (item, *item.select("*")[:3]) if part.tag == rows[0].tag]
    steps = (step.css for part in parts for step in named_steps(part))
    return next(
        (f"{config.row_selector}, {css}" for css in steps if len(page.document.select(css)) == len(missed)), None
    )
