from hypothesis import given, settings
from hypothesis import strategies as st

from screening.rules.flow import NO_REASON, Group, Origin, State, count_flow

FACTS = st.tuples(
    st.sampled_from(State),
    st.sampled_from(Origin),
    st.sampled_from(["", "Embase", "MEDLINE"]),
    st.sampled_from(["", "Design", "Population"]),
    st.none() | st.integers(1, 3),
)


def assert_splits(whole, *parts):
    assert sorted(whole.groups) == sorted(record for part in parts for record in part.groups)
    assert whole.n == sum(part.n for part in parts)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(FACTS, max_size=40))
def test_every_number_splits_into_the_next_ones_record_by_record(facts):
    flow = count_flow(Group(id, *one) for id, one in enumerate(facts))

    assert flow.both.identified.n == len(facts)
    assert_splits(flow.both.identified, flow.databases.identified, flow.other.identified)
    assert_splits(flow.new.reports, flow.databases.included, flow.other.included)
    for arm in (flow.databases, flow.other, flow.both):
        assert_splits(arm.identified, arm.removed, arm.not_screened, arm.screened)
        assert_splits(arm.identified, *(count for names in arm.sources.values() for count in names.values()))
        assert_splits(arm.removed, arm.duplicates, arm.automation, arm.removed_otherwise)
        assert_splits(arm.not_screened, arm.pending, arm.stopped)
        assert_splits(arm.screened, arm.excluded, arm.conflicts, arm.sought)
        assert_splits(arm.sought, arm.not_retrieved, arm.awaiting_decision, arm.assessed)
        assert_splits(arm.assessed, arm.reports_excluded, arm.ongoing, arm.awaiting_classification, arm.included)
        assert_splits(arm.reports_excluded, *arm.reasons.values())


def test_records_that_no_person_read_are_not_counted_as_screened():
    arm = count_flow([Group(1, State.AUTOMATION), Group(2, State.STOPPED)]).databases
    assert (arm.automation.groups, arm.stopped.groups, arm.screened.n, arm.excluded.n) == ([1], [2], 0, 0)


def test_reports_group_into_studies_across_arms():
    flow = count_flow(
        [
            Group(1, State.INCLUDED, study=2),
            Group(2, State.INCLUDED),
            Group(3, State.INCLUDED, Origin.CITATIONS, study=2),
            Group(4, State.REPORT_EXCLUDED, study=9),
        ]
    )
    assert (flow.new.studies.n, flow.new.studies.groups, flow.previous) == (2, [1, 2, 3], None)


def test_an_update_counts_a_new_report_of_a_known_study_once_and_hides_no_unfinished_work():
    flow = count_flow(
        [
            Group(1, State.INCLUDED, study=1, previous=True),
            Group(2, State.EXCLUDED, previous=True),
            Group(3, State.CONFLICT, previous=True),
            Group(4, State.INCLUDED, study=1),
            Group(5, State.INCLUDED),
        ]
    )
    sizes = [(part.studies.n, part.reports.n) for part in (flow.previous, flow.new, flow.total)]
    assert sizes == [(1, 1), (1, 2), (2, 3)]
    assert flow.databases.identified.groups == [3, 4, 5]


def test_reasons_keep_the_reviews_order_and_can_be_found_by_key():
    reasons = ["Design", "Design", "Population", ""]
    records = [Group(id, State.REPORT_EXCLUDED, reason=reason) for id, reason in enumerate(reasons)]
    flow = count_flow(records, ["Population", "Comparator", "Design"])
    assert list(flow.databases.reasons) == ["Population", "Design", NO_REASON]
    assert flow.counts()["databases.reason.Design"].groups == [0, 1]
