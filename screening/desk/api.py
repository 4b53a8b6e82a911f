from typing import Any

from rest_framework import serializers

from reviews.models import Can
from reviews.records import citations_by_id
from reviews.web.api import Call, IdField, PageQuery, endpoint, page_of, paged
from screening import annotating
from screening.desk.cards import build_cards, record_or_404
from screening.desk.story import record_standing, record_story
from screening.desk.votes import my_votes
from screening.duties import step_aside, step_back_in
from screening.models import Note, Stage, Value, Vote
from screening.queue import next_records, skip_record
from screening.rankings import suggestions_for
from screening.voting import cast_vote


def stage_field() -> serializers.ChoiceField:
    return serializers.ChoiceField(Stage.values, default=Stage.ABSTRACT.value)


class CitationShape(serializers.Serializer):
    id = serializers.IntegerField()
    title = serializers.CharField()
    abstract = serializers.CharField()
    authors = serializers.ListField(child=serializers.CharField())
    year = serializers.IntegerField(allow_null=True)
    journal = serializers.CharField()
    doi = serializers.CharField()
    pmid = serializers.CharField()


def _shown(record_id: int, citation: object) -> dict[str, Any]:
    return {"id": record_id} | {
        name: getattr(citation, name) for name in CitationShape._declared_fields if name != "id"
    }


class QueueQuery(serializers.Serializer):
    limit = serializers.IntegerField(min_value=1, max_value=500, default=10)
    stage = stage_field()


class QueuedRecord(CitationShape):
    suggestion = serializers.ChoiceField(["include", "exclude"], allow_null=True)


class QueueModel(serializers.Serializer):
    trained_on = serializers.IntegerField(help_text="The number of labels behind the order.")


class QueueReply(serializers.Serializer):
    results = QueuedRecord(many=True)
    model = QueueModel(allow_null=True)
    still_needed = serializers.CharField(allow_null=True, help_text="Why there are no suggestions yet.")


@endpoint(Can.VOTE, query=QueueQuery, reply=QueueReply)
def get_queue(call: Call) -> dict[str, Any]:
    """The next records for you. They are held for you for ten minutes, or until you ask again."""
    queue = next_records(call.member, call.data["stage"], call.data["limit"])
    ids, ranking = queue.record_ids, queue.advice.ranking if queue.advice else None
    citations = citations_by_id(ids)
    return {
        "results": [
            {**_shown(pk, citations[pk]), "suggestion": suggestion}
            for pk, suggestion in zip(ids, suggestions_for(queue.advice, ids), strict=True)
        ],
        "model": ranking if ranking and ranking.trained_on else None,
        "still_needed": ranking and (ranking.still_needed or None),
    }


class NewVote(serializers.Serializer):
    record = IdField()
    value = serializers.ChoiceField(Value.values, help_text="`withdrawn` takes your vote back.")
    key = serializers.CharField(max_length=200, default=None, help_text="A repeated key changes nothing.")
    stage = stage_field()
    reason = IdField(allow_null=True, default=None)


class StoredVote(serializers.Serializer):
    record = serializers.IntegerField(source="record_id")
    stage = serializers.CharField()
    value = serializers.CharField()
    reason = serializers.IntegerField(source="reason_id", allow_null=True)
    origin = serializers.CharField()
    criteria_version = serializers.IntegerField()
    created_at = serializers.DateTimeField()


@endpoint(Can.VOTE, body=NewVote, reply=StoredVote, status=201)
def vote(call: Call) -> Vote:
    """Vote on a record. A later vote replaces yours."""
    data = call.data
    return cast_vote(
        call.member, data["record"], data["value"], stage=data["stage"], reason_id=data["reason"], key=data["key"]
    )


class MyVotesQuery(PageQuery):
    stage = stage_field()
    value = serializers.ChoiceField(Value.values, default="")
    outdated = serializers.BooleanField(default=False, help_text="Only votes made under earlier criteria.")


@endpoint(Can.VIEW, query=MyVotesQuery, reply=page_of(StoredVote))
def list_my_votes(call: Call) -> dict[str, Any]:
    """Your votes that count now, newest first."""
    page = paged(call, my_votes(call.member, call.data["stage"], call.data["value"], call.data["outdated"]))
    for stance in page["results"]:
        stance.vote.record_id = stance.record_id
    return {**page, "results": [stance.vote for stance in page["results"]]}


class Skip(serializers.Serializer):
    record = IdField()
    stage = stage_field()


@endpoint(Can.VOTE, body=Skip)
def skip(call: Call) -> None:
    """Pass over a record. It is not a vote, and the record comes back."""
    skip_record(call.member, call.data["stage"], call.data["record"])


class SeenVote(serializers.Serializer):
    member = serializers.IntegerField(source="member_id")
    name = serializers.CharField(source="member")
    value = serializers.CharField()
    reason = serializers.CharField(allow_null=True)


class StageShape(serializers.Serializer):
    stage = serializers.CharField()
    status = serializers.CharField(source="outcome.status", default="pending")
    votes = SeenVote(many=True)
    hidden_votes = serializers.IntegerField()


class NoteShape(serializers.Serializer):
    id = serializers.IntegerField(read_only=True)
    name = serializers.CharField(source="member", read_only=True)
    text = serializers.CharField(max_length=annotating.LONGEST_NOTE)
    shared = serializers.BooleanField(default=False)
    created_at = serializers.DateTimeField(read_only=True)


class LineShape(serializers.Serializer):
    at = serializers.DateTimeField()
    who = serializers.CharField()
    text = serializers.CharField()
    record = serializers.IntegerField(source="record_id", allow_null=True)


class RecordReply(CitationShape):
    stages = StageShape(many=True)
    stepped_aside = serializers.BooleanField()
    labels = serializers.ListField(child=serializers.CharField())
    notes = NoteShape(many=True)
    history = LineShape(many=True)


@endpoint(Can.VIEW, reply=RecordReply)
def get_record(call: Call, record_id: int) -> dict[str, Any]:
    """A record with its outcomes and history, and the votes, labels and notes that you may see."""
    record = record_or_404(call.member, record_id)
    [card] = build_cards(call.member, [record.pk])
    standing = record_standing(call.member, record)
    return _shown(record.pk, card.citation) | {
        "stages": standing.stages,
        "stepped_aside": standing.stepped_aside,
        "labels": [name for name, _ in card.labels],
        "notes": card.notes,
        "history": record_story(call.member, record),
    }


class LabelName(serializers.Serializer):
    name = serializers.CharField(max_length=annotating.LONGEST_LABEL)


@endpoint(Can.VOTE, body=LabelName)
def add_label(call: Call, record_id: int) -> None:
    annotating.add_label(call.member, [record_or_404(call.member, record_id).pk], call.data["name"])


@endpoint(Can.VOTE, query=LabelName)
def remove_label(call: Call, record_id: int) -> None:
    """Remove a label that you gave."""
    annotating.remove_label(call.member, [record_or_404(call.member, record_id).pk], call.data["name"])


@endpoint(Can.VOTE, body=NoteShape, reply=NoteShape, status=201)
def add_note(call: Call, record_id: int) -> Note:
    """A shared note is shown to others once they may see the record's votes. Conflicts are discussed this way."""
    record = record_or_404(call.member, record_id)
    return annotating.add_note(call.member, record.pk, call.data["text"], shared=call.data["shared"])


@endpoint(Can.VOTE)
def delete_note(call: Call, note_id: int) -> None:
    """Delete a note that you wrote."""
    annotating.delete_note(call.member, note_id)


@endpoint(Can.VOTE)
def step_aside_from_record(call: Call, record_id: int) -> None:
    """For a study of your own: your votes on it are withdrawn, and it is never served to you."""
    step_aside(call.member, record_or_404(call.member, record_id))


@endpoint(Can.VOTE)
def take_record_up_again(call: Call, record_id: int) -> None:
    step_back_in(call.member, record_or_404(call.member, record_id))
