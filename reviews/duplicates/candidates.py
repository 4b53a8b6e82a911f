"""Choose the pairs worth comparing, in time that grows with the number of records and not with its square."""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations

import numpy as np

from reviews.duplicates.keys import Key

CROWD = 12
"""A block with more records than this is sorted, and only neighbours are compared (Hernández and Stolfo, 1995)."""
NEIGHBOURS = 3
TITLE_END = 32


def _lead_author(key: Key) -> str:
    return key.authors.partition(" ")[0]


# Records that agree on one of these form a block. A slip in one field leaves the others to bring a pair together.
_BLOCKS: list[Callable[[Key], object]] = [
    lambda key: key.pmid,
    lambda key: key.doi,
    lambda key: key.openalex_id,
    lambda key: key.title.replace(" ", "")[:TITLE_END],
    lambda key: key.title.replace(" ", "")[-TITLE_END:],
    lambda key: key.opening[:60],
    lambda key: key.volume and key.first_page and (key.year, key.volume, key.first_page),
    lambda key: key.authors and key.first_page and (_lead_author(key), key.first_page),
    lambda key: key.authors and key.title and (key.authors[:24], key.year),
]
_ORDERS: list[Callable[[Key], tuple]] = [
    lambda key: (key.title, key.authors[:4], key.year, key.volume, key.first_page, key.doi, key.pmid),
    lambda key: (key.year, key.volume, key.first_page, key.issue, key.authors, key.title),
]


def candidate_pairs(keys: Sequence[Key], known: int) -> Iterator[tuple[int, int]]:
    """Each pair once, earlier row first, and the later row never among the first `known`."""
    count = len(keys)
    found = [
        np.fromiter(
            (one * count + other for rows in _blocks(keys, label, known) for one, other in _pairs(keys, rows)), np.int64
        )
        for label in _BLOCKS
    ]
    pairs = np.unique(np.concatenate(found))
    return (divmod(int(pair), count) for pair in pairs[pairs % max(count, 1) >= known])


def _blocks(keys: Sequence[Key], label: Callable[[Key], object], known: int) -> Iterator[list[int]]:
    hashes = np.fromiter((hash(label(key) or 0) for key in keys), np.int64, len(keys))
    rows = np.flatnonzero(hashes)
    rows = rows[np.argsort(hashes[rows], kind="stable")]
    edges = np.r_[0, np.flatnonzero(np.diff(hashes[rows])) + 1, len(rows)]
    for block in np.flatnonzero(np.diff(edges) > 1):
        if rows[edges[block + 1] - 1] >= known:
            yield rows[edges[block] : edges[block + 1]].tolist()


def _pairs(keys: Sequence[Key], rows: list[int]) -> Iterator[tuple[int, int]]:
    if len(rows) <= CROWD:
        yield from combinations(rows, 2)
        return
    for order in _ORDERS:
        ordered = [row for _, row in sorted((order(keys[row]), row) for row in rows)]
        for step in range(1, NEIGHBOURS + 1):
            yield from ((min(pair), max(pair)) for pair in zip(ordered, ordered[step:], strict=False))
