"""One cookie jar across workers: they report what sites set, and each request brings along what its host may want."""

from collections.abc import Sequence
from typing import NamedTuple

from yarl import URL

from gluecrawl.downloads.http import Jar
from gluecrawl.pages.urls import hostname_of, split

# As many as a jar itself keeps.
MOST_PER_DOMAIN = 180
MOST_DOMAINS = 3300


class SetCookie(NamedTuple):
    url: str
    header: bytes  # as it came, which need not be UTF-8


class ReportingJar(Jar):
    """A worker's jar for one run."""

    def __init__(self) -> None:
        super().__init__()
        self._news: list[SetCookie] = []

    def update_cookies_from_headers(self, headers: Sequence[str], response_url: URL) -> None:
        super().update_cookies_from_headers(headers, response_url)
        url = str(response_url.with_query(None))
        self._news += [SetCookie(url, header.encode(errors="surrogateescape")) for header in headers]

    def catch_up(self, cookies: list[SetCookie]) -> None:
        for url, header in cookies:
            super().update_cookies_from_headers([header.decode(errors="surrogateescape")], URL(url, encoded=True))

    def take_news(self) -> list[SetCookie]:
        news, self._news = self._news, []
        return news


class CookieBook:
    """The latest Set-Cookie header for each cookie of a run. Paths and expiry are left to the workers' jars."""

    def __init__(self) -> None:
        self._domains: dict[str, dict[tuple[str, str, str], SetCookie]] = {}

    def note(self, cookies: list[SetCookie], rendered_url: str | None = None) -> None:
        """The scripts of a rendered page may call other hosts, so that page's host gets their cookies too."""
        for cookie in cookies:
            domain, _, _ = identity = _identity(cookie)
            if not f".{hostname_of(cookie.url)}".endswith(f".{domain}"):  # a site cannot set another's cookies
                continue
            for host in {domain, hostname_of(rendered_url or "") or domain}:
                known = self._domains.pop(host, {})
                known.pop(identity, None)
                self._domains[host] = known
                known[identity] = cookie
                if len(known) > MOST_PER_DOMAIN:
                    del known[next(iter(known))]
                if len(self._domains) > MOST_DOMAINS:
                    del self._domains[next(iter(self._domains))]

    def all(self) -> list[tuple[str, bytes]]:
        return list({cookie: None for known in self._domains.values() for cookie in known.values()})

    def for_url(self, url: str) -> list[SetCookie]:
        labels = hostname_of(url).split(".") if self._domains else []
        domains = (".".join(labels[start:]) for start in range(len(labels)))
        return [cookie for domain in domains for cookie in self._domains.get(domain, {}).values()]


def _identity(cookie: SetCookie) -> tuple[str, str, str]:
    """The domain, path and name: a later cookie with the same three takes this one's place."""
    pair, *rest = cookie.header.decode(errors="replace").split(";")
    attributes = {name.strip().lower(): value.strip() for name, _, value in (each.partition("=") for each in rest)}
    domain, path = attributes.get("domain", "").lstrip(".").lower(), attributes.get("path", "")
    return (
        domain if domain and not domain.endswith(".") else hostname_of(cookie.url),
        (path if path.startswith("/") else split(cookie.url)[1].rpartition("/")[0]).rstrip("/"),
        pair.partition("=")[0].strip(),
    )
