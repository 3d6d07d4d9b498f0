"""Measure what the LLM chooser is shown and, if GLUECRAWL_MODEL is set, how that model does.

usage: llm_chooser.py CORPUS [--scorer FILE] [--first N] [--verbose]

CORPUS holds listings.jsonl, and maybe details.jsonl; docs/models.md describes them. The scorer is the corpus's own
score.py, which says when a cell counts as right.
"""

import argparse
import gzip
import json
import os
import runpy
import time
from operator import add
from pathlib import Path
from statistics import fmean, median
from unittest.mock import patch

from msgspec import structs

from gluecrawl import MappingError, Page, map_pages
from gluecrawl.columns import Wanted, WantedColumn
from gluecrawl.mapper.choosing.choice import Pick
from gluecrawl.mapper.goal.goals import read_goal
from gluecrawl.mapper.mapper import Mapper
from gluecrawl.mapper.model.checks import decoy_for
from gluecrawl.mapper.model.client import Usage, configured_model, import_litellm
from gluecrawl.mapper.model.prompts import SYSTEM, fields_question, shortlist
from gluecrawl.mapper.verifying.verify import draft_column, draft_config

RIGHT = 0.9  # a field is the right one if its cells reach this F1 against the labels
DETAIL_SAMPLES = 3
ABSENT_COLUMNS = ("wheelbase", "calories", "boiling_point", "wingspan")


def read_cases(corpus, name, first):
    file = corpus / f"{name}.jsonl"
    for line in file.read_text(encoding="utf-8").splitlines()[:first] if file.exists() else ():
        case = json.loads(line)
        pages = [Page(p["url"], gzip.decompress((corpus / p["file"]).read_bytes()).decode()) for p in case["pages"]]
        yield case, pages


def field_f1(scorer, choice, ask, field, case, pages):
    """How well the column would come out if this field were picked, on the pages that the mapper saw."""
    column = draft_column(ask, Pick(field, 1.0), choice.records, "listing")
    config = structs.replace(draft_config(choice), columns=[column])
    if not choice.records.single:
        want = [{ask.name: row[ask.name]} for row in case["pages"][0]["rows"] if row[ask.name]]
        return scorer["cell_f1"](config.rows(pages[0], raw=True), want)
    got = [(config.rows(page, raw=True) or [{}])[0].get(ask.name) for page in pages]
    wants = [page["values"][ask.name] for page in case["pages"][:DETAIL_SAMPLES]]
    right = [any(scorer["same"](g, v) for v in [*w, " ".join(w)]) for g, w in zip(got, wants, strict=True) if w]
    return fmean(right) if right else 1.0


def measure_prompts(scorer, cases, single, verbose):
    count_tokens = import_litellm().token_counter
    sizes, schemas, columns, proposed, shown = [], [], 0, 0, 0
    for case, pages in cases:
        pages = pages[: DETAIL_SAMPLES if single else 1]
        wanted = Wanted(goal=case.get("goal"), columns=tuple(map(WantedColumn, case["columns"])))
        mapper = Mapper(read_goal(wanted), Usage())
        choice = mapper.single(pages) if single else mapper.listing(pages)
        columns += len(case["columns"])
        if choice is None:
            continue
        fields = shortlist(choice, choice.asks)
        question = fields_question(wanted.goal or "", [*choice.asks, *decoy_for(choice.asks)], fields)
        sizes.append(count_tokens(model="gpt-4", text=f"{SYSTEM}\n{question.prompt}"))
        schemas.append(count_tokens(model="gpt-4", text=json.dumps(question.schema, separators=(",", ":"))))
        for ask in choice.asks:
            ordered = [*fields, *(field for field in choice.records.fields if field not in fields)]
            right = next((f for f in ordered if field_f1(scorer, choice, ask, f, case, pages) >= RIGHT), None)
            proposed += right is not None
            shown += right in fields
            if verbose and right not in fields:
                print(f"  {case['id']} {ask.name}: {'not shown' if right else 'not proposed'}")
    if sizes:
        print(
            f"{'details' if single else 'listings'}: {columns} columns, right field proposed for {proposed}, "
            f"shown for {shown} ({shown / columns:.1%}); prompt tokens: median {median(sizes):.0f}, most {max(sizes)}; "
            f"with the schema: median {median(map(add, sizes, schemas)):.0f}"
        )


def mapped(scorer, case, pages, absent, usage):
    """The case's score, whether a column that the page lacks was filled, and whether the model was set aside."""
    try:
        config = map_pages(pages[:1], case["goal"], [*case["columns"], absent], usage=usage)
    except MappingError:
        return 0.0, False, False
    guessed = absent not in config.missing
    config.columns.pop()
    scores = [
        scorer["cell_f1"](config.rows(page, raw=True), truth["rows"])
        for page, truth in zip(pages, case["pages"], strict=True)
    ]
    return fmean(scores), guessed, any("built-in chooser" in note for note in config.notes)


def measure_model(scorer, cases):
    usage, results = Usage(), []
    for number, (case, pages) in enumerate(cases):
        absent = ABSENT_COLUMNS[number % len(ABSENT_COLUMNS)]
        with patch.dict(os.environ, GLUECRAWL_MODEL=""):
            built_in = mapped(scorer, case, pages, absent, usage)
        started = time.perf_counter()
        score, guessed, set_aside = mapped(scorer, case, pages, absent, usage)
        results.append((built_in[0], score, guessed, set_aside, time.perf_counter() - started))
        print("  {:32} built-in {:.3f} model {:.3f} guessed {} set aside {} {:.0f} s".format(case["id"], *results[-1]))
    built_in, scores, guessed, set_aside, seconds = zip(*results, strict=True)
    print(
        f"{configured_model()}: {len(results)} listings, score {fmean(scores):.3f} "
        f"(built-in {fmean(built_in):.3f}), absent column filled {sum(guessed)}, model set aside {sum(set_aside)}, "
        f"median {median(seconds):.0f} s, {usage}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--scorer", type=Path, help="default: score.py beside CORPUS")
    parser.add_argument("--first", type=int, metavar="N", help="use the first N cases alone")
    parser.add_argument("--verbose", action="store_true", help="list the columns whose field is not shown")
    args = parser.parse_args()
    scorer = runpy.run_path(str(args.scorer or args.corpus.parent / "score.py"))
    if configured_model():
        measure_model(scorer, read_cases(args.corpus, "listings", args.first))
        return
    for name in ("listings", "details"):
        measure_prompts(scorer, read_cases(args.corpus, name, args.first), name == "details", args.verbose)


if __name__ == "__main__":
    main()
