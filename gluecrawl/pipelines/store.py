"""Passes each row or page through the user's pipelines, and stores what comes out.

That waits for the verdict. By then each row has its detail cells, and no pipeline sees a row that a heal then
discards. Where nothing would notice an item, the rows stay in SQLite as they were staged.
"""

import asyncio
import logging
from collections.abc import AsyncIterator, Iterator
from contextvars import ContextVar
from tempfile import TemporaryFile
from typing import IO, Any

import msgspec
from scrapy import Request, signals
from scrapy.http import HtmlResponse
from twisted.python.failure import Failure

from gluecrawl.columns import ColumnType
from gluecrawl.crawling.plan import Plan
from gluecrawl.crawling.request import Answered
from gluecrawl.crawling.session import Session
from gluecrawl.crawling.verdicts import Judgement
from gluecrawl.downloads.listeners import watches_items
from gluecrawl.errors import UsageError
from gluecrawl.spiders.gluecrawl import GluecrawlSpider
from gluecrawl.store import items
from gluecrawl.store.items import Staged
from gluecrawl.store.runs import Run
from gluecrawl.wording import counted

logger = logging.getLogger(__name__)
SourcedItem = tuple[Any, Staged]  # with the row that it stems from
TYPES: dict[type, ColumnType] = {int: "number", float: "number", list: "array"}
BLANKS: dict[str, Any] = {"links": [], "metadata": {}}
encode = msgspec.json.Encoder(enc_hook=str, decimal_format="number").encode
_arrivals: ContextVar[list[Any] | None] = ContextVar("arrivals", default=None)


class StorePipeline:
    """The last pipeline. It hands each item to whoever sent it in."""

    def __init__(self) -> None:
        self.others: list[Any] = []  # from the user's own callbacks

    def process_item(self, item: Any) -> Any:
        arrivals = _arrivals.get()
        (self.others if arrivals is None else arrivals).append(item)
        return item


class ItemSource:
    """The run's rows or pages as dicts, cleaned by the spider's processors."""

    survives_a_crash = True

    def __init__(self, spider: GluecrawlSpider, session: Session) -> None:
        self.spider, self.session = spider, session
        self.errors: list[str] = []

    async def after_batch(self, plan: Plan, pages: list[Answered]) -> None:
        """Called with the pages that have just been recorded."""

    async def items(self, run: Run) -> AsyncIterator[SourcedItem]:
        for row in items.staged(self.session.db, run):
            if item := self.item_of(row):
                yield item, row

    def item_of(self, row: Staged) -> dict[str, Any] | None:
        """None if a processor fails on it."""
        item: dict[str, Any] = msgspec.json.decode(row.data)
        for name, processor in self.spider.processors.items():
            if name not in item:
                raise UsageError(f"The spider has a processor for {name!r}, but the columns are {', '.join(item)}.")
            try:
                item[name] = _processed(item[name], processor)
            except Exception as error:
                logger.exception("The processor for %s failed", name)
                self.errors.append(f"the processor for {name} raised {error.__context__ or error!r:.200}")
                return None
        return item


def _processed(cell: Any, processor: Any) -> Any:
    """A processor takes a list of values, as in an ItemLoader. A cell that was one value stays one."""
    from itemloaders import ItemLoader
    from itemloaders.utils import arg_to_iter

    value = None if cell is None else ItemLoader().get_value(arg_to_iter(cell), processor)
    if isinstance(value, list) and not isinstance(cell, list) and len(value) <= 1:
        return value[0] if value else None
    return value


async def store_items(source: ItemSource, run: Run, judgement: Judgement) -> None:
    """An item that was lost to an error makes the run partial."""
    crawler, errors = source.spider.crawler, source.errors
    last = crawler.get_item_pipeline(StorePipeline)
    assert last
    if not (watches_items(crawler) or source.spider.processors or last.others):
        crawler.stats.set_value("item_scraped_count", run.item_count)
        return

    def note(failure: Failure) -> None:
        errors.append(f"a pipeline raised {failure.value!r:.200}")

    async def send(item: Any, row: Staged) -> list[SourcedItem]:
        _arrivals.set(arrivals := list[Any]())
        response = HtmlResponse(row.url, request=Request(row.url, meta={"verbatim_url": True}))
        await crawler.engine.scraper.start_itemproc_async(item, response=response)
        return [(arrival, row) for arrival in arrivals]

    crawler.signals.connect(note, signals.item_error)
    with TemporaryFile() as file:
        spool = _Spool(file, errors)
        async for group in _groups(source.items(run), crawler.settings.getint("CONCURRENT_ITEMS")):
            for arrived in await asyncio.gather(*(send(item, row) for item, row in group)):
                spool.add(arrived)
        spool.add([(item, Staged("", 0, run.page_count, 0, None, "")) for item in last.others])
        if spool.count < run.item_count and not errors:
            judgement.notes.append(f"The project's code kept {spool.count:,} of {counted(run.item_count, 'item')}.")
        if spool.differs or spool.count != run.item_count:
            spool.store(source.session, run)
    if errors:
        lost = (
            f"The project's code failed {counted(len(errors), 'time')}, so items are missing. First, {errors[0]}. "
            "Scrapy's log has the traceback (GLUECRAWL_LOG_LEVEL=ERROR)."
        )
        judgement.verdict, judgement.error = "partial", " ".join(filter(None, [judgement.error, lost]))


async def _groups(source: AsyncIterator[SourcedItem], size: int) -> AsyncIterator[list[SourcedItem]]:
    group = []
    async for each in source:
        group.append(each)
        if len(group) >= size:
            yield group
            group = []
    yield group


class _Spool:
    """The items that came out. They wait in a file, since the columns are known only after the last."""

    def __init__(self, file: IO[bytes], errors: list[str]) -> None:
        self._file, self._errors = file, errors
        self._kinds: dict[str, set[ColumnType]] = {}
        self.count = 0
        self.differs = False

    def add(self, arrived: list[SourcedItem]) -> None:
        from itemadapter import ItemAdapter, is_item  # it imports pydantic, if that is installed

        for item, row in arrived:
            if not is_item(item):
                self._errors.append(f"a pipeline returned {item!r:.80} in place of the item")
                continue
            data = encode(item if type(item) is dict and _is_flat(item) else ItemAdapter(item).asdict())
            cells = msgspec.json.decode(data)
            for name, cell in cells.items():
                kinds = self._kinds.setdefault(name, set())
                if cell is not None:
                    kinds.add(TYPES.get(type(cell), "text"))
            self.count += 1
            self.differs = self.differs or data != row.data.encode()
            self._file.write(b"[%d,%d,%d,%b]\n" % (row.visit, row.page, row.position, data))

    def store(self, session: Session, run: Run) -> None:
        """Rows all get the same columns. Pages keep the keys that exports and diffs need, if only as blanks."""
        declared, is_crawl = dict(run.columns), session.job.kind == "crawl"
        own = [*msgspec.json.decode(next(items.texts(session.db, run), "{}")), "error"] if is_crawl else []
        types = {name: _type(kinds, declared.get(name)) for name, kinds in self._kinds.items() if name not in own}
        blank = {name: BLANKS.get(name) for name in own if name != "error"} | dict.fromkeys(types)

        def rows() -> Iterator[tuple[int, int, int, str]]:
            self._file.seek(0)
            for visit, page, position, cells in map(msgspec.json.decode, self._file):
                if is_crawl and not cells.get("url"):
                    cells["url"] = session.db.value("SELECT url FROM visits WHERE id = ?", visit) or ""
                yield visit, page, position, encode(blank | cells).decode()

        items.substitute(session.db, run, rows(), list(types.items()) if self.count else run.columns)


def _is_flat(item: dict[str, Any]) -> bool:
    return all(cell is None or type(cell) in (str, int, float) for cell in item.values())


def _type(kinds: set[ColumnType], declared: ColumnType | None) -> ColumnType:
    if declared and (not kinds or (kinds == {"text"} and declared in ("url", "date"))):
        return declared
    return next(iter(kinds)) if len(kinds) == 1 else "text"
