"""The review's first page: where it stands, and what this member could do next."""

from collections.abc import Iterator
from dataclasses import dataclass

from reviews.models import Batch, Can, Job, Member
from reviews.models.duplicates import Pair
from screening.deduplicating.pairs import pairs_in
from screening.models import Duty, Outcome, Stage, Stance, Status
from screening.reports.prisma import groups_of
from screening.reports.progress import (
    Pace,
    Person,
    StageProgress,
    abstract_votes_left,
    fulltext_votes_left,
    pace_of,
    people_of,
    reports_waiting,
    stage_progress,
)
from screening.reports.wording import counted
from screening.rules.flow import count_flow
from screening.standing import stranded
from screening.updates.rounds import Round, rounds_of
from screening.voting import recusals


@dataclass(frozen=True)
class Step:
    text: str
    action: str
    path: str
    """Under the review's address."""


@dataclass(frozen=True)
class StageOverview:
    stage: Stage
    votes_needed: int
    progress: StageProgress
    pace: Pace
    for_me: int
    """The records that this member could still vote on."""


@dataclass(frozen=True)
class Overview:
    identified: int
    duplicates: int
    studies: int
    stages: list[StageOverview]
    people: list[Person]
    rounds: list[Round]
    steps: list[Step]
    """The most useful first."""


def overview_for(member: Member) -> Overview:
    review = member.review
    groups = groups_of(review)
    flow = count_flow(groups)
    abstracts, full_texts = stage_progress(flow.both)
    reports = reports_waiting(groups)
    aside = {record for _, record in recusals({member.pk})}
    first = StageOverview(
        Stage.ABSTRACT,
        review.abstract_votes,
        abstracts,
        pace_of(review, Stage.ABSTRACT, abstract_votes_left(review, abstracts.waiting)),
        _abstracts_for(member, abstracts.waiting, aside),
    )
    second = StageOverview(
        Stage.FULLTEXT,
        review.fulltext_votes,
        full_texts,
        pace_of(review, Stage.FULLTEXT, fulltext_votes_left(review, reports)),
        len(reports - aside - _awaiting_others(member, Stage.FULLTEXT)) if member.can(Can.VOTE) else 0,
    )
    return Overview(
        identified=flow.both.identified.n,
        duplicates=flow.both.duplicates.n,
        studies=flow.total.studies.n,
        stages=[first, second],
        people=people_of(review, first.pace),
        rounds=rounds_of(review) if review.round > 1 else [],
        steps=[*_work(member, first, second), *_advice(member, abstracts)],
    )


def _awaiting_others(member: Member, stage: str) -> set[int]:
    """Pending records that have this member's vote, or need only the votes that others owe."""
    pending = Outcome.objects.filter(review=member.review, stage=stage, status=Status.PENDING)
    voted = Stance.objects.filter(outcome__in=pending, member=member).values_list("record", flat=True)
    owed = Duty.objects.filter(member=member, stage=stage, owed=True).values_list("record", "record__merged_into")
    full = set(pending.filter(open_places=0).values_list("record", flat=True))
    return set(voted) | (full - {kept or pk for pk, kept in owed})


def _abstracts_for(member: Member, waiting: int, aside: set[int]) -> int:
    if not member.can(Can.VOTE):
        return 0
    decided = Outcome.objects.filter(record__in=aside, stage=Stage.ABSTRACT).exclude(status=Status.PENDING)
    passed_over = aside - set(decided.values_list("record", flat=True))
    return max(0, waiting - len(passed_over | _awaiting_others(member, Stage.ABSTRACT)))


def _work(member: Member, abstracts: StageOverview, full_texts: StageOverview) -> Iterator[Step]:
    if not abstracts.progress.total:
        arriving = member.review.batches.filter(status=Batch.Status.QUEUED).exclude(job__status=Job.Status.FAILED)
        if arriving.exists():
            yield Step("Your search results are being read.", "See the uploads", "imports/")
        elif member.can(Can.EDIT):
            text = "Upload the files that you exported from your databases. Duplicates are found as they come in."
            yield Step(text, "Upload search results", "imports/")
        return
    conflicts = abstracts.progress.conflicts + full_texts.progress.conflicts
    owed = Duty.objects.filter(member=member, owed=True, pilot__isnull=False, record__batch__status=Batch.Status.DONE)
    if abstracts.for_me and (pilot := owed.count()):
        yield Step(f"The pilot needs your vote on {counted(pilot, 'record')}.", "Screen the pilot", "screen/")
    elif abstracts.for_me:
        yield Step(_waiting(abstracts.for_me, "abstract"), "Screen abstracts", "screen/")
    if conflicts:
        action = "Resolve conflicts" if member.can(Can.RESOLVE) else "See the conflicts"
        yield Step(f"Reviewers disagree on {counted(conflicts, 'record')}.", action, "conflicts/")
    if full_texts.for_me:
        yield Step(_waiting(full_texts.for_me, "full text"), "Read full texts", "fulltext/")
    if member.can(Can.EDIT) and (doubtful := pairs_in(member.review, Pair.State.DOUBTFUL).count()):
        yield Step(f"{counted(doubtful, 'pair')} of records may be duplicates.", "Compare them", "duplicates/")
    waiting = abstracts.progress.waiting + full_texts.progress.waiting
    if not waiting and not conflicts:
        yield Step("Screening is complete, and the flow diagram shows it all.", "Open the diagram", "prisma/")
        yield Step("Citesift has drafted how the studies were selected.", "Read the methods text", "methods/")
    elif stuck := sum(stranded(member.review, stage) for stage in Stage):
        text = f"{counted(stuck, 'record')} cannot get enough votes: everybody has voted or stepped aside."
        yield Step(text, "Invite a colleague" if member.can(Can.MANAGE) else "See the team", "team/")
        if member.can(Can.MANAGE):
            yield Step("Or let fewer votes decide a record.", "Change the voting", "voting/")
    elif waiting and not abstracts.for_me and not full_texts.for_me:
        yield Step(f"Colleagues have yet to vote on {counted(waiting, 'record')}.", "Browse the records", "records/")


def _waiting(number: int, noun: str) -> str:
    return f"{counted(number, f'{noun} is', f'{noun}s are')} waiting for a vote."


def _advice(member: Member, abstracts: StageProgress) -> Iterator[Step]:
    review = member.review
    if not member.can(Can.MANAGE) or (abstracts.total and not abstracts.waiting):
        return
    if not review.current_criteria:
        yield Step("Your criteria are shown beside every record.", "Write the criteria", "criteria/")
    if review.members.voters().count() < 2:
        if not abstracts.done:
            yield Step("Journals expect two reviewers who work independently.", "Invite a colleague", "team/")
    elif 1 in (review.abstract_votes, review.fulltext_votes) and not review.events.filter(kind="voting").exists():
        text = "You have a team, but one vote decides a record. Journals expect two independent votes at both stages."
        yield Step(text, "Ask for two votes", "voting/")
    elif abstracts.total and not abstracts.done and not review.pilots.exists():
        yield Step("A small sample that everyone screens shows unclear criteria early.", "Run a pilot", "pilot/")
