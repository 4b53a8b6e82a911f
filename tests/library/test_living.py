from datetime import date, timedelta

from django.utils import timezone

from library.engine.jats import Article
from library.filling import the_library
from reviews.formats.citation import Citation
from reviews.models import Job, Notice
from tests.cast import run_jobs
from tests.fake_services import Reply
from tests.library.test_searching import start


def run_due():
    run_jobs("living-search", "library-send")


def a_week_passes():
    for job in Job.objects.filter(status="queued"):
        Job.objects.filter(pk=job.pk).update(run_after=job.run_after - timedelta(days=7))
    run_due()


def rounds(team):
    return list(team.review.batches.filter(status="done").order_by("id").values_list("round", "record_count"))


def test_what_is_new_in_the_library_arrives_as_a_round_and_the_team_is_told(
    stocked, settings, mailoutbox, django_capture_on_commit_callbacks
):
    settings.EMAIL_IS_SET_UP = True
    api, search = stocked.api("bob"), start(stocked, kind="strategy", text="Asthma/")
    api.post(f"{search}send/")
    api.put(f"{search}schedule/", {"every_days": 7})
    run_due()
    assert rounds(stocked) == [(1, 20)] and not Notice.objects.exists()

    with the_library().changing() as changes:
        changes.put(Article(Citation("Whistling against wheeze", mesh=["Asthma"])))
        changes.put(Article(Citation("Nettle, indexed late", pmid="1", mesh=["Asthma"])))
    run_due()
    assert rounds(stocked) == [(1, 20)]
    with django_capture_on_commit_callbacks(execute=True):
        a_week_passes()
    a_week_passes()
    assert rounds(stocked) == [(1, 20), (2, 2)]
    assert [notice.text for notice in Notice.objects.all()] == ["A living search found 2 new records to screen."] * 5
    assert len(mailoutbox) == 5
    assert Job.objects.filter(kind="features", status="queued").exists()


def test_a_pubmed_alert_brings_only_what_the_review_lacks(team, outside):
    team.add([Citation("Nettle for gout", pmid="1")])
    outside.add(Citation("Nettle for gout", pmid="1"), entered=date(2020, 1, 1))
    outside.add(Citation("Ancient nettle lore", pmid="2"), entered=date(2001, 1, 1))
    outside.add(Citation("Stinging nettle compresses", pmid="3"), entered=date(2020, 1, 1))
    client = team.client("bob")
    page = client.post(team.url("find/?kind=pubmed"), {"text": "nettle", "since": "2019-01-01", "every_days": 7})
    run_due()
    assert sorted(team.review.records.values_list("pmid", "batch__round")) == [("1", 1), ("3", 2)]
    assert "found 1 new" in client.get(page.url).text
    assert "PubMed was searched" in team.review.batches.get(round=2).search_log["summary"]


def test_a_failure_is_told_once_and_does_not_end_the_schedule(team, outside):
    outside.add(Citation("Nettle for gout", pmid="1"))
    outside.script("esearch", Reply(403), Reply(403))
    search = start(team, kind="pubmed", text="nettle")
    run_due()
    a_week_passes()
    assert team.bob.notices.count() == 1 and team.api("bob").get(search).json()["schedule"]["error"]
    a_week_passes()
    assert rounds(team) == [(1, 1)] and not team.api("bob").get(search).json()["schedule"]["error"]


def test_records_that_could_not_be_fetched_come_with_the_next_run(team, outside):
    outside.add(Citation("Nettle for gout", pmid="1"))
    outside.script("efetch", Reply(403))
    start(team, kind="pubmed", text="nettle")
    run_due()
    assert not rounds(team)
    a_week_passes()
    assert team.review.record_count == 1


def test_an_archived_review_rests_and_a_stopped_search_runs_no_more(stocked):
    api, search = stocked.api("bob"), start(stocked, kind="strategy", text="Asthma/")
    api.put(f"{search}schedule/", {"every_days": 7})
    stocked.set(archived_at=timezone.now())
    run_due()
    assert not rounds(stocked) and Job.objects.filter(kind="living-search", status="queued").exists()
    stocked.set(archived_at=None)
    api.delete(f"{search}schedule/")
    a_week_passes()
    assert not rounds(stocked) and not Job.objects.filter(kind="living-search", status="queued").exists()
