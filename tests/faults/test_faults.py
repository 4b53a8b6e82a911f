import pytest

from tests.faults.harness import run_trial


@pytest.mark.timeout(600)
@pytest.mark.parametrize("team", [False, True], ids=["embedded", "team"])
def test_one_fault_of_each_kind_loses_nothing(team, request):
    if team:
        request.getfixturevalue("team_mode")
    assert run_trial(1, seed=0, team=team)["votes"] > 0
