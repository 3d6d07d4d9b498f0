"""The page numbers, offsets and cursors inside requests. Whatever is not changed stays byte for byte."""

import json
import re
from typing import Any
from urllib.parse import parse_qsl, quote, unquote

from msgspec.structs import replace

from gluecrawl.pages.fetch import Fetch
from gluecrawl.pages.urls import hostname_of, split

_DIGITS = re.compile(r"(\d+)", re.A)
PAGE_NAME = (
    r"(?:[a-z_]*pag(?:e|ed|ina|ing|en)|seite|strona|strana|sayfa|sida|side|sivu|oldal|halaman|trang|stranica|pg|pn|p)"
    r"(?:[-_]?(?:no|nr|num|number|index|idx|\d(?==)))?"
)
OFFSET_NAME = r"(?:[a-z]*offset|(?:limit)?start(?:[-_]?(?:index|row|at))?|skip|from|first|begin|st)"
_CURSOR_NAME = r"(?:[a-z_]*cursor|after|before|[a-z_]*page_?token|continuation|max_id|until|updated-max|next)"
_POSITION = re.compile(
    rf"(?<![a-z0-9])(?:(?P<name>{PAGE_NAME}|{OFFSET_NAME})\]?[-_/=:,]?(?P<number>\d{{1,6}})(?![a-z0-9])"
    rf"|(?<=[?&]){_CURSOR_NAME}=[^&]+)"
)
_SIZE_NAME = re.compile(r"per[-_]?page|on[-_]?page")
_WORD = re.compile(r"[^\W\d_]+|\d+")
_SESSION = re.compile(r"[?&;](?:s|sid|phpsessid|jsessionid|osCsid)=[\w.-]{20,}", re.I)
_ORIGIN = re.compile(r"^(?:\w+:)?//[^/?]*")
_FILLER = {"index", "default", "html", "htm", "php", "asp", "aspx", "jsp", "shtml"}


def _tail(url: str) -> str:
    return _SESSION.sub("", unquote(_ORIGIN.sub("", url.partition("#")[0]))).lower()


def same_page(url: str, other: str) -> bool:
    return url.partition("#")[0].partition("//")[2].rstrip("/?") == other.partition("#")[0].partition("//")[2].rstrip(
        "/?"
    )


def same_site(url: str, other: str) -> bool:
    first, second = ("." + hostname_of(address).lower().removeprefix("www.") for address in (url, other))
    return first.endswith(second) or second.endswith(first)


def positions(url: str) -> dict[str, int | None]:
    """The page numbers and offsets that an address names, and None for a cursor."""
    return {
        match["name"] or "cursor": int(match["number"]) if match["number"] else None
        for match in _POSITION.finditer(_tail(url))
        if not _SIZE_NAME.search(match["name"] or "")
    }


def advance(url: str, following: str, page_number: int = 1) -> int | None:
    """How far `following` moves a named page number or offset: 1 for the very next, 0 or less for none or back."""
    here, steps = positions(url), []
    for name, number in positions(following).items():
        current = here.get(name)
        if number is None:
            steps.append(1)
        elif re.fullmatch(OFFSET_NAME, name):
            steps.append(min(number - (current or 0), 1))
        else:
            steps.append(number - (page_number if current is None else current))
    return next((step for step in steps if step), 0) if steps else None


def continues(url: str, following: str) -> bool:
    """Whether `following` is `url` but for a position: its path keeps every word, and at most one number changes."""
    before, after = (_WORD.findall(_POSITION.sub(" ", _tail(address))) for address in (url, following))
    path_words = _WORD.findall(_POSITION.sub(" ", _tail(url).partition("?")[0]))
    new_path_words = _WORD.findall(_POSITION.sub(" ", _tail(following).partition("?")[0]))
    lost = [word for word in path_words if word not in after and word not in _FILLER]
    gained = [word for word in new_path_words if word not in before and word not in _FILLER and not word.isdigit()]
    return len(gained) <= 1 and (not lost or (len(lost) == 1 and lost[0].isdigit() and not gained))


def adds_position(url: str, following: str) -> bool:
    """Whether `following` is `url` with a 2 or a parameter added, as a second page's is where the first has none."""
    before, after = ([w for w in _WORD.findall(_tail(address)) if w not in _FILLER] for address in (url, following))
    if after in ([*before, "2"], [*before, "p", "2"]):
        return True
    (_, path, query), (_, new_path, new_query) = split(url), split(following)
    return path == new_path and set(parse_qsl(query)) < set(parse_qsl(new_query))


def parameters(fetch: Fetch) -> dict[str, Any]:
    """The query's and the body's parameters. Those nested in a JSON body have dotted names."""
    found: dict[str, Any] = dict(parse_qsl(split(fetch.url)[2], keep_blank_values=True))
    body = _json_body(fetch)
    return found | (flatten(body) if body is not None else dict(parse_qsl(fetch.body, keep_blank_values=True)))


def flatten(data: dict[str, Any], prefix: str = "", depth: int = 6) -> dict[str, Any]:
    """The plain values of nested objects by dotted path. Lists hold the records, and are left out."""
    found = {}
    for key, value in data.items():
        if isinstance(value, dict):
            found.update(flatten(value, f"{prefix}{key}.", depth - 1) if depth else {})
        elif not isinstance(value, list):
            found[prefix + key] = value
    return found


def with_parameter(fetch: Fetch, name: str, value: str | int) -> Fetch:
    """The same request with one parameter set: where it already is, else in the body if there is one."""
    address, _, query = fetch.url.partition("#")[0].partition("?")
    if not fetch.body or name in dict(parse_qsl(query, keep_blank_values=True)):
        return replace(fetch, url=f"{address}?{_with_pair(query, name, value)}")
    if (body := _json_body(fetch)) is None:
        return replace(fetch, body=_with_pair(fetch.body, name, value))
    *parents, key = name.split(".")
    holder = body
    for parent in parents:
        holder = holder.setdefault(parent, {})
    holder[key] = str(value) if isinstance(holder.get(key), str) else value
    return replace(fetch, body=json.dumps(body))


def _json_body(fetch: Fetch) -> dict[str, Any] | None:
    try:
        return dict(json.loads(fetch.body)) if fetch.body.lstrip().startswith("{") else None
    except ValueError:
        return None


def _with_pair(query: str, name: str, value: str | int) -> str:
    pairs, encoded = query.split("&") if query else [], quote(str(value), safe="")
    for at, pair in enumerate(pairs):
        if unquote(key := pair.partition("=")[0]) == name:
            return "&".join([*pairs[:at], f"{key}={encoded}", *pairs[at + 1 :]])
    return "&".join([*pairs, f"{quote(name)}={encoded}"])


def predict(previous: Fetch, following: Fetch, count: int) -> list[Fetch]:
    """The `count` requests after `following`, if it differs from `previous` by one growing number."""
    if previous.method != "GET" or following.method != "GET":
        return []
    before, after = _DIGITS.split(previous.url), _DIGITS.split(following.url)
    changed = [at for at, (old, new) in enumerate(zip(before, after, strict=False)) if old != new]
    if len(before) != len(after) or len(changed) != 1 or changed[0] % 2 == 0:
        return []
    at = changed[0]
    if len(after[at]) > 7 or len(before[at]) > 7:  # an id or a time stamp
        return []
    last, step = int(after[at]), int(after[at]) - int(before[at])
    if step <= 0 or last % step > 1:
        return []
    head, tail = "".join(after[:at]), "".join(after[at + 1 :])
    width = len(after[at]) if after[at].startswith("0") else 0
    return [replace(following, url=f"{head}{last + step * n:0{width}}{tail}") for n in range(1, count + 1)]


def coming_after(before: str, last: Fetch, count: int) -> list[Fetch]:
    """The pages after the last. A listing's first page often has no number, so then the second's says the step."""
    numbers = list(positions(last.url).values())
    if (fetches := predict(replace(last, url=before), last, count)) or len(numbers) != 1 or not numbers[0]:
        return fetches
    first = re.sub(rf"(.*\D){numbers[0]}(?!\d)", rf"\g<1>{int(numbers[0] == 2)}", last.url, count=1)
    return predict(replace(last, url=first), last, count)
