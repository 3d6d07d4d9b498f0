"""What the browser may reach and send, and that it ends with its run. Every server here is the test's own."""

import json
import os
import shutil
import signal
import socket
import sqlite3
import ssl
import stat
import subprocess
import threading
from base64 import b64encode
from contextlib import closing, suppress
from hashlib import sha1
from pathlib import Path

import pytest

from tests.support.commands import BIN, wait_until
from tests.support.scripted import app, crawl, data, javascript, never
from tests.support.site import Reply, html, links, redirect

FETCH = "fetch('/data').then(r => r.json()).then(show)"


def greet_by_socket(seen):
    key = seen.headers["Sec-WebSocket-Key"] + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
    accept = b64encode(sha1(key.encode()).digest())
    head = b"HTTP/1.1 101 OK\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: " + accept
    seen.handler.wfile.write(head + b"\r\n\r\n\x81\x09By socket")
    never(seen)


def test_a_page_filled_through_a_websocket(cli, site):
    code = "new WebSocket('ws://' + location.host + '/live').onmessage = event => show(event.data)"
    site.pages = {"/": app(code), "/live": greet_by_socket}
    assert crawl(cli, site)["/"]["markdown"] == "By socket"


def test_an_untrusted_page_reaches_no_private_address(cli, make_site):
    """A job that came through the API may reach 127.0.0.2 here, and must leave our socket on 127.0.0.1 alone."""
    site = make_site({"/": html("Soon")}, host="127.0.0.2")
    cli("crawl", site.url(), "--name", "job", "--mode", "browser")
    with closing(sqlite3.connect(os.environ["GLUECRAWL_DB"])) as db, db:
        db.execute("UPDATE jobs SET origin = 'api'")
    note = cli.folder / "note.txt"
    note.write_text("A local file")
    with socket.create_server(("127.0.0.1", 0)) as inner, socket.socket(type=socket.SOCK_DGRAM) as datagrams:
        port = inner.getsockname()[1]
        datagrams.bind(("127.0.0.1", port))
        url = f"http://127.0.0.1:{port}/"
        requests = f"""for (const url of ['{url}', 'http://localhost:{port}/', '/hop', '{note.as_uri()}'])
            fetch(url).then(r => r.text()).then(text => self.show?.(text), () => {{}});
            new WebSocket('ws://127.0.0.1:{port}/'); new EventSource('{url}');"""
        code = f"""show('The page itself. '.repeat(20)); {requests}
            new Worker('/worker.js'); new SharedWorker('/worker.js');
            new WebSocket('ws://' + location.host + '/hop'); navigator.sendBeacon('{url}'); window.open('{url}');
            const peer = new RTCPeerConnection({{iceServers: [{{urls: 'stun:127.0.0.1:{port}'}}]}});
            peer.createDataChannel('x'); peer.setLocalDescription(); fetch('/end')"""
        tags = f'<link rel="preconnect" href="{url}"><script src="{url}"></script><iframe src="{url}"></iframe>'
        site.pages = {
            "/": app(code, f'{tags}<a href="/leaves">on</a>'),
            "/hop": redirect(url, 302),
            "/worker.js": javascript(requests),
            "/leaves": app(f"location.href = '{url}'"),
            "/end": data("", 1),
        }
        env = {"GLUECRAWL_ALLOW_HOSTS": "127.0.0.2"}
        cli("run", "job", "--external", "-o", "pages.jsonl", env=env)
        assert "The page itself" in cli.rows("pages.jsonl")[0]["markdown"]
        assert {"/hop", "/worker.js", "/leaves", "/end"} <= set(site.requested)
        inner.setblocking(False)
        with pytest.raises(BlockingIOError):
            inner.accept()
        with pytest.raises(BlockingIOError):
            datagrams.recv(1, socket.MSG_DONTWAIT)


def test_secrets_go_to_the_own_host_alone(cli, site, make_site):
    other = make_site({"*": Reply("1", headers={"Access-Control-Allow-Origin": "*"})}, host="127.0.0.2")
    code = f"document.cookie = 'own=1'; fetch('{other.url('/direct')}'); fetch('/hop'); {FETCH}"
    site.pages = {"/": app(code), "/data": data("Mine"), "/hop": redirect(other.url("/hopped"), 302)}
    secrets = "--header", "X-Key: k", "--cookie", "id=7", "--auth", "me:pw", "--user-agent", "Tester/1"
    assert crawl(cli, site, *secrets)["/"]["markdown"] == "Mine"
    own = next(seen.headers for seen in site.seen if seen.target == "/data")
    assert (own["X-Key"], own["Cookie"], own["Authorization"]) == ("k", "id=7; own=1", "Basic bWU6cHc=")
    assert sorted(other.requested) == ["/direct", "/hopped"]
    assert not any(seen.headers[name] for seen in other.seen for name in ("X-Key", "Cookie", "Authorization"))
    assert {seen.headers["User-Agent"] for seen in site.seen + other.seen} == {"Tester/1"}


def test_a_saved_login_gives_its_cookies_and_storage(cli, site):
    cookie = {"name": "id", "value": "7", "domain": "127.0.0.1", "path": "/"}
    origin = {"origin": site.home, "localStorage": [{"name": "token", "value": "t"}]}
    (cli.folder / "login.json").write_text(json.dumps({"cookies": [cookie], "origins": [origin]}))
    site.pages = {"/": app("show(document.cookie + ' and ' + localStorage.token)")}
    assert crawl(cli, site, "--login", "login.json")["/"]["markdown"] == "id=7 and t"


def test_the_proxy_carries_a_pages_requests(cli, site, make_site):
    proxy = make_site({site.url(): app(FETCH), site.url("/data"): data("By proxy")})
    assert crawl(cli, site, "--proxy", proxy.home)["/"]["markdown"] == "By proxy"
    assert site.seen == []


def test_tls_is_verified_for_a_pages_requests(cli, site, make_site):
    pem, key = cli.folder / "cert.pem", cli.folder / "key.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*request.split(), "-keyout", key, "-out", pem], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(pem, key)
    secure = make_site({"/fill.js": javascript("document.body.innerHTML = 'Over TLS'")}, tls=tls)
    site.pages = {"/": html(f'<div id="app"></div><script src="{secure.url("/fill.js")}"></script>')}
    assert "certificate cannot be verified" in cli("crawl", site.url(), code=1).stderr
    assert crawl(cli, site, "--ca-bundle", pem)["/"]["markdown"] == "Over TLS"


def marked(mark):
    """The command lines of the live processes that have the mark in their environment, or descend from one."""
    parents, found = {}, {}
    for folder in sorted(Path("/proc").glob("[0-9]*"), key=lambda folder: int(folder.name)):
        with suppress(OSError):
            parents[int(folder.name)] = int((folder / "stat").read_text().rpartition(")")[2].split()[1])
            if mark.encode() in (folder / "environ").read_bytes() or parents[int(folder.name)] in found:
                found[int(folder.name)] = (folder / "cmdline").read_text()
    return {pid: command for pid, command in found.items() if command}


def is_running(pid):
    with suppress(OSError):
        return bool(Path(f"/proc/{pid}/cmdline").read_text())
    return False


@pytest.mark.parametrize("ending", ["finishes", "Ctrl-C", "kill -9"])
def test_no_process_outlives_its_run(cli, site, ending):
    go_on = threading.Event()
    site.pages = {"/": app(FETCH), "/data": lambda seen: go_on.wait(60) and data("Done")(seen)}
    run = cli.start("crawl", site.url(), env={"RUN_MARK": str(cli.folder)}, start_new_session=True)
    wait_until(lambda: "/data" in site.requested)
    started = marked(f"RUN_MARK={cli.folder}")
    assert any("--type=renderer" in command for command in started.values())
    if ending == "Ctrl-C":
        os.killpg(run.pid, signal.SIGINT)
    elif ending == "kill -9":
        run.kill()
    else:
        go_on.set()
    assert run.wait(30) == {"finishes": 0, "Ctrl-C": 130, "kill -9": -9}[ending]
    wait_until(lambda: not any(map(is_running, started)), 20)
    go_on.set()
    assert "Traceback" not in run.stderr.read()


@pytest.mark.parametrize("part", ["--type=renderer", "--remote-debugging-pipe", "run-driver"])
def test_a_crash_costs_only_a_retry(cli, site, part):
    answers = [data("Done"), never]
    site.pages = {"/": app(FETCH), "/data": lambda seen: answers.pop()(seen)}
    run = cli.start("crawl", site.url(), env={"RUN_MARK": str(cli.folder)})
    wait_until(lambda: "/data" in site.requested)
    for pid, command in marked(f"RUN_MARK={cli.folder}").items():
        if part in command:
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
    out, said = run.communicate(timeout=25)
    assert run.returncode == 0, said
    assert json.loads(out)["pages"][0]["markdown"] == "Done"


@pytest.fixture
def no_browser(tmp_path):
    return {"PATH": str(BIN), "PLAYWRIGHT_BROWSERS_PATH": str(tmp_path)}


def test_without_a_browser_the_message_says_how_to_get_one(cli, site, no_browser):
    site.pages = {"/": links("/app"), "/app": app("show('Filled')")}
    command = "playwright install"
    assert command in cli("crawl", site.url("/app"), env=no_browser, code=1).stderr
    assert command in crawl(cli, site, env=no_browser, code=3)["/app"]["error"]
    assert command in cli("scrape", site.url("/app"), "names", env=no_browser, code=1).stderr
    assert command in cli("doctor", env=no_browser, code=1).stdout


def test_a_browser_that_does_not_start_is_named(cli, site):
    site.pages = {"/": app("show('Filled')")}
    broken = {"GLUECRAWL_BROWSER": shutil.which("false")}
    assert "false does not start" in cli("crawl", site.url(), env=broken, code=1).stderr
    assert "false does not start" in cli("doctor", env=broken, code=1).stdout
    assert "not a program" in cli("doctor", env={"GLUECRAWL_BROWSER": "/no/such"}, code=1).stdout


def test_doctor_passes_a_sound_set_up_and_names_a_broken_database(cli):
    assert "starts and runs scripts" in cli("doctor").stdout
    (cli.folder / "broken.db").write_text("not a database " * 100)
    assert cli("doctor", "--db", "broken.db", code=1).stdout.startswith("FAULT   database")


@pytest.mark.skipif(not shutil.which("xvfb-run"), reason="needs a virtual screen (Debian: xvfb)")
def test_login_saves_a_file_for_its_owner_alone(cli, site):
    welcome = Reply(html("<script>fetch('/in')</script>"), headers={"Set-Cookie": "id=7; HttpOnly"})
    site.pages = {"/login": welcome, "/": lambda seen: html(f"Hello {seen.headers['Cookie']}")}
    command = ["xvfb-run", "-a", BIN / "gluecrawl", "login", site.url("/login"), "login.json"]
    with subprocess.Popen(command, cwd=cli.folder, stdin=subprocess.PIPE) as login:
        wait_until(lambda: "/in" in site.requested)
        login.communicate(b"\n", timeout=30)
    assert login.returncode == 0
    assert stat.S_IMODE((cli.folder / "login.json").stat().st_mode) == 0o600
    assert crawl(cli, site, "--login", "login.json")["/"]["markdown"] == "Hello id=7"


def test_login_without_a_screen_says_so(cli, site):
    assert "no screen" in cli("login", site.url(), "f.json", env={"DISPLAY": "", "WAYLAND_DISPLAY": ""}, code=1).stderr
