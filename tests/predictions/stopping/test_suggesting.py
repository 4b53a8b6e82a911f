"""Suggestions in the middle of a review, through the real jobs."""

from dataclasses import replace

from predictions.runs.forest_outputs import forest_for
from tests.cast import invented, run_jobs


def vote(team, record_ids, every):
    """Include every so many, and return the forest's AUC and the queue that follow."""
    for number, record_id in enumerate(record_ids):
        team.vote("alice", record_id, "exclude" if number % every else "include")
    run_jobs("features", "rank", "forest")
    queue = team.api("alice").get(team.api_url("queue/?limit=20")).json()
    return forest_for(team.alice).details["quality"]["auc"], queue


def easy_and_hard(team):
    """The hard records all look relevant, like those that a good ranking serves."""
    easy = invented(80)
    hard = [replace(citation, abstract=easy[0].abstract) for citation in invented(800, start=80)[::4]]
    team.set(seed=1)
    ids = team.add([*easy, *hard])
    return ids[:52], ids[80:]


def test_suggestions_outlast_a_run_of_hard_records_but_not_votes_that_mean_nothing(team):
    easy, hard = easy_and_hard(team)
    assert vote(team, easy, every=4)[1]["still_needed"] is None

    auc, queue = vote(team, hard[:120], every=5)
    assert 0.55 < auc < 0.7
    assert queue["still_needed"] is None
    assert any(record["suggestion"] for record in queue["results"])

    auc, queue = vote(team, easy, every=3)
    assert auc < 0.55
    assert "cannot yet tell" in queue["still_needed"]
    assert not any(record["suggestion"] for record in queue["results"])


def test_the_same_votes_earn_no_suggestions_if_the_model_was_never_good(team):
    easy, hard = easy_and_hard(team)
    for number, record_id in enumerate(easy):
        team.vote("alice", record_id, "exclude" if number % 4 else "include")
    auc, queue = vote(team, hard[:120], every=5)
    assert 0.55 < auc < 0.7
    assert "cannot yet tell" in queue["still_needed"]
