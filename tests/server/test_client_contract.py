"""What breaks the n8n node, point by point, against a running server."""

import re
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest

from gluecrawl.server.webhook_sender import signature
from tests.server.helpers import Gate, Receiver, attempted, goal_job, has_null, skip_retry_pause, stored_job, stored_run
from tests.support.commands import wait_until
from tests.support.listings import catalogue, name_of
from tests.support.site import Reply

UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")


@pytest.fixture
def idle(make_server):
    """A server that starts no runs."""
    return make_server("--workers", 0)


def test_01_envelopes(idle, site):
    job = stored_job(idle.db)
    run = stored_run(idle.db, job, [{"n": 1}, {"n": None}])
    Receiver(idle, site, ["job.failed"])
    for path in ("/jobs?limit=1", f"/jobs/{job.id}/runs", "/webhooks"):
        assert len(idle.get(path)["data"]) == 1 and not has_null(idle.get(path))
    assert idle.get(f"/runs/{run['id']}/items")["items"] == [
        {"data": {"n": 1}, "page_number": 1, "item_index": 0},
        {"data": {"n": None}, "page_number": 1, "item_index": 1},
    ]


def test_02_a_job_comes_with_its_first_run_which_fails_if_mapping_does(server, site):
    site.pages = catalogue()
    job = server.post("/jobs", goal_job(site, "/?page=1"), 201)
    assert (job["status"], job["url"]) == ("in_progress", site.url("/?page=1"))
    run = server.ended(server.get(f"/jobs/{job['id']}/runs?limit=1&offset=0")["data"][0])
    assert [row["name"] for row in server.rows(run)] == [name_of(n) for n in range(1, 9)]

    job, run = server.run_job({"url": site.url(), "input": {"type": "columns", "value": [{"name": "isbn"}]}})
    assert job["status"] == run["status"] == "failed" and "isbn" in job["error"] and "isbn" in run["error"]
    assert server.post(f"/jobs/{job['id']}/runs", status=409)["error"]["code"] == "job_not_ready"


def test_03_a_run_needs_no_body(idle):
    job = stored_job(idle.db, max_pages=7)
    stored_run(idle.db, job, [{"n": 1}])
    path = f"/v1/jobs/{job.id}/runs"
    answers = [idle.request("POST", path), idle.request("POST", path, headers={"Content-Type": None})]
    answers += [idle.request("POST", path, body) for body in ({}, {"max_pages": 5, "colour": "red"})]
    assert [(a.status, a.json["status"], a.json["max_pages"]) for a in answers] == [
        (201, "pending", n) for n in (7, 7, 7, 5)
    ]


def test_04_status_words(server, site):
    site.pages = catalogue()
    gate = Gate(site, "/")
    job = server.post("/jobs", goal_job(site))
    gate.wait()
    assert server.get(f"/jobs/{job['id']}")["status"] == "in_progress"
    run = server.first_run(job)
    assert run["status"] == "scraping"
    server.post(f"/runs/{run['id']}/cancel")
    assert (server.ended(run)["status"], server.get(f"/jobs/{job['id']}")["status"]) == ("failed", "ready")
    gate.open.set()
    assert server.ended(server.post(f"/jobs/{job['id']}/runs"))["item_count"] == 8

    other = stored_job(server.db)
    for rows, verdict, status in (
        ([{"n": 1}], "partial", "failed"),
        ([{"n": 1}], "stale", "failed"),
        ([], "stale", "completed"),
    ):
        run = server.get(f"/runs/{stored_run(server.db, other, rows, verdict)['id']}")
        assert (run["status"], run["verdict"], server.rows(run)) == (status, verdict, rows)
    assert server.get(f"/jobs/{other.id}")["status"] == "stale"


def test_05_fields_that_are_read_with_no_guard(server, site):
    site.pages = catalogue()
    columns = [{"name": "Name"}, {"name": "SKU", "type": "text"}]
    created = server.post("/jobs", {"url": site.url(), "input": {"type": "columns", "value": columns}, "max_pages": 1})
    assert "columns" not in created
    assert created["input"]["value"] == [{"name": "Name", "type": "text"}, {"name": "SKU", "type": "text"}]
    assert server.rows(server.ended(server.first_run(created)))[0] == {"Name": name_of(1), "SKU": "K-00001"}
    assert server.get(f"/jobs/{created['id']}")["columns"] == {
        "listing": [{"name": "Name", "type": "text"}],
        "detail": [{"name": "SKU", "type": "text"}],
    }
    server.post("/jobs", {"kind": "crawl", "urls": [site.url(), site.url("/item/1")], "limit": 1})
    assert [job["url"] for job in server.get("/jobs")["data"]] == [site.url(), site.url()]


def test_06_07_full_pages_and_whole_totals(idle):
    jobs = [stored_job(idle.db) for _ in range(130)]
    run = stored_run(idle.db, jobs[0], [{"n": n} for n in range(1100)])
    for _ in range(104):
        stored_run(idle.db, jobs[0], [])
    for path, key, limit, total in (
        ("/jobs", "data", 100, 130),
        (f"/jobs/{jobs[0].id}/runs", "data", 100, 105),
        (f"/runs/{run['id']}/items", "items", 500, 1100),
    ):
        pages = [idle.get(f"{path}?limit={limit}&offset={offset}") for offset in range(0, total + limit, limit)]
        assert {page["total"] for page in pages} == {total}
        assert [len(page[key]) for page in pages] == [limit] * (total // limit) + [total % limit, 0]
        assert len({str(record) for page in pages for record in page[key]}) == total
        idle.get(f"{path}?limit={limit + 1}", 422)


def test_08_10_14_a_receiver_that_calls_back_finds_everything_there(server, site, make_site):
    site.pages = catalogue()
    found = {}

    def call_back(event):
        data = event["data"]
        if event["type"] == "job.ready":
            found["columns"] = server.get(f"/jobs/{data['job_id']}")["columns"]
        else:
            found["run"] = server.get(f"/runs/{data['run_id']}")
            found["rows"] = server.rows(found["run"])
            found["written"] = server.post(f"/jobs/{data['job_id']}/remap", {"mode": "nonsense"}, 422)
            server("PATCH", receiver.path, {"enabled": True})
        return Reply()

    receiver = Receiver(server, make_site(), ["job.ready", "run.completed"], call_back)
    job = server.post("/jobs", goal_job(site))
    events = {event["type"]: event for event in receiver.events(2)}
    wait_until(
        lambda: [d["delivery_status"] for d in server.get(f"{receiver.path}/deliveries")["data"]] == ["delivered"] * 2
    )
    assert len(found["columns"]["listing"]) == 3
    assert (found["run"]["status"], found["run"]["item_count"], len(found["rows"])) == ("completed", 8, 8)
    assert events["job.ready"]["data"] == {"job_id": job["id"], "job_status": "ready"}
    assert events["run.completed"]["data"] == {
        "job_id": job["id"],
        "run_id": found["run"]["id"],
        "run_status": "completed",
    }


def test_09_polls_are_answered_while_the_database_is_locked_and_writers_wait(make_server):
    server = make_server("--workers", 0, limited=True)
    job = stored_job(server.db)
    run = stored_run(server.db, job, [{"n": 1}])["id"]
    paths = [
        "/jobs",
        f"/jobs/{job.id}",
        f"/jobs/{job.id}/runs",
        *(f"/runs/{run}{end}" for end in ("", "/items", "/items/csv")),
    ]
    with ThreadPoolExecutor(50) as pool:
        with server.db.transaction():
            writes = [pool.submit(server.post, "/jobs", {"url": "shop.test", "goal": "name"}) for _ in range(50)]
            assert {server.request("GET", f"/v1{path}").status for path in paths * 30} == {200}
            assert not any(write.done() for write in writes)
        assert len({write.result()["id"] for write in writes}) == 50


def test_11_signatures(idle, site):
    body = b'{"id":"evt_a1","type":"webhook.test","api_version":"1","created_at":"2026-03-02T09:00:00Z","data":{}}'
    assert signature("whsec_example", body, 1772442000) == (
        "t=1772442000,v1=a8b2a50150ae43e7268fb84c1d3b9f2dfd9da06d18b0c0b7f557d18448a4c7d5"
    )
    receiver = Receiver(idle, site, ["run.failed"], Reply(status=500))
    idle.post(f"{receiver.path}/test")
    attempted(idle, receiver)
    time.sleep(1)  # into another second
    skip_retry_pause(idle)
    first, second = receiver.events(2)
    assert first == second and first["type"] == "webhook.test"
    assert len({seen.headers["X-Gluecrawl-Signature"].partition(",")[0] for seen in site.seen}) == 2


def test_12_a_webhook_url_is_kept_as_spelt_and_the_list_is_whole(make_server, stub_network):
    server = make_server(env=stub_network({"flows.example": None}) | {"GLUECRAWL_MAX_WEBHOOKS": "120"})
    urls = [f"https://Flows.EXAMPLE:443/a%7eb/%2f/é/{n}/?x=%41" for n in range(120)]
    for url in urls:
        assert server.post("/webhooks", {"url": url, "events": ["run.failed"]})["url"] == url
    assert sorted(webhook["url"] for webhook in server.get("/webhooks")["data"]) == sorted(urls)


def test_13_the_secret_is_shown_once_and_outlives_changes_and_restarts(idle, site):
    receiver = Receiver(idle, site, ["job.ready"])
    assert re.fullmatch(r"wh_\w+", receiver.webhook["id"])
    changed = idle("PATCH", receiver.path, {"events": ["run.completed"], "enabled": True})
    assert (changed["id"], changed["events"]) == (receiver.webhook["id"], ["run.completed"])
    idle.stop()
    idle.start()
    stored_run(idle.db, stored_job(idle.db), [{"n": 1}])
    assert receiver.events(1)[0]["type"] == "run.completed"
    assert "secret" not in str([changed, idle.get("/webhooks"), idle.get(receiver.path)])
    idle("DELETE", receiver.path, status=204)
    assert idle("DELETE", receiver.path, status=404)["error"]["code"] == "not_found"


def test_15_16_ids_order_and_times(make_server):
    server = make_server("--workers", 0, env={"TZ": "Asia/Tokyo"})
    job = server.post("/jobs", {"url": "shop.test", "goal": "name"})
    first = server.first_run(job)
    assert UUID.fullmatch(job["id"]) and UUID.fullmatch(first["id"]) and first["job_id"] == job["id"]
    for stamp in job["created_at"], job["updated_at"], first["created_at"]:
        assert re.fullmatch(r"\d{4}-\d\d-\d\dT[\d:.]+Z", stamp)
        assert abs(datetime.now(UTC) - datetime.fromisoformat(stamp)).total_seconds() < 600
    newer = stored_job(server.db)
    runs = [stored_run(server.db, newer, [{"n": 1}])["id"] for _ in range(3)]
    assert [run["id"] for run in server.get(f"/jobs/{newer.id}/runs")["data"]] == runs[::-1]
    assert [each["id"] for each in server.get("/jobs")["data"]] == [newer.id, job["id"]]


def test_17_every_error_has_a_code(idle):
    for method, path, body, headers, status, code in (
        ("GET", "/v1/jobs?limit=1", None, {"Authorization": "Bearer wrong"}, 401, "invalid_api_key"),
        ("GET", "/v1/nothing", None, {"Authorization": None}, 401, "invalid_api_key"),
        ("GET", "/v1/nothing", None, {}, 404, "not_found"),
        ("GET", "/v1/jobs/", None, {}, 404, "not_found"),
        ("GET", "/v1/jobs/a%0Ab", None, {}, 404, "not_found"),
        ("GET", "/v1/jobs/x.toml", None, {}, 404, "not_found"),
        ("GET", "/v1/runs/x/items/csv", None, {}, 404, "not_found"),
        ("PUT", "/v1/jobs", None, {}, 405, "method_not_allowed"),
        ("GET", "/v1/jobs?offset=-1", None, {}, 422, "invalid_request"),
        ("POST", "/v1/jobs", b"{", {}, 422, "invalid_request"),
        ("POST", "/v1/jobs", b"\xff", {}, 422, "invalid_request"),
        ("POST", "/v1/jobs", b'{"a":' + b"[" * 100_000, {}, 422, "invalid_request"),
        ("POST", "/v1/jobs", b" " * (2**20 + 1), {}, 413, "too_large"),
        ("POST", "/v1/jobs", {"url": "shop.test"}, {}, 422, "invalid_request"),
        ("POST", "/v1/jobs", {"url": "shop.test", "goal": "name", "max_pages": 0}, {}, 422, "invalid_request"),
    ):
        answer = idle.request(method, path, body, headers)
        assert (answer.status, answer.json["error"]["code"]) == (status, code), path
        assert answer.json["error"]["message"] and str(idle.db.path) not in answer.body.decode()
    assert idle.get("/jobs")["total"] == 0


def test_18_reserved_names(idle):
    job = idle.post("/jobs", {"url": "shop.test", "input": {"type": "columns", "value": [{"name": "page_number"}]}})
    assert job["input"]["value"][0]["name"] == "page_number" and "page_number" in job["notes"][0]
    schemas = idle.request("GET", "/openapi.json").json["components"]["schemas"]
    fields = {*schemas["Job"]["properties"], *schemas["Run"]["properties"]}
    assert "status" in fields and not fields & {"run", "event", "event_id", "event_created_at", "verified"}
