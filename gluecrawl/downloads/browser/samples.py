"""A rendered page for the mapper: with the first loads of further rows, and the JSON answers that it got."""

import re
from collections.abc import Iterable
from urllib.parse import unquote

from gluecrawl.downloads.access import Access
from gluecrawl.downloads.browser.expanding import Expansion
from gluecrawl.downloads.browser.rendering import Rendering
from gluecrawl.downloads.browser.traffic import DATA, Exchange
from gluecrawl.downloads.http import header_texts
from gluecrawl.pages.fetch import Fetch
from gluecrawl.pages.page import Page, kept_headers

HARMLESS_HEADERS = ("Accept", "Content-Type", "X-Requested-With")
SECRET = re.compile(r"[\w.~+/-]{8,}")  # shorter ones, such as a language, turn up in addresses by chance
MOST_CALLS = 40
LOADS, SCREENS = 2, 30


async def sample_of(rendering: Rendering) -> Page:
    calls = list(rendering.traffic.calls)
    expansion = Expansion(rendering, LOADS, SCREENS)
    await expansion.watch(None)
    while expansion.loads < LOADS and await expansion.load_more():
        calls += expansion.calls
    page = await expansion.page()
    if not expansion.withheld:  # or the answers so far might pass for the whole list, and replace the browser
        page.json_calls = _json_calls([*calls, *expansion.calls], rendering.traffic.relay.access, page.url)
    return page


def _json_calls(calls: Iterable[Exchange], access: Access, page_url: str) -> list[Page]:
    """A request that holds one of the job's secrets is left out, because a config would store it."""
    secrets = _secrets(access, page_url)
    found: dict[Fetch, Page] = {}
    for call in calls:
        request, response = call.request, call.response
        if call.kind not in DATA or response is None or response.status != 200:
            continue
        headers = [(name, value.decode()) for name in HARMLESS_HEADERS if (value := request.headers.get(name))]
        fetch = Fetch(request.url, request.method, request.body.decode(errors="replace"), tuple(headers))
        page = Page(
            request.url,
            response.body.decode("utf-8-sig", errors="replace"),
            request=fetch,
            headers=kept_headers(header_texts(response)),
        )
        sent = unquote(f"{fetch.url} {fetch.body}")
        if page.json is not None and not any(secret in sent for secret in secrets):
            found.setdefault(fetch, page)
    return list(found.values())[:MOST_CALLS]


def _secrets(access: Access, page_url: str) -> list[str]:
    headers = dict(access.secret_headers(page_url))
    cookies = [pair.partition("=")[2] for pair in headers.pop("Cookie", "").split(";")]
    stored = [item["value"] for origin in (access.login or {}).get("origins", ()) for item in origin["localStorage"]]
    return SECRET.findall(unquote(" ".join([*headers.values(), *cookies, *stored])))
