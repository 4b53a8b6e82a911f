from tempfile import TemporaryFile

from django.conf import settings
from django.db import Error, connection
from django.http import HttpRequest, HttpResponse, JsonResponse

from reviews.jobs.pulse import silent_lanes


def healthz(request: HttpRequest) -> HttpResponse:
    """Whether this process can take votes."""
    if _database_answers():
        return HttpResponse("ok", content_type="text/plain")
    return HttpResponse("The database does not answer.", content_type="text/plain", status=503)


def readyz(request: HttpRequest) -> HttpResponse:
    """Whether the whole installation works: imports and rankings too."""
    checks = {"database": _database_answers(), "data_folder": _folder_takes_writes(), "workers": not silent_lanes()}
    return JsonResponse(checks, status=200 if all(checks.values()) else 503)


def _database_answers() -> bool:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except Error:
        return False
    return True


def _folder_takes_writes() -> bool:
    try:
        with TemporaryFile(dir=settings.DATA_DIR, buffering=0) as probe:
            probe.write(b"ok")
    except OSError:
        return False
    return True
