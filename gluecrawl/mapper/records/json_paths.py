"""Walks JSON, and writes JMESPath for its lists of objects and for its values."""

import json
import re
from collections.abc import Iterator
from typing import Any

import jmespath

from gluecrawl.mapper.tallies import spread

NOT_RECORDS = frozenset({"BreadcrumbList", "WebSite", "SiteNavigationElement", "ImageObject", "SearchAction"})
TYPE_KEYS = ("@type", "__typename")
DEEPEST = 12


def list_paths(value: Any, path: str, depth: int, *, flat: bool = False) -> Iterator[str]:
    """JMESPath for each list of objects under the value. `flat`: the list is ours, with an item for each script."""
    if depth > DEEPEST:
        return
    if isinstance(value, list):
        every = f"{path.removeprefix('@')}[]"
        items = [inner for item in value for inner in (item if flat and isinstance(item, list) else [item])]
        objects = [item for item in items if isinstance(item, dict) and not _is_furniture(item)]
        if objects or (items and isinstance(items[0], list)):
            typed = _by_type(objects, every)
            # A list of its own may hold other types on a later page. A pool of all the page's objects needs the test.
            is_pool = flat or path.endswith('"@graph"') or re.search(r"[\[*]", path.removeprefix("[]"))
            if typed and (is_pool or len(typed) > 1 or not all(map(_has_type, items))):
                yield from typed
            else:
                yield every if objects else f"{path.removeprefix('@')}[*]"
        # Breadcrumbs keep their items under the same key as a list of products does.
        for kind in dict.fromkeys(item["@type"] for item in items if isinstance(item, dict) and _is_furniture(item)):
            every += f" | [?\"@type\" != '{kind}']" * kind.endswith("List")
        for item in spread(objects, 6):
            yield from list_paths(item, every, depth + 1)
    elif isinstance(value, dict):
        objects = [item for item in value.values() if isinstance(item, dict)]
        keyed_by_id = len(objects) > 2 and 2 * sum(bool(re.search(r"\d", key)) for key in value) > len(value)
        if keyed_by_id:
            every = "*" if path in ("", "@") else f"{path}.*"
            yield from _by_type(objects, f"{every} | []") or [f"{every} | []"]
        for name, inner in list(value.items())[: 3 if keyed_by_id else 300]:
            if isinstance(inner, dict | list):
                yield from list_paths(inner, _step(path, name), depth + 1)


def leaves(value: Any, path: str, names: tuple[str, ...]) -> Iterator[tuple[str, tuple[str, ...], Any]]:
    if isinstance(value, dict):
        for name, inner in value.items() if len(names) < 5 else ():
            if name not in ("@context", "@type", "__typename"):
                yield from leaves(inner, _step(path, name), (*names, name))
    elif isinstance(value, list):
        for position, inner in enumerate(value[: 3 if path else 40] if path.count("[") < 2 else ()):
            yield from leaves(inner, f"{path}[]" if path else f"[{position}]", names)
    elif value is not None and value != "":
        yield path, names, value


def objects_at(selector: str, root: Any) -> list[Any]:
    found = jmespath.search(selector, root)
    return [record for record in found if isinstance(record, dict | list)] if isinstance(found, list) else []


def quoted_key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII) else json.dumps(name, ensure_ascii=False)


def _step(path: str, name: str) -> str:
    return quoted_key(name) if path in ("", "@") else f"{path}.{quoted_key(name)}"


def _is_furniture(item: dict[str, Any]) -> bool:
    return isinstance(item.get("@type"), str) and item["@type"] in NOT_RECORDS


def _has_type(item: Any) -> bool:
    return isinstance(item, dict) and not _is_furniture(item) and any(key in item for key in TYPE_KEYS)


def _by_type(objects: list[dict[str, Any]], every: str) -> list[str]:
    """One selector for each type, where objects say what they are."""
    for key in TYPE_KEYS:
        types = dict.fromkeys(item[key] for item in objects if isinstance(item.get(key), str) and item[key].isalnum())
        if types:
            # Kinds of one thing stay together: MusicEvent and Event.
            families = dict.fromkeys(
                re.findall(r"[A-Z]?[a-z\d]*", name)[-2] if key == "@type" else name for name in types
            )
            test = "ends_with(to_string({key}), '{name}')" if key == "@type" else "{key} == '{name}'"
            return [f"{every} | [?{test.format(key=quoted_key(key), name=name)}]" for name in families]
    return []
