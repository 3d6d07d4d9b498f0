"""What release 0.1.0 stored opens whole, and runs."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from gluecrawl.server.webhook_sender import signature
from tests.released.shop import HOME, Shop
from tests.released.write_fixture import FOLDER
from tests.support.commands import wait_until
from tests.support.service import make_server  # noqa: F401

FIXTURE = Path(__file__).parent / "0.1.0"
FACTS = json.loads((FIXTURE / "facts.json").read_text())


@pytest.fixture
def shop(tmp_path, monkeypatch):
    with closing(sqlite3.connect(tmp_path / "gluecrawl.db")) as db:
        db.executescript((FIXTURE / "database.sql").read_text().replace(f"{FOLDER}/", f"{tmp_path}/"))
    shutil.copy(FIXTURE / "pottery.toml", tmp_path)
    shop = Shop("tile")
    shop.prices["Moss Mug"] = 9.75
    for name, value in shop.env.items():
        monkeypatch.setenv(name, value)
    yield shop
    shop.close()


def lines(text):
    return [json.loads(line) for line in text.splitlines()]


def test_its_rows_and_history_are_whole(cli, shop):
    for job, exported in FACTS["exports"].items():
        assert lines(cli("export", job, "--format", "jsonl").stdout) == lines(exported)
    assert [run["verdict"] for run in cli.json("runs", "shop", "--json")] == ["ok"] * 3
    assert [(row["old"]["price"], row["new"]["price"]) for row in cli.json("diff", "shop", "--json")["changed"]] == [
        (10.5, 9.75)
    ]
    with closing(sqlite3.connect(cli.folder / "gluecrawl.db")) as db:
        assert db.execute("SELECT name, price, sku FROM job_shop").fetchall() == [tuple(r.values()) for r in shop.rows]
    assert shop.seen == []


def test_the_same_command_replays_its_config_and_is_compared_with_its_runs(cli, shop):
    shop.prices["Fern Jug"] = 44
    cli("scrape", f"{HOME}/", "name, price and SKU of each product", "--name", "shop", "-o", "shop.jsonl")
    assert cli.rows("shop.jsonl") == shop.rows
    assert [row["new"]["name"] for row in cli.json("diff", "shop", "--json")["changed"]] == ["Fern Jug"]
    assert cli.json("show", "shop", "--json")["config_version"] == 2


def test_its_config_heals(cli, shop):
    shop.card_class = "box"
    assert "healed" in cli("run", "shop").stderr.lower()
    assert cli.rows("shop.jsonl") == shop.rows


def test_its_config_from_before_the_heal_can_be_taken_again(cli, shop):
    shop.card_class = "product"
    cli("remap", "shop", "--to", 1)
    cli("run", "shop", "--no-heal")
    assert cli.rows("shop.jsonl") == shop.rows


def test_its_crawl_runs(cli, shop):
    cli("run", "site")
    assert [page["url"] for page in cli.rows("site.jsonl")] == [page["url"] for page in lines(FACTS["exports"]["site"])]
    changes = cli.json("diff", "site", "--json")
    assert (changes["added"], changes["removed"], len(changes["changed"])) == ([], [], 1)


def test_its_schedule_runs_its_job_file(cli, shop):
    with closing(sqlite3.connect(cli.folder / "gluecrawl.db")) as db, db:
        assert db.execute("UPDATE schedules SET next_run_at = '2020' || substr(next_run_at, 5)").rowcount == 1
    cli("run", "--due")
    assert [float(row["price"]) for row in cli.rows("pottery.csv")] == list(shop.prices.values())


def test_its_key_works_and_its_waiting_event_is_sent(shop, make_server):  # noqa: F811
    server = make_server()
    server.key = FACTS["key"]
    assert {job["name"]: job["status"] for job in server.get("/jobs")["data"]} == dict.fromkeys(
        FACTS["exports"], "ready"
    )
    waiting = server.get("/jobs/shop/runs")["data"][0]["id"]
    [sent] = wait_until(lambda: [seen for seen in shop.seen if waiting.encode() in seen.body])
    header = sent.headers["X-Gluecrawl-Signature"]
    assert header == signature(FACTS["secret"], sent.body, int(header[2:].partition(",")[0]))
    assert server.rows(server.ended(server.post("/jobs/shop/runs"))) == shop.rows
