"""`scrapy crawl`, which for a job takes all of Gluecrawl's formats and exits with the code of the verdict."""

import argparse
import gc
from contextlib import suppress

from scrapy.commands import crawl
from scrapy.spiderloader import get_spider_loader

from gluecrawl.environment import collect_seldom
from gluecrawl.exports.targets import MEDIA_TYPES
from gluecrawl.jobs.destinations import is_database
from gluecrawl.spiders.gluecrawl import GluecrawlSpider


class Command(crawl.Command):
    _runs_job = False

    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        assert self.settings is not None
        with suppress(KeyError, IndexError):  # Scrapy says what is wrong
            self._runs_job = issubclass(get_spider_loader(self.settings).load(args[0]), GluecrawlSpider)
        if self._runs_job:  # -O takes a format only if it has an exporter. This one is never used
            formats = self.settings["FEED_EXPORTERS_BASE"]
            for name in (*MEDIA_TYPES, "ndjson"):
                formats.setdefault(name, "scrapy.exporters.BaseItemExporter")
            for urls in filter(None, (opts.output, opts.overwrite_output)):  # a table has no format
                urls[:] = [f"{url}:jsonl" if is_database(url) else url for url in urls]
        super().process_options(args, opts)

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        if not self._runs_job or len(args) > 1:
            return super().run(args, opts)
        assert self.crawler_process
        crawler = self.crawler_process.create_crawler(args[0])
        self.crawler_process.crawl(crawler, **opts.spargs)
        collect_seldom()
        self.crawler_process.start()
        gc.freeze()  # or the collector goes through everything as Python exits
        ran = isinstance(crawler.spider, GluecrawlSpider) and not self.crawler_process.bootstrap_failed
        self.exitcode = crawler.spider.result.exit_code if ran else 1  # type: ignore[union-attr]
        return None
