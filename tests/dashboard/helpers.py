"""Driving the dashboard: in a browser tab, or as plain HTTP."""

import re
from urllib.parse import urlencode, urlsplit

from playwright.sync_api import expect

from gluecrawl.store import locks, runs
from tests.support.commands import wait_until


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    with page.expect_navigation():
        page.get_by_role("link", name=name, exact=True).click()


def submit(page, name):
    with page.expect_navigation():
        press(page, name)


def start_job(page, server, url, kind="scrape", **fields):
    page.goto(f"{server.url}/new?kind={kind}")
    for name, text in {"url": url, **fields}.items():
        page.fill(f"[name={name}]", text)
    run_to_the_end(page, f"Start the {kind}")


def run_to_the_end(page, button):
    submit(page, button)
    expect(page.locator("h1 .badge")).to_have_text("ok")


def saved_page(page):
    page.wait_for_selector(".picker[data-ready]")
    return page.frame_locator("iframe")


class Client:
    """Signed in by the one-time link, or with `key`."""

    def __init__(self, server, key=None):
        self.server, self.cookie, self.csrf = server, None, ""
        answer = self.send("/sign-in", key=key) if key else self.request("GET", f"/enter?{urlsplit(server.link).query}")
        self.cookie = answer.headers["Set-Cookie"].partition(";")[0]
        self.csrf = re.search(r'name="csrf" value="(.+?)"', self.get("/"))[1]

    def request(self, method, path, body=None, **headers):
        return self.server.request(method, path, body, {"Authorization": None, "Cookie": self.cookie, **headers})

    def get(self, path, status=200, **query):
        answer = self.request("GET", f"{path}?{urlencode(query)}")
        assert answer.status == status, answer.body
        return answer.body.decode()

    def send(self, path, headers=None, **fields):
        body = urlencode({"csrf": self.csrf, **fields}, doseq=True).encode()
        return self.request("POST", path, body, **{"X-Scripted": "1", **(headers or {})})

    def post(self, path, status=204, **fields):
        """Where the form leads, or the refusal."""
        answer = self.send(path, **fields)
        assert answer.status == status, answer.body
        return answer.headers["Location"] or answer.body.decode()

    def run(self, path, **fields):
        """Send a form that starts a run, and wait for its end."""
        id = self.post(path, **fields).rpartition("/")[2]
        db = self.server.db
        run = wait_until(lambda: (run := runs.get(db, id)).state == "finished" and run)
        wait_until(lambda: not locks.is_held(db.path, run.job_id))
        return run

    def scrape(self, url, **fields):
        """The path of a new job whose first run has ended."""
        return f"/jobs/{self.run('/new', url=url, **fields).job_id}"
