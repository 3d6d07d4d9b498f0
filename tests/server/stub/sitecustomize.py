"""Loaded by a server under test and by its runs: a resolver that asks nobody, and a short list of who may be called."""

import json
import os
import socket
import sys
from pathlib import Path

NOWHERE = "127.0.0.9"


def _setup():
    return json.loads(Path(os.environ["STUB_NETWORK"]).read_text())


def getaddrinfo(host, port, *args, **kwargs):
    address = _setup()["names"].get(host, host if host.startswith("127.") else NOWHERE)
    if address is None:
        raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
    return [(socket.AF_INET, socket.SOCK_STREAM, 0, "", (address, port or 0))]


def refuse_strangers(event, arguments):
    if event == "socket.connect" and list(arguments[1][:2]) not in _setup()["servers"]:
        raise ConnectionRefusedError("not one of the test's servers")


socket.getaddrinfo = getaddrinfo
sys.addaudithook(refuse_strangers)
