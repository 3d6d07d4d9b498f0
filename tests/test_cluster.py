"""Runs whose pages are fetched by workers: they give what a local run gives, at the same pace for the site."""

import sys
import threading
import time
from contextlib import suppress
from itertools import count, pairwise
from pathlib import Path

import pytest

from tests.support.commands import wait_until
from tests.support.listings import GOAL, catalogue, listing
from tests.support.redis import SAY_WHO, redis_fixture, start_workers  # noqa: F401
from tests.support.site import Reply, html, links, redirect

NO_BROWSER = {"PATH": "", "PLAYWRIGHT_BROWSERS_PATH": "/dev/null"}
SCRIPTED = html(
    '<div id="app"></div><script>app.innerHTML = "<h1>Made by a script</h1><p>With some words to read.</p>"</script>'
)


def senders(site):
    return {seen.headers["X-Worker"] for seen in site.seen}


def fan(site, pages, page):
    site.pages |= {"/": links(*(f"/{number}" for number in range(pages))), "*": page}


class Crowd:
    """A page that takes a moment, and counts how many are asked for at once."""

    def __init__(self, seconds):
        self.seconds, self.now, self.most, self._lock = seconds, 0, 0, threading.Lock()

    def __call__(self, seen):
        with self._lock:
            self.now += 1
            self.most = max(self.most, self.now)
        time.sleep(self.seconds)
        with self._lock:
            self.now -= 1
        return html(f"<p>This is {seen.target}</p>")


def test_the_same_workers_serve_a_crawl_and_a_scrape_at_once_as_if_local(cli, redis, site, make_site):
    site.pages = {
        "/": links("/moved", "/gone", "/private", "/notes.txt", *(f"/a/{n}" for n in range(30))),
        "/robots.txt": Reply("User-agent: *\nDisallow: /private", content_type="text/plain"),
        "/moved": redirect("/a/3"),
        "/gone": Reply("No", 404),
        "/notes.txt": Reply("Plain text, naïve", content_type="text/plain; charset=utf-8"),
        "*": lambda seen: links(f"{seen.target}/x", "/a/1", text=f"This is {seen.target}"),
    }
    shop = make_site(catalogue(pages=4))
    start_workers(cli, redis, "abc", "--concurrency", 2)
    commands = {
        "pages.jsonl": ("crawl", site.url(), "--max-pages", 50),
        "rows.csv": ("scrape", shop.url(), "name, price and SKU of each product"),
    }
    runs = [cli.start(*words, "-o", name, "--redis", redis.url, *SAY_WHO) for name, words in commands.items()]
    assert [(run.communicate()[1], run.returncode)[1] for run in runs] == [0, 0]
    assert senders(site) | senders(shop) == set("abc")
    for name, words in commands.items():
        cli("--db", "local.db", *words, "-o", f"local-{name}")
        assert cli.rows(name) == cli.rows(f"local-{name}")
    assert len(cli.rows("pages.jsonl")) == 50
    assert [row["sku"] for row in cli.rows("rows.csv")] == [f"K-{number:05}" for number in range(1, 17)]
    assert redis.queued() == 0
    assert not redis.client.keys("*:run:*")


def test_a_changed_site_is_healed_through_workers(cli, redis, site):
    site.pages = catalogue()
    start_workers(cli, redis, "ab")
    cli("scrape", site.url(), GOAL, "--name", "shop", "--redis", redis.url, "-o", "before.csv")
    site.pages = {
        path: page.replace('"product', '"tile').replace('"price', '"cost') for path, page in site.pages.items()
    }
    assert "Healed" in cli("run", "shop", "-o", "after.csv").stderr
    assert cli.rows("after.csv") == cli.rows("before.csv")
    redis.kill()
    cli("run", "shop", "--redis", "", "-o", "local.csv")
    assert cli.rows("local.csv") == cli.rows("before.csv")


def test_a_hosts_concurrency_and_delay_hold_over_all_workers(cli, redis, site):
    start_workers(cli, redis, "abc")
    fan(site, 24, crowd := Crowd(0.1))
    cli("crawl", site.url(), "--redis", redis.url, "--concurrency", 2, *SAY_WHO)
    assert (crowd.most, senders(site)) == (2, set("abc"))
    site.seen.clear()
    cli("crawl", site.url(), "--redis", redis.url, "--delay", 0.2, "--max-pages", 5, *SAY_WHO)
    assert len(site.seen) == 6
    assert all(later.time - earlier.time >= 0.19 for earlier, later in pairwise(site.seen))


def test_a_pause_that_one_worker_is_asked_for_holds_for_all(cli, redis, site):
    start_workers(cli, redis, "ab")
    answers = count()
    fan(site, 4, lambda seen: html(seen.target) if next(answers) else Reply("", 429, {"Retry-After": "1"}))
    cli("crawl", site.url(), "--redis", redis.url, "--concurrency", 1)
    refused, following = site.seen[2:4]
    assert following.time - refused.time >= 0.99


def test_a_run_takes_on_workers_that_join_it(cli, redis, site):
    gate = threading.Event()
    fan(site, 100, lambda seen: gate.wait() and html(seen.target))
    start_workers(cli, redis, "a", "--concurrency", 3)
    run = cli.start(
        "crawl", site.url(), "--redis", redis.url, "--concurrency", 100, "--max-pages", 200, "-o", "a.jsonl"
    )
    wait_until(lambda: len(site.requested) == 1 + 3 and redis.queued() == 2 * 3)  # the rest waits outside Redis
    start_workers(cli, redis, "bc", "--concurrency", 40)
    wait_until(lambda: len(site.requested) == 1 + 83)
    gate.set()
    assert run.wait(60) == 0
    assert len(cli.rows("a.jsonl")) == len(site.requested) == 101


def test_waiting_for_a_worker_does_not_count_against_the_timeout(cli, redis, site):
    fan(site, 8, Crowd(0.3))
    start_workers(cli, redis, "a", "--concurrency", 1)
    cli(
        "crawl", site.url(), "--redis", redis.url, "--concurrency", 8, "--timeout", 1.5, "--retries", 0, "-o", "a.jsonl"
    )
    assert [page["status"] for page in cli.rows("a.jsonl")] == [200] * 9


def test_a_session_cookie_follows_the_run_from_worker_to_worker(cli, redis, site):
    def paged(number):
        def page(seen):
            if "session=yes" not in seen.headers.get("Cookie", ""):
                return redirect("/enter", 302) if number == 1 else listing(range(900, 904))
            rows = listing(range(number * 4, number * 4 + 4), f"/?page={number + 1}" if number < 6 else None)
            return Reply(rows, headers={"Set-Cookie": f"seen={number}; Path=/"})

        return page

    site.pages = {"/": paged(1), **{f"/?page={number}": paged(number) for number in range(2, 7)}}
    site.pages["/enter"] = Reply("", 302, {"Location": "/", "Set-Cookie": "session=yes"})
    start_workers(cli, redis, "abc")
    cli("scrape", site.url(), GOAL, "--redis", redis.url, *SAY_WHO, "-o", "rows.csv")
    assert senders(site) == set("abc")
    assert [row["link"] for row in cli.rows("rows.csv")] == [site.url(f"/item/{number}") for number in range(4, 28)]
    site.seen.clear()
    cli("crawl", site.url(), "--redis", redis.url, "--max-pages", 1)
    assert site.requested == ["/", "/enter", "/"]  # one run's cookies are not another's


def test_pages_that_need_a_browser_go_to_the_workers_that_have_one(cli, redis, site):
    fan(site, 5, lambda seen: SCRIPTED.replace("some words", seen.target))
    start_workers(cli, redis, "ab", env=NO_BROWSER)
    words = ("crawl", site.url(), "--redis", redis.url, "--fresh", "-o", "a.jsonl")
    assert "needs a browser" in cli(*words, code=3).stderr
    start_workers(cli, redis, "c")
    cli(*words, env=NO_BROWSER)
    assert ["Made by a script" in page["markdown"] for page in cli.rows("a.jsonl")] == [False] + [True] * 5


def test_a_cookie_that_a_script_sets_on_its_way_to_a_page_goes_along(cli, redis, site):
    site.pages = {
        "/": html('<div id="app"></div><script>document.cookie = "ok=1"; location.href = "/in"</script>'),
        "/in": lambda seen: html(f"<p>The cookie is {seen.headers['Cookie']}</p>"),
    }
    start_workers(cli, redis, "ab")
    cli("crawl", site.url(), "--redis", redis.url, "--mode", "browser", *SAY_WHO, "-o", "a.jsonl")
    assert "The cookie is ok=1" in cli.rows("a.jsonl")[0]["markdown"]
    assert senders(site) == set("ab")


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_worker_closes_a_finished_runs_tabs(cli, redis, site):
    def tabs(pid):
        with suppress(OSError):
            children = [c for task in Path(f"/proc/{pid}/task").glob("*/children") for c in task.read_text().split()]
            return (b"--type=renderer" in Path(f"/proc/{pid}/cmdline").read_bytes()) + sum(map(tabs, children))
        return 0

    worker, during = start_workers(cli, redis)["a"], []
    site.pages = {"/": links("/a"), "/a": lambda _: during.append(tabs(worker.pid)) or html("<p>A</p>")}
    cli("crawl", site.url(), "--redis", redis.url, "--mode", "browser")
    wait_until(lambda: tabs(worker.pid) < during[0])


def test_a_worker_lets_go_of_a_finished_runs_connections(cli, redis, site):
    fan(site, 8, Crowd(0.02))
    start_workers(cli, redis)
    cli("crawl", site.url(), "--redis", redis.url)
    # The pool would close them by itself after 15 seconds.
    wait_until(lambda: all(seen.handler.connection.fileno() < 0 for seen in site.seen), seconds=10)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("--redis", ""), "cannot be read"),
        (("--redis", "http://127.0.0.1"), "cannot be read"),
        (("--redis", "redis://127.0.0.1?colour=red"), "cannot be read"),
        (("--redis", "redis://127.0.0.1", "--concurrency", "0"), "from 1 to"),
    ],
)
def test_a_worker_refuses_bad_arguments(cli, words, message):
    assert message in cli("worker", *words, code=2).stderr
