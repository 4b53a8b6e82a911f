"""Update rounds. A batch belongs to the round in which it was added, and a publication to that of its kept record."""

from collections import Counter
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Count

from reviews.errors import Refusal
from reviews.log import log_event
from reviews.models import Batch, Member, Review
from screening.models import Stage, Status
from screening.standing import included_records, live_outcomes, not_screened


@dataclass(frozen=True)
class Round:
    number: int
    batches: list[Batch]
    identified: int
    already_seen: int
    """Copies of records from earlier rounds."""
    new: int
    advanced: int
    excluded: int
    conflicts: int
    not_screened: int
    """Left unread by a stop."""
    included: int
    """At full text."""

    @property
    def name(self) -> str:
        return "First search" if self.number == 1 else f"Update {self.number - 1}"

    @property
    def duplicates(self) -> int:
        return self.identified - self.already_seen - self.new

    @property
    def screened(self) -> int:
        return self.advanced + self.excluded + self.conflicts

    @property
    def to_screen(self) -> int:
        return self.new - self.screened - self.not_screened


def rounds_of(review: Review) -> list[Round]:
    """Every round, the first first. The figures come from outcomes, so every member may see them."""
    batches = list(review.batches.filter(status=Batch.Status.DONE).order_by("id"))
    duplicates = review.records.published().filter(merged_into__isnull=False)
    merged, seen = Counter[int](), Counter[int]()
    for number, kept_in, count in duplicates.values_list("batch__round", "merged_into__batch__round").annotate(
        Count("id")
    ):
        merged[number] += count
        seen[number] += count if kept_in < number else 0
    by_status = (
        live_outcomes(review, Stage.ABSTRACT).values_list("record__batch__round", "status").annotate(Count("id"))
    )
    outcomes = Counter({(number, status): count for number, status, count in by_status})
    unread, included = (
        Counter(dict(records.values_list("batch__round").annotate(Count("id"))))
        for records in (not_screened(review), included_records(review))
    )

    def describe(number: int) -> Round:
        its_batches = [batch for batch in batches if batch.round == number]
        identified = sum(batch.record_count for batch in its_batches)
        return Round(
            number=number,
            batches=its_batches,
            identified=identified,
            already_seen=seen[number],
            new=identified - merged[number],
            advanced=outcomes[number, Status.INCLUDE],
            excluded=outcomes[number, Status.EXCLUDE],
            conflicts=outcomes[number, Status.CONFLICT],
            not_screened=unread[number],
            included=included[number],
        )

    return [describe(number) for number in range(1, review.round + 1)]


@transaction.atomic
def start_round(member: Member) -> bool:
    """Open an update, unless the current round is still empty. Returns whether it did."""
    review = member.review
    review.lock()
    if not _has_batches(review, Batch.Status.DONE):
        return False
    review.round += 1
    review.save(update_fields=["round"])
    log_event(member, "update", f"opened update {review.round - 1}", round=review.round)
    return True


def open_round(owner: Member) -> None:
    if not start_round(owner):
        raise Refusal("This round has no records yet. Add its search results before you open another.")


@transaction.atomic
def cancel_round(owner: Member) -> None:
    """Take back an update that was opened by mistake."""
    review = owner.review
    review.lock()
    if review.round == 1:
        raise Refusal("This review has no update to cancel.")
    if _has_batches(review, Batch.Status.DONE, Batch.Status.QUEUED):
        raise Refusal("This update has uploads. Undo them first.")
    review.batches.filter(round=review.round).update(round=review.round - 1)
    review.round -= 1
    review.save(update_fields=["round"])
    log_event(owner, "update", f"cancelled update {review.round}", round=review.round + 1)


def _has_batches(review: Review, *statuses: str) -> bool:
    batches = review.batches.filter(round=review.round, status__in=statuses)
    return batches.exclude(status=Batch.Status.QUEUED, job__status="failed").exists()
