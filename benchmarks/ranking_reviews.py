"""The shared reviews and ASReview's runs on them, as the ranking benchmarks use them."""

import argparse
import csv
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from predictions.engine.corpus import Corpus, build_corpus
from predictions.engine.labelled import read_labels
from predictions.engine.prior import read_prior
from predictions.engine.ranking_features import RankingFeatures
from predictions.engine.simulation import held_out_features, ranker, screen
from reviews.formats.citation import Citation
from reviews.formats.reading import read_citations


@dataclass(frozen=True)
class SharedReview:
    name: str
    citations: list[Citation]
    corpus: Corpus
    features: RankingFeatures
    """With a prior that saw neither this review nor its twin."""
    labels: dict[str, np.ndarray]
    baseline: list[dict[str, str]]


def parser_for(description: str | None, runs: int | None = None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("shared", type=Path, nargs="?", default=Path("../shared"))
    if runs:
        parser.add_argument("--runs", type=int, default=runs, help="for each review (default: %(default)s)")
    return parser


def shared_reviews(shared: Path) -> Iterator[SharedReview]:
    with (shared / "reviews/baseline.csv").open(newline="") as file:
        baseline = list(csv.DictReader(file))
    for name in dict.fromkeys(run["review"] for run in baseline):
        citations = list(read_citations(shared / f"reviews/{name}.csv.gz"))
        columns = [column for column in ("included", "included_abstract") if citations[0].extra.get(column)]
        labels = {column: read_labels(citations, column) for column in columns}
        corpus = build_corpus(citations)
        features, _ = held_out_features(corpus, read_prior())
        yield SharedReview(
            name, citations, corpus, features, labels, [run for run in baseline if run["review"] == name]
        )


def starting_rows(run: dict[str, str]) -> list[int]:
    return [int(run["prior_included"]), int(run["prior_excluded"])]


def ranked_order(
    features: RankingFeatures, labels: np.ndarray, start: Sequence[int], unsettled: np.ndarray | None = None
) -> np.ndarray:
    """As `citesift simulate` serves it, but with no re-ranks after the last relevant record: they change no figure."""
    served = list(start)
    for batch in screen(ranker(features), labels, start, unsettled):
        served += batch.tolist()
        if labels[served].sum() == labels.sum():
            break
    return np.r_[served[len(start) :], np.setdiff1d(np.arange(len(labels)), served)].astype(np.intp)


def print_table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(f"| {' | '.join(head)} |\n|---|{'--:|' * (len(head) - 1)}")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)
    print()
