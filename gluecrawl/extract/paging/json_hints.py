"""What a JSON answer says about its own pages, told by the names of its keys."""

import json
import re
from typing import Any

from gluecrawl.extract.paging.addresses import flatten

# Each is matched against the end of a path, in lower case and without "_" or "-".
NEXT_URL = r"next(?:page)?(?:url|uri|link|href|path)?(?:\.(?:href|url))?"
CURSOR = (
    r"(?:next|end)(?:page)?(?:cursor|token|key|id|marker)|cursor(?:\.next)?|after|continuation(?:token)?|next|scrollid"
)
NEXT_NUMBER = r"next(?:page)?(?:number|no|offset|start)?"
HAS_MORE = r"has(?:next|more)(?:page|pages|results|items)?|more(?:available|results)?"
IS_LAST = r"(?:is)?last(?:page)?"
TOTAL_PAGES = r"(?:total|nb|num|numberof|max)pages?|pages?(?:count|total)|pages|lastpage"
TOTAL_ROWS = (
    r"total(?:count|results?|items|hits|records|elements|entries|rows|products|size)?|nbhits|numfound|(?:results?|"
    r"items?|records?)?count|total\.value"
)


def find_keys(data: Any, name: str, kind: type) -> dict[str, Any]:
    """The values of this type under keys so named, by JMESPath, the shallowest first."""
    found = {}
    flat = flatten(_quoted(data)) if isinstance(data, dict) else {}
    for path in sorted(flat, key=lambda path: path.count(".")):
        value = flat[path]
        if kind is int and isinstance(value, str) and value.isdecimal() and len(value) < 10:
            value = int(value)
        if (
            type(value) is kind
            and value != ""
            and re.search(rf"(?:^|\.)(?:{name})$", re.sub(r'[-_"@]', "", path.lower()))
        ):
            found[path] = value
    return found


def _quoted(data: dict[str, Any], depth: int = 6) -> dict[str, Any]:
    """The same objects with each key written as JMESPath needs it."""
    return {
        key if re.fullmatch(r"[A-Za-z_]\w*", key, re.A) else json.dumps(key): (
            _quoted(value, depth - 1) if isinstance(value, dict) and depth else value
        )
        for key, value in data.items()
    }


def next_urls(data: Any) -> dict[str, str]:
    return {path: url for path, url in find_keys(data, NEXT_URL, str).items() if re.match(r"https?://|/|\S*\?", url)}


def says_more_follows(data: Any) -> bool:
    if flags := find_keys(data, HAS_MORE, bool):
        return bool(next(iter(flags.values())))
    return bool(next_urls(data))
