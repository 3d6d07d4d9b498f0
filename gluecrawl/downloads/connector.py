"""aiohttp connections under the network guard."""

import socket
from functools import partial
from typing import Any

import aiohttp
from aiohttp.abc import ResolveResult
from aiohttp.client_proto import ResponseHandler

from gluecrawl.downloads import network
from gluecrawl.downloads.quirks import TolerantProtocol


def new_connector(guarded: bool) -> aiohttp.TCPConnector:
    return GuardedConnector() if guarded else TolerantConnector()


class TolerantConnector(aiohttp.TCPConnector):
    def __init__(self) -> None:
        super().__init__(limit=0, resolver=SystemResolver())
        protocol: type[ResponseHandler] = TolerantProtocol
        self._factory = partial(protocol, loop=self._loop)  # there is no public hook


class GuardedConnector(TolerantConnector):
    """Checks the very addresses that it then connects to, so that a second DNS answer cannot get around it."""

    # The public hook, a resolver, is not asked about hosts that are addresses already.
    async def _resolve_host(self, host: str, port: int, traces: Any = None) -> list[ResolveResult]:
        found = await super()._resolve_host(host, port, traces)
        network.check(host, [entry["host"] for entry in found])
        return found


class SystemResolver(aiohttp.abc.AbstractResolver):
    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        return [
            ResolveResult(
                hostname=host,
                host=address,
                port=port,
                family=socket.AF_INET6 if ":" in address else socket.AF_INET,
                proto=0,
                flags=socket.AI_NUMERICHOST,
            )
            for address in await network.resolve(host)
        ]

    async def close(self) -> None:
        pass


class PeerResponse(aiohttp.ClientResponse):
    """Remembers who answered, which a response forgets once its connection is back in the pool."""

    peer = ""

    async def start(self, connection: aiohttp.connector.Connection) -> aiohttp.ClientResponse:
        if connection.transport and (name := connection.transport.get_extra_info("peername")):
            self.peer = name[0]
        return await super().start(connection)
