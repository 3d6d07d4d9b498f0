"""Corrections are verified on the site, and last."""

import json
import re

import pytest

from gluecrawl.downloads.browser.finding import find_browser
from gluecrawl.store import items, jobs
from tests.dashboard.helpers import Client
from tests.support.listings import catalogue, name_of
from tests.support.site import Reply, html


def rows_of(server, run):
    assert run.verdict == "ok", run.error
    return [json.loads(text) for text in items.texts(server.db, run)]


def offers(price="price", member="member"):
    cards = "".join(
        f'<li class="product"><h2>{name_of(n)}</h2><span class="{price}">£{n * 7 + 20}.50</span> '
        f'<span class="{member}">£{n * 5 + 10}.25</span></li>'
        for n in range(8)
    )
    return html(f"<h1>Products</h1><ul>{cards}</ul>")


@pytest.mark.parametrize("repointed", [True, False])
def test_a_correction_survives_a_heal_that_comes_before_any_run(server, site, repointed):
    site.pages["/"] = offers()
    client = Client(server)
    job = client.scrape(site.url(), goal="name and price of each product")
    client.post(f"{job}/copy")
    if repointed:
        client.post(f"{job}/pin", column="price", value="£15.25")
    client.post(f"{job}/column", name="name", new_name="item", type="text")
    site.pages["/"] = offers("a1", "b2")
    run = client.run(f"{job}/run")
    prices = [n * 5 + 10.25 if repointed else n * 7 + 20.5 for n in range(8)]
    assert rows_of(server, run) == [{"item": name_of(n), "price": price} for n, price in enumerate(prices)]
    assert "What healing changed" in client.get(f"/runs/{run.id}")
    assert "Saving a copy" in client.get(f"{job}/check")  # the old one shows the site as it no longer is


def test_retype_and_drop_save_versions_and_refusals_save_none(server, site):
    site.pages = catalogue(pages=1)
    client = Client(server)
    job = client.scrape(site.url(), goal="name, price and link of each product")
    assert "not links" in client.post(f"{job}/column", 422, name="name", new_name="name", type="url")
    assert "named twice" in client.post(f"{job}/column", 422, name="name", new_name="Price", type="text")
    assert "is not a value" in client.post(f"{job}/pin", 422, column="name", value="Nowhere on the page")
    client.post(f"{job}/column", name="price", new_name="price", type="text")
    client.post(f"{job}/column/drop", name="name")
    assert jobs.list_jobs(server.db)[0].config_version == 3
    row = rows_of(server, client.run(f"{job}/run"))[0]
    assert "name" not in row
    assert isinstance(row["price"], str)


def test_a_typed_value_maps_a_job_that_could_not_be_mapped(server, site):
    site.pages["/"] = offers()
    client = Client(server)
    job = client.scrape(site.url(), columns="isbn")
    client.post(f"{job}/copy")
    assert "Could not find" in client.get(f"{job}/check")
    client.post(f"{job}/pin", column="isbn", value="£10.25")
    assert rows_of(server, client.run(f"{job}/run"))[1] == {"isbn": "£15.25"}


def test_a_copy_obeys_robots_is_bounded_and_goes_with_its_job(server, site):
    pictures = "".join(f'<img src="/{name}.png">' for name in ("private", "huge", *range(200)))
    site.pages = {
        "/": offers() + '<link rel="stylesheet" href="/css/a.css">' + pictures,
        "/css/a.css": Reply("@import 'b.css';", content_type="text/css"),
        "/css/b.css": Reply("@font-face { src: url(../c.woff2) }", content_type="text/css"),
        "/robots.txt": Reply("User-agent: *\nDisallow: /private", content_type="text/plain"),
        "/huge.png": Reply(b"x" * (4 << 20), content_type="image/png"),
        "*": Reply(b"picture", content_type="image/png"),
    }
    client = Client(server)
    job = client.scrape(site.url(), goal="name and price of each product")
    client.post(f"{job}/copy")
    assert "/private.png" not in site.requested
    assert "/c.woff2" in site.requested
    assert server.db.value("SELECT count(*) FROM snapshot_files") == 148 + 3
    client.post(f"{job}/delete")
    assert server.db.value("SELECT (SELECT count(*) FROM snapshots) + (SELECT count(*) FROM snapshot_files)") == 0


@pytest.mark.skipif(not find_browser(), reason="needs Chromium")
def test_rows_from_json_are_marked_by_their_text(server, site):
    products = [{"name": name_of(n), "price": f"£{n + 5}.50", "maker": f"Works {n * 11}"} for n in range(8)]
    data = json.dumps({"products": products})
    site.pages = {
        "/": html(
            '<h1>Products</h1><div id="app"></div><script>fetch("/api").then(r => r.json()).then(d => app.innerHTML = '
            'd.products.map(p => `<div class="product"><h2>${p.name}</h2><b>${p.price}</b><i>${p.maker}</i></div>`)'
            '.join(""))</script>'
        ),
        "/api": Reply(data, content_type="application/json"),
    }
    client = Client(server)
    job = client.scrape(site.url(), goal="name and price of each product")
    client.post(f"{job}/copy")
    assert server.db.value("SELECT text FROM snapshots WHERE role = 'data'") == data
    client.post(f"{job}/pin", new_name="maker", value="Works 22")
    assert re.findall(r'data-gc-colour="2"[^>]*>(.*?)<', client.get(f"{job}/copy/listing")) == [
        p["maker"] for p in products
    ]
    assert "Works 77" in client.get(f"{job}/check")
