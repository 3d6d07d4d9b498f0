"""Keys, limits and guards. All addresses are the test's own loopback servers, and the resolver is a stub."""

import socket
from pathlib import Path

import pytest

from gluecrawl.store import keys
from tests.server.helpers import Receiver, attempted, goal_job, stored_job, stored_run
from tests.support.listings import GOAL, catalogue
from tests.support.site import html, links, redirect


def test_keys_are_stored_hashed_and_can_be_revoked(cli, server):
    server.key = cli("keys", "create", "n8n").stdout.removesuffix("\n")
    server.get("/jobs")
    stored = b"".join(path.read_bytes() for path in Path(cli.folder).glob("gluecrawl.db*") if path.is_file())
    listed = cli("keys", "list").stdout
    assert server.key.encode() not in stored and server.key not in listed and "n8n" in listed
    cli("keys", "revoke", cli.json("keys", "list", "--json")[-1]["id"])
    server.get("/jobs", 401)
    cli("keys", "revoke", "n8n", code=2)


def test_every_operation_needs_a_key_and_the_server_is_on_loopback(server):
    assert server.url.startswith("http://127.0.0.1:")
    paths = server.request("GET", "/openapi.json", headers={"Authorization": None}).json["paths"]
    statuses = {
        (path.startswith("/v1"), server.request(method.upper(), path, headers={"Authorization": None}).status)
        for path, methods in paths.items()
        for method in methods
    }
    assert statuses == {(True, 401), (False, 200)}


def test_rate_limits_are_for_each_key_and_kind_of_write(make_server):
    server = make_server("--workers", 0, limited=True)
    job = stored_job(server.db)
    stored_run(server.db, job, [{"n": 1}])
    path = f"/jobs/{job.id}/runs"
    server.post(path, {"max_pages": 0}, 422)
    for _ in range(10):
        server.post(path)
    answer = server.request("POST", f"/v1{path}")
    wait = int(answer.headers["Retry-After"])
    assert (answer.status, answer.json["error"]["code"]) == (429, "rate_limited")
    assert 1 <= wait <= 60 and f"{wait} s" in answer.json["error"]["message"]
    assert server.get(path)["total"] == 11
    for status in [201] * 60 + [429]:
        server.post("/jobs", {"url": "shop.test", "goal": "name"}, status)
    server.key = keys.create(server.db)
    server.post(path)


def test_a_job_reaches_no_private_address_by_url_name_redirect_or_link(make_server, make_site, stub_network):
    inner, allowed = make_site({"*": links()}, "127.0.0.2"), make_site()
    named = f"http://inner.test:{inner.server_port}/"
    allowed.pages = {"/": links(inner.url(), named), "/away": redirect(inner.url()), "/named": redirect(named)}
    server = make_server(env=stub_network({"inner.test": "127.0.0.2"}, inner, allowed))
    urls = inner.url(), named, allowed.url("/away"), allowed.url("/named"), allowed.url()
    created = [server.post("/jobs", {"kind": "crawl", "url": url, "allowExternalLinks": True}) for url in urls]
    *refused, linking = (server.ended(server.first_run(job)) for job in created)
    assert all(run["status"] == "failed" and "private address" in run["error"] for run in refused), refused
    assert linking["item_count"] and not inner.seen


def test_a_job_reads_no_files_or_environment_and_writes_no_file(make_server, site, tmp_path):
    server = make_server(env={"TOKEN": "hunter2"})
    site.pages = catalogue()
    for option in "output", "login", "ca_bundle", "proxy", "redis":
        for body in {option: str(tmp_path / "x.csv")}, {"options": {option: str(tmp_path / "x.csv")}}:
            assert option in server.post("/jobs", goal_job(site, **body), 422)["error"]["message"]
    server.post("/jobs", {"kind": "crawl", "url": (tmp_path / "serve.log").as_uri()}, 422)
    job, run = server.run_job(goal_job(site, headers={"X-Token": "${TOKEN}"}, auth="me:swordfish"))
    assert site.seen[-1].headers["X-Token"] == "${TOKEN}"
    assert "swordfish" not in str([job, run, server.get("/jobs")])
    server.post(f"/jobs/{job['id']}/runs", {"output": "x.csv"}, 422)
    assert not (tmp_path / "x.csv").exists()


def test_a_job_from_the_command_line_can_be_repeated_but_not_steered(cli, make_server, site):
    server = make_server(allow="")
    site.pages = catalogue()
    cli("scrape", site.url(), GOAL, "--name", "shop", "--cookie", "session=swordfish", "-o", "shop.csv")
    job = server.get("/jobs/shop")
    assert job["origin"] == "local" and "swordfish" not in str(job) and "shop.csv" not in str(job)
    for values in {"external": True}, {"header": ["Host: other"]}, {"example": ["sku=K-00001"]}, {"max_depth": 9}:
        server.post("/jobs/shop/runs", values, 422)
        server.post("/jobs/shop/remap", values, 422)
    assert server.ended(server.post("/jobs/shop/runs", {"max_pages": 1}))["item_count"] == 4
    assert len(cli.rows("shop.csv")) == 12
    (cli.folder / "shop.csv").unlink()
    assert server.ended(server.post("/jobs/shop/runs"))["item_count"] == len(cli.rows("shop.csv")) == 12
    twin, _ = server.run_job({"url": site.url(), "goal": GOAL})
    assert twin["id"] != job["id"] and "private address" in twin["error"]


def test_patterns_and_pages_are_bounded(make_server, site):
    server = make_server(env={"GLUECRAWL_MAX_PAGES": "50"})
    site.pages = {"/": links("/" + "a" * 60 + "!")}
    crawl = {"kind": "crawl", "url": site.url()}
    for values in {"includePaths": ["("]}, {"include": ["a" * 1001]}, {"exclude": ["(a{999}){999}"]}, {"limit": 51}:
        assert server.post("/jobs", crawl | values, 422)["error"]["code"] == "invalid_request"
    _, run = server.run_job(crawl | {"includePaths": ["^/(a|aa)+$"]})
    assert run["status"] == "failed" and "takes too long" in run["error"]


def test_webhook_targets_must_be_https_and_public(make_server, make_site, stub_network):
    inner = make_site(host="127.0.0.2")
    names = {"inner.test": "127.0.0.2", "n8n.test": "127.0.0.2", "later.test": None}
    server = make_server(allow="n8n.test, 127.0.1.0/24", env=stub_network(names, inner))
    good = Receiver(server, inner, ["job.ready"], url=f"http://n8n.test:{inner.server_port}/")
    for url in (
        "https://127.0.0.2/",
        "https://inner.test/",
        "http://later.test/",
        "ftp://n8n.test/",
        "",
        "https://[",
        "https://a\n.b",
    ):
        assert (
            server.post("/webhooks", {"url": url, "events": ["job.ready"]}, 422)["error"]["code"]
            == "invalid_webhook_url"
        )
        server("PATCH", good.path, {"url": url}, 422)
    server.post("/webhooks", {"url": "http://127.0.1.7/", "events": ["job.failed"]})

    turncoat = Receiver(server, inner, ["job.ready"], url=f"https://later.test:{inner.server_port}/")
    stub_network(names | {"later.test": "127.0.0.2"}, inner)
    for receiver in turncoat, good:
        server.post(f"{receiver.path}/test")
    assert "private address" in attempted(server, turncoat)["delivery_error"]
    assert attempted(server, good)["delivery_status"] == "delivered" and len(inner.seen) == 1


def test_endless_headers_are_cut_off(server):
    with socket.create_connection(("127.0.0.1", server.port), timeout=30) as client, pytest.raises(ConnectionError):
        client.sendall(b"GET /health HTTP/1.1\r\nX-Long: " + b"a" * 30_000_000)
    server.get("/jobs")


def test_a_page_in_the_browser_reaches_no_private_address(server, site, make_site):
    inner = make_site({"*": "secret"}, "127.0.0.2")
    script = f"""Promise.allSettled([fetch("{inner.url()}", {{mode: "no-cors"}}), fetch("/own")])
        .then(() => document.querySelector("p").textContent = "The script ran.")"""
    embeds = f'<img src="{inner.url("/i")}"><iframe src="{inner.url("/f")}"></iframe>'
    site.pages = {"/": html(f"<p>Waiting.</p>{embeds}<script>{script}</script>"), "/own": "fine"}
    _, run = server.run_job({"kind": "crawl", "url": site.url(), "mode": "browser", "limit": 1})
    assert "The script ran." in server.rows(run)[0]["markdown"] and not inner.seen
