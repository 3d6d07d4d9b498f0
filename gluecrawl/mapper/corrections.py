"""Changes that a person makes to a config. Each gives a new config, which is still to be verified on the site."""

import re
from collections.abc import Iterator

from msgspec import structs
from turbohtml import Element

from gluecrawl.columns import ColumnType, DateOrder, WantedColumn, parse_columns
from gluecrawl.errors import MappingError, UsageError
from gluecrawl.extract.config import Column, Config
from gluecrawl.extract.paging import Pager, next_fetch
from gluecrawl.extract.paging.controls import CONTROLS, ancestors, control_fetch, hints, label
from gluecrawl.extract.paging.rules import NextLink, PageNumbers
from gluecrawl.mapper.live.sampling import Site, fetch_pages
from gluecrawl.mapper.pagination import propose_pagers
from gluecrawl.mapper.pagination.anchors import selectors
from gluecrawl.mapper.verifying.formats import learn_format
from gluecrawl.mapper.verifying.verify import LIST_SEPARATORS
from gluecrawl.pages.page import Page

ADDRESS = re.compile(r"https?://|\.{0,2}/")


def renamed(config: Config, name: str, new_name: str) -> Config:
    changed = _with(config, name, structs.replace(_column(config, name), name=new_name))
    parse_columns(WantedColumn(column.name) for column in changed.columns)
    return changed


def retyped(config: Config, name: str, type: ColumnType, language: str | None, order: DateOrder | None) -> Config:
    column = structs.replace(_column(config, name), type=type, format=None, split=None)
    if type != "date":
        column.exact = None
    if type == "url" and not all(map(ADDRESS.match, column.samples)):  # any text would pass for a relative address
        raise MappingError(f"The values of '{name}', such as {column.samples[0]!r}, are not links. Keep it as text.")
    if type == "array":
        column.split = next((mark for mark in LIST_SEPARATORS if any(mark in text for text in column.samples)), None)
        if column.join is not None:
            column.join = column.split = None
    if type == "date" and order:
        column.format = learn_format(name, type, column.samples, language, order)
    return _with(config, name, column)


def without(config: Config, name: str) -> Config:
    dropped = _column(config, name)
    kept = [column for column in config.columns if column is not dropped]
    if not any(column.selector for column in kept):
        raise UsageError("A job needs at least one column. Add another before you drop this one.")
    return structs.replace(config, columns=kept)


def paged_by(config: Config, url: str, page: Page, site: Site) -> Config:
    """The config with a pager that follows the page's link to `url`, and the like link on later pages."""
    rows = config.rows(page, raw=True)
    controls = [c for c in page.document.select(CONTROLS) if (fetch := control_fetch(c, page)) and fetch.url == url]
    rules = [*propose_pagers(page, len(rows)), *(rule for control in controls for rule in _rules(control))]
    leading = {rule: fetch for rule in rules if (fetch := next_fetch(rule, page, len(rows))) and fetch.url == url}
    if not leading:
        raise MappingError(f"No rule for the link to {url} would hold on later pages. Pick a link such as 'Next'.")
    following = fetch_pages(site, list(leading.values())[:1], page)
    if not following or all(row in rows for row in config.rows(following[0], raw=True)):
        raise MappingError(f"{url} gave no further rows, so it is not the next page. Pick another link.")

    def merit(rule: Pager) -> int:
        """On the second page, the same selector may well find the way back."""
        onward = next_fetch(rule, following[0], len(rows))
        return 0 if onward is None else -1 if onward.url in (page.url, url) else 1

    return structs.replace(config, pager=max(leading, key=merit))


def _rules(control: Element) -> Iterator[Pager]:
    if label(control).isdecimal():
        yield from (PageNumbers(selector) for box in ancestors(control, 3) for selector in selectors(box))
        return
    for text in (label(control), *hints(control)):
        if text and not re.search(r"\d", text):
            yield from (NextLink(selector, text) for selector in selectors(control))
    yield from map(NextLink, selectors(control))


def _column(config: Config, name: str) -> Column:
    for column in config.columns:
        if column.name == name:
            return column
    raise UsageError(f"There is no column {name!r:.120}. The job has: {', '.join(c.name for c in config.columns)}.")


def _with(config: Config, name: str, column: Column) -> Config:
    return structs.replace(config, columns=[column if each.name == name else each for each in config.columns])
