"""Has a released Gluecrawl use a database, and keeps what it stored.

usage: python -m tests.released.write_fixture CHECKOUT VERSION
"""

import json
import os
import sqlite3
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from tests.released.shop import HOME, Shop
from tests.support import service
from tests.support.commands import Commands

FOLDER = "/jobs"  # stands for the folder that the jobs were made in
JOB_FILE = f'url = "{HOME}/"\ncolumns = ["name", "price:number"]\nmax_pages = 5\noutput = "pottery.csv"\n'


def write(checkout, fixture, folder):
    shop, cli = Shop(), Commands(folder)
    os.environ.update(shop.env, PYTHONPATH=checkout, GLUECRAWL_DB=str(folder / "gluecrawl.db"))
    goal = "name, price and SKU of each product"
    cli("scrape", f"{HOME}/", goal, "--name", "shop", "-o", "shop.jsonl")
    shop.card_class = "tile"
    assert "healed" in cli("run", "shop").stderr.lower()
    cli("crawl", f"{HOME}/", "--name", "site", "-o", "site.jsonl")
    (folder / "pottery.toml").write_text(JOB_FILE)
    cli("run", "pottery.toml")
    key = cli("keys", "create", "n8n").stdout.strip()

    # The helper would open the database with today's code, and so migrate it.
    with patch.object(service, "connect"), patch.object(service, "keys"):
        service.connect.return_value.path = folder / "gluecrawl.db"
        server = service.Server(folder)
    server.key = key
    secret = server.post("/webhooks", {"url": f"{HOME}/hook", "events": ["run.completed"]})["secret"]
    server.stop()
    shop.prices["Moss Mug"] = 9.75
    cli("run", "shop")
    cli("schedule", "pottery", "every 1m", "--tz", "UTC")

    db = sqlite3.connect(folder / "gluecrawl.db")
    version = f"PRAGMA user_version = {db.execute('PRAGMA user_version').fetchone()[0]};"
    exports = {job: cli("export", job, "--format", "jsonl").stdout for job in ("shop", "site", "pottery")}
    fixture.mkdir(exist_ok=True)
    (fixture / "database.sql").write_text("\n".join([*db.iterdump(), version, ""]).replace(str(folder), FOLDER))
    (fixture / "pottery.toml").write_text(JOB_FILE)
    (fixture / "facts.json").write_text(json.dumps({"key": key, "secret": secret, "exports": exports}, indent=1))


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        write(str(Path(sys.argv[1]).resolve()), Path(__file__).parent / sys.argv[2], Path(folder).resolve())
