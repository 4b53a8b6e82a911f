"""How far a review's people agree, from their votes as they stood when first revealed."""

from collections.abc import Collection
from dataclasses import dataclass

from reviews.chunks import chunked
from reviews.models import Review
from screening.blinding import visible_reveals
from screening.models import Value
from screening.rules.agreement import Agreement, agreement_by_pair, agreement_of_all

SeenVotes = list[dict]
"""The `votes` of a Reveal."""


@dataclass(frozen=True)
class Pair:
    members: tuple[int, int]
    names: tuple[str, str]
    figures: Agreement


@dataclass(frozen=True)
class TeamAgreement:
    stage: str
    pairs: list[Pair]
    """With Cohen's kappa."""
    everyone: Agreement | None
    """With Fleiss' kappa, where more than two people voted."""

    @property
    def overall(self) -> Agreement | None:
        return self.everyone or (self.pairs[0].figures if self.pairs else None)


def agreement_of(review: Review, stage: str, record_ids: Collection[int] | None = None) -> TeamAgreement:
    """Over all records that have been revealed, or over those of them that are named."""
    return measure_agreement(review, stage, revealed_votes(review, stage, record_ids))


def revealed_votes(review: Review, stage: str, record_ids: Collection[int] | None = None) -> list[SeenVotes]:
    reveals = visible_reveals(review).filter(stage=stage).values_list("votes", flat=True)
    if record_ids is None:
        return list(reveals)
    return [votes for ids in chunked(set(record_ids), 900) for votes in reveals.filter(record__in=ids)]


def measure_agreement(review: Review, stage: str, reveals: list[SeenVotes]) -> TeamAgreement:
    """What is compared is whether the record advances: Maybe counts as Include, and reasons are left aside."""
    ballots = [{vote["member"]: vote["value"] == Value.EXCLUDE.value for vote in votes} for votes in reveals]
    names = dict(review.members.values_list("id", "name"))
    pairs = [
        Pair((one, other), (names[one], names[other]), figures)
        for (one, other), figures in agreement_by_pair(ballots).items()
    ]
    return TeamAgreement(stage, pairs, agreement_of_all(ballots) if len(pairs) > 1 else None)
