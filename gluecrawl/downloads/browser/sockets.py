"""Relaying a page's WebSocket, under the same guard as its other requests."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

import aiohttp
from playwright.async_api import Cookie, WebSocketRoute

from gluecrawl.downloads.browser.relay import Relay
from gluecrawl.downloads.connector import new_connector
from gluecrawl.downloads.http import check_behind_proxy
from gluecrawl.pages.urls import home_of, hostname_of


async def relay_socket(
    socket: WebSocketRoute, relay: Relay, page_url: str, trusted: bool, cookies: Sequence[Cookie], max_bytes: int
) -> None:
    """Returns when the connection has ended, or could not be made."""
    url, access = "http" + socket.url.removeprefix("ws"), relay.access
    if relay.excludes(url):
        return
    outgoing: asyncio.Queue[str | bytes] = asyncio.Queue()
    socket.on_message(outgoing.put_nowait)
    own = {"User-Agent": access.user_agent, "Origin": home_of(page_url)}
    if cookies:
        own["Cookie"] = "; ".join(f"{cookie['name']}={cookie['value']}" for cookie in cookies)
    proxy = access.proxy_for(home_of(url))
    with suppress(aiohttp.ClientError, OSError, ValueError):
        if proxy:
            await check_behind_proxy(hostname_of(url), trusted)
        connector = new_connector(guarded=not (trusted or proxy))
        async with (
            aiohttp.ClientSession(connector=connector, middlewares=[_without_redirects]) as session,
            session.ws_connect(
                url,
                protocols=socket.protocols,
                headers=relay.headers(url, page_url, own),
                proxy=proxy,
                ssl=access.tls,
                max_msg_size=max_bytes,
            ) as server,
        ):
            sending = asyncio.create_task(_send_all(outgoing, server))
            try:
                async for message in server:
                    if isinstance(message.data, str | bytes):
                        socket.send(message.data)
            finally:
                sending.cancel()


async def _send_all(outgoing: asyncio.Queue[str | bytes], server: aiohttp.ClientWebSocketResponse) -> None:
    with suppress(aiohttp.ClientError, OSError):
        while True:
            message = await outgoing.get()
            await (server.send_str(message) if isinstance(message, str) else server.send_bytes(message))


async def _without_redirects(request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType) -> aiohttp.ClientResponse:
    """Browsers follow none here. aiohttp would, and take the job's secrets along."""
    response = await send(request)
    if response.status != 101:
        response.close()
        raise aiohttp.ClientError
    return response
