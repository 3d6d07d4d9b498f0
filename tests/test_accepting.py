"""The verdict unsure, and accepting an unsure or partial run, at each front door."""

import json
import re
from contextlib import closing

import pytest

import gluecrawl
from gluecrawl.store import configs, jobs
from gluecrawl.store.database import connect
from tests.support.listings import catalogue, name_of
from tests.support.service import make_server, server  # noqa: F401
from tests.support.site import Reply, html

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


def two_lists(price="price", member="member"):
    def shelf(name, numbers):
        cards = "".join(
            f'<li class="{name}"><h3><a href="/item/{n}">{name_of(n)}</a></h3>'
            f'<span class="{price}">£{n * 7 + 20}.50</span> <span class="{member}">£{n * 5 + 10}.25</span></li>'
            for n in numbers
        )
        return f"<ul>{cards}</ul>"

    return html(f"<h1>Products</h1>{shelf('product', range(8))}<hr>{shelf('offer', range(20, 25))}")


def offer_choices():
    """Doubts about the price and about the list, with one alternative each."""
    member = {"name": "price", "type": "number", "selector": ".member"}
    name = {"name": "name", "type": "text", "selector": "h3"}
    with closing(connect()) as db:
        job = jobs.get(db, "shop")
        config = json.loads(configs.get(db, job).config) | {"row_selector": "li.product", "section": None}
        config["doubts"] = [DOUBT, "These may not be the rows you want."]
        config["alternatives"] = [
            {"shows": "'£10.25'", "examples": {"price": "£10.25"}, "columns": [member]},
            {"doubt": 1, "shows": "5 rows", "examples": {}, "columns": [name, member], "rows": {"selector": ".offer"}},
        ]
        configs.save(db, job, json.dumps(config), "mapped")


@pytest.fixture
def choices(cli, site):
    site.pages["/"] = two_lists()
    cli("scrape", site.url(), "--columns", "name,price:number", "--name", "shop", "-o", "shop.csv", code=None)
    (cli.folder / "shop.csv").unlink(missing_ok=True)
    offer_choices()
    return site


def test_a_terminal_asks_until_the_doubts_are_answered(cli, choices):
    code, shown = cli.at_terminal("run", "shop", typed="what\n7\n1\ny\n")
    assert code == 0, shown
    assert all(text in shown for text in (name_of(0), DOUBT, "1  # '£10.25'", "none of these", "2 alternatives"))
    assert [row["price"] for row in cli.rows("shop.csv")] == [f"{n * 5 + 10}.25" for n in range(8)]
    offer_choices()
    code, shown = cli.at_terminal("run", "shop", typed="\n")
    assert code == 5 and "gluecrawl accept shop" in shown


def test_a_chosen_list_lasts_through_a_remap_unless_it_is_forgotten(cli, choices):
    assert "gluecrawl remap shop --choose 2  # 5 rows" in cli("run", "shop", code=5).stderr
    assert "another list alone" in cli("remap", "shop", "--choose", 1, "--choose", 2, code=2).stderr
    cli("remap", "shop", "--choose", 2)
    for _ in range(2):
        assert "Kept the corrections of the rows" in cli("remap", "shop").stderr
    assert [row["price"] for row in gluecrawl.run("shop").rows] == [n * 5 + 10.25 for n in range(20, 25)]
    cli("remap", "shop", "--forget")
    assert gluecrawl.run("shop", accept=True).rows[0] == {"name": name_of(0), "price": 20.5}


def test_an_example_lasts_through_remaps_and_is_a_doubt_once_it_cannot(cli, site):
    def first_list(*classes):
        return two_lists(*classes).partition("<hr>")[0]

    site.pages["/"] = first_list()
    cli("scrape", site.url(), "--columns", "name,price:number", "--name", "shop", "--accept")
    cli("remap", "shop", "--example", "price=£15.25")
    for page in (first_list().replace(".25", ".75"), first_list("a1", "b2").replace(".25", ".75")):
        site.pages["/"] = page  # first the example goes, then the selector
        cli("remap", "shop")
        assert gluecrawl.run("shop").rows[1]["price"] == 15.75
    site.pages["/"] = re.sub('<span class="member">.*?</span>', "", first_list())
    cli("remap", "shop")
    assert "Could not keep the correction of price" in cli("run", "shop", "--accept").stderr
