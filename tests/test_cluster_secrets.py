"""What must stay private stays so when workers do the fetching."""

import asyncio
import random

import pytest
import trustme
from yarl import URL

from gluecrawl.downloads.cluster.cookies import CookieBook, ReportingJar
from gluecrawl.downloads.cluster.secrets import literal_secret
from gluecrawl.downloads.http import Jar
from gluecrawl.jobs.job import describe
from gluecrawl.jobs.options import parse_options
from gluecrawl.jobs.spec import RunSpec
from gluecrawl.runner import run_apart
from gluecrawl.store import jobs, runs
from gluecrawl.store.database import connect
from tests.support.commands import wait_until
from tests.support.listings import GOAL, catalogue
from tests.support.redis import redis_fixture, redis_server, start_workers  # noqa: F401
from tests.support.site import Reply, html, links

TOKEN = ("--header", "Authorization: Bearer ${TOKEN}")


def test_only_the_workers_and_the_site_see_a_secret(cli, tmp_path, site, make_site):
    other = make_site({"/": html("<p>Elsewhere</p>")}, host="127.0.0.2")
    site.pages = {
        "/": Reply(links("/a", other.url(), text="private-words"), headers={"Set-Cookie": "session=sites-cookie"}),
        "/a": html("<p>A</p>"),
    }
    with redis_server(tmp_path, password="redis-password") as server, server.client.monitor() as monitor:
        workers = start_workers(cli, server, "ab", env={"TOKEN": "the-token"})
        done = cli(
            "crawl", site.url(), "--external", *TOKEN, "--redis", server.url, env={"GLUECRAWL_LOG_LEVEL": "debug"}
        )
        server.client.echo("the end")
        traffic = b""
        while b"the end" not in traffic[-100:]:
            traffic += wait_until(lambda: monitor.connection.read_response(disable_decoding=True))
    assert b"XADD" in traffic
    assert b"RPUSH" in traffic
    for private in (b"the-token", b"redis-password", b"sites-cookie", b"private-words"):
        assert private not in traffic
    assert {seen.headers["Authorization"] for seen in site.seen} == {"Bearer the-token"}
    assert site.seen[-1].headers["Cookie"] == "session=sites-cookie"
    assert {seen.headers["Authorization"] for seen in other.seen} == {None}
    workers["a"].terminate()
    assert "redis-password" not in done.stderr + workers["a"].communicate()[1] + cli("show", "127-0-0-1").stdout


def test_other_start_urls_get_no_secret(cli, redis, site, make_site, tmp_path):
    site.pages, other = catalogue(), make_site(catalogue(), host="127.0.0.2")
    start_workers(cli, redis, env={"TOKEN": "the-token"})
    cli("scrape", site.url(), GOAL, *TOKEN, "--name", "shop", "--redis", redis.url)
    (tmp_path / "urls.txt").write_text(other.url())
    cli("run", "shop", "--from", "urls.txt", "-o", "other.csv")
    assert len(cli.rows("other.csv")) == 12
    assert {seen.headers["Authorization"] for seen in other.seen} == {None}


def test_what_a_worker_lacks_fails_the_run_and_not_the_worker(cli, redis, site):
    site.pages = {"/": html("<p>Hello</p>")}
    start_workers(cli, redis)
    crawl = ("crawl", site.url(), "--redis", redis.url)
    messages = cli(*crawl, *TOKEN, env={"TOKEN": "only here"}, code=1).stderr
    assert "On the worker" in messages
    assert "TOKEN, which is not set" in messages
    assert "Cannot read the login" in cli(*crawl, "--login", "absent.json", code=1).stderr
    assert not site.seen
    assert "Hello" in cli(*crawl).stdout


def test_a_literal_secret_is_refused_with_the_way_to_write_it(cli, redis, site):
    messages = cli("crawl", site.url().replace("//", "//me:hunter2@"), "--redis", redis.url, code=2).stderr
    assert "--auth 'user:${PASSWORD}'" in messages
    assert "hunter2" not in messages
    assert not redis.client.keys()


@pytest.mark.parametrize(
    ("option", "value", "literal"),
    [
        ("header", "X-Key: abc", True),
        ("header", "X-Key: ${KEY}", False),
        ("header", "Accept-Language: de", False),
        ("header", "Cookie: a=${A}; b=abc", True),
        ("cookie", "a=${A}; b=abc", True),
        ("cookie", "a=${A};", False),
        ("cookie", "${COOKIES}", False),
        ("auth", "${USER}:abc", True),
        ("auth", "token:", True),
        ("auth", "me:${PASSWORD}", False),
        ("proxy", "me:abc@${HOST}:3128", True),
        ("proxy", "http://me:${PASSWORD}@proxy.example", False),
        ("proxy", "http://proxy.example:3128", False),
    ],
)
def test_what_counts_as_a_literal_secret(option, value, literal):
    options = parse_options({option: value}, "crawl")
    assert literal_secret(options, "local") == (option if literal else None)
    if "$" in value:
        assert literal_secret(options, "api") == option


@pytest.mark.parametrize("allowed", [False, True])
def test_the_guard_holds_on_workers(cli, redis, site, allowed):
    site.pages = {"/": html("<p>Internal</p>")}
    start_workers(cli, redis, env={"GLUECRAWL_ALLOW_HOSTS": "127.0.0.1"} if allowed else {})
    db = connect(None)
    target, options = describe("crawl", [site.url()], origin="api")
    job = jobs.create(db, target, options, origin="api")
    result = run_apart(RunSpec(db=str(db.path), job_id=job.id, options=parse_options({"redis": redis.url}, "crawl")))
    run = runs.get(db, result.run_id)
    assert (run.verdict, bool(site.seen)) == (("ok", True) if allowed else ("failed", False))
    assert allowed or "private address" in run.error


def test_redis_with_tls_and_a_password(cli, tmp_path, site):
    site.pages = {"/": html("<p>Hello</p>")}
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(tmp_path / "redis.pem")
    with redis_server(tmp_path, password="redis-password", tls=tmp_path / "redis.pem") as server:
        url = f"{server.url}?ssl_ca_certs={tmp_path / 'ca.pem'}"
        start_workers(cli, server, url="${REDIS_URL}", env={"REDIS_URL": url})
        for wrong, code, message in (
            (server.url, 1, "ssl_ca_certs"),
            (url.replace("redis-password", "wrong-password"), 1, "did not accept the password"),
            (url.replace("redis-password", "1/password"), 2, "percent-encode"),
            (url.replace("rediss:", "redis:").partition("?")[0], 1, "rediss://"),
        ):
            messages = cli("crawl", site.url(), "--redis", wrong, code=code).stderr
            assert message in messages
            assert "-password" not in messages
        assert "Hello" in cli("crawl", site.url(), "--redis", url).stdout


@pytest.mark.parametrize("seed", range(10))
def test_workers_jars_send_what_one_jar_would(seed):
    pick = random.Random(seed).choice
    hosts = ["shop.example", "www.shop.example", "api.shop.example", "other.example"]

    async def compare():
        one, book, workers = Jar(), CookieBook(), [ReportingJar() for _ in range(3)]
        for value in range(200):
            url, worker = URL(f"https://{pick(hosts)}{pick(['/', '/a/b', '/c/d'])}"), pick(workers)
            worker.catch_up(book.for_url(str(url)))
            assert str(worker.filter_cookies(url)) == str(one.filter_cookies(url))
            scope = pick(["", "; Path=/", "; path=/a/"]) + pick(["", "; Domain=.shop.example", "; Max-Age=0"])
            header = f"{pick('xyz')}={value}{scope}"
            for jar in (one, worker):
                jar.update_cookies_from_headers([header], url)
            book.note(worker.take_news())

    asyncio.run(compare())
