"""A real redis-server on loopback, and workers for it."""

import shutil
import socket
import subprocess
from contextlib import contextmanager, suppress

import pytest
from redis import Redis, RedisError
from redis.backoff import NoBackoff
from redis.retry import Retry

from tests.support.commands import wait_until

SAY_WHO = ("--header", "X-Worker: ${WHO}")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class RedisServer:
    """It saves nothing, so a restart loses all. `tls` is a certificate file with its key."""

    def __init__(self, folder, password=None, tls=None):
        assert shutil.which("redis-server"), "Install redis-server: `make test` does."
        self.port = free_port()
        self.url = f"redis{'s' * bool(tls)}://{f':{password}@' * bool(password)}127.0.0.1:{self.port}"
        self._command = ["redis-server", "--bind", "127.0.0.1", "--save", "", "--dir", folder]
        self._command += ["--requirepass", password] if password else []
        if tls:
            self._command += ["--port", 0, "--tls-port", self.port, "--tls-auth-clients", "no"]
            self._command += ["--tls-cert-file", tls, "--tls-key-file", tls]
        else:
            self._command += ["--port", self.port]
        unchecked = {"ssl_cert_reqs": "none", "ssl_check_hostname": False} if tls else {}
        self.client = Redis.from_url(self.url, protocol=2, retry=Retry(NoBackoff(), 1), **unchecked)
        self.start()

    def start(self):
        self._process = subprocess.Popen(list(map(str, self._command)), stdout=subprocess.DEVNULL)
        wait_until(self._answers)

    def _answers(self):
        assert self._process.poll() is None, "redis-server did not start"
        with suppress(RedisError):
            return self.client.ping()

    def kill(self):
        self._process.kill()
        self._process.wait()

    def workers(self):
        return {client["name"] for client in self.client.client_list() if ":worker:" in client["name"]}

    def queued(self):
        """Tasks that are waiting or in hand."""
        return sum(self.client.xlen(key) for key in self.client.keys("*tasks"))


@contextmanager
def redis_server(folder, **options):
    server = RedisServer(folder, **options)
    try:
        yield server
    finally:
        server.kill()


@pytest.fixture(name="redis")
def redis_fixture(tmp_path):
    with redis_server(tmp_path) as server:
        yield server


def start_workers(cli, redis, names="a", *words, url=None, env=None):
    """Processes by name, which each sends to sites in X-Worker if the run has `*SAY_WHO`. They can open no database."""
    before = redis.workers()
    env = {"GLUECRAWL_DB": "/dev/null/none", **(env or {})}
    command = ("worker", "--redis", url or redis.url, *words)
    workers = {name: cli.start(*command, env={"WHO": name, **env}) for name in names}

    def joined():
        for worker in workers.values():
            assert worker.poll() is None, worker.stderr.read()
        return len(redis.workers() - before) >= len(names)

    wait_until(joined)
    return workers
