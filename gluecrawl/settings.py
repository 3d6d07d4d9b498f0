"""Scrapy's settings where there is no project. In a project, they are the gluecrawl spider's defaults."""

import typing
from importlib.util import find_spec

from gluecrawl.environment import Project

if typing.TYPE_CHECKING:
    from scrapy.settings import Settings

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

FEED_EXPORTERS = {
    "tsv": "gluecrawl.pipelines.tsv.TsvItemExporter",
    "ndjson": "scrapy.exporters.JsonLinesItemExporter",
}


def scrapy_settings(project: Project | None) -> "Settings":
    from scrapy.settings import Settings

    settings = Settings()
    settings.setmodule(__name__, "default")
    if project:
        settings.setmodule(project.load(), "project")
        settings.set("SETTINGS_MODULE", project.module)
    return settings
