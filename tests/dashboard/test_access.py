"""Who gets in, and what each may do."""

import re
from urllib.parse import urlsplit

from gluecrawl.server.dashboard.app import ENDPOINTS
from gluecrawl.store import jobs, keys
from tests.dashboard.helpers import Client
from tests.support.listings import catalogue


def test_every_view_needs_a_login_and_every_form_its_token(make_server):
    server = make_server("--workers", 0)
    client = Client(server)
    for view in (view for view in ENDPOINTS if not view.public):
        path = re.sub(r"\{\w+\}", "x", view.path)
        assert server.request(view.method, path).status == 401, path
        if view.method == "POST":
            assert client.send(path, csrf="wrong").status == 403, path
            assert client.send(path, {"Origin": "http://127.0.0.1:1"}).status == 403, path
    assert server.request("GET", f"/enter?{urlsplit(server.link).query}").status == 401
    assert client.request("GET", "/", Host=f"rebound.example:{server.port}").status == 421
    assert client.request("GET", "/", Host=f"localhost:{server.port}").status == 200
    assert client.request("POST", "/new", b"x" * 1_100_000).status == 413
    client.post("/sign-in", 401, key="gc_wrong")
    client.post("/sign-out")
    client.get("/", 401)


def test_a_key_has_only_the_rights_of_the_api(make_server, site):
    server = make_server(allow="")
    site.pages = catalogue(pages=1)
    owner, caller = Client(server), Client(server, server.key)
    job = owner.scrape(site.url(), goal="name of each product", cookie="session=hush")
    assert "hush" not in caller.get(job)
    assert caller.run(f"{job}/run").verdict == "ok"
    for tail in ("check", "copy/listing", "copy/files/x", "clicks"):
        caller.get(f"{job}/{tail}", 403)
    for tail in ("copy", "pin", "column", "column/drop", "clicks", "doubt", "pager/drop"):
        caller.post(f"{job}/{tail}", 403, name="name", new_name="name", type="text")
    caller.post("/keys", 403)

    site.seen.clear()
    assert "private address" in caller.run("/new", url=site.url(), goal="name of each product").error
    assert not site.seen
    assert [job.origin for job in jobs.list_jobs(server.db)] == ["api", "local"]

    owner.post(f"/keys/{keys.list_keys(server.db)[0].id}/revoke")
    caller.get("/", 401)
