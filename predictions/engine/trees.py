"""Grow scikit-learn's trees on binary features, and count their votes on many records at once."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn import config_context
from sklearn.tree import DecisionTreeClassifier

RECORDS_AT_ONCE = 1 << 15


@dataclass(frozen=True)
class Tree:
    """Nodes in depth-first order, so a split's branch for records that lack its feature is the next node."""

    columns: np.ndarray
    """The feature that each node asks about; -1 at a leaf."""
    says_include: np.ndarray
    in_bag: np.ndarray
    """For each labelled record, whether the tree learned from it."""


def grow_trees(labelled: sparse.csc_array, labels: np.ndarray, count: int, tried: int, seed: int) -> Iterator[Tree]:
    """Unpruned entropy trees, each on a bootstrap sample, trying `tried` random features a split (Breiman 2001)."""
    sizes = np.diff(labelled.indptr)
    varying = np.flatnonzero((sizes > 0) & (sizes < len(labels)))
    matrix = labelled[:, varying].astype(np.float32) if len(varying) else sparse.csc_array((len(labels), 1), dtype="f4")
    matrix.sort_indices()
    random = np.random.RandomState(seed)
    learner = DecisionTreeClassifier(criterion="entropy", max_features=min(tried, matrix.shape[1]), random_state=random)
    columns = np.r_[varying, -1, -1]  # scikit-learn marks a leaf's feature as -2
    for _ in range(count):
        draws = np.bincount(random.randint(len(labels), size=len(labels)), minlength=len(labels))
        with config_context(skip_parameter_validation=True, assume_finite=True):
            nodes = learner.fit(matrix, labels, sample_weight=draws.astype(float), check_input=False).tree_
        yield Tree(columns[nodes.feature], nodes.value[:, 0, -1] > 0.5, draws > 0)


def include_votes(trees: list[Tree], matrix: sparse.csc_array) -> Iterator[tuple[int, Tree, np.ndarray]]:
    """For each tree and slice of the records: the slice's first row, the tree, and whom it votes to include.

    A set of records is the bits of one integer, so a split sends thousands of records on their way in one `&`.
    """
    used = np.unique(np.concatenate([tree.columns for tree in trees]))[1:]
    places = np.full(matrix.shape[1] + 1, -1)
    places[used] = np.arange(len(used))
    asked = matrix[:, used]
    for start in range(0, matrix.shape[0], RECORDS_AT_ONCE):
        size = min(RECORDS_AT_ONCE, matrix.shape[0] - start)
        holders = _as_integers(asked[start : start + size])
        for tree in trees:
            chosen = _walk(places[tree.columns].tolist(), tree.says_include.tolist(), holders, (1 << size) - 1)
            packed = np.frombuffer(chosen.to_bytes((size + 7) // 8, "little"), np.uint8)
            yield start, tree, np.unpackbits(packed, count=size, bitorder="little")


def _as_integers(matrix: sparse.csc_array) -> list[int]:
    width = (matrix.shape[0] + 7) // 8
    integers = []
    for start in range(0, matrix.shape[1], 1024):
        block = matrix[:, start : start + 1024]
        packed = np.zeros((block.shape[1], width), np.uint8)
        columns = np.repeat(np.arange(block.shape[1]), np.diff(block.indptr))
        np.add.at(packed.reshape(-1), columns * width + (block.indices >> 3), (1 << (block.indices & 7)).astype("u1"))
        integers += [int.from_bytes(row.tobytes(), "little") for row in packed]
    return integers


def _walk(columns: list[int], says_include: list[bool], holders: list[int], records: int) -> int:
    chosen = 0
    waiting = [0]
    for column, include in zip(columns, says_include, strict=True):
        if column >= 0:
            having = records & holders[column]
            waiting.append(having)
            records ^= having
        else:
            if include:
                chosen |= records
            records = waiting.pop()
    return chosen
