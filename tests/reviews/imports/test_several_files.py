from reviews.jobs.running import run_job
from tests.cast import invented_file, run_jobs


def upload(team, path, name):
    with path.rename(path.with_name(name)).open("rb") as file:
        return team.api("alice").post(team.api_url("imports/"), {"file": file}, "multipart").json()["id"]


def test_files_go_in_in_the_order_of_uploading_whichever_job_starts_first(team, tmp_path):
    first = upload(team, invented_file(tmp_path, 6), "Embase_2024.ris")
    second = upload(team, invented_file(tmp_path, 6, start=3), "generic.ris")
    later = team.review.batches.get(pk=second).job
    run_job(later.pk)
    assert team.review.record_count == 0
    team.review.jobs.filter(pk=later.pk).update(run_after=later.run_after)
    run_jobs("import")
    assert set(team.review.records.exclude(merged_into=None).values_list("batch", "merged_into__batch")) == {
        (second, first)
    }
    assert list(team.review.batches.order_by("id").values_list("source", "searched_on")) == [
        ("Embase", None),
        ("", None),
    ]
