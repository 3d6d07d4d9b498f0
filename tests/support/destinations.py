"""PostgreSQL, an S3 server and an FTP server on loopback."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import boto3
import psycopg
import pytest

from tests.support.commands import wait_until
from tests.support.redis import free_port

PASSWORD = "s3cr/et@pa#ss"


@contextmanager
def serving(command, port, **options):
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options)

    def listens():
        assert process.poll() is None, f"{command[0]} did not start"
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    try:
        wait_until(listens)
        yield
    finally:
        process.terminate()
        process.wait()


class Postgres:
    def __init__(self, port):
        self.port = port

    def url(self, table, password=PASSWORD, user="loader"):
        return f"postgresql://{user}:{password}@127.0.0.1:{self.port}/postgres?table={table}"

    def sql(self, statement):
        with psycopg.connect(
            host="127.0.0.1", port=self.port, user="loader", password=PASSWORD, dbname="postgres"
        ) as db:
            cursor = db.execute(statement)
            return cursor.fetchall() if cursor.description else None

    def is_ready(self):
        try:
            return self.sql("SELECT 1")
        except psycopg.OperationalError:
            return False


@pytest.fixture(name="postgres", scope="session")
def postgres_fixture():
    initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    assert initdb, "Install PostgreSQL: `make test` does."
    user, port = "nobody" if os.geteuid() == 0 else None, free_port()  # it refuses to run as root
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "password").write_text(PASSWORD)
        if user:
            shutil.chown(folder, user)
        how = {"user": user, "cwd": folder}
        setup = [initdb, "-D", "data", "-U", "loader", "-A", "scram-sha-256", "--pwfile=password", "-E", "UTF8", "-N"]
        subprocess.run([*setup, "--no-locale"], check=True, capture_output=True, **how)
        server = Path(initdb).resolve().with_name("postgres")
        with serving([server, "-D", "data", "-h", "127.0.0.1", "-p", port, "-k", "", "-F"], port, **how):
            postgres = Postgres(port)
            wait_until(postgres.is_ready)
            yield postgres


@pytest.fixture(name="s3_server", scope="session")
def s3_server_fixture():
    port = free_port()
    with serving([sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", port], port):
        yield f"http://127.0.0.1:{port}"


@pytest.fixture(name="s3")
def s3_fixture(s3_server, monkeypatch):
    """A client, with a bucket named `feeds`. Commands find the server through the environment."""
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    settings = {"ENDPOINT_URL": s3_server, "ACCESS_KEY_ID": "id", "SECRET_ACCESS_KEY": "key"}
    for name, value in {**settings, "DEFAULT_REGION": "us-east-1", "EC2_METADATA_DISABLED": "true"}.items():
        monkeypatch.setenv(f"AWS_{name}", value)
    client = boto3.Session().client("s3")
    client.create_bucket(Bucket="feeds")
    return client


@contextmanager
def ftp_server(folder):
    port = free_port()
    login = ["--user", "loader", "--pass", PASSWORD]
    with serving([sys.executable, "-m", "aioftp", *login, "-d", folder, "--host", "127.0.0.1", "--port", port], port):
        yield port
