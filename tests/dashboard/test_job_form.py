"""Making a job with its options, and changing it."""

import csv
import json

import pytest
from playwright.sync_api import expect

from gluecrawl.jobs.job import describe
from gluecrawl.jobs.options import Options
from gluecrawl.store import jobs, locks, runs
from tests.dashboard.helpers import Client, follow, press, run_to_the_end, start_job, submit
from tests.support.commands import wait_until
from tests.support.listings import catalogue
from tests.support.site import Reply
from tests.test_login import FORM, PASSWORD, SENT_BY_SCRIPT, Members


def fill(page, fold, values):
    expect(page.get_by_label(next(iter(values)))).to_be_hidden()
    page.locator("summary", has_text=fold).click()
    for label, text in values.items():
        page.get_by_label(label).first.fill(text)


def test_log_in_filter_deliver_and_tell(page, server, site, make_site, tmp_path):
    members, phone, file = Members(site), make_site({"*": "thanks"}), tmp_path / "cheap.csv"
    page.goto(server.link)
    follow(page, "Create your first job")
    page.fill("[name=url]", site.url("/items"))
    page.fill("[name=goal]", "name and price of each item")
    fill(page, "Log in", {"Login page": site.url("/login"), "User name": "ana"})
    fill(page, "Filter the rows", {"Keep rows where": "price < 2"})
    fill(page, "Send notices", {"Send notices to": f"json://127.0.0.1:{phone.server_port}/hush"})
    fill(page, "Deliver", {"Deliver to": str(tmp_path / "cheap.doc")})
    press(page, "Start the scrape")
    expect(page.get_by_role("alert")).to_contain_text("“Password”")
    page.fill("[name=login_password]", PASSWORD)
    press(page, "Start the scrape")
    expect(page.get_by_role("alert")).to_contain_text("doc")
    page.get_by_label("Deliver to").fill(str(file))
    run_to_the_end(page, "Start the scrape")
    assert [row["name"] for row in csv.DictReader(file.read_text().splitlines())] == [f"Item 1{x}" for x in "abcde"]
    expect(page.locator("#top")).to_contain_text(f"Delivered to {file}.")

    follow(page, "Edit the job")
    assert "s3cret" not in page.content() and "hush" not in page.content()
    members.password = "changed"
    page.get_by_label("Keep rows where").fill("price < 3")
    submit(page, "Save and run")
    expect(page.locator("#top .notice.bad")).to_contain_text("Check “User name or email” and “Password”")
    assert "failed" in json.loads(wait_until(lambda: phone.seen)[0].body)["title"]
    wait_until(lambda: not locks.is_held(server.db.path, jobs.list_jobs(server.db)[0].id))
    follow(page, "“Password”")
    page.locator(":focus").fill("changed")
    run_to_the_end(page, "Save and run")
    expect(page.locator("h1")).to_contain_text("10 rows")

    phone.pages["*"], members.password = Reply(status=500), "changed again"
    submit(page, "Run again")
    expect(page.locator("#top .notice.bad")).to_contain_text("Check “Send notices to”")


@pytest.mark.parametrize("form", [FORM, SENT_BY_SCRIPT], ids=["plain", "scripted"])
def test_a_login_needs_no_names_of_fields(cli, site, form):
    members = Members(site, '<input name="search">' + form)
    members.words = (*members.words[:2], "--login-field", "@user=ana", "--login-field", "@password=${SITE_PASSWORD}")
    members.scrape(cli)
    assert len(cli.rows("o.csv")) == 20


def test_another_goal_is_mapped_and_a_goal_beside_columns_is_not_dropped_in_silence(page, server, site):
    site.pages = catalogue(pages=1)
    page.goto(server.link)
    start_job(page, server, site.url(), goal="name, price and link of each product", columns="name, price:number")
    expect(page.locator("#top .notice")).to_contain_text('"link" is not among the named columns')
    wait_until(lambda: not locks.is_held(server.db.path, jobs.list_jobs(server.db)[0].id))
    follow(page, "Edit the job")
    expect(page.locator("[name=columns]")).to_have_value("name, price:number")
    page.fill("[name=columns]", "")
    fill(page, "Name, and", {"Job name": "kitchen"})
    run_to_the_end(page, "Save")
    expect(page.locator("th")).to_have_text(["name", "price", "link"])
    assert server.db.value("SELECT count(link) FROM job_kitchen") == 4


def test_saving_an_untouched_form_changes_nothing(page, make_server, tmp_path):
    server = make_server("--workers", 0)
    values = {
        "cookie": ["a=1", "b=2"],
        "login_url": "https://shop.example/login",
        "login_field": ["user=ana", "pass=x"],
        "output": f"sqlite:///{tmp_path}/rows.db?table=rows",
        "include": ["/a,b", " c"],
        "delay": 2,
        "accept": False,
        "retries": 7,
        "mode": "http",
        "only_new": True,
    }
    columns = [{"name": "size, in cm: wide", "type": "number", "optional": True}]
    made = [
        jobs.create(server.db, *describe("scrape", ["shop.example/a", "shop.example/b"], "sizes", columns, values)),
        jobs.create(server.db, *describe("crawl", ["docs.example"])),
    ]
    page.goto(server.link)
    for job in made:
        page.goto(f"{server.url}/jobs/{job.id}/edit")
        submit(page, "Save")
        saved = jobs.get(server.db, job.id)
        assert (saved.target, saved.options, runs.list_runs(server.db, job)) == (job.target, job.options, [])


def test_what_a_key_may_set_and_what_stays_secret(make_server, tmp_path):
    server = make_server("--workers", 0)
    owner, caller = Client(server), Client(server, server.key)
    asked = {"url": "https://shop.example/", "goal": "names"}
    assert 'name="notify"' in owner.get("/new") and 'name="notify"' not in caller.get("/new")
    run = caller.post(
        "/new", **asked, cookie="sid=hush", output=tmp_path / "x.csv", notify="json://127.0.0.1", proxy="x"
    )
    job = jobs.list_jobs(server.db)[0]
    assert job.options == Options(cookie=("sid=hush",))
    edit = f"/jobs/{job.id}/edit"
    assert "is running" in caller.post(edit, 409, **asked)
    caller.post(f"{run}/cancel")
    elsewhere = asked | {"url": "https://other.example/"}
    assert "“Cookies” was for another site" in caller.post(edit, 422, **elsewhere)
    caller.post(caller.post(edit, **elsewhere, forget="cookie") + "/cancel")
    assert jobs.get(server.db, job.id).options.cookie == ()

    owner.post(edit, **elsewhere, output=tmp_path / "rows.csv")
    assert "rows.csv" not in caller.get(f"/jobs/{job.id}")
    caller.post(edit, 403, **asked)
    owner.post("/new", **asked, name="own")
    caller.get("/jobs/own/edit", 403)
