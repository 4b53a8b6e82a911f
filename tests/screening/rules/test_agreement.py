import random

import pytest
from sklearn.metrics import cohen_kappa_score

from screening.rules.agreement import agreement_by_pair, agreement_of_all


@pytest.mark.parametrize("seed", range(10))
def test_each_pairs_kappa_is_scikit_learns_on_the_records_that_they_share(seed):
    chance = random.Random(seed)
    ballots = []
    for _ in range(200):
        truth = chance.choice(["include", "exclude", "exclude"])
        voters = chance.sample([1, 2, 3], chance.randint(1, 3))
        ballots.append({voter: chance.choice([truth, truth, "maybe", "exclude"]) for voter in voters})

    pairs = agreement_by_pair(ballots)

    assert list(pairs) == [(1, 2), (1, 3), (2, 3)]
    for (first, second), agreement in pairs.items():
        votes = [(ballot[first], ballot[second]) for ballot in ballots if first in ballot and second in ballot]
        assert agreement.kappa == pytest.approx(cohen_kappa_score(*zip(*votes, strict=True)))
        assert agreement.percent == pytest.approx(100 * sum(one == other for one, other in votes) / len(votes))


def test_fleiss_kappa_of_a_case_worked_by_hand():
    # Observed (1 + 1/3 + 1/3 + 1) / 4 = 2/3, expected 1/2.
    ballots = [dict(enumerate(votes)) for votes in ("iii", "iie", "iee", "eee", "i")]
    agreement = agreement_of_all(ballots)
    assert (agreement.records, agreement.percent, agreement.kappa) == (4, 50, pytest.approx(1 / 3))


def test_fleiss_kappa_of_two_reviewers_is_cohens_on_the_table_made_symmetric():
    chance = random.Random(0)
    first = chance.choices("iee", k=300)
    second = [chance.choice([vote, vote, "i", "m"]) for vote in first]
    agreement = agreement_of_all({1: one, 2: other} for one, other in zip(first, second, strict=True))
    assert agreement.kappa == pytest.approx(cohen_kappa_score(first + second, second + first))


def test_kappa_is_undefined_when_every_vote_is_the_same():
    ballots = [{1: "exclude", 2: "exclude"}] * 5
    for agreement in (agreement_by_pair(ballots)[1, 2], agreement_of_all(ballots)):
        assert (agreement.percent, agreement.kappa) == (100, None)


def test_single_votes_say_nothing():
    assert agreement_by_pair([{1: "include"}]) == {}
    assert agreement_of_all([{1: "include"}]).percent is None
