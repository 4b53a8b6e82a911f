from django.core.files.uploadedfile import SimpleUploadedFile

from tests.cast import run_jobs


def file_of(content, name="search.txt"):
    return SimpleUploadedFile(name, content.encode() if isinstance(content, str) else content)


def upload(team, content, name="search.txt", who="alice", **details):
    """Import through the API, and return the import as it ended."""
    api = team.api(who)
    started = api.post(team.api_url("imports/"), {"file": file_of(content, name), **details}, format="multipart")
    assert started.status_code == 201, started.content
    run_jobs("import")
    return api.get(team.api_url(f"imports/{started.json()['id']}/")).json()
