"""The run queue, through kills, cancels and other processes."""

import os
import signal
import subprocess

from gluecrawl.store import locks
from tests.server.helpers import Gate, goal_job
from tests.support.commands import wait_until
from tests.support.listings import GOAL, catalogue, name_of
from tests.support.site import links


def crawl_job(site, path="/"):
    return {"kind": "crawl", "url": site.url(path), "timeout": 600}


def runs_of(server):
    found = subprocess.run(["ps", "-A", "-o", "pid=,ppid=,args="], capture_output=True, text=True).stdout
    listed = [line.split() for line in found.splitlines() if "gluecrawl.runner" in line]
    return [int(pid) for pid, parent, *_ in listed if int(parent) == server.process.pid]


def test_a_killed_server_loses_neither_the_run_under_way_nor_the_one_waiting(make_server, site):
    server = make_server("--workers", 1)
    site.pages = catalogue(pages=6)
    gate = Gate(site, "/?page=5")
    under_way = server.first_run(server.post("/jobs", goal_job(site, max_pages=6)))
    waiting = server.first_run(server.post("/jobs", goal_job(site, max_pages=1)))
    wait_until(lambda: server.get(f"/runs/{under_way['id']}")["page_count"] == 4)
    assert server.get(f"/runs/{waiting['id']}")["status"] == "pending"
    assert len(server.rows(under_way)) == 16
    server.kill()
    server.start()
    assert server.get(f"/runs/{under_way['id']}")["status"] == "scraping"
    gate.open.set()
    assert "Resumed an interrupted run." in server.ended(under_way)["notes"]
    assert [row["name"] for row in server.rows(under_way)] == [name_of(n) for n in range(1, 25)]
    assert server.ended(waiting)["item_count"] == 4


def test_a_stopped_server_ends_its_runs_and_resumes_them(server, site):
    site.pages = {"/": links("/a"), "/a": links()}
    gate = Gate(site, "/a")
    job = server.post("/jobs", crawl_job(site))
    gate.wait()
    server.stop()
    assert not locks.is_held(server.db.path, job["id"])
    gate.open.set()
    server.start()
    assert server.ended(server.first_run(job))["item_count"] == 2


def test_a_run_whose_process_keeps_dying_fails(server, site):
    deaths = []

    def die(seen):
        deaths.extend(runs_of(server))
        os.kill(deaths[-1], signal.SIGKILL)

    site.pages = {"/": die}
    job, run = server.run_job(crawl_job(site))
    assert (job["status"], run["status"], len(set(deaths))) == ("failed", "failed", 3)
    assert "died" in run["error"]


def test_a_run_that_cannot_begin_fails_with_the_reason(cli, server, site):
    site.pages = {"/": links()}
    cli("crawl", site.url(), "--name", "docs", "--header", "X-Token: ${TOKEN}", env={"TOKEN": "t"})
    run = server.ended(server.post("/jobs/docs/runs"))
    assert run["status"] == "failed" and "TOKEN" in run["error"]


def test_runs_wait_for_a_run_from_the_command_line_and_for_each_other(cli, server, site):
    site.pages = catalogue()
    cli("scrape", site.url(), GOAL, "--name", "shop")
    gate = Gate(site, "/?page=3")
    local = cli.start("run", "shop")
    gate.wait()
    queued = [server.post("/jobs/shop/runs", {"max_pages": pages}) for pages in (1, 2, 3)]
    assert server.post("/jobs/shop/remap", status=409)["error"]["code"] == "busy"
    cancelled = server.post(f"/runs/{queued[1]['id']}/cancel")
    assert (cancelled["status"], cancelled["stop_reason"]) == ("failed", "cancelled")
    gate.open.set()
    assert local.wait(60) == 0
    ended = [server.ended(run) for run in queued]
    assert [run["item_count"] for run in ended] == [4, 0, 12]
    assert ended[0]["completed_at"] <= ended[2]["started_at"]
    assert server.post(f"/runs/{queued[0]['id']}/cancel", status=409)["error"]["code"] == "run_finished"


def test_nobody_is_left_waiting_for_a_killed_run_from_the_command_line(cli, server, site):
    site.pages = {"/": links()}
    gate = Gate(site, "/")
    local = cli.start("crawl", site.url(), "--name", "docs")
    gate.wait()
    local.kill()
    assert "interrupted" in server.ended(server.first_run({"id": "docs"}))["error"]


def test_deleting_a_job_stops_its_run(server, site):
    site.pages = {"/": links()}
    gate = Gate(site, "/")
    job = server.post("/jobs", crawl_job(site))
    run = server.first_run(job)
    gate.wait()
    server("DELETE", f"/jobs/{job['id']}", status=204)
    server.get(f"/jobs/{job['id']}", 404)
    server.get(f"/runs/{run['id']}", 404)
    wait_until(lambda: not runs_of(server))


def test_a_run_that_is_cancelled_or_deleted_as_its_process_starts_stays_so(server, site):
    site.pages = {"/": links()}
    cancelled, deleted = (server.post("/jobs", crawl_job(site)) for _ in range(2))
    wait_until(lambda: runs_of(server))
    server.post(f"/runs/{server.first_run(cancelled)['id']}/cancel")
    server("DELETE", f"/jobs/{deleted['id']}")
    wait_until(lambda: not runs_of(server))
    assert server.first_run(cancelled)["stop_reason"] == "cancelled"
    assert server.request("GET", "/health").json["unfinished_runs"] == 0


def test_a_second_server_and_a_taken_port_are_refused(cli, server):
    assert "Another `gluecrawl serve`" in cli("serve", "--port", 0, code=1).stderr
    assert "Choose another --port" in cli("serve", "--port", server.port, "--db", "other.db", code=2).stderr
