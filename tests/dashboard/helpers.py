"""Driving the dashboard: in a browser tab, or as plain HTTP."""

import json
import re
from contextlib import contextmanager
from urllib.parse import urlencode, urlsplit

from playwright.sync_api import expect

from gluecrawl.store import items, locks, runs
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
    expect(page.locator("h1 .badge")).not_to_have_text(re.compile("queued|running"))
    assert page.locator("h1 .badge").inner_text() == "ok", page.locator("main").inner_text()[:600]


def saved_page(page):
    page.wait_for_selector(".picker[data-ready]")
    return page.frame_locator("iframe")


def correct(page, server, url, **fields):
    """Make a job, whatever its first run comes to, and open its saved page."""
    page.goto(server.link)
    page.goto(f"{server.url}/new")
    for name, text in {"url": url, **fields}.items():
        page.fill(f"[name={name}]", text)
    submit(page, "Start the scrape")
    follow(page, "Check and correct")
    return saved_page(page)


@contextmanager
def redrawn(page):
    with page.expect_response(re.compile("/clicks")):
        yield
    page.wait_for_selector(".picker:not([aria-busy])")


def click(page, element, column=None, new=None, use=None):
    """Click on the saved page, and say what that is."""
    with redrawn(page):
        element.click()
    if use and not page.get_by_label(use, exact=True).is_checked():
        with redrawn(page):
            page.get_by_label(use, exact=True).check()
    if column:
        with redrawn(page):
            page.select_option("#pick [name=column]", column)
    if new:
        type_in(page, "new_name", new)


def select_text(page, element, text):
    """Playwright's own drag waits for a timer in each frame, and the saved page runs none."""
    left, right, y = element.evaluate(
        """(element, text) => {
          const range = new Range(), start = element.firstChild.data.indexOf(text);
          range.setStart(element.firstChild, start);
          range.setEnd(element.firstChild, start + text.length);
          const box = range.getBoundingClientRect(), frame = frameElement.getBoundingClientRect();
          return [frame.left + box.left, frame.left + box.right, frame.top + box.top + box.height / 2];
        }""",
        text,
    )
    browser = page.context.new_cdp_session(page)
    with redrawn(page):
        for act, x in (("Pressed", left), ("Moved", left + 5), ("Moved", right), ("Released", right)):
            event = {"type": f"mouse{act}", "x": x, "y": y, "button": "left", "clickCount": 1}
            browser.send("Input.dispatchMouseEvent", event)


def type_in(page, name, text):
    with redrawn(page):
        page.fill(f"#pick [name={name}]", text)


def save(page):
    submit(page, "Save the change")
    return saved_page(page)


def rows_of_a_run(page, server):
    run_to_the_end(page, "Run now")
    return [json.loads(text) for text in items.texts(server.db, runs.list_runs(server.db, limit=1)[0])]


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
