"""Jobs, runs and settings."""

import json
import random
import re

import turbohtml

from gluecrawl.exports.data import json_text
from gluecrawl.jobs.job import describe
from gluecrawl.server.dashboard.tree import MOST_BRANCHES, outline
from gluecrawl.store import browsing, items, jobs, keys, lifecycle, runs, schedules
from gluecrawl.store.database import connect
from tests.dashboard.helpers import Client
from tests.support.commands import wait_until
from tests.support.listings import catalogue, name_of, price_of
from tests.support.site import html, links
from tests.support.stored import make_job


def texts(page, selector):
    return [" ".join(element.text.split()) for element in turbohtml.parse(page).select(selector)]


def test_jobs_in_trouble_come_first_and_can_be_scheduled(server, site):
    site.pages = catalogue(pages=2, per_page=30)
    client = Client(server)
    client.run("/new", url=site.url("/nowhere"), goal="names", name="broken")
    run = client.run("/new", url=site.url(), goal="name and price of each product", name="fine")
    job = f"/jobs/{run.job_id}"
    assert "is not a" in client.post(f"{job}/schedule", 422, when="now and then")
    client.post(f"{job}/schedule", when="every 6h", timezone="Europe/Paris")
    assert texts(client.get("/"), "main h2, .name a") == ["Need attention", "broken", "Other jobs", "fine"]
    assert "Next run" in client.get("/")
    assert "every 6 hours (Europe/Paris)" in client.get(job)
    client.post(f"{job}/schedule/remove")
    assert not schedules.list_entries(server.db)

    home = f"/runs/{run.id}"
    cheapest = texts(client.get(home, sort="price", down=1, page=2), "td.number")
    assert list(map(float, cheapest)) == sorted((price_of(n) for n in range(1, 61)), reverse=True)[50:]
    assert texts(client.get(home, q=name_of(17).upper()), "td.text") == [name_of(17)]
    assert "Nothing matches" in client.get(home, q="' OR 1 --", sort='x") --', page="-1")
    assert texts(client.get(f"{home}/columns"), "td:has(meter)") == ["100%", "100%"]
    assert "Nothing to compare" in client.get(f"{home}/changes")


def test_a_queued_run_can_be_cancelled(make_server, site):
    client = Client(make_server("--workers", 0))
    run = client.post("/new", url=site.url(), goal="names")
    assert texts(client.get(run), "main[data-live] h1 .badge") == ["queued"]
    client.post(f"{run}/cancel")
    assert texts(client.get(run), "main:not([data-live]) h1 .badge") == ["cancelled"]


def test_a_crawl_shows_its_tree_failures_and_changes(server, site):
    site.pages = {"/": links("/docs/a", "/gone"), "/docs/a": html("<h1>Guide</h1><p>Use a <b>spoon</b>.</p>")}
    client = Client(server)
    run = client.run("/new", kind="crawl", url=site.url())
    page = client.get(f"/runs/{run.id}", item=1)
    assert texts(page, ".tree li li a") == ["docs", "a", "gonefailed"]
    assert texts(page, ".prose strong") == ["spoon"]
    assert "404" in texts(client.get(f"/runs/{run.id}/failures"), "tbody tr")[0]
    site.pages["/docs/a"] = html("<h1>Guide</h1><p>Use a fork.</p>")
    run = client.run(f"/jobs/{run.job_id}/run")
    assert texts(client.get(f"/runs/{run.id}/changes"), "del, ins") == ["Use a **spoon**.", "Use a fork."]
    assert len(json.loads(client.get(f"/runs/{run.id}/changes.json"))["changed"]) == 1


def test_keys_are_shown_once_and_a_test_reaches_a_webhook(server, site):
    site.pages["/hook"] = "thanks"
    client = Client(server)
    client.post("/keys", name="nightly")
    key = texts(client.get("/settings"), ".secret")[0]
    assert keys.identify(server.db, key)
    assert key not in client.get("/settings")
    webhook = client.post("/webhooks", url=site.url("/hook"), events=["run.failed", "job.healed"])
    client.post(f"{webhook}/test")
    wait_until(lambda: texts(client.get(webhook), "td .badge") == ["delivered"])
    client.post(webhook, url=site.url("/hook"), events=["run.failed"])
    assert texts(client.get("/settings"), ".entries .badge") == ["off"]
    client.post(f"{webhook}/delete")
    client.get(webhook, 404)


def test_search_and_sort_agree_with_plain_python():
    chance, db = random.Random(1), connect()
    names = ["name", 'it\'s "odd" \\', "a.b[0]"]

    def word():
        return "".join(chance.choices('aAmenul%_*?[]"\\:,{éÉЖж ', k=chance.randint(1, 4)))

    rows = [{name: chance.choice([word(), word(), None]) for name in names} for _ in range(300)]
    job = jobs.create(db, *describe("scrape", ["http://shop.example/"], "names"))
    run = runs.create(db, job, job.options)
    run.columns = [(name, "text") for name in names]
    items.stage(db, run, 0, list(map(json_text, rows)))
    for search in ["name", "null", *(word()[:2] for _ in range(300))]:
        holding = [n for n, row in enumerate(rows) if any(search.lower() in (v or "").lower() for v in row.values())]
        assert list(browsing.places(db, run, search)) == holding, search
    for name in names:
        cells = [rows[place][name] for place in browsing.places(db, run, column=name)]
        assert cells == sorted(cells, key=lambda cell: (cell is None, (cell or "").encode().lower()))
        assert len(cells) == len(rows)


def test_a_huge_tree_is_small_and_open_along_one_path():
    pages = [(n, f"https://a.example/{n % 20}/page-{n}", True) for n in range(20_000)]

    def flat(branch):
        return [each for child in branch.branches for each in (child, *flat(child))]

    shown = flat(outline(pages, pages[9987][1]))
    assert len(shown) <= MOST_BRANCHES + 22
    assert 9987 in [branch.place for branch in shown]
    assert all(re.search(r"/7/", branch.address) for branch in shown if branch.place is not None)


def test_a_run_that_died_on_the_command_line_is_not_shown_as_under_way(server):
    job = make_job(server.db)
    run = lifecycle.begin(server.db, job, job.options)  # and nobody holds its lease
    client = Client(server)
    for path in ("/", f"/jobs/{job.id}", f"/runs/{run.id}"):
        page = client.get(path)
        assert "interrupted" in texts(page, ".badge")
        assert "data-live" not in page and "Cancel" not in page
    assert "was interrupted" in page
