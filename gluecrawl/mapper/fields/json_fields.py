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
from gluecrawl.mapper.records.json_records import JSON_LD, leaves, quoted_key, sources
from gluecrawl.mapper.tallies import spread

IMAGE_FILE = re.compile(r"\.(?:jpe?g|png|webp|gif|avif|svg)\b", re.IGNORECASE)
MOST_FIELDS = 250
EVERY_THING = '[].[@, "@graph"][][]'
SUBJECTS = frozenset({"Product", "Recipe", "Article", "Posting", "Event", "Book", "Movie"})
FRAMES = frozenset({"Page", "Organization", "Person", "Object"})  # the subject only where there is no other
NEVER_THE_SUBJECT = frozenset({"List", "Site", "Element", "Action"})
SCHEMA_TERM = r"^(?:https?://schema\.org/)?(.+)"


def json_fields(records: RecordSet, data: Data | None = None, root: str = "") -> list[Field]:
    """With `data`, the records are whole pages and the fields are in their embedded JSON, under `root`."""
    objects = [
        record if data is None else jmespath.search(root, sample.reader.load(data))
        for sample in records.samples
        for record in spread(sample.records, 12)
    ]
    if data == JSON_LD:  # it may give one author or offer on this page, and a list of them on the next
        keys = [names for item in objects for _, names, _ in leaves(item, "", ())]
        paths = {"[]" + "".join(f".{quoted_key(name)}[]" for name in names): names for names in keys}
    else:
        paths = {path: names for item in objects for path, names, _ in leaves(item, "", ())}
    fields: list[Field] = []
    for path, names in sorted(paths.items(), key=lambda item: len(item[1]))[:MOST_FIELDS]:
        locator = Locator(selector=f"{root} | {path}" if root else path, data=data)
        texts = records.read(locator, every=True)
        filled = [text for found in texts if found for text in found[:1]]
        if not filled:
            continue
        labels = {" ".join(names[-2:]): 1.0} | ({names[-1]: 1.0 if len(names) == 1 else 0.6} if names else {})
        kind = _kind(filled, " ".join(names))
        if "schema.org/" in filled[0]:
            kind, locator.pattern = "text", SCHEMA_TERM
        locator.link = kind != "text"
        traits = {
            "several": sum(len(found) > 1 for found in texts if found) / len(filled),
            "nested": min(1.0, (len(names) - 1) / 3),
            "place": len(fields),
        }
        traits |= {"in json-ld" if data == JSON_LD else "in state": 1.0} if data else {}
        is_list = "[]" in path and (data != JSON_LD or traits["several"] or names[0] in ("author", "genre"))
        cost = 0.8 if data in (None, JSON_LD) else 2.0  # an application's state changes with each release
        fields.append(
            Field(locator, records.read(locator), kind, labels, traits, cost=cost, plural=locator if is_list else None)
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
    fields, title = [], squeezed(reader.page.title or "")
    for data in sources(reader.page):
        if data == JSON_LD:
            fields += [
                field for root in _described_things(reader.load(data)) for field in json_fields(records, data, root)
            ]
            continue
        # An application's state holds much else, so it counts only where it has the page's own title.
        found = [field for root in _main_object(reader.load(data)) for field in json_fields(records, data, root)]
        titles = [squeezed(field.values[0] or "") for field in found if "title" in field.meanings]
        fields += found if any(len(text) > 5 and text in title for text in titles) else []
    return fields


def _described_things(scripts: list[Any]) -> list[str]:
    """JMESPath for the page's subject in its JSON-LD, each giving a list of one, wherever a later page has it."""
    things = []
    for thing in jmespath.search(EVERY_THING, scripts) or ():
        kinds = thing.get("@type") if isinstance(thing, dict) else None
        kind = str(kinds[0] if isinstance(kinds, list) and kinds else kinds or "")
        # Kinds of one thing stay together: NewsArticle and Article.
        family = re.search(r"[A-Z]?[a-z]+$", kind)
        if family and family[0] not in NEVER_THE_SUBJECT and "'" not in kind:
            is_frame = family[0] in FRAMES and "mainEntity" not in thing
            things.append((0 if is_frame else -len(str(thing)), family[0], kind))
    roots: dict[str, str] = {}
    for _, name, kind in sorted(things):
        if not roots or (name in SUBJECTS and len(roots) < 2):
            is_first_of_family = next(other for _, same, other in things if same == name) == kind
            wanted = f'{name}"' if is_first_of_family else f'"{kind}"'
            roots.setdefault(name, f"""{EVERY_THING} | [?contains(to_string(["@type"]), '{wanted}')] | [:1]""")
    return list(roots.values())


def _main_object(scripts: list[Any]) -> list[str]:
    """In an application's state, the record is the object whose own keys mean the most."""
    known: dict[str, int] = defaultdict(int)
    for path, names, _ in leaves(scripts[0] if scripts else None, "[0]", ()):
        if names and "[]" not in path and meanings_of(names[-1]):
            known[path.removesuffix(f".{quoted_key(names[-1])}")] += 1
    return [root for root in sorted(known, key=lambda root: -known[root]) if known[root] > 2][:1]
