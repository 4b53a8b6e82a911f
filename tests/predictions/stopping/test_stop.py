import pytest

from screening.standing import not_screened
from tests.predictions.stopping.screening import screen, screen_by_rank, serve


def status(team):
    return team.api("victor").get(team.api_url("stopping/")).json()


def test_a_review_becomes_safe_to_stop_and_the_stop_can_be_reversed(team):
    team.add(80)
    owner = team.api("alice")
    assert owner.put(team.api_url("stopping/"), {"recall": 85}).status_code == 200
    screen_by_rank(team, 8, 16)
    early = status(team)
    assert not early["met"]
    assert early["left"]["low"] <= early["left"]["likely"] <= early["left"]["high"]
    assert 0 < early["more_to_read"] <= early["unread"] == 56

    screen_by_rank(team, 36)
    late = status(team)
    assert (late["met"], late["found"], len(late["found_at"]), late["more_to_read"]) == (True, 20, 20, None)
    assert "Stopping is defensible" in team.client("bob").get(team.url("stopping/")).text

    stop = owner.post(team.api_url("stopping/stop/")).json()
    assert "20 not screened" in stop["account"]
    assert "rejected recall below 85%" in stop["account"]
    assert (not_screened(team.review).count(), serve(team, "bob", 5)) == (20, [])
    assert owner.post(team.api_url("stopping/stop/")).status_code == 400

    team.client("alice").post(team.url("stopping/resume/"))
    assert (status(team)["stop"], len(serve(team, "bob", 5))) == (None, 5)
    assert {"stopping-rule", "stopped", "resumed"} <= set(team.review.events.values_list("kind", flat=True))


def test_stopping_early_needs_a_confirmation_and_is_reported_as_such(team):
    team.add(20)
    screen(team, "bob", 4)
    assert team.api("alice").post(team.api_url("stopping/stop/")).status_code == 400
    team.client("alice").post(team.url("stopping/stop/"), {"although_unmet": "on"})
    assert "No stopping rule was met" in status(team)["stop"]["account"]
    assert "Screening is stopped" in team.client("bob").get(team.url("stopping/")).text


def test_records_added_after_a_stop_are_screened_and_can_be_stopped_in_turn(team):
    team.add(5)
    team.api("alice").post(team.api_url("stopping/stop/"), {"although_unmet": True})
    added = team.add(3)
    assert (status(team)["stop"], sorted(serve(team, "bob", 9))) == (None, added)
    assert team.api("alice").post(team.api_url("stopping/stop/"), {"although_unmet": True}).status_code == 201


@pytest.mark.parametrize(("name", "code"), [("bob", 403), ("oscar", 404)])
def test_only_an_owner_stops_or_changes_the_rule(team, name, code):
    team.add(5)
    client = team.api(name)
    assert client.post(team.api_url("stopping/stop/"), {"although_unmet": True}).status_code == code
    assert client.put(team.api_url("stopping/"), {"recall": 50}).status_code == code


def test_the_calibrated_rule_is_offered_only_where_it_was_tested(team):
    owner = team.api("alice")
    assert owner.put(team.api_url("stopping/"), {"rule": "calibrated", "recall": 99}).status_code == 400
    owner.put(team.api_url("stopping/"), {"rule": "calibrated"})
    assert status(team)["rule"] == "calibrated"
    owner.put(team.api_url("order/"), {"order": "forest"})
    assert status(team)["rule"] == "published"


def test_a_random_check_comes_first_in_the_queue_and_bounds_what_is_left(team):
    team.add(40)
    owner = team.api("alice")
    assert owner.post(team.api_url("stopping/check/"), {"size": 10}).json()["most_left"] is None
    assert owner.post(team.api_url("stopping/check/"), {"size": 10}).status_code == 400
    assert "0 of 10 screened" in team.client("alice").get(team.url("stopping/")).text
    assert sorted(screen(team, "alice", 10)) == sorted(team.review.random_checks.get().record_ids)
    check = status(team)["check"]
    assert (check["screened"], check["drawn_from"]) == (10, 40)
    assert check["relevant"] < check["most_left"] <= 30


@pytest.mark.parametrize("path", ["stopping/", "second-look/", "order/"])
def test_an_empty_review_has_its_pages(team, path):
    assert team.client("victor").get(team.url(path)).status_code == 200
    assert team.api("victor").get(team.api_url(path)).status_code == 200
