"""A URL and a sentence in, rows out, replayed on every later run."""

import json
import sqlite3
import subprocess
import sys

import pytest

import gluecrawl
from tests.support.commands import BIN, ROOT
from tests.support.listings import GOAL, card, catalogue, listing, name_of, price_of
from tests.support.site import Reply, html, links, redirect


def expected(site, numbers):
    return [{"name": name_of(n), "price": price_of(n), "link": site.url(f"/item/{n}")} for n in numbers]


def test_scrape_then_replay_through_scrapy(cli, site):
    site.pages = catalogue()
    done = cli("scrape", site.url().removeprefix("http://"), GOAL, "--name", "shop", "-o", "shop.csv")
    assert done.stderr.splitlines()[-1] == "shop: ok, 12 rows from 3 pages; stopped: ran out of links."
    assert [row["name"] for row in cli.rows("shop.csv")] == [name_of(n) for n in range(1, 13)]
    site.seen.clear()
    cli.scrapy("-a", "job=shop", "-O", "shop.jsonl")
    assert cli.rows("shop.jsonl") == expected(site, range(1, 13))
    assert site.requested == ["/", "/?page=2", "/?page=3"]
    cli.scrapy("-a", "job=shop", "-a", "max_pages=1", "-o", "shop.jsonl")
    assert len(cli.rows("shop.jsonl")) == 16
    assert cli.json("show", "shop", "--json")["config_version"] == 1


def test_a_replay_imports_no_mapper_model_or_browser(cli, site):
    site.pages = catalogue()
    cli("scrape", site.url(), GOAL, "--name", "shop")
    program = (
        "import sys, gluecrawl.cli as c; assert c.dispatch(['run', 'shop', '-o', 'x.csv']) == 0; print(*sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", program], cwd=cli.folder, capture_output=True, text=True, check=True)
    assert not {"gluecrawl.mapper", "litellm", "playwright", "dateparser"} & set(done.stdout.split())


def test_detail_pages_are_joined_in_the_sites_order(site):
    site.pages = catalogue()
    run = gluecrawl.scrape(site.url(), columns="name,sku,weight:number,isbn?", concurrency=16)
    assert run.rows == [
        {"name": name_of(n), "sku": f"K-{n:05}", "weight": n * 3 + 100, "isbn": None} for n in range(1, 13)
    ]
    assert len(site.requested) == len(set(site.requested))


def test_a_last_page_that_links_to_itself(site):
    site.pages = catalogue() | {"/?page=3": listing(range(9, 13), "?page=3")}
    assert gluecrawl.scrape(site.url(), GOAL).rows == expected(site, range(1, 13))


def test_a_batch_keeps_each_listing_together_and_gives_a_page_once(site):
    site.pages = catalogue(path="/a") | catalogue(path="/b", first=101)
    run = gluecrawl.scrape([site.url(path) for path in ("/a", "/b", "/a?page=2", "/b?page=1")], GOAL)
    assert run.rows == expected(site, [*range(1, 13), *range(101, 113)])


def test_a_home_page_leads_to_its_listings(site):
    site.pages = {"/": links("/kitchen", "/garden", "/about"), "/about": html("<p>We sell things.</p>")}
    site.pages |= catalogue(2, path="/kitchen") | catalogue(2, path="/garden", first=101)
    assert gluecrawl.scrape(site.url(), GOAL).rows == expected(site, [*range(1, 9), *range(101, 109)])


def test_a_sitemap_adds_listings(site):
    paths = "/kitchen", "/garden", "/about"
    site.pages = catalogue(1, path="/kitchen") | catalogue(1, path="/garden", first=101) | {"/about": html("Hello")}
    site.pages["/sitemap.xml"] = Reply("\n".join(map(site.url, paths)), content_type="text/plain")
    assert gluecrawl.scrape(site.url("/kitchen"), GOAL, sitemap=True).rows == expected(
        site, [1, 2, 3, 4, *range(101, 105)]
    )


def test_a_configs_selectors_work_in_scrapy_shell(cli, site):
    site.pages = catalogue()
    cli("scrape", site.url(), GOAL, "--name", "shop")
    code = f"len(response.css({cli.json('show', 'shop', '--config')['row_selector']!r}))"
    done = subprocess.run([BIN / "scrapy", "shell", site.url(), "-c", code], cwd=ROOT, capture_output=True, text=True)
    assert done.stdout.strip() == "4"


def test_fetching_ahead_wastes_few_requests_and_adds_no_rows(site):
    site.pages = catalogue(30) | {"*": listing(range(900, 904))}
    assert gluecrawl.scrape(site.url(), GOAL, concurrency=16).rows == expected(site, range(1, 121))
    assert 30 <= len(site.requested) <= 35


def test_a_site_that_says_it_has_more_is_partial_unless_the_limit_is_reached(cli, site):
    site.pages = {"/": listing(range(1, 9)).replace("</h1>", "</h1><p>Page 1 of 40</p>")}
    cli("scrape", site.url(), GOAL, code=3)
    assert "stopped: page limit" in cli("scrape", site.url(), GOAL, "--max-pages", 1).stderr


def test_a_page_limit_is_ok_only_if_the_user_set_it(cli, site):
    site.pages = catalogue(102, 3)
    assert "--max-pages" in cli("scrape", site.url(), GOAL, "-o", "a.csv", code=3).stderr
    assert len(cli.rows("a.partial.csv")) == 300
    assert "stopped: page limit" in cli("scrape", site.url(), GOAL, "--max-pages", 2, "-o", "a.csv").stderr
    assert len(cli.rows("a.csv")) == 6


@pytest.mark.parametrize(
    ("change", "code"),
    [
        ({"/": html("<p>Nothing to see here, but plenty to read about our history.</p>")}, 4),
        ({"/?page=2": Reply(status=503)}, 3),
        ({"/?page=2": Reply(status=404)}, 3),
        ({"/item/3": Reply(status=500)}, 3),
        ({"/?page=3": redirect("/", 302)}, 3),
        ({"/?page=3": listing(range(5, 9), "/?page=3")}, 3),
        ({"/?page=2": html("<h1>Kitchen</h1><p>No products found.</p>")}, 3),
        ({"/?page=2": listing(range(5, 9)).partition(name_of(8))[0]}, 3),
        ({f"/item/{n}": Reply(status=404) for n in range(1, 13)}, 3),
        ({"/": Reply(status=403)}, 1),
    ],
)
def test_a_run_that_is_not_ok_leaves_the_last_good_file_alone(cli, site, change, code):
    site.pages = catalogue()
    cli("scrape", site.url(), "--columns", "name,sku", "--name", "shop", "--retries", 0, "-o", "shop.csv")
    good = (cli.folder / "shop.csv").read_text()
    site.pages = catalogue() | change
    cli("run", "shop", code=code)
    cli.scrapy("-a", "job=shop", "-O", "shop.csv", code=code)
    assert (cli.folder / "shop.csv").read_text() == good
    assert (cli.folder / "shop.partial.csv").exists() == (code == 3)
    site.pages = catalogue()
    cli("run", "shop")
    assert cli.json("jobs", "--json")[0]["status"] == "ready"


def test_a_detail_page_that_redirects_to_another_row_lends_it_nothing(site):
    site.pages = catalogue()
    gluecrawl.scrape(site.url(), columns="name,sku", name="shop")
    site.pages |= {"/item/1": redirect("/item/12"), "/item/2": redirect("/new/2"), "/new/2": site.pages["/item/2"]}
    run = gluecrawl.run("shop")
    assert [row["sku"] for row in run.rows[:2]] == [None, "K-00002"]
    assert any("not its own page" in note for note in run.notes)


def test_a_listing_that_gives_way_to_the_home_page_is_not_taken_for_it(cli, site):
    site.pages = catalogue(1, path="/sale") | {"/": listing(range(50, 54))}
    cli("scrape", site.url("/sale"), GOAL, "--name", "sale")
    site.pages["/sale"] = redirect("/", 302)
    assert "has other rows" in cli("run", "sale", code=1).stderr
    site.pages["/"] = listing(range(1, 5))
    cli("run", "sale")


def test_a_linked_category_that_vanishes_is_missed(cli, site):
    site.pages = {"/": links("/kitchen", "/garden", "/account", "/broken"), "/account": Reply(status=401)}
    site.pages |= catalogue(1, path="/kitchen") | catalogue(1, path="/garden", first=101)
    cli("scrape", site.url(), GOAL, "--name", "shop")
    del site.pages["/garden"]
    assert "/garden" in cli("run", "shop", code=3).stderr


def test_cells_that_do_not_parse_are_reported(cli, site):
    site.pages = catalogue(3, 10)
    site.pages["/?page=3"] = site.pages["/?page=3"].replace(f"£{price_of(25):.2f}", "Ask us")
    assert "Ask us" in cli("scrape", site.url(), "--columns", "name,price:number").stderr


def test_an_ambiguous_date_asks_for_its_order(cli, site):
    cards = "".join(card(n).replace("</li>", f'<span class="date">0{n}/0{n + 1}/2026</span></li>') for n in range(1, 7))
    site.pages = {"/": f"<ul>{cards}</ul>"}
    command = "scrape", site.url(), "--columns", "name,date:date", "--format", "json"
    assert "--date-order" in cli(*command, code=1).stderr
    assert cli.json(*command, "--date-order", "dmy")[0]["date"] == "2026-02-01"
    assert cli.json(*command, "--date-order", "mdy")[0]["date"] == "2026-01-02"


def test_formulas_stay_text_in_csv_and_unchanged_in_sqlite(cli, site):
    site.pages = {"/": listing(range(1, 6)).replace(name_of(1), "=2*3")}
    cli("scrape", site.url(), GOAL, "-o", "out.csv", "--with-source")
    assert cli.rows("out.csv")[0] | {"name": "'=2*3", "_url": site.url(), "_page": "1"} == cli.rows("out.csv")[0]
    (stored,) = sqlite3.connect(cli.folder / "gluecrawl.db").execute("SELECT data FROM items").fetchone()
    assert json.loads(stored)["name"] == "=2*3"


def test_preview_stops_at_the_first_rows_and_is_no_run(cli, site):
    site.pages = catalogue(5)
    done = cli("scrape", site.url(), GOAL, "--preview", "-o", "out.csv")
    assert name_of(1) in done.stdout
    assert f"{done.stdout.count('/item/')} rows from 1 page" in done.stderr
    assert "/?page=4" not in site.requested
    assert not (cli.folder / "out.csv").exists()
    assert cli.json("runs", "--json") == []


def test_python_raises_a_typed_error_that_holds_the_run(site):
    site.pages = catalogue()
    assert gluecrawl.scrape(site.url(), GOAL, name="shop").verdict == "ok"
    site.pages["/?page=3"] = Reply(status=500)
    with pytest.raises(gluecrawl.PartialRunError, match="page=3") as caught:
        gluecrawl.run("shop", retries=0)
    assert caught.value.run.rows == expected(site, range(1, 9))


def test_demo(cli):
    cli("demo")
    rows = cli.rows("demo.csv")
    assert len(rows) == 24
    assert (rows[4]["name"], rows[4]["price"], rows[4]["sku"]) == ("Moss Bowl", "19.25", "DP-BO-1185")


def test_a_detail_page_that_only_lacks_an_optional_cell_is_not_taken_for_a_shell(cli, site):
    site.pages = catalogue(pages=1, per_page=6)
    for number in range(1, 7):
        page = site.pages[f"/item/{number}"].replace("</h1>", '</h1><ul id="list"></ul><script src="/a.js"></script>')
        site.pages[f"/item/{number}"] = page if number % 3 else page.partition("<dt>Weight")[0]
    cli("scrape", site.url(), "name, SKU and weight of each product", "--accept", "-o", "o.csv")
    assert [bool(row["weight"]) for row in cli.rows("o.csv")] == [True, True, False] * 2
    assert "/a.js" not in site.requested
