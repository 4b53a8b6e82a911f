"""Asking particular people for their votes, and letting them off."""

from collections.abc import Collection

from django.db import transaction
from django.db.models import QuerySet

from reviews.errors import Refusal
from reviews.log import log_event
from reviews.models import Can, Member, Record, Review
from reviews.records import kept_ids
from screening.blinding import on_records
from screening.models import Duty, Origin, Outcome, Pilot, Recusal, Stance, Status, Value
from screening.settling import settle
from screening.voting import Ballot, cast_votes, recusals


@transaction.atomic
def assign(
    member: Member,
    record_ids: Collection[int],
    stage: str,
    *,
    origin: str = Origin.SEARCHED,
    pilot: Pilot | None = None,
) -> list[Duty]:
    """Make the member owe a vote on those of these records that still lack votes. A few hundred at a time."""
    review = member.review
    review.lock()
    if not member.can(Can.VOTE):
        raise Refusal(f"{member} cannot vote in this review.")
    wanted = list(dict.fromkeys(kept_ids(review, record_ids).values()))
    decided = Outcome.objects.filter(record__in=wanted, stage=stage).exclude(status=Status.PENDING)
    passed_over = {
        *decided.values_list("record", flat=True),
        *Duty.objects.filter(record__in=wanted, stage=stage, member=member).values_list("record", flat=True),
        *(record for _, record in recusals({member.pk})),
    }
    duties = Duty.objects.bulk_create(
        Duty(review=review, record_id=pk, member=member, stage=stage, origin=origin, pilot=pilot)
        for pk in wanted
        if pk not in passed_over
    )
    settle(review, [duty.record_id for duty in duties])
    return duties


@transaction.atomic
def release(review: Review, duties: QuerySet[Duty]) -> None:
    """Nobody owes these votes any longer. Records that have enough votes without them are revealed."""
    review.lock()
    record_ids = [kept or pk for pk, kept in duties.values_list("record", "record__merged_into")]
    duties.delete()
    settle(review, record_ids)


@transaction.atomic
def step_aside(member: Member, record: Record) -> None:
    """For a study of one's own: withdraw my votes on it, and never serve it to me."""
    review = member.review
    review.lock()
    stages = Stance.objects.filter(record=record, member=member).values_list("stage", flat=True)
    cast_votes(review, [Ballot(member.pk, record.pk, Value.WITHDRAWN, stage) for stage in stages])
    if Recusal.objects.get_or_create(record=record, member=member)[1]:
        log_event(member, "stepped-aside", "stepped aside from this record", record_id=record.pk)
    release(review, Duty.objects.filter(on_records([record.pk]), member=member))


@transaction.atomic
def step_back_in(member: Member, record: Record) -> None:
    if Recusal.objects.filter(on_records([record.pk]), member=member).delete()[0]:
        log_event(member, "stepped-in", "took this record up again", record_id=record.pk)
