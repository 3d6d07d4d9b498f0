"""What the verdicts need of a real run: its files, its cookies, and the mapper's reading of a total."""

import sqlite3

import pytest

from gluecrawl import Page
from gluecrawl.extract.counts import read_count
from gluecrawl.mapper.pagination import find_count
from gluecrawl.store import runs
from tests.support.commands import wait_until
from tests.support.faulty import Shop
from tests.support.gate import Gate
from tests.support.listings import catalogue
from tests.support.site import Reply
from tests.support.stored import db_fixture  # noqa: F401


def stated(markup):
    page = Page("http://shop.test/", Shop().listing(1, top=markup))
    return read_count(find_count(page, 10), page).rows


@pytest.mark.parametrize(
    "markup",
    [
        *(
            f"<p>{words}</p>"
            for words in (
                "Products (2300)",
                "All items (2,300)",
                "Over 2,300 products",
                "More than 2300 jobs",
                "2,300+ listings",
                "2.3k results",
                "About 2,300 results",
                "Showing 1–10 of about 2.3K",
                "Total: 2300",
                "Results (2,300)",
                "Items: 2 300",
                "We have 2300 open jobs in Leeds",
                "2.300 Artikel",
                "2300 open positions",
                "There are 2300 roles matching your search.",
                "Your search returned 2300 documents",
                "2300 cars for sale",
                "2300 in total",
                "2300 products · 10 per page",
                "2300 offres d’emploi",
                "2300件",
            )
        ),
        '<span class="result-count">2,300 teapots</span>',
        f"<form><b>2300</b> results - showing 1 to 10. <select>{'<option>Show by price' * 9}</select></form>",
        "<h1>Teapots <small>(2300)</small></h1>",
    ],
)
def test_a_total_in_any_usual_wording(markup):
    assert stated(markup) == 2300


@pytest.mark.parametrize(
    "markup",
    [
        "<h1>Teapots (2024)</h1>",
        "<h1>Top 100 products</h1>",
        "<h1>100 ways to brew</h1>",
        "<p>Free delivery on orders over 50 items</p>",
        "<p>48 items per page</p>",
        '<div class="cart"><span class="count">12 items</span></div>',
        '<ul><li><span class="count">Mugs (120)</span></li></ul>',
        '<span class="follower-count">2,300 followers</span>',
        "<p>Total: $120</p>",
        "<p>Over 2,000 people found work with us</p>",
        "<p>2,000 happy customers</p>",
        "<p>100 days</p>",
        "<p>647 West Marine Corps, Hagatna</p>",
    ],
)
def test_what_is_no_total(markup):
    assert stated(markup) is None


def test_a_run_that_is_narrowed_for_once_spares_the_saved_output(cli, site):
    site.pages = catalogue()
    cli("scrape", site.url(), "--columns", "name,price", "--name", "shop", "-o", "shop.csv")
    done = cli("run", "shop", "--max-pages", 1)
    assert len(done.stdout.splitlines()) == 1 + 4
    assert "output alone" in done.stderr
    cli("run", "shop", "--exclude", "page=3")
    cli.scrapy("-a", "job=shop", "-s", "CLOSESPIDER_ITEMCOUNT=2")
    assert len(cli.rows("shop.csv")) == 12
    cli("run", "shop", "--max-pages", 2, "-o", "shop.csv")
    assert len(cli.rows("shop.csv")) == 8
    cli("run", "shop", "--max-pages", 500)
    assert len(cli.rows("shop.csv")) == 12


def test_a_resumed_run_has_its_cookies_and_a_finished_one_keeps_none(cli, db, site):
    site.pages = catalogue(6)
    site.pages["/?page=3"] = Reply(site.pages["/?page=3"], headers={"Set-Cookie": "visit=k7q2; Path=/"})
    gate = Gate(site, "/?page=5")
    process = cli.start("scrape", site.url(), "--columns", "name,price", "--name", "shop", "--concurrency", 1)
    gate.wait()
    wait_until(lambda: runs.list_runs(db)[0].page_count == 4)
    process.kill()
    process.wait()
    gate.open()
    site.seen.clear()
    assert "Resumed" in cli("run", "shop").stderr
    assert {seen.headers["Cookie"] for seen in site.seen} == {"visit=k7q2"}
    assert "cookies" not in sqlite3.connect(db.path).execute("SELECT progress FROM runs").fetchone()[0]
