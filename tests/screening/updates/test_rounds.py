from tests.cast import invented, run_jobs


def test_an_update_recognises_what_was_seen_and_counts_its_own_progress(team):
    first = team.add(invented(10))
    team.vote("bob", first[0], "include")
    assert team.client("alice").post(team.url("updates/")).status_code == 302
    second = team.add(invented(8, start=7) + invented(1, start=14))
    team.vote("bob", second[3], "exclude")
    team.vote("bob", second[0], "exclude")

    rounds = team.api("victor").get(team.api_url("updates/")).json()["results"]
    names = ("identified", "already_seen", "duplicates", "new")
    assert [[row[name] for name in names] for row in rounds] == [[10, 0, 0, 10], [9, 3, 1, 5]]
    progress = [[row["abstract"][name] for name in ("included", "excluded", "waiting")] for row in rounds]
    assert progress == [[1, 1, 8], [0, 1, 4]]
    assert "4 of 5 still to screen" in team.client("victor").get(team.url("updates/")).text


def test_new_records_arrive_ranked_and_with_suggestions_before_anyone_votes(team):
    for number, record in enumerate(team.add(60)):
        team.vote("bob", record, "exclude" if number % 4 else "include")
    team.api("alice").post(team.api_url("updates/"))
    team.add(invented(40, start=40))
    run_jobs("features", "rank", "forest")
    queue = team.api("bob").get(team.api_url("queue/?limit=50")).json()["results"]
    assert len(queue) == 20
    assert all("trial" in record["title"] and record["suggestion"] == "include" for record in queue[:4])


def test_only_the_owner_opens_a_round_and_only_an_empty_one_can_be_cancelled(team):
    url, alice = team.api_url("updates/"), team.api("alice")
    assert [alice.post(url).status_code, alice.delete(url).status_code] == [400, 400]
    team.add(1)
    assert team.api("bob").post(url).status_code == 403
    assert [alice.post(url).json()["name"], alice.post(url).status_code] == ["Update 1", 400]
    assert [alice.delete(url).status_code, team.review.round] == [204, 1]
    alice.post(url)
    team.add(1)
    assert alice.delete(url).status_code == 400
