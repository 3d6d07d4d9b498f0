"""TSV for other spiders. It is apart from `export`, since importing Scrapy's exporters can take 50 ms."""

from typing import Any

from scrapy.exporters import CsvItemExporter


class TsvItemExporter(CsvItemExporter):
    def __init__(self, file: Any, **options: Any) -> None:
        super().__init__(file, **{"delimiter": "\t", **options})
