"""Records by terms: a TF-IDF block for each kind of term, scaled to that block's weight."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from predictions.engine.corpus import Corpus
from predictions.engine.terms import BLOCKS, FIRST_COLUMNS, Counts, count_terms

_WEIGHTS = np.array([block.weight for block in BLOCKS], np.float32)
_REPEATS = np.array([block.repeats for block in BLOCKS], np.float32)
_SLICE = 2048


@dataclass(frozen=True)
class TermMatrix:
    matrix: csr_array
    columns: np.ndarray
    """The hashed column behind each column of the matrix, ascending."""
    rarity: np.ndarray

    def places(self, columns: np.ndarray) -> np.ndarray:
        """Where hashed columns are in the matrix; -1 for those that it lacks."""
        if not len(self.columns):
            return np.full(len(columns), -1)
        places = np.searchsorted(self.columns, columns.astype(np.int32)).clip(max=len(self.columns) - 1)
        return np.where(self.columns[places] == columns, places, -1)

    def describe(self, outsiders: Corpus) -> csr_array:
        """Rows in these columns for texts that are not among the records."""
        chunks = list(count_terms(outsiders))
        return _weigh(chunks, self.places, self.rarity, sum(len(chunk.columns) for chunk in chunks))

    def slices(self) -> Iterator[csr_array]:
        """For work that would otherwise copy the whole matrix."""
        for first in range(0, self.matrix.shape[0], _SLICE):
            yield self.matrix[first : first + _SLICE]


def build_term_matrix(corpus: Corpus) -> TermMatrix:
    """The terms are counted twice, since keeping the counts would take as much memory as the matrix."""
    holders = np.zeros(FIRST_COLUMNS[-1], np.int32)
    for chunk in count_terms(corpus):
        np.add.at(holders, chunk.columns, np.int32(1))
    # A term in one record links it to no other. Single words stay, since the review's question may hold them.
    wanted = holders > 1
    wanted[: FIRST_COLUMNS[1]] = holders[: FIRST_COLUMNS[1]] > 0
    columns = np.flatnonzero(wanted).astype(np.int32)
    rarity = (1 + np.log((1 + len(corpus)) / (1 + holders[columns]))).astype(np.float32)
    entries = int(holders[columns].sum())
    places = holders  # The table is large, so it is used twice.
    places.fill(-1)
    places[columns] = np.arange(len(columns))
    return TermMatrix(_weigh(count_terms(corpus), places.take, rarity, entries), columns, rarity)


def _weigh(
    chunks: Iterable[Counts], place: Callable[[np.ndarray], np.ndarray], rarity: np.ndarray, most_entries: int
) -> csr_array:
    data, indices = np.empty(most_entries, np.float32), np.empty(most_entries, np.int32)
    ends, filled = [np.zeros(1, np.int64)], 0
    for chunk in chunks:
        places = place(chunk.columns)
        kept = np.flatnonzero(places >= 0)
        places = places.take(kept)
        # A group is one block of one row.
        bounds = kept.searchsorted(np.append(0, chunk.sizes.cumsum()))
        sizes, rows = np.diff(bounds), len(chunk.sizes)
        values = np.log(chunk.counts.take(kept), dtype=np.float32) * np.repeat(np.tile(_REPEATS, rows), sizes)
        values = (values + 1) * rarity.take(places)
        squares = np.add.reduceat(np.append(values * values, np.float32(1e-9)), bounds[:-1])
        values *= np.repeat(np.sqrt(np.tile(_WEIGHTS, rows) / squares), sizes)
        data[filled : filled + len(kept)], indices[filled : filled + len(kept)] = values, places
        ends.append(filled + bounds[len(BLOCKS) :: len(BLOCKS)])
        filled += len(kept)
    offsets = np.concatenate(ends).astype(np.int32 if filled < 2**31 else np.int64)
    return csr_array((data[:filled], indices[:filled], offsets), shape=(len(offsets) - 1, len(rarity)))
