"""An endpoint's token. It expires and may be a secret, so a config says only where in its page the token stands."""

import json
import re
from urllib.parse import quote

from msgspec import convert
from msgspec.structs import replace

from gluecrawl.extract.paging.addresses import parameters
from gluecrawl.pages.fetch import TOKEN, Fetch, TokenPlace
from gluecrawl.pages.page import Page
from gluecrawl.pages.urls import split

_SECRET_NAME = re.compile(
    r"token|nonce|csrf|xsrf|jwt|secret|passw|credential|ticket|session|signature|hmac|api.?key|access.?key|"
    r"(?<![a-z])(?:auth|authorization|sig|sid)$",
    re.I,
)
_VALUE = r"[\w~-]+(?:\.[\w~-]+)*"
_GAP = r"\W{1,20}"


def storable(call: Fetch, page: Page) -> Fetch | None:
    """A request that the rendered page made, as a config may hold it. None if only a browser can make it again."""
    secrets = secrets_of(call)
    texts = [str(value) for value in (*parameters(call).values(), *split(call.url)[1].split("/"))]
    odd = {text for text in texts if _looks_random(text) and text not in page.url}
    # One that is in neither the page nor an answer is written into the site's scripts, like the id of a query.
    answers = [other.html for other in page.json_calls if other.request != call]
    tokens = secrets | {text for text in odd if text in page.html or any(text in answer for answer in answers)}
    if not tokens:
        return call
    token = tokens.pop()
    pattern = _pattern_for(token, page.html) if re.fullmatch(_VALUE, token) and not tokens else None
    return replace(call.without(token), token=TokenPlace(page.url, pattern)) if pattern else None


def secrets_of(call: Fetch) -> set[str]:
    named = ((name.rpartition(".")[2], str(value)) for name, value in parameters(call).items())
    return {
        value
        for name, value in named
        if value != TOKEN and len(value) > 5 and (_SECRET_NAME.search(name) or (name == "key" and _looks_random(value)))
    }


def concealed(config: str) -> str:
    """A stored config as it may be shown. An earlier release kept an endpoint's token in it."""
    endpoint = json.loads(config).get("endpoint")
    for secret in secrets_of(convert(endpoint, Fetch)) if endpoint else ():
        config = config.replace(secret, TOKEN).replace(quote(secret, safe=""), TOKEN)
    return config


def _looks_random(text: str) -> bool:
    changes = re.findall(r"\d[A-Za-z]|[a-z][A-Z](?![a-z]{2})", text)
    return len(text) >= 8 and len(changes) >= 2 and re.fullmatch(r"[\w.~+/=-]+", text) is not None


def _pattern_for(token: str, html: str) -> str | None:
    """By the words before it, since a browser writes the page's quotes and spaces in its own way."""
    for place in list(re.finditer(re.escape(token), html))[:5]:
        words = re.findall(r"\w+", html[max(place.start() - 200, 0) : place.start()])
        for count in range(2, 6):
            pattern = rf"\b{_GAP.join(words[-count:])}{_GAP}({_VALUE})"
            found = None if any(map(_looks_random, words[-count:])) else re.search(pattern, html)
            if found and found[1] == token:
                return pattern
    return None
