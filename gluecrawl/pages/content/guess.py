"""A first, linear guess at each block, from its shape and the names of the boxes around it."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from math import exp, log
from operator import mul

from gluecrawl.pages.content.blocks import Box
from gluecrawl.pages.content.names import FAMILY_BITS, NameFamily, name_words

SENTENCE_ENDS = frozenset('.!?。！？”"')
_CONTENT_FAMILIES = int(NameFamily.BODY | NameFamily.MAIN)


def name_weight(box: Box, page_size: int) -> float:
    """The name of a wrapper around the whole page ("has-sidebar") says nothing about any one part."""
    return 1 - (box.size / page_size) ** 2


def shape(block: Box) -> tuple[float, ...]:
    size, parent = len(block.text), block.parent
    return (
        log(size),
        block.own_linked / size,
        block.text[-1] in SENTENCE_ENDS,
        parent.linked / parent.size,
        log(parent.size / parent.block_count),
        1,
    )


class Guesser:
    def __init__(self, word_weights: Mapping[str, float], shape_weights: Sequence[float]) -> None:
        self._word_weights = word_weights
        self._shape_weights = shape_weights
        self._read_name = lru_cache(maxsize=4096)(self._score_name)
        self._read_token = lru_cache(maxsize=16384)(self._score_token)  # names differ, but share their classes

    def chances(self, boxes: list[Box]) -> list[float]:
        """For each block, the chance that it is content. Sets the mood and families of every box."""
        page_size, read_name, shape_weights = boxes[0].size, self._read_name, self._shape_weights
        chances = []
        for box in boxes:
            score, families = read_name(box.name)
            weight = name_weight(box, page_size)
            box.mood = box.parent.mood + score * weight
            box.families = box.parent.families | (families if weight > 0.3 else families & _CONTENT_FAMILIES)
            if box.text:
                odds = box.mood + sum(map(mul, shape_weights, shape(box)))
                chances.append(1 / (1 + exp(-odds if odds > -30 else 30)))
        return chances

    def _score_name(self, name: str) -> tuple[float, int]:
        score, families = 0.0, 0
        for token_score, token_families in map(self._read_token, name.split()):
            score += token_score
            families |= token_families
        return score, families

    def _score_token(self, token: str) -> tuple[float, int]:
        score, families = 0.0, 0
        for word in name_words(token):
            score += self._word_weights.get(word, 0.0)
            families |= FAMILY_BITS.get(word, 0)
        return score, families
