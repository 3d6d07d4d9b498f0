"""Which addresses belong to a job, and which of them are the same page."""

import re
from collections.abc import Callable, Iterable, Sequence
from urllib.parse import unquote

from gluecrawl.errors import UsageError
from gluecrawl.jobs.options import Filters, Options
from gluecrawl.pages.urls import split

MAX_URL_LENGTH = 8000
PATTERN_SECONDS = 0.5
TRACKING = re.compile(
    r"(utm_\w+|(g|d|fb|ms|y|tw|tt)clid|msclkid|[gw]braid|gad_source|gclsrc|srsltid|igshid|li_fat_id|mc_[ce]id|_ga|_gl"
    r"|_hs(enc|mi)|__hs\w+|mkt_tok|(pk|mtm)_(campaign|source|medium|kwd|content)|vero_id|ref_src)(=|$)",
    re.IGNORECASE,
)


def without_tracking(url: str) -> str:
    """What is left of the query stays exactly as it was written."""
    if "?" not in url:
        return url
    address, hash_mark, route = url.partition("#")
    start, _, query = address.partition("?")
    parameters = query.split("&")
    kept = [parameter for parameter in parameters if not TRACKING.match(parameter)]
    return url if kept == parameters else start + "?" * bool(kept) + "&".join(kept) + hash_mark + route


class Scope:
    def __init__(self, options: Options, hosts: Iterable[str], filters: Filters | None = None) -> None:
        self.options = options
        self.hosts = set(hosts)
        includes = (options.include, filters.include if filters else ())
        self._includes = [_matcher(patterns) for patterns in includes if patterns]
        excludes = options.exclude + (filters.exclude if filters else ())
        self._exclude = _matcher(excludes) if excludes else None

    def tidy(self, url: str) -> str:
        """The address to ask for."""
        return url if self.options.query == "keep" else without_tracking(url)

    def key(self, url: str, whole_query: bool = False) -> str:
        """Equal for addresses that are one page. Over http and https, a page is the same page."""
        key = self.tidy(url).partition("://")[2]
        if self.options.query == "ignore" and not whole_query:
            return re.sub(r"^([^?#]*)\?[^#]*", r"\1", key)
        return key

    def allows(self, url: str) -> bool:
        host, path, _ = split(url)
        if len(url) > MAX_URL_LENGTH or not self._has_host(host) or self.excludes(url):
            return False
        most = self.options.max_path_depth
        if most is not None and sum(map(bool, path.split("/"))) > most:
            return False
        return all(matches(url, path) for matches in self._includes)

    def excludes(self, url: str) -> bool:
        if self._exclude is None:
            return False
        _, path, query = split(url)
        return self._exclude(url, path) or (bool(query) and self._exclude(url, f"{path}?{query}"))

    def _has_host(self, host: str) -> bool:
        if host in self.hosts or self.options.external:
            return True
        if not self.options.subdomains:
            return False
        labels = host.split(".")
        parents = (".".join(labels[index:]) for index in range(len(labels)))
        return any(parent in self.hosts or f"www.{parent}" in self.hosts for parent in parents)


def _matcher(patterns: Sequence[str]) -> Callable[[str, str], bool]:
    """Tests a URL by the given part of it, or as a whole if the pattern starts as an address does."""
    import regex  # unlike re, it can stop a pattern that backtracks without end

    compiled = [(regex.compile(pattern), re.match(r"\^?https?\??://\w", pattern)) for pattern in patterns]

    def matches(url: str, part: str) -> bool:
        for pattern, is_address in compiled:
            text = url if is_address else part
            try:
                if any(pattern.search(form, timeout=PATTERN_SECONDS) for form in {text, unquote(text)}):
                    return True
            except TimeoutError:
                raise UsageError(f"The pattern {pattern.pattern!r} takes too long to match. Simplify it.") from None
        return False

    return matches
