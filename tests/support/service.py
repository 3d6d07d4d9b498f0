"""A real `gluecrawl serve` on a free port, and a client for it. Import the fixtures into a conftest."""

import http.client
import json
import os
import subprocess
from contextlib import closing
from dataclasses import dataclass

import pytest

from gluecrawl.store import keys
from gluecrawl.store.database import connect
from tests.support.commands import BIN, wait_until


@dataclass
class Answer:
    status: int
    headers: object
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class Server:
    """`allow` is its GLUECRAWL_ALLOW_HOSTS. `link` is the dashboard's one-time link, `db` an open connection."""

    def __init__(self, folder, *arguments, allow="127.0.0.1", env=None, limited=False, command=None):
        self.folder = folder
        self.command = [*(command or [BIN / "gluecrawl"]), "serve", "--rate-factor", int(limited), *arguments]
        self.db = connect(folder / "gluecrawl.db")
        self.env = {**os.environ, "GLUECRAWL_DB": str(self.db.path), "GLUECRAWL_ALLOW_HOSTS": allow, **(env or {})}
        self.key = keys.create(self.db, "tests")
        self.port = 0
        self.start()

    def start(self):
        """Also starts it again, on the same port, after `stop` or `kill`."""
        with (self.folder / "serve.log").open("a") as log:
            command = [str(word) for word in (*self.command, "--port", self.port)]
            self.process = subprocess.Popen(command, cwd=self.folder, env=self.env, stdout=subprocess.PIPE, stderr=log)
        self.url = self.process.stdout.readline().decode().strip()
        assert self.url, self.log
        self.port = int(self.url.rpartition(":")[2])
        self.request("GET", "/health")
        self.link = self.log.rpartition("Dashboard: ")[2].split()[0]

    def stop(self):
        self.process.terminate()
        self.process.wait(30)

    def kill(self):
        self.process.kill()
        self.process.wait()

    @property
    def log(self):
        return (self.folder / "serve.log").read_text()

    def request(self, method, path, body=None, headers=None):
        """A body that is not bytes is sent as JSON. A header set to None is left out."""
        headers = {"Authorization": f"Bearer {self.key}", "Content-Type": "application/json", **(headers or {})}
        content = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)) as connection:
            connection.request(method, path, content, {name: text for name, text in headers.items() if text})
            answer = connection.getresponse()
            return Answer(answer.status, answer.headers, answer.read())

    def __call__(self, method, path, body=None, status=None):
        """The JSON of a /v1 call, which must have this status, or any 2xx."""
        answer = self.request(method, f"/v1{path}", body)
        assert answer.status == status if status else answer.status < 300, (answer.status, answer.body)
        return answer.json if answer.body else None

    def get(self, path, status=None):
        return self("GET", path, status=status)

    def post(self, path, body=None, status=None):
        return self("POST", path, body, status)

    def first_run(self, job):
        return self.get(f"/jobs/{job['id']}/runs")["data"][-1]

    def ended(self, run):
        return wait_until(lambda: (now := self.get(f"/runs/{run['id']}"))["status"] in ("completed", "failed") and now)

    def run_job(self, body):
        """Create a job and wait for its first run. Returns both as they are then."""
        job = self.post("/jobs", body)
        run = self.ended(self.first_run(job))
        return self.get(f"/jobs/{job['id']}"), run

    def rows(self, run):
        return [item["data"] for item in self.get(f"/runs/{run['id']}/items?limit=500")["items"]]


@pytest.fixture
def make_server(tmp_path):
    """The server shares its database with the `cli` fixture."""
    servers = []

    def make(*arguments, **options):
        servers.append(Server(tmp_path, *arguments, **options))
        return servers[-1]

    yield make
    for server in servers:
        server.stop()
        server.db.close()
        assert "Traceback" not in server.log, server.log


@pytest.fixture
def server(make_server):
    return make_server()
