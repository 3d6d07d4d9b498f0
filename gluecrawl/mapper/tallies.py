"""Small sums over samples, and over weighted labels."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

Labels = dict[str, float]  # words that the page puts on a value -> how firmly, from 0 to 1


def spread(items: list[Any], limit: int) -> list[Any]:
    """At most `limit` items, from all over the list."""
    if len(items) <= limit:
        return items
    return [items[round(step * (len(items) - 1) / (limit - 1))] for step in range(limit)]


def mean(numbers: Iterable[float]) -> float:
    """0 for no numbers. Several times as fast as statistics.fmean on the short runs that the mapper has."""
    every = list(numbers)
    return sum(every) / len(every) if every else 0.0


def commonest(items: list[Any]) -> tuple[Any, float]:
    """The most frequent item and its share."""
    if items.count(items[0]) == len(items):
        return items[0], 1.0
    item, count = Counter(items).most_common(1)[0]
    return item, count / len(items)


def weighted(labels: Labels, factor: float) -> Labels:
    return {label: weight * factor for label, weight in labels.items()}


def strongest(*several: Labels) -> Labels:
    merged: Labels = {}
    for labels in several:
        for label, weight in labels.items():
            if weight > merged.get(label, 0.0):
                merged[label] = weight
    return merged
