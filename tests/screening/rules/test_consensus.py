import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from screening.rules.consensus import Cast, combine, fault_in_decision, live_votes, one_vote_each

seeded = settings(derandomize=True, deadline=None, max_examples=200)
VALUES = ["exclude", "maybe", "include"]


def votes(*values):
    pairs = [value if isinstance(value, tuple) else (value, None) for value in values]
    return [Cast(number, number, 1, value, reason) for number, (value, reason) in enumerate(pairs)]


@pytest.mark.parametrize(
    ("values", "status"),
    [
        (["include"], "pending"),
        (["include", "maybe"], "include"),
        (["maybe", "maybe"], "include"),
        (["exclude", "exclude"], "exclude"),
        ([("exclude", 1), ("exclude", 2)], "exclude"),
        (["maybe", "exclude"], "conflict"),
        (["include", "include", "exclude"], "conflict"),
    ],
)
def test_two_votes_on_an_abstract(values, status):
    assert combine("abstract", votes(*values), needed=2).status == status


def test_full_text_exclusions_agree_only_with_one_reason():
    assert combine("fulltext", votes(("exclude", 3), ("exclude", 3)), 2)[:2] == ("exclude", 3)
    assert combine("fulltext", votes(("exclude", 3), ("exclude", 4)), 2).status == "conflict"


def test_full_text_has_no_maybe_and_no_exclusion_without_a_reason():
    assert "no Maybe" in fault_in_decision("fulltext", "maybe", False)
    assert "needs a reason" in fault_in_decision("fulltext", "exclude", False)
    assert fault_in_decision("abstract", "exclude", False) is None


def test_an_exclusion_is_by_automation_until_enough_people_agree():
    machine, person = Cast(1, 1, 1, "exclude", automated=True), Cast(2, 2, 1, "exclude")
    assert combine("abstract", [machine, person], needed=2).by_automation
    assert not combine("abstract", [machine, person], needed=1).by_automation


def test_a_vote_on_the_merged_record_replaces_those_on_its_copies():
    before = [Cast(1, 7, 10, "exclude"), Cast(2, 7, 11, "include")]
    assert [vote.value for vote in one_vote_each(live_votes(before))] == ["include"]
    after = [*before, Cast(3, 7, 10, "exclude", covers=[11])]
    assert [vote.value for vote in one_vote_each(live_votes(after))] == ["exclude"]


@seeded
@given(st.lists(st.sampled_from(VALUES), max_size=5), st.integers(1, 6), st.integers(0, 2))
def test_a_pending_outcome_tells_nothing_of_the_values(values, needed, owed):
    verdict = combine("abstract", votes(*values), needed, owed)
    if len(values) < needed or owed:
        assert (
            verdict == combine("abstract", votes(*["include"] * len(values)), needed, owed) == ("pending", None, False)
        )
    else:
        assert (verdict.status == "exclude") == (set(values) == {"exclude"})


@seeded
@given(st.lists(st.tuples(st.integers(1, 3), st.integers(1, 3), st.sampled_from([*VALUES, "withdrawn"])), max_size=12))
def test_merged_records_keep_each_persons_most_inclusive_last_vote(history):
    last = {(member, record): value for member, record, value in history}
    expected = {}
    for (member, _), value in last.items():
        if value != "withdrawn":
            expected[member] = max(expected.get(member, "exclude"), value, key=VALUES.index)
    counted = one_vote_each(live_votes(Cast(number, *event) for number, event in enumerate(history)))
    assert sorted((vote.member, vote.value) for vote in counted) == sorted(expected.items())
