"""Real Scrapyd nodes on loopback, with Gluecrawl deployed to them as a zipped egg."""

import json
import os
import shutil
import signal
import socket
import subprocess
from contextlib import suppress
from urllib.parse import urlencode
from urllib.request import urlopen

import pytest

from tests.support.commands import BIN, ROOT, wait_until

# The egg differs from the installed package by this, so a test can tell which of them ran.
EGG_VERSION = "99.0"
PROJECT_FILES = ("pyproject.toml", "requirements.txt", "scrapy.cfg", "README.md")


class Node:
    def __init__(self, folder, env=None, **settings):
        """`settings` go into scrapyd.conf."""
        self.folder = folder
        folder.mkdir(parents=True)
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        self.url = f"http://127.0.0.1:{port}/"
        settings = {"bind_address": "127.0.0.1", "http_port": port, "poll_interval": 0.1, **settings}
        (folder / "scrapyd.conf").write_text("[scrapyd]\n" + "".join(f"{k} = {v}\n" for k, v in settings.items()))
        with (folder / "scrapyd.log").open("w") as log:
            self._process = subprocess.Popen(
                [BIN / "scrapyd", "--pidfile="],
                cwd=folder,
                env={**os.environ, **(env or {})},
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def deploy(self, checkout, *words):
        wait_until(self._is_up)
        (checkout / "scrapy.cfg").write_text(
            (ROOT / "scrapy.cfg").read_text().replace("http://localhost:6800/", self.url)
        )
        done = subprocess.run([BIN / "scrapyd-deploy", *words], cwd=checkout, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        assert json.loads(done.stdout).get("spiders") == 1, done.stdout

    def schedule(self, **arguments):
        """Returns Scrapyd's id for the job."""
        return self.call("schedule.json", project="gluecrawl", spider="gluecrawl", **arguments)["jobid"]

    def cancel(self, id):
        self.call("cancel.json", project="gluecrawl", job=id)

    def state(self, id):
        return self.call(f"status.json?job={id}")["currstate"]

    def finish(self, id):
        """Waits for the job to end, and returns its log."""
        wait_until(lambda: self.state(id) == "finished", 120)
        return self.log(id)

    def log(self, id):
        path = self.folder / "logs/gluecrawl/gluecrawl" / f"{id}.log"
        return path.read_text() if path.exists() else ""

    def call(self, path, **form):
        with urlopen(self.url + path, urlencode(form).encode() if form else None, timeout=120) as response:
            answer = json.load(response)
        assert answer["status"] == "ok", answer
        return answer

    def stop(self):
        with suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()

    def _is_up(self):
        assert self._process.poll() is None, (self.folder / "scrapyd.log").read_text()
        with suppress(OSError):
            return self.call("daemonstatus.json")


def copy_checkout(folder):
    """scrapyd-deploy leaves setup.py and build/ behind, so it runs in a copy."""
    shutil.copytree(ROOT / "gluecrawl", folder / "gluecrawl", ignore=shutil.ignore_patterns("__pycache__"))
    for name in PROJECT_FILES:
        shutil.copy(ROOT / name, folder)
    for link in ("pipelines", "spiders"):
        shutil.copy(ROOT / link, folder, follow_symlinks=False)
    package = folder / "gluecrawl/version.py"
    lines = package.read_text().splitlines()
    package.write_text("\n".join(f'__version__ = "{EGG_VERSION}"' if x.startswith("__version__") else x for x in lines))
    return folder


@pytest.fixture(name="make_node")
def make_node_fixture(tmp_path):
    """make_node(env=None, **scrapyd_settings) gives a running node with the project deployed."""
    nodes, checkout = [], copy_checkout(tmp_path / "checkout")

    def make(env=None, **settings):
        nodes.append(node := Node(tmp_path / f"node-{len(nodes)}", env, **settings))
        built = [f"--egg={egg}" for egg in nodes[0].folder.glob("eggs/gluecrawl/*.egg")]
        node.deploy(checkout, *built[:1])
        return node

    yield make
    for node in nodes:
        node.stop()
