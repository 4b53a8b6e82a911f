"""Score every record by how likely it is to be relevant."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from sklearn.svm import LinearSVC

from predictions.engine.corpus import build_corpus
from predictions.engine.ranking_features import RankingFeatures
from reviews.formats.citation import Citation


@dataclass(frozen=True)
class Topic:
    """What a team says about its review before it votes."""

    text: str = ""
    """The title, question and criteria."""
    known: Sequence[Citation] = ()
    """Studies known to be relevant, whether or not the search found them."""


def score_records(
    features: RankingFeatures, rows: ArrayLike, labels: ArrayLike, topic: Topic | None = None
) -> np.ndarray:
    """A score for every record, given the labelled `rows` in the order in which they were screened."""
    rows, labels = np.asarray(rows, dtype=np.intp), np.asarray(labels, dtype=bool)
    topic = topic or Topic()
    if labels.any() and not labels.all():
        weight = 8 * (~labels).sum() / labels.sum()
        model = LinearSVC(C=0.1, class_weight={True: weight}, random_state=0).fit(features.matrix[rows], labels)
        return model.decision_function(features.matrix).astype(np.float32)
    wanted = features.describe(build_corpus([Citation(title=topic.text), *topic.known])).sum(axis=0)
    return features.matrix @ (wanted + features.matrix[rows].T @ np.where(labels, 1, -0.1)).astype(np.float32)


def best_first(scores: np.ndarray) -> np.ndarray:
    return np.argsort(-scores, kind="stable")
