"""Proposes records and fields from JSON: an answer that is JSON, JSON-LD, and state embedded in scripts."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import jmespath

from gluecrawl.extraction.cells import Locator, Reader
from gluecrawl.extraction.embedded import Data
from gluecrawl.mapping.candidates import Field, Kind, RecordSet, Sample, spread
from gluecrawl.mapping.vocabulary import meanings_of
from gluecrawl.mapping.words import squeezed
from gluecrawl.pages.page import Page

JSON_LD = Data('script[type="application/ld+json"]')
ASSIGNMENT = re.compile(r"[\w$.]{3,60}(?:\[['\"]\w+['\"]\])?\s?=\s?(?=[{\[]\s*[\"'{\[\w])")
NOT_RECORDS = frozenset({"BreadcrumbList", "WebSite", "SiteNavigationElement", "ImageObject", "SearchAction"})
IMAGE_FILE = re.compile(r"\.(?:jpe?g|png|webp|gif|avif|svg)\b", re.IGNORECASE)
TYPE_KEYS = ("@type", "__typename")
DEEPEST = 12
MOST_FIELDS = 250


def sources(page: Page) -> Iterator[Data]:
    if page.json is not None:
        yield Data()
        return
    found = []
    for script in page.document.select("script:not([src])"):
        kind, name, text = script.attr("type") or "", script.attr("id") or "", script.text
        if kind == "application/ld+json":
            found.append(JSON_LD)
        elif kind == "application/json" and len(text) > 60:
            found.append(
                Data(
                    f'script[id="{name}"]' if re.fullmatch(r"[A-Za-z_-]+", name) else 'script[type="application/json"]'
                )
            )
        elif len(text) > 100 and text.count("{") > 1:
            starts = [
                match
                for match in ASSIGNMENT.finditer(text[:3000])
                if text.count(":", match.end(), match.end() + 400) > 3
            ]
            found += [Data("script", match[0].rstrip()) for match in starts[:3]]
    for attribute in ("data-page", "data-props", "data-react-props"):
        if page.document.select_one(f'[{attribute}^="{{"]') is not None:
            found.append(Data(f"[{attribute}]::attr({attribute})"))
    yield from list(dict.fromkeys(found))[:12]


def propose_json(readers: list[Reader], sample_size: int) -> list[RecordSet]:
    """With no fields yet. The quality is relative to the page's other JSON."""
    sets = []
    for data in sources(readers[0].page):
        root = readers[0].load(data)
        for selector in dict.fromkeys(
            _lists(root, "@" if data.script is None else "", 0, flat=data.script is not None)
        ):
            found = [_records(selector, reader.load(data)) for reader in readers]
            if found[0] and (len(found[0]) > 1 or data.script is None):
                samples = [Sample(r, spread(own, sample_size)) for r, own in zip(readers, found, strict=True)]
                sets.append(RecordSet(selector, samples, len(found[0]), _weight(found[0]), data))
    best = max((records.quality for records in sets), default=0) or 1
    for records in sets:
        records.quality = (records.quality / best) ** 0.4 * records.count / (records.count + 2.5)
        if records.data and records.data.script and not _has_title(records.samples[0].records[0]):
            records.quality *= 0.3
    return sorted(sets, key=lambda records: -records.quality)


def _has_title(record: Any) -> bool:
    return any(
        names and isinstance(value, str) and meanings_of(names[-1]).keys() & {"title", "description", "price"}
        for _, names, value in _leaves(record, "", ())
    )


def _records(selector: str, root: Any) -> list[Any]:
    found = jmespath.search(selector, root)
    return [record for record in found if isinstance(record, dict | list)] if isinstance(found, list) else []


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII) else json.dumps(name, ensure_ascii=False)


def _step(path: str, name: str) -> str:
    return _key(name) if path in ("", "@") else f"{path}.{_key(name)}"


def _lists(value: Any, path: str, depth: int, *, flat: bool = False) -> Iterator[str]:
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
            yield from _lists(item, every, depth + 1)
    elif isinstance(value, dict):
        objects = [item for item in value.values() if isinstance(item, dict)]
        keyed_by_id = len(objects) > 2 and 2 * sum(bool(re.search(r"\d", key)) for key in value) > len(value)
        if keyed_by_id:
            every = "*" if path in ("", "@") else f"{path}.*"
            yield from _by_type(objects, f"{every} | []") or [f"{every} | []"]
        for name, inner in list(value.items())[: 3 if keyed_by_id else 300]:
            if isinstance(inner, dict | list):
                yield from _lists(inner, _step(path, name), depth + 1)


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
            return [f"{every} | [?{test.format(key=_key(key), name=name)}]" for name in families]
    return []


def _leaves(value: Any, path: str, names: tuple[str, ...]) -> Iterator[tuple[str, tuple[str, ...], Any]]:
    if isinstance(value, dict):
        for name, inner in value.items() if len(names) < 5 else ():
            if name not in ("@context", "@type", "__typename"):
                yield from _leaves(inner, _step(path, name), (*names, name))
    elif isinstance(value, list):
        for position, inner in enumerate(value[: 3 if path else 40] if path.count("[") < 2 else ()):
            yield from _leaves(inner, f"{path}[]" if path else f"[{position}]", names)
    elif value is not None and value != "":
        yield path, names, value


def _weight(records: list[Any]) -> float:
    """The amount of varied text that says something, in the records."""
    sample = spread(records, 8)
    values = {
        (path, str(value)) for record in sample for path, names, value in _leaves(record, "", ()) if "[]" not in path
    }
    paths = {path for path, _ in values}
    known = sum(bool(meanings_of(path)) for path in paths)
    return sum(min(len(value), 80) for _, value in values) / len(sample) * len(records) * min(1.0, (known + 1) / 5)


def json_fields(records: RecordSet, data: Data | None = None, root: str = "") -> list[Field]:
    """With `data`, the records are whole pages and the fields are in their embedded JSON, under `root`."""
    objects = [
        record if data is None else jmespath.search(root, sample.reader.load(data))
        for sample in records.samples
        for record in spread(sample.records, 12)
    ]
    paths: dict[str, tuple[str, ...]] = {path: names for item in objects for path, names, _ in _leaves(item, "", ())}
    fields: list[Field] = []
    for path, names in sorted(paths.items(), key=lambda item: len(item[1]))[:MOST_FIELDS]:
        locator = Locator(selector=f"{root} | {path}" if root else path, data=data)
        texts = records.read(locator, every=True)
        filled = [text for found in texts if found for text in found[:1]]
        if not filled:
            continue
        labels = {" ".join(names[-2:]): 1.0} | ({names[-1]: 1.0 if len(names) == 1 else 0.6} if names else {})
        kind = _kind(filled, " ".join(names))
        locator.link = kind != "text"
        traits = {
            "several": sum(len(found) > 1 for found in texts if found) / len(filled),
            "nested": min(1.0, (len(names) - 1) / 3),
            "data": 1.0,
        }
        fields.append(
            Field(
                locator,
                records.read(locator),
                kind,
                labels,
                traits | {"place": len(fields)},
                cost=0.8,
                plural=locator if "[]" in path else None,
            )
        )
    return [field for field in fields if field.filled]


def _kind(values: list[str], name: str) -> Kind:
    meanings = meanings_of(name)
    pictured = all(IMAGE_FILE.search(value) and " " not in value for value in values)
    if not all(re.match(r"https?://|/\S*$", value) for value in values) and not (pictured and "/" in values[0]):
        return "text"
    return "image" if pictured or "image" in meanings else "link"


def page_json_fields(records: RecordSet) -> list[Field]:
    """The fields in the JSON of pages that are each one record."""
    reader = records.samples[0].reader
    if reader.page.json is not None:
        return json_fields(records)
    fields = []
    for data in sources(reader.page):
        for root in _main_objects(reader.load(data), data)[:3]:
            found = json_fields(records, data, root)
            # An application's state holds much else, so it counts only where it has the page's own title.
            title = squeezed(reader.page.title or "")
            if data == JSON_LD or any(
                len(text := squeezed(field.values[0] or "")) > 5 and text in title and "title" in field.meanings
                for field in found
            ):
                fields += found
    return fields


def _main_objects(scripts: list[Any], data: Data) -> list[str]:
    if data == JSON_LD:
        lists = [
            s for s in dict.fromkeys(_lists(scripts, "", 0, flat=True)) if re.match(r'\[\](?:\."@graph"\[\])? \|', s)
        ]
        sizes = {
            f"{s} | [0]": len(str(_records(s, scripts)[:1]))
            for s in lists
            if not re.search("'(?:Page|Organization|List)'", s) or len(lists) == 1
        }
        return sorted(sizes, key=lambda root: -sizes[root])[:1]
    # In an application's state, the record is the object whose own keys mean the most.
    known: dict[str, int] = defaultdict(int)
    for path, names, _ in _leaves(scripts[0] if scripts else None, "[0]", ()):
        if names and "[]" not in path and meanings_of(names[-1]):
            known[path.removesuffix(f".{_key(names[-1])}")] += 1
    return [root for root in sorted(known, key=lambda root: -known[root]) if known[root] > 2][:1]
