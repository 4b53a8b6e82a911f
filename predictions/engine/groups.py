"""The groups of features that the forest can learn from. Light, so that commands and forms can list them."""

from collections.abc import Iterable
from dataclasses import dataclass

from reviews.errors import Refusal

GROUPS = {
    "unigrams": "Words of the title and of the abstract",
    "bigrams": "Pairs of neighbouring words",
    "mesh": "MeSH terms, keywords and publication types",
    "citations": "Articles that cite the record",
    "references": "Articles that the record cites",
    "clusters": "Brown word clusters",
    "prefixes": "Broader word clusters",
    "details": "Authors, journal, year and length",
}
PAPER_GROUPS = ("unigrams", "bigrams", "mesh", "citations", "clusters", "prefixes")
CLUSTER_GROUPS = frozenset({"clusters", "prefixes"})


@dataclass(frozen=True)
class FeatureSet:
    groups: tuple[str, ...]
    as_published: bool = False
    """Keep even the features of a single record, as Khabsa et al. (2016) do."""

    @property
    def needs_clusters(self) -> bool:
        return not CLUSTER_GROUPS.isdisjoint(self.groups)


DEFAULT = FeatureSet(("unigrams", "bigrams", "mesh", "citations", "references", "details"))
PAPER = FeatureSet(("unigrams", "mesh", "citations"), as_published=True)
NAMED = {"default": DEFAULT, "paper": PAPER}


def combine(groups: Iterable[str]) -> FeatureSet:
    chosen = set(groups)
    if unknown := sorted(chosen - set(GROUPS)):
        raise Refusal(f"“{unknown[0]}” is not a feature group. The groups are {', '.join(GROUPS)}.")
    if not chosen:
        raise Refusal("Choose at least one feature group.")
    return FeatureSet(tuple(group for group in GROUPS if group in chosen))


def parse_feature_set(name: str) -> FeatureSet:
    """`default`, `paper`, or groups joined by `+`."""
    name = name.strip().lower()
    return NAMED.get(name) or combine(group.strip() for group in name.split("+"))
