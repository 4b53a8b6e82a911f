"""What the ranker knows about each record: TF-IDF blocks of several fields, side by side."""

from collections import deque
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from predictions.engine.corpus import Corpus
from predictions.engine.terms import COLUMN_BITS, Block, Counts, count_terms, first_columns

FEATURES_VERSION = 1
_TEXT = ("title", "abstract")
BLOCKS = (
    Block(_TEXT, 22, 0.7, pairs=True),
    Block(_TEXT, 20, 0.5),
    Block(("title",), 18, 0.4, letters=5),
    Block(("mesh", "keywords", "publication_types"), 18, 0.25),
    Block(("authors",), 20, 0.2),
    Block(("identifiers", "references", "cited_by"), 20, 1.0),
)
_ARRAYS = ("data", "indices", "indptr", "columns", "rarity")


@dataclass(frozen=True)
class RankingFeatures:
    matrix: csr_array
    columns: np.ndarray
    """The hashed column behind each column of the matrix."""
    rarity: np.ndarray
    embeddings: np.ndarray | None = None

    def __len__(self) -> int:
        return self.matrix.shape[0]

    def with_embeddings(self, vectors: np.ndarray) -> "RankingFeatures":
        return replace(self, embeddings=vectors)

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        arrays = (self.matrix.data, self.matrix.indices, self.matrix.indptr, self.columns, self.rarity)
        for name, array in zip(_ARRAYS, arrays, strict=True):
            np.save(folder / f"ranking-{name}.npy", array)

    @classmethod
    def load(cls, folder: Path) -> "RankingFeatures":
        data, indices, indptr, columns, rarity = (np.load(folder / f"ranking-{n}.npy", mmap_mode="r") for n in _ARRAYS)
        return cls(csr_array((data, indices, indptr), shape=(len(indptr) - 1, len(columns))), columns, rarity)

    def describe(self, outsiders: Corpus) -> csr_array:
        """Rows in these columns for texts that are not among the records."""
        return _weigh(deque(count_terms(outsiders, BLOCKS)), self.columns, self.rarity)


def build_ranking_features(corpus: Corpus) -> RankingFeatures:
    chunks = deque(count_terms(corpus, BLOCKS))
    holders = np.zeros(1 << COLUMN_BITS, dtype=np.int32)
    for chunk in chunks:
        np.add.at(holders, chunk.columns, np.int32(1))
    columns = np.flatnonzero(holders).astype(np.int32)
    rarity = (1 + np.log((1 + len(corpus)) / (1 + holders[columns]))).astype(np.float32)
    return RankingFeatures(_weigh(chunks, columns, rarity), columns, rarity)


def _weigh(chunks: deque[Counts], columns: np.ndarray, rarity: np.ndarray) -> csr_array:
    places = np.full(1 << COLUMN_BITS, -1, dtype=np.int32)
    places[columns] = np.arange(len(columns))
    weights = np.array([block.weight for block in BLOCKS])
    data, indices, sizes = [np.zeros(0, np.float32)], [np.zeros(0, np.int32)], [np.zeros(1, np.int64)]
    for chunk in chunks:
        place = places[chunk.columns]
        kept = place >= 0
        rows = np.repeat(np.arange(len(chunk.sizes)), chunk.sizes)[kept]
        values = (1 + np.log(chunk.counts[kept], dtype=np.float32)) * rarity[place[kept]]
        blocks = np.searchsorted(first_columns(BLOCKS), chunk.columns[kept], side="right") - 1
        groups = rows * len(BLOCKS) + blocks
        data.append((values * np.sqrt(weights[blocks] / np.bincount(groups, values**2)[groups])).astype(np.float32))
        indices.append(place[kept])
        sizes.append(np.bincount(rows, minlength=len(chunk.sizes)))
    indptr = np.concatenate(sizes).cumsum().astype(np.int32)
    return csr_array((np.concatenate(data), np.concatenate(indices), indptr), shape=(len(indptr) - 1, len(columns)))
