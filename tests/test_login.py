"""Logging in through a form, against a site with sessions and a token in its form."""

import json
import os
from itertools import count
from pathlib import Path
from urllib.parse import parse_qsl

import pytest
from scrapy.http import Response

from gluecrawl.downloads.login_page import LoginPage, offers_login
from tests.support.site import Reply, html, redirect

PASSWORD = "s3cret & ünusual"
LOGIN = ("--login-field", "user=ana", "--login-field", "pass=${SITE_PASSWORD}")
ENV = {"SITE_PASSWORD": PASSWORD}
BOXES = '<input name="user"><input type="password" name="pass">'
FORM = f"""<form action="/search"><input name="q"></form>
<form method="post" action="/session"><input type="hidden" name="token" value="t0k">{BOXES}<button>Go</button></form>"""
FILLED_BY_SCRIPT = (
    FORM.replace('value="t0k"', "") + "<script>document.querySelector('[name=token]').value = 't' + 0 + 'k'</script>"
)
SENT_BY_SCRIPT = f"""<div id="app"></div><script>
app.innerHTML = '{BOXES}<button>Go</button><p role="alert"></p>';
app.querySelector('button').onclick = async () => {{
  const [user, pass] = [...app.querySelectorAll('input')].map(box => box.value);
  const answer = await fetch('/session', {{method: 'POST', body: new URLSearchParams({{user, pass, token: 't0k'}})}});
  if (answer.redirected) location = '/items?page=1'; else app.querySelector('p').textContent = 'Wrong password';
}}</script>"""


class Members:
    """Four pages of five items. A stranger is sent to the form, or with `public` sees one item a page."""

    def __init__(self, site, form=FORM, lapses_at=(), public=False):
        self.site, self.form, self.lapses_at, self.public = site, form, set(lapses_at), public
        self.password, self.sessions, self.posts, self._numbers = PASSWORD, set(), 0, count()
        site.pages = {"/login": html(form, "Log in"), "/session": self.log_in, "/logout": self.log_out, "*": self.page}
        self.words = ("--login-url", site.url("/login"), *LOGIN)

    def log_in(self, seen):
        self.posts += 1
        sent = dict(parse_qsl(seen.body.decode()))
        if sent != {"token": "t0k", "user": "ana", "pass": self.password}:
            return html(f'<p class="error">Invalid password {sent.get("pass")}</p>{self.form}', "Log in")
        self.sessions.add(session := f"sid={next(self._numbers)}")
        return Reply(status=302, headers={"Location": "/home", "Set-Cookie": f"{session}; Path=/; HttpOnly"})

    def log_out(self, seen):
        self.sessions.clear()
        return redirect("/login", 302)

    def page(self, seen):
        number = int(seen.target.partition("page=")[2] or 1)
        if number > 4:
            return Reply("Not found", 404)
        if number in self.lapses_at:
            self.lapses_at.remove(number)
            self.sessions.clear()
        is_member = seen.headers.get("Cookie") in self.sessions
        if not (is_member or self.public):
            return redirect("/login", 302)
        if number > 4:
            return Reply(status=404)
        items = "".join(
            f'<li class="item"><h3>Item {number}{letter}</h3><span class="price">${number}.{index}5</span></li>'
            for index, letter in enumerate("abcde" if is_member else "a")
        )
        onward = f'<a rel="next" href="/items?page={number + 1}">Next</a>' * (number < 4)
        account = '<a href="/logout">Log out</a>' if is_member else '<a href="/login">Log in</a>'
        return html(f"<nav>{account}</nav><ul>{items}</ul>{onward}")

    def scrape(self, cli, *more, env=ENV, **checks):
        goal = "name and price of each item"
        return cli("scrape", self.site.url("/items"), goal, *self.words, "-o", "o.csv", *more, env=env, **checks)


@pytest.mark.parametrize("public", [False, True])
def test_a_session_that_lapses_is_renewed_once(cli, site, public):
    members = Members(site, lapses_at=[3], public=public)
    done = members.scrape(cli, "--name", "items")
    assert (len(cli.rows("o.csv")), members.posts) == (20, 2)
    stored = b"".join(
        file.read_bytes() for file in Path(os.environ["GLUECRAWL_DB"]).parent.glob("gluecrawl.db*") if file.is_file()
    )
    assert b"s3cret" not in stored + (done.stderr + cli("show", "items").stdout).encode()


def test_a_wrong_password_is_tried_once_and_not_shown(cli, site):
    members = Members(site, public=True)
    done = members.scrape(cli, env={"SITE_PASSWORD": "mistyped"}, code=1)
    assert 'refused the login ("Invalid password (hidden)")' in done.stderr
    assert site.requested == ["/login", "/session"] and not (cli.folder / "o.csv").exists()


def test_a_password_that_changes_during_the_run_ends_it(cli, site):
    members = Members(site, lapses_at=[4])

    def change_password(seen):
        members.password = "another"
        return members.page(seen)

    site.pages["/items?page=4"] = change_password
    assert "cannot log in again" in members.scrape(cli, code=1).stderr
    assert members.posts == 2 and not (cli.folder / "o.csv").exists()


@pytest.mark.parametrize("form", [FILLED_BY_SCRIPT, SENT_BY_SCRIPT], ids=["filled", "sent"])
def test_a_form_that_needs_its_scripts(cli, site, form):
    members = Members(site, form, lapses_at=[3])
    members.scrape(cli)
    assert (len(cli.rows("o.csv")), members.posts) == (20, 2)
    assert "refused the login" in members.scrape(cli, env={"SITE_PASSWORD": "mistyped"}, code=1).stderr
    assert members.posts == 3


def test_a_form_in_two_steps_through_scrapy(cli, site):
    members = Members(site)
    site.pages["/login"] = html('<form method="post" action="/step"><input name="user"></form>')
    site.pages["/step"] = html(FORM.replace('name="user"', 'type="hidden" name="user"'))
    (cli.folder / "job.toml").write_text(f'url = "{site.url("/items")}"\ngoal = "name and price of each item"')
    fields = json.dumps(["user=ana", "pass=${SITE_PASSWORD}"])
    arguments = ["job=job.toml", f"login_url={site.url('/login')}", f"login_field={fields}", "output=o.csv"]
    cli.scrapy(*(word for argument in arguments for word in ("-a", argument)), env=ENV)
    assert (len(cli.rows("o.csv")), members.posts) == (20, 1)


@pytest.mark.parametrize(
    "stopover",
    [
        '<meta http-equiv="refresh" content="0; url=/ticket?t=7"><p>One moment.</p>',
        '<form method="post" action="/ticket?t=7"><input type="hidden" name="a"></form><script>f.submit()</script>',
    ],
    ids=["refresh", "form"],
)
def test_a_page_that_hands_a_ticket_on(cli, site, stopover):
    members, answers = Members(site), []
    site.pages["/session"] = lambda seen: answers.append(members.log_in(seen)) or html(stopover)
    site.pages["/ticket?t=7"] = lambda seen: answers[-1]
    members.scrape(cli)
    assert (len(cli.rows("o.csv")), members.posts) == (20, 1)


def test_a_site_of_one_script_whose_members_get_a_warning(cli, site):
    members, login = Members(site), "/index.php?title=Special:UserLogin"
    site.pages[login] = site.pages["/login"]
    site.pages["/home"] = html('<p class="alert">2 invalid attempts today</p><a href="/index.php?title=Help">Help</a>')
    members.scrape(cli, "--login-url", site.url(login))
    assert (len(cli.rows("o.csv")), members.posts) == (20, 1)


@pytest.mark.parametrize(
    ("account", "is_stranger"),
    [
        ('<a href="/account/enter">Sign in</a>', True),
        ('<a href="/login?next=/">Account</a>', True),
        ('<a href="/login">Switch account</a><button>Log out</button>', False),
        ('<a href="/login">Switch account</a><a href="/?title=Special:UserLogout">Leave</a>', False),
    ],
)
def test_how_a_page_greets_a_stranger(account, is_stranger):
    assert offers_login(html(account), "https://a.test/", "https://a.test/login") is is_stranger


def test_a_form_is_sent_in_its_page_s_encoding():
    headers = {"Content-Type": "text/html; charset=iso-8859-1"}
    page = LoginPage(Response("https://a.test/login", headers=headers, body=FORM.encode()))
    assert "pass=%FC" in page.submission(page.form_for(["pass"]), {"pass": "ü"}).body


def test_a_crawl_does_not_log_itself_out(cli, site):
    members = Members(site)
    cli("crawl", site.url("/items"), *members.words, env=ENV)
    assert "/items?page=2" in site.requested and "/logout" not in site.requested


@pytest.mark.parametrize(
    ("words", "code", "message"),
    [
        (["--login-field", "name=ana", "--login-field", "pass=x"], 1, "no field 'name'. Its fields are: user, pass"),
        (["--login-field", "user=ana"], 1, "no --login-field gives its password"),
        (["--login-field", "pass=${UNSET_ONE}"], 2, "UNSET_ONE, which is not set"),
        (["--login-field", "hunter2"], 2, "as NAME=VALUE"),
        ([], 2, "needs both"),
    ],
)
def test_bad_input(cli, site, words, code, message):
    members = Members(site)
    done = cli("crawl", site.url("/items"), "--login-url", site.url("/login"), *words, code=code)
    assert message in done.stderr and "hunter2" not in done.stderr and not members.posts
