"""Which proxy a request goes through. The environment's variables are read as curl reads them."""

from contextlib import suppress
from ipaddress import ip_address, ip_network
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

from gluecrawl.errors import UsageError


def usual_proxy(url: str) -> str | None:
    parts, named = urlsplit(url), getproxies()
    proxy = named.get(parts.scheme) or named.get("all")
    if not proxy or proxy_bypass(parts.netloc.rpartition("@")[2]):
        return None
    host = (parts.hostname or "").rstrip(".")
    exceptions = named.get("no", "").lower().replace(",", " ").split()
    return None if any(_covers(exception, host) for exception in exceptions) else proxy_url(proxy)


def _covers(exception: str, host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host) in ip_network(exception.replace("[", "").replace("]", ""), strict=False)
    return exception == "*" or f".{host}".endswith("." + exception.strip("*."))


def proxy_url(text: str) -> str:
    url = text if "://" in text else f"http://{text}"
    with suppress(ValueError):
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return url
    raise UsageError(
        "The proxy must be an http or https URL, such as http://proxy.example:3128. "
        "Check --proxy, HTTPS_PROXY, HTTP_PROXY and ALL_PROXY."
    )
