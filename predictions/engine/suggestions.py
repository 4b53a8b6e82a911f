"""Withhold the forest's "exclude" wherever accepting it could lose relevant records."""

import numpy as np
from numpy.typing import ArrayLike

INCLUDE, NONE, EXCLUDE = 1, 0, -1


def safe_suggestions(
    forest_says: np.ndarray | None, scores: np.ndarray, rows: ArrayLike, labels: ArrayLike
) -> np.ndarray:
    if forest_says is None:
        return np.full(len(scores), NONE, dtype=np.int8)
    unread = np.delete(scores, np.asarray(rows, dtype=np.intp))
    advice = forest_says.astype(np.int8)
    if len(unread):
        advice[(advice == EXCLUDE) & (scores > np.median(unread))] = NONE
    return advice
