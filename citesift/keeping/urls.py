from django.urls import path

from citesift.keeping import api as calls
from citesift.keeping import pages as views
from reviews.web.api import route

pages = [
    path("archive-file/", views.archive_file, name="archive-file"),
    path("archive-file/download/", views.download, name="archive-download"),
    path("archive-file/people/<int:member_id>/", views.awaited_person, name="awaited-person"),
]

api = [
    route("archive-file/", get=calls.get_archive_file, post=calls.make_archive_file),
    route("archive-file/download/", get=calls.download_archive_file),
    route("archive-file/people/<int:member_id>/", patch=calls.change_awaited_address),
    route("archive-file/people/<int:member_id>/owed/", delete=calls.stop_waiting_for_votes),
]

site_pages = [path("reviews/import/", views.import_archive, name="import-archive")]

site_api = [
    route("archive-imports/", post=calls.import_archive_file),
    route("archive-imports/<int:import_id>/", get=calls.get_archive_import),
]
