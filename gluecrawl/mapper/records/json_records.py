"""Proposes records from JSON: an answer that is JSON, JSON-LD, and state embedded in scripts."""

import re
from collections.abc import Iterator
from typing import Any

from gluecrawl.extract.cells import Reader
from gluecrawl.extract.embedded import Data
from gluecrawl.extract.selectors import compile_selector
from gluecrawl.mapper.candidates import RecordSet, Sample
from gluecrawl.mapper.language.meanings import meanings_of
from gluecrawl.mapper.records.json_paths import leaves, list_paths, objects_at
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
