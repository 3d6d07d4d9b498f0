"""CPU time of the dashboard's table of rows on a large run: python -m benchmarks.dashboard [ROWS]"""

import random
import sys
import tempfile
import time
from pathlib import Path

from starlette.testclient import TestClient

from gluecrawl.exports.data import json_text
from gluecrawl.jobs.job import describe
from gluecrawl.server.app import create_app
from gluecrawl.server.service import Service
from gluecrawl.store import items, jobs, runs, sign_ins
from gluecrawl.store.database import Database

COLUMNS = [("name", "text"), ("price", "number"), ("rating", "number"), ("sku", "text"), ("url", "url")]
WORDS = ("Moss", "Slate", "Amber", "Plum", "Crème", "mug", "bowl", "jug", "vase", "plate")
QUERIES = {
    "first page": "",
    "last page": "page=99999999",
    "search": "q=K-0777777",
    "search, not ASCII": "q=CRÈME",
    "search for a column's name": "q=price",
    "sort by a number": "sort=price",
    "sort by a text": "sort=name&down=1",
    "last page of that order": "sort=name&down=1&page=99999999",
}


def fill(db: Database, count: int) -> runs.Run:
    chance = random.Random(1)
    job = jobs.create(db, *describe("scrape", ["https://shop.example/"], "products"))
    run = runs.create(db, job, job.options)

    def row(n: int) -> str:
        name, price = " ".join(chance.sample(WORDS, 3)), chance.randrange(10**5) / 100
        cells = (name, price, n % 5, f"K-{n:07}", f"https://shop.example/products/{n}")
        return json_text({column: cell for (column, _), cell in zip(COLUMNS, cells, strict=True)})

    with db.transaction():
        for first in range(0, count, 10_000):
            items.stage(db, run, 0, [row(n) for n in range(first, min(first + 10_000, count))])
        runs.update(db, run, state="finished", verdict="ok", columns=COLUMNS, item_count=count)
    return run


def main(count: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        service = Service(Path(folder, "gluecrawl.db"), 0)
        run = fill(service.db, count)
        client = TestClient(create_app(service), "http://127.0.0.1")
        client.get(sign_ins.new_link(service.db, "http://127.0.0.1"))
        client.get(f"/runs/{run.id}")  # compiles the templates
        for label, query in QUERIES.items():
            started = time.process_time()
            client.get(f"/runs/{run.id}?{query}").raise_for_status()
            print(f"{label:30}{time.process_time() - started:6.2f} s")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
