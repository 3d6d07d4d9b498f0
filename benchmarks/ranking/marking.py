"""Marks fields, lists and mappings against the labels, by the rules of the corpus's own scorer."""

import importlib.util
from collections import Counter, defaultdict
from functools import lru_cache
from statistics import fmean
from urllib.parse import unquote

from gluecrawl.mapper.language.words import squeezed
from gluecrawl.mapper.tallies import spread


class Marker:
    def __init__(self, corpus):
        spec = importlib.util.spec_from_file_location("score", corpus.parent / "score.py")
        self.scorer = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(self.scorer)
        self.scorer.tokens = lru_cache(maxsize=50_000)(self.scorer.tokens)
        self.same, self.f1 = self.scorer.same, self.scorer.f1

    def key(self, text):
        text = " ".join(text) if isinstance(text, list) else text
        return unquote(text) if text.startswith("http") else " ".join(self.scorer.tokens(text)) or text

    def partners(self, rows, labelled):
        """For each row (a list of texts), the labelled row that shares the most values with it, or None."""
        holders = defaultdict(set)
        for number, row in enumerate(labelled):
            for name, label in row.items():
                for spelling in spellings(label):
                    holders[self.key(spelling)].add((number, name))
        votes = Counter()
        for own, row in enumerate(rows):
            places = (holders.get(self.key(value), ()) for value in set(map(_text, row)) if value)
            votes.update((own, n) for n, _ in {place for found in places if len(found) < 60 for place in found})
        pairs, taken, stretch = {}, set(), len(labelled) / (len(rows) or 1)
        for own, number in sorted(votes, key=lambda pair: (-votes[pair], abs(pair[0] * stretch - pair[1]), pair)):
            if own not in pairs and number not in taken:
                pairs[own] = labelled[number]
                taken.add(number)
        return [pairs.get(own) for own in range(len(rows))]

    def column(self, values, labels):
        """F1 as the scorer has it, and again without forgiving a caption, its colon or a unit."""
        counts = sum(map(bool, values)), sum(map(bool, labels))
        right = [(value, label) for value, label in zip(values, labels, strict=True) if self.same(value, label)]
        clean = [(value, label) for value, label in right if _text(value)[0] not in ":|,;"]
        exact = sum(self.key(value) in map(self.key, spellings(label)) for value, label in clean)
        return (self.f1(len(right), *counts), self.f1(exact, *counts)) if any(counts) else (0.0, 0.0)

    def cells(self, got, labelled):
        """F1 over filled cells."""
        if len(got) * len(labelled) <= 150:
            return self.scorer.cell_f1(got, labelled)
        partners = self.partners([row.values() for row in got[:500]], labelled)
        used = set(map(id, partners))
        left = (row for row in labelled if id(row) not in used)
        pairs = [(row, partner or next(left, {})) for row, partner in zip(got, partners, strict=False)]
        right = sum(self.same(row.get(name), label) for row, partner in pairs for name, label in partner.items())
        return self.f1(right, *(sum(bool(cell) for row in rows for cell in row.values()) for rows in (got, labelled)))


def spellings(label):
    return label if isinstance(label, list) else [label] if label else []


def _text(value):
    return " ".join(value) if isinstance(value, list) else value


def holds_rows(glance, labelled):
    """About the best F1 that a list allows, judged by its text alone."""
    texts, sample = glance.texts, spread(labelled, 20)
    found, wanted, taken = 0, 0, set()
    for row in sample:
        cells = [squeezed(unquote(spellings(cell)[0])) for cell in row.values() if cell]
        cells = [cell[-30:] if cell.startswith("http") else cell[:30] for cell in cells]
        hits = ((sum(cell in text for cell in cells), -n) for n, text in enumerate(texts) if n not in taken)
        most, place = max(hits, default=(0, 0))
        wanted += len(cells)
        if 3 * most > len(cells):
            found += most
            taken.add(-place)
    share = len(taken) / len(sample) * len(labelled) / glance.records.count
    recall, precision = found / (wanted or 1) / max(1.0, share), min(1.0, share)
    return 2 * recall * precision / (recall + precision) if found else 0.0


def record_score(marker, rows, labelled, columns):
    """The mean F1 of the columns, over pages that are each one record."""
    scores = []
    for name, own in columns.items():
        pairs = [(row.get(name), values[own]) for row, values in zip(rows, labelled, strict=True) if own in values]
        right = sum(marker.same(got, [*want, " ".join(want)]) for got, want in pairs if want)
        scores.append(marker.f1(right, sum(bool(got) for got, _ in pairs), sum(bool(want) for _, want in pairs)))
    return fmean(scores or [0])
