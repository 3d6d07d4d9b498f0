import os
from pathlib import Path

import pytest

from gluecrawl.cli.shop import serve_shop
from tests.support.commands import Commands
from tests.support.site import Site


@pytest.fixture(autouse=True)
def own_environment(monkeypatch, tmp_path):
    """No test sees the developer's database, model or proxy."""
    for name in list(os.environ):
        if name.startswith("GLUECRAWL_") or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("GLUECRAWL_DB", str(tmp_path / "gluecrawl.db"))


@pytest.fixture
def make_site():
    sites = []

    def make(*args, **kwargs):
        sites.append(Site(*args, **kwargs))
        return sites[-1]

    yield make
    for site in sites:
        site.close()


@pytest.fixture
def site(make_site):
    return make_site()


@pytest.fixture
def shop():
    server = serve_shop()
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture
def cli(tmp_path: Path):
    commands = Commands(tmp_path)
    yield commands
    commands.stop_all()
