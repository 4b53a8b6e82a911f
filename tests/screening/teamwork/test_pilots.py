from screening.queue import next_records

VOTERS = ["alice", "bob", "carol", "rita"]


def start(team, size):
    return team.api("alice").post(team.api_url("pilot/"), {"size": size}).json()["pilot"]["records"]


def test_everybody_gets_the_same_sample_first_and_it_is_blind_until_all_have_voted(team):
    team.add(30)
    sample = start(team, 4)
    for name in VOTERS:
        assert not team.review.outcomes.exclude(status="pending").exists()
        served = next_records(getattr(team, name), "abstract", 4).record_ids
        assert sorted(served) == sample
        for record in served:
            team.vote(name, record, "include" if (name, record) == ("bob", sample[0]) else "exclude")
    assert team.api("bob").get(team.api_url("pilot/")).json()["pilot"]["is_over"]
    assert list(team.review.outcomes.filter(status="conflict").values_list("record", flat=True)) == sample[:1]
    assert team.client("bob").get(team.url("pilot/")).text.count("To discuss") == 1


def test_a_pilot_can_be_ended_without_those_who_did_not_finish(team):
    team.add(10)
    first, second = start(team, 2)
    team.vote("bob", first, "exclude")
    assert team.api("alice").post(team.api_url("pilot/"), {}).status_code == 400
    team.api("alice").delete(team.api_url("pilot/"))
    assert list(team.review.outcomes.values_list("record", "status")) == [(first, "exclude")]
    assert second in next_records(team.carol, "abstract", 10).record_ids
