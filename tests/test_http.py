"""Being a good guest, getting in where invited, and not being held up."""

import gzip
import json
import ssl
import threading
import time
from contextlib import suppress
from email.utils import formatdate
from itertools import pairwise

import pytest
import trustme

from tests.support.listings import GOAL, catalogue
from tests.support.site import Reply, html, links, redirect


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_waited_out(cli, site, as_date):
    opens = []

    def limited(seen):
        opens[:] = opens or [int(seen.time) + 2]
        wait = formatdate(opens[0], usegmt=True) if as_date else "2"
        return html("At last") if seen.time >= opens[0] else Reply(status=429, headers={"Retry-After": wait})

    site.pages = {"/": links("/a"), "/a": limited}
    assert cli.json("crawl", site.url())["pages"][1]["markdown"] == "At last"
    assert site.requested == ["/", "/a", "/a"]


def test_a_host_that_asks_for_hours_is_left_alone(cli, site):
    site.pages = {"/": links("/a", "/b", "/c"), "*": Reply(status=429, headers={"Retry-After": "7200"})}
    assert "429" in cli("crawl", site.url(), "--concurrency", 1, code=3).stderr
    assert site.requested == ["/", "/a"]


def test_a_passing_error_is_retried(cli, site):
    site.pages = {"/": lambda seen: html("Back") if len(site.requested) > 2 else Reply(status=503)}
    assert cli.json("crawl", site.url())["pages"][0]["markdown"] == "Back"


def test_a_host_that_refuses_a_crowd_gets_every_page_anyway(cli, site):
    seats = threading.Semaphore(2)

    def crowded(seen):
        if not seats.acquire(blocking=False):
            return Reply(status=429)
        time.sleep(0.02)
        seats.release()
        return html(seen.target)

    site.pages = {"/": links(*(f"/{n}" for n in range(24))), "*": crowded}
    assert {page["status"] for page in cli.json("crawl", site.url(), "--concurrency", 16)["pages"]} == {200}


def test_robots_txt_with_a_byte_order_mark(cli, site):
    site.pages = {
        "/robots.txt": "\ufeffUser-agent: *\nDisallow: /staff/\nCrawl-delay: 0.2",
        "/": links("/staff/a", "/moved", "/open"),
        "/moved": redirect("/staff/b"),
        "*": html("Page"),
    }
    assert "2 pages: forbidden by robots.txt" in cli("crawl", site.url()).stderr
    assert site.requested == ["/", "/moved", "/open"]
    assert all(later.time - earlier.time >= 0.19 for earlier, later in pairwise(site.seen))
    assert site.seen[0].headers["User-Agent"].startswith("Gluecrawl/")
    assert "--ignore-robots" in cli("crawl", site.url("/staff/a"), code=1).stderr
    cli("crawl", site.url("/staff/a"), "--ignore-robots")


def test_nothing_is_fetched_while_robots_txt_fails(cli, site):
    site.pages = {"/robots.txt": Reply(status=503), "/": html("Home")}
    assert "robots.txt" in cli("crawl", site.url(), "--retries", 0, code=1).stderr
    assert site.requested == []


def test_endless_and_huge_answers_are_stopped(cli, site):
    def drip(seen):
        with suppress(OSError):
            seen.handler.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n")
            while not site.closing.wait(0.1):
                seen.handler.wfile.write(b"<p>more</p>")

    bomb = Reply(gzip.compress(b" " * 40 * 2**20, 1), headers={"Content-Encoding": "gzip"})
    site.pages = {"/": links("/bomb", "/loop"), "/drip": drip, "/bomb": bomb, "/loop": redirect("/loop")}
    _, bombed, looped = cli.json("crawl", site.url(), code=3)["pages"]
    assert "limit of 32 MB" in bombed["error"]
    assert "redirects over 10 times" in looped["error"]
    assert "within 1 seconds" in cli("crawl", site.url("/drip"), "--timeout", 1, "--retries", 0, code=1).stderr


def test_tls_is_verified(cli, make_site):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(cli.folder / "ca.pem")
    site = make_site({"/": html("Safe")}, tls=context)
    assert "--ca-bundle" in cli("crawl", site.url(), code=1).stderr
    assert cli.json("crawl", site.url(), "--ca-bundle", "ca.pem")["pages"][0]["markdown"] == "Safe"
    as_the_systems = {"SSL_CERT_FILE": "ca.pem"}
    assert cli.json("crawl", site.url(), env=as_the_systems)["pages"][0]["markdown"] == "Safe"


def test_secrets_go_to_the_jobs_own_host_alone_and_are_never_shown(cli, site, make_site):
    other = make_site({"*": html("Other")}, host="127.0.0.2")
    site.pages = {"/": links(other.url("/linked"), "/away"), "/away": redirect(other.url("/led"))}
    url = site.url().replace("//", "//ann:hunter2@")
    options = "--header", "X-Key: ${KEY}", "--cookie", "session=biscuit", "--external", "--name", "job"
    env = {"KEY": "sesame"}
    said = [cli("crawl", url, *options, env=env), cli.scrapy("-a", "job=job", "-a", "fresh=1", "-L", "DEBUG", env=env)]
    said += [cli("show", "job"), cli("show", "job", "--json"), cli("jobs", "--json"), cli("runs", "--json")]
    sent = site.seen[-1].headers
    assert (sent["X-Key"], sent["Cookie"], sent["Authorization"]) == (
        "sesame",
        "session=biscuit",
        "Basic YW5uOmh1bnRlcjI=",
    )
    assert set(other.requested) == {"/linked", "/led"}
    assert not any(name in seen.headers for seen in other.seen for name in ("X-Key", "Cookie", "Authorization"))
    assert not any(secret in done.stdout + done.stderr for done in said for secret in ("sesame", "biscuit", "hunter2"))
    assert "KEY, which is not set" in cli("run", "job", code=2).stderr


def test_a_saved_login_and_the_sites_own_cookies_are_sent(cli, site):
    cookie = {"name": "who", "value": "ann", "domain": "127.0.0.1", "path": "/", "expires": -1}
    (cli.folder / "login.json").write_text(json.dumps({"cookies": [cookie]}))
    site.pages = {"/": Reply(status=302, headers={"Location": "/in", "Set-Cookie": "seen=1"}), "/in": html("In")}
    cli("crawl", site.url(), "--login", "login.json")
    assert sorted(site.seen[-1].headers["Cookie"].split("; ")) == ["seen=1", "who=ann"]


def test_a_proxy_carries_the_requests(cli, site, make_site):
    proxy = make_site({site.url(): html("By proxy")})
    result = cli.json("crawl", site.url(), "--proxy", proxy.home.replace("//", "//me:pw@"))
    assert result["pages"][0]["markdown"] == "By proxy"
    assert proxy.seen[-1].headers["Proxy-Authorization"] == "Basic bWU6cHc="
    assert site.seen == []


def with_etags(site, pages):
    """Serve the pages as they are at each request, and return the list of targets that answered 304."""
    unchanged = []

    def answer(seen):
        etag = f'"{hash(pages[seen.target])}"'
        if seen.headers["If-None-Match"] == etag:
            unchanged.append(seen.target)
            return Reply(status=304)
        return Reply(pages[seen.target], headers={"ETag": etag})

    site.pages = {"*": answer}
    return unchanged


def test_a_repeat_crawl_reuses_unchanged_pages(cli, site):
    pages = {"/": links("/a", "/b"), "/a": html("A"), "/b": html("B")}
    unchanged = with_etags(site, pages)
    first = cli.json("crawl", site.url(), "--name", "job")
    assert cli.json("run", "job") == first
    pages["/b"] = html("Changed")
    assert [page["markdown"] for page in cli.json("run", "job")["pages"][1:]] == ["A", "Changed"]
    assert sorted(unchanged) == ["/", "/", "/a", "/a", "/b"]


def test_a_repeat_scrape_reuses_unchanged_pages(cli, site):
    pages = catalogue()
    unchanged = with_etags(site, pages)
    first = cli("scrape", site.url(), f"{GOAL}, and its SKU", "--name", "job").stdout
    pages["/item/5"] = pages["/item/5"].replace("K-00005", "K-99999")
    assert cli("run", "job").stdout == first.replace("K-00005", "K-99999") != first
    assert len(unchanged) == 3 + 11


def test_a_projects_own_downloader_middleware_sees_each_request(cli, site):
    (cli.folder / "stamps.py").write_text(
        "class Stamp:\n    def process_request(self, request):\n        request.headers['X-Stamp'] = 'yes'\n"
    )
    (cli.folder / "job.toml").write_text(f'kind = "crawl"\nurl = "{site.url()}"')
    site.pages = {"/": links("/a"), "/a": html("A")}
    setting = 'DOWNLOADER_MIDDLEWARES={"stamps.Stamp": 1}'
    cli.scrapy("-a", "job=job.toml", "-s", setting, env={"PYTHONPATH": str(cli.folder)})
    assert [seen.headers["X-Stamp"] for seen in site.seen] == ["yes"] * 3
