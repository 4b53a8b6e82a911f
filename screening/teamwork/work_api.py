"""The pilot, conflicts and history."""

from collections import defaultdict
from typing import Any

from django.http import HttpResponseBase
from rest_framework import serializers

from reviews.models import Can
from reviews.records import citations_by_id
from reviews.web.api import FILE, Call, IdField, PageQuery, endpoint, page_of, paged
from screening.blinding import visible_stances
from screening.desk.api import LineShape, SeenVote, stage_field
from screening.desk.cards import record_or_404
from screening.models import Value
from screening.teamwork import conflicts, pilots
from screening.teamwork.history import KINDS, history, history_csv


class PilotSize(serializers.Serializer):
    size = serializers.IntegerField(min_value=1, max_value=pilots.LARGEST_PILOT, default=50)


class PilotPerson(serializers.Serializer):
    name = serializers.CharField()
    asked = serializers.IntegerField()
    voted = serializers.IntegerField()


class PilotShape(serializers.Serializer):
    records = serializers.ListField(child=serializers.IntegerField(), source="record_ids")
    people = PilotPerson(many=True)
    is_over = serializers.BooleanField()


class PilotReply(serializers.Serializer):
    pilot = PilotShape(allow_null=True)


@endpoint(Can.VIEW, reply=PilotReply)
def get_pilot(call: Call) -> dict[str, Any]:
    """The latest pilot."""
    return {"pilot": pilots.latest_pilot(call.member.review)}


@endpoint(Can.MANAGE, body=PilotSize, reply=PilotReply, status=201)
def start_pilot(call: Call) -> dict[str, Any]:
    """Put the same random sample of unread records first in everybody's queue."""
    pilots.start_pilot(call.member, call.data["size"])
    return {"pilot": pilots.latest_pilot(call.member.review)}


@endpoint(Can.MANAGE)
def end_pilot(call: Call) -> None:
    """Stop waiting for the votes that the pilot still lacks."""
    pilots.end_pilot(call.member)


class ConflictsQuery(PageQuery):
    stage = stage_field()
    resolved = serializers.BooleanField(default=False)


class ConflictShape(serializers.Serializer):
    record = serializers.IntegerField()
    title = serializers.CharField()
    status = serializers.CharField()
    votes = SeenVote(many=True)


@endpoint(Can.VIEW, query=ConflictsQuery, reply=page_of(ConflictShape))
def list_conflicts(call: Call) -> dict[str, Any]:
    page = paged(call, conflicts.conflicts(call.member.review, call.data["stage"], resolved=call.data["resolved"]))
    outcomes = list(page["results"])
    citations, votes = citations_by_id(outcome.record_id for outcome in outcomes), defaultdict(list)
    stances = visible_stances(call.member).filter(outcome__in=outcomes)
    for stance in stances.select_related("member", "reason").order_by("vote"):
        votes[stance.record_id].append(stance)
    rows = [
        {"record": o.record_id, "title": citations[o.record_id].title, "status": o.status, "votes": votes[o.record_id]}
        for o in outcomes
    ]
    return {**page, "results": rows}


class AtStage(serializers.Serializer):
    stage = stage_field()


class NewResolution(AtStage):
    value = serializers.ChoiceField([Value.INCLUDE.value, Value.EXCLUDE.value])
    reason = IdField(allow_null=True, default=None)


@endpoint(Can.RESOLVE, body=NewResolution)
def resolve_conflict(call: Call, record_id: int) -> None:
    record = record_or_404(call.member, record_id)
    conflicts.resolve(call.member, record, call.data["stage"], call.data["value"], call.data["reason"])


@endpoint(Can.RESOLVE, query=AtStage)
def reopen_conflict(call: Call, record_id: int) -> None:
    conflicts.reopen(call.member, record_or_404(call.member, record_id), call.data["stage"])


class HistoryQuery(PageQuery):
    kind = serializers.ChoiceField(list(KINDS), default="actions")


@endpoint(Can.VIEW, query=HistoryQuery, reply=page_of(LineShape))
def list_history(call: Call) -> dict[str, Any]:
    """Newest first. Votes that are hidden from you are left out."""
    rows, in_words = history(call.member, call.data["kind"])
    page = paged(call, rows)
    return {**page, "results": [in_words(row) for row in page["results"]]}


@endpoint(Can.VIEW, reply=FILE)
def export_history(call: Call) -> HttpResponseBase:
    return history_csv(call.member)
