"""Filters, only what is new and chunks, for callers who are not the local user."""

from tests.server.helpers import goal_job
from tests.server.test_mcp import drive
from tests.support.commands import wait_until
from tests.support.listings import GOAL, catalogue, listing, name_of, price_of


def test_over_http(server, site):
    site.pages = catalogue(pages=1, per_page=8)
    for refused in ({"where": "price <"}, {"notify": ["json://127.0.0.1/"]}, {"output": "s3://bucket/a.csv"}):
        assert 400 <= server.request("POST", "/v1/jobs", goal_job(site, **refused)).status < 500
    job, run = server.run_job(goal_job(site, where="price < 50", only_new=True))
    cheap = [name_of(n) for n in range(1, 9) if price_of(n) < 50]
    assert [row["name"] for row in server.rows(run)] == cheap
    site.pages["/"] = listing(range(1, 14))
    run = server.ended(server.post(f"/jobs/{job['id']}/runs", {}))
    new = [name_of(n) for n in range(9, 14) if price_of(n) < 50]
    assert [row["name"] for row in server.rows(run)] == new
    assert (run["new_count"], run["item_count"]) == (len(new), len(cheap + new))
    window = server.get(f"/runs/{run['id']}/items?offset=1&limit=1")
    assert (window["total"], [item["data"]["name"] for item in window["items"]]) == (len(new), new[1:2])


def test_a_delivery_that_fails_under_the_service_is_not_passed_over(server, cli, site):
    site.pages = catalogue(pages=1, per_page=8)
    cli("scrape", site.url(), GOAL, "--name", "shop", "-o", "sqlite:///out.db?table=t", "--key", "name")
    site.pages["/"] = site.pages["/"].replace(name_of(2), name_of(1))
    run = server.ended(server.post("/jobs/shop/runs", {}))
    wait_until(lambda: "two different rows have the name" in server.log)
    notes = " ".join(server.get(f"/runs/{run['id']}")["notes"])
    assert "was not delivered" in notes and "out.db" not in notes


def test_over_mcp(site):
    site.pages = catalogue(pages=1, per_page=8)

    async def script(call, client):
        asked = {"url": site.url(), "goal": GOAL, "where": "price < 20", "only_new": True}
        assert [row["name"] for row in (await call("scrape", **asked))["rows"]] == [name_of(5)]
        assert (await call("scrape", **asked))["rows"] == []
        await call("scrape", fails=True, **asked, notify=["json://127.0.0.1/"])
        chunks = (await call("crawl", url=site.url("/item/1"), chunk=60))["rows"]
        assert len(chunks) > 1 and all(chunk["headings"] == [name_of(1)] for chunk in chunks)

    drive(script)
