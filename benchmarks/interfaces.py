"""The same small and large jobs through each front door, and the quick commands: `python -m benchmarks.interfaces`."""

import asyncio
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import count
from pathlib import Path
from statistics import median
from typing import Any
from urllib.request import Request, urlopen

from mcp import Client, StdioServerParameters

from benchmarks import sites
from benchmarks.measure import BIN, measure
from benchmarks.race import DOORS, GOAL, door_command, listing

Door = Callable[[str, dict[str, Any], Path], float]
ROUNDS = 3
WIDE = {"max_pages": 5000, "concurrency": 16}
fresh = count()  # a query that no job has had, so that each round maps again and misses the cache


def by_process(door: str, kind: str, ask: dict[str, Any], folder: Path) -> float:
    place = Path(tempfile.mkdtemp(dir=folder))
    return measure(door_command(door, kind, ask | {"output": "out.jsonl"}, place, BIN), place).seconds


@contextmanager
def http_door(folder: Path) -> Iterator[Door]:
    """From the request that makes the job to the last page of its items."""
    key = subprocess.check_output([BIN / "gluecrawl", "keys", "create"], text=True, stderr=subprocess.DEVNULL).strip()
    port = sites.free_port()

    def call(path: str, body: object = None) -> Any:
        headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
        return json.load(
            urlopen(Request(f"http://127.0.0.1:{port}/v1{path}", body and json.dumps(body).encode(), headers))
        )

    def by_http(kind: str, ask: dict[str, Any], _: Path) -> float:
        started = time.perf_counter()
        wanted = {"input": {"type": "goal", "value": ask.pop("goal")}} if kind == "scrape" else {"kind": "crawl"}
        job = call("/jobs", ask | wanted)
        while (run := call(f"/jobs/{job['id']}/runs")["data"][0])["status"] != "completed":
            assert run["status"] != "failed", run
            time.sleep(0.02)
        for offset in range(0, run["item_count"], 500):
            call(f"/runs/{run['id']}/items?limit=500&offset={offset}")
        return time.perf_counter() - started

    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([BIN / "gluecrawl", "serve", "--port", str(port)], cwd=folder, **quiet) as server:
        try:
            sites.wait_for(port)
            yield by_http
        finally:
            server.terminate()


def by_mcp(kind: str, ask: dict[str, Any], _: Path) -> float:
    """One tool call, which answers with the first page of rows."""

    async def call() -> float:
        async with Client(
            StdioServerParameters(command=str(BIN / "gluecrawl"), args=["mcp"], env=dict(os.environ))
        ) as client:
            started = time.perf_counter()
            result = await client.call_tool(kind, ask)
            assert not result.is_error, result
            return time.perf_counter() - started

    return asyncio.run(call())


def timed(door: Door, kind: str, url: str, options: dict[str, Any], folder: Path) -> float:
    return median(door(kind, {"url": f"{url}?n={next(fresh)}", **WIDE, **options}, folder) for _ in range(ROUNDS))


def quick_commands(folder: Path) -> None:
    with sites.serve(sites.MANUAL) as home:
        ask = {"url": f"{home}/index.html", **WIDE, "max_depth": 20, "output": "out.jsonl"}
        crawl = door_command(DOORS[0], "crawl", ask, folder, BIN)
        measure(crawl, folder)
    commands = {
        "scrapy version": [BIN / "scrapy", "version"],
        "gluecrawl --help": [BIN / "gluecrawl", "--help"],
        "gluecrawl jobs": [BIN / "gluecrawl", "jobs"],
        "a cached crawl of the manual": crawl,
    }
    for name, command in commands.items():
        print(f"{name:30} {median(measure(command, folder).seconds for _ in range(11)):.3f} s")


def main() -> None:
    works = {
        "scrape 3 pages": ("scrape", listing(3)(), "page-1.html", {"goal": GOAL}),
        "scrape 1,000 pages": ("scrape", listing(1000)(), "page-1.html", {"goal": GOAL}),
        "crawl 10 pages": ("crawl", sites.MANUAL, "index.html", {"max_pages": 10}),
        "crawl the manual": ("crawl", sites.MANUAL, "index.html", {"max_depth": 20}),
    }
    with tempfile.TemporaryDirectory(dir=sites.WORK) as name:
        folder = Path(name)
        os.environ.update(GLUECRAWL_DB=str(folder / "gluecrawl.db"), GLUECRAWL_ALLOW_HOSTS="127.0.0.1")
        quick_commands(folder)
        with http_door(folder) as by_http:
            doors = {door: partial(by_process, door) for door in DOORS} | {"HTTP": by_http, "MCP": by_mcp}
            print(f"\n{'':20}", *(f"{door:>13}" for door in doors))
            for title, (kind, site, start, options) in works.items():
                with sites.serve(site) as home:
                    seconds = [timed(door, kind, f"{home}/{start}", options, folder) for door in doors.values()]
                print(f"{title:20}", *(f"{figure:11.2f} s" for figure in seconds), flush=True)


if __name__ == "__main__":
    main()
