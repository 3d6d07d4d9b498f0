"""The service under load: polling while runs write, paging a long run, and streaming its CSV. Linux only.

python -m benchmarks.service [--rows 1000000] [--seconds 15]
"""

import argparse
import asyncio
import itertools
import json
import multiprocessing
import socket
import statistics
import tempfile
import time
import urllib.request
from pathlib import Path

import aiohttp
from aiohttp import web

from gluecrawl.jobs.job import describe
from gluecrawl.store import items, jobs, lifecycle, runs
from gluecrawl.store.frontier import Frontier
from tests.support.commands import wait_until
from tests.support.listings import GOAL, listing, name_of, price_of
from tests.support.service import Server

WRITERS, CLIENTS, PER_PAGE = 4, 20, 50


def serve_endless_catalogue(listener):
    async def page(request):
        number = int(request.query.get("page", 1))
        body = listing(range((number - 1) * PER_PAGE, number * PER_PAGE), f"/?page={number + 1}")
        return web.Response(text=body, content_type="text/html")

    app = web.Application()
    app.router.add_get("/", page)
    web.run_app(app, sock=listener, print=None, access_log=None)


async def poll(server, paths, seconds, pause):
    latencies, errors = [], 0
    deadline = time.monotonic() + seconds

    async def client(number):
        nonlocal errors
        async with aiohttp.ClientSession(server.url, headers={"Authorization": f"Bearer {server.key}"}) as session:
            for path in itertools.islice(itertools.cycle(paths), number, None):
                if (start := time.monotonic()) > deadline:
                    return
                try:
                    async with session.get(f"/v1{path}", raise_for_status=True) as answer:
                        await answer.read()
                except aiohttp.ClientError:
                    errors += 1
                latencies.append(time.monotonic() - start)
                await asyncio.sleep(pause)

    await asyncio.gather(*map(client, range(CLIENTS)))
    return latencies, errors


def polling(server, seconds):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        site = multiprocessing.Process(target=serve_endless_catalogue, args=(listener,), daemon=True)
        site.start()
        body = {"url": f"http://127.0.0.1:{listener.getsockname()[1]}/", "goal": GOAL, "max_pages": 10**6}
    writers = [server.first_run(server.post("/jobs", body)) for _ in range(WRITERS)]

    def written():
        now = [server.get(f"/runs/{run['id']}") for run in writers]
        assert all(run["status"] in ("pending", "scraping") for run in now), now
        return [run["item_count"] for run in now]

    wait_until(lambda: min(written()) >= 500)
    paths = ["/jobs?limit=100"]
    for run in writers:  # what the n8n node asks while it waits, and a full page of items
        job, own = f"/jobs/{run['job_id']}", f"/runs/{run['id']}"
        paths += [job, f"{job}/runs?limit=1&offset=0", own, f"{own}/items?limit=500&offset=0"]
    for label, pause in ("every 0.1 s", 0.1), ("with no pause", 0):
        before = sum(written())
        latencies, errors = asyncio.run(poll(server, paths, seconds, pause))
        cuts = statistics.quantiles(latencies, n=100)
        print(
            f"{CLIENTS} clients polling {label}: {len(latencies):,} requests, {errors} errors, "
            f"p50 {cuts[49] * 1000:.1f} ms, p99 {cuts[98] * 1000:.1f} ms; "
            f"{WRITERS} runs wrote {sum(written()) - before:,} rows meanwhile"
        )
    for run in writers:
        server.post(f"/runs/{run['id']}/cancel")
        server.ended(run)
    site.kill()


def stored_run(db, rows):
    """Written through the store, as a run would, without the fetching."""
    job = jobs.create(db, *describe("scrape", ["https://shop.example/"], GOAL))
    run = lifecycle.begin(db, job, job.options)
    frontier = Frontier(db, run)
    with db.transaction():
        for first in range(0, rows, PER_PAGE):
            run.page_count += 1
            visit = frontier.add(str(first), "listing", "{}")
            frontier.settle(visit, "read", f"https://shop.example/?page={run.page_count}", 200, None)
            numbers = range(first, min(first + PER_PAGE, rows))
            cells = [{"name": name_of(n), "price": price_of(n), "link": f"https://shop.example/{n}"} for n in numbers]
            items.stage(db, run, visit, [json.dumps(row) for row in cells])
        columns = [("name", "text"), ("price", "number"), ("link", "url")]
        runs.update(db, run, columns=columns, item_count=run.item_count, page_count=run.page_count)
        lifecycle.finish(db, job, run, "ok", runs.RAN_OUT)
    return run


def paging(server, run):
    times = {0: [], run.item_count - 500: []}
    for _ in range(100):
        for offset, taken in times.items():
            start = time.perf_counter()
            answer = server.request("GET", f"/v1/runs/{run.id}/items?limit=500&offset={offset}")
            taken.append(time.perf_counter() - start)
            assert len(answer.json["items"]) == 500
    first, last = (statistics.median(taken) * 1000 for taken in times.values())
    print(f"500 items of {run.item_count:,}: first page {first:.2f} ms, last page {last:.2f} ms (medians of 100)")


def streaming(server, run):
    server.stop()
    server.start()  # so that the peak is this download's
    address = f"{server.url}/v1/runs/{run.id}/items/csv"
    request = urllib.request.Request(address, headers={"Authorization": f"Bearer {server.key}"})
    before, start, lines, size = peak_megabytes(server), time.perf_counter(), 0, 0
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as answer:
        while chunk := answer.read(1 << 16):
            lines, size = lines + chunk.count(b"\n"), size + len(chunk)
    assert lines == run.item_count + 1
    print(
        f"CSV of {run.item_count:,} rows: {size / 1e6:.0f} MB in {time.perf_counter() - start:.1f} s; "
        f"the server's peak memory went from {before:.0f} to {peak_megabytes(server):.0f} MB"
    )


def peak_megabytes(server):
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1024


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--seconds", type=float, default=15)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        server = Server(Path(folder), "--workers", WRITERS)
        try:
            polling(server, args.seconds)
            tenth, whole = stored_run(server.db, args.rows // 10), stored_run(server.db, args.rows)
            paging(server, whole)
            streaming(server, tenth)
            streaming(server, whole)
        finally:
            server.stop()


if __name__ == "__main__":
    main()
