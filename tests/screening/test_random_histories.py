"""Random histories of a review, checked after each step against a naive account of the rules."""

import random
from contextlib import suppress

import pytest

from reviews.errors import Refusal
from screening.deduplicating.pairs import decide_pair, propose_pair
from screening.models import Stop
from screening.moving.undoing import undo_import
from screening.queue import next_records
from screening.reports.prisma import prisma_counts
from screening.teamwork.conflicts import reopen, resolve
from screening.teamwork.membership import remove_member
from screening.teamwork.procedure import set_procedure
from screening.voting import Ballot, cast_votes
from tests.cast import invented

INCLUSIVENESS = ["exclude", "maybe", "include"]


class History:
    def __init__(self, team, seed):
        self.team, self.chance = team, random.Random(seed)
        self.voters = ["alice", "bob", "carol", "rita"]
        self.reasons = list(team.review.reasons.values_list("id", flat=True)[:2])
        self.acknowledged = set()
        # Each vote as (member, stage, record, value, the records merged with it at the time), oldest first.
        self.log = []
        self.add_records()

    def groups(self):
        groups = {}
        for pk, kept in self.team.review.records.published().order_by("id").values_list("id", "merged_into"):
            groups.setdefault(kept or pk, set()).add(pk)
        return groups

    def add_records(self):
        self.team.add(self.chance.sample(invented(12), 4), method=self.chance.choice(["database", "other"]))

    def vote(self):
        member, groups = getattr(self.team, self.chance.choice(self.voters)), self.groups()
        stage = self.chance.choice(["abstract", "abstract", "fulltext"])
        served = next_records(member, stage, 1).record_ids if self.chance.random() < 0.6 else []
        record = self.chance.choice(served or list(groups))
        value = self.chance.choice(["include", "include", "maybe", "exclude", "exclude", "withdrawn"])
        reason = self.chance.choice(self.reasons) if value == "exclude" else None
        automated = value == "exclude" and stage == "abstract" and self.chance.random() < 0.2
        ballot = Ballot(member.pk, record, value, stage, reason, f"key-{self.chance.random()}", automated=automated)
        # Sent twice, as a browser does when an answer is lost.
        first, again = (cast_votes(member.review, [ballot])[0] for _ in range(2))
        if not isinstance(first, Refusal):
            assert again == first
            self.acknowledged.add(first.pk)
            self.log.append((member.pk, stage, record, value, groups[record]))

    def merge(self):
        if len(groups := list(self.groups())) > 2:
            decide_pair(self.team.alice, propose_pair(self.team.alice, *self.chance.sample(groups, 2)).pk, "merged")

    def unmerge(self):
        if pairs := list(self.team.review.pairs.filter(state="merged").order_by("id")):
            decide_pair(self.team.alice, self.chance.choice(pairs).pk, "apart")

    def resolve(self):
        for outcome in self.team.review.outcomes.filter(status="conflict").order_by("id")[:1]:
            value, reason = self.chance.choice([("include", None), ("exclude", self.reasons[0])])
            resolve(self.team.alice, outcome.record, outcome.stage, value, reason)

    def reopen(self):
        for outcome in self.team.review.outcomes.exclude(resolution=None).order_by("id")[:1]:
            reopen(self.team.alice, outcome.record, outcome.stage)

    def change_settings(self):
        set_procedure(
            self.team.alice,
            unblinding_confirmed=True,
            abstract_votes=self.chance.choice([1, 2, 2, 3]),
            fulltext_votes=self.chance.choice([1, 2]),
            second_vote_percent=self.chance.choice([50, 100]),
        )

    def leave(self):
        if len(self.voters) > 2:
            remove_member(self.team.alice, getattr(self.team, self.voters.pop()))

    def stop(self):
        Stop.objects.create(
            review=self.team.review, member=self.team.alice, last_record_id=max(self.groups()), account=""
        )

    def undo_import(self):
        batches = list(self.team.review.batches.filter(status="done").order_by("id"))
        if len(batches) < 2:
            return
        groups, before = self.groups(), self.expected_votes()
        undo_import(self.team.alice, self.chance.choice(batches), votes_lost=10**6)
        # The votes on a publication stay for as long as any copy of it does.
        heirs = {old: kept for kept, left in self.groups().items() for old, group in groups.items() if left & group}
        carried = {(member, stage, heirs[old]): value for (member, stage, old), value in before.items() if old in heirs}
        assert self.counted_votes() == carried
        votes = self.team.review.votes.order_by("id")
        assert self.acknowledged <= {vote.pk for vote in votes}
        self.acknowledged = {vote.pk for vote in votes}
        self.log = [(v.member_id, v.stage, v.record_id, v.value, {v.record_id, *(v.covers or ())}) for v in votes]

    def counted_votes(self):
        rows = list(self.team.review.stances.values_list("member", "stage", "record", "value"))
        assert len({row[:3] for row in rows}) == len(rows)
        return {row[:3]: row[3] for row in rows}

    def expected_votes(self):
        expected = {}
        for kept, group in self.groups().items():
            last = {
                (m, s, r): (n, value, covered) for n, (m, s, r, value, covered) in enumerate(self.log) if r in group
            }
            for (member, stage, record), (when, value, _) in last.items():
                replaced = any(
                    key[:2] == (member, stage) and n > when and record in c for key, (n, _, c) in last.items()
                )
                if value != "withdrawn" and not replaced:
                    place = member, stage, kept
                    expected[place] = max(expected.get(place, "exclude"), value, key=INCLUSIVENESS.index)
        return expected

    def check(self):
        review, expected = self.team.review, self.expected_votes()
        assert set(review.votes.values_list("id", flat=True)) == self.acknowledged
        assert self.counted_votes() == expected
        outcomes = list(review.outcomes.select_related("record"))
        assert {(row.stage, row.record_id) for row in outcomes} == {key[1:] for key in expected}
        for outcome in outcomes:
            values = [value for key, value in expected.items() if key[1:] == (outcome.stage, outcome.record_id)]
            assert outcome.votes == len(values)
            if outcome.stage == "abstract" and not outcome.resolution_id:
                needed = review.abstract_votes if outcome.record.draw % 100 < review.second_vote_percent else 1
                mixed = {0: "include", len(values): "exclude"}.get(values.count("exclude"), "conflict")
                assert outcome.status == ("pending" if len(values) < needed else mixed)
        self.check_prisma(review, outcomes)

    def check_prisma(self, review, outcomes):
        counts = prisma_counts(review)
        assert counts["identified"] == review.records.published().count()
        assert counts["identified"] - counts["duplicates"] == review.record_count == len(self.groups())
        assert counts["sought"] == sum((row.stage, row.status) == ("abstract", "include") for row in outcomes)
        for arm in (counts, counts["databases"], counts["other"]):
            for whole, parts in SUMS.items():
                assert arm[whole] == sum(arm[part] for part in parts), whole


SUMS = {
    "identified": ["removed", "not_screened", "screened"],
    "removed": ["duplicates", "automation", "removed_otherwise"],
    "not_screened": ["pending", "stopped"],
    "screened": ["excluded", "conflicts", "sought"],
    "sought": ["not_retrieved", "awaiting_decision", "assessed"],
    "assessed": ["reports_excluded", "ongoing", "awaiting_classification", "included"],
}
STEPS = {
    History.vote: 60,
    History.add_records: 4,
    History.merge: 6,
    History.unmerge: 6,
    History.resolve: 6,
    History.reopen: 2,
    History.change_settings: 4,
    History.leave: 1,
    History.stop: 1,
    History.undo_import: 1,
}


@pytest.mark.parametrize("seed", range(6))
def test_the_prisma_sums_hold_and_no_vote_is_lost_or_counted_twice(dual, seed):
    random.seed(seed)
    history = History(dual, seed)
    for step in history.chance.choices(list(STEPS), list(STEPS.values()), k=120):
        with suppress(Refusal):
            step(history)
        history.check()
