"""Goes over one page and its cases, and gives the rows that the rankers are fitted to."""

from dataclasses import dataclass, field
from statistics import fmean

import numpy as np

from benchmarks.ranking.marking import holds_rows, record_score
from benchmarks.ranking.tasks import is_single, tasks_of
from gluecrawl.extract.cells import Reader
from gluecrawl.extract.config import column_texts, page_record
from gluecrawl.mapper.choosing.choice import Pick
from gluecrawl.mapper.choosing.columns import shortlist
from gluecrawl.mapper.choosing.evidence import SURE
from gluecrawl.mapper.choosing.list_features import column_features, glance_features, unlikeness
from gluecrawl.mapper.verifying.doubts import sure_from
from gluecrawl.mapper.verifying.verify import draft_column, draft_config

DETAIL_SAMPLES = 3
# By the set, and whether its cases are single records: the ways of asking that add little to the second lessons.
SPARED = {
    ("listings", False): ("varied",),
    ("labelled", False): ("varied", "goals", "absent"),
    ("records", True): ("varied", "absent"),
    ("labelled", True): ("varied", "absent", "named", "examples"),
}
PADDED = 0.15  # what a value with its caption is worth where the bare value is on offer too


@dataclass
class Question:
    """Candidates for one answer: the fields for a column, or the lists for a task."""

    case: dict
    way: str
    features: list[dict]
    marks: list[float]
    more: dict = field(default_factory=dict)

    def __post_init__(self):
        self.case = {key: self.case.get(key) for key in ("id", "set", "site", "fold", "kind", "weight")}
        self.names = sorted({name for row in self.features for name in row})
        self.table = np.array([[row.get(name, 0.0) for name in self.names] for row in self.features], np.float32)
        del self.features


def sample_count(case):
    return DETAIL_SAMPLES if is_single(case) and len(case["pages"]) > DETAIL_SAMPLES else 1


def first_lessons(case, pages, shelf, marker):
    """Which list is it at a glance, and in the right list, which field is each column?"""
    tasks, marks = list(tasks_of(case)), {}
    for task in tasks:
        # "absent" asks for all that "named" does.
        if task.way in ("goals", "open") or (task.way == "named" and any(t.way == "absent" for t in tasks)):
            continue
        mapper = shelf.mapper(goal := task.read(), rankers=object())
        proposals = mapper.proposals(shelf.pages)
        if is_single(case):
            records = proposals.single
        else:
            glances = proposals.lists
            if proposals not in marks:
                marks[proposals] = [holds_rows(glance, case["pages"][0]["rows"]) for glance in glances]
            if (best := max(marks[proposals], default=0)) < 0.4:
                continue
            if goal.text or not case.get("is_narrowed"):
                shares = [(mark / best) ** 4 for mark in marks[proposals]]
                yield "glance", Question(case, task.way, glance_features(glances, goal), shares)
            records = next(g.records for g, mark in zip(glances, marks[proposals], strict=True) if mark > 0.97 * best)
        asks, _, options = shortlist(records, goal, mapper.context(records, shelf.pages))
        if records not in marks:
            marks[records] = _labelled_rows(case, records, marker)
        for ask in asks:
            own, name = [option for option in options if option.ask is ask], task.columns[ask.name]
            known = [(n, row.get(name)) for n, row in enumerate(marks[records]) if row and (not name or name in row)]
            if not name and task.way == "varied" and own and own[0].features["points"] > SURE:
                continue  # the page may have it after all
            if is_spelled_one_way(case, ask):
                continue
            if own and known:
                values = [_values(option, records, pages) for option in own]
                scores = [marker.column([v[n] for n, _ in known], [label for _, label in known]) for v in values]
                cleanest = max(exact for _, exact in scores)
                right = [score**2 * (PADDED if exact < min(score, cleanest) - 0.2 else 1) for score, exact in scores]
                more = {"signs": [(option.keys, option.signs) for option in own], "name": ask.name, "absent": not name}
                more["shown"] = [option.field.samples[:1] for option in own], [label for _, label in known if label][:1]
                yield "field", Question(case, task.way, [option.features for option in own], right, more)


def is_spelled_one_way(case, ask):
    """Our own labels give one spelling of a record's date or picture, though its metadata has others."""
    is_variable = ask.concept and (ask.concept.role == "image" or "date" in ask.concept.proves)
    return case["set"] == "labelled" and is_single(case) and is_variable


def _labelled_rows(case, records, marker):
    if records.single:
        return [{name: v and [*v, " ".join(v)] for name, v in page["values"].items()} for page in case["pages"]]
    rows = list(zip(*(field.values for field in records.fields), strict=True))
    return marker.partners(rows, case["pages"][0]["rows"])


def _values(option, records, pages):
    """What the column would read: in the sample records, and on the further pages of a single record."""
    column = draft_column(option.ask, Pick(option.field, 1.0), records, "listing")
    values = records.read(column) if column.join else option.field.values
    later = pages[len(values) :] if records.single else []
    return values + [column_texts(column, Reader(page), [page_record(page)], True)[0] for page in later]


def second_lessons(case, pages, shelf, marker, rankers):
    """With fields chosen by rankers that never saw the site: how right is the mapping in each list?"""
    for task in tasks_of(case):
        if task.way in SPARED.get((case["set"], is_single(case)), ()):
            continue
        mapper = shelf.mapper(task.read(), rankers)
        choices = list(filter(None, [mapper.single(shelf.pages)])) if is_single(case) else mapper.listings(shelf.pages)
        scores = [_scores(choice, task, case, pages, marker) for choice in choices]
        lacked = [name for name, own in task.columns.items() if own is None]
        more = {
            "single": is_single(case),
            "sure from": [sure_from(choice.records) for choice in choices],
            "found marks": [found for _, found in scores],
            "unlike": [[unlikeness(one, other) for other in choices] for one in choices],
            "doubted": [len(c.picks) < len(c.asks) or any(p.doubt for p in c.picks.values()) for c in choices],
            "left empty": [fmean([name not in choice.picks for name in lacked] or [1]) for choice in choices],
            "shown": [
                (c.records.selector, c.records.count, {n: (p.field.samples[:1], p.chance) for n, p in c.picks.items()})
                for c in choices
            ],
        }
        features = [choice.features or column_features(choice) for choice in choices]
        yield "choice", Question(case, task.way, features, [score for score, _ in scores], more)


def _scores(choice, task, case, pages, marker):
    """The mapping's score, and that of the columns that it found: a missing one is a doubt in any case."""
    config, columns = draft_config(choice), {name: own for name, own in task.columns.items() if own}
    found = {name: own for name, own in task.columns.items() if name in choice.picks}
    if choice.records.single:
        first = sample_count(case) if sample_count(case) > 1 else 0
        rows = [(config.rows(page, raw=True) or [{}])[0] for page in pages[first:]]
        labelled = [page["values"] | {None: []} for page in case["pages"][first:]]
        return record_score(marker, rows, labelled, columns), record_score(marker, rows, labelled, found)
    scores = []
    for page, truth in zip(pages, case["pages"], strict=True):
        rows = config.rows(page, raw=True)
        if task.way in ("goals", "open"):
            rows = marker.scorer.rename_to_best(rows[:500], truth["rows"][:12]) + rows[500:] if truth["rows"] else rows
            found = {name: name for name in columns if any(row.get(name) for row in rows)}
        if task.way == "open":  # any further column may be wanted
            rows = [{name: row.get(name) for name in columns} for row in rows]
        whole = marker.cells(rows, _renamed(truth["rows"], columns))
        scores.append((whole, whole if found == columns else marker.cells(rows, _renamed(truth["rows"], found))))
    return tuple(map(fmean, zip(*scores, strict=True)))


def _renamed(rows, columns):
    return [{name: row.get(own) for name, own in columns.items()} for row in rows]
