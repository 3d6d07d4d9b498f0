"""`scrapy crawl`, exiting with the code of the run's verdict."""

import argparse
import gc

from scrapy import Spider
from scrapy.commands import crawl
from scrapy.crawler import Crawler


class Command(crawl.Command):
    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        gc.freeze()  # what is imported stays, so the collector need not go through it again and again
        super().run(args, opts)
        gc.freeze()  # nor once more as Python exits
        if result := getattr(self._crawler.spider, "result", None):
            self.exitcode = result.exit_code

    def _create_crawler(self, spidercls: type[Spider] | str) -> Crawler:
        self._crawler = super()._create_crawler(spidercls)
        return self._crawler

    def _warn_if_feeds_unused(self, sender: Crawler, **kwargs: object) -> None:
        """The export pipeline writes the feeds."""
