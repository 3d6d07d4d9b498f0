"""The fitted rankers. `python -m benchmarks.fit_mapper --write` makes rankers.json."""

from functools import cache, cached_property
from importlib.resources import files
from itertools import repeat
from math import exp

from msgspec import Struct, json

from gluecrawl.mapper.choosing.choice import Features
from gluecrawl.pages.content.trees import Forest, Tree

LEAF_SCALE = 100  # leaves hold whole numbers: log-odds times this
FEWEST_POINTS, MOST_POINTS = -1.0, 2.5


class Ranker(Struct, dict=True):
    features: list[str]
    trees: list[Tree]
    prior: float = 0.0  # the trees correct this many times the feature "points"

    @cached_property
    def _forest(self) -> Forest:
        return Forest(self.trees, len(self.features))

    def odds(self, features: Features) -> float:
        learnt = self._forest.score(map(features.get, self.features, repeat(0.0))) / LEAF_SCALE
        return exp(learnt + self.prior * min(max(features.get("points", 0.0), FEWEST_POINTS), MOST_POINTS))

    def chance(self, features: Features) -> float:
        return 1 - 1 / (1 + self.odds(features))


class Rankers(Struct):
    signs: dict[str, dict[str, int]]  # a word for a column -> a sign on a field -> how well they go together
    field: Ranker  # how much likelier is it that this field is the column than that none is?
    glance: Ranker  # are these the wanted records, before their fields are known?
    listing: Ranker  # and with their fields chosen?
    mapping: Ranker  # is the whole mapping right?


@cache
def fitted_rankers() -> Rankers:
    return json.decode(files(__package__).joinpath("rankers.json").read_bytes(), type=Rankers)
