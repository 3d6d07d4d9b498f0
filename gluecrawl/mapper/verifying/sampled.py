"""Replays a config on a sample of a very long page, so that mapping it costs less than scraping it."""

from typing import Any

from gluecrawl.columns import Row
from gluecrawl.extract.config import Config
from gluecrawl.mapper.tallies import spread
from gluecrawl.pages.page import Page

MOST_READ = 3000  # records of a page


def sampled_records(config: Config, page: Page) -> list[Any]:
    return config.row_records(page, spread(config.records(page), MOST_READ))


def sampled_rows(config: Config, page: Page) -> list[Row]:
    return config.rows(page, True, spread(config.records(page), MOST_READ))


def row_count(config: Config, page: Page) -> int:
    """Exact, unless the page is very long and only records outside the sample are blank."""
    records = config.records(page)
    sample = spread(records, MOST_READ)
    if len(config.row_records(page, sample)) == len(sample):
        return len(records)
    return len(config.row_records(page, records))
