"""Proposes records from JSON: an answer that is JSON, JSON-LD, and state embedded in scripts."""

import json
import re
from collections.abc import Iterator
from typing import Any

import jmespath

from gluecrawl.extract.cells import Reader
from gluecrawl.extract.embedded import Data
from gluecrawl.extract.selectors import compile_selector
from gluecrawl.mapper.candidates import RecordSet, Sample
from gluecrawl.mapper.language.meanings import meanings_of
from gluecrawl.mapper.tallies import spread
from gluecrawl.pages.page import Page

JSON_LD = Data('script[type="application/ld+json"]')
ASSIGNMENT = re.compile(r"[\w$.]{3,60}(?:\[['\"]\w+['\"]\])?\s?=\s?(?=[{\[]\s*[\"'{\[\w])")
COMPUTED = re.compile(r"[\w$.]{3,60}(?:\[['\"]\w+['\"]\])?\s?=\s?(?=JSON\.parse\(\s*['\"`]|\(function\([\w$,]*\)\{)")
# Each counts where the page has its script, with its `after` in it.
FRAMEWORKS = (
    Data("script", "__next_f", "flight"),
    Data("script#__NUXT_DATA__, script[data-nuxt-data]", None, "devalue"),
    Data("script", "streamController", "turbo-stream"),  # React Router and Remix
    Data("script", "kit.start(app, element,", "script"),  # SvelteKit
    Data("script[data-sveltekit-fetched]", None, "response"),
    Data("astro-island::attr(props)", None, "astro"),
)
NOT_RECORDS = frozenset({"BreadcrumbList", "WebSite", "SiteNavigationElement", "ImageObject", "SearchAction"})
TYPE_KEYS = ("@type", "__typename")
DEEPEST = 12


def sources(page: Page) -> Iterator[Data]:
    if page.json is not None:
        yield Data()
        return
    found = [data for data in FRAMEWORKS if _holds(page, data)]
    if "__sveltekit" in page.html and "const data =" in page.html:  # as older versions write it
        found.append(Data("script", "const data =", "script"))
    for script in page.document.select("script:not([src], #__NUXT_DATA__, [data-nuxt-data], [data-sveltekit-fetched])"):
        kind, name, text = script.attr("type") or "", script.attr("id") or "", script.text
        if kind == "application/ld+json":
            found.append(JSON_LD)
        elif kind == "application/json" and len(text) > 60:
            has_plain_id = re.fullmatch(r"[A-Za-z_-]+", name)
            found.append(Data(f'script[id="{name}"]' if has_plain_id else 'script[type="application/json"]'))
        elif len(text) > 100 and text.count("{") > 1:
            starts = [
                match
                for match in ASSIGNMENT.finditer(text[:3000])
                if text.count(":", match.end(), match.end() + 400) > 3
            ]
            found += [Data("script", match[0].rstrip()) for match in starts[:3]]
            found += [Data("script", start.rstrip(), "script") for start in COMPUTED.findall(text[:3000])[:2]]
    for attribute in ("data-page", "data-props", "data-react-props"):
        if page.document.select_one(f'[{attribute}^="{{"]') is not None:
            found.append(Data(f"[{attribute}]::attr({attribute})"))
    yield from list(dict.fromkeys(found))[:12]


def _holds(page: Page, data: Data) -> bool:
    return data.after in page.html if data.after else bool(compile_selector(data.script or "").find(page.document))


def propose_json(readers: list[Reader], sample_size: int) -> list[RecordSet]:
    """With no fields yet. The quality is relative to the page's other JSON."""
    sets = []
    for data in sources(readers[0].page):
        root = readers[0].load(data)
        for selector in dict.fromkeys(
            list_paths(root, "@" if data.script is None else "", 0, flat=data.script is not None)
        ):
            found = [objects_at(selector, reader.load(data)) for reader in readers]
            if found[0] and (len(found[0]) > 1 or data.script is None):
                samples = [Sample(r, spread(own, sample_size)) for r, own in zip(readers, found, strict=True)]
                sets.append(RecordSet(selector, samples, len(found[0]), _weight(found[0]), data, rows=found[0]))
    best = max((records.quality for records in sets), default=0) or 1
    for records in sets:
        records.quality = (records.quality / best) ** 0.4 * records.count / (records.count + 2.5)
        if records.data and records.data.script and not _has_title(records.samples[0].records[0]):
            records.quality *= 0.3
    return sorted(sets, key=lambda records: -records.quality)


def _has_title(record: Any) -> bool:
    return any(
        names and isinstance(value, str) and meanings_of(names[-1]).keys() & {"title", "description", "price"}
        for _, names, value in leaves(record, "", ())
    )


def _weight(records: list[Any]) -> float:
    """The amount of varied text that says something, in the records."""
    sample = spread(records, 8)
    values = {
        (path, str(value)) for record in sample for path, names, value in leaves(record, "", ()) if "[]" not in path
    }
    paths = {path for path, _ in values}
    known = sum(bool(meanings_of(path)) for path in paths)
    return sum(min(len(value), 80) for _, value in values) / len(sample) * len(records) * min(1.0, (known + 1) / 5)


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
