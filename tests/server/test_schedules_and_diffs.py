from gluecrawl.store import runs, webhooks
from tests.server.helpers import Receiver, has_null, stored_job, stored_run
from tests.support.commands import wait_until
from tests.support.listings import GOAL, catalogue

LONG_AGO = "2000-01-01T00:00:00.000Z"


def test_schedules_in_both_forms(make_server):
    server = make_server("--workers", 0)
    path = f"/jobs/{stored_job(server.db).id}"
    weekly = {"enabled": True, "interval_type": "weeks", "every": 1, "time": "6:30 PM", "weekdays": [1, 4]}
    job = server("PUT", f"{path}/schedule", weekly | {"timezone": "UTC", "start_date": None, "max_pages": None})
    assert weekly.items() <= job["schedule"].items() and "T18:30:00" in job["schedule"]["next_run_at"]
    assert job["schedule"] == server.get(path)["schedule"] and not has_null(job)
    cron = {"cron": "0 6 * * *", "timezone": "Asia/Tokyo"}
    assert "T21:00:00" in server("PUT", f"{path}/schedule", cron)["schedule"]["next_run_at"]
    for bad in (
        {},
        {"cron": "61 * * * *"},
        cron | {"timezone": "Mars"},
        weekly | {"weekdays": []},
        weekly | {"every": 0},
    ):
        assert server("PUT", f"{path}/schedule", bad, 422)["error"]["code"] == "invalid_request"
    assert "next_run_at" not in server("PUT", f"{path}/schedule", cron | {"enabled": False})["schedule"]
    server("DELETE", f"{path}/schedule", status=204)
    assert "schedule" not in server.get(path)


def test_times_missed_while_the_server_was_dead_make_one_run(cli, server, site):
    site.pages = catalogue()
    cli("scrape", site.url(), GOAL, "--name", "shop", "-o", "shop.csv")
    yearly = {"interval_type": "days", "every": 365, "timezone": "UTC"}
    assert "writes a file" in server("PUT", "/jobs/shop/schedule", yearly | {"max_pages": 1}, 422)["error"]["message"]
    server("PUT", "/jobs/shop/schedule", yearly)
    server.kill()
    (cli.folder / "shop.csv").unlink()
    server.db.execute("UPDATE schedules SET next_run_at = ?", [LONG_AGO])
    server.start()
    newest, _ = wait_until(lambda: len(found := server.get("/jobs/shop/runs")["data"]) > 1 and found)
    assert server.ended(newest)["item_count"] == len(cli.rows("shop.csv")) == 12
    assert server.get("/jobs/shop/runs")["total"] == 2
    assert server.get("/jobs/shop")["schedule"]["next_run_at"] > newest["created_at"]


def test_diff(make_server):
    server = make_server("--workers", 0)
    job = stored_job(server.db)
    path = f"/jobs/{job.id}/diff"
    old = stored_run(server.db, job, [{"sku": f"K{n}", "price": n} for n in range(5000)])["id"]
    assert server.get(path, 409)["error"]["code"] == "nothing_to_compare"
    new = stored_run(server.db, job, [{"sku": f"K{n}", "price": n + (n == 7)} for n in range(1, 9000)])["id"]
    found = server.get(path)
    assert (found["old_run_id"], found["new_run_id"], found["key"]) == (old, new, ["sku"])
    assert found["counts"] == {"added": 4000, "removed": 1, "changed": 1} and len(found["added"]) == 4000
    assert (found["removed"], found["changed"][0]["new"]) == ([{"sku": "K0", "price": 0}], {"sku": "K7", "price": 8})
    backwards = server.get(f"{path}?old={new}&new={old}&key=sku&limit=2&offset=1")
    assert [row["sku"] for row in backwards["removed"]] == ["K5001", "K5002"]
    server.get(f"{path}?key=colour", 422)
    server.get(f"{path}?old=nothing", 404)


def test_run_changed_is_sent_for_just_the_runs_that_changed(server, site):
    receiver = Receiver(server, site, ["run.changed"])
    server.kill()
    job = stored_job(server.db)
    made = [stored_run(server.db, job, [{"sku": "K1", "price": price}])["id"] for price in (1, 1, 2, 2, 3)]
    stored_run(server.db, job, [{"sku": "K1", "price": 4}], "partial")
    runs.delete(server.db, runs.get(server.db, stored_run(server.db, job, [{"sku": "K1", "price": 5}])["id"]))
    server.start()
    wait_until(lambda: not webhooks.undecided(server.db))
    assert {event["data"]["run_id"] for event in receiver.events(2)} == {made[2], made[4]}
    assert server.get(f"{receiver.path}/deliveries")["total"] == 2


def test_pausing_keeps_the_schedule_and_a_misspelt_key_is_named(make_server):
    server = make_server("--workers", 0)
    path = f"/jobs/{stored_job(server.db).id}/schedule"
    job = server("PUT", path, {"cron": "0 6 * * *", "timezone": "Asia/Tokyo", "maxPages": 3})
    assert "maxPages" in job["notes"][-1]
    assert "next_run_at" not in server("PUT", path, {"enabled": False})["schedule"]
    assert server("PUT", path, {"enabled": True})["schedule"] == job["schedule"]
    assert "notes" not in server("PUT", path, job["schedule"])


def test_a_repeated_key_is_a_key_of_several_columns(make_server):
    server = make_server("--workers", 0)
    job = stored_job(server.db)
    for _ in range(2):
        stored_run(server.db, job, [{"name": "Mug", "size": "S"}])
    assert server.get(f"/jobs/{job.id}/diff?key=name&key=size")["key"] == ["name", "size"]
