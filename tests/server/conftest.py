import json
from pathlib import Path

import pytest

from tests.support.service import make_server, server  # noqa: F401


@pytest.fixture
def stub_network(tmp_path):
    """Sets what names stand for and which sites can be connected to, at any time. Gives the server's environment."""

    def set_up(names, *sites):
        file = tmp_path / "network.json"
        file.with_suffix(".new").write_text(json.dumps({"names": names, "servers": [s.server_address for s in sites]}))
        file.with_suffix(".new").replace(file)
        return {"STUB_NETWORK": str(file), "PYTHONPATH": str(Path(__file__).parent / "stub")}

    return set_up
