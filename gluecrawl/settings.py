"""Scrapy's settings for the gluecrawl spider."""

from importlib.util import find_spec

BOT_NAME = "gluecrawl"
SPIDER_MODULES = ["gluecrawl.spiders"]
COMMANDS_MODULE = "gluecrawl.commands"
LOG_LEVEL = "INFO"
LOG_VERSIONS: list[str] = []
LOG_FORMATTER = "gluecrawl.pipelines.log.PipelineLogFormatter"
ASYNCIO_EVENT_LOOP = "uvloop.Loop" if find_spec("uvloop") else None

TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False
DOWNLOAD_VERIFY_CERTIFICATES = True
DOWNLOAD_MAXSIZE = 32 * 2**20  # after decompression
CONCURRENT_REQUESTS = 64  # over all hosts; a job's own concurrency is for each host
DEFAULT_REQUEST_HEADERS = {"Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"}

# With no other handler, no link can lead to a file or to any scheme but these.
DOWNLOAD_HANDLERS_BASE = dict.fromkeys(("http", "https"), "gluecrawl.downloads.http.HttpHandler")
DOWNLOAD_HANDLERS_BY_NAME = {"browser": "gluecrawl.downloads.browser.lazy.LazyBrowserHandler"}

# Scrapy's stock components decide each request on its own, in memory. Ours must hold across a crash and across
# workers, so robots.txt, pace, retries, redirects and depth are decided in gluecrawl.crawling instead.
DOWNLOADER_MIDDLEWARES_BASE: dict[str, int] = {}
SPIDER_MIDDLEWARES_BASE: dict[str, int] = {}
EXTENSIONS_BASE = {"scrapy.extensions.corestats.CoreStats": 0}

SPIDER_MIDDLEWARES = {
    "gluecrawl.middlewares.run.RunMiddleware": 100,
    "gluecrawl.middlewares.mapper.MapperMiddleware": 200,
}
ITEM_PIPELINES = {
    "gluecrawl.pipelines.export.ExportPipeline": 10,
    "gluecrawl.pipelines.store.StorePipeline": 20,
    "gluecrawl.pipelines.cache.CachePipeline": 30,
}

# Lets `scrapy crawl -O` name the formats that only we write. The export pipeline writes every feed.
FEED_EXPORTERS = dict.fromkeys(("tsv", "ndjson", "xlsx", "parquet", "txt", "md"), "scrapy.exporters.BaseItemExporter")
