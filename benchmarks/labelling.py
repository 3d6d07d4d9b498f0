"""Labels corpus pages through the mapper's own views, and gives the labels back as cases to fit to.

usage: python -m benchmarks.labelling map PAGE...     a PAGE is such as unlabelled/0001
       python -m benchmarks.labelling skeleton        reads {"page", "rows"} lines, each perhaps with "words" or "find"
       python -m benchmarks.labelling add FILE        reads such lines with "things", "fields", "absent" and "skip"

"things" are ways to say what the rows are. Each of "fields" has "names", and "at" as in an answer to a skeleton.
The labels in labels/ are model-labelled, and hold selectors but nothing of the pages.
"""

import json
import random
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import msgspec

from benchmarks.corpus import DEFAULT, Case, cases, pages_of
from gluecrawl import GluecrawlError
from gluecrawl.columns import Wanted
from gluecrawl.extract.config import WHOLE_PAGE, Config
from gluecrawl.mapper.answers.draft import Draft
from gluecrawl.mapper.answers.forms import Answer, ColumnAnswer
from gluecrawl.mapper.live.sampling import SavedPages
from gluecrawl.mapper.outline import Outline
from gluecrawl.mapper.views.page_map import PageMap

LABELS = Path(__file__).parent / "labels"
SETS = ("unlabelled", "mixed", "pagination")
GOALS = (
    "Get the {things} with {columns}.",
    "{columns} of the {things}",
    "Scrape the {things}: {columns}.",
    "List all {things} - {columns}",
)
Label = dict[str, Any]


def labelled_cases(corpus: Path = DEFAULT, variants: int = 2) -> Iterator[Case]:
    """In the shape of the corpus's own, with "set" either listings or records. Each variant asks for other columns."""
    for file in sorted(LABELS.glob("*.jsonl")):
        for number, label in enumerate(map(json.loads, file.read_text(encoding="utf8").splitlines())):
            source = _sources(corpus)[label["page"]]
            config = msgspec.convert(label["config"], Config)
            rows = config.rows(pages_of(source, corpus)[0], raw=True)
            for variant in range(variants if rows else 0):
                case = _case(label, config, rows, source, random.Random(f"{label['page']} {number} {variant}"))
                yield case | {"id": f"{label['page']}/{number}/{variant}"}


def _case(label: Label, config: Config, rows: list[dict[str, Any]], source: Case, chance: random.Random) -> Case:
    first, *others = range(len(config.columns))
    places = sorted([first] * (chance.random() < 0.85) + chance.sample(others, min(len(others), chance.randint(2, 4))))
    names = {chance.choice(label["names"][place]): config.columns[place].name for place in places or [first]}
    cells = [{name: row[key] for name, key in names.items()} for row in rows]
    case = {"source": source["source"], "kind": source.get("kind"), "columns": list(names), "absent": label["absent"]}
    page = {key: source["pages"][0][key] for key in ("file", "url")}
    if config.row_selector == WHOLE_PAGE:
        values = {name: [cell] if cell else [] for name, cell in cells[0].items()}
        return case | {"set": "records", "pages": [page | {"values": values}]}
    *most, last = (name.replace("_", " ") for name in names)
    columns = f"{', '.join(most)} and {last}" if most else last
    goal = chance.choice(GOALS).format(things=chance.choice(label["things"]), columns=columns)
    return case | {"set": "listings", "goal": goal, "pages": [page | {"rows": [r for r in cells if any(r.values())]}]}


@cache
def _sources(corpus: Path = DEFAULT) -> dict[str, Case]:
    return {f"{name}/{case['id']}": case for name in SETS for case in cases(name, corpus)}


@cache
def _map(page: str) -> PageMap:
    return PageMap([Outline(pages_of(_sources()[page])[0])])


def _draft(asked: Label) -> Draft:
    page_map = _map(asked["page"])
    return Draft(page_map, SavedPages([]), Wanted(), asked.get("words", []), Answer(rows=asked["rows"]))


def _skeleton(asked: Label) -> str:
    if not asked.get("rows"):
        return _map(asked["page"]).find(asked["find"])
    skeleton = _draft(asked).skeleton
    return skeleton.find(asked["find"]) if asked.get("find") else skeleton.text()


def _add(asked: Label, file: Path) -> str:
    """A later label for the same rows replaces the earlier, and one with no fields removes it."""
    names = [field.pop("names") for field in asked["fields"]]
    columns = [ColumnAnswer(name=own[0], **field) for own, field in zip(names, asked["fields"], strict=True)]
    labels = list(map(json.loads, file.read_text(encoding="utf8").splitlines())) if file.exists() else []
    labels = [label for label in labels if (label["page"], label["things"][0]) != (asked["page"], asked["things"][0])]
    said = "removed"
    if columns:
        tried = _draft(asked).tried(Answer(rows=asked["rows"], skip=asked.get("skip"), columns=columns))
        if tried.faults:
            return "\n".join(["NOT SAVED", *tried.faults])
        config = msgspec.to_builtins(tried.config)
        kept = {key: config[key] for key in ("row_selector", "section", "data", "columns") if config[key] is not None}
        labels.append({key: asked[key] for key in ("page", "things", "absent")} | {"names": names, "config": kept})
        said = tried.check
    file.write_text("".join(json.dumps(label, ensure_ascii=False) + "\n" for label in labels), encoding="utf8")
    return said


def main(command: str, *arguments: str) -> None:
    lines = (
        [{"page": page} for page in arguments] if command == "map" else map(json.loads, filter(str.strip, sys.stdin))
    )
    for asked in lines:
        print(f"\n## {asked['page']}", *asked.get("rows", ()))
        try:
            if command == "map":
                print(_map(asked["page"]).text())
            else:
                print(_add(asked, LABELS / arguments[0]) if command == "add" else _skeleton(asked))
        except GluecrawlError as error:
            print("NOT DONE:", error)


if __name__ == "__main__":
    main(*sys.argv[1:])
