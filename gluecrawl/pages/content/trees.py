"""Boosted decision trees, summed without walking them.

Every leaf of every tree is one bit of a large integer. Each value rules out the leaves that it cannot reach, which
leaves one bit a tree. That is a few operations in C for each value, however many trees there are.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from functools import reduce
from itertools import accumulate
from operator import and_, getitem, or_
from typing import Any

Tree = Any  # a leaf's score (an int), or [position of the value, threshold, tree if at most that, tree if above]


class Forest:
    def __init__(self, trees: list[Tree], width: int) -> None:
        self._leaves: list[int] = []
        self._sides: list[dict[float, list[int]]] = [defaultdict(lambda: [0, 0]) for _ in range(width)]
        everything = sum(map(self._add, trees))
        self._thresholds = [sorted(sides) for sides in self._sides]
        self._reachable = [_reachable(sides, everything) for sides in self._sides]
        lowest = min(self._leaves)
        self._offset = lowest * len(trees)
        # For each binary digit, the leaves whose score has it.
        size = (max(self._leaves) - lowest).bit_length()
        binary = "".join(f"{score - lowest:0{size}b}" for score in reversed(self._leaves))
        self._digits = [(digit, int(binary[size - 1 - digit :: size], 2)) for digit in range(size)]

    def score(self, values: Iterable[float]) -> int:
        reached: int = reduce(and_, map(getitem, self._reachable, map(bisect_left, self._thresholds, values)))
        score = self._offset
        for digit, leaves in self._digits:
            score += (reached & leaves).bit_count() << digit
        return score

    def _add(self, tree: Tree) -> int:
        """Returns the bits of the tree's leaves."""
        if isinstance(tree, int):
            self._leaves.append(tree)
            return 1 << len(self._leaves) - 1
        position, threshold, at_most, above = tree
        low, high = self._add(at_most), self._add(above)
        sides = self._sides[position][threshold]
        sides[0] |= low
        sides[1] |= high
        return low | high


def _reachable(sides: dict[float, list[int]], everything: int) -> list[int]:
    """For each gap between thresholds, the leaves that a value in it does not rule out."""
    ordered = [sides[threshold] for threshold in sorted(sides)]
    passed = accumulate((low for low, _ in ordered), or_, initial=0)
    ahead = reversed(list(accumulate((high for _, high in reversed(ordered)), or_, initial=0)))
    return [everything & ~(low | high) for low, high in zip(passed, ahead, strict=True)]
