"""The cost-sensitive random forest of Khabsa et al. (2016), section 5. Every parameter follows from the data."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from predictions.engine.features import Features
from predictions.engine.measures import Quality, measure
from predictions.engine.trees import grow_trees, include_votes
from reviews.errors import Refusal

MOST_TREES = 1000
TREES_PER_RECORD = 0.3
COST_FACTOR = 2


@dataclass(frozen=True)
class Forest:
    probabilities: np.ndarray
    """P(include) of every record: the share of trees that vote for it. A labelled record is judged only by the trees
    that did not learn from it (out of bag), so its figure is a cross-validated one."""
    includes: int
    excludes: int
    trees: int
    features: int
    features_per_split: int
    miss_cost: float
    """What excluding a relevant record costs, where including an irrelevant one costs 1."""
    threshold: float
    """From this P(include) up, Include has the least expected loss."""
    quality: Quality
    """Measured on the labelled records, out of bag."""

    @property
    def suggests_include(self) -> np.ndarray:
        return self.probabilities >= self.threshold


def train_forest(
    features: Features, rows: Sequence[int] | np.ndarray, labels: Sequence[bool] | np.ndarray, *, seed: int
) -> Forest:
    """Learn from `rows`, whose `labels` are true for an include, and judge every record."""
    order = np.argsort(rows)
    rows, labels = np.asarray(rows, int)[order], np.asarray(labels, bool)[order]
    includes, excludes = int(labels.sum()), int((~labels).sum())
    if not includes or not excludes:
        raise Refusal("The forest needs at least one included and one excluded record to learn from.")
    records, columns = features.matrix.shape
    count = min(MOST_TREES, math.ceil(TREES_PER_RECORD * records))
    tried = int(math.log2(max(columns, 1))) + 1
    trees = list(grow_trees(features.matrix[rows], labels, count, tried, seed))

    votes, voters = np.zeros(records, np.int16), np.full(records, count)
    voters[rows] -= np.sum([tree.in_bag for tree in trees], axis=0)
    for start, tree, chosen in include_votes(trees, features.matrix):
        seen = rows[tree.in_bag] - start
        chosen[seen[(seen >= 0) & (seen < len(chosen))]] = 0
        votes[start : start + len(chosen)] += chosen
    probabilities = votes / np.maximum(voters, 1)

    miss_cost = COST_FACTOR * excludes / includes
    threshold = 1 / (1 + miss_cost)
    quality = measure(labels, probabilities[rows], threshold)
    return Forest(probabilities, includes, excludes, count, columns, tried, miss_cost, threshold, quality)
