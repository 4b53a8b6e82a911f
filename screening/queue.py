"""Which records a reviewer gets next.

In order: those that they owe a vote, skipped ones whose rest is over, those waiting for a second vote, then unread
ones by rank. A record on someone's screen is held for them, so that people working at once get different records.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import timedelta
from math import ceil

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from reviews.chunks import chunked
from reviews.models import Batch, Member, Record, Review
from reviews.records import kept_ids, kept_records
from screening.models import Duty, Origin, Outcome, Serving, Stage, Stance, Status
from screening.models.fulltext import SetAside
from screening.rankings import Advice, advice_for
from screening.rules.consensus import votes_needed
from screening.standing import sought, stopped_through
from screening.voting import recusals

HOLD = timedelta(minutes=10)
SKIP_REST = timedelta(minutes=10)
# Of the records held for a colleague, the first few may be on their screen. The others were only fetched ahead.
IN_VIEW = 2
_SECOND_VOTES_CONSIDERED = 2000


@dataclass(frozen=True)
class Queue:
    record_ids: list[int]
    advice: Advice | None
    pilot_ids: set[int]
    share_is_done: bool


@transaction.atomic
def next_records(member: Member, stage: str, limit: int, keep: Collection[int] = ()) -> Queue:
    """Serve and hold the next records. Those held before are let go, except `keep`, which are not served again."""
    member.review.lock()
    picker = _Picker(member, stage, limit, set(keep))
    picker.pick()
    picker.hold()
    return Queue(list(picker.picked), picker.advice, picker.pilot_ids, picker.share_is_done)


@transaction.atomic
def skip_record(member: Member, stage: str, record_id: int) -> None:
    """Not a vote: the record is free for others, and comes back to this member later."""
    member.review.lock()
    for kept in kept_ids(member.review, [record_id]).values():
        skipped = {"skipped_at": timezone.now(), "held_until": None}
        Serving.objects.update_or_create(
            record_id=kept,
            stage=stage,
            member=member,
            defaults=skipped,
            create_defaults={**skipped, "review": member.review, "origin": Origin.SEARCHED},
        )


class _Picker:
    def __init__(self, member: Member, stage: str, limit: int, keep: set[int]) -> None:
        self.member, self.review, self.stage, self.limit, self.keep = member, member.review, stage, limit, keep
        self.now = timezone.now()
        self.advice = advice_for(self.review, member) if stage == Stage.ABSTRACT else None
        self.stopped_through = stopped_through(self.review) if stage == Stage.ABSTRACT else 0
        self.picked: dict[int, str] = {}
        """Records, each with how it came up."""
        self.pilot_ids: set[int] = set()
        self.share_is_done = False

        unanswered = list(Serving.objects.filter(review=self.review, stage=stage, voted=False).order_by("id"))
        self.mine = {row.record_id: row for row in unanswered if row.member_id == member.pk}
        others = [row for row in unanswered if row.member_id != member.pk]
        self.lapsed = [row.pk for row in others if not row.skipped_at and not self._is_live(row)]
        self.holds = [row for row in others if self._is_live(row)]
        self.held = Counter(row.record_id for row in self.holds)
        self.skipped = sorted((row for row in self.mine.values() if row.skipped_at), key=lambda row: row.skipped_at)  # type: ignore[arg-type,return-value]
        self.passed_over = keep | {record for _, record in recusals({member.pk})}

    def _is_live(self, serving: Serving) -> bool:
        return serving.held_until is not None and serving.held_until > self.now

    @property
    def room(self) -> int:
        return self.limit - len(self.picked)

    def pick(self) -> None:
        resting = {row.record_id for row in self.skipped if row.skipped_at and row.skipped_at > self.now - SKIP_REST}
        owed = self._owed(len(resting))
        self._take_owed([duty for duty in owed if duty[0] not in resting])
        self.share_is_done = self._share_is_done()
        if not self.share_is_done:
            for record_ids, origin in self._candidates(resting):
                self._take([pk for pk in record_ids if pk not in resting], origin)
                if not self.room:
                    return
            self._take([row.record_id for row in self.skipped], Origin.RANKED)
        self._take_owed(owed)
        if not self.picked and not self.share_is_done:
            self._take_from_colleagues()

    def _owed(self, spare: int) -> list[tuple[int, str, int | None]]:
        duties = Duty.objects.filter(member=self.member, stage=self.stage, owed=True)
        duties = duties.filter(record__batch__status=Batch.Status.DONE).order_by("id")
        if self.stage == Stage.FULLTEXT:
            duties = duties.filter(record__in=self._readable().values("record"))
        rows = duties.values_list("record", "record__merged_into", "origin", "pilot")
        return [(kept or pk, origin, pilot) for pk, kept, origin, pilot in rows[: self.limit + spare + len(self.keep)]]

    def _take_owed(self, duties: list[tuple[int, str, int | None]]) -> None:
        for record_id, origin, pilot in duties:
            if self.room and record_id not in self.passed_over:
                self.picked.setdefault(record_id, origin)
                if pilot:
                    self.pilot_ids.add(record_id)

    def _share_is_done(self) -> bool:
        if self.member.share is None or self.stage != Stage.ABSTRACT:
            return False
        done = Stance.objects.filter(member=self.member, stage=self.stage).count()
        left = ceil(self.review.record_count * self.member.share / 100) - done - len(self.keep)
        self.limit = max(len(self.picked), min(self.limit, left))
        return not self.room and left <= 0

    def _candidates(self, resting: set[int]) -> Iterator[tuple[list[int], str]]:
        """Lazily, since the first few usually fill the queue."""
        ranked = self.advice is not None and self.advice.ranking.method != Review.Order.RANDOM
        origin = Origin.RANKED if ranked else Origin.RANDOM
        size = self.limit + len(self.keep) + 10
        yield [row.record_id for row in self.skipped], origin
        for record_ids in chunked(self._awaiting_second_votes(), size):
            yield record_ids, origin
        if self.advice:
            arrays, start = self.advice.arrays, 0
            while start < len(arrays.order):
                chunk = arrays.record_ids.take(arrays.order[start : start + size], mode="clip")
                yield chunk[chunk > self.stopped_through].tolist(), origin
                start, size = start + size, min(size * 2, 2000)
            if self.picked and self.advice.ranking.records_version == self.review.records_version:
                return
        # Whatever no ranking covers yet, and all full texts.
        unread = self._unread()[: self.limit + len(self.held) + len(self.passed_over) + len(resting)]
        yield list(unread), Origin.RANDOM

    def _awaiting_second_votes(self) -> list[int]:
        mine = Stance.objects.filter(outcome=OuterRef("pk"), member=self.member)
        waiting = Outcome.objects.filter(review=self.review, stage=self.stage, status=Status.PENDING, open_places__gt=0)
        rows = waiting.exclude(Exists(mine)).order_by("-from_queue", "id").values_list("record", "from_queue")
        found = list(rows[:_SECOND_VOTES_CONSIDERED])
        # In the order first served, so that the stopping test is not held up; imported and bulk ones by rank.
        others = [pk for pk, from_queue in found if not from_queue]
        if self.advice and others:
            others = [others[place] for place in (-self.advice.scores(others)).argsort(kind="stable")]
        return [pk for pk, from_queue in found if from_queue] + others

    def _unread(self) -> QuerySet:
        if self.stage == Stage.FULLTEXT:
            started = Outcome.objects.filter(record=OuterRef("record"), stage=self.stage)
            return self._readable().exclude(Exists(started)).order_by("id").values_list("record", flat=True)
        started = Outcome.objects.filter(record=OuterRef("pk"), stage=self.stage)
        records = (
            kept_records(self.review).filter(id__gt=self.stopped_through)
            if self.stopped_through
            else kept_records(self.review)
        )
        return records.exclude(Exists(started)).order_by("draw").values_list("id", flat=True)

    def _readable(self) -> QuerySet[Outcome]:
        return sought(self.review).exclude(record__in=SetAside.objects.of(self.review).values("kept_id"))

    def _take(self, record_ids: list[int], origin: str) -> None:
        record_ids = [pk for pk in record_ids if pk not in self.picked and pk not in self.passed_over]
        places = self._open_places(record_ids) if record_ids and self.room else {}
        for pk in record_ids:
            if self.room and places.get(pk, 0) > self.held[pk]:
                self.picked[pk] = origin

    def _open_places(self, record_ids: list[int]) -> dict[int, int]:
        """How many more votes each record needs, for those that this member could give one."""
        records = Record.objects.filter(id__in=record_ids, batch__review=self.review).kept()
        if self.stage == Stage.FULLTEXT:
            records = records.filter(id__in=self._readable().values("record"))
        draws = dict(records.values_list("id", "draw"))
        places = {
            pk: votes_needed(self.review, self.stage, draw) for pk, draw in draws.items() if pk > self.stopped_through
        }
        mine = Stance.objects.filter(outcome=OuterRef("pk"), member=self.member)
        outcomes = Outcome.objects.filter(record__in=list(draws), stage=self.stage).annotate(voted=Exists(mine))
        for pk, open_places, voted in outcomes.values_list("record", "open_places", "voted"):
            places[pk] = 0 if voted else open_places
        return places

    def _take_from_colleagues(self) -> None:
        """With nothing else left, take half of what others have only fetched ahead, from the far end."""
        by_member = defaultdict(list)
        for serving in self.holds:
            by_member[serving.member_id].append(serving)
        for servings in by_member.values():
            ahead = [row for row in servings[IN_VIEW:] if not row.skipped_at]
            for serving in ahead[len(ahead) // 2 :][-self.limit :]:
                self.held[serving.record_id] -= 1
            before = set(self.picked)
            self._take([row.record_id for row in ahead], ahead[0].origin if ahead else Origin.RANKED)
            self.lapsed += [row.pk for row in ahead if row.record_id in self.picked.keys() - before]

    def hold(self) -> None:
        """Write the new holds. Records only fetched ahead get new rows, so that ids stay in the order of serving."""
        lasting = {pk: row for pk, row in self.mine.items() if row.skipped_at or pk in self.keep}
        dropped = self.lapsed + [row.pk for pk, row in self.mine.items() if pk not in lasting]
        for ids in chunked(dropped, 900):
            Serving.objects.filter(id__in=ids).delete()
        until = self.now + HOLD
        in_use = self.keep | set(self.picked)
        Serving.objects.filter(id__in=[row.pk for pk, row in lasting.items() if pk in in_use]).update(held_until=until)
        idle = [row.pk for pk, row in lasting.items() if pk not in in_use and row.held_until]
        Serving.objects.filter(id__in=idle).update(held_until=None)
        # A record on screen whose hold had lapsed is still read from the queue.
        unheld = kept_ids(self.review, self.keep - set(self.mine)).values()
        served = {**dict.fromkeys(unheld, Origin.RANKED if self.advice else Origin.RANDOM), **self.picked}
        Serving.objects.bulk_create(
            [
                Serving(
                    review=self.review,
                    record_id=pk,
                    member=self.member,
                    stage=self.stage,
                    origin=origin,
                    held_until=until,
                )
                for pk, origin in served.items()
                if pk not in lasting
            ],
            ignore_conflicts=True,
        )
