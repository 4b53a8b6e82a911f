from collections import defaultdict
from collections.abc import Iterator

from reviews.chunks import chunked
from reviews.errors import Refusal
from reviews.formats.citation import Citation
from reviews.imports.batches import fill_batch
from reviews.models import Batch, Can, Job, Member, Record
from reviews.records import stream_citations
from screening.annotating import add_label
from screening.blinding import visible_labels
from screening.models import Origin, Stance
from screening.models.workspace import Selection
from screening.reasons import reason_named
from screening.rules.consensus import Cast, one_vote_each
from screening.voting import Ballot, cast_votes

CHUNK = 300


def copy_records(job: Job) -> None:
    batch = Batch.objects.select_related("review").get(pk=job.arguments["batch"])
    chosen = Selection.objects.select_related("member__review").filter(pk=job.arguments["selection"]).first()
    if chosen is None or not chosen.member.can(Can.VIEW):
        raise Refusal("The review that these records were to come from is no longer yours to read.")
    here, there = chosen.member, batch.review.members.get(pk=batch.member_id or 0)
    ids = chosen.record_ids
    fill_batch(batch, _citations(ids), lambda count: job.report(0.9 * count / len(ids), f"{count:,} records copied"))
    rows = batch.records.published().values_list("row", "id", "merged_into")
    copy_of = {ids[row]: kept or pk for row, pk, kept in rows}
    if job.arguments["votes"]:
        _copy_votes(here, there, copy_of, batch)
    if job.arguments["labels"]:
        _copy_labels(here, there, copy_of)


def _citations(record_ids: list[int]) -> Iterator[Citation]:
    """Without the file's other columns, which may hold people's decisions."""
    for ids in chunked(record_ids, 1000):
        yield from (citation for _, citation in stream_citations(Record.objects.filter(id__in=ids)))


def _copy_votes(here: Member, there: Member, copy_of: dict[int, int], batch: Batch) -> None:
    """A vote that the member has cast in the other review stands."""
    voted = set(there.stances.values_list("record", "stage"))
    mine = list(Stance.objects.filter(member=here).select_related("reason", "vote").order_by("stage", "record"))
    mine = [s for s in mine if s.record_id in copy_of and (copy_of[s.record_id], s.stage) not in voted]
    reasons = {reason.pk: reason_named(there.review, reason.text).pk for reason in {s.reason for s in mine} if reason}
    casts = defaultdict(list)
    for stance in mine:
        record, reason = copy_of[stance.record_id], reasons.get(stance.reason_id or 0)
        cast = Cast(stance.vote_id, there.pk, record, stance.value, reason, stance.vote.automated)
        casts[record, stance.stage].append(cast)
    ballots = (
        Ballot(
            there.pk,
            record,
            vote.value,
            stage,
            vote.reason,
            f"copy-{batch.pk}-{vote.id}",
            Origin.IMPORTED,
            vote.automated,
        )
        for (record, stage), its_casts in casts.items()
        for vote in one_vote_each(its_casts)
    )
    for chunk in chunked(ballots, CHUNK):
        cast_votes(there.review, chunk)


def _copy_labels(here: Member, there: Member, copy_of: dict[int, int]) -> None:
    labelled = defaultdict(set)
    for record, name in visible_labels(here).values_list("kept_id", "name"):
        if record in copy_of:
            labelled[name].add(copy_of[record])
    for name, records in labelled.items():
        for ids in chunked(sorted(records), CHUNK):
            add_label(there, ids, name)
