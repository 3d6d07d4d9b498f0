"""Keeps whole pages and tracebacks out of Scrapy's log. The run reports a pipeline's error in plain words."""

import logging
from typing import Any

from scrapy.logformatter import LogFormatter, LogFormatterResult


class PipelineLogFormatter(LogFormatter):
    def scraped(self, *args: Any, **kwargs: Any) -> Any:
        return None

    def item_error(self, *args: Any, **kwargs: Any) -> LogFormatterResult:
        return {"level": logging.DEBUG, "msg": "A pipeline failed", "args": {}}
