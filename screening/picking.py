"""Which records a reviewer gets next.

In order: those that they owe a vote, skipped ones whose rest is over, those waiting for a second vote, then unread
ones by rank. A record on someone's screen is held for them, so that people working at once get different records.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from datetime import datetime, timedelta
from math import ceil
from operator import attrgetter
from typing import NamedTuple

from django.db.models import Case, Exists, OuterRef, Q, QuerySet, When
from django.utils import timezone

from reviews.chunks import chunked
from reviews.models import Batch, Member, Record, Review
from reviews.prepared import prepared
from reviews.records import kept_ids, kept_records
from screening.models import Duty, Origin, Outcome, Serving, Stage, Stance, Status
from screening.models.fulltext import Pdf, SetAside
from screening.rankings import advice_for
from screening.rules.consensus import votes_needed
from screening.standing import sought, stopped_through
from screening.voting import recusals

HOLD = timedelta(minutes=10)
SKIP_REST = timedelta(minutes=10)
# Of the votes that are owed or due, only so many are looked at in one go.
_CONSIDERED = 2000


class _Served(NamedTuple):
    pk: int
    record_id: int
    member_id: int
    origin: str
    spare: bool
    held_until: datetime | None
    skipped_at: datetime | None


@prepared
def _unanswered(review_id: int, stage: str) -> QuerySet:
    return (
        Serving.objects.filter(review=review_id, stage=stage, voted=False).order_by("id").values_list(*_Served._fields)
    )


@prepared
def _duties(member_id: int, stage: str) -> QuerySet:
    duties = Duty.objects.filter(member=member_id, stage=stage, owed=True, record__batch__status=Batch.Status.DONE)
    return duties.order_by("id").values_list("record", "record__merged_into", "origin", "pilot")[:_CONSIDERED]


def _voted_by(member_id: int) -> Exists:
    return Exists(Stance.objects.filter(outcome=OuterRef("pk"), member=member_id))


def _waiting(review_id: int, stage: str, member_id: int) -> QuerySet[Outcome]:
    waiting = Outcome.objects.filter(review=review_id, stage=stage, status=Status.PENDING, open_places__gt=0)
    return waiting.exclude(_voted_by(member_id))


@prepared
def _due(review_id: int, stage: str, member_id: int) -> QuerySet:
    """Not those with bulk votes alone: thousands of unlikely records would push ahead of the likely ones."""
    read = Stance.objects.filter(outcome=OuterRef("pk")).exclude(vote__origin=Origin.BULK)
    rows = _waiting(review_id, stage, member_id).filter(Q(from_queue=True) | Exists(read)).order_by("-from_queue", "id")
    return rows.values_list("record", "from_queue")[:_CONSIDERED]


@prepared
def _kept(record_ids: Collection[int]) -> QuerySet:
    # The review is checked by the caller: named here, it leads SQLite to read all of that review's records.
    return Record.objects.filter(id__in=record_ids).kept().values_list("id", "draw", "review")


@prepared
def _started(record_ids: Collection[int], stage: str, member_id: int) -> QuerySet:
    outcomes = Outcome.objects.filter(record__in=record_ids, stage=stage)
    return outcomes.values_list("record", "open_places", _voted_by(member_id))


class Picker:
    def __init__(self, member: Member, stage: str, limit: int, keep: set[int]) -> None:
        self.member, self.review, self.stage, self.limit, self.keep = member, member.review, stage, limit, keep
        self.now = timezone.now()
        self.advice = advice_for(self.review, member) if stage == Stage.ABSTRACT else None
        self.stopped_through = stopped_through(self.review) if stage == Stage.ABSTRACT else 0
        self.picked: dict[int, str] = {}
        """Records, each with how it came up."""
        self.pilot_ids: set[int] = set()
        self.pilot_left = 0
        self.share_is_done = False

        unanswered = [_Served(*row) for row in _unanswered(self.review.pk, stage)]
        self.mine = {row.record_id: row for row in unanswered if row.member_id == member.pk}
        others = [row for row in unanswered if row.member_id != member.pk]
        self.holds = [row for row in others if row.held_until and row.held_until > self.now]
        self.lapsed = [
            row.pk for row in others if not (row.skipped_at or (row.held_until and row.held_until > self.now))
        ]
        self.held = Counter(row.record_id for row in self.holds)
        self.skipped = sorted((row for row in self.mine.values() if row.skipped_at), key=attrgetter("skipped_at"))
        self.passed_over = keep | {record for _, record in recusals({member.pk})}

    @property
    def room(self) -> int:
        return self.limit - len(self.picked)

    def pick(self) -> None:
        resting = {row.record_id for row in self.skipped if row.skipped_at and row.skipped_at > self.now - SKIP_REST}
        owed = self._owed()
        self.pilot_left = sum(bool(pilot) for _, _, pilot in owed)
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

    def _owed(self) -> list[tuple[int, str, int | None]]:
        duties = [(kept or pk, origin, pilot) for pk, kept, origin, pilot in _duties(self.member.pk, self.stage)]
        readable = self._of_these_readable([duty[0] for duty in duties])
        return [duty for duty in duties if duty[0] in readable]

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
        waiting = _waiting(self.review.pk, self.stage, self.member.pk).order_by("id")
        yield list(waiting.values_list("record", flat=True)[:_CONSIDERED]), origin

    def _awaiting_second_votes(self) -> list[int]:
        found = _due(self.review.pk, self.stage, self.member.pk)
        # In the order first served, so that the stopping test is not held up; the others by rank.
        others = [pk for pk, from_queue in found if not from_queue]
        if self.advice and others:
            others = [others[place] for place in (-self.advice.scores(others)).argsort(kind="stable")]
        return [pk for pk, from_queue in found if from_queue] + others

    def _unread(self) -> QuerySet:
        if self.stage == Stage.FULLTEXT:
            started = Outcome.objects.filter(record=OuterRef("record"), stage=self.stage)
            has_pdf = Q(record__in=Pdf.objects.of(self.review).values("kept_id"))
            unread = self._readable().exclude(Exists(started))
            return unread.order_by(Case(When(has_pdf, then=0), default=1), "id").values_list("record", flat=True)
        started = Outcome.objects.filter(record=OuterRef("pk"), stage=self.stage)
        records = kept_records(self.review).exclude(Exists(started))
        if self.stopped_through:
            records = records.filter(id__gt=self.stopped_through)
        return records.order_by("draw").values_list("id", flat=True)

    def _readable(self) -> QuerySet[Outcome]:
        return sought(self.review).exclude(record__in=SetAside.objects.of(self.review).values("kept_id"))

    def _of_these_readable(self, record_ids: list[int]) -> set[int]:
        if self.stage == Stage.ABSTRACT or not record_ids:
            return set(record_ids)
        return set(self._readable().filter(record__in=record_ids).values_list("record", flat=True))

    def _take(self, record_ids: list[int], origin: str) -> None:
        most = self.review.abstract_votes if self.stage == Stage.ABSTRACT else self.review.fulltext_votes
        wanted = [
            pk for pk in record_ids if self.held[pk] < most and pk not in self.picked and pk not in self.passed_over
        ]
        places = self._open_places(wanted) if self.room else {}
        for pk in wanted:
            if self.room and places.get(pk, 0) > self.held[pk]:
                self.picked[pk] = origin

    def _open_places(self, record_ids: list[int]) -> dict[int, int]:
        """How many more votes each record needs, for those that this member could give one."""
        readable = self._of_these_readable(record_ids)
        draws = {pk: draw for pk, draw, review in _kept(readable) if review == self.review.pk}
        places = {
            pk: votes_needed(self.review, self.stage, draw) for pk, draw in draws.items() if pk > self.stopped_through
        }
        for pk, open_places, voted in _started(draws.keys(), self.stage, self.member.pk):
            places[pk] = 0 if voted else open_places
        return places

    def _take_from_colleagues(self) -> None:
        """With nothing else left, take half of what others have only fetched ahead, from the far end."""
        by_member = defaultdict(list)
        for serving in self.holds:
            by_member[serving.member_id].append(serving)
        for servings in by_member.values():
            ahead = [row for row in servings if row.spare and not row.skipped_at]
            for serving in ahead[len(ahead) // 2 :][-self.limit :]:
                self.held[serving.record_id] -= 1
            before = set(self.picked)
            self._take([row.record_id for row in ahead], ahead[0].origin if ahead else Origin.RANKED)
            self.lapsed += [row.pk for row in ahead if row.record_id in self.picked.keys() - before]

    def hold(self, in_view: int) -> None:
        """Write the new holds. Records only fetched ahead get new rows, so that ids stay in the order of serving."""
        lasting = {pk: row for pk, row in self.mine.items() if row.skipped_at or pk in self.keep}
        dropped = self.lapsed + [row.pk for pk, row in self.mine.items() if pk not in lasting]
        for ids in chunked(dropped, 900):
            Serving.objects.filter(id__in=ids).delete()
        until = self.now + HOLD
        in_use = self.keep | set(self.picked)
        fresh = {pk for pk, row in lasting.items() if row.held_until and row.held_until > until - HOLD / 10}
        if renewed := [row.pk for pk, row in lasting.items() if pk in in_use and pk not in fresh]:
            Serving.objects.filter(id__in=renewed).update(held_until=until)
        if in_sight := [row.pk for pk, row in lasting.items() if pk in self.keep and row.spare]:
            Serving.objects.filter(id__in=in_sight).update(spare=False)
        if idle := [row.pk for pk, row in lasting.items() if pk not in in_use and row.held_until]:
            Serving.objects.filter(id__in=idle).update(held_until=None)
        # A record on screen whose hold had lapsed is still read from the queue.
        unheld = kept_ids(self.review, self.keep - set(self.mine)).values()
        served = {**dict.fromkeys(unheld, Origin.RANKED if self.advice else Origin.RANDOM), **self.picked}
        spare = set(list(self.picked)[in_view:])
        Serving.objects.bulk_create(
            [
                Serving(
                    review_id=self.review.pk,
                    record_id=pk,
                    member_id=self.member.pk,
                    stage=self.stage,
                    origin=origin,
                    held_until=until,
                    spare=pk in spare,
                )
                for pk, origin in served.items()
                if pk not in lasting
            ],
            ignore_conflicts=True,
        )
