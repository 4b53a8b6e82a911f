"""Count each record's terms in hashed columns, a few hundred records at a time so that memory stays small."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from zlib import crc32

import numpy as np

from predictions.engine.corpus import Corpus

COLUMN_BITS = 23
# A row within its chunk and a column fit one 32-bit key, and numpy sorts those very fast.
CHUNK = 1 << (32 - COLUMN_BITS)


@dataclass(frozen=True)
class Block:
    """One kind of term, with a range of columns of its own."""

    fields: tuple[str, ...]
    bits: int
    weight: float
    pairs: bool = False
    """Whether its terms are pairs of neighbouring words."""
    letters: int | None = None
    """How many letters of each word count, where not all do."""


@dataclass(frozen=True)
class Counts:
    """A chunk of rows in compressed form: row `i` holds `sizes[i]` columns."""

    sizes: np.ndarray
    columns: np.ndarray
    counts: np.ndarray


def first_columns(blocks: Sequence[Block]) -> np.ndarray:
    """Where each block's columns start, and where the last one's end."""
    return np.cumsum([0, *(1 << block.bits for block in blocks)])


def count_terms(corpus: Corpus, blocks: Sequence[Block]) -> Iterator[Counts]:
    hashes = {letters: _hashes(corpus.vocabulary, letters) for letters in {block.letters for block in blocks}}
    starts = first_columns(blocks).astype(np.uint32)
    for first in range(0, len(corpus), CHUNK):
        rows = min(CHUNK, len(corpus) - first)
        row_keys = np.arange(rows, dtype=np.uint32) << COLUMN_BITS
        parts = []
        for block, start in zip(blocks, starts, strict=False):
            for name in block.fields:
                offsets = corpus.fields[name].offsets[first : first + rows + 1]
                values = hashes[block.letters].take(corpus.fields[name].terms[offsets[0] : offsets[-1]])
                owners = np.repeat(row_keys, np.diff(offsets))
                if block.pairs:
                    together = owners[1:] == owners[:-1]
                    values, owners = (values[:-1] * np.uint32(0x85EBCA6B) + values[1:])[together], owners[1:][together]
                parts.append(owners + start + ((values * np.uint32(0x9E3779B1)) >> (32 - block.bits)))
        keys, counts = np.unique(np.concatenate(parts), return_counts=True)
        sizes = np.diff(np.searchsorted(keys, row_keys), append=len(keys))
        keys &= (1 << COLUMN_BITS) - 1
        yield Counts(sizes, keys.view(np.int32), counts.clip(max=255).astype(np.uint8))


def _hashes(vocabulary: Sequence[str], letters: int | None) -> np.ndarray:
    return np.fromiter((crc32(term[:letters].encode(errors="replace")) for term in vocabulary), np.uint32)
