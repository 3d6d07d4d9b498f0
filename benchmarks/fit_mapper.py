"""Fit the mapper's rankers, and score them by five-fold cross-validation by site.

usage: python -m benchmarks.fit_mapper [--write] [--corpus DIR] [--cache DIR] [--jobs N]

The sites that corpus.py sets aside are never read. CORPUS/../score.py gives the rules for comparing values.
"""

import argparse
import gc
import random
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path
from statistics import fmean

import msgspec

from benchmarks.corpus import DEFAULT, FOLDS, cases, fold_of, is_set_aside, pages_of, site_of
from benchmarks.labelling import labelled_cases
from benchmarks.ranking import fitting
from benchmarks.ranking.busy_pages import busy_cases
from benchmarks.ranking.lessons import Question, first_lessons, sample_count, second_lessons
from benchmarks.ranking.marking import Marker
from benchmarks.ranking.plain_pages import plain_cases
from benchmarks.ranking.proposals import Shelf
from benchmarks.ranking.tasks import is_single
from gluecrawl import Page
from gluecrawl.columns import Wanted
from gluecrawl.mapper.choosing import rankers as shipped
from gluecrawl.mapper.choosing.rankers import Ranker, Rankers
from gluecrawl.mapper.goal.goals import read_goal

PLAIN_PAGES, BUSY_PAGES = 440, 240
VARIANTS = 2  # of each of our own labels, with other columns and names
WEIGHTS = {"listings": 1.0, "records": 1.0, "details": 3.0, "labelled": 0.5, "plain": 0.6}
# Each figure's set of cases and way of asking.
FIGURES = {
    "listings": ("listings", "named"),
    "goals": ("listings", "goals"),
    "examples": ("listings", "examples"),
    "absent": ("listings", "absent"),
    "records": ("records", "named"),
    "details": ("details", "named"),
    "labelled": ("labelled", "named"),
    "plain": ("plain", "named"),
    "busy": ("busy", "named"),
}
WRONG = 0.8


def load_groups(corpus):
    """The cases, grouped by the pages that they are mapped on."""
    sets = {name: cases(name, corpus) for name in ("listings", "records", "details")}
    sets = {name: [case for case in own if not is_set_aside(case)] for name, own in sets.items()}
    sets["labelled"] = [case for case in labelled_cases(corpus, VARIANTS) if not is_set_aside(case)]
    lacked = sorted({name for case in sets["listings"] for name in case.get("absent") or ()})
    groups = {}
    for name, own in (sets | {"plain": plain_cases(PLAIN_PAGES) + busy_cases(BUSY_PAGES)}).items():
        for case in own:
            case |= {
                "set": case["set"] if name == "plain" else name,
                "weight": WEIGHTS[name],
                "site": site_of(case),
                "fold": fold_of(case),
            }
            case["unlikely"] = random.Random(case["id"]).sample(lacked, 2) if name != "plain" else []
            case["is_narrowed"] = read_goal(Wanted(goal=case.get("goal"))).is_narrowed
            key = tuple(page.get("file") or page["url"] for page in case["pages"][: sample_count(case)])
            groups.setdefault((key, is_single(case)), []).append(case)
    return list(groups.values())


def study(corpus, folder, stage, group):
    """One group's lessons. `stage` is None, or a file of the rankers that were fitted without each fold."""
    gc.collect(1)
    marker, shelf, lessons = _marker(corpus), None, []
    for case in group:
        is_generated = "html" in case["pages"][0]
        pages = [Page(page["url"], page["html"]) for page in case["pages"]] if is_generated else pages_of(case, corpus)
        shelf = shelf or Shelf(pages[: sample_count(case)], folder)
        pages[: len(shelf.pages)] = shelf.pages
        if stage is None:
            lessons += first_lessons(case, pages, shelf, marker)
        else:
            lessons += second_lessons(case, pages, shelf, marker, _rankers(stage)[case["fold"]])
    shelf.save()
    return lessons


_marker = cache(Marker)


@cache
def _rankers(path):
    return msgspec.json.decode(path.read_bytes(), type=list[Rankers])


def gather(groups, corpus, folder, jobs, stage=None):
    questions = {}
    with ProcessPoolExecutor(jobs, initializer=_spare_the_collector) as pool:
        for lessons in pool.map(partial(study, corpus, folder, stage), groups, chunksize=4):
            for kind, question in lessons:
                questions.setdefault(kind, []).append(question)
    return questions


def _spare_the_collector():
    gc.freeze()
    gc.set_threshold(200_000, 10, 5)


def fit_first(questions):
    """The rankers of fields and of lists at a glance: without each fold, and then with all."""
    fields, blank = fitting.Table(questions["field"]), Ranker([], [])
    signs = fitting.fit_signs(fields)
    field, _ = fitting.fit_trees(fields, fitting.FIELD)
    glance, _ = fitting.fit_trees(fitting.Table(questions["glance"]), fitting.GLANCE)
    return [Rankers(*own, blank, blank) for own in zip(signs, field, glance, strict=True)]


def fit_second(questions, rankers):
    """Completes the rankers. Returns each task's question, its chosen list's place, and the mapping's chance."""
    listing, chosen = fitting.choose_lists(questions)
    answered = [(question, *choice) for question, choice in zip(questions, chosen, strict=True) if question.marks]
    mappings = [
        Question(
            question.case,
            question.way,
            [dict(zip(question.names, question.table[best], strict=True)) | standing],
            [float(question.more["found marks"][best] >= fitting.RIGHT)],
        )
        for question, best, standing in answered
    ]
    mapping, chances = fitting.fit_trees(fitting.Table(mappings), fitting.MAPPING)
    for own, *fitted in zip(rankers, listing, mapping, strict=True):
        own.listing, own.mapping = fitted
    results = [(question, best, chance) for (question, best, _), chance in zip(answered, chances, strict=True)]
    return results + [(question, None, 0.0) for question in questions if not question.marks]


def report(results):
    for name, (cases_from, way) in FIGURES.items():
        own = [result for result in results if result[0].case["set"].startswith(cases_from) and result[0].way == way]
        if way == "absent":
            scores, sure = [1.0 if best is None else q.more["left empty"][best] for q, best, _ in own], []
        else:
            scores = [0.0 if best is None else q.marks[best] for q, best, _ in own]
            likely = [(q, best) for q, best, chance in own if best is not None and chance >= q.more["sure from"][best]]
            sure = [q.marks[best] for q, best in likely if not q.more["doubted"][best]]
        wrong = f", {len(sure)} sure, of which {sum(score < WRONG for score in sure)} under {WRONG}" * bool(sure)
        print(f"{name:9} {fmean(scores or [0]):.3f} on {len(own)} cases{wrong}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--write", action="store_true", help="replace the package's rankers.json")
    parser.add_argument("--corpus", type=Path, default=DEFAULT)
    parser.add_argument("--cache", type=Path, help="keep proposals here; empty it when what is proposed changes")
    parser.add_argument("--jobs", type=int, default=2)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = args.cache or Path(temporary)
        folder.mkdir(parents=True, exist_ok=True)
        lessons = partial(gather, load_groups(args.corpus), args.corpus, folder, args.jobs)
        rankers = fit_first(lessons())
        (stage := folder / "rankers.json").write_bytes(msgspec.json.encode(rankers))
        report(fit_second(lessons(stage)["choice"], rankers))
    if args.write:
        Path(shipped.__file__).with_suffix(".json").write_bytes(msgspec.json.encode(rankers[FOLDS]) + b"\n")


if __name__ == "__main__":
    main()
