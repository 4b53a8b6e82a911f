"""Casting the votes of a move-in, or withdrawing them, in short transactions between which others can vote."""

import time
from collections.abc import Iterator
from typing import NamedTuple

from django.db import transaction
from django.db.models import Exists, OuterRef

from reviews.chunks import chunked
from reviews.formats.citation import Citation
from reviews.linking import BREATH
from reviews.models import Job, Review
from reviews.records import kept_ids
from screening.annotating import LONGEST_LABEL, LONGEST_NOTE
from screening.models import Label, Note, Origin, Outcome, Reveal, Stage, Stance, Status, Value, Vote
from screening.models.moving import MovedAnnotation, MoveIn
from screening.moving.voices import MEANINGS, REVIEWER, decided_records, what_is_said
from screening.reasons import LONGEST_REASON, reason_named
from screening.settling import touch
from screening.voting import Ballot, cast_votes

CHUNK = 80
NO_REASON = "Reason not recorded"


class Place(NamedTuple):
    record: int
    member: int
    stage: str


class Wanted(NamedTuple):
    value: str
    own_opinion: bool
    """Not so for a decision that several people agreed on, or one that only follows from a later stage."""


def move_in(job: Job) -> None:
    move = MoveIn.objects.select_related("batch__review").get(pk=job.arguments["move_in"])
    review, total = move.batch.review, move.batch.record_count
    reasons = _Reasons(review)
    for number, chunk in enumerate(chunked(decided_records(move.batch, move.last_record_id), CHUNK), 1):
        with transaction.atomic():
            review.lock()
            move.refresh_from_db(fields=["taken_back_at", "last_record_id", "votes_made", "left_out"])
            if move.taken_back_at:
                break
            _move(move, {pk: citation for pk, citation in chunk if pk > move.last_record_id}, reasons)
        job.report(min(1, number * CHUNK / total) if total else 0, f"{move.votes_made:,} votes moved in")
        time.sleep(BREATH)
    if move.taken_back_at:
        _withdraw(move)


class _Reasons(dict[str, int]):
    """Ids by text. Another tool's reasons are often many, so new ones stay off the list that reviewers choose from."""

    def __init__(self, review: Review) -> None:
        self.review = review

    def __missing__(self, text: str) -> int:
        before = self.review.reasons.count()
        reason = reason_named(self.review, text[:LONGEST_REASON])
        if self.review.reasons.count() > before:
            self.review.reasons.filter(pk=reason.pk).update(retired=True)
        return self.setdefault(text, reason.pk)


def _move(move: MoveIn, citations: dict[int, Citation], reasons: _Reasons) -> None:
    review = move.batch.review
    kept = kept_ids(review, citations)
    stances = Stance.objects.filter(record__in=kept.values()).values_list("record", "member", "stage", "vote__origin")
    origins = {Place(record, member, stage): origin for record, member, stage, origin in stances}
    wanted = _wanted_votes(move, {pk: citations[pk] for pk in sorted(kept)})
    wanted = _implied_includes(wanted, kept, set(origins)) | wanted

    ballots = []
    for place, (value, _) in wanted.items():
        # What a person has voted here is newer than anything in a file.
        if origins.get(place._replace(record=kept[place.record]), Origin.IMPORTED) == Origin.IMPORTED:
            text = _primary_reason(citations[place.record], place.stage) if value == Value.EXCLUDE else None
            key = f"{move.key_prefix}{place.record}:{place.stage}"
            reason_id = reasons[text] if text else None
            ballots.append(Ballot(place.member, place.record, value, place.stage, reason_id, key, Origin.IMPORTED))
    results = zip(ballots, cast_votes(review, ballots), strict=True)
    cast = [(ballot, vote) for ballot, vote in results if isinstance(vote, Vote)]
    _keep_out_of_agreement(
        {vote.pk for b, vote in cast if not wanted[Place(b.record_id, b.member_id, b.stage)].own_opinion}, kept
    )
    if move.with_annotations:
        _annotate(move, {pk: citations[pk] for pk in kept}, [ballot for ballot, _ in cast])
    move.votes_made += len(cast)
    move.left_out += len(wanted) - len(cast)
    move.last_record_id = max(citations, default=move.last_record_id)
    move.save(update_fields=["votes_made", "left_out", "last_record_id"])


def _wanted_votes(move: MoveIn, citations: dict[int, Citation]) -> dict[Place, Wanted]:
    wanted: dict[Place, Wanted] = {}
    for record_id, citation in citations.items():
        said = what_is_said(citation)
        for choice in move.choices:
            if meaning := MEANINGS.get(choice["meanings"].get(said.get(choice["voice"]))):
                vote = Wanted(meaning.value, own_opinion=len(choice["members"]) == 1)
                for place in (Place(record_id, member_id, meaning.stage) for member_id in choice["members"]):
                    # Of two voices that are one person's, the more inclusive counts, as it does after a merge.
                    wanted[place] = min(wanted.get(place, vote), vote, key=lambda its: Value.values.index(its.value))
    return wanted


def _implied_includes(wanted: dict[Place, Wanted], kept: dict[int, int], voted: set[Place]) -> dict[Place, Wanted]:
    """Whoever judged a full text had let its abstract through. That is a vote only where the abstract needs one."""
    outcomes = Outcome.objects.filter(record__in=kept.values(), stage=Stage.ABSTRACT).exclude(status=Status.PENDING)
    settled = set(outcomes.values_list("record", flat=True))
    return {
        Place(record, member, Stage.ABSTRACT): Wanted(Value.INCLUDE, own_opinion=False)
        for record, member, stage in wanted
        if stage == Stage.FULLTEXT
        and kept[record] not in settled
        and Place(kept[record], member, Stage.ABSTRACT) not in voted
    }


def _primary_reason(citation: Citation, stage: str) -> str | None:
    if citation.decisions and citation.decisions.reasons:
        return citation.decisions.reasons[0].strip() or NO_REASON
    return NO_REASON if stage == Stage.FULLTEXT else None


def _keep_out_of_agreement(vote_ids: set[int], kept: dict[int, int]) -> None:
    """Copies of one joint decision would pass for two people who agreed independently."""
    reveals = Reveal.objects.filter(record__in=kept.values()) if vote_ids else Reveal.objects.none()
    joint = [reveal.pk for reveal in reveals if any(vote["vote"] in vote_ids for vote in reveal.votes)]
    Reveal.objects.filter(id__in=joint).delete()


def _annotate(move: MoveIn, citations: dict[int, Citation], ballots: list[Ballot]) -> None:
    """They take the stage of the record's votes, so that they stay hidden for as long as those do."""
    by_record: dict[int, list[Ballot]] = {}
    for ballot in sorted(ballots, key=lambda ballot: ballot.stage != Stage.FULLTEXT):
        by_record.setdefault(ballot.record_id, []).append(ballot)
    review = move.batch.review
    had_labels = set(Label.objects.filter(record__in=citations).values_list("record", "name"))
    had_notes = set(Note.objects.filter(record__in=citations).values_list("record", "member", "text"))
    notes, labels = [], []
    for pk, citation in citations.items():
        its = by_record.get(pk, [])
        common = {"review": review, "record_id": pk, "stage": its[0].stage if its else Stage.ABSTRACT}
        for member_id, text in dict.fromkeys(_notes_on(move, citation, its)):
            if text and (pk, member_id, text) not in had_notes:
                notes.append(Note(member_id=member_id, text=text, shared=True, **common))
        # Files do not say who gave a label.
        giver = its[0].member_id if its else move.member_id
        names = (
            " ".join(name.split())[:LONGEST_LABEL] for name in (citation.decisions.labels if citation.decisions else ())
        )
        labels += [
            Label(member_id=giver, name=name, **common) for name in dict.fromkeys(names) if (pk, name) not in had_labels
        ]
    MovedAnnotation.objects.bulk_create(
        [MovedAnnotation(move_in=move, note=note) for note in Note.objects.bulk_create(notes)]
        + [MovedAnnotation(move_in=move, label=label) for label in Label.objects.bulk_create(labels)]
    )
    touch(review)


def _notes_on(move: MoveIn, citation: Citation, ballots: list[Ballot]) -> Iterator[tuple[int, str]]:
    if not (decisions := citation.decisions):
        return
    for choice in move.choices:
        if choice["voice"].startswith(REVIEWER):
            texts = decisions.notes.get(choice["voice"].removeprefix(REVIEWER), [])
            yield from ((choice["members"][0], text.strip()[:LONGEST_NOTE]) for text in texts)
    excluder = next((ballot.member_id for ballot in ballots if ballot.value == Value.EXCLUDE), None)
    if excluder and len(decisions.reasons) > 1:  # A vote holds only one.
        yield excluder, f"Reasons to exclude: {'; '.join(decisions.reasons)}"[:LONGEST_NOTE]


def _withdraw(move: MoveIn) -> None:
    review = move.batch.review
    same_place = {name: OuterRef(name) for name in ("record", "member", "stage")}
    later = Vote.objects.filter(id__gt=OuterRef("id"), **same_place)
    made = review.votes.filter(origin=Origin.IMPORTED, key__startswith=move.key_prefix)
    for ids in chunked(list(made.values_list("id", flat=True)), CHUNK):
        with transaction.atomic():
            review.lock()
            places = Vote.objects.filter(~Exists(later), id__in=ids).values_list("member", "record", "stage")
            cast_votes(
                review,
                [Ballot(who, record, Value.WITHDRAWN, stage, origin=Origin.IMPORTED) for who, record, stage in places],
            )
        time.sleep(BREATH)
    while rows := list(move.annotations.values_list("note", "label")[:500]):
        Note.objects.filter(id__in=[note for note, _ in rows if note]).delete()
        Label.objects.filter(id__in=[label for _, label in rows if label]).delete()
    touch(review)
