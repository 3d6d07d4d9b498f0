"""Carrying out an order: in this process, which can do it once, or in a process of its own."""

import gc
import os
import subprocess
import sys
from collections.abc import Callable
from contextlib import closing, suppress
from typing import TYPE_CHECKING

import msgspec

from gluecrawl.errors import GluecrawlError
from gluecrawl.orders import Order, Result
from gluecrawl.publishing import check_outputs, from_cache, outputs_of
from gluecrawl.store import jobs
from gluecrawl.store.database import connect

if TYPE_CHECKING:
    from gluecrawl.crawling.session import Session

Watcher = Callable[["Session"], None]
WATCH_SECONDS = 0.1


def run_here(order: Order, watch: Watcher | None = None) -> Result:
    """`watch` is called a few times a second while the work goes on."""
    return _without_engine(order) or _run_engine(order, watch)


def run_apart(order: Order) -> Result:
    return _without_engine(order) or wait_for(spawn(order))


def spawn(order: Order) -> "subprocess.Popen[bytes]":
    # -P: a file in the working directory must not stand in for a module.
    command = [sys.executable, "-P", "-m", "gluecrawl.runner"]
    # The child finds Gluecrawl wherever this process found it.
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path[1:] + _own_folder()))}
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment)
    assert process.stdin
    process.stdin.write(msgspec.json.encode(order) + b"\n")  # not in the command line, where secrets would show
    process.stdin.flush()
    return process


def wait_for(process: "subprocess.Popen[bytes]") -> Result:
    assert process.stdout
    with process:
        try:
            answer = process.stdout.readline()
        except BaseException:
            process.terminate()
            raise
    if not answer:
        return Result(exit_code=1, error="The run's process died. Run the job again to resume.")
    return msgspec.json.decode(answer, type=Result)


def _own_folder() -> list[str]:
    return [__file__.removesuffix(f"{os.sep}gluecrawl{os.sep}runner.py")]


def _without_engine(order: Order) -> Result | None:
    """A bad output is refused, and a cached crawl answered, before Scrapy is even imported."""
    outputs = outputs_of(order.options)
    try:
        with closing(connect(order.db)) as db:
            job = jobs.get(db, order.job_id)
            check_outputs(job.kind, order.options)
            return from_cache(db, job, order, outputs)
    except GluecrawlError as error:
        return Result(exit_code=error.exit_code, error=str(error))


def _run_engine(order: Order, watch: Watcher | None) -> Result:
    gc.disable()  # importing makes no garbage, but sets off many collections
    import asyncio
    import logging

    from scrapy.crawler import AsyncCrawlerProcess
    from scrapy.settings import Settings

    from gluecrawl.spiders.gluecrawl import GluecrawlSpider

    settings = Settings()
    settings.setmodule("gluecrawl.settings")
    if level := os.environ.get("GLUECRAWL_LOG_LEVEL"):
        settings.set("LOG_LEVEL", level.upper())
    else:
        logging.getLogger().addHandler(logging.NullHandler())
        settings.set("LOG_INSTALL_ROOT_HANDLER", False)
    process = AsyncCrawlerProcess(settings)
    crawler = process.create_crawler(GluecrawlSpider)
    crawling = process.crawl(crawler, _order=order)

    async def keep_watching(watch: Watcher) -> None:
        while not crawling.done():
            if session := getattr(crawler.spider, "session", None):
                watch(session)
            await asyncio.wait([crawling], timeout=WATCH_SECONDS)

    watching = crawling.get_loop().create_task(keep_watching(watch)) if watch else None  # noqa: F841
    gc.freeze()
    gc.enable()
    process.start()
    if crawling.done() and not crawling.cancelled():
        crawling.result()
    return crawler.spider.result if isinstance(crawler.spider, GluecrawlSpider) else Result()


def _serve_parent() -> None:
    import signal
    import threading

    order = msgspec.json.decode(sys.stdin.buffer.readline(), type=Order)

    def end_with_parent() -> None:
        os.read(sys.stdin.fileno(), 1)  # returns when the parent is gone, however it went
        os.kill(os.getpid(), signal.SIGTERM)

    threading.Thread(target=end_with_parent, daemon=True).start()
    answer = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # nothing that a library prints may pass for the answer
    result = _run_engine(order, None)
    with suppress(BrokenPipeError):
        answer.write(msgspec.json.encode(result) + b"\n")
        answer.flush()
    os._exit(0)  # all is written, and a mapper's thread may still be waiting for a page


if __name__ == "__main__":
    _serve_parent()
