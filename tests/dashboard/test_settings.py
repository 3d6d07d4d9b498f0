"""Sign-ins, keys, webhooks and schedules."""

import json

from playwright.sync_api import expect

from gluecrawl.jobs.schedules import Schedule
from gluecrawl.store import keys, lifecycle, runs, schedules, webhooks
from tests.dashboard.helpers import Client, follow, press, submit
from tests.support.commands import wait_until
from tests.support.site import Reply
from tests.support.stored import ago, make_job, store_run


def test_a_sign_in_and_its_open_form_outlast_a_restart(page, cli, server):
    page.goto(server.link)
    follow(page, "Settings")
    server.stop()
    assert "gluecrawl serve" in cli("dashboard", code=1).stderr
    server.start()
    submit(page, "Create a key")
    expect(page.locator(".secret")).to_contain_text("gc_")
    assert page.context.cookies()[0]["value"] not in "".join(server.db.iterdump())

    submit(page, "Sign out")
    expect(page.locator("main")).to_contain_text("gluecrawl dashboard")
    link = cli("dashboard").stdout.strip()
    assert page.goto(server.link).status == 401
    assert page.goto(link).ok
    cli("dashboard", "--sign-out")
    assert page.goto(link).status == 401


def test_sign_ins_and_links_expire(server):
    client = Client(server, server.key)
    for table in ("sign_ins", "dashboard"):
        server.db.execute(f"UPDATE {table} SET created_at = ?", [ago(days=15)])
    client.get("/", 401)
    assert server.request("GET", server.link.removeprefix(server.url)).status == 401


def test_a_key_has_one_allowance_for_the_api_and_the_dashboard(make_server):
    server = make_server("--workers", 0, limited=True)
    job, client = make_job(server.db), Client(server, server.key)
    store_run(server.db, job, [{"name": "Mug"}])
    for _ in range(5):
        server.post("/jobs/shop/runs")
        client.post("/jobs/shop/run")
    server.post("/jobs/shop/runs", status=429)
    client.post("/jobs/shop/run", 429)


def test_revoking_a_key_stops_the_webhooks_that_it_set(cli, server, site):
    owner, caller = Client(server), Client(server, server.key)
    kept, turned = (owner.post("/webhooks", url=site.url(path), events="run.failed") for path in ("/kept", "/own"))
    server.post("/webhooks", {"url": site.url("/api"), "events": ["run.failed"]})
    caller.post("/webhooks", url=site.url("/form"), events="run.failed")
    server("PATCH", turned, {"url": site.url("/turned")})
    server("PATCH", kept, {"url": site.url("/kept"), "enabled": True})
    assert "switched off 3 webhooks" in cli("keys", "revoke", "tests").stderr
    store_run(server.db, make_job(server.db), [], "failed")
    told = [webhook.url for webhook in webhooks.list_webhooks(server.db) if webhooks.log(server.db, webhook)]
    assert told == [site.url("/kept")]

    server.key = keys.create(server.db, "next")
    server("PATCH", turned, {"enabled": True})
    assert "switched off 1 webhook " in cli("keys", "revoke", "next").stderr


def test_a_webhook_for_failures_hears_of_a_broken_job_and_shows_that_it_fails(page, server, site):
    site.pages["/hook"] = Reply(status=500)
    page.goto(server.link)
    follow(page, "Settings")
    page.get_by_label("Address").fill(site.url("/hook"))
    submit(page, "Add the webhook")
    job = make_job(server.db)
    store_run(server.db, job, [{"name": "Mug"}])
    store_run(server.db, job, [], "stale")
    assert json.loads(wait_until(lambda: site.seen)[0].body)["type"] == "job.failed"
    wait_until(lambda: webhooks.last_tried(server.db, webhooks.list_webhooks(server.db)[0]))
    page.goto(f"{server.url}/settings")
    expect(page.locator(".entries .badge")).to_have_text("retrying")
    expect(page.locator(".entries").last).to_contain_text("answered 500")
    expect(page.locator(".entries .badge")).to_have_css("color", "rgb(179, 49, 42)")

    made = server.post("/webhooks", {"url": site.url("/other"), "events": ["job.failed"]})
    page.goto(f"{server.url}/webhooks/{made['id']}")
    submit(page, "Save")
    assert server.get(f"/webhooks/{made['id']}")["events"] == ["job.failed"]


def test_cancelling_a_first_run_does_not_fail_its_job(server, site):
    webhook = webhooks.create(server.db, site.url(), ["job.failed", "job.ready"])
    job = make_job(server.db)
    lifecycle.cancel(server.db, job, runs.create(server.db, job, job.options))
    record = server.get("/jobs/shop")
    assert (record["status"], record.get("error"), webhooks.log(server.db, webhook)) == ("ready", None, [])


def test_a_schedule_keeps_its_page_limit_and_pause_when_its_time_changes(page, make_server):
    server = make_server("--workers", 0)
    job = make_job(server.db)
    schedules.put(server.db, job, Schedule(cron="0 6 * * *", timezone="Asia/Tokyo", max_pages=3))
    page.goto(server.link)
    follow(page, "shop")
    submit(page, "Pause")
    page.get_by_label("When").fill("now and then")
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("daily at 9am")
    page.get_by_label("When").fill("daily at 9am")
    submit(page, "Save")
    expect(page.locator("#scheduled")).to_have_text("Schedule paused every day at 09:00 (Asia/Tokyo), up to 3 pages")
    submit(page, "Resume")
    assert schedules.get(server.db, job).next_run_at.endswith("T00:00:00.000Z")
