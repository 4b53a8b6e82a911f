import pytest

from tests.cast import run_jobs


@pytest.mark.parametrize(("view", "by_model"), [("my_vote=none", True), ("", True), ("my_vote=none&q=assay", False)])
def test_what_a_ranked_queue_left_unread_was_chosen_by_the_model(team, view, by_model):
    team.add(12)
    run_jobs()
    alice = team.api("alice")

    def chosen_by_model():
        return alice.post(team.api_url("selections/"), {"view": view}).json()["by_model"]

    assert not chosen_by_model()
    team.vote("alice", alice.get(team.api_url("queue/")).json()["results"][0]["id"], "include")
    assert chosen_by_model() == by_model
