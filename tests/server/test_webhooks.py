from datetime import datetime

import pytest

from gluecrawl.store import events, webhooks
from gluecrawl.store.database import connect, now
from tests.server.helpers import Receiver, attempted, skip_retry_pause, stored_job, stored_run
from tests.support.listings import GOAL, catalogue
from tests.support.site import Reply, redirect


def test_a_run_from_cron_while_the_server_is_down_is_announced_when_it_is_back(cli, server, site, make_site):
    receiver = Receiver(server, make_site(), ["run.failed", "job.failed"])
    server.kill()
    cli("crawl", site.url("/missing"), code=1)
    server.start()
    found = {event["type"]: event["data"] for event in receiver.events(2)}
    assert found["run.failed"]["job_id"] == found["job.failed"]["job_id"] and "404" in found["run.failed"]["error"]


def test_a_delivery_that_a_kill_cuts_off_is_sent_again(server, site):
    receiver = Receiver(server, site, ["run.failed"], lambda event: site.closing.wait() and None)
    server.post(f"{receiver.path}/test", status=202)
    receiver.events(1)
    server.kill()
    receiver.answer = Reply()
    server.start()
    first, second = receiver.events(2)
    assert first["id"] == second["id"] and attempted(server, receiver)["delivery_status"] == "delivered"


def test_five_attempts_with_growing_pauses_and_no_redirect_followed(server, site, make_site):
    elsewhere = make_site()
    receiver = Receiver(server, site, ["run.failed"], redirect(elsewhere.url(), 307))
    server.post(f"{receiver.path}/test")
    for attempt, pause in enumerate((10, 30, 120, 600), 1):
        logged = attempted(server, receiver, attempt)
        waited = datetime.fromisoformat(logged["next_attempt_at"]) - datetime.fromisoformat(logged["attempted_at"])
        assert logged["delivery_status"] == "pending" and pause <= waited.total_seconds() < pause + 11
        skip_retry_pause(server)
    logged = attempted(server, receiver, 5)
    assert (logged["delivery_status"], logged["response_status"]) == ("failed", 307)
    assert server.get(receiver.path)["last_delivery"] == logged
    assert (len(site.seen), elsewhere.seen) == (5, [])


def test_a_receiver_that_hangs_or_is_gone_holds_up_no_other(server, make_site):
    hanging, gone = make_site(), make_site()
    stuck = Receiver(server, hanging, ["run.completed"], lambda event: hanging.closing.wait() and None)
    lost, good = (Receiver(server, site, ["run.completed"]) for site in (gone, make_site()))
    gone.close()
    job = stored_job(server.db)
    for _ in range(20):
        stored_run(server.db, job, [{"n": 1}])
    assert len({event["id"] for event in good.events(20)}) == 20
    assert server.get(stuck.path)["last_delivery"]["attempts"] == 0
    assert "Cannot connect" in attempted(server, lost)["delivery_error"]


def test_a_disabled_webhook_gets_nothing(server, site):
    receiver = Receiver(server, site, ["run.completed"], Reply(status=500))
    job = stored_job(server.db)
    stored_run(server.db, job, [{"n": 1}])
    attempted(server, receiver)
    assert server("PATCH", receiver.path, {"enabled": False})["last_delivery"]["delivery_status"] == "failed"
    stored_run(server.db, job, [{"n": 1}])
    assert server.get(f"{receiver.path}/deliveries")["total"] == 1


def test_healing_is_announced(cli, server, site, make_site):
    site.pages = catalogue(per_page=6)
    cli("scrape", site.url(), GOAL, "--name", "shop")
    receiver = Receiver(server, make_site(), ["job.healed"])
    redesign = {'<li class="product">': '<div class="tile">', "</li>": "</div>", 'class="price"': 'class="cost"'}
    for old, new in redesign.items():
        site.pages = {path: page.replace(old, new) for path, page in site.pages.items()}
    run = server.ended(server.post("/jobs/shop/runs"))
    assert (run["verdict"], run["config_version"]) == ("ok", 2)
    data = receiver.events(1)[0]["data"]
    assert data["run_id"] == run["id"] and data["changes"]


def test_the_sixth_webhook_and_bad_events_are_refused(server, site):
    for events_wanted in [], ["webhook.test"], ["run.done"]:
        server.post("/webhooks", {"url": site.url(), "events": events_wanted}, 422)
    for _ in range(5):
        Receiver(server, site, ["job.ready"])
    error = server.post("/webhooks", {"url": site.url(), "events": ["job.ready"]}, 409)["error"]
    assert (error["code"], error["limit"]) == ("webhook_limit_reached", 5)


def test_an_event_goes_with_its_transaction():
    db = connect()
    webhook = webhooks.create(db, "https://flows.example/", ["job.ready"])
    with pytest.raises(ZeroDivisionError), db.transaction():
        events.emit(db, "job.ready", job_id="a")
        raise ZeroDivisionError
    assert webhooks.log(db, webhook) == []


def test_the_log_and_the_backlog_are_bounded(monkeypatch):
    monkeypatch.setattr(events, "MOST_KEPT", 6)
    monkeypatch.setattr(webhooks, "LOG_LENGTH", 2)
    db = connect()
    webhook = webhooks.create(db, "https://flows.example/", ["job.ready"])
    for number in range(10):
        events.emit(db, "job.ready", job_id=number)
    for delivery in webhooks.due(db, webhook, 4):
        webhooks.record_attempt(db, delivery, now(), 200, None)
    kept = [(delivery.event.data["job_id"], delivery.status) for delivery in webhooks.log(db, webhook)]
    assert kept == [(9, "pending"), (8, "pending"), (7, "delivered"), (6, "delivered")]


def test_deliveries_go_through_the_operators_proxy(make_server, site, make_site):
    proxy = make_site({"*": Reply()}, "127.0.0.2")  # an address that a webhook itself may not have
    server = make_server(env={"HTTP_PROXY": proxy.url()})
    receiver = Receiver(server, site, ["run.failed"])
    server.post(f"{receiver.path}/test")
    assert attempted(server, receiver)["delivery_status"] == "delivered"
    assert proxy.seen[0].target.startswith(site.home) and not site.seen
