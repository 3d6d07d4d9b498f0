import hashlib
import hmac
import json
import threading
import time

from gluecrawl.jobs.job import describe
from gluecrawl.store import items, jobs, lifecycle, runs
from tests.support.commands import wait_until
from tests.support.listings import GOAL
from tests.support.site import Reply


def goal_job(site, path="/", **more):
    return {"url": site.url(path), "input": {"type": "goal", "value": GOAL}, "max_pages": 2, **more}


def stored_job(db, url="http://shop.test/", origin="api", **values):
    return jobs.create(db, *describe("scrape", [url], columns="n:number", values=values), origin=origin)


def stored_run(db, job, rows, verdict="ok"):
    """A finished run, without the seconds that fetching takes."""
    run = lifecycle.begin(db, job, job.options)
    with db.transaction():
        run.page_count = 1
        items.stage(db, run, 0, [json.dumps(row) for row in rows])
        columns = [(name, "text") for name in (rows[0] if rows else ["n"])]
        runs.update(db, run, columns=columns, item_count=run.item_count, page_count=1)
        lifecycle.finish(db, job, run, verdict, runs.RAN_OUT, None if verdict == "ok" else "It went wrong.")
    return {"id": run.id}


class Gate:
    """Makes a page wait until the test lets it answer."""

    def __init__(self, site, path):
        self.reached, self.open = threading.Event(), threading.Event()
        self._site, self._page = site, site.pages[path]
        site.pages[path] = self

    def __call__(self, seen):
        self.reached.set()
        while not (self.open.wait(0.02) or self._site.closing.is_set()):
            pass
        return self._page

    def wait(self):
        assert self.reached.wait(60)


class Receiver:
    """A webhook's target. `answer` is a Reply, or a function of the event that gives one."""

    def __init__(self, server, site, events, answer=None, url=None):
        self.site, self.answer = site, answer or Reply()
        site.pages["*"] = lambda seen: self.answer(json.loads(seen.body)) if callable(self.answer) else self.answer
        self.webhook = server.post("/webhooks", {"url": url or site.url("/hook"), "events": events}, 201)
        self.path = f"/webhooks/{self.webhook['id']}"

    def events(self, count):
        """The first so many, each checked as the contract says that a receiver should."""
        wait_until(lambda: len(self.site.seen) >= count)
        for seen in self.site.seen:
            seconds, digest = (part.partition("=")[2] for part in seen.headers["X-Gluecrawl-Signature"].split(","))
            signed = f"{seconds}.".encode() + seen.body
            assert digest == hmac.new(self.webhook["secret"].encode(), signed, hashlib.sha256).hexdigest()
            assert 0 <= seen.time - int(seconds) < 300 and time.time() >= int(seconds)
            assert (seen.method, seen.headers["Content-Type"]) == ("POST", "application/json")
        return [json.loads(seen.body) for seen in self.site.seen[:count]]


def attempted(server, receiver, attempts=1):
    def latest():
        log = server.get(f"{receiver.path}/deliveries")["data"]
        return log and log[0]["attempts"] >= attempts and log[0]

    return wait_until(latest)


def skip_retry_pause(server):
    server.db.execute("UPDATE deliveries SET due_at = '2000-01-01T00:00:00.000Z' WHERE status = 'pending'")


def has_null(value):
    if isinstance(value, dict):
        return any(map(has_null, value.values()))
    return any(map(has_null, value)) if isinstance(value, list) else value is None
