"""The rows and the pager that an answer to the map stands for."""

import re
from contextlib import suppress

from msgspec.structs import replace

from gluecrawl.errors import MappingError
from gluecrawl.extract.config import WHOLE_PAGE, Column, Config
from gluecrawl.extract.embedded import Data
from gluecrawl.extract.paging import Pager
from gluecrawl.extract.paging.controls import control_fetch
from gluecrawl.extract.selectors import ALTERNATIVE, compile_selector, element_behind, is_xpath
from gluecrawl.mapper.answers.forms import AnswerError
from gluecrawl.mapper.answers.sturdy import is_brittle
from gluecrawl.mapper.answers.written import admitted
from gluecrawl.mapper.live.paging import second_page
from gluecrawl.mapper.live.sampling import Site, fetch_pages
from gluecrawl.mapper.pagination.proving import paged_by
from gluecrawl.mapper.views.page_map import PageMap, WayOn
from gluecrawl.pages.page import Page

PAGE = "page"
ID = re.compile(r"[rp]\d+")


def rows_for(answers: list[str], page_map: PageMap) -> Config:
    """A config with no columns yet."""
    page = page_map.page
    if [answer.strip() for answer in answers] == [PAGE]:
        return whole_page(page)
    lists = [_list_for(answer.strip(), page_map) for answer in dict.fromkeys(answers)]
    rows = lists[0] if len(lists) == 1 else _united(lists, page)
    records = rows.records(page)
    if not records or (rows.data is None and records[0] not in page_map.outline.mass):
        raise AnswerError(f"The rows {answers} are not in the page's content.")
    return replace(rows)


def whole_page(page: Page) -> Config:
    is_json = page.json is not None
    return Config(row_selector="@" if is_json else WHOLE_PAGE, data=Data() if is_json else None, columns=[])


def _list_for(answer: str, page_map: PageMap) -> Config:
    if ID.fullmatch(answer):
        if answer not in page_map.lists:
            raise AnswerError(f"The map has no list {answer}.")
        return page_map.lists[answer]
    is_json = page_map.page.json is not None
    written = Config(row_selector=admitted(answer, is_json), data=Data() if is_json else None, columns=[])
    if is_json or not is_brittle(written.row_selector):
        return written
    records = written.records(page_map.page)
    same = (rows for rows in page_map.lists.values() if rows.data is None and rows.records(page_map.page) == records)
    return next((rows for rows in same if not is_brittle(rows.row_selector)), written)


def _united(lists: list[Config], page: Page) -> Config:
    if not lists or any(rows.data is not None for rows in lists):
        raise AnswerError("Give one list, or several that are all in the page's HTML.")
    selectors = list(dict.fromkeys(rows.row_selector for rows in lists))
    if len({is_xpath(selector) for selector in selectors}) > 1:
        raise AnswerError("These lists cannot be united by their ids. Write one selector for all the rows.")
    united = Config(row_selector=(" | " if is_xpath(selectors[0]) else ", ").join(selectors), columns=[])
    sections = [rows.section for rows in lists if rows.section]
    wanted = {row for rows in lists for row in rows.records(page)}
    if sections and set(united.records(page)) != wanted:
        heads = ", ".join(dict.fromkeys(section.selector for section in sections))
        united.section = replace(sections[0], also=tuple(each.heading for each in sections[1:]), selector=heads)
    if set(united.records(page)) != wanted:
        raise AnswerError("These lists cannot be united by their ids. Write one selector for all the rows.")
    return united


def skipping(rows: Config, skip: str | None) -> Config:
    if not skip or rows.row_selector == WHOLE_PAGE:
        return replace(rows)
    if rows.data is not None or is_xpath(rows.row_selector) or is_xpath(test := admitted(skip)):
        raise AnswerError("`skip` takes CSS, for rows that CSS finds. Write a selector for the rows instead.")
    return replace(
        rows,
        row_selector=", ".join(
            f"{each}:not({test})" for each in map(str.strip, ALTERNATIVE.findall(rows.row_selector))
        ),
    )


def pager_for(answer: str | None, rows: Config, page_map: PageMap, site: Site) -> tuple[Pager | None, Page | None]:
    """The rule that follows the chosen link, and the page that proves it."""
    if not answer or rows.row_selector in (WHOLE_PAGE, "@"):
        return None, None
    page, way = page_map.page, _way_for(answer.strip(), page_map)
    # Before there are columns, a record's whole text tells it from those of the page before.
    trial = replace(rows, columns=[Column("all", "text", selector="." if rows.data is None else "to_string(@)")])
    if way.pagers:
        paging = second_page(trial, page, site, way.pagers)
        if paging.pager is not None:
            return paging.pager, paging.second
    elif way.fetch.method == "GET":
        with suppress(MappingError):
            return paged_by(trial, way.fetch.url, page, site).pager, fetch_pages(site, [way.fetch], page)[0]
    if fetch_pages(site, [way.fetch], page):
        raise AnswerError(f"{answer} gives no further rows, so it is not the next page.")
    return None, None


def _way_for(answer: str, page_map: PageMap) -> WayOn:
    if answer in page_map.ways:
        return page_map.ways[answer]
    if not ID.fullmatch(answer) and page_map.page.json is None:
        for found in compile_selector(admitted(answer)).find(page_map.page.document):
            control = element_behind(found)
            if control is not None and (fetch := control_fetch(control, page_map.page)):
                return WayOn(fetch, "", [])
    raise AnswerError(f"The page has no link {answer!r} to a next page.")
