"""The fitted model: how likely each block is to be content. benchmarks/fit_main_text.py writes model.json."""

from functools import cache
from importlib.resources import files
from math import exp

from msgspec import Struct, json

from gluecrawl.pages.content.blocks import Box
from gluecrawl.pages.content.evidence import gather
from gluecrawl.pages.content.guess import Guesser
from gluecrawl.pages.content.trees import Forest, Tree

LEAF_SCALE = 50  # leaves hold whole numbers: log-odds times this


class Weights(Struct):
    words: dict[str, float]
    shape: list[float]
    width: int  # how many numbers a block's evidence has
    trees: list[Tree]


class BlockScorer:
    def __init__(self, weights: Weights) -> None:
        self._guesser = Guesser(weights.words, weights.shape)
        self._forest = Forest(weights.trees, weights.width)

    def chances(self, boxes: list[Box], article_signs: int) -> dict[Box, float]:
        """A block that is left out has no chance."""
        score = self._forest.score
        return {
            block: 1 / (1 + exp(-score(evidence) / LEAF_SCALE))
            for block, evidence in gather(boxes, self._guesser.chances(boxes), article_signs)
        }


@cache
def fitted_model() -> BlockScorer:
    return BlockScorer(json.decode((files("gluecrawl.pages.content") / "model.json").read_bytes(), type=Weights))
