"""Finds the link to each record's own page again, and the columns on those pages."""

from collections.abc import Collection
from functools import partial

from gluecrawl.columns import Row
from gluecrawl.errors import MappingError
from gluecrawl.extract.cells import Locator
from gluecrawl.extract.config import Column, page_record
from gluecrawl.mapper.candidates import RecordSet
from gluecrawl.mapper.choosing.choice import Choice
from gluecrawl.mapper.choosing.columns import context_of, main_link
from gluecrawl.mapper.heal.cell_checks import Record, check_cells
from gluecrawl.mapper.heal.evidence import Evidence
from gluecrawl.mapper.heal.known import Known
from gluecrawl.mapper.heal.listing import Found
from gluecrawl.mapper.heal.readings import read, with_columns
from gluecrawl.mapper.heal.remapping import Remapping
from gluecrawl.mapper.live.sampling import Site
from gluecrawl.pages.fetch import Fetch
from gluecrawl.pages.page import Page

_SAMPLE_PAGES = 10
_MOST_LINKS = 3


def find_details(found: Found, known: Known, site: Site, suspects: Collection[str], rendered: bool) -> list[Page]:
    """Changes the config, and gives the pages that it was tried on."""
    config = found.config
    columns = [column for column in config.columns if column.source == "detail" and column.selector]
    if not columns:
        return []
    error = MappingError("No link in the rows leads to their own pages any more.")
    for link, addresses in _links(found):
        # Known rows first, and among them those that had the most to show.
        pairs = {url: row for url, row in zip(addresses, found.rows, strict=True) if url and site.in_scope(url)}
        urls = sorted(pairs, key=lambda url: -sum((pairs[url] or {}).get(c.name) is not None for c in columns))
        urls = urls[:_SAMPLE_PAGES]
        answers = site.get([Fetch(url) for url in urls], render=rendered)
        pages = {url: page for url, page in zip(urls, answers, strict=True) if page and not page.wall}
        if not pages:
            continue
        # Selectors are written from the first two pages, so those are the best read and the worst.
        by_gaps = sorted(pages, key=lambda url: list(config.read_detail(pages[url]).cells.values()).count(None))
        pages = {url: pages[url] for url in (by_gaps[0], *reversed(by_gaps))}
        # What another link leads to is no page that the judge has seen.
        doubted = suspects if link == config.detail_link else [column.name for column in columns]
        weigh = partial(_evidence, columns, known, [pairs[url] for url in pages], doubted)
        remapping = Remapping(columns, known, list(pages.values()), weigh)
        try:
            healed = with_columns(config, remapping.columns_in(remapping.proposals.single))
            tried = [Record(p, page_record(p), healed.read_detail(p).cells, pairs[url]) for url, p in pages.items()]
            for before, after in zip(config.columns, healed.columns, strict=True):
                if before in columns:
                    check_cells(before, after, tried, known)
        except MappingError as refusal:
            error = refusal
            continue
        config.columns, config.detail_link = healed.columns, link
        return list(pages.values())
    raise error


def _evidence(
    columns: list[Column], known: Known, rows: list[Row | None], suspects: Collection[str], records: RecordSet
) -> Evidence:
    working = (c.name for c in columns if (reading := read(c, records)) and None not in reading.cells)
    return Evidence(records, known, rows, [name for name in working if name not in suspects], suspects)


def _links(found: Found) -> list[tuple[Locator, list[str | None]]]:
    records, old = found.records, found.config.detail_link
    links = [field.locator for field in main_link(Choice(records, [], {}, context_of(records, frozenset(), True)))]
    distinct: dict[tuple[str | None, ...], Locator] = {}
    for link in filter(None, [old, *links]):
        try:
            addresses = tuple(records.read(link))
        except ValueError:  # CSS where the records are now JSON
            continue
        if 2 * addresses.count(None) < len(addresses):
            distinct.setdefault(addresses, link)
    ranked = sorted(distinct.items(), key=lambda pair: pair[0].count(None))
    return [(link, list(addresses)) for addresses, link in ranked[:_MOST_LINKS]]
