"""Proposes the fields of JSON records, and those in the JSON of a page that is one record."""

import re
from collections import defaultdict
from typing import Any

import jmespath

from gluecrawl.extract.cells import Locator
from gluecrawl.extract.embedded import Data
from gluecrawl.mapper.candidates import Field, Kind, RecordSet
from gluecrawl.mapper.language.meanings import meanings_of
from gluecrawl.mapper.language.words import squeezed
from gluecrawl.mapper.records.json_paths import leaves, list_paths, objects_at, quoted_key
from gluecrawl.mapper.records.json_records import JSON_LD, sources
from gluecrawl.mapper.tallies import spread

IMAGE_FILE = re.compile(r"\.(?:jpe?g|png|webp|gif|avif|svg)\b", re.IGNORECASE)
MOST_FIELDS = 250


def json_fields(records: RecordSet, data: Data | None = None, root: str = "") -> list[Field]:
    """With `data`, the records are whole pages and the fields are in their embedded JSON, under `root`."""
    objects = [
        record if data is None else jmespath.search(root, sample.reader.load(data))
        for sample in records.samples
        for record in spread(sample.records, 12)
    ]
    paths: dict[str, tuple[str, ...]] = {path: names for item in objects for path, names, _ in leaves(item, "", ())}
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
            "place": len(fields),
        }
        plural = locator if "[]" in path else None
        fields.append(Field(locator, records.read(locator), kind, labels, traits, cost=0.8, plural=plural))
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
            s
            for s in dict.fromkeys(list_paths(scripts, "", 0, flat=True))
            if re.match(r'\[\](?:\."@graph"\[\])? \|', s)
        ]
        sizes = {
            f"{s} | [0]": len(str(objects_at(s, scripts)[:1]))
            for s in lists
            if not re.search("'(?:Page|Organization|List)'", s) or len(lists) == 1
        }
        return sorted(sizes, key=lambda root: -sizes[root])[:1]
    # In an application's state, the record is the object whose own keys mean the most.
    known: dict[str, int] = defaultdict(int)
    for path, names, _ in leaves(scripts[0] if scripts else None, "[0]", ()):
        if names and "[]" not in path and meanings_of(names[-1]):
            known[path.removesuffix(f".{quoted_key(names[-1])}")] += 1
    return [root for root in sorted(known, key=lambda root: -known[root]) if known[root] > 2][:1]
