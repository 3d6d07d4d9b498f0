"""What a job carries to get in where it is invited. Secrets are filled in here, on the machine that sends them."""

import json
import ssl
import time
from base64 import b64encode
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from gluecrawl.crawling.request import JobContext
from gluecrawl.downloads.proxies import proxy_url, usual_proxy
from gluecrawl.environment import reveal
from gluecrawl.errors import UsageError
from gluecrawl.pages.urls import home_of, host_of, hostname_of, split
from gluecrawl.version import __version__

USER_AGENT = f"Gluecrawl/{__version__} (an automated crawler)"


class Access:
    def __init__(self, context: JobContext) -> None:
        """Raises UsageError for a missing variable or file, before anything is sent."""
        options, origin = context.options, context.origin
        self.user_agent = options.user_agent or USER_AGENT
        self.ca_bundle = options.ca_bundle
        self.login: dict[str, Any] | None = _read_login(options.login) if options.login else None
        self._proxy = proxy_url(reveal(options.proxy, origin)) if options.proxy else None
        self._homes = {variant for home in context.homes for variant in _variants(home)}
        pairs = (reveal(header, origin).partition(":") for header in options.header)
        self._secrets = {name.strip().title(): value.strip() for name, _, value in pairs}
        self._auth = options.auth and "Basic " + b64encode(reveal(options.auth, origin).encode()).decode()
        hosts = options.auth_host
        self._auth_homes = {v for home in context.homes if not hosts or host_of(home) in hosts for v in _variants(home)}
        self._cookies = [reveal(cookie, origin) for cookie in options.cookie]
        if typed := self._secrets.pop("Cookie", None):
            self._cookies.append(typed)
        self.proxy_for = lru_cache(1024)(self._proxy_for)
        if self.ca_bundle:
            _ = self.tls

    def is_home(self, url: str) -> bool:
        return home_of(url) in self._homes

    def secret_headers(self, url: str) -> dict[str, str]:
        if not (self._secrets or self._auth or self._cookies or self.login) or not self.is_home(url):
            return {}
        cookies = [*self._cookies, *self._login_cookies(url)]
        auth = {"Authorization": self._auth} if self._auth and home_of(url) in self._auth_homes else {}
        return self._secrets | auth | ({"Cookie": "; ".join(cookies)} if cookies else {})

    @cached_property
    def tls(self) -> ssl.SSLContext | bool:
        """True stands for aiohttp's own context, which has the system's certificates parsed already."""
        if not self.ca_bundle:
            return True
        context = ssl.create_default_context()
        context.set_alpn_protocols(["http/1.1"])
        try:
            # Since Python 3.13 the default refuses an authority as `openssl req -x509` makes it, and curl does not.
            context.verify_flags &= ~ssl.VERIFY_X509_STRICT
            context.load_verify_locations(self.ca_bundle)
        except OSError as error:
            raise UsageError(f"Cannot read certificates from {self.ca_bundle}: {error}. Give a PEM file.") from None
        return context

    def _proxy_for(self, home: str) -> str | None:
        """The job's proxy, else the one that the environment names for this scheme and host."""
        return self._proxy or usual_proxy(home)

    def _login_cookies(self, url: str) -> list[str]:
        name, path = hostname_of(url), split(url)[1]
        return [
            f"{cookie['name']}={cookie['value']}"
            for cookie in (self.login or {}).get("cookies", ())
            if f".{name}".endswith("." + cookie["domain"].lstrip("."))
            and path.startswith(cookie.get("path", "/"))
            and (url.startswith("https:") or not cookie.get("secure"))
            and not 0 < float(cookie.get("expires") or -1) < time.time()
        ]


def _variants(home: str) -> set[str]:
    """A site's own host, with or without www, and over https too. Never from https down to http."""
    scheme, _, host = home.partition("://")
    bare = host.removeprefix("www.")
    return {f"{each}://{name}" for each in (scheme, "https") for name in (bare, f"www.{bare}")}


def _read_login(path: str) -> dict[str, Any]:
    try:
        state: dict[str, Any] = json.loads(Path(path).read_bytes())
        if all({"name", "value", "domain"} <= cookie.keys() for cookie in state["cookies"]):
            return state
        problem = "a cookie lacks its name, value or domain"
    except OSError as error:
        problem = str(error.strerror)
    except (ValueError, KeyError, TypeError, AttributeError):
        problem = "it is not a browser's saved state"
    raise UsageError(f"Cannot read the login {path}: {problem}. Save one with `gluecrawl login`.")
