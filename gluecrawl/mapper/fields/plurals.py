"""Tells whether a selector's several matches in a record are the items of one list, as tags are."""

import re
from itertools import islice
from typing import Any

from turbohtml import Element

from gluecrawl.mapper.markup import children, look
from gluecrawl.mapper.tallies import commonest, spread

FOLDER = re.compile(r"(?:(?:\w+:)?//[^/]+)?/?([^?]*\?\w*|[^/]*/(?=.)|)")


def are_lists(matches: list[list[Any]]) -> bool:
    several = [row for row in matches if len(row) > 1]
    if not several or not all(isinstance(match, Element) for row in several for match in row):
        return False
    # What is the same in every record, such as "View profile", is a menu.
    second, share = commonest([row[1].text.strip() if len(row) > 1 else None for row in matches if row])
    is_menu = len(matches) > 2 and share > 0.8 and bool(second)
    return not is_menu and all(len(set(map(_setting, row[:30]))) == 1 for row in spread(several, 6))


def _setting(item: Element) -> tuple[Any, ...]:
    holder = item.parent
    if (
        isinstance(holder, Element)
        and len(children(holder)) == 1
        and holder.text.strip(" \t\r\n,;|") == item.text.strip()
    ):
        holder = holder.parent
    # A caption between two items starts another list: "Director: A | Stars: B, C".
    captions = sum(node.text.rstrip().endswith(":") for node in islice(item.previous_siblings, 60))
    return look(item), FOLDER.findall(item.attr("href") or "")[0], holder, captions
