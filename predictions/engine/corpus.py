"""A review's records as arrays of term numbers, made in one pass and shared by every model."""

import re
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np

from reviews.formats.citation import Citation

_WORD = re.compile(r"[^\W_]+")
_ASCII_BREAKS = {code: " " for code in range(128) if not chr(code).isalnum()}


def words(text: str) -> list[str]:
    lowered = text.lower()
    return lowered.translate(_ASCII_BREAKS).split() if lowered.isascii() else _WORD.findall(lowered)


def _values(values: Iterable[str]) -> list[str]:
    return [value.lower() for value in values if value]


FIELDS: dict[str, Callable[[Citation], list[str]]] = {
    "title": lambda citation: words(citation.title),
    "abstract": lambda citation: words(citation.abstract),
    "mesh": lambda citation: _values(citation.mesh),
    "keywords": lambda citation: _values(citation.keywords),
    "publication_types": lambda citation: _values(citation.publication_types),
    "authors": lambda citation: _values(citation.authors),
    "journal": lambda citation: _values([citation.journal]),
    "identifiers": lambda citation: _values([citation.openalex_id, citation.doi, citation.pmid]),
    "references": lambda citation: _values(citation.references),
    "cited_by": lambda citation: _values(citation.cited_by),
}


@dataclass(frozen=True)
class Field:
    """Record `row` holds `terms[offsets[row]:offsets[row + 1]]`, in the order of its text."""

    terms: np.ndarray
    offsets: np.ndarray


@dataclass(frozen=True)
class Corpus:
    vocabulary: Sequence[str]
    fields: dict[str, Field]
    years: np.ndarray
    """0 where unknown."""

    def __len__(self) -> int:
        return len(self.years)


def build_corpus(citations: Iterable[Citation]) -> Corpus:
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    terms = {name: array("i") for name in FIELDS}
    offsets = {name: array("q", [0]) for name in FIELDS}
    years = array("h")
    for citation in citations:
        years.append(citation.year or 0)
        for name, read in FIELDS.items():
            terms[name].extend(map(numbers.__getitem__, read(citation)))
            offsets[name].append(len(terms[name]))
    fields = {name: Field(np.asarray(terms[name]), np.asarray(offsets[name])) for name in FIELDS}
    return Corpus(list(numbers), fields, np.asarray(years))
