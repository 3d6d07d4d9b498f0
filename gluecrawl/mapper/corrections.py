"""Changes that a person makes to a config. Each gives a new config, which is still to be verified on the site."""

import re

from msgspec import structs

from gluecrawl.columns import ColumnType, DateOrder, Wanted, WantedColumn, parse_columns
from gluecrawl.errors import MappingError, UsageError
from gluecrawl.extract.cells import Locator, Reader
from gluecrawl.extract.config import PARENT_LINK, WHOLE_PAGE, Alternative, Column, Config, Rows
from gluecrawl.mapper.choosing.columns import main_link
from gluecrawl.mapper.goal.goals import Goal, read_goal
from gluecrawl.mapper.live.paging import second_page
from gluecrawl.mapper.live.sampling import Site
from gluecrawl.mapper.mapper import Mapper
from gluecrawl.mapper.pagination import find_count
from gluecrawl.mapper.verifying.doubts import NOT_FOUND, WRONG_COLUMN, settled
from gluecrawl.mapper.verifying.formats import learn_format
from gluecrawl.mapper.verifying.verify import LIST_SEPARATORS, draft_config
from gluecrawl.pages.page import Page

ADDRESS = re.compile(r"https?://|\.{0,2}/")


def renamed(config: Config, name: str, new_name: str) -> Config:
    changed = _with(config, name, structs.replace(_column(config, name), name=new_name))
    parse_columns(WantedColumn(column.name) for column in changed.columns)
    changed.doubts = [
        doubt.replace(repr(name), repr(new_name), 1) if _is_about(doubt, name) else doubt for doubt in config.doubts
    ]
    changed.alternatives = [
        structs.replace(
            each, columns=[structs.replace(c, name=new_name) if c.name == name else c for c in each.columns]
        )
        for each in config.alternatives
    ]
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


def with_column(config: Config, column: Column) -> Config:
    """In the place of the column with its name, or else last. That answers the doubts about it."""
    columns = {each.name: each for each in config.columns} | {column.name: column}
    parse_columns(map(WantedColumn, columns))
    answered = [doubt for doubt in config.doubts if _is_about(doubt, column.name)]
    return structs.replace(config, columns=list(columns.values())).without_doubts(answered)


def without(config: Config, name: str) -> Config:
    dropped = _column(config, name)
    kept = [column for column in config.columns if column is not dropped]
    if not any(column.selector for column in kept):
        raise UsageError("A job needs at least one column. Add another before you drop this one.")
    return structs.replace(config, columns=kept).without_doubts([d for d in config.doubts if _is_about(d, name)])


def in_list(config: Config, rows: Config, page: Page) -> Config:
    """The config moved to these rows. A column that reads nothing in them is chosen anew."""
    reader, records = Reader(page), rows.records(page)

    def still_reads(locator: Locator | None) -> bool:
        is_alike = (rows.data, rows.row_selector == WHOLE_PAGE) == (config.data, config.row_selector == WHOLE_PAGE)
        return bool(is_alike and locator and 2 * sum(map(bool, reader.texts(locator, records))) > len(records))

    link = config.detail_link if still_reads(config.detail_link) else None
    kept = [c for c in config.columns if c.selector and (link if c.source == "detail" else still_reads(c))]
    lacked = tuple(WantedColumn(c.name, c.type, optional=True) for c in config.columns if c not in kept)
    goal = read_goal(Wanted(columns=lacked)) if lacked else Goal(open_ended=True)
    chosen = draft_config(Mapper(goal).within(rows, page)).columns if lacked or not kept else []
    columns = [*kept, *(structs.replace(column, doubt=None) for column in chosen)]
    other = Alternative(shows="", examples={}, columns=columns, rows=Rows(rows.row_selector, rows.section, rows.data))
    return structs.replace(config.taking(other), detail_link=link, notes=[])


def with_child_rows(config: Config, rows: Config, pointed: list[str]) -> Config:
    """A column that the children now have is no longer their record's."""
    assert config.children and config.detail_link
    own = {column.name for column in rows.columns}
    kept = [column for column in config.columns if column.name not in own]
    if not any(column.selector for column in kept):
        kept.append(Column(PARENT_LINK, "url", **structs.asdict(config.detail_link)))
    children = structs.replace(config.children, rows=structs.replace(rows, doubts=[]))
    config = settled(config, pointed)
    return structs.replace(config, columns=kept, children=children, doubts=[*config.doubts, *rows.doubts])


def repaged(config: Config, page: Page, site: Site) -> Config:
    """For other rows than it was made for: with a pager only if that leads to more of them, and with their count."""
    if config.row_selector == WHOLE_PAGE:
        return structs.replace(config, pager=None, count=None)
    paging = second_page(config, page, site, [config.pager] if config.pager else [], or_proposed=True)
    if paging.second is not None and not config.row_records(paging.second):
        paging.pager = None
    config = structs.replace(config, count=config.count or find_count(page, len(config.row_records(page))))
    paging.apply_to(config)
    return config


def record_link(config: Config, listing: Page, shown: Page | None = None) -> Locator | None:
    """What leads from each row to its own page. `shown` is the page that shows the rows, where they are JSON."""
    if config.detail_link or config.row_selector == WHOLE_PAGE:
        return config.detail_link
    choice = Mapper(Goal(open_ended=True)).within(config, listing)
    if links := main_link(choice):
        return links[0].locator
    on_page = set(shown.links) if shown and config.data is not None else set()
    for field in choice.records.fields if on_page else ():
        if field.variety > 0.9 and 2 * sum(listing.resolve(value) in on_page for value in field.filled) > len(
            field.values
        ):
            return structs.replace(field.locator, link=True)
    return None


def _is_about(doubt: str, name: str) -> bool:
    return doubt.startswith((NOT_FOUND.format(name), WRONG_COLUMN.format(name)))


def _column(config: Config, name: str) -> Column:
    for column in config.columns:
        if column.name == name:
            return column
    raise UsageError(f"There is no column {name!r:.120}. The job has: {', '.join(c.name for c in config.columns)}.")


def _with(config: Config, name: str, column: Column) -> Config:
    return structs.replace(config, columns=[column if each.name == name else each for each in config.columns])
