"""Fit the main-text model, and score it on sites that it was not fitted to.

usage: fit_main_text.py CORPUS [--write]
Needs: pip install lightgbm scikit-learn

CORPUS holds articles.jsonl and mixed.jsonl. Each line is {"pages": [{"url", "file", "body"}]}: `file` is the gzipped
HTML, relative to CORPUS, and `body` is its main text. docs/accuracy.md names the public sets.
"""

import argparse
import gzip
import json
import random
import re
from collections import Counter, defaultdict
from pathlib import Path
from statistics import fmean
from urllib.parse import urlsplit

import lightgbm
import msgspec
import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from gluecrawl import Page
from gluecrawl.pages.content import model
from gluecrawl.pages.content.blocks import read_boxes
from gluecrawl.pages.content.evidence import article_signs, gather
from gluecrawl.pages.content.guess import Guesser, name_weight, shape
from gluecrawl.pages.content.main import CONTROLS, main_content
from gluecrawl.pages.content.names import name_words
from gluecrawl.pages.render import to_text
from gluecrawl.pages.visible import visible_body

SETS = {"articles": 4, "mixed": 1, "manuals": 1}  # and how much a page of each counts
# Debian's postgresql-doc-15 and python3.11-doc, each with what is not content. They add terse and link-heavy pages.
MANUALS = {
    "postgresql-doc-15": ".navheader, .navfooter",
    "python3.11": ".mobile-nav, .related, .sphinxsidebar, .footer",
}
PAGES_OF_A_MANUAL = 15
FOLDS = 5
FEWEST_SITES = 8  # a word must be this widespread to get a weight, so that none is peculiar to one site
TREE_COUNT = 130
TREE_OPTIONS = {
    "objective": "cross_entropy",
    "boost_from_average": False,
    "num_leaves": 16,
    "learning_rate": 0.13,
    "extra_trees": True,
    "feature_fraction": 0.4,
    "min_data_in_leaf": 100,
    "min_sum_hessian_in_leaf": 30,
    "lambda_l2": 100,
    "max_bin": 31,
    "num_threads": 1,
    "verbose": -1,
}
words = re.compile(r"\w+").findall


def fours(tokens):
    return list(zip(tokens, tokens[1:], tokens[2:], tokens[3:], strict=False))


class Case:
    def __init__(self, set_name, url, html, truth):
        self.set_name, self.truth = set_name, truth
        self.site = ".".join(urlsplit(url).hostname.split(".")[-2:])
        self.document = Page(url, html).document
        self.boxes = read_boxes(visible_body(self.document).remove(CONTROLS))
        blocks = [box for box in self.boxes if box.text]
        tokens = [words(block.text.lower()) for block in blocks]
        self.labels = dict(zip(blocks, self.shares_in_truth(tokens), strict=True))
        # Every page counts alike, as in the score.
        size = max(150, len(words(truth)))
        self.weights = {block: (len(own) + 1) / size for block, own in zip(blocks, tokens, strict=True)}
        self.terms = list(self.linear_terms())

    def shares_in_truth(self, tokens):
        truth = words(self.truth.lower())
        known, lines = set(fours(truth)), {tuple(words(line)) for line in self.truth.lower().splitlines()}
        flat = [word for own in tokens for word in own]
        covered = np.zeros(len(flat))
        for start, four in enumerate(fours(flat)):
            if four in known:
                covered[start : start + 4] = 1
        spans = np.split(covered, np.cumsum([len(own) for own in tokens], dtype=int))
        shares = [
            1.0 if len(own) > 1 and tuple(own) in lines else span.mean() if own else 0.0
            for own, span in zip(tokens, spans, strict=False)
        ]
        unclaimed = Counter(truth)  # text that the page repeats is content only as often as the truth has it
        for index in sorted(range(len(shares)), key=lambda index: -shares[index]):
            if shares[index] > 0.5:
                own = Counter(tokens[index])
                shares[index] = min(shares[index], (own & unclaimed).total() / own.total())
                unclaimed -= own
        return shares

    def linear_terms(self):
        inherited = {}
        for box in self.boxes:
            terms = inherited[box] = Counter(inherited.get(box.parent))
            for word in name_words(box.name):
                terms[word] += name_weight(box, self.boxes[0].size)
            if box.text:
                yield {**terms, **{f"#{index}": float(value) for index, value in enumerate(shape(box))}}

    def evidence(self, guesser):
        for box in self.boxes:
            box.good, box.mood, box.families = 0.0, 0.0, 0
        return gather(self.boxes, guesser.chances(self.boxes), article_signs(self.document))

    def score(self, fitted):
        """F1 over word 4-grams for articles, and over words for the rest."""
        texts = to_text(main_content(self.document, False, illustrated=False, model=fitted)), self.truth
        articles = self.set_name == "articles"
        got, want = (Counter(fours(words(text)) if articles else words(text.lower())) for text in texts)
        return 2 * (got & want).total() / (got.total() + want.total()) if got or want else 1.0


def folds(cases):
    """Pairs of cases to fit and cases held out. No site is on both sides."""
    sites = sorted({case.site for case in cases})
    random.Random(0).shuffle(sites)
    for held in (set(sites[fold::FOLDS]) for fold in range(FOLDS)):
        yield [case for case in cases if case.site not in held], [case for case in cases if case.site in held]


def fit_guess(cases):
    sites = defaultdict(set)
    for case in cases:
        for term in set().union(*case.terms):
            sites[term].add(case.site)
    vectors = DictVectorizer().fit([{term: 1 for term in sites if len(sites[term]) >= FEWEST_SITES}])
    fitted = LogisticRegression(C=2, fit_intercept=False, solver="newton-cg").fit(
        vectors.transform(terms for case in cases for terms in case.terms),
        [label > 0.5 for case in cases for label in case.labels.values()],
        [weight for case in cases for weight in case.weights.values()],
    )
    weights = dict(zip(vectors.feature_names_, fitted.coef_[0].round(2).tolist(), strict=True))
    shape_weights = [weights.pop(term) for term in sorted(weights) if term.startswith("#")]
    return weights, shape_weights


def fit(cases):
    cases = [case for case in cases if case.boxes and case.truth.strip()]
    rows = []
    for seen, held in folds(cases):  # the trees must learn from guesses as poor as those on an unseen site
        guesser = Guesser(*fit_guess(seen))
        for case in held:
            rows += [
                (evidence, case.labels[block], 100 * SETS[case.set_name] * case.weights[block])
                for block, evidence in case.evidence(guesser)
            ]
    evidence, labels, weights = (np.array(column, float) for column in zip(*rows, strict=True))
    booster = lightgbm.train(TREE_OPTIONS, lightgbm.Dataset(evidence, labels, weight=weights), TREE_COUNT)
    trees = [plain_tree(tree["tree_structure"]) for tree in booster.dump_model()["tree_info"]]
    return model.Weights(*fit_guess(cases), evidence.shape[1], trees)


def plain_tree(node):
    if "leaf_value" in node:
        return round(node["leaf_value"] * model.LEAF_SCALE)
    sides = plain_tree(node["left_child"]), plain_tree(node["right_child"])
    return [node["split_feature"], float(f"{node['threshold']:.3g}"), *sides]


def load(corpus):
    for name, boilerplate in MANUALS.items():
        for path in random.Random(0).sample(
            sorted(Path(f"/usr/share/doc/{name}/html").rglob("*.html")), PAGES_OF_A_MANUAL
        ):
            url, html = "http://" + name.partition(".")[0], path.read_text("utf-8")
            yield Case("manuals", url, html, to_text(visible_body(Page(url, html).document).remove(boilerplate)))
    for set_name in ("articles", "mixed"):
        for line in (corpus / f"{set_name}.jsonl").read_bytes().splitlines():
            page = json.loads(line)["pages"][0]
            html = gzip.decompress((corpus / page["file"]).read_bytes()).decode()
            yield Case(set_name, page["url"], html, page["body"])


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--write", action="store_true", help="fit to every page and replace the package's model.json")
    args = parser.parse_args()
    cases = list(load(args.corpus))
    if args.write:
        Path(model.__file__).with_suffix(".json").write_bytes(msgspec.json.encode(fit(cases)) + b"\n")
        return
    scores = defaultdict(list)
    for seen, held in folds(cases):
        fitted = model.BlockScorer(fit(seen))
        for case in held:
            scores[case.set_name].append(case.score(fitted))
    for set_name in SETS:
        print(f"{set_name}: {fmean(scores[set_name]):.3f} over {len(scores[set_name])} held-out pages")


if __name__ == "__main__":
    main()
