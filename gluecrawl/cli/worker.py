"""gluecrawl worker: the spider with no job, carrying out the tasks that runs put in Redis."""

import argparse
import gc
import logging

from gluecrawl.environment import log_level, project_here
from gluecrawl.settings import scrapy_settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--redis", metavar="URL", required=True, help="the Redis that the runs were given")
    parser.add_argument("--concurrency", metavar="N", help="pages at once, over all runs and hosts (default: 32)")


def main(args: argparse.Namespace) -> int:
    from scrapy.crawler import AsyncCrawlerProcess

    from gluecrawl.spiders.gluecrawl import GluecrawlSpider

    settings = scrapy_settings(project_here())
    settings.set("LOG_INSTALL_ROOT_HANDLER", False, "cmdline")
    process = AsyncCrawlerProcess(settings)
    level = log_level()
    logging.basicConfig(format="%(asctime)s %(message)s", level=level or "WARNING")
    logging.getLogger("scrapy").setLevel(level or "WARNING")
    logging.getLogger("gluecrawl.downloads.cluster").setLevel(level or "INFO")
    crawler = process.create_crawler(GluecrawlSpider)
    process.crawl(crawler, redis=args.redis, **({"concurrency": args.concurrency} if args.concurrency else {}))
    gc.freeze()
    process.start()
    return crawler.spider.result.exit_code if isinstance(crawler.spider, GluecrawlSpider) else 1
