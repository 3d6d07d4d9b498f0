"""What our Scrapy components share: the spider's session."""

from typing import Protocol, Self, cast

from scrapy.crawler import Crawler

from gluecrawl.crawling.session import Session
from gluecrawl.jobs.orders import Order, Result
from gluecrawl.store.publishing import Output


class JobSpider(Protocol):
    order: Order
    outputs: list[Output]
    result: Result
    session: Session

    def open_session(self) -> None: ...


class Component:
    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    @property
    def spider(self) -> JobSpider:
        return cast(JobSpider, self.crawler.spider)

    @property
    def session(self) -> Session:
        return self.spider.session
