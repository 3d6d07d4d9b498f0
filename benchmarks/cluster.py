"""How a run scales with workers, and what one writer can take: python -m benchmarks.cluster [scaling] [writer]"""

import asyncio
import os
import random
import sys
import tempfile
import threading
import time
from contextlib import contextmanager
from pathlib import Path

from aiohttp import web

from tests.support.commands import Commands
from tests.support.redis import free_port, redis_server, start_workers

HOSTS = [f"127.0.0.{number}" for number in range(2, 130)]
LATENCY, SLOTS, PAGES_A_HOST = 0.2, 16, 25
FEW, MANY = 10, 90  # pages a host in the writer's two runs. Their difference leaves start-up out.
WORDS = ["kettle", "river", "measure", "quietly", "window", "across", "the", "of", "harvest", "signal", "and", "stone"]
TEXT = "".join(f"<p>{' '.join(random.Random(seed).choices(WORDS, k=100))}.</p>" for seed in range(16))


class Sites:
    """On each host, pages of 10 kB of text and 50 links. The first links to all the others."""

    def __init__(self):
        self.port, self.latency, self.pages, self.first_request = free_port(), 0, 0, None
        loop = asyncio.new_event_loop()
        loop.run_until_complete(self._listen())
        threading.Thread(target=loop.run_forever, daemon=True).start()

    async def _listen(self):
        runner = web.ServerRunner(web.Server(self._answer, access_log=None))
        await runner.setup()
        for host in HOSTS:
            await web.TCPSite(runner, host, self.port).start()

    async def _answer(self, request):
        self.first_request = self.first_request or time.monotonic()
        await asyncio.sleep(self.latency)
        if request.path == "/robots.txt":
            return web.Response(status=404)
        numbers = range(self.pages if request.path == "/0" else 50)
        links = "".join(f'<a href="/{number % self.pages}#{number}">Page {number}</a> ' for number in numbers)
        return web.Response(text=f"<title>Page</title><h1>{request.url}</h1>{TEXT}{links}", content_type="text/html")


@contextmanager
def cluster(workers, slots):
    with tempfile.TemporaryDirectory() as folder, redis_server(folder) as redis:
        cli = Commands(Path(folder))
        try:
            yield cli, redis, start_workers(cli, redis, "abcd"[:workers], "--concurrency", slots)
        finally:
            cli.stop_all()


def cpu_seconds(process):
    """Waits for it to end."""
    _, _, usage = os.wait4(process.pid, 0)
    return usage.ru_utime + usage.ru_stime


def crawl(sites, cli, redis, pages_a_host):
    """The pages, the seconds from the first request to the end, and the CPU seconds of the starting process."""
    sites.pages, sites.first_request = pages_a_host, None
    pages, database = len(HOSTS) * pages_a_host, f"{pages_a_host}.db"
    (cli.folder / "urls.txt").write_text("".join(f"http://{host}:{sites.port}/0\n" for host in HOSTS))
    words = ("crawl", "--from", "urls.txt", "--redis", redis.url, "--max-pages", pages, "-o", "pages.jsonl")
    run = cli.start("--db", database, *words)
    cpu = cpu_seconds(run)
    seconds = time.monotonic() - sites.first_request
    messages = run.stderr.read()
    assert f"ok, {pages:,} pages" in messages and "Lost" not in messages, messages
    return pages, seconds, cpu


def scaling(sites):
    sites.latency, rates = LATENCY, []
    print(f"{len(HOSTS)} hosts that answer in {LATENCY * 1000:.0f} ms, {SLOTS} pages at once on each worker")
    for workers in (1, 4):
        with cluster(workers, SLOTS) as (cli, redis, _):
            pages, seconds, _ = crawl(sites, cli, redis, PAGES_A_HOST)
        rates.append(pages / seconds)
        print(f"  workers: {workers}   {pages:,} pages in {seconds:.1f} s   {rates[-1]:.0f} pages/s")
    print(f"  four against one: {rates[1] / rates[0]:.2f}x")


def writer(sites):
    sites.latency = 0
    with cluster(1, 128) as (cli, redis, workers):
        few, _, start_up = crawl(sites, cli, redis, FEW)
        many, seconds, cpu = crawl(sites, cli, redis, MANY)
        info = redis.client.info()
        workers["a"].terminate()
        worker_cpu = cpu_seconds(workers["a"]) / (many + few)
    per_page = (cpu - start_up) / (many - few)
    redis_cpu = (info["used_cpu_sys"] + info["used_cpu_user"]) / (many + few)
    print(f"The writer, over {many:,} pages with no latency, export included")
    print(f"  {per_page * 1000:.2f} ms of CPU a page: {1 / per_page:,.0f} pages/s on a core of its own")
    print(f"  {many / seconds:,.0f} pages/s here, where it shares {os.cpu_count()} cores with a worker and the sites")
    print(f"  the worker: {worker_cpu * 1000:.2f} ms of CPU a page")
    print(f"  Redis: {redis_cpu * 1000:.3f} ms of CPU a page, {info['used_memory_peak_human']} at its peak")


if __name__ == "__main__":
    served = Sites()
    for name in sys.argv[1:] or ("scaling", "writer"):
        {"scaling": scaling, "writer": writer}[name](served)
