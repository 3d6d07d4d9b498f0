"""Give a URL and say what you want: rows or markdown out, replayed on every later run."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from gluecrawl.errors import GluecrawlError, MappingError, UsageError
from gluecrawl.version import __version__ as __version__

if TYPE_CHECKING:
    from gluecrawl.api import (
        FailedRunError,
        PartialRunError,
        Run,
        RunError,
        StaleRunError,
        UnsureRunError,
        accept,
        crawl,
        run,
        scrape,
    )
    from gluecrawl.mapper.pagination import find_next_url
    from gluecrawl.mapper.saved import map_pages
    from gluecrawl.pages.page import Page

__all__ = [
    "FailedRunError",
    "GluecrawlError",
    "MappingError",
    "Page",
    "PartialRunError",
    "Run",
    "RunError",
    "StaleRunError",
    "UnsureRunError",
    "UsageError",
    "accept",
    "crawl",
    "find_next_url",
    "map_pages",
    "run",
    "scrape",
]

# Imported on first use, so that quick commands do not pay for the parser or the mapper.
_HOMES = {"Page": "pages.page", "map_pages": "mapper.saved", "find_next_url": "mapper.pagination"}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'gluecrawl' has no attribute {name!r}")
    return getattr(import_module(f"gluecrawl.{_HOMES.get(name, 'api')}"), name)
