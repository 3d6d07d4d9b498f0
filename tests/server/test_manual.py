"""The examples in docs/server.md run."""

import os
import subprocess
import sys

from gluecrawl.server.webhook_sender import signature
from tests.support.commands import BIN, ROOT
from tests.test_docs import BLOCK


def examples(language):
    return [code for name, code in BLOCK.findall((ROOT / "docs/server.md").read_text()) if name == language]


def output_of(command, code, shop, folder):
    env = {**os.environ, "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
    code = code.replace(":8765", f":{shop.server_port}")
    return subprocess.run([*command, code], cwd=folder, env=env, stdout=subprocess.PIPE, text=True, timeout=120).stdout


def test_curl(cli, server, shop):
    code = examples("sh")[1].replace(":8000", f":{server.port}")
    assert '"item_index":1' in output_of(["bash", "-ec"], code, shop, cli.folder)
    assert list(cli.rows("shop.csv")[0]) == ["name", "price", "link"]


def test_request_bodies(make_server):
    server = make_server("--workers", 0)
    answers = [server.request("POST", "/v1/jobs", body.encode()) for body in examples("json")]
    assert [(answer.status, answer.json.get("notes")) for answer in answers] == [(201, None)] * 2


def test_checking_a_signature():
    names = {}
    exec(examples("python")[0], names)
    header = signature("whsec_a", b"{}", int(names["time"].time()))
    assert names["is_genuine"]("whsec_a", header, b"{}") and not names["is_genuine"]("whsec_a", header, b"[]")


def test_mcp_client(shop, tmp_path):
    printed = output_of([sys.executable, "-c"], examples("python")[1], shop, tmp_path)
    assert printed.startswith("ok [{'name': ")
