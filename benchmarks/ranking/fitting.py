"""Fits the rankers. Each stage learns from what the stage before it makes of sites that it was not fitted to."""

from collections import Counter
from dataclasses import dataclass

import lightgbm
import numpy as np
from scipy.sparse import csr_matrix, hstack
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from benchmarks.corpus import FOLDS
from gluecrawl.mapper.choosing.lists import rivalry
from gluecrawl.mapper.choosing.rankers import FEWEST_POINTS, LEAF_SCALE, MOST_POINTS, Ranker

WHOLE = FOLDS  # in a list of what is fitted without each fold, the place of what is fitted to all
RIGHT = 0.88  # a mapping that scores this much is right
FEWEST_SITES = 4  # a sign must be this widespread to get a weight, so that none is peculiar to one site
SIGN_STRENGTH = 0.1
FAINTEST_SIGN = 4
OPTIONS = {
    "objective": "cross_entropy",
    "boost_from_average": False,
    "feature_fraction": 0.4,
    "extra_trees": True,
    "max_bin": 31,
    "num_threads": 1,
    "deterministic": True,
    "force_col_wise": True,
    "verbose": -1,
}


@dataclass
class Recipe:
    trees: int
    leaves: int
    rate: float
    least: int  # rows in a leaf
    rising: str  # features of which more can only be better
    falling: str
    only_these: bool = False
    prior: float = 0.0
    are_rivals: bool = False  # at most one of a question's candidates is taken
    damping: float = 10.0


FIELD = Recipe(
    420,
    26,
    0.07,
    20,
    "points,for,against,lead,over claim,claimed,over others,label,qualifier,signs,known,fill,fuller,flaws,meant,proven,"
    "spelled,agreed,by whole",
    "rank,taken,rival,mixed,fragment,struck,caption,elsewhere,padded,cut,ragged,shifts",
    prior=3.0,
    are_rivals=True,
    damping=3.0,
)
LIKELIER = "quality,quality of best,heading named,scope met,scope met of best,columns named of best,known,known of best"
GLANCE = Recipe(140, 12, 0.12, 20, f"{LIKELIER},known first,subject in markup", "rank,shunned,aside,hidden")
LISTING = Recipe(
    140,
    10,
    0.08,
    20,
    f"{LIKELIER},known first,glance,glance of best,found,mean chance,mean chance of best,expected,expected of best,"
    "points,answer,answer of best,found of best,examples,examples together,"
    "narrower adds full,narrower adds siblings,wider adds thin",
    "shunned,aside,hidden,copied,thin rows,wider adds full,wider adds siblings,narrower adds thin",
    prior=1.0,
)
MAPPING = Recipe(
    150,
    6,
    0.08,
    30,
    "worth,glance,least chance,joint chance,typical chance,least fill,best fill,pinned,pages,quality of best,"
    "least points,least lead,least label,least signs,least flaws",
    "rival,closest second,thin rows,mixed,fields,sets,found,single,narrowed",
    only_these=True,
)


class Table:
    """The candidates of many questions, as one matrix."""

    def __init__(self, questions):
        self.questions = questions = [question for question in questions if question.marks]
        self.names = sorted({name for question in questions for name in question.names})
        places, sizes = {name: n for n, name in enumerate(self.names)}, [len(q.marks) for q in questions]
        self.spans = [slice(end - size, end) for end, size in zip(np.cumsum(sizes), sizes, strict=True)]
        self.rows = np.zeros((sum(sizes), len(places)), np.float32)
        for question, span in zip(questions, self.spans, strict=True):
            self.rows[span, [places[name] for name in question.names]] = question.table
        self.marks = np.concatenate([question.marks for question in questions])
        self.question = np.repeat(range(len(questions)), sizes)
        self.folds, self.weights = (np.repeat([q.case[key] for q in questions], sizes) for key in ("fold", "weight"))

    def add(self, name, values):
        self.names.append(name)
        self.rows = np.column_stack([self.rows, np.asarray(values, np.float32)])

    def column(self, name):
        return self.rows[:, self.names.index(name)]


def fit_trees(table, recipe):
    """A ranker without each fold and one with all, and each row's chance by the ranker that never saw its site."""
    trends = dict.fromkeys(recipe.rising.split(","), 1) | dict.fromkeys(recipe.falling.split(","), -1)
    names = [name for name in table.names if name in trends or not recipe.only_these]
    rows = table.rows[:, [table.names.index(name) for name in names]]
    options = OPTIONS | {"num_leaves": recipe.leaves, "learning_rate": recipe.rate, "min_data_in_leaf": recipe.least}
    options |= {"lambda_l2": recipe.damping, "monotone_constraints": [trends.get(name, 0) for name in names]}
    prior = recipe.prior * table.column("points").clip(FEWEST_POINTS, MOST_POINTS) if recipe.prior else 0 * table.marks
    data = lightgbm.Dataset(rows, table.marks, weight=table.weights, init_score=prior, params=options).construct()
    rankers, unseen = [], np.zeros(len(rows))
    for fold in range(WHOLE + 1):
        fitted = np.flatnonzero(table.folds != fold)
        objective = {"objective": _one_or_none(table, fitted)} if recipe.are_rivals else {}
        booster = lightgbm.train(options | objective, data.subset(fitted.tolist()), recipe.trees)
        if (held := table.folds == fold).any():
            unseen[held] = expit(booster.predict(rows[held], num_threads=1, raw_score=True) + prior[held])
        used = {}
        trees = [_plain(tree["tree_structure"], used) for tree in booster.dump_model()["tree_info"]]
        rankers.append(Ranker([names[number] for number in used], trees, recipe.prior))
    return rankers, unseen


def _one_or_none(table, fitted):
    """The gradients of a softmax over each question's candidates and "none", whose score is 0.

    Where several candidates are right, it is enough that they have the chance between them.
    """
    _, starts, question = np.unique(table.question[fitted], return_index=True, return_inverse=True)
    marks, weights = table.marks[fitted], table.weights[fitted]
    best = np.maximum.reduceat(marks, starts)[question]
    rightness, is_there = (marks / best.clip(1e-6)) ** 4 + 1e-9, (2 * best - 0.3).clip(0, 1)

    def total(values):
        return np.add.reduceat(values, starts)[question]

    def gradients(scores, _):
        odds = np.exp(scores)
        chances, due = odds / (1 + total(odds)), is_there * odds * rightness / total(odds * rightness)
        return (chances - due) * weights, (chances * (1 - chances)).clip(1e-5) * weights

    return gradients


def _plain(node, used):
    if "leaf_value" in node:
        return round(node["leaf_value"] * LEAF_SCALE)
    place = used.setdefault(node["split_feature"], len(used))
    threshold = float(f"{node['threshold']:.5g}")
    return [place, threshold, _plain(node["left_child"], used), _plain(node["right_child"], used)]


def fit_signs(table):
    """Weights for pairs of a column's word and a field's sign, on top of the evidence. It adds the feature "signs"."""
    pairs = [[(k, s) for k in keys for s in signs] for q in table.questions for keys, signs in q.more["signs"]]
    sites = {}
    for question, span in zip(table.questions, table.spans, strict=True):
        sites.setdefault(question.case["site"], set()).update(*pairs[span])
    counts = Counter(pair for own in sites.values() for pair in own)
    places = {pair: n for n, pair in enumerate(sorted(pair for pair, n in counts.items() if n >= FEWEST_SITES))}
    found = [[places[pair] for pair in own if pair in places] for own in pairs]
    ends, flat = np.cumsum([0, *map(len, found)]), np.fromiter((n for own in found for n in own), np.int32)
    signs = csr_matrix((np.ones(len(flat)), flat, ends), (len(pairs), len(places)))
    rows = hstack([signs, 3 * table.column("points")[:, None]], "csr")
    tables, unseen = [], np.zeros(len(pairs))
    model = LogisticRegression(C=SIGN_STRENGTH, tol=1e-3)
    for fold in range(WHOLE + 1):
        fitted = (table.folds != fold) & (table.column("known") == 0)
        model.fit(rows[fitted], table.marks[fitted] > 0.5, table.weights[fitted])
        weights = np.round(model.coef_[0][: len(places)] * LEAF_SCALE)
        weights[abs(weights) < FAINTEST_SIGN] = 0
        unseen[table.folds == fold] = signs[table.folds == fold] @ weights / LEAF_SCALE
        tables.append({})
        for (key, sign), weight in zip(places, weights, strict=True):
            if weight:
                tables[-1].setdefault(key, {})[sign] = int(weight)
    table.add("signs", unseen)
    return tables


def choose_lists(questions):
    """The list rankers, and for each question the place of the list that is chosen and how it stands to the others."""
    table = Table([question for question in questions if not question.more["single"]])
    rankers, worths = fit_trees(table, LISTING)
    chosen = {}
    for question, span in zip(table.questions, table.spans, strict=True):
        own, examples = worths[span], table.column("examples")[span]
        best, *others = sorted(np.flatnonzero(examples).tolist() or range(len(own)), key=lambda n: -own[n])
        rivals = ((own[n], question.more["unlike"][best][n]) for n in others)
        chosen[id(question)] = best, rivalry(own[best], rivals)
    return rankers, [chosen.get(id(question), (0, {})) for question in questions]
