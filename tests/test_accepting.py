"""The verdict unsure, and accepting an unsure or partial run, at each front door."""

import json
from contextlib import closing

import pytest

import gluecrawl
from gluecrawl.store import configs, jobs
from gluecrawl.store.database import connect
from tests.support.listings import catalogue
from tests.support.service import make_server, server  # noqa: F401
from tests.support.site import Reply

DOUBT = "The column 'price' may be wrong: little on the page confirms it."


def doubt(name="shop", reason="mapped"):
    """Gives the job's config a doubt, whatever the mapper thinks of the page."""
    with closing(connect()) as db:
        job = jobs.get(db, name)
        config = json.loads(configs.get(db, job).config) | {"doubts": [DOUBT]}
        configs.save(db, job, json.dumps(config), reason)


@pytest.fixture
def unsure(cli, site):
    site.pages.update(catalogue(2))
    cli("scrape", site.url(), "--columns", "name,price:number", "--name", "shop", "-o", "shop.csv")
    (cli.folder / "shop.csv").write_text("the last good file")
    doubt()
    return site


def test_an_unsure_run_goes_beside_the_output_until_it_is_accepted(cli, unsure):
    said = cli("run", "shop", code=5).stderr
    assert DOUBT in said and "gluecrawl accept shop" in said and "shop: unsure, 8 rows" in said
    assert (cli.folder / "shop.csv").read_text() == "the last good file"
    rows = cli.rows("shop.unsure.csv")
    assert DOUBT in cli("export", "shop", code=5).stderr

    asked = len(unsure.seen)
    cli("accept", "shop")
    assert len(unsure.seen) == asked
    assert cli.rows("shop.csv") == rows and len(rows) == 8
    assert not (cli.folder / "shop.unsure.csv").exists()
    assert "nothing to accept" in cli("accept", "shop").stderr

    assert DOUBT not in cli("run", "shop").stderr
    doubt()  # as a remap would
    assert len(cli("run", "shop", "-o", "-", code=5).stdout.splitlines()) == 9
    cli("remap", "shop", "--to", "2")
    cli("run", "shop")


def test_rows_of_another_mapping_are_not_accepted(cli, unsure):
    cli("run", "shop", code=5)
    doubt(reason="corrected")
    assert "has changed since its latest run" in cli("accept", "shop", code=1).stderr
    unsure.pages.clear()
    cli("run", "shop", code=1)
    assert "is failed" in cli("accept", "shop", code=1).stderr
    assert (cli.folder / "shop.csv").read_text() == "the last good file"


def test_scrapy_crawl_holds_its_feed_back_and_takes_the_option(cli, unsure):
    (cli.folder / "feed.jsonl").write_text('{"name": "earlier"}\n')
    cli.scrapy("-a", "job=shop", "-o", "feed.jsonl", code=5)
    assert len(cli.rows("feed.unsure.jsonl")) == 8 and len(cli.rows("feed.jsonl")) == 1
    cli("accept", "shop")
    assert len(cli.rows("feed.jsonl")) == 9
    assert (cli.folder / "shop.csv").read_text() == "the last good file"

    doubt()
    assert f"Accepted: {DOUBT}" in cli.scrapy("-a", "job=shop", "-a", "accept=true").stderr
    assert len(cli.rows("shop.csv")) == 8


def test_python_raises_with_the_run_and_accepts(unsure):
    with pytest.raises(gluecrawl.UnsureRunError, match="may be wrong") as caught:
        gluecrawl.run("shop")
    run = caught.value.run
    assert (run.verdict, run.doubts, len(run.rows)) == ("unsure", [DOUBT], 8)
    accepted = gluecrawl.accept("shop")
    assert (accepted.id, accepted.verdict, accepted.rows) == (run.id, "ok", run.rows)


def test_a_partial_run_is_published_when_accepted(cli, unsure):
    unsure.pages["/?page=2"] = Reply("Down", 500)
    said = cli("run", "shop", "--retries", "0", code=3).stderr
    assert DOUBT in said and "gluecrawl accept shop" in said
    cli("accept", "shop")
    assert len(cli.rows("shop.csv")) == 4
    assert len(cli("export", "shop").stdout.splitlines()) == 5


def test_a_workflow_gets_unsure_rows_unless_it_says_otherwise(server, site):  # noqa: F811
    site.pages = catalogue(1)
    server.run_job({"url": site.url(), "columns": "name,price", "name": "shop"})
    doubt()
    assert server.get("/jobs/shop")["doubts"] == [DOUBT]
    run = server.ended(server.post("/jobs/shop/runs"))
    assert (run["status"], run["verdict"], run["doubts"], "error" in run) == ("completed", "unsure", [DOUBT], False)
    run = server.ended(server.post("/jobs/shop/runs", {"accept": False}))
    assert (run["status"], run["verdict"], run["error"]) == ("failed", "unsure", DOUBT)
    accepted = server.post("/jobs/shop/accept")
    assert (accepted["id"], accepted["status"], accepted["verdict"]) == (run["id"], "completed", "ok")
    assert "doubts" not in server.get("/jobs/shop")
