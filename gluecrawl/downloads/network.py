"""The network guard: which addresses a request that is not trusted may reach."""

import asyncio
import socket
from functools import cache
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

from gluecrawl.environment import setting

# IPv6 ranges that carry an IPv4 address in their last 32 bits: mapped, compatible and NAT64.
CARRIERS = tuple(map(IPv6Network, ("::ffff:0:0/96", "::/96", "64:ff9b::/96")))


class PrivateAddressError(OSError):
    def __init__(self, host: str) -> None:
        super().__init__(
            f"{host} is a private address, which this request may not reach. "
            "An operator can allow it in GLUECRAWL_ALLOW_HOSTS."
        )


def _parse(address: str) -> IPv4Address | IPv6Address:
    parsed = ip_address(address.partition("%")[0])
    if isinstance(parsed, IPv6Address) and not parsed.is_loopback:
        if any(parsed in carrier for carrier in CARRIERS):
            return IPv4Address(int(parsed) & 0xFFFFFFFF)
        return parsed.sixtofour or parsed
    return parsed


def is_private(address: str) -> bool:
    parsed = _parse(address)
    return not parsed.is_global or parsed.is_multicast or parsed.is_reserved or getattr(parsed, "is_site_local", False)


@cache
def _allowed(text: str) -> tuple[set[str], list[IPv4Network | IPv6Network]]:
    names, networks = set(), []
    for entry in text.lower().replace(",", " ").split():
        try:
            networks.append(ip_network(entry.strip("[]"), strict=False))
        except ValueError:
            names.add(entry.rstrip("."))
    return names, networks


def is_allowed(host: str, address: str | None = None) -> bool:
    """Whether the operator has lifted the guard for this host name, or for the address that it stands for."""
    names, networks = _allowed(setting("GLUECRAWL_ALLOW_HOSTS"))
    return host.lower().rstrip(".") in names or bool(address and any(_parse(address) in net for net in networks))


def check(host: str, addresses: list[str]) -> None:
    if any(is_private(address) and not is_allowed(host, address) for address in addresses):
        raise PrivateAddressError(host)


async def resolve(host: str) -> list[str]:
    """The addresses that the system gives for a name or a literal. Connect to these, never to the name again."""
    found = await asyncio.to_thread(socket.getaddrinfo, host, None, type=socket.SOCK_STREAM)
    return list({str(info[4][0]): None for info in found})
