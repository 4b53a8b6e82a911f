"""An owner says whose votes a file's decisions are, or takes them back. A job then does the work."""

from dataclasses import dataclass, field
from typing import Any

from django.db import transaction
from django.shortcuts import get_object_or_404
from django.utils import timezone

from reviews.errors import Refusal
from reviews.jobs.queueing import request_job
from reviews.log import log_event, notify
from reviews.models import Batch, Member
from reviews.team.members import former_reviewer
from screening.models.moving import MoveIn
from screening.moving.voices import MEANINGS, moved_voices, preview


@dataclass(frozen=True)
class Choice:
    voice: str
    members: list[int] = field(default_factory=list)
    former_reviewers: list[str] = field(default_factory=list)
    """Names. Several people in all mean that the voice holds what they agreed on."""
    meanings: dict[str, str] | None = None
    """Keys of MEANINGS, by what the file says. None takes the guesses of the preview."""


def start_move_in(owner: Member, batch: Batch, choices: list[Choice], *, with_annotations: bool) -> MoveIn:
    voices = {voice.key: voice for voice in preview(batch).voices}
    if not choices:
        raise Refusal("Choose whose votes these decisions are.")
    with transaction.atomic():
        owner.review.lock()
        stored: list[dict[str, Any]] = []
        for choice in choices:
            if not (voice := voices.pop(choice.voice, None)):
                raise Refusal(f"The file has no reviewer or decision column “{choice.voice}”, or it is named twice.")
            if choice.voice in moved_voices(batch):
                raise Refusal(f"“{voice.name}” has been moved in already. Take those votes back first.")
            meanings = (
                {said.value: said.meaning for said in voice.values} if choice.meanings is None else choice.meanings
            )
            meanings = {value: meaning for value, meaning in meanings.items() if meaning}
            if not set(meanings.values()) <= MEANINGS.keys() or (voice.values and not meanings):
                raise Refusal(f"Say which vote each value of “{voice.name}” stands for.")
            stored.append({"voice": choice.voice, "members": _people(owner, choice, voice.name), "meanings": meanings})
        move_in = MoveIn.objects.create(batch=batch, member=owner, choices=stored, with_annotations=with_annotations)
        _request(move_in)
        log_event(owner, "moved-in", f"moved in the decisions of {batch.name} as votes", batch=batch.pk)
        others = {pk for choice in stored for pk in choice["members"]} - {owner.pk}
        notify(others, f"{owner} moved in decisions from {batch.name} as votes of yours.", batch.get_absolute_url())
    return move_in


def _people(owner: Member, choice: Choice, voice_name: str) -> list[int]:
    review = owner.review
    if review.members.filter(pk__in=choice.members).count() < len(set(choice.members)):
        raise Refusal("One of those people is not a member of this review.")
    names = filter(None, (" ".join(name.split()) for name in choice.former_reviewers))
    people = list(dict.fromkeys([*choice.members, *(former_reviewer(review, name).pk for name in names)]))
    if not people:
        raise Refusal(f"Name the person whose votes “{voice_name}” holds.")
    return people


def _request(move_in: MoveIn) -> None:
    move_in.job = request_job("move-in", move_in.batch.review, move_in=move_in.pk)
    move_in.save(update_fields=["job"])


@transaction.atomic
def take_back(owner: Member, move_in: MoveIn) -> None:
    """Withdraw the votes that it made and that have not been changed since, and remove its labels and notes."""
    owner.review.lock()
    if MoveIn.objects.filter(pk=move_in.pk, taken_back_at=None).update(taken_back_at=timezone.now()):
        log_event(owner, "moved-out", f"took back the votes that were moved in from {move_in.batch.name}")
    _request(move_in)


def move_in_or_404(member: Member, move_in_id: int) -> MoveIn:
    return get_object_or_404(MoveIn, pk=move_in_id, batch__review=member.review)


def move_ins_of(batch: Batch) -> list[MoveIn]:
    return list(MoveIn.objects.filter(batch=batch).select_related("job", "member").order_by("id"))
