"""Workers, Redis and the starting process die in the middle of a run, and the output stays the same."""

import select
import signal
import threading
import time

import pytest

from tests.support.commands import wait_until
from tests.support.listings import catalogue
from tests.support.redis import SAY_WHO, free_port, redis_fixture, start_workers  # noqa: F401
from tests.support.site import html, links


class Gate:
    """Holds up some of a site's pages until it is opened, and knows whose requests are waiting."""

    def __init__(self, site, paths):
        self.opened, self.arrived, self.most_waiting, self.doubled = threading.Event(), [], 0, False
        site.pages |= {path: self._hold(site.pages[path]) for path in paths}

    def _hold(self, page):
        def answer(seen):
            self.arrived.append(seen)
            self.most_waiting = max(self.most_waiting, len(self.waiting))
            self.doubled |= [each.target for each in self.waiting].count(seen.target) > 1
            self.opened.wait(120)
            return page

        return answer

    @property
    def waiting(self):
        """A connection whose client has hung up reads as ready."""
        held = [] if self.opened.is_set() else self.arrived
        return [seen for seen in held if not select.select([seen.handler.connection], [], [], 0)[0]]

    def wait_for(self, arrivals):
        wait_until(lambda: len(self.arrived) >= arrivals)


def fan(site, pages):
    site.pages = {f"/{number}": html(f"<p>Page {number}</p>") for number in range(pages)}
    site.pages["/"] = links(*site.pages)


def finish(run, code=0):
    _, messages = run.communicate(timeout=120)
    assert run.returncode == code, messages
    assert "Traceback" not in messages
    return messages


@pytest.mark.parametrize("kind", ["crawl", "scrape"])
def test_the_output_survives_the_death_of_a_worker_of_redis_and_of_the_starter(cli, redis, site, kind):
    site.pages = catalogue(pages=5, per_page=8)
    asked = ("--max-depth", 9) if kind == "crawl" else ("name, price and SKU of each product",)
    cli(kind, site.url(), *asked, "--name", "shop", "-o", "local.jsonl")
    gates = [Gate(site, [f"/item/{number}" for number in range(first, first + 8)]) for first in (9, 17, 25)]
    workers = start_workers(cli, redis, "abc", "--concurrency", 3)
    command = ("run", "shop", "--redis", redis.url, *SAY_WHO, "-o", "cluster.jsonl")
    run = cli.start(*command)

    def break_during(gate, harm):
        """The pages stay held until one that was in hand has been asked for again."""
        gate.wait_for(1)
        harm(first := gate.arrived[0])
        wait_until(lambda: [seen.target for seen in gate.arrived].count(first.target) > 1)
        gate.opened.set()

    def kill_and_resume(_):
        nonlocal run
        run.kill()
        run.wait()
        run = cli.start(*command)

    break_during(gates[0], lambda seen: workers[seen.headers["X-Worker"]].kill())
    break_during(gates[1], lambda _: (redis.kill(), redis.start()))
    break_during(gates[2], kill_and_resume)
    assert "Resumed" in finish(run)
    assert cli.rows("cluster.jsonl") == cli.rows("local.jsonl")
    assert len(cli.rows("local.jsonl")) >= 40
    assert [gate.most_waiting <= 4 for gate in gates] == [True] * 3  # the host's concurrency held throughout
    assert not any(gate.doubled for gate in gates)


def test_a_slow_page_stays_with_a_living_worker_even_one_too_busy_to_say_so(cli, redis, site):
    fan(site, 1)
    gate = Gate(site, ["/0"])
    workers = start_workers(cli, redis, "ab")
    run = cli.start("crawl", site.url(), "--redis", redis.url, *SAY_WHO)
    gate.wait_for(1)
    holder = workers[gate.arrived[0].headers["X-Worker"]]
    holder.send_signal(signal.SIGSTOP)
    lane = redis.client.keys("*:tasks")[0]
    wait_until(lambda: redis.client.xpending_range(lane, "workers", "-", "+", 1, idle=5000) or len(gate.arrived) > 1)
    holder.send_signal(signal.SIGCONT)
    gate.opened.set()
    finish(run)
    assert site.requested == ["/", "/0"]


def test_a_resumed_run_waits_until_its_earlier_requests_are_closed(cli, redis, site):
    def runs():
        return {client["name"] for client in redis.client.client_list() if ":run:" in client["name"]}

    fan(site, 1)
    gate = Gate(site, ["/0"])
    workers = start_workers(cli, redis, "ab")
    command = ("crawl", site.url(), "--redis", redis.url, *SAY_WHO)
    run = cli.start(*command)
    gate.wait_for(1)
    holder, earlier = workers[gate.arrived[0].headers["X-Worker"]], runs()
    holder.send_signal(signal.SIGSTOP)
    run.kill()
    run = cli.start(*command)
    wait_until(lambda: runs() - earlier)
    time.sleep(1)
    holder.send_signal(signal.SIGCONT)
    gate.wait_for(2)
    gate.opened.set()
    finish(run)
    assert not gate.doubled


def test_a_worker_that_hangs_for_good_loses_its_page(cli, redis, site):
    fan(site, 1)
    gate = Gate(site, ["/0"])
    workers = start_workers(cli, redis, "ab", env={"GLUECRAWL_REDIS_PATIENCE": "2"})
    run = cli.start("crawl", site.url(), "--redis", redis.url, *SAY_WHO, "-o", "a.jsonl")
    gate.wait_for(1)
    workers[gate.arrived[0].headers["X-Worker"]].send_signal(signal.SIGSTOP)
    gate.opened.set()
    finish(run)
    assert [page["status"] for page in cli.rows("a.jsonl")] == [200, 200]


def test_a_page_that_kills_its_workers_is_given_up_and_its_neighbours_are_not(cli, redis, site):
    fan(site, 4)
    workers = start_workers(cli, redis, "a")

    def poison(seen):
        time.sleep(0.2)  # its neighbours are in hand too
        workers[seen.headers["X-Worker"]].kill()

    site.pages |= {path: lambda _: time.sleep(1) or html("<p>Slow</p>") for path in ("/0", "/1", "/3")}
    site.pages["/2"] = poison
    run = cli.start("crawl", site.url(), "--redis", redis.url, *SAY_WHO, "-o", "a.jsonl")
    for dying, following in ("ab", "bc", "cd"):
        workers[dying].wait(60)
        workers |= start_workers(cli, redis, following)
    messages = finish(run, code=3)
    assert f"Lost 1 of 5 pages, first {site.url('/2')}: the worker that read it died, 3 times in a row" in messages
    assert [site.requested.count(path) for path in ("/0", "/1", "/2", "/3")] == [3, 3, 3, 3]


def test_a_worker_that_is_stopped_hands_its_pages_back_unblamed(cli, redis, site):
    fan(site, 1)
    gate = Gate(site, ["/0"])
    workers = start_workers(cli, redis, "abcd")
    run = cli.start("crawl", site.url(), "--redis", redis.url, *SAY_WHO, "--retries", 0, "-o", "a.jsonl")
    for arrivals in (1, 2, 3):
        gate.wait_for(arrivals)
        worker = workers[gate.arrived[-1].headers["X-Worker"]]
        worker.terminate()
        finish(worker)
    gate.opened.set()
    finish(run)
    assert [page["status"] for page in cli.rows("a.jsonl")] == [200, 200]


def test_redis_holds_little_for_a_stalled_run_and_drops_a_dead_one(cli, redis, site):
    fan(site, 90)
    gate = Gate(site, [f"/{number}" for number in range(90)])
    start_workers(cli, redis, "a", "--concurrency", 3)
    run = cli.start("crawl", site.url(), "--redis", redis.url, "--concurrency", 50)
    wait_until(lambda: len(gate.arrived) == 3 and redis.queued() == 6)
    run.send_signal(signal.SIGSTOP)
    gate.opened.set()
    wait_until(lambda: not redis.queued())
    assert len(gate.arrived) == 6
    assert [redis.client.llen(key) <= 6 for key in redis.client.keys("*:replies")] == [True]
    assert all(0 < redis.client.ttl(key) <= 60 for key in redis.client.keys("*"))

    gate.opened.clear()
    run.send_signal(signal.SIGCONT)
    wait_until(lambda: len(gate.arrived) == 9 and redis.queued() == 6)
    run.kill()
    wait_until(lambda: not redis.queued())
    assert len(gate.arrived) == 9


@pytest.mark.parametrize("lost", ["redis", "workers", "memory"])
def test_a_run_that_is_left_without_help_says_so_and_can_be_resumed(cli, redis, site, lost):
    fan(site, 2)
    gate = Gate(site, ["/1"])
    workers = start_workers(cli, redis)
    command = ("crawl", site.url(), "--redis", redis.url, "--concurrency", 1, "-o", "a.jsonl")
    run = cli.start(*command, env={"GLUECRAWL_REDIS_PATIENCE": "2"})
    gate.wait_for(1)
    harm, message, mend = {
        "redis": (redis.kill, "cannot be reached", redis.start),
        "workers": (workers["a"].kill, "No worker", lambda: start_workers(cli, redis)),
        "memory": (
            lambda: redis.client.config_set("maxmemory", 1),
            "out of memory",
            lambda: redis.client.config_set("maxmemory", 0),
        ),
    }[lost]
    harm()
    messages = finish(run, code=1)
    assert message in messages
    assert "to resume" in messages
    mend()
    gate.opened.set()
    assert "Resumed" in cli(*command).stderr
    assert len(cli.rows("a.jsonl")) == 3
    assert site.requested.count("/") == 1


def test_no_worker_and_no_redis_are_said_and_nothing_is_fetched(cli, redis, site):
    assert "gluecrawl worker --redis" in cli("crawl", site.url(), "--redis", redis.url, code=1).stderr
    nowhere = f"127.0.0.1:{free_port()}"
    for command in (("scrape", site.url(), "names"), ("worker",)):
        assert f"Redis at {nowhere} cannot be reached" in cli(*command, "--redis", nowhere, code=1).stderr
    assert not site.seen
