"""Scrapy's settings. What only the gluecrawl spider can work with is kept apart, so that `scrapy shell` works too."""

from importlib.util import find_spec
from typing import Any

BOT_NAME = "gluecrawl"
SPIDER_MODULES = ["gluecrawl.spiders"]
COMMANDS_MODULE = "gluecrawl.commands"
LOG_LEVEL = "INFO"
LOG_VERSIONS: list[str] = []
ASYNCIO_EVENT_LOOP = "uvloop.Loop" if find_spec("uvloop") else None

TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False
ROBOTSTXT_OBEY = True
DOWNLOAD_VERIFY_CERTIFICATES = True
DOWNLOAD_MAXSIZE = 32 * 2**20  # after decompression
CONCURRENT_REQUESTS = 64  # over all hosts; a job's own concurrency is for each host
DEFAULT_REQUEST_HEADERS = {"Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"}

# Lets `scrapy crawl -O` name the formats that only we write. The export pipeline writes every feed.
FEED_EXPORTERS = dict.fromkeys(("tsv", "ndjson", "xlsx", "parquet", "txt", "md"), "scrapy.exporters.BaseItemExporter")

# The spider's components take the place of Scrapy's stock ones, in any project. A project's own are kept.
spider_settings: dict[str, Any] = {
    # With no other handler, no link can lead to a file or to any scheme but these.
    "DOWNLOAD_HANDLERS_BASE": dict.fromkeys(("http", "https"), "gluecrawl.downloads.http.HttpHandler"),
    "DOWNLOAD_HANDLERS_BY_NAME": {"browser": "gluecrawl.downloads.browser.lazy.LazyBrowserHandler"},
    # The stock middlewares decide each request on its own, in memory. Our decisions must hold across a crash and
    # across workers, so robots.txt, pace, retries, redirects and depth are left to gluecrawl.crawling.
    "DOWNLOADER_MIDDLEWARES_BASE": {},
    "SPIDER_MIDDLEWARES_BASE": {
        "gluecrawl.middlewares.run.RunMiddleware": 1,
        "gluecrawl.middlewares.mapper.MapperMiddleware": 2,
    },
    "ITEM_PIPELINES_BASE": {
        "gluecrawl.pipelines.export.ExportPipeline": 1,
        "gluecrawl.pipelines.store.StorePipeline": 2,
        "gluecrawl.pipelines.cache.CachePipeline": 3,
    },
    "EXTENSIONS_BASE": {"scrapy.extensions.corestats.CoreStats": 0},
    "LOG_FORMATTER": "gluecrawl.pipelines.log.PipelineLogFormatter",
}
